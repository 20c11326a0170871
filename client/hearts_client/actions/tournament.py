"""Playing in a tournament, following it, and running it."""

import math
import re
from collections.abc import Callable

from hearts_client.actions.action import Action, Argument, Check, action, number_from_one
from hearts_client.actions.checks import at_a_tournament, is_in_the_lobby, unless
from hearts_client.actions.outcomes import Page, RoundResults
from hearts_client.session.session import Session
from hearts_client.text.tournaments import WARNINGS
from hearts_protocol.errors import Failure
from hearts_protocol.settings import Number
from hearts_protocol.text import quote
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import OrganiserAction
from hearts_protocol.wire.tournaments import STOPS_GAMES, Stage, why_not_at_this_stage

_LONGEST_LIST = 400


def _not_playing(session: Session) -> str:
    return unless(not (session.table and session.table.in_a_game), "Your game is not over.")


def _has_finished_a_round(session: Session) -> bool:
    table = session.table
    return bool(
        table and table.setup.organised and table.at_the_end and table.me and not table.me.wants_rematch
    )


def _taking_part(session: Session) -> str:
    return unless(session.tournament.entered or _has_finished_a_round(session), "You are not playing in it.")


@action(
    "ready",
    "I am ready for the next round",
    label_now=lambda session: "" if session.tournament.is_awaited else "I have finished at this table",
    also=["rematch"],
    keys="r",
    footer=lambda session: "ready" if session.tournament.is_awaited else "done",
    hidden_unless=[at_a_tournament, _not_playing, _taking_part],
    listed_if=lambda session: session.tournament.is_awaited or _has_finished_a_round(session),
)
def ready(session: Session) -> None:
    session.send(commands.Rematch())


def _may_enter(session: Session) -> str:
    if session.tournament.entered:
        return "You have entered already."
    return unless(not session.tournament.shown.bill.ended, "It has ended.")


@action("enter", "Enter this tournament", hidden_unless=[at_a_tournament, _may_enter])
def enter(session: Session) -> None:
    session.send(commands.Join(session.tournament.shown.bill.tournament))


@action(
    "standings",
    "See the tournament's standings",
    keys="b",
    footer=lambda session: "standings" if session.table and session.table.view.hand_number else "",
    hidden_unless=[at_a_tournament],
    instant=True,
)
def standings(session: Session) -> Page:
    return Page.BOARD


@action(
    "standings",
    "Follow a tournament",
    listed_if=is_in_the_lobby,
    argument=Argument("TOURNAMENT"),
    only="typed",
)
def follow(session: Session, name: str) -> Page | None:
    board = session.tournament.board
    if board and name == board.bill.tournament:
        return Page.BOARD
    session.tournament.look_at(name)
    return None


def _a_round_is_finished(session: Session) -> str:
    return unless(
        session.tournament.shown.bill.rounds_finished, "The results come when a round has finished."
    )


@action(
    "results",
    "See how every table of a round scored",
    hidden_unless=[at_a_tournament],
    dimmed_unless=[_a_round_is_finished],
    argument=Argument("[ROUND]"),
    instant=True,
)
def results(session: Session, round: str) -> RoundResults:
    return RoundResults(
        number_from_one(round) + 1 if round else session.tournament.shown.bill.rounds_finished
    )


def _may_watch(session: Session) -> str:
    bill = session.tournament.shown.bill
    if bill.stage != Stage.PLAYING:
        return "No table is playing."
    return unless(not bill.duplicate or bill.round > bill.rounds, "A duplicate round cannot be watched.")


@action(
    "watch",
    "Watch a table that is still playing",
    hidden_unless=[at_a_tournament, _not_playing],
    dimmed_unless=[_may_watch],
    argument=Argument("[TABLE]", choices=lambda session: session.tournament.shown.waiting_for),
)
def watch(session: Session, table: str) -> None:
    session.send(commands.Watch(table or next(iter(session.tournament.shown.waiting_for), "")))


def _organising(session: Session) -> str:
    board = session.tournament.shown
    return unless(board.organising, f"Only {board.bill.organiser} can do that.")


def _organiser_action(
    order: OrganiserAction, label: str, *when: Check, argument: Argument | None = None
) -> Callable[[Callable[..., commands.Organise]], Action]:
    """Declare one of the organiser's actions. Its function returns the command to send."""

    def at_this_stage(session: Session) -> str:
        bill = session.tournament.shown.bill
        return why_not_at_this_stage(order, bill.tournament, bill.stage)

    def spares_rated_games(session: Session) -> str:
        bill = session.tournament.shown.bill
        is_refused = order in STOPS_GAMES and bill.rated and bill.stage == Stage.PLAYING
        return unless(not is_refused, "The games are rated, so that has to wait for the end of the round.")

    def declare(command_for: Callable[..., commands.Organise]) -> Action:
        return action(
            f"organise {order.replace('_', '-')}",
            label,
            also=[f"organize {order}"],
            hidden_unless=[at_a_tournament, _organising, at_this_stage, *when],
            dimmed_unless=[spares_rated_games],
            argument=argument,
            confirm=WARNINGS.get(order, ""),
            verb={"call_time": "Call time", "cancel": "Cancel it", "next": "Start"}.get(
                order, order.capitalize()
            ),
        )(lambda session, *text: session.send(command_for(session, *text)))

    return declare


def _simply(order: OrganiserAction, label: str, *when: Check) -> Action:
    declare = _organiser_action(order, label, *when)
    return declare(lambda session: commands.Organise(session.tournament.key, order))


def _running(session: Session) -> str:
    return unless(not session.tournament.shown.bill.paused, "It is paused already.")


def _paused(session: Session) -> str:
    return unless(session.tournament.shown.bill.paused, "It is not paused.")


start = _simply("start", "Start the first round")
start_next_round = _simply("next", "Start the next round, ready or not")
call_time = _simply("call_time", "Call time on this round")
pause = _simply("pause", "Pause every clock", _running)
resume = _simply("resume", "Resume the tournament", _paused)


def _names_in(text: str, session: Session) -> tuple[str, ...]:
    """Split a list of names at its commas, unless the whole of it is someone's name."""
    board = session.tournament.shown
    known = {name.casefold() for name in (*board.asking, *(each.name for each in board.standings))}
    names = [text] if text.strip().casefold() in known else text.split(",")
    if found := tuple(filter(None, map(str.strip, names))):
        return found
    raise Failure("Give a name.")


@_organiser_action(
    "admit",
    "Admit someone",
    argument=Argument(
        "NAMES", "Admit", _LONGEST_LIST, start=lambda session: ", ".join(session.tournament.shown.asking)
    ),
)
def admit(session: Session, text: str) -> commands.Organise:
    return commands.Organise(session.tournament.key, "admit", _names_in(text, session))


@_organiser_action("withdraw", "Withdraw someone", argument=Argument("NAMES", "Withdraw", _LONGEST_LIST))
def withdraw(session: Session, text: str) -> commands.Organise:
    return commands.Organise(session.tournament.key, "withdraw", _names_in(text, session))


@_organiser_action(
    "correct",
    "Correct a score",
    _a_round_is_finished,
    argument=Argument("NAME ROUND SCORE", "Name, round and score"),
)
def correct(session: Session, text: str) -> commands.Organise:
    return commands.Organise(session.tournament.key, "correct", *read_correction(text))


def _before_the_final(session: Session) -> str:
    bill = session.tournament.shown.bill
    return unless(bill.round <= bill.rounds, "The final has begun.")


@_organiser_action(
    "rounds",
    "Change the number of rounds",
    _before_the_final,
    argument=Argument("NUMBER [no final]", "Rounds in all (3, or 3 no final)"),
)
def change_rounds(session: Session, text: str) -> commands.Organise:
    number, no_final = re.subn(r"(?i)[\s,]*(and )?no[ _-]final\s*$", "", text)
    rounds = commands.FORMAT["rounds"].parse(number)
    return commands.Organise(
        session.tournament.key, "rounds", round=rounds, final=False if no_final else None
    )


cancel = _simply("cancel", "Cancel the tournament")


def read_correction(text: str) -> tuple[tuple[str], int, float | None]:
    try:
        name, round, score = text.rsplit(maxsplit=2)
        return (name,), Number(1, 1000).parse(round) or 0, read_score(score)
    except ValueError:
        raise Failure("Give a name, a round and a score, such as: Ada 2 +1.5") from None


def read_score(text: str) -> float | None:
    """Read a corrected score. The word `played` takes a correction back, and gives None."""
    if text.strip().casefold() == "played":
        return None
    try:
        if math.isfinite(score := float(text.replace(",", ".").replace("−", "-"))):
            return score
    except ValueError:
        pass
    raise Failure(f"A score is a number such as -1.5, or the word played, not {quote(text)}.")
