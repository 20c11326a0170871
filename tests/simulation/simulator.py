"""A seeded crowd that misuses the real core and store: `python -m tests.simulation.simulator FIRST LAST`.

Throughout, it checks that no card leaks, that no prompt id has two meanings, that a refused input changes
nothing, that no player's command changes how another's rated game is counted, that a restart brings every
table back as it was, and that the core logs no fault. At the end it checks that every table and tournament
finishes, that records equal live play, that all readers of a result agree, and that nothing is left over.
"""

import gc
import logging
import sys
import tempfile
from itertools import chain
from pathlib import Path
from random import Random

import pytest

from hearts_protocol import record
from hearts_protocol.errors import Refusal
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.wire.codec import decode_command
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import Tally
from hearts_protocol.wire.tournaments import Stage
from hearts_server.core import tables
from hearts_server.core.context import HouseRequest
from hearts_server.core.hub import Hub
from hearts_server.names import likeness
from hearts_server.store.database import FILE_NAME
from hearts_server.store.store import Store
from hearts_server.table import effects
from hearts_server.table.table import Table
from hearts_server.tournament.standings import standings
from tests.simulation.checks import Alarm, check_for_leaks, fingerprint, state_of
from tests.simulation.result_checks import check_no_power_was_used, check_readers_agree, stakes_of_others
from tests.support.positions import random_options
from tests.support.venue import Venue

STEPS = 150
TABLES = ("attic", "kitchen")
DEEDS = ("start", "start", "start", "next", "call_time", "pause", "resume", "admit", "withdraw", "correct")
DEEDS += ("rounds",)
NONSENSE = (b"{", b"\xff", b'{"type":"dance"}', b'{"type":"move","prompt":"1"}', b'{"type":"sit","seat":99}')


class Crowd:
    def __init__(self, seed, folder):
        self.chance = Random(seed)
        self.venue = Venue(
            seed, folder, turn_seconds=20, grace_seconds=5, abandon_seconds=600, chats_per_minute=999
        )
        self.venue.house_awake = False
        self.tokens = [None] * self.chance.randint(*(3, 8) if seed % 3 == 0 else (2, 5))
        self.clients = [None] * len(self.tokens)
        self.has_tournaments = seed % 3 == 0
        self.last_moves = {}
        self.fixtures = 0
        self.prompts = {}  # what each id has stood for
        self.live = {}  # by game number: the latest state in which a hand had been scored
        self.outcomes, self.tallies = {}, {}  # by game number
        self.stakes_checked = 0

    def inspect(self, table, effect, tallies_before):
        if isinstance(effect, effects.GameFinished):
            added = [(now, tallies_before.get(key, Tally(""))) for key, now in table.tallies.items()]
            self.tallies[table.game_number] = sorted(
                (now.name, now.wins - was.wins, now.points - was.points)
                for now, was in added
                if now.games > was.games
            )
        elif isinstance(effect, effects.HandFinished):
            self.live[table.game_number] = table.game
        elif isinstance(effect, effects.SendUpdate | effects.AskHouse):
            if isinstance(effect, effects.AskHouse):
                seat = effect.seat
            elif table.is_seated(effect.player):
                seat = table.seat_of(effect.player).number
            else:  # A watcher; or someone who was told of one departure, and then was the next to go.
                seat = None if table.in_play else effect.update.view.seat
            check_for_leaks(table, seat, effect.update)
            if prompt := effect.update.prompt:
                decision = table.game_number, table.game.hand_number, table.game.tricks, seat, prompt.options
                assert self.prompts.setdefault(prompt.id, decision) == decision

    def table_of(self, client):
        return (
            client and client.connection.open and self.venue.hub.tables.directory.of(client.connection.player)
        )

    def step(self):
        chance, who = self.chance, self.chance.randrange(len(self.clients))
        client = self.clients[who]
        if client is None or not client.connection.open:
            return self.connect(who)
        table = self.table_of(client)
        if self.has_tournaments and chance.random() < (0.08 if table and table.state.in_play else 0.8):
            return self.compete(who, client)
        if not table and chance.random() < 0.1:
            return self.keep_house(who, client)
        if not (table and table.state.in_play) and chance.random() < 0.6:
            return self.seek_seat(who, client)
        acts = {
            self.answer: 60,
            self.house: 25,
            self.seek_seat: 12,
            self.meddle: 6,
            self.run_the_table: 10,
            self.wait: 4,
            self.part: 2,
        }
        acts |= {self.crash: 1, self.keep_house: 3}
        return chance.choices(list(acts), list(acts.values()))[0](who, client)

    def connect(self, who):
        updates = self.chance.choice(["all", "turns"])
        client = self.clients[who] = self.venue.enter(f"P{who % 3}", token=self.tokens[who], updates=updates)
        self.tokens[who] = client.token  # A token that was ever given out still works.
        if not client.last("welcome")["table"]:
            self.last_moves.pop(who, None)

    def answer(self, *_):
        for who, client in enumerate(self.clients):
            table = self.table_of(client)
            seated = table and table.state.is_seated(player := client.connection.player.id)
            seat = seated and table.state.seat_of(player)
            if seat and seat.prompted and not seat.bot and self.chance.random() < 0.8:
                prompt = client.prompt  # What it was last told must be what is open.
                move = {
                    "prompt": prompt["id"],
                    "choice": self.chance.sample(prompt["options"], prompt["count"]),
                }
                assert client.say("move", id=1, **move)[0]["type"] == "ok"
                self.last_moves[who] = table.id, move
                self.house()

    def house(self, *_):
        for _ in range(self.chance.randint(1, 6)):
            if self.venue.asks:
                prompt = (request := self.venue.asks.popleft()).ask.prompt
                self.venue.hub.house_moved(request, self.chance.sample(prompt.options, prompt.count))
                self.venue.settle()

    def seek_seat(self, _, client):
        chance, table = self.chance, self.chance.choice(TABLES)
        rules = random_options(chance, hands=chance.choice([1, 1, 2]))
        bots = ["casual"] * chance.randrange(rules["players"])
        create = {
            "table": table,
            "rules": rules,
            "bots": bots,
            "latecomers": True,
            "rated": chance.choice([None, True, False]),
            "autostart": chance.random() < 0.8,
        }
        if chance.random() < 0.1:
            create["deal"] = converter.unstructure(shuffle_and_deal(Rules(**rules), chance))
        options = [("create", create), ("join", {"table": table}), ("start", {}), ("rematch", {})] * 2
        options += [
            ("watch", {"table": table}),
            ("sit", {"seat": chance.randrange(6)}),
            ("queue", {"table": table}),
        ]
        options += [("configure", {"rules": rules, "bots": chance.choice([None, bots[:1]])})]
        options += [("rotate", {"out": chance.choice(["loser", "turn"])})]
        command, fields = chance.choice(options)
        client.say(command, **fields)

    def compete(self, _, client):
        chance, tournament = self.chance, self.venue.tournaments.registry.going_on("cup")
        if not tournament:
            plan = {flag: chance.random() < 0.5 for flag in ("duplicate", "final")}
            plan |= {"seating": chance.choice(["mixed", "swiss"])}
            plan |= chance.choice([{"minutes": 1}, {"minutes": 30}, {"rated": True}])
            rules = random_options(chance, hands=chance.choice([1, 1, 2]))
            client.say(
                "create_tournament", tournament="cup", rounds=chance.randint(1, 3), rules=rules, **plan
            )
        elif not client.connection.player.booked_by and chance.random() < 0.8:
            if self.table_of(client):
                client.say("leave")
                self.last_moves.pop(self.clients.index(client), None)
            client.say("join", table="cup")
        elif chance.random() < 0.4:
            command = chance.choice(["rematch", "rematch", "rematch", "board", "results", "export"])
            client.say(command, tournament="cup", round=1)
        else:
            present = [each for each in self.clients if each and each.connection.open]
            organiser = next(
                (c for c in present if c.connection.reader == tournament.progress.organiser), client
            )
            action = "cancel" if chance.random() < 0.02 else chance.choice(DEEDS)
            names = [chance.choice(present).connection.player.name]
            organiser.say("organise", tournament="cup", action=action, names=names, round=1, score=1.5)

    def check_tournaments(self):
        """Each entrant has one line and at most one seat, and the tournament and its tables agree."""
        for tournament in self.venue.tournaments.registry:
            assert sorted(standings(tournament)) == sorted(tournament.entrants)
            seated = [player for fixture in tournament.playing for player in fixture.players if player]
            assert len(seated) == len(set(seated))
            in_play = {
                each.state.game_number
                for each in self.venue.tournaments.director.tables(tournament)
                if each.state.in_play
            }
            assert in_play == {fixture.game for fixture in tournament.playing if not fixture.done}

    def run_the_table(self, who, client):
        chance, other = self.chance, self.chance.choice([each for each in self.clients if each])
        name = other.last("welcome")["name"]
        options = [
            (word, {}) for word in ("pause", "resume", "resume", "away", "back", "back", "claim", "claim")
        ]
        options += [("undo", {})] * 3
        options += [(word, {"name": name}) for word in ("move_for", "away", "back", "hand_over", "remove")]
        command, fields = chance.choice([*options, ("end", {}), ("queue", {"table": chance.choice(TABLES)})])
        client.say(command, **fields)
        if command == "undo":
            self.last_moves.pop(who, None)

    def keep_house(self, who, client):
        """Two of the crowd are never made one, so that each can always have a connection."""
        chance, venue = self.chance, self.venue
        name = chance.choice([each for each in self.clients if each]).name
        match chance.randrange(6):
            case 0:  # They move to a new device, which may have played already, and revoke the old one.
                code, new = client.say("link_device")[0]["code"], venue.enter("New")
                if chance.random() < 0.5:
                    new.say("create", bots=["casual"] * 3, rules={"hands": 1})
                    new.say("leave")
                player, old = client.connection.player, new.say("link_device", code=code)[-1]["devices"][0]
                new.say("revoke_device", number=old["number"])
                assert (client.hung_up, new.connection.player) == (True, player)
                self.clients[who], self.tokens[who] = new, new.token
            case 1:
                action = chance.choice(["mute", "unmute", "kick", "announce"])
                venue.order(action, name, **{"seconds": 30} if action == "mute" else {})
                self.last_moves.clear()
            case 2:
                venue.order("rename", name, f"P{chance.randrange(5)}")
            case 3:
                venue.order("close", chance.choice([*TABLES, "cup 1.1"]))
            case _:
                asked = {"period": chance.choice(["", "month"]), "who": "all"}
                client.say(chance.choice(["leaderboard", "profile", "say"]), text="hi", **asked)

    def check_players(self):
        """No two who are here have one name."""
        names = [likeness(each.name) for each in self.venue.hub.roster if each.here]
        assert len(names) == len(set(names))

    def meddle(self, who, client):
        before, table = state_of(self.venue), self.table_of(client)
        where, move = self.last_moves.get(who, (None, None))
        if (
            table
            and table.id == where
            and table.state.is_seated(client.connection.player.id)
            and self.chance.random() < 0.5
        ):
            assert client.say("move", id=2, **move) == [{"type": "ok", "id": 2}]
        elif self.chance.random() < 0.5:
            assert client.send_line(self.chance.choice(NONSENSE))[0]["type"] == "error"
        else:
            client.refused("move", prompt=self.chance.randrange(100), choice=["QS"] * 5)
        assert state_of(self.venue) == before

    def wait(self, *_):
        self.venue.wait(self.chance.choice([1, 6, 21, 21, 700]))

    def part(self, who, client):
        match self.chance.randrange(4):
            case 0:
                client.say("leave")
                self.last_moves.pop(who, None)
            case 1:
                self.connect(who)
            case _:
                client.drop()

    def crash(self, _, client):
        """Perhaps in the middle of a command, of which nobody has heard yet."""
        before = state_of(self.venue)
        self.venue.hub.received(
            client.connection, decode_command(self.chance.choice([b'{"type":"leave"}', b"{"]))
        )
        self.venue.kill()
        self.venue.start()
        self.clients = [None] * len(self.clients)
        assert state_of(self.venue) == before

    def finish(self):
        """Everyone comes back and then does nothing at all."""
        venue = self.venue
        for who in range(len(self.clients)):
            self.clients[who] = venue.enter(token=self.tokens[who], updates="turns")
        for client in self.clients:
            client.say("resume")
            client.say("organise", tournament="cup", action="resume")
        register = venue.tournaments.registry
        for each in register:
            if each.progress.round and not each.remaining:  # It would wait for them to enter again.
                venue.tournaments.director.end(each, Stage.CANCELLED)
        for _ in range(2000):
            under_way = any(each.progress.round for each in register)
            if not under_way and not any(table.state.in_play for table in venue.hub.tables.directory):
                break
            self.house() if venue.asks else venue.wait(20)
        assert not any(table.state.in_play for table in venue.hub.tables.directory)
        assert not any(each.progress.round for each in register)
        for tournament in filter(None, map(register.numbered, range(1, 1 + register._last_number))):
            for fixture in chain(*tournament.rounds):
                sheet = self.live[fixture.game].sheet if fixture.game in self.live else ()
                assert [hand.scores for hand in fixture.hands] == [line.scores for line in sheet]
                self.fixtures += 1
        for number, game in self.live.items():
            assert record.replay(venue.store.archive.record(number, None)[0])[1][-1].game == game
        for client in self.clients:
            client.drop()
        venue.wait(700)
        assert (list(venue.hub.tables.directory), venue.store.tables()) == ([], [])
        check_readers_agree(venue, self.outcomes, self.tallies)


def simulate(seed, folder):
    crowd, alarm = Crowd(seed, folder), Alarm()
    real_handle, real_received, real_record = Table.handle, Hub.received, tables._write_down

    def received(hub, link, command):
        player = link.reader
        before, waiting = stakes_of_others(hub, player) if player else {}, len(hub.context.outbox.waiting)
        real_received(hub, link, command)
        asked = [each for each in hub.context.outbox.waiting[waiting:] if isinstance(each, HouseRequest)]
        crowd.stakes_checked += check_no_power_was_used(hub, player, before, asked)

    def note_outcome(store, table, effect, date):
        if outcome := getattr(effect, "outcome", None):
            crowd.outcomes[outcome.game] = outcome
        real_record(store, table, effect, date)

    def handle(table, given, now):
        state, before, tallies = table.state, fingerprint(table.state), dict(table.state.tallies)
        try:
            done = real_handle(table, given, now)
        except Refusal:
            assert fingerprint(state) == before
            raise
        for effect in done:
            crowd.inspect(state, effect, tallies)
        return done

    logging.getLogger("hearts_server").addHandler(alarm)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Table, "handle", handle)
            patch.setattr(Hub, "received", received)
            patch.setattr(tables, "_write_down", note_outcome)
            for module in ("hearts_server.table.state", "hearts_protocol.game.rules"):
                patch.setattr(f"{module}.why_unrated", lambda _: "")
            for _ in range(STEPS):
                crowd.step()
                crowd.check_tournaments()
                crowd.check_players()
                assert not alarm.heard, alarm.heard[0]
            crowd.finish()
            assert not alarm.heard, alarm.heard[0]
    except Exception as error:
        error.add_note(f"The seed was {seed}.")
        raise
    finally:
        logging.getLogger("hearts_server").removeHandler(alarm)
        crowd.venue.store.close()
    return crowd


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:])
    games = fixtures = 0
    # Making a store, and collecting garbage as often as usual, would take a fifth of the time.
    with tempfile.TemporaryDirectory() as scratch:
        Store(Path(scratch)).close()
        empty = Path(scratch, FILE_NAME).read_bytes()
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    for seed in range(first, last + 1):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, FILE_NAME).write_bytes(empty)
            crowd = simulate(seed, Path(scratch))
        games, fixtures = games + len(crowd.live), fixtures + crowd.fixtures
    print(f"Seeds {first} to {last} passed, with {games} games scored and {fixtures} in tournaments.")
