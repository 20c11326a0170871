"""The whole window: which screen is showing, and who gets a key.

A stray key must cost nothing, and three guards see to that.

- An action's key works alone only if the action is harmless. Otherwise it has to be followed by Enter.
- Several quick keys that are not cards are a sentence. Whatever they opened is closed again, and they go
  to the chat or, for someone who is alone, to the menu's search. One key beside the player's own cards is
  never sent in this way.
- When the screen changes under the player's fingers, keys are ignored until there is a pause.
"""

import math
import re
from collections.abc import Callable
from functools import partial

from attrs import define, evolve

from hearts_client.actions import ACTIONS, chat, general
from hearts_client.actions.action import in_words, on_screen
from hearts_client.actions.outcomes import Confirmation
from hearts_client.session.session import Session
from hearts_client.session.table import BlunderWarning
from hearts_client.text.columns import wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.outcomes import screen_for
from hearts_client.tui.screen import MENU_KEYS, Binding, DialogStack, Question, Screen
from hearts_client.tui.screens.board import BoardScreen
from hearts_client.tui.screens.form import FormDialog
from hearts_client.tui.screens.lobby import LobbyScreen
from hearts_client.tui.screens.menu import ConfirmDialog, Menu, main_menu
from hearts_client.tui.screens.table import TableScreen
from hearts_client.tui.screens.waiting import DealingScreen, WaitingRoom
from hearts_client.tui.widgets import draw_banner, draw_footer
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Cards, read_card
from hearts_protocol.wire.commands import Move, Say

LEAST_SIZES = (40, 20), (80, 15)
_DOUBLE_CLICK_SECONDS = 0.4
_TYPING_SECONDS = 1  # Keys that come closer together than this may be part of a sentence.
_SEEING_SECONDS = 0.4  # Someone who waits this long after the menu's key has seen the menu, and means it.
_DEAF_SECONDS = 0.5
_ANSWER_SECONDS = 5  # A new screen that comes this soon after a request is taken to be its answer.
_HOLD_SECONDS = 0.3  # A held key waits this long, in case it is the start of a sentence or of another key.
_LONGEST_RUN = 60
_SHORTEST_SEARCH = 3  # With fewer letters after the menu's key, Enter ends a remark such as `gg`.
# This matches typed cards, the last perhaps unfinished. A slip after a digit is a typo, and not a word.
_CARDS = re.compile(r"(?i)(([tjqka][cdhs]|\d+[a-z])[ ,]*)*(\d+|[tjqka])?")
_CARD = re.compile(r"(?i)(?:10|[2-9tjqka])[cdhs]")
_FOOTER_ORDER = "rvwpchzb?@nelsuo"  # When the footer is short of room, the last of these keys go first.


@define
class _Typing:
    """A run of quick keys, and how things stood before it."""

    dialogs: tuple[Screen, ...]
    marked: tuple[str, ...]
    tracker: bool
    text: str = ""
    ends_at: float = -math.inf


def _own_cards_in(text: str, hand: Cards) -> list[str]:
    """Return the cards' names if the text is cards of this hand and at most one other key, as in `hks`."""
    for part in (text, text[1:], text[:-1]):
        names = _CARD.findall(part)
        if names and not _CARD.sub("", part).strip(" ,") and all(read_card(name) in hand for name in names):
            return names
    return []


class GameWindow:
    def __init__(
        self,
        session: Session,
        own_screen: Callable[[DialogStack], Screen] | None = None,
        may_go_plain: bool = True,
        tag: str = "",
        about_the_tag: str = "",
    ) -> None:
        """`own_screen` takes the lobby's place, for a command that only shows one thing.

        A `tag` is a few characters that are always in sight, at the bottom right. The menu explains it.
        """
        self.session = session
        self.stack = DialogStack(session, screen_for)
        self._may_go_plain = may_go_plain
        self._about_the_tag = about_the_tag
        self._tag = f" {tag} " if tag else ""
        self._elsewhere = (own_screen or (DealingScreen if session.solo else LobbyScreen))(self.stack)
        self._main = self._elsewhere
        self._place: object = None
        self._canvas = Canvas(0, 0)
        self._is_too_small = False
        self._last_click = -math.inf, 0, 0  # These are its time and its place.
        self._acted_at = -math.inf
        self._had_asked = False  # The last key or click sent a request.
        self._deaf_until = -math.inf
        self._typing: _Typing | None = None
        self._before_escape: tuple[Screen, list[Screen], Question | None, str] | None = None
        self._held: tuple[float, Callable[[], None]] | None = None

    @property
    def next_tick(self) -> float:
        held = self._held[0] if self._held else math.inf
        return min(held, *(screen.next_tick for screen in self._screens()))

    @property
    def calm_at(self) -> float:
        """When a key will next be taken by itself, and neither ignored nor read as part of a sentence."""
        self._screens()
        return max(self._deaf_until, self._typing.ends_at if self._typing else -math.inf)

    @property
    def question(self) -> Question | None:
        self._screens()
        return self.stack.question

    @property
    def _is_asking_to_quit(self) -> bool:
        top = self._screens()[-1]
        return isinstance(top, ConfirmDialog) and top.verb == general.quit.verb

    def tick(self) -> None:
        if self._held and self._held[0] <= self.session.clock():
            self._release()

    def _release(self) -> None:
        """Run the action of the key press that was being delayed, if there is one."""
        if held := self._held:
            self._held = None
            self._do(held[1])

    def _screens(self) -> list[Screen]:
        """Return the screen for where we are, and the dialogs over it. Going elsewhere closes those."""
        table = self.session.table
        board = self.session.tournament.board
        place = table or (board and board.bill.number)
        has_moved = place != self._place
        self._place = place
        before = self._main
        had_dialogs = bool(self.stack.dialogs)
        if has_moved:
            self.stack.dialogs.clear()
            self._held = None
        wanted: type[Screen] = WaitingRoom
        if table and table.view.hand_number:
            wanted = TableScreen
        elif board and (table is None or table.setup.organised):
            wanted = BoardScreen
        if place is None:
            self._main = self._elsewhere
        elif has_moved or not isinstance(self._main, wanted):
            self._main = wanted(self.stack)
            self.stack.dialogs[:] = [each for each in self.stack.dialogs if not each.is_about_the_game]
        if self._main is not before:
            self._guard_against_stray_input(has_moved, was_busy=had_dialogs or place is None)
        return [self._main, *self.stack.dialogs]

    def _guard_against_stray_input(self, has_moved: bool, was_busy: bool) -> None:
        """Keep what was being typed or pressed for one screen from acting on the next."""
        since = self.session.clock() - self._acted_at
        self._canvas = Canvas(0, 0)
        self._typing = None
        question = self.stack.question
        if question and (has_moved or not question.is_chat):
            self.stack.ask(Question("Not sent (Enter clears it)", lambda _: None, question.limit, None))
        was_expected = self._had_asked and since < _ANSWER_SECONDS
        if not was_expected and (was_busy or since < _TYPING_SECONDS):
            self._deaf_until = self.session.clock() + _DEAF_SECONDS

    def _hears(self) -> bool:
        """Whether to take a key. Once deaf, the window stays so until there is a pause in the keys."""
        self._screens()
        now = self.session.clock()
        if now < self._deaf_until:
            self._deaf_until = max(self._deaf_until, now + _DEAF_SECONDS / 2)
        return now >= self._deaf_until

    def bindings(self) -> list[Binding]:
        """Return the top screen's own bindings, the declared actions' if it offers them, and the menu's."""
        screen = self._screens()[-1]
        own = screen.bindings()
        declared = self._declared_bindings() if screen.offers_actions else []
        menu = []
        if screen.offers_actions or any(each.title for each in own):
            open_menu = partial(self._open_menu, "")
            menu = [Binding(key, "menu" if key == MENU_KEYS[0] else "", open_menu) for key in MENU_KEYS]
        first_for_key = {each.key: each for each in reversed([*own, *declared, *menu])}
        kept = [each for each in (*own, *declared, *menu) if each.key and first_for_key[each.key] is each]
        return sorted(kept, key=lambda each: each.key == "escape")

    def _declared_bindings(self) -> list[Binding]:
        session = self.session
        bindings = []
        for action in on_screen((each for each in ACTIONS if each.keys), session):
            label = in_words(action.footer, session) if action.footer and not action.why_not(session) else ""
            bindings += [
                self.stack.binding(action, key, label if key == action.keys[0] else "") for key in action.keys
            ]
        return sorted(bindings, key=lambda each: (_FOOTER_ORDER + each.key).index(each.key))

    def _open_menu(self, search: str) -> None:
        self.stack.open(main_menu(self.stack, self._screens()[-1], search, self._about_the_tag))

    def draw(self, width: int, height: int) -> Canvas:
        screens = self._screens()
        canvas = self._canvas = Canvas(width, height, self.session.preferences.charset)
        self._is_too_small = not any(width >= across and height >= down for across, down in LEAST_SIZES)
        if self._is_too_small:
            self._draw_plea_for_room(canvas)
            self._draw_tag(canvas)
            return canvas
        for screen in screens:
            if isinstance(screen, Menu) and screen is not screens[-1]:
                continue
            if screen is not self._main and screen.fades:
                canvas.fade()
            canvas.on_click(canvas.box, self.stack.close)  # A click outside a dialog closes it.
            screen.draw(canvas, Box(0, 0, width, height - 1))
        draw_footer(canvas, Box(0, height - 1, width - len(self._tag), 1), self.bindings())
        self._draw_tag(canvas)
        offline = self.session.offline
        draw_banner(canvas, f"Reconnecting… {offline}" if offline else self.session.notices.banner)
        return canvas

    def _draw_tag(self, canvas: Canvas) -> None:
        rows_up = 2 if self.stack.question else 1  # A question takes the whole of the last row.
        canvas.text(canvas.box.width - len(self._tag), canvas.box.height - rows_up, self._tag, "bar.strong")

    def _draw_plea_for_room(self, canvas: Canvas) -> None:
        _, _, width, height = canvas.box
        plea = f"Hearts needs 40×20 or 80×15. This window is only {width}×{height}."
        advice = "Enlarge it, or use hearts --plain." if self._may_go_plain else "Enlarge it."
        if self._is_asking_to_quit:
            advice = "Ctrl-C again quits."
        for row, line in enumerate(wrap(f"{plea} {advice}", max(width - 2, 2))):
            canvas.centre(canvas.box, height // 3 + row, line, "page.strong")

    def press(self, key: str) -> None:
        if key == "interrupt":
            self.stack.question = None
            self._do(
                self.session.quit if self._is_asking_to_quit else partial(self.stack.perform, general.quit)
            )
        elif not self.session.practice.wanted and self._hears() and not self._is_too_small:
            reply = self.session.notices.reply
            self._before_escape = self._main, list(self.stack.dialogs), None, reply
            is_dismissal = key == "escape" and reply and not self.stack.dialogs
            self._do(self._dismiss_reply if is_dismissal else partial(self._press, key))

    def _dismiss_reply(self) -> None:
        """Let Esc do no more than clear a message, and any half-typed card."""
        self._typing = None
        self._main.takes("escape")

    def _press(self, key: str) -> None:
        screen = self._screens()[-1]
        if (typing := self._note_typing(key, screen)) and self._is_a_sentence(typing, key, screen):
            self._take_as_a_sentence(typing)
            return
        self._release()
        if screen.takes(key):
            return
        binding = next((each for each in self.bindings() if each.key == key.lower()), None)
        if binding and binding.is_held:
            self._held = self.session.clock() + _HOLD_SECONDS, binding.act
        elif binding:
            (binding.on_key or binding.act)()

    def _note_typing(self, key: str, screen: Screen) -> _Typing | None:
        """Add a key to the run of typing, or begin or end one. Return the run that the key belongs to."""
        now = self.session.clock()
        typing = self._typing if self._typing and now < self._typing.ends_at else None
        is_reaction = any(key in each.keys and each.is_listed(self.session) for each in chat.REACTIONS)
        if len(key) > 1 or is_reaction:
            self._typing = None
            return typing if key == "enter" else None
        if not typing and self._main.offers_actions and not screen.takes_typing:
            picker = self.session.table.picker if self.session.table else None
            marked = tuple(picker.marked if picker else ())
            typing = _Typing(tuple(self.stack.dialogs), marked, self.session.preferences.tracker)
        if typing:
            typing.text = typing.text[-_LONGEST_RUN:] + key
            typing.ends_at = now + (_SEEING_SECONDS if typing.text in MENU_KEYS else _TYPING_SECONDS)
        self._typing = typing
        return typing

    def _is_a_sentence(self, typing: _Typing, key: str, screen: Screen) -> bool:
        text = typing.text.strip()
        if isinstance(screen, Menu) and text.startswith(MENU_KEYS):
            return 0 < len(text) - 1 < _SHORTEST_SEARCH if key == "enter" else not screen.would_find(key)
        is_cards = isinstance(screen, TableScreen) and _CARDS.fullmatch(text)
        return key != "enter" and len(set(text)) > 1 and not is_cards

    def _take_as_a_sentence(self, typing: _Typing) -> None:
        """Undo what the first keys of the run did, and put the text where it can be finished."""
        session = self.session
        self._typing = None
        self._held = None
        self.stack.dialogs[:] = typing.dialogs
        self._main.takes("backspace")
        if session.table and session.table.picker:
            session.table.picker.select(typing.marked)
        if session.preferences.tracker != typing.tracker:
            session.preferences.remember("tracker", typing.tracker)
        if chat.say.is_listed(session):
            self.stack.start(chat.say, typing.text.lstrip())
            question = self.stack.question
            assert question
            self.stack.ask(evolve(question, answered=partial(self._say_unless_cards, question.answered)))
        else:
            self.stack.dialogs.clear()
            self._open_menu(typing.text.lstrip())

    def _say_unless_cards(self, say: Callable[[str], None], text: str) -> None:
        """Send a sentence that was typed without opening the chat, unless it would show the player's cards.

        Those are chosen instead, as if their names had been typed alone.
        """
        table = self.session.table
        if not (names := _own_cards_in(text.strip(), table.view.hand if table else ())):
            say(text)
            return
        self.session.notices.tell("That was read as your cards, and not sent. To talk, press c.")
        for key in "".join(names):
            self._main.takes(key)

    def end_question(self, text: str, answered: bool) -> None:
        question = self.question
        self.stack.question = None
        self._typing = None
        self._before_escape = self._main, list(self.stack.dialogs), question, self.session.notices.reply
        if question and question.is_chat:
            self.session.log.mark_read()
        self._do(partial(question.answered, text) if question and answered else lambda: None)

    def take_back_escape(self) -> None:
        """Undo the last Esc, which has proved to be the start of another key."""
        self._held = None
        if self._before_escape and self._before_escape[0] is self._screens()[0] and self._hears():
            _, self.stack.dialogs, self.stack.question, reply = self._before_escape
            self.session.notices.tell(reply)
            if not self.stack.question:
                self._screens()[-1].take_back_escape()
            self.session.changed()

    def click(self, x: int, y: int) -> None:
        then, *where = self._last_click
        now = self.session.clock()
        self._last_click = now, x, y
        self._typing = None
        # The second half of a double click would land on whatever the first has brought there.
        is_double = where == [x, y] and now - then < _DOUBLE_CLICK_SECONDS
        table = self.session.table
        has_raised_a_card = (
            self.session.preferences.click_twice and table and table.picker and table.picker.cursor
        )
        is_on_arrows = isinstance(self._screens()[-1], FormDialog) or y == self._canvas.box.height - 1
        if not self._hears() or (is_double and not is_on_arrows and not has_raised_a_card):
            return
        canvas = self._canvas
        self._canvas = Canvas(0, 0)  # Its targets may be stale until the next drawing.
        self.stack.question = None
        self._do(lambda: canvas.click(x, y))

    def scroll(self, key: str) -> None:
        if self.stack.dialogs or self.session.table is None:
            self.press(key)

    def _do(self, act: Callable[[], None]) -> None:
        """Do something for the player, and show them why if it fails."""
        session = self.session
        session.notices.clear()
        self._acted_at = session.clock()
        waiting = len(session.requests.outbox)
        try:
            act()
        except BlunderWarning as warning:
            self.stack.show(Confirmation("Play it", str(warning), warning.go_ahead))
        except Failure as failure:
            session.notices.tell(str(failure))
        self._had_asked = any(
            not isinstance(each, Move | Say) for each in list(session.requests.outbox)[waiting:]
        )
        session.changed()
