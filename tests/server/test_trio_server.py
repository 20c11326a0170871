"""The Trio server over socket pairs: its lines, TLS, and its waits for the disk."""

import socket
import ssl
import threading
from random import Random

import orjson
import pytest
import trio
import trio.testing

from hearts_protocol.wire.codec import UpdateEncoder
from hearts_server import server
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.net import channel
from hearts_server.net.listener import notice_dead_peers
from hearts_server.net.stream import ClientStream, HandshakeThreads
from hearts_server.server import Server
from hearts_server.store import checkpoints, writer
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from tests.support.venue import HOUSE


class Wire:
    def __init__(self, nursery, shell, tls=False, address="127.0.0.1"):
        ours, theirs = socket.socketpair()
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        self.stream = trio.SocketStream(trio.socket.from_stdlib_socket(ours))
        raw, self._buffer = self.stream.socket, b""
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            self.stream = trio.SSLStream(self.stream, context)
        self.served = trio.Event()

        async def serve():
            with raw:
                await shell.serve(ClientStream(theirs, address, address == "127.0.0.1"))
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


def start(nursery, folder, durable=False, **settings):
    config = Config(house=HOUSE, **{"max_unsent": 50_000, "commands_per_second": 1000} | settings)
    made = Server(config, Store(folder, durable), Certificate(config, folder / "key.pem"), Random(0))
    nursery.start_soon(made.run_core)
    return made


@pytest.fixture
def shell(nursery, tmp_path):
    return start(nursery, tmp_path)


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
        patch.setattr(channel, "decode_command", lambda _: 1 / 0)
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


def over_tls(nursery, tmp_path, **settings):
    return Wire(nursery, start(nursery, tmp_path, **settings), tls=True)


@pytest.mark.parametrize("secure", [False, True])
async def test_more_than_a_socket_holds_arrives_whole_and_in_order(nursery, shell, secure):
    wire = Wire(nursery, shell, secure)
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


@pytest.mark.parametrize(
    ("settings", "refused"),
    [({}, False), ({"require_tls": True}, True), ({"internet": True}, True)],
)
async def test_plain_lines_can_be_refused_from_other_machines_alone(nursery, tmp_path, settings, refused):
    shell = start(nursery, tmp_path, **settings)
    answers = []
    for tls, address in ((False, "10.0.0.1"), (True, "10.0.0.1"), (False, "127.0.0.1")):
        await (wire := Wire(nursery, shell, tls, address)).say("hello", versions=[1])
        answers.append((await wire.hear()).get("code"))
    assert answers == ["tls_required" if refused else None, None, None]


def test_an_operators_certificate_refuses_plain_lines_unless_they_are_allowed():
    configs = (Config(house={}, tls_cert="tls.pem", require_tls=each) for each in (None, False))
    assert [config.refuses_plain for config in configs] == [True, False]


async def test_a_handshake_that_stalls_holds_up_no_other(nursery, shell):
    for _ in range(8):
        await Wire(nursery, shell).stream.send_all(b"\x16\x03\x01\x02")
    await (wire := Wire(nursery, shell, tls=True)).say("info")
    assert (await wire.hear())["type"] == "info"


async def test_the_newest_handshake_goes_first_and_one_that_is_given_up_loses_no_turn(monkeypatch):
    monkeypatch.setattr("hearts_server.net.stream.usable_cores", lambda: 1)
    threads, order, gate = HandshakeThreads(), [], threading.Event()
    async with trio.open_nursery() as nursery:
        for step in (gate.wait, lambda: order.append("older"), lambda: order.append("newer")):
            nursery.start_soon(threads.run, step)
            await trio.testing.wait_all_tasks_blocked()
        with trio.move_on_after(0):
            await threads.run(lambda: order.append("given up"))
        gate.set()
    assert order == ["newer", "older"]


class SlowDisk:
    """Each wait for the disk lasts until `finish`."""

    def __init__(self, monkeypatch):
        self.waits, self._turns, self.fault = 0, threading.Semaphore(0), None
        self._begun, self._token = trio.Semaphore(0), trio.lowlevel.current_trio_token()
        monkeypatch.setattr(checkpoints, "sync_to_disk", self._sync)

    def _sync(self, handle):
        self.waits += 1
        self._token.run_sync_soon(self._begun.release)
        assert self._turns.acquire(timeout=10)
        if self.fault:
            raise self.fault

    async def is_waited_for(self):
        await self._begun.acquire()
        await trio.testing.wait_all_tasks_blocked()

    def finish(self):
        self._turns.release()


def is_silent(wire):
    return not wire.stream.socket.is_readable()


async def test_nothing_is_sent_before_the_disk_has_it_and_all_who_come_meanwhile_share_one_wait(
    nursery, tmp_path, monkeypatch
):
    shell, disk = start(nursery, tmp_path, durable=True), SlowDisk(monkeypatch)
    first, *others = [Wire(nursery, shell) for _ in range(21)]
    await first.say("hello", versions=[1])
    await disk.is_waited_for()
    for wire in others:
        await wire.say("hello", versions=[1])
    await trio.testing.wait_all_tasks_blocked()
    assert is_silent(first)
    disk.finish()
    assert (await first.hear())["type"] == "welcome"
    await disk.is_waited_for()
    assert all(map(is_silent, others))
    disk.finish()
    assert [(await wire.hear())["type"] for wire in others] == ["welcome"] * 20
    await first.say("list")
    assert ((await first.hear())["type"], disk.waits) == ("tables", 2)


async def test_a_line_that_waits_for_the_disk_is_still_in_time(nursery, tmp_path, monkeypatch, mock_clock):
    shell, disk = start(nursery, tmp_path, durable=True, handshake_seconds=1), SlowDisk(monkeypatch)
    first, second = Wire(nursery, shell), Wire(nursery, shell)
    await first.say("hello", versions=[1])
    await disk.is_waited_for()
    await second.say("hello", versions=[1])
    await trio.testing.wait_all_tasks_blocked()
    mock_clock.jump(2)
    await trio.testing.wait_all_tasks_blocked()
    for _ in range(2):
        disk.finish()
    assert (await second.hear())["type"] == "welcome"


async def test_what_the_disk_has_refused_is_never_sent(nursery, tmp_path, monkeypatch):
    shell, disk = start(nursery, tmp_path, durable=True), SlowDisk(monkeypatch)
    await (wire := Wire(nursery, shell)).say("hello", versions=[1])
    await disk.is_waited_for()
    disk.fault = OSError(5, "Input/output error")
    disk.finish()
    assert ((await wire.hear())["code"], await wire.hear()) == ("server_stopping", None)
    assert isinstance(shell._failure, StoreFailure)


async def test_routine_checkpoints_are_made_off_the_loop(nursery, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_CHECKPOINT_DUE", 1)
    monkeypatch.setattr(server, "_UPKEEP_SECONDS", 0)
    shell, seen = start(nursery, tmp_path, durable=True), []
    shell._store.db.set_trace_callback(lambda sql: seen.append((sql, threading.current_thread())))
    nursery.start_soon(shell._look_after_store)
    for _ in range(30):
        await (wire := Wire(nursery, shell)).say("hello", versions=[1])
        await wire.hear()
    makers = {thread for sql, thread in seen if "wal_checkpoint" in sql}
    assert makers
    assert threading.current_thread() not in makers


async def test_a_failure_to_save_stops_the_server(nursery, tmp_path):
    shell = start(nursery, tmp_path)
    await trio.testing.wait_all_tasks_blocked()
    shell._store.db.execute("PRAGMA query_only = ON")
    await (wire := Wire(nursery, shell)).say("hello", versions=[1])
    assert (await wire.hear())["code"] == "server_stopping"
    assert isinstance(shell._failure, StoreFailure)


async def test_time_runs_by_trios_clock_but_not_while_the_server_is_suspended(nursery, shell, mock_clock):
    wire = Wire(nursery, shell)
    for seconds in (*[1] * 29, 3600):
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(seconds)
    await trio.testing.wait_all_tasks_blocked()
    assert shell.hub.reports.status()["connections"] == 1
    mock_clock.autojump_threshold = 0
    began = trio.current_time()
    assert ((await wire.hear())["code"], trio.current_time() - began < 2) == ("handshake_timeout", True)
