"""The server's real core, with clients that talk to it through the real codec and no sockets."""

import os
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path
from random import Random

import orjson
from attrs import evolve

from hearts_client.bots.simple import CasualBot
from hearts_client.sdk import Position
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.wire import admin
from hearts_protocol.wire.codec import decode_command, encode
from hearts_server.config.settings import Config
from hearts_server.core.context import HangUp, HouseRequest, Send
from hearts_server.core.hub import Hub
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from hearts_server.tournament.service import TournamentService

CHRISTMAS = 1_798_156_800
_OPENED = deque()
HOUSE = {"casual": (), "random": ()}


def close_venues(but_for=0):
    """The oldest first. Left to the collector, their stores would use up the open files that Wine allows."""
    while len(_OPENED) > but_for:
        with suppress(Exception):
            _OPENED.popleft().store.close()


class Client:
    def __init__(self, venue, address):
        self.venue, self.connection = venue, venue.hub.connected(address)
        self.lines = []
        self.hung_up = False
        self.on_line = lambda line: None

    def send_line(self, line):
        """Returns what came back."""
        before = len(self.lines)
        self.venue.hub.received(self.connection, decode_command(line))
        self.venue.settle()
        return [orjson.loads(line) for line in self.lines[before:]]

    def say(self, type, **fields):
        return self.send_line(orjson.dumps({"type": type, **fields}))

    def refused(self, type, **fields):
        (error,) = self.say(type, **fields)
        assert error["type"] == "error"
        return error

    def drop(self):
        self.venue.hub.disconnected(self.connection)
        self.venue.settle()

    def heard(self, type):
        return [message for message in map(orjson.loads, self.lines) if message["type"] == type]

    def last(self, type):
        start = b'{"type":"%s"' % type.encode()
        return orjson.loads(next(line for line in reversed(self.lines) if line.startswith(start)))

    @property
    def view(self):
        return self.last("update")["view"]

    @property
    def prompt(self):
        return self.last("update")["prompt"]

    @property
    def name(self):
        return self.last("welcome")["name"]

    @property
    def standing(self):
        return self.say("leaderboard")[0]["you"]

    @property
    def token(self):
        return self.last("welcome")["token"]

    def answer(self):
        prompt = self.prompt
        return self.say("move", prompt=prompt["id"], choice=prompt["options"][: prompt["count"]])


class Venue:
    def __init__(self, seed=0, folder=None, dealer=shuffle_and_deal, **config):
        self.now = 0.0
        self.config = Config(**{"house": HOUSE, "turn_seconds": 0, "commands_per_second": 10_000} | config)
        self.chance = Random(seed)
        self.folder = folder or Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
        self.dealer = dealer
        self.house_awake = True
        self.date = CHRISTMAS
        self.store = None
        close_venues(but_for=20)
        _OPENED.append(self)
        self.restart()

    def restart(self):
        """As after SIGKILL: nothing is left but what was committed."""
        if self.store:
            self.store.close()
        self.start()

    def kill(self):
        """Leave the files exactly as SIGKILL would, log and all."""
        files = {file: file.read_bytes() for file in self.folder.iterdir() if file.is_file()}
        with suppress(StoreFailure):
            self.store.close()
        for file in [*self.folder.glob("hearts.sqlite3*"), self.folder / "progress"]:
            file.unlink(missing_ok=True)
        for file, data in files.items():
            file.write_bytes(data)

    def upkeep(self, meanwhile=lambda: None):
        for step in self.store.upkeep():
            step.run()
            meanwhile()

    def start(self):
        self.store = Store(self.folder)
        clocks = lambda: self.now, lambda: self.date + self.now
        self.hub = Hub(self.config, self.store, self.chance, *clocks, lambda *asked: self.dealer(*asked))
        self.tournaments = TournamentService(self.hub)
        self.hub.start()
        self.clients, self.asks = {}, deque()
        self.settle()

    def connect(self, address="127.0.0.1"):
        client = Client(self, address)
        self.clients[client.connection] = client
        self.settle()
        return client

    def enter(self, name="Ada", address="127.0.0.1", **hello):
        client = self.connect(address)
        client.say("hello", versions=[1], name=name, **hello)
        return client

    def table(self, people=4, table="kitchen", hello=None, rated=None, **rules):
        """A started game: the people in the first seats, and house bots in the rest."""
        clients = [
            self.enter(name, **hello or {}) for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")[:people]
        ]
        clients[0].say(
            "create",
            table=table,
            rated=rated,
            rules=rules,
            bots=["casual"] * (rules.get("players", 4) - people),
        )
        for client in clients[1:]:
            client.say("join", table=table)
        return clients

    def order(self, action, *fields, **named):
        """Send `AdminBan` for "ban", and so on, as the operator. Returns the report, or the error."""
        return self.ask(getattr(admin, f"Admin{action.title()}")(*fields, **named))

    def ask(self, command):
        operator = self.connect()
        answer = operator.send_line(encode(evolve(command, secret=self.hub.operator_secret)))[0]
        operator.drop()
        return answer.get("report", answer)

    def regular(self, name="Ada", games=1, rated=None, **hello):
        """Someone who has finished games of one hand, and is in the lobby."""
        client = self.enter(name, **hello)
        for _ in range(games):
            client.say("create", rules={"hands": 1}, bots=["casual"] * 3, rated=rated)
            play_out([client])
            client.say("leave")
        return client

    def wait(self, seconds):
        until = self.now + seconds
        while self.hub.next_tick <= until + 1e-4:
            self.now = max(self.now, self.hub.next_tick)
            self.hub.tick()
            self.settle()
        self.now = max(self.now, until)

    def settle(self):
        while True:
            for output in self.hub.take_output():
                match output:
                    case Send(connection, line):
                        self.clients[connection].lines.append(line)
                        self.clients[connection].on_line(line)
                    case HangUp(connection):
                        self.clients[connection].hung_up = True
                    case HouseRequest():
                        self.asks.append(output)
            if not (self.asks and self.house_awake):
                return
            ask = (request := self.asks.popleft()).ask
            self.hub.house_moved(request, CasualBot().decide(Position(ask.update.view, ask.prompt)))


def play_until(clients, done):
    answered = set()
    while not done():
        client = next(c for c in clients if c.prompt and c.prompt["id"] not in answered)
        answered.add(client.prompt["id"])
        client.answer()


def play_out(clients):
    play_until(clients, lambda: clients[0].view["phase"] == "over")
