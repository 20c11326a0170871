"""All that there is to do alone, besides playing the game in front of you."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from hearts_client.coach.lesson import LESSON
from hearts_client.history.deals import deal_of_the_day, read_code
from hearts_client.history.replay import Replay
from hearts_client.session.exercises import Solving
from hearts_client.tui.screen import Action, Desk, Question
from hearts_client.tui.screens.exercise import ExerciseScreen
from hearts_client.tui.screens.forms import SoloForm
from hearts_client.tui.screens.menu import Menu
from hearts_client.tui.screens.progress import ProgressScreen
from hearts_client.tui.screens.reader import Sharing
from hearts_client.tui.screens.replay import ReplayScreen
from hearts_client.tui.screens.review import ReviewScreen
from hearts_protocol.errors import Failure


def open_review(desk: Desk) -> None:
    assert desk.session.sitting
    desk.session.coaching.ask_review(desk.session.sitting)
    desk.open(ReviewScreen(desk))


def solo_choices(desk: Desk) -> Iterator[Action]:
    session, notebook = desk.session, desk.session.coaching.notebook
    assert session.sitting
    if not session.practising.now:
        yield Action("e", "Choose opponents and rules…", lambda: desk.open(SoloForm(desk)))
    if session.sitting.latest.view.sheet:
        yield Action("v", "Review my play, and try my mistakes again", partial(open_review, desk))
    if session.practising.offered:
        yield Action("b", "Learn the game in one guided hand", partial(session.practise, LESSON))
    if notebook:
        yield Action(
            "p", "Puzzles", lambda: desk.open(ExerciseScreen(desk, Solving(session.preferences, notebook)))
        )
        yield Action("i", "My progress", lambda: desk.open(ProgressScreen(desk, notebook.read())))
    if session.practising.offered:
        deals = Menu(desk, "Deals", lambda: list(_deals(desk)))
        yield Action("d", "Deals: today's, a friend's, or one to share…", partial(desk.open, deals))


def _ask_for_a_code(desk: Desk, so_far: str) -> None:
    def play(typed: str) -> None:
        try:
            desk.session.practise(read_code(typed))
        except Failure:
            _ask_for_a_code(desk, typed)  # Or the mending of it would be typed at the table.
            raise

    desk.session.notice = "Type or paste the code below, and press Enter."
    desk.ask(Question("The deal's code", play, 100, so_far))


def _deals(desk: Desk) -> Iterator[Action]:
    session = desk.session
    yield Action("1", "Play the deal of the day", lambda: session.practise(deal_of_the_day(date.today())))
    yield Action("2", "Play a friend's deal…", partial(_ask_for_a_code, desk, ""))
    which = "this deal" if session.practising.now else "the last hand"
    yield Action("3", f"Share {which}", lambda: desk.open(Sharing(desk, session.deal_to_share())))
    if session.keeper.lines:
        yield Action(
            "4",
            "Replay the game, to play any hand again",
            lambda: desk.open(ReplayScreen(Replay(session.keeper.lines), desk)),
        )
