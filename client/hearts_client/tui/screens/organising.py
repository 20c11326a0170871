"""What a tournament's organiser can do from its board."""

from functools import partial

from hearts_client.text import tournaments
from hearts_client.tui.screen import Action, Desk, Question
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.menu import Menu
from hearts_protocol.wire.commands import OrganiserAction

_KEYS: dict[OrganiserAction, tuple[str, str]] = {
    "start": ("s", "Start the first round"),
    "next": ("s", "Start the next round, ready or not"),
    "call_time": ("t", "Call time on this round…"),
    "pause": ("p", "Pause every clock"),
    "resume": ("p", "Resume"),
    "admit": ("a", "Admit someone…"),
    "withdraw": ("-", "Withdraw someone…"),
    "correct": ("e", "Correct a score…"),
    "rounds": ("n", "Change the number of rounds…"),
    "cancel": ("!", "Cancel the tournament…"),
}
_QUESTIONS = {
    "admit": "Admit",
    "withdraw": "Withdraw",
    "correct": "Name, round and score",
    "rounds": "Rounds in all (3, or 3 no final)",
}
_VERBS = {"call_time": "Call time", "cancel": "Cancel it"}


def organiser_keys(desk: Desk) -> list[Action]:
    following = desk.session.following

    def choices() -> list[Action]:
        return [Action(*_KEYS[deed], partial(_do, desk, deed)) for deed in following.deeds()]

    deeds = following.deeds()
    start = [Action("s", "start", partial(_do, desk, deed)) for deed in deeds if deed in ("start", "next")]
    return (
        [*start, Action("g", "organise", partial(desk.open, Menu(desk, "Organise", choices)))]
        if deeds
        else []
    )


def _do(desk: Desk, deed: OrganiserAction) -> None:
    following = desk.session.following
    send = partial(following.organise, deed)
    if deed in _QUESTIONS:
        desk.ask(
            Question(
                _QUESTIONS[deed], send, 400, ", ".join(following.shown.asking) if deed == "admit" else ""
            )
        )
    elif deed in tournaments.WARNINGS:
        desk.open(Confirm(desk, _VERBS[deed], tournaments.WARNINGS[deed], send))
    else:
        send()
