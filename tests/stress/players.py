"""Honest players on bare loopback sockets, who remember everything that they have seen."""

import json
import socket
import threading
import time
from contextlib import suppress
from random import Random


def progress(view):
    """Only ever grows, within a game."""
    passes = view["rules"]["players"] - len(view["turn"]) if view["phase"] == "passing" else 9
    plays = sum(len(trick["cards"]) for trick in view["tricks"])
    return view["hand_number"], passes, plays, view["phase"] != "burying", view["phase"] == "over"


class Player(threading.Thread):
    """Plays until stopped, reconnecting as needed. `lost` collects whatever a restart took back."""

    def __init__(self, port, seat, think=0.0, games=None):
        super().__init__(daemon=True)
        self.port, self.seat, self.think, self.games = port, seat, think, games
        self.token, self.view, self.lost = None, None, []
        self.game, self.round = 0, 0  # the latest game, and how many there have been
        self.scores = []  # in a tournament, for the rounds that have finished
        self.moves, self.resumes, self.waits = 0, 0, []
        self.stopping, self.moved, self.entered = False, threading.Event(), threading.Event()

    def run(self):
        while not self.stopping:
            with (
                suppress(OSError, ValueError),
                socket.create_connection(("127.0.0.1", self.port), 30) as line,
            ):
                line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._play(line)
            time.sleep(0.02)

    def _play(self, line):
        def say(**message):
            line.sendall(json.dumps(message).encode() + b"\n")

        say(type="hello", versions=[1], token=self.token)
        answered, sent_at, resumed, chance = None, None, False, Random(self.moves)
        for message in map(json.loads, line.makefile("rb")):
            if sent_at:
                self.waits.append(time.perf_counter() - sent_at)
            sent_at = None
            if self.stopping:
                return None
            if message["type"] == "welcome":
                self.token, resumed = message["token"], self.view is not None
                if not message["table"]:
                    self.lost += ["the seat"] * resumed
                    say(**self.seat)
            elif message["type"] == "error" and message["code"] in ("no_such_table", "table_exists"):
                say(**self.seat)
            elif message["type"] == "error":
                self.lost += [message] * (message["code"] == "bad_token")
            elif message["type"] == "board":
                seen, self.scores = self.scores, message["you"]["scores"]
                self.lost += [] if self.scores[: len(seen)] == seen else [(seen, self.scores)]
                self.entered.set()
                if message["bill"]["stage"] == "break" and not message["ready"]:
                    say(type="rematch")
            elif message["type"] == "update":
                view, prompt, game = message["view"], message["prompt"], message["setup"]["game"]
                if resumed:
                    self._check(
                        self.view, view, next_round=game > self.game and len(self.scores) >= self.round
                    )
                if game != self.game:
                    self.round += 1
                self.view, self.game, resumed = view, game, False
                if view["phase"] == "over" and self.games:
                    self.stopping = True
                    return say(type="leave")
                if prompt and prompt["id"] != answered:
                    time.sleep(self.think)
                    answered, sent_at = prompt["id"], time.perf_counter()
                    say(
                        type="move", prompt=answered, choice=chance.sample(prompt["options"], prompt["count"])
                    )
                    self.moves += 1
                    self.moved.set()
        return None

    def _check(self, seen, now, next_round):
        self.resumes += 1
        kept = next_round or progress(now) >= progress(seen)
        if not next_round and now["hand_number"] == seen["hand_number"]:
            cards = [[card for trick in view["tricks"] for card in trick["cards"]] for view in (seen, now)]
            kept &= cards[1][: len(cards[0])] == cards[0] and seen["passed"] in ([], now["passed"])
            kept &= set(seen["hand"]) <= {*now["hand"], *now["passed"], *now["buried"], *cards[1]}
        self.lost += [] if kept else [(seen, now)]


def table(port, name, rules, think=0.0, bots=0, games=None):
    create = {"type": "create", "table": name, "rules": rules, "bots": ["random"] * bots}
    seats = [create] + [{"type": "join", "table": name}] * (rules["players"] - bots - 1)
    players = [Player(port, seat, think, games) for seat in seats]
    for player in players:
        player.start()
    return players


def entrants(port, tournament, count, think):
    players = [Player(port, {"type": "join", "table": tournament}, think) for _ in range(count)]
    for player in players:
        player.start()
    for player in players:
        assert player.entered.wait(30)
    return players
