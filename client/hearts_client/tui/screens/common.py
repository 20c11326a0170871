"""The actions that the lobby, the waiting room and the table share."""

from collections.abc import Callable
from functools import partial

from hearts_client.session import costs
from hearts_client.tui.screen import Action, Desk, Question, Screen
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.forms import OptionsForm
from hearts_client.tui.screens.invitation import Invitation
from hearts_client.tui.screens.reader import Help
from hearts_protocol.text import MAX_REMARK
from hearts_protocol.wire import commands


def common_actions(desk: Desk) -> list[Action]:
    session = desk.session
    actions = [Action("?", "help", lambda: desk.open(Help(desk)))]
    if not session.solo:
        chat = partial(desk.ask, Question("Say", session.say, MAX_REMARK, chat=True))
        actions += [
            Action("c", "muted" if session.journal.all_muted else "chat", chat),
            Action("/", "", chat),
            Action("m", "", partial(session.say, "/unmute" if session.journal.all_muted else "/mute")),
        ]
    elif session.sitting:
        ask = partial(desk.open, Confirm(desk, "New game", costs.of_a_new_game(session), session.new_game))
        act: Callable[[], None] = ask if session.sitting.in_a_game else session.new_game
        actions.append(Action("n", "deal again" if session.practising.now else "new game", act, seldom=True))
    if session.invitation:
        actions.append(Action("@", "invite", lambda: desk.open(Invitation(desk))))
    actions.append(Action("o", "options", lambda: desk.open(OptionsForm(desk))))
    if session.sitting and not session.solo and not session.offline:
        return [*actions, Action("escape", "leave", partial(_leave, desk))]
    return [*actions, way_out(desk)]


def way_out(desk: Desk, dialog: Screen | None = None) -> Action:
    """Esc always asks first, since it may prove to be the start of another key."""
    if dialog in desk.dialogs:
        return Action("escape", "close", desk.close)
    if desk.session.practising.may_go_back:
        return Action(
            "escape", "back", partial(desk.open, Confirm(desk, "Go back", "", desk.session.go_back))
        )
    ask = Confirm(desk, "Quit", costs.of_quitting(desk.session), desk.session.quit)
    return Action("escape", "quit", partial(desk.open, ask))


def _leave(desk: Desk) -> None:
    desk.open(
        Confirm(desk, "Leave", costs.of_leaving(desk.session), partial(desk.session.send, commands.Leave()))
    )


def ask_to_quit(desk: Desk) -> None:
    if warning := costs.of_quitting(desk.session):
        desk.open(Confirm(desk, "Quit", warning, desk.session.quit))
    else:
        desk.session.quit()
