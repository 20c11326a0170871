"""Playing alone and getting better: new games, the lesson, puzzles, single deals, and progress."""

from datetime import date
from functools import partial

from hearts_client.actions.action import Argument, action, number_from_one
from hearts_client.actions.checks import forfeiting, unless
from hearts_client.actions.outcomes import Confirmation, FormToFill, Outcome, Page, Sharing
from hearts_client.coach.lesson import LESSON
from hearts_client.history.deals import deal_of_the_day, read_code
from hearts_client.history.replay import Replay
from hearts_client.session.forms import SoloForm
from hearts_client.session.practice import PuzzleAttempt
from hearts_client.session.session import Session
from hearts_protocol.wire.commands import Create

_LONGEST_CODE = 100


def _solo(session: Session) -> str:
    return unless(
        session.solo and session.table, "That is for solo games. Here, leave and then create a table."
    )


def _is_solo(session: Session) -> bool:
    return not _solo(session)


def _own_game(session: Session) -> str:
    return unless(
        not session.practice.hand, "A practice hand has its own opponents and rules. Leave it first."
    )


def _with_a_notebook(session: Session) -> str:
    return unless(session.coach.notebook, "That is for your own games, and not for a practice hand.")


def _may_practise(session: Session) -> str:
    return session.why_no_practice


def _is_offered(session: Session) -> bool:
    return _is_solo(session) and session.practice.is_offered


def _next_game(session: Session) -> Create:
    assert session.lobby.wanted.create
    return session.lobby.wanted.create


def _cost_of_a_new_game(session: Session) -> str:
    table = session.here
    has_begun = table.latest.view.sheet or table.has_moved or table.setup.rated
    if table.in_a_game and has_begun and not session.practice.hand:
        return forfeiting("This game will be left unfinished.", session)
    return ""


@action(
    "new",
    "Start a new game",
    label_now=lambda session: "Deal this hand again" if session.practice.hand else "",
    keys="n",
    hidden_unless=[_solo],
    confirm=_cost_of_a_new_game,
    verb="New game",
)
def new_game(session: Session) -> None:
    session.lobby.replace_game(_next_game(session))


@action(
    "new",
    "Choose opponents and rules",
    keys="e",
    hidden_unless=[_solo, _own_game],
    argument=Argument("NAME=VALUE ..."),
    instant=True,
)
def choose_game(session: Session, settings: str) -> FormToFill:
    form = SoloForm(
        _next_game(session), session.welcome, session.preferences.presets, session.coach.suggestion
    )

    def deal(chosen: Create) -> None:
        session.lobby.replace_game(chosen)
        session.preferences.remember("opponents", list(chosen.bots))
        session.preferences.remember("rules", chosen.rules)

    def submit() -> Outcome:
        go_ahead = partial(deal, form.command())
        warning = _cost_of_a_new_game(session)
        return Confirmation("New game", warning, go_ahead) if warning else go_ahead()

    return FormToFill("Opponents and rules", form, "deal", submit, settings, opens_a_place=True)


@action(
    "learn",
    "Learn the game in one guided hand",
    keys="i",
    dimmed_unless=[_may_practise],
    listed_if=_is_offered,
)
def learn(session: Session) -> None:
    session.practise(LESSON)


@action("puzzle", "Solve a puzzle", also=["puzzles"], hidden_unless=[_with_a_notebook], listed_if=_is_solo)
def puzzle(session: Session) -> PuzzleAttempt:
    assert session.coach.notebook
    return PuzzleAttempt(session.preferences, session.coach.notebook)


@action("progress", "See my progress", hidden_unless=[_with_a_notebook], listed_if=_is_solo)
def progress(session: Session) -> Page:
    return Page.PROGRESS


@action(
    "deal",
    "Play the deal of the day",
    also=["deal today"],
    dimmed_unless=[_may_practise],
    listed_if=_is_offered,
)
def todays_deal(session: Session) -> None:
    session.practise(deal_of_the_day(date.today()))


@action(
    "deal",
    "Play a friend's deal, or a hand of this game again",
    dimmed_unless=[_may_practise],
    listed_if=_is_offered,
    argument=Argument("CODE, or HAND [SEAT]", "The deal's code, or a hand's number", _LONGEST_CODE),
)
def play_deal(session: Session, text: str) -> None:
    words = text.casefold().replace("hand", "").replace("seat", "").split()
    if len(text) < 20 and 0 < len(words) <= 2 and all(map(str.isdecimal, words)):
        hand, *seat = map(number_from_one, words)
        session.practise(session.records.past_hand(hand + 1, *seat))
    else:
        session.practise(read_code(text))


def _with_a_record(session: Session) -> str:
    return session.records.why_no_hand


@action(
    "share",
    "Share the last hand with a friend",
    label_now=lambda session: "Share this deal with a friend" if session.practice.hand else "",
    keys="d",
    dimmed_unless=[lambda session: "" if session.practice.hand else _with_a_record(session)],
    listed_if=_is_offered,
    argument=Argument("[HAND]"),
    instant=True,
)
def share(session: Session, hand: str) -> Sharing:
    if hand:
        return Sharing(session.records.past_hand(number_from_one(hand) + 1))
    return Sharing(session.practice.hand or session.records.past_hand())


@action(
    "replay", "Replay this game, with every hand open", dimmed_unless=[_with_a_record], listed_if=_is_offered
)
def replay(session: Session) -> Replay:
    return Replay(session.records.lines)
