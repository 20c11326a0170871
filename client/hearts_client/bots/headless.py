"""A bot as a client: it finds a seat and plays."""

from collections.abc import Callable

import trio

from hearts_client.bots.bot import Bot
from hearts_client.network.connection import Connection
from hearts_client.network.staying import Route, stay
from hearts_client.seating import Seating
from hearts_protocol import commands
from hearts_protocol.errors import Code, Failure
from hearts_protocol.events import GameOver, HandScored
from hearts_protocol.messages import Error, Left, Update, Welcome
from hearts_protocol.text import listed


class Headless:
    def __init__(self, bot: Bot, seating: Seating, report: Callable[[str], None]) -> None:
        self._bot = bot
        self._seating = seating
        self._report = report
        self._seated = False

    async def play(self, route: Route) -> None:
        """One game. Raises `Failure` if there is no seat to be had, or the game cannot go on."""
        await stay(route, self._visit, lambda why: self._report(f"{why} Reconnecting..."))

    async def _visit(self, connection: Connection, welcome: Welcome) -> None:
        if self._seated and not welcome.table:
            raise Failure("The seat was given up while the bot was away.")
        if not welcome.table:
            await connection.send(self._first_request(welcome))
        try:
            while await self._take_turn(connection, welcome):
                pass
        except trio.Cancelled:
            await connection.say_goodbye()
            raise
        await connection.say_goodbye()

    def _first_request(self, welcome: Welcome) -> commands.Command:
        return self._seating.first_request(welcome) or commands.Join()

    async def _take_turn(self, connection: Connection, welcome: Welcome) -> bool:
        """Deal with one message. False once the game is over."""
        match await connection.receive():
            case Error(code=Code.STALE_PROMPT):
                self._report("That took too long: the house has moved for the bot.")
            case Error() as error:
                request = None if self._seated else self._seating.next_request(error)
                if request is None:
                    raise error.refusal()
                await connection.send(request)
            case Left(table, reason) if reason != "left":
                raise Failure(f"The bot is no longer at {table}: {reason}.")
            case Update(view=view) if view.winners and not self._seated:  # A seat from an earlier run.
                await connection.send(self._first_request(welcome))
            case Update(table, _, view, prompt) as update:
                if not self._seated:
                    self._seated = True
                    self._report(f"{welcome.name} has seat {view.seat} at {table}: {view.rules.summary()}.")
                self._report_scores(update)
                if prompt:
                    choice = await trio.to_thread.run_sync(
                        self._bot.answer, view, prompt, abandon_on_cancel=True
                    )
                    await connection.send(commands.Move(prompt.id, choice))
                return not view.winners
        return True

    def _report_scores(self, update: Update) -> None:
        names = [occupant.name if occupant else "" for occupant in update.view.players]
        for event in update.events:
            if isinstance(event, HandScored):
                lines = zip(names, event.scores, event.totals, strict=True)
                self._report(
                    f"Hand {event.hand_number}: " + ", ".join(f"{n} {s:+} ({t})" for n, s, t in lines)
                )
            elif isinstance(event, GameOver):
                self._report(f"Game over: {listed(names[seat] for seat in event.winners)} won.")
