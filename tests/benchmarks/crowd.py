"""The load: tables of random players on loopback. They read no more of a line than its prompt. Linux only."""

import heapq
import itertools
import math
import select
import socket
import ssl
import time
from contextlib import ExitStack, suppress
from functools import cache
from random import Random

import orjson
import trio

PATIENCE = 60
_CLOCK = 3600  # It runs as any clock does, but outlasts a table's wait for the others.
_PROMPT = b'"prompt":{'
_TRIES = 5  # The server drops a connection that has waited too long for its handshake.


@cache
def unverified(curve=None):
    """With no curve, the system's settings choose one, and that decides what a handshake costs."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if curve:
        context.set_ecdh_curve(curve)
    return context


class Table:
    def __init__(self, pause):
        self.pause = pause  # seconds from one move to the next
        self.asked = {}  # the open prompts, by player
        self.moves_left = 0
        self.due = False
        self.next_move = 0
        self.moved_at = None  # when the last open prompt was answered
        self.waits = []  # from then to the next prompt


class Player:
    def __init__(self, port, table, tls):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = unverified("X25519").wrap_socket(self.socket)
        self.token = None
        self.table, self.partial, self.prompt, self.wants_rematch = table, b"", None, False

    def say(self, **command):
        self.socket.sendall(orjson.dumps(command, option=orjson.OPT_APPEND_NEWLINE))


class Crowd:
    def __init__(self, port, tls=False):
        self._port, self._tls, self._chance = port, tls, Random(0)
        self._poll, self._players = select.epoll(), {}
        self._agenda, self._serials = [], itertools.count()
        self.tables, self.moves, self.bytes_heard = [], 0, 0

    def close(self):
        self._poll.close()
        for player in self._players.values():
            player.socket.close()

    def open_table(self, updates="all", pause=0, bots=(), **settings):
        table, name = Table(pause), f"table {len(self.tables)}"
        self.tables.append(table)
        for seat in range(4 - len(bots)):
            player = Player(self._port, table, self._tls)
            player.say(type="hello", versions=[1], name=f"{name}.{seat}", kind="bot", updates=updates)
            if seat:
                player.say(type="join", table=name)
            else:
                player.say(type="create", table=name, bots=bots, clock=_CLOCK, **settings)
                while b'"update"' not in player.partial:  # The others cannot join before it is there.
                    player.partial += self._read(player)
                self._hear(player, b"")
            self._players[player.socket.fileno()] = player
            self._poll.register(player.socket, select.EPOLLIN)
        return table

    @property
    def tokens(self):
        return [player.token for player in self._players.values()]

    def pace(self, pause):
        for table in self.tables:
            table.pause = pause

    def play(self, moves=lambda: math.inf, seconds=math.inf):
        """Until each table has made its number of `moves` and been asked for another, or the time is up."""
        began = heard_at = time.perf_counter()
        self._agenda = []
        for table in self.tables:
            table.moves_left, table.waits, table.due, table.moved_at = moves(), [], False, None
            table.next_move = began + self._chance.random() * table.pause
            self._go_on(table)
        unfinished = list(self.tables)
        while unfinished and (now := time.perf_counter()) < began + seconds:
            while self._agenda and self._agenda[0][0] <= now:
                self._move(heapq.heappop(self._agenda)[2])
            for number, _ in self._poll.poll(max(0, self._agenda[0][0] - now) if self._agenda else 0.1, 64):
                self._hear(self._players[number], self._read(self._players[number]))
                heard_at = now
            assert now - heard_at < PATIENCE, "The server has gone quiet."
            while unfinished and unfinished[-1].asked and not unfinished[-1].moves_left:
                unfinished.pop()

    @staticmethod
    def _read(player):
        data = player.socket.recv(1 << 16)
        assert data, "The server hung up."
        return data

    def _hear(self, player, data):
        *lines, player.partial = (player.partial + data).split(b"\n")
        table, self.bytes_heard = player.table, self.bytes_heard + len(data)
        for line in lines:
            assert not line.startswith(b'{"type":"error"'), line
            if (start := line.rfind(_PROMPT)) >= 0:
                prompt = orjson.loads(line[start + len(_PROMPT) - 1 : line.index(b"}", start) + 1])
                if prompt["id"] != player.prompt:
                    player.prompt, player.wants_rematch, table.asked[player] = prompt["id"], False, prompt
                    if table.moved_at:
                        table.waits.append(time.perf_counter() - table.moved_at)
                    table.moved_at = None
                    self._go_on(table)
            elif not player.token and line.startswith(b'{"type":"welcome"'):
                player.token = orjson.loads(line)["token"]
            elif b'"game_over"' in line[:500] and not player.wants_rematch:
                player.wants_rematch, table.moved_at = True, None
                player.say(type="rematch")

    def _go_on(self, table):
        if table.asked and table.moves_left and not table.due:
            if table.pause:
                table.due = True
                heapq.heappush(self._agenda, (table.next_move, next(self._serials), table))
            else:
                self._move(table)

    def _move(self, table):
        player, prompt = table.asked.popitem()
        choice = self._chance.sample(prompt["options"], prompt["count"])
        now = time.perf_counter()
        table.moved_at, table.next_move = None if table.asked else now, now + table.pause
        table.moves_left, table.due, self.moves = table.moves_left - 1, False, self.moves + 1
        player.say(type="move", prompt=prompt["id"], choice=choice)
        self._go_on(table)


def rush(port, tokens, curve=None):
    """Connect as all these players at once, by TLS. Return the seconds after which each was welcomed."""
    began, welcomed, held = time.perf_counter(), [], ExitStack()
    tls = unverified(curve)

    async def when_readable(secure, attempt):
        while True:
            try:
                return attempt()
            except ssl.SSLWantReadError:
                await trio.lowlevel.wait_readable(secure)

    async def is_welcomed(secure, token):
        await when_readable(secure, secure.do_handshake)
        for command in ({"type": "info"}, {"type": "hello", "versions": [1], "kind": "bot", "token": token}):
            secure.sendall(orjson.dumps(command, option=orjson.OPT_APPEND_NEWLINE))
            answer = await when_readable(secure, secure.recv)
        return answer.startswith(b'{"type":"welcome"')

    async def come(token):
        for _ in range(_TRIES):
            with suppress(OSError), ExitStack() as attempt:
                raw = attempt.enter_context(socket.socket())
                raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                raw.setblocking(False)
                raw.connect_ex(("127.0.0.1", port))
                await trio.lowlevel.wait_writable(raw)
                secure = attempt.enter_context(tls.wrap_socket(raw, do_handshake_on_connect=False))
                if await is_welcomed(secure, token):
                    held.push(attempt.pop_all())
                    return welcomed.append(time.perf_counter() - began)
        raise AssertionError("A player could not get in.")

    async def all_at_once():
        async with trio.open_nursery() as nursery:
            for token in tokens:
                nursery.start_soon(come, token)

    with held:
        trio.run(all_at_once)
    return welcomed
