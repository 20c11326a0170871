"""Keys that choose among a prompt's options: the arrows, Enter, and cards typed by name."""

from functools import partial

from hearts_client.session.choosing import Choosing
from hearts_client.tui.hand import arranged
from hearts_client.tui.screen import Action
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import read_card
from hearts_protocol.game.state import Kind

_RANK_KEYS, _SUIT_KEYS = frozenset("123456789tjqka"), frozenset("cdhs")


class Chooser:
    def __init__(self, choosing: Choosing) -> None:
        self._choosing = choosing
        self.typed = ""  # a rank that awaits its suit
        self._refusal: Failure | None = None  # of the card just typed, for the Enter that follows it
        self._overrun = False  # the rank was too long, as in `11c`, so its suit is still to come
        self._before: tuple[str, Failure | None, bool] = "", None, False

    @property
    def options(self) -> tuple[str, ...]:
        """The open prompt's options, in their order on screen."""
        options = self._choosing.picker.prompt.options if self._choosing.picker else ()
        return tuple(card for card in arranged(self._choosing.view.hand) if card in options) or options

    def actions(self) -> list[Action]:
        picker = self._choosing.picker
        if picker is None:
            return []
        options = self.options
        verb = picker.prompt.kind if picker.confirming or picker.prompt.kind == Kind.PLAY else "pick"
        return [
            Action("right", "choose", partial(picker.step, 1, options)),
            Action("left", "", partial(picker.step, -1, options)),
            Action("enter", verb, self._enter),
            *(Action(key, "", self._toggle) for key in (" ", "up", "down")),
        ]

    def takes(self, key: str) -> bool:
        """Whether the key is part of typing a card; out of turn too, or `qs` would open the scores."""
        self._before = self.typed, self._refusal, self._overrun
        typed, self.typed, picker = self.typed, "", self._choosing.picker
        overrun, self._overrun = self._overrun, False
        if overrun and key in _SUIT_KEYS:
            return True
        if not typed and key not in _RANK_KEYS:
            self._refusal = self._refusal if key == "enter" else None
            return False
        if picker:
            picker.cursor = None  # Whatever comes of it, Enter must not play the card pointed at before.
        self._refusal = None
        if not typed or typed + key == "10":
            self.typed = typed + key
        elif key not in ("escape", "backspace"):
            try:
                self._name(typed + key)
            except Failure as failure:
                self._refusal, self._overrun = failure, key.isdigit()
                raise
        return True

    def take_back_key(self) -> None:
        self.typed, self._refusal, self._overrun = self._before

    def confirm(self) -> None:
        if self._choosing.picker and self._choosing.picker.complete:
            self._choosing.answer(*self._choosing.picker.marked)

    def _name(self, text: str) -> None:
        """Typing a card marks it for a pass. For a play it only points: Enter plays."""
        card = read_card(text)
        if card is None:
            raise Failure("That is not a card. Type its rank and then its suit: qs, 10h, 2c.")
        picker = self._choosing.check(card)
        if picker.marks:
            self._choosing.pick(card)
        picker.cursor = None if picker.marks else card  # An Enter after each card must not put it back.

    def _enter(self) -> None:
        picker, refusal, self._refusal = self._choosing.picker, self._refusal, None
        if refusal:
            raise refusal
        if picker and picker.confirming:
            self.confirm()
        elif picker and picker.cursor:
            self._choosing.pick(picker.cursor)
        elif picker and picker.marked:
            raise Failure(f"Choose {picker.prompt.count - len(picker.marked)} more.")
        else:
            raise Failure("Choose first: use ← and →, click, or type a card such as qs.")

    def _toggle(self) -> None:
        picker = self._choosing.picker
        if picker and picker.marks and picker.cursor:
            self._choosing.pick(picker.cursor)
