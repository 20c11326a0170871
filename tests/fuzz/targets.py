"""Each takes any bytes to one kind of reader. It may refuse them, and must do nothing worse."""

import logging
import os
import shutil
import tarfile
import tempfile
import zipfile
from contextlib import suppress
from datetime import date
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import get_args

import click
import orjson

from hearts_client.actions.tournament import read_correction
from hearts_client.cli.entrant_lists import names_in
from hearts_client.coach.notebook import Notebook
from hearts_client.history import deals
from hearts_client.history.replay import Replay, caption
from hearts_client.runners.catalog import find_bot
from hearts_client.runners.hand_ins import find_entrants, read_hand_in
from hearts_client.session.preferences import Preferences
from hearts_client.tui.key_reader import KeyReader
from hearts_io.files import FOLDERS
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import cards
from hearts_protocol.game.rules import resolve_rules, typed_options
from hearts_protocol.limits import LineSplitter
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import ADMIN_COMMANDS
from hearts_protocol.wire.codec import decode_command, decode_message, encode
from hearts_protocol.wire.converter import tag
from hearts_protocol.wire.messages import Fault
from hearts_server.cli.admin import _seconds
from hearts_server.config.settings import configure
from hearts_server.names import likeness
from hearts_server.store.standings import _period
from tests.simulation.checks import Alarm
from tests.support import FIXTURES
from tests.support.cup import Cup
from tests.support.driver import close_shells
from tests.support.teletype import Teletype
from tests.support.venue import HOUSE, Venue, close_venues

TARGETS = {}


def target(examples):
    def register(take):
        TARGETS[take.__name__] = take, examples
        return take

    return register


def _conversation():
    return [line[2:] for line in (FIXTURES / "conversation-v1.txt").read_bytes().splitlines()]


def _every_command():
    """With a likely value for every field that any of them has."""
    fields = {"table": "kitchen", "tournament": "cup", "name": "Bo", "names": ["Bo"]}
    fields |= {
        "round": 1,
        "score": 1.5,
        "page": 0,
        "seat": 1,
        "text": "hi",
        "game": 1,
        "number": 1,
        "skip": 0,
    }
    fields |= {"prompt": 1, "choice": ["2C"], "rules": {"hands": 1}, "bots": ["casual"], "period": "month"}
    fields |= {"versions": [1], "target": "Bo", "new_name": "Rob", "into": "Cy"}
    actions = [("organise", each) for each in get_args(commands.OrganiserAction)]
    every = [(tag(each), "start") for each in (*commands.COMMANDS, *ADMIN_COMMANDS)] + actions
    return [orjson.dumps({"type": kind, "action": action, **fields}) for kind, action in every]


@target(lambda: _conversation() + _every_command())
def lines(data):
    with suppress(Failure):
        for line in LineSplitter(4096).feed(data + b"\n"):
            Fault.from_line(line)
            encode(decode_command(line))
            decode_message(line)


@target(lambda: [b"\n".join(each[at : at + 3]) for each in [_every_command()] for at in range(len(each))])
def server(data):
    """From a table's host, an organiser and the operator in turn, beside a game and a tournament."""
    with _Watched() as venue:
        venue.config.as_read, venue.config.read_again = {"house": HOUSE}, lambda: {"house": HOUSE}
        cup = Cup(3, venue, rounds=1, rules={"hands": 1})
        host, operator = venue.table(2)[0], venue.connect()
        operator.say("admin_status", secret=venue.hub.operator_secret)
        for client in (host, cup.organiser, operator):
            for line in data.splitlines()[:5]:
                client.send_line(
                    line.replace(
                        b'"type":"admin', b'"secret":"%s","type":"admin' % venue.hub.operator_secret.encode()
                    )
                )


_ORDERS = [
    b"create preset=omnibus bots=3\n2c 3c 4c",
    b"tournament rounds=2\norganise correct Ada 1 2",
    b"leaders bots month page 2\nprofile Ada against Bo",
    b"set speed=fast\nreplay 1 1\ndeal 1 2",
]


@target(lambda: _ORDERS)
def orders(data):
    """What is typed at `--plain`."""
    with _Watched() as venue:
        Teletype(venue).type(*data.decode(errors="replace").splitlines()[:6])


class _Watched:
    """A server that must log no fault."""

    def __enter__(self):
        self._alarm, self._folder = Alarm(), tempfile.TemporaryDirectory()
        logging.getLogger("hearts_server").addHandler(self._alarm)
        return Venue(folder=Path(self._folder.name))

    def __exit__(self, *_):
        logging.getLogger("hearts_server").removeHandler(self._alarm)
        close_shells()
        close_venues()
        self._folder.cleanup()
        assert not self._alarm.heard, self._alarm.heard[0]


def _record_starts():
    whole = (FIXTURES / "record-v1.jsonl").read_bytes().splitlines(keepends=True)
    return [b"".join(whole[:count]) for count in (1, 2, 10, 58)]


@target(_record_starts)
def records(data):
    with suppress(Failure):
        for moment in Replay(data).moments:
            caption(moment)


@target(lambda: [b"REV6G-24D24-JSJ51-RCE8K-03BAM"])
def codes(data):
    """With its check made good too, or nothing would get past that."""
    body = "".join(deals._ALPHABET[byte % 32] for byte in data)
    for typed in (data.decode(errors="replace"), body + deals._check(body)):
        with suppress(Failure):
            deal = deals.read_code(typed)
            assert deal.cards.fits(deal.rules)


@target(lambda: [b"qs\r\x1b[C\x1bOy\x1b[<0;3;4M\x1b[M !!\x1b[200~hi\x1b[201~\x1b[[A"])
def keys(data):
    pressed = []
    reader = KeyReader(pressed.append)
    for piece in data.decode(errors="surrogateescape").split("\0"):
        reader.feed(piece)
        reader.flush()
    assert len(pressed) <= 2 * len(data)


@target(
    lambda: [
        (FIXTURES / name).read_bytes()
        for name in ("config-v1.toml", "preferences-v1.json", "notebook-v1.json")
    ]
)
def files(data):
    """Those that users edit."""
    (file := Path(os.environ["HOME"], "fuzzed")).write_bytes(data)
    for read in (
        partial(configure, HOUSE, typed={}),
        Preferences.load,
        lambda f: Notebook(f).read().next_puzzle(),
    ):
        with suppress(Failure):
            read(file)


@target(
    lambda: [
        b"tls://[fd00::1]:80",
        b"remove=2c,2d\nplayers=5",
        b"me=casual,x=1",
        b"exec:node 'a b'",
        b"1h30m",
        b"2026-03",
        b"Ada 2 +1.5",
    ]
)
def words(data):
    """Those of a command line."""
    text = data.decode(errors="surrogateescape").replace("\0", "")
    for read in (Address.parse, cards):
        with suppress(ValueError):
            read(text)
    for read in (find_bot, _seconds, read_correction, likeness, partial(_period, today=date(2026, 1, 1))):
        with suppress(Failure, click.BadParameter):
            read(text)
    with suppress(Failure):
        resolve_rules(typed_options(text.splitlines()))


_KEY = b"5f0c9a7e41d2b8360a9e7c15d4f8b203"


@target(
    lambda: [
        b"hearts join hearts://[fd00::1]:9/a%20b/" + _KEY,
        b"Come! <hearts://example.org/\n" + _KEY + b">.",
    ]
)
def invitations(data):
    """One that is read must also come back the same when it is written and read again."""
    try:
        address = Address.parse(data.decode(errors="surrogateescape"))
    except ValueError:
        return
    if address.key:
        assert Address.parse(address.invitation) == address


@target(
    lambda: [b"Ada\nBo\n", b'First name;Last name;x\r\nAda;"L; M";1\n', "Name\tN\nZoë\t1".encode("utf-16")]
)
def entrants(data):
    with suppress(Failure):
        assert all(name.strip() for name in names_in(data))


def _archives():
    files = {
        "ada/bot.py": b"class A(Bot): import b",
        "ada/b.py": b"class B(A): pass",
        "x.js": b"prompt move choice",
    }
    with zipfile.ZipFile(zipped := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    with tarfile.open(fileobj=(tarred := BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, BytesIO(text))
    return [zipped.getvalue(), tarred.getvalue(), *files.values()]


@target(_archives)
def hand_ins(data):
    """Whatever is handed in gives an entrant, who has a bot or is told why not."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("a.zip", "b.tar.gz", "c.py"):
            (file := Path(folder, name)).write_bytes(data)
            entrant = read_hand_in(file)
            assert entrant.problem or entrant.command
        assert len(find_entrants(folder, must_be_several=True)) == 3
    shutil.rmtree(FOLDERS.user_cache_path / "hand-ins", ignore_errors=True)
