"""The Trio shell, over socket pairs."""

import socket
import ssl
from random import Random

import orjson
import pytest
import trio
import trio.testing
import trustme

from hearts_protocol.wire.codec import UpdateEncoder
from hearts_server import server
from hearts_server.config.settings import Config
from hearts_server.net import connection
from hearts_server.net.listener import notice_dead_peers
from hearts_server.server import Server
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from tests.support.venue import HOUSE


class Wire:
    def __init__(self, nursery, shell, tls=None, own_tls=None):
        ours, theirs = socket.socketpair()
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        self.stream = trio.SocketStream(trio.socket.from_stdlib_socket(ours))
        raw, self._buffer = self.stream.socket, b""
        if tls:
            self.stream = trio.SSLStream(self.stream, tls, server_hostname="localhost")
        self.served = trio.Event()

        async def serve():
            with raw:
                await shell.serve_socket(theirs, "127.0.0.1", own_tls)
                self.served.set()
                await trio.sleep_forever()

        nursery.start_soon(serve)

    async def say(self, type, **fields):
        await self.stream.send_all(orjson.dumps({"type": type, **fields}) + b"\n")

    async def hear(self):
        while b"\n" not in self._buffer:
            data = await self.stream.receive_some()
            if not data:
                return None
            self._buffer += data
        line, self._buffer = self._buffer.split(b"\n", 1)
        return orjson.loads(line)

    async def play(self):
        while (view := (message := await self.hear()).get("view")) is None or view["phase"] != "over":
            if prompt := message.get("prompt"):
                await self.say("move", prompt=prompt["id"], choice=prompt["options"][: prompt["count"]])
        return view


@pytest.fixture
def shell(nursery, tmp_path):
    made = Server(
        Config(house=HOUSE, max_unsent=50_000, commands_per_second=1000), Store(tmp_path), chance=Random(0)
    )
    nursery.start_soon(made.run_core)
    return made


async def test_bad_lines_get_one_error_each_and_the_connection_goes_on(nursery, shell):
    wire = Wire(nursery, shell)
    await wire.stream.send_all(b'{oops\r\n\r\n\xff\xfe\n{"type":"info"}\r\n')
    assert [(await wire.hear())["type"] for _ in range(3)] == ["error", "error", "info"]


async def test_a_long_line_is_refused_without_waiting_for_its_end(nursery, shell, autojump_clock):
    wire = Wire(nursery, shell)
    await wire.stream.send_all(b"x" * (16 * 1024 + 1))
    error = await wire.hear()
    assert (error["code"], error["fatal"], await wire.hear()) == ("line_too_long", True, None)
    await wire.served.wait()


async def test_a_client_that_has_finished_sending_still_gets_its_answers(nursery, shell):
    wire = Wire(nursery, shell)
    await wire.say("info")
    await wire.stream.send_eof()
    assert (await wire.hear())["type"] == "info"


async def test_a_seat_that_never_reads_holds_up_nobody_and_is_dropped_in_the_end(
    nursery, shell, caplog, autojump_clock
):
    deaf, ada = Wire(nursery, shell), Wire(nursery, shell)
    await deaf.say("hello", versions=[1])
    await deaf.say("create", table="k")
    await trio.testing.wait_all_tasks_blocked()
    await ada.say("hello", versions=[1])
    await ada.hear()
    visits = 0
    while "max_unsent" not in caplog.text:
        for command, reply in (("join", "update"), ("leave", "left")):
            await ada.say(command, table="k")
            while (await ada.hear())["type"] != reply:
                pass
        visits += 1
    assert 10 < visits < 100
    await deaf.served.wait()


async def test_a_fault_in_one_connection_touches_no_other(nursery, shell, monkeypatch, caplog):
    ada, bo = Wire(nursery, shell), Wire(nursery, shell)
    with monkeypatch.context() as patch:
        patch.setattr(connection, "decode_command", lambda _: 1 / 0)
        await ada.say("info")
        await ada.served.wait()
    await bo.say("info")
    assert (await bo.hear())["type"] == "info"
    assert "ZeroDivisionError" in caplog.text


async def test_a_message_that_cannot_be_written_costs_only_its_table(nursery, shell, monkeypatch):
    ada = Wire(nursery, shell)
    await ada.say("hello", versions=[1])
    await ada.hear()
    monkeypatch.setattr(UpdateEncoder, "encode", lambda *_: 1 / 0)
    await ada.say("join")
    await ada.say("info")
    assert [(await ada.hear())["type"] for _ in range(3)] == ["left", "error", "info"]


async def test_many_tables_play_at_once(nursery, shell):
    views = []

    async def sit():
        wire = Wire(nursery, shell)
        await wire.say("hello", versions=[1], updates="turns")
        await wire.say("join")
        views.append(await wire.play())

    async with trio.open_nursery() as players:
        for _ in range(12):
            players.start_soon(sit)
    assert len({tuple(view["totals"]) for view in views}) == 3


def over_tls(nursery, tmp_path, **config):
    authority, theirs, ours = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.create_default_context(),
    )
    authority.issue_cert("localhost").configure_cert(theirs)
    authority.configure_trust(ours)
    shell = Server(Config(house=HOUSE, commands_per_second=1000, **config), Store(tmp_path))
    nursery.start_soon(shell.run_core)
    return Wire(nursery, shell, ours, theirs)


@pytest.mark.parametrize("secure", [False, True])
async def test_more_than_a_socket_holds_arrives_whole_and_in_order(nursery, shell, tmp_path, secure):
    wire = over_tls(nursery, tmp_path / "secure") if secure else Wire(nursery, shell)
    await wire.stream.send_all(b"".join(b'{"type":"info","id":%d}%40s\n' % (n, b"") for n in range(400)))
    await trio.testing.wait_all_tasks_blocked()
    assert [(await wire.hear()).get("id") for _ in range(800)][::2] == list(range(400))


async def test_a_refusal_made_before_the_tls_handshake_is_sent_after_it(nursery, tmp_path):
    wire = over_tls(nursery, tmp_path, max_connections=-9)
    await trio.testing.wait_all_tasks_blocked()
    assert ((await wire.hear())["code"], await wire.hear()) == ("too_many_connections", None)


@pytest.mark.parametrize("line", [b"x" * 20_000, b'{"type":"hello","versions":[9]}\n'], ids=["long", "fatal"])
async def test_tls_ends_with_close_notify(nursery, tmp_path, line):
    wire = over_tls(nursery, tmp_path)  # Its stream raises at an end without one.
    await wire.stream.send_all(line)
    assert ((await wire.hear())["fatal"], await wire.hear()) == (True, None)


def test_a_keepalive_option_that_the_system_refuses_costs_only_itself(caplog):
    tried = []

    def set_option(level, option, value):
        tried.append(option)
        if option == socket.TCP_KEEPINTVL:
            raise OSError(92, "Protocol not available")

    notice_dead_peers(set_option)
    notice_dead_peers(set_option)
    assert (tried.count(socket.TCP_KEEPCNT), caplog.text.count("refuses TCP_KEEPINTVL")) == (2, 1)


async def test_a_failure_to_save_in_the_middle_of_a_long_round_stops_the_server(
    nursery, tmp_path, monkeypatch
):
    shell = Server(Config(house=HOUSE), store := Store(tmp_path))
    monkeypatch.setattr(server, "_LONGEST_ROUND", 1)
    store.db.execute("PRAGMA query_only = ON")
    await (wire := Wire(nursery, shell)).say("hello", versions=[1])
    await trio.testing.wait_all_tasks_blocked()
    store.db.execute("PRAGMA query_only = OFF")
    await shell.run_core()
    assert (await wire.hear())["code"] == "server_stopping"
    assert isinstance(shell._failure, StoreFailure)


async def test_time_runs_by_trios_clock_but_not_while_the_server_is_suspended(nursery, shell, mock_clock):
    wire = Wire(nursery, shell)
    for seconds in (*[1] * 29, 3600):
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(seconds)
    await trio.testing.wait_all_tasks_blocked()
    assert shell.hub.reports.status()["connections"] == 1
    mock_clock.jump(2)
    assert (await wire.hear())["code"] == "handshake_timeout"


def test_real_deals_come_from_the_operating_system(monkeypatch):
    drawn = []
    monkeypatch.setattr(server, "Hub", lambda config, store, chance, *_: drawn.append(type(chance).__name__))
    Server(Config(house={}), None)
    assert drawn == ["SystemRandom"]
