"""The words around the table: the line under it, and what is said under a game's result."""

from functools import partial

from hearts_client.actions import chat, game, practice
from hearts_client.actions import table as table_actions
from hearts_client.actions.action import Action
from hearts_client.session.session import Session
from hearts_client.text import seating, tournaments
from hearts_client.text.columns import width_of
from hearts_client.text.invitation import ways_to
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.chat import draw_in_one_line, fresh
from hearts_client.tui.felt import draw_unseen
from hearts_client.tui.screen import MENU_KEYS, DialogStack
from hearts_protocol.text import counted, listed

_MENU = MENU_KEYS[0]
_ALL_SUITS_FIT = 68  # A line of this many columns has room for the unseen cards of all four suits.


def press(action: Action) -> str:
    return f"Press {action.keys[0]}"


class UnderLine:
    """The line under the table. It has what was just said, or else whatever is most worth knowing."""

    def __init__(self, stack: DialogStack) -> None:
        self._stack = stack
        self._session = session = stack.session
        notebook = session.coach.notebook
        self._is_seasoned = bool(notebook and notebook.file.exists())

    def draw(self, canvas: Canvas, box: Box, is_tracking: bool, has_sidebar: bool) -> None:
        session = self._session
        lines = [] if has_sidebar else fresh(session.log, session.clock())
        if is_tracking:  # Remarks are at their speakers' seats anyway, so only news displaces the tracker.
            lines = [line for line in lines if not line.speaker]
        unread = [] if has_sidebar else session.log.unread
        if lines:
            draw_in_one_line(canvas, box, lines)
        elif is_tracking:
            draw_unseen(canvas, box, session.here.view, slice(0 if box.width >= _ALL_SUITS_FIT else 2, None))
        elif unread:
            speakers = listed(dict.fromkeys(line.speaker or "" for line in unread))
            texts = (
                f"● {len(unread)} unread{who}. {press(chat.messages)}." for who in (f", from {speakers}", "")
            )
            canvas.centre(box, box.y, _first_to_fit(box, *texts), "page.accent")
            canvas.on_click(box, partial(self._stack.start, chat.messages))
        else:
            self._draw_advice(canvas, box)

    def _draw_advice(self, canvas: Canvas, box: Box) -> None:
        session = self._session
        table = session.here
        view = table.view
        self._is_seasoned |= view.hand_number > 1 or len(view.tricks) > 1 or view.seat is None
        self._is_seasoned |= session.practice.has_practised or session.practice.hand is not None
        ways_in = [] if session.solo else ways_to(table.setup.code, session.invitation)[:1]
        if chat.REACTIONS[0].is_listed(session):
            self._draw_reactions(canvas, box)
        elif not self._is_seasoned and not (ways_in and table.setup.code):
            self._draw_tip_for_a_newcomer(canvas, box)
        else:
            canvas.centre(box, box.y, " · ".join(filter(None, [self._watchers(), *ways_in])), "page.dim")

    def _watchers(self) -> str:
        table = self._session.here
        return (
            f"{counted(table.setup.watchers, 'other')} watching" if table.me and table.setup.watchers else ""
        )

    def _draw_tip_for_a_newcomer(self, canvas: Canvas, box: Box) -> None:
        tips = "Try not to take hearts or the Q♠. Press ? to learn more.", "Press ? to learn."
        if practice.learn.is_listed(self._session):
            tips = (
                f"{press(practice.learn)} for one guided hand, or ? for the rules.",
                f"{press(practice.learn)} to learn.",
            )
            canvas.on_click(box, partial(self._stack.start, practice.learn))
        canvas.centre(box, box.y, _first_to_fit(box, *(f"New to Hearts? {tip}" for tip in tips)), "page.dim")

    def _draw_reactions(self, canvas: Canvas, box: Box) -> None:
        labels = [f"{each.keys[0]} {each.verb}" for each in chat.REACTIONS]
        watchers = self._watchers()
        gap = "   " if len("   ".join(labels)) <= box.width else "  "
        if len(gap.join([*labels, watchers])) > box.width:
            watchers = ""
        x = box.x + (box.width - len(gap.join(filter(None, [*labels, watchers])))) // 2
        for action, label in zip(chat.REACTIONS, labels, strict=True):
            end = canvas.spans(x, box.y, [("page.accent", label[0]), ("page.dim", label[1:])])
            canvas.on_click(Box(x, box.y, end - x, 1), partial(self._stack.start, action))
            x = end + len(gap)
        canvas.text(x, box.y, watchers, "page.dim")


def _first_to_fit(box: Box, *texts: str) -> str:
    return next((text for text in texts if width_of(text) <= box.width), texts[-1])


def after_the_game(session: Session) -> list[str]:
    """Return the lines that go under a game's result: how things stand, and what can be done next."""
    table = session.here
    reply = session.notices.reply
    board = session.tournament.board
    if table.setup.organised and board:
        ready = "r: ready for the next round · " if session.tournament.is_awaited and table.me else ""
        lines = [tournaments.own_state(board), reply or tournaments.waiting(board), f"{ready}b: standings"]
    elif hand := session.practice.hand:
        last = "Esc: back to your game" if hand.guided and session.practice.may_go_back else "d: share it"
        lines = [*session.practice.outcome(table), reply or f"r: again · v: review · {last}"]
    else:
        update = table.frame.update
        offer = f"{press(game.rematch)} for a rematch, or v for a review."
        if session.offline:
            offer = "Ctrl-C quits."
        state = (
            seating.rematch_state(update.view, offer)
            if table.me
            else seating.watching(update, session.welcome.name)
        )
        lines = [table.rating_news, reply or state, _what_else(session)]
    return list(filter(None, lines))


def _what_else(session: Session) -> str:
    if session.solo:
        return f"{session.coach.suggestion or 'e: other opponents or rules'} · {_MENU}: puzzles and more"
    offers = ["w: I am back"] if game.is_away(session) else []
    if table_actions.go_on_without_them.applies(session):
        offers.append(f"{_MENU}: {table_actions.go_on_without_them.describe(session)}")
    elif session.here.setup.queue and table_actions.grow.applies(session):
        offers.append(f"{_MENU}: find a seat for {session.here.setup.queue[0]}")
    if table_actions.configure.applies(session):
        offers.append("e: change the rules")
    return " · ".join(offers)
