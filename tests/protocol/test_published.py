"""What outside clients are written against: the page, the schema, and version 1 as it was first spoken."""

import json
import re
from pathlib import Path
from random import Random
from typing import get_args

import attrs
import pytest
from jsonschema import Draft202012Validator

from hearts_protocol import record
from hearts_protocol.game import events
from hearts_protocol.game.state import Deal
from hearts_protocol.game.view import Occupant, View
from hearts_protocol.wire import commands, messages, players, tournaments
from hearts_protocol.wire.codec import decode_command, decode_message
from hearts_protocol.wire.converter import tag
from tests import schema
from tests.support import venue
from tests.support.cup import Cup
from tests.support.positions import random_options
from tests.support.venue import Venue, play_out

GUIDE = schema.FILE.with_name("protocol.md").read_text("utf-8")
PAGE = (schema.FILE.parent / "reference/messages.md").read_text("utf-8")
PUBLISHED = json.loads(schema.FILE.read_text("utf-8"))
CONVERSATION = (Path(__file__).parents[1] / "fixtures/conversation-v1.txt").read_text("utf-8").splitlines()


def side(name):
    return Draft202012Validator({"$ref": f"#/$defs/{name}_line", "$defs": PUBLISHED["$defs"]})


def test_the_published_schema_is_up_to_date_and_can_refuse():
    assert schema.schema() == PUBLISHED
    Draft202012Validator.check_schema(PUBLISHED)
    assert not side("client").is_valid({"type": "move", "prompt": "1", "choice": []})


@pytest.mark.parametrize("field", ["page", "id"])
@pytest.mark.parametrize(
    "text", ["1", "1.0", "1e2", "-0.0", "1.5", "1e30", "true", str(2**53), str(2**64), str(-(2**63) - 1)]
)
def test_the_schema_and_the_server_agree_on_numbers(field, text):
    line = f'{{"type":"list","{field}":{text}}}'
    accepted = not isinstance(decode_command(line.encode()), messages.Error)
    assert side("client").is_valid(json.loads(line)) == accepted


@pytest.mark.parametrize("length", [64, 65])
def test_and_on_the_length_of_an_id(length):
    ping = {"type": "ping", "id": "x" * length}
    accepted = not isinstance(decode_command(json.dumps(ping).encode()), messages.Error)
    assert side("client").is_valid(ping) == accepted == (length == 64)


def test_the_pages_examples_fit_the_schema_and_the_codec():
    blocks = re.findall(r"```json\n(.*?)```", GUIDE, re.S)
    examples = [json.loads(text) for block in blocks for text in re.split(r'\n\s*(?=\{"type")', block)]
    assert len(examples) >= 4
    for example in examples:
        line, from_server = json.dumps(example).encode(), example["type"] == "update"
        side("server" if from_server else "client").validate(example)
        assert tag(type(decode_message(line) if from_server else decode_command(line))) == example["type"]


def test_real_traffic_fits_the_schema():
    (ada,) = Venue().table(1, **random_options(Random(1), hands=1, players=6, odd_cards="kitty"))
    play_out([ada])
    for command in ("list", "history", "leaderboard", "start", "info", "leave"):
        ada.say(command, id=1)
    for line in ada.lines[:16] + ada.lines[-14:]:
        side("server").validate(json.loads(line))
    for line in CONVERSATION:
        side("client" if line[0] == ">" else "server").validate(json.loads(line[2:]))


def test_so_does_a_tournaments():
    cup = Cup(5, rounds=1, final=True)
    cup.play()
    for command in ("list", "tournaments", "board", "results", "export"):
        cup.clients[0].say(command, tournament="cup", round=1)
    for line in cup.clients[0].lines[:6] + cup.clients[0].lines[-8:]:
        side("server").validate(json.loads(line))
        assert decode_message(line)


_CLASSES = [*commands.COMMANDS, *get_args(messages.Message), *get_args(events.Event)]
_PARTS = [
    View,
    Occupant,
    messages.Prompt,
    messages.Setup,
    messages.Listing,
    messages.PastGame,
    messages.Departure,
    commands.SetDeal,
    commands.Made,
    players.Standing,
    players.Anchor,
    players.RatedGame,
    players.Rival,
    players.Device,
    *(
        tournaments.TournamentSummary,
        tournaments.Entry,
        tournaments.Placing,
        tournaments.TableResult,
        tournaments.RecordPart,
    ),
]


@pytest.mark.parametrize(
    "cls", [c for c in _CLASSES + _PARTS if c not in (events.UnknownEvent, *schema.UNSTABLE)]
)
def test_the_page_has_every_message_event_and_field(cls):
    names = [field.name for field in attrs.fields(cls)] + [tag(cls)] * (cls in _CLASSES)
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def holds(now, then):
    """Whether all that was sent then is still sent, apart from what is random or meant for people."""
    if isinstance(then, dict):
        free = ("token", "server_id", "message", "bots", "rating", "bot", "name", "players")
        return all(name in now and (name in free or holds(now[name], value)) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_recorded_version_1_client_still_gets_all_that_it_got(monkeypatch):
    said = [(line[0], json.loads(line[2:])) for line in CONVERSATION]
    (lines,) = (message["lines"] for _, message in said if message["type"] == "record")
    entries = [record.read_entry(json.dumps(line)) for line in lines[1:]]
    moves = [each for each in entries if isinstance(each, record.Move)]

    class AsRecorded:
        def decide(self, position):
            return moves.pop([move.seat for move in moves].index(position.seat)).choice

    monkeypatch.setattr(venue, "CasualBot", AsRecorded)
    client = Venue(dealer=lambda *_: next(e for e in entries if isinstance(e, Deal))).connect()
    replies = [reply for arrow, message in said if arrow == ">" for reply in client.say(**message)]
    expected = [message for arrow, message in said if arrow == "<"]
    (standings,) = (message for message in expected if message["type"] == "standings")
    standings["leaders"][0] |= {"games": 1, "wins": 1}  # A house bot's five seats were counted as five games.
    assert [reply["type"] for reply in replies] == [message["type"] for message in expected]
    assert [then for now, then in zip(replies, expected, strict=True) if not holds(now, then)] == []
