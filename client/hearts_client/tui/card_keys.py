"""Keys that choose among a prompt's options: the arrows, Enter, and cards typed by name."""

from functools import partial

from hearts_client.session.choices import Chooser
from hearts_client.text import wording
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import arranged
from hearts_client.tui.screen import Binding
from hearts_client.tui.widgets import draw_buttons
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import read_card
from hearts_protocol.game.state import Kind

_RANK_KEYS = frozenset("123456789tjqka")
_SUIT_KEYS = frozenset("cdhs")


class CardKeys:
    def __init__(self, chooser: Chooser) -> None:
        self.typed = ""  # This is a rank that awaits its suit.
        self._chooser = chooser
        self._refusal: Failure | None = None  # The Enter after a refused card repeats the reason.
        self._awaits_stray_suit = False  # The rank was too long, as in `11c`, so its suit is still to come.
        self._before_last_key: tuple[str, Failure | None, bool] = "", None, False

    @property
    def options(self) -> tuple[str, ...]:
        """The open prompt's options, in their order on screen."""
        options = self._chooser.picker.prompt.options if self._chooser.picker else ()
        return tuple(card for card in arranged(self._chooser.view.hand) if card in options) or options

    def bindings(self) -> list[Binding]:
        picker = self._chooser.picker
        if picker is None:
            return []
        options = self.options
        verb = picker.prompt.kind if picker.confirming or picker.prompt.kind == Kind.PLAY else "pick"
        # Esc is held, since it may prove to be the start of an arrow key.
        put_back = Binding("escape", "put back", partial(picker.select, ()), is_held=True)
        return [
            Binding("right", "choose", partial(picker.step, 1, options)),
            Binding("left", "", partial(picker.step, -1, options)),
            Binding("enter", verb if picker.cursor or picker.confirming else "", self._enter),
            *(Binding(key, "", self._toggle) for key in (" ", "up", "down")),
            *([put_back] if picker.marked else []),
        ]

    def draw_confirm_button(self, canvas: Canvas, box: Box) -> None:
        """Draw the button that sends the marked cards."""
        picker = self._chooser.picker
        assert picker
        label = f"{picker.prompt.kind.capitalize()} {wording.labels(picker.marked)}"
        draw_buttons(canvas, box, box.y, [(label, picker.confirming, self._confirm)])

    def takes(self, key: str) -> bool:
        """Use the key if it is part of a card's name, and return whether it was.

        Cards are read out of turn too. Otherwise the `s` of an early `qs` would open the scores.
        """
        self._before_last_key = self.typed, self._refusal, self._awaits_stray_suit
        rank = self.typed
        is_stray_suit = self._awaits_stray_suit and key in _SUIT_KEYS
        self.typed = ""
        self._awaits_stray_suit = False
        if is_stray_suit:
            return True
        if not rank and key not in _RANK_KEYS:
            self._refusal = self._refusal if key == "enter" else None
            return False
        if self._chooser.picker:
            # Enter must not now play the card that was pointed at before.
            self._chooser.picker.point_at(None)
        self._refusal = None
        if not rank or rank + key == "10":
            self.typed = rank + key
        elif key not in ("escape", "backspace"):
            try:
                self._name(rank + key)
            except Failure as failure:
                self._refusal = failure
                self._awaits_stray_suit = key.isdigit()
                raise
        return True

    def take_back_key(self) -> None:
        self.typed, self._refusal, self._awaits_stray_suit = self._before_last_key

    def _confirm(self) -> None:
        if self._chooser.picker and self._chooser.picker.complete:
            self._chooser.answer(*self._chooser.picker.marked)

    def _name(self, text: str) -> None:
        """Mark a typed card for a pass. For a play it is only pointed at, and Enter plays it."""
        card = read_card(text)
        if card is None:
            raise Failure("That is not a card. Type its rank and then its suit: qs, 10h, 2c.")
        picker = self._chooser.check(card)
        if picker.marks:
            self._chooser.pick(card)
        picker.point_at(None if picker.marks else card)  # An Enter after each card must not put it back.

    def _enter(self) -> None:
        picker = self._chooser.picker
        refusal = self._refusal
        self._refusal = None
        if refusal:
            raise refusal
        if picker and picker.confirming:
            self._confirm()
        elif picker and picker.cursor:
            self._chooser.pick(picker.cursor)
        elif picker and picker.marked:
            raise Failure(f"Choose {picker.prompt.count - len(picker.marked)} more.")
        else:
            raise Failure("Choose first: use ← and →, click, or type a card such as qs.")

    def _toggle(self) -> None:
        picker = self._chooser.picker
        if picker and picker.marks and picker.cursor:
            self._chooser.pick(picker.cursor)
