"""Which dialog shows each outcome of an action."""

from typing import assert_never

from hearts_client.actions.outcomes import (
    Confirmation,
    FormToFill,
    Outcome,
    Page,
    Reply,
    RoundResults,
    Sharing,
)
from hearts_client.history.replay import Replay
from hearts_client.session.practice import Exercise
from hearts_client.tui.screen import Choice, DialogStack, Screen
from hearts_client.tui.screens import reader
from hearts_client.tui.screens.board import BoardScreen, RoundResultsDialog
from hearts_client.tui.screens.exercise import ExerciseScreen
from hearts_client.tui.screens.form import FormDialog
from hearts_client.tui.screens.hint import HintDialog
from hearts_client.tui.screens.invitation import InvitationScreen
from hearts_client.tui.screens.menu import ConfirmDialog, choice_menu
from hearts_client.tui.screens.players import DevicesDialog, LeaderboardDialog, ProfileDialog
from hearts_client.tui.screens.replay import ReplayScreen
from hearts_client.tui.screens.review import ProgressDialog, ReviewScreen
from hearts_protocol.wire import commands


def screen_for(stack: DialogStack, outcome: Outcome | Choice) -> Screen | None:
    """Return the dialog that shows an outcome, or else show it without one and return None."""
    match outcome:
        case None:
            return None
        case Reply(text):
            stack.session.notices.tell(text)
            return None
        case Page():
            return _screen_for_page(stack, outcome)
        case Choice():
            return choice_menu(stack, outcome)
        case Confirmation():
            return ConfirmDialog(stack, outcome)
        case FormToFill():
            return FormDialog(stack, outcome)
        case Sharing(hand):
            return reader.sharing(stack, hand)
        case RoundResults(round):
            return RoundResultsDialog(stack, round)
        case Exercise():
            return ExerciseScreen(stack, outcome)
        case Replay():
            return ReplayScreen(outcome, stack)
        case commands.Leaderboard():
            return LeaderboardDialog(stack, outcome)
        case commands.Profile():
            return ProfileDialog(stack, outcome)
        case commands.Devices() | commands.LinkDevice() | commands.RevokeDevice():
            stack.dialogs[:] = [each for each in stack.dialogs if not isinstance(each, DevicesDialog)]
            return DevicesDialog(stack, outcome)
        case _:
            assert_never(outcome)


def _screen_for_page(stack: DialogStack, page: Page) -> Screen | None:
    session = stack.session
    match page:
        case Page.UNSEEN:  # The tracker is drawn on the table itself.
            session.preferences.remember("tracker", not session.preferences.tracker)
            return None
        case Page.BOARD:  # Away from a game, the board is the main screen already.
            is_hidden = session.table and (
                session.table.view.hand_number or not session.table.setup.organised
            )
            is_open = any(isinstance(each, BoardScreen) for each in stack.dialogs)
            return BoardScreen(stack) if is_hidden and not is_open else None
        case Page.RULES:
            return reader.HelpDialog(stack)
        case Page.SCORES:
            return reader.ScoreSheetDialog(stack)
        case Page.LAST_TRICK:
            return reader.LastTrickDialog(stack)
        case Page.CHAT:
            return reader.ChatDialog(stack)
        case Page.EVENING:
            return reader.EveningDialog(stack)
        case Page.HINT:
            return HintDialog(stack)
        case Page.REVIEW:
            return ReviewScreen(stack)
        case Page.PROGRESS:
            return ProgressDialog(stack)
        case Page.INVITATION:
            return InvitationScreen(stack)
        case _:
            assert_never(page)
