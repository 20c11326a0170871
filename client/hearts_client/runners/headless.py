"""A bot as a client: it finds a seat and plays."""

from collections import Counter
from collections.abc import Callable

import trio
from attrs import Factory, define

from hearts_client.net.connection import Connection
from hearts_client.net.reconnecting import Route, stay
from hearts_client.net.seat_request import SeatRequest
from hearts_client.runners.players import Fault, Mind
from hearts_protocol.errors import Code, Failure
from hearts_protocol.game.events import GameOver, HandScored
from hearts_protocol.text import listed
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Error, Left, Update, Welcome


@define
class Outing:
    """What all the seats of one command share."""

    wanted: SeatRequest
    games: int  # 0 for no end
    start: bool  # fill the table with house bots, once all our seats are at it
    unseated: int
    say: Callable[[str], None]
    complain: Callable[[str], None]
    all_seated: trio.Event
    faults: Counter[str] = Factory(Counter)  # each is explained once


class Headless:
    def __init__(self, mind: Mind, outing: Outing, tells_scores: bool) -> None:
        self._mind = mind
        self._outing = outing
        self._tells_scores = tells_scores
        self._seated = self._over = False
        self._played = 0

    async def play(self, route: Route) -> None:
        """Raises `Failure` if there is no seat to be had, or the game cannot go on."""
        try:
            await stay(route, self._visit, lambda why: self._outing.complain(f"{why} Reconnecting..."))
        finally:
            self._mind.close()

    async def _visit(self, connection: Connection, welcome: Welcome) -> None:
        if self._seated:
            self._outing.complain("Reconnected.")
        if not welcome.table:
            await self._ask_for_seat(connection, welcome, "The seat was given up while the bot was away.")
        try:
            while not self._outing.games or self._played < self._outing.games:
                await self._take_turn(connection, welcome)
        except trio.Cancelled:
            await connection.say_goodbye()
            raise
        await connection.say_goodbye()

    async def _ask_for_seat(self, connection: Connection, welcome: Welcome, why: str) -> None:
        if self._seated and self._outing.games == 1:
            raise Failure(why)
        self._seated = False
        await connection.send(self._outing.wanted.first_request(welcome) or commands.Join())

    async def _take_turn(self, connection: Connection, welcome: Welcome) -> None:
        match await connection.receive():
            case Error(code=Code.STALE_PROMPT):
                self._outing.complain("That took too long: the house has moved for the bot.")
            case Error(code=Code.NOT_ALLOWED | Code.WRONG_PHASE):
                pass  # Someone else starts the table, or has.
            case Error() as error:
                request = None if self._seated else self._outing.wanted.next_request(error)
                if request is None:
                    raise error.refusal()
                await connection.send(request)
            case Left(table, reason) if reason != "left":
                await self._ask_for_seat(connection, welcome, f"The bot is no longer at {table}: {reason}.")
            case Update(view=view) if view.winners and not self._seated:  # A seat from an earlier run.
                await connection.send(commands.Leave())
                await self._ask_for_seat(connection, welcome, "")
            case Update() as update:
                if not self._seated:
                    await self._sit_down(connection, welcome, update)
                await self._follow(connection, update)

    async def _sit_down(self, connection: Connection, welcome: Welcome, update: Update) -> None:
        outing, view, self._seated = self._outing, update.view, True
        outing.say(f"{welcome.name} sits at {update.table}: {view.rules.summary()}.")
        outing.unseated -= 1
        if outing.unseated <= 0:
            outing.all_seated.set()
        if None in view.players and outing.start:
            with trio.move_on_after(5):  # They may not all fit at one table.
                await outing.all_seated.wait()
            await connection.send(commands.Start())
        elif None in view.players and not outing.unseated:
            outing.say("Waiting for the other seats. With --start, house bots fill them.")

    async def _follow(self, connection: Connection, update: Update) -> None:
        if self._tells_scores:
            self._tell_scores(update)
        if update.prompt:
            try:
                choice = await trio.to_thread.run_sync(self._mind.answer, update, abandon_on_cancel=True)
            except Fault as fault:
                known = str(fault) in self._outing.faults
                self._outing.faults[str(fault)] += 1
                if not known:
                    self._outing.complain(
                        f"{fault.detail}\nThe first option was played instead. {fault}".strip()
                    )
                choice = update.prompt.first_options
            await connection.send(commands.Move(update.prompt.id, choice))
        was_over, self._over = self._over, bool(update.view.winners)
        self._played += self._over and not was_over
        if self._over and self._played != self._outing.games:
            await connection.send(commands.Rematch())

    def _tell_scores(self, update: Update) -> None:
        names = [occupant.name if occupant else "" for occupant in update.view.players]
        for event in update.events:
            if isinstance(event, HandScored):
                lines = zip(names, event.scores, event.totals, strict=True)
                self._outing.say(
                    f"Hand {event.hand_number}: " + ", ".join(f"{n} {s:+} ({t})" for n, s, t in lines)
                )
            elif isinstance(event, GameOver):
                self._outing.say(f"Game over: {listed(names[seat] for seat in event.winners)} won.")
