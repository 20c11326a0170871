"""A bot as a client: it finds a seat, and plays one game."""

from collections.abc import Callable

import trio

from hearts_client.bots.bot import Bot
from hearts_client.connection import Connection, Disconnected
from hearts_client.seating import Seating
from hearts_client.session.wording import game_in_brief
from hearts_protocol import commands
from hearts_protocol.events import GameOver, HandScored
from hearts_protocol.messages import Error, Left, Update, Welcome
from hearts_protocol.text import listed


async def play_game(
    bot: Bot, connection: Connection, welcome: Welcome, seating: Seating, report: Callable[[str], None]
) -> None:
    """Raises `Refusal` if there is no seat to be had, and `Disconnected` if the game cannot go on."""
    await connection.send(seating.first_request(welcome) or commands.Join())
    seated = False
    while True:
        match await connection.receive():
            case Error() as error:
                request = None if seated else seating.next_request(error)
                if request is None:
                    raise error.refusal()
                await connection.send(request)
            case Left(table, reason):
                raise Disconnected(f"The table {table} was closed: {reason}.")
            case Update(table, _, view, prompt) as update:
                if not seated:
                    seated = True
                    report(f"{welcome.name} has seat {view.seat} at {table}: {game_in_brief(view.rules)}.")
                _report_scores(update, report)
                if view.winners:
                    return
                if prompt:
                    choice = await trio.to_thread.run_sync(bot.answer, view, prompt, abandon_on_cancel=True)
                    await connection.send(commands.Move(prompt.id, choice))


def _report_scores(update: Update, report: Callable[[str], None]) -> None:
    names = [occupant.name if occupant else "" for occupant in update.view.players]
    for event in update.events:
        if isinstance(event, HandScored):
            lines = zip(names, event.scores, event.totals, strict=True)
            report(f"Hand {event.hand_number}: " + ", ".join(f"{n} {s:+} ({t})" for n, s, t in lines))
        elif isinstance(event, GameOver):
            report(f"Game over: {listed(names[seat] for seat in event.winners)} won.")
