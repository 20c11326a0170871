"""The load: tables of random players on loopback. They read no more of a line than its prompt. Linux only."""

import heapq
import itertools
import math
import select
import socket
import time
from random import Random

import orjson

PATIENCE = 60
_CLOCK = 3600  # It runs as any clock does, but outlasts a table's wait for the others.
_PROMPT = b'"prompt":{'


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
    def __init__(self, port, table):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.table, self.partial, self.prompt, self.wants_rematch = table, b"", None, False

    def say(self, **command):
        self.socket.sendall(orjson.dumps(command, option=orjson.OPT_APPEND_NEWLINE))


class Crowd:
    def __init__(self, port):
        self._port, self._chance = port, Random(0)
        self._poll, self._players = select.epoll(), {}
        self._agenda, self._serials = [], itertools.count()
        self.tables, self.moves, self.bytes_heard = [], 0, 0

    def close(self):
        self._poll.close()
        for player in self._players.values():
            player.socket.close()

    def open_table(self, updates="all", pause=0, bots=()):
        table, name = Table(pause), f"table {len(self.tables)}"
        self.tables.append(table)
        for seat in range(4 - len(bots)):
            player = Player(self._port, table)
            player.say(type="hello", versions=[1], name=f"{name}.{seat}", kind="bot", updates=updates)
            if seat:
                player.say(type="join", table=name)
            else:
                player.say(type="create", table=name, bots=bots, clock=_CLOCK)
                while b'"update"' not in player.partial:  # The others cannot join before it is there.
                    player.partial += self._read(player)
                self._hear(player, b"")
            self._players[player.socket.fileno()] = player
            self._poll.register(player.socket, select.EPOLLIN)
        return table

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
