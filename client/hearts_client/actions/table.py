"""Getting a seat at the table that the player is at, and running that table."""

from collections.abc import Callable
from typing import Any

from hearts_client.actions.action import Argument, action, number_from_one
from hearts_client.actions.checks import (
    at_a_table,
    between_games,
    hosting,
    in_charge,
    in_company,
    in_play,
    not_organised,
    seated,
    unless,
    unrated,
)
from hearts_client.actions.outcomes import FormToFill, Page
from hearts_client.session.forms import TableForm
from hearts_client.session.session import Session
from hearts_client.text import seating
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.game.state import Phase
from hearts_protocol.game.view import Occupant
from hearts_protocol.text import listed
from hearts_protocol.wire import commands
from hearts_protocol.wire.converter import converter

_ENDING = "The game will stop here for everyone, and nobody will win it."


def _not_started(session: Session) -> str:
    return unless(session.here.latest.view.phase == Phase.WAITING, "The game has already started.")


def _has_empty_seats(session: Session) -> bool:
    return None in session.here.latest.view.players


@action(
    "start",
    "Start the game",
    label_now=lambda session: "Start, with bots in the empty seats" if _has_empty_seats(session) else "",
    hidden_unless=[at_a_table, _not_started, in_charge],
    argument=Argument(
        "[BOT]", choices=lambda session: session.welcome.bots if _has_empty_seats(session) else ()
    ),
)
def start(session: Session, bot: str) -> None:
    session.send(commands.Start(bot or None))


@action(
    "sit", "Change seats", hidden_unless=[at_a_table, _not_started], argument=Argument("SEAT"), only="typed"
)
def sit(session: Session, seat: str) -> None:
    table = session.here
    number = number_from_one(seat)
    if number >= table.view.rules.players:
        raise Failure(f"The seats here are 1 to {table.view.rules.players}.")
    session.send(commands.Sit(number) if table.me else commands.Join(table.key, number))


def _watching(session: Session) -> str:
    return at_a_table(session) or unless(not session.here.me, "You have a seat.")


def _a_bots_seat_is_on_offer(session: Session) -> str:
    is_on_offer = session.here.in_play and seating.may_claim_seat(session.here.latest, session.welcome.name)
    return unless(is_on_offer, "No bot's seat is on offer.")


@action("take-over", "Take a bot's seat", hidden_unless=[_watching, _a_bots_seat_is_on_offer])
def take_over(session: Session) -> None:
    session.send(commands.Join(session.here.key))


def _not_yet_waiting(session: Session) -> str:
    is_waiting = seating.awaits_a_seat(session.here.latest, session.welcome.name)
    return unless(not is_waiting, "You are waiting for a seat already.")


@action("queue", "Wait for a seat", hidden_unless=[_watching, not_organised, _not_yet_waiting])
def queue(session: Session) -> None:
    session.send(commands.Queue(session.here.key))


def _larger_rules(session: Session) -> dict[str, Any]:
    """Return this table's rules with one more seat. The cards that are left out follow from the size."""
    rules = session.here.latest.view.rules
    larger: dict[str, Any] = converter.unstructure(rules) | {"players": rules.players + 1, "remove": None}
    return larger


def _larger_table(session: Session) -> str:
    try:
        resolve_rules(_larger_rules(session))
    except Failure as failure:
        return f"These rules do not allow another seat: {failure}"
    return ""


def _about_the_next(label: str) -> Callable[[Session], str]:
    """Return a label that names the first in the queue, while there is one."""
    return lambda session: "".join(label.replace("{name}", name) for name in session.here.setup.queue[:1])


@action(
    "grow",
    "Add a seat for a friend",
    label_now=_about_the_next("Add a seat for {name}"),
    hidden_unless=[in_charge],
    dimmed_unless=[_larger_table, unrated],
    listed_if=in_company,
    confirm=lambda session: f"A larger table needs a new game. {_ENDING}" if session.here.in_play else "",
    verb="Add a seat",
)
def grow(session: Session) -> None:
    if session.here.in_play:
        session.send(commands.End())
    session.send(commands.Configure(rules=_larger_rules(session)))


@action(
    "rotate loser",
    "Swap the next in the queue in for the loser",
    label_now=_about_the_next("Swap {name} in for the loser"),
    also=["rotate"],
    hidden_unless=[hosting],
    dimmed_unless=[between_games],
    listed_if=lambda session: session.here.setup.queue,
)
def rotate_loser(session: Session) -> None:
    session.send(commands.Rotate("loser"))


@action(
    "rotate turn",
    "Swap the next in the queue in for whoever has played longest",
    label_now=_about_the_next("Swap {name} in for whoever has played longest"),
    hidden_unless=[hosting],
    dimmed_unless=[between_games],
    listed_if=lambda session: session.here.setup.queue,
)
def rotate_in_turn(session: Session) -> None:
    session.send(commands.Rotate("turn"))


@action(
    "configure",
    "Change the rules, bots or clock",
    also=["change"],
    keys="e",
    footer="change",
    hidden_unless=[in_charge],
    dimmed_unless=[between_games],
    listed_if=in_company,
    argument=Argument("[NAME=VALUE ...]"),
    instant=True,
)
def configure(session: Session, settings: str) -> FormToFill:
    form = TableForm.of(session.here.latest, session.welcome, session.preferences.presets)
    return FormToFill("Change the table", form, "change it", lambda: session.send(form.changes()), settings)


@action(
    "evening",
    "See the standings over this table's games",
    also=["standings"],
    keys="b",
    footer="standings",
    hidden_unless=[at_a_table, not_organised],
    dimmed_unless=[
        lambda session: unless(session.here.standings, "The standings come after the first game.")
    ],
    listed_if=in_company,
    instant=True,
)
def evening(session: Session) -> Page:
    return Page.EVENING


def people(session: Session) -> list[str]:
    """Return the names of the others who are seated here, or waiting for a seat."""
    waiting = [name for name in session.here.setup.queue if name != session.welcome.name]
    return [each.name for each in session.here.others] + waiting


def awaited(session: Session) -> list[str]:
    """Return the names of the others whose turn it is."""
    view = session.here.latest.view
    return [
        each.name for each in session.here.others if not each.bot and view.players.index(each) in view.turn
    ]


def occupant_named(session: Session, name: str) -> Occupant | None:
    return next((each for each in session.here.others if each.name == name), None)


# These checks pass a name that is not exactly someone's, as the server is better at guessing it.
def _why_not_move_for(session: Session, name: str) -> str:
    return unless(name in awaited(session) or name not in people(session), f"Nobody is waiting for {name}.")


def _why_not_bench(session: Session, name: str) -> str:
    occupant = occupant_named(session, name)
    if occupant is None:
        return unless(name not in people(session), f"{name} has no seat.")
    return unless(not occupant.bot, f"A bot is playing for {name} already.")


def _why_not_give_back(session: Session, name: str) -> str:
    occupant = occupant_named(session, name)
    if occupant and occupant.bot:
        return unless(occupant.connected, f"{name} has it back on reconnecting. To free it, remove {name}.")
    return unless(name not in people(session), f"No bot is playing for {name}.")


def _why_not_hand_over(session: Session, name: str) -> str:
    occupant = occupant_named(session, name)
    return unless(not occupant or occupant.connected, f"{name} is not connected.")


def _anyone(session: Session, name: str) -> str:
    return ""


@action(
    "move-for",
    "Have a bot make one move for {name}",
    also=["hurry"],
    hidden_unless=[hosting, in_play],
    dimmed_unless=[unrated],
    listed_if=people,
    argument=Argument("[NAME]", person=_why_not_move_for),
)
def move_for(session: Session, name: str) -> None:
    """Have a bot move for the one named or, with no name, for everyone who is holding things up."""
    names = [name] if name else awaited(session)
    if not names:
        raise Failure("Nobody else is being waited for.")
    for each in names:
        session.send(commands.MoveFor(each))


@action(
    "away",
    "Bench {name}: a bot takes their seat",
    also=["bench"],
    hidden_unless=[hosting],
    dimmed_unless=[unrated],
    listed_if=people,
    argument=Argument("NAME", person=_why_not_bench),
)
def bench(session: Session, name: str) -> None:
    session.send(commands.Away(name))


@action(
    "back",
    "Give {name} their seat back",
    hidden_unless=[hosting],
    dimmed_unless=[unrated],
    listed_if=people,
    argument=Argument("NAME", person=_why_not_give_back),
)
def give_seat_back(session: Session, name: str) -> None:
    session.send(commands.Back(name))


@action(
    "hand-over",
    "Make {name} the host",
    hidden_unless=[hosting],
    listed_if=people,
    argument=Argument("NAME", person=_why_not_hand_over),
)
def hand_over(session: Session, name: str) -> None:
    session.send(commands.HandOver(name))


@action(
    "remove",
    "Remove {name} from the table",
    hidden_unless=[hosting],
    dimmed_unless=[unrated],
    listed_if=people,
    argument=Argument("NAME", person=_anyone),
    confirm="{name} cannot come back until this game is over.",
)
def remove(session: Session, name: str) -> None:
    session.send(commands.Remove(name))


def _undecided(session: Session) -> list[str]:
    """Return whom a rematch is waiting for, once the player has asked for one."""
    me = session.here.me
    return seating.undecided(session.here.latest.view) if me and me.wants_rematch else []


@action(
    "go-on",
    "Play again without those who have not answered",
    label_now=lambda session: f"Play again without {listed(_undecided(session))}",
    hidden_unless=[
        hosting,
        seated,
        lambda session: unless(_undecided(session), "No rematch is waiting for anyone."),
    ],
)
def go_on_without_them(session: Session) -> None:
    for name in _undecided(session):
        session.send(commands.Away(name))


@action(
    "end",
    "End this game early",
    hidden_unless=[hosting, in_play],
    dimmed_unless=[unrated],
    listed_if=in_company,
    confirm=_ENDING,
)
def end(session: Session) -> None:
    session.send(commands.End())
