"""The game itself."""

from functools import partial

from hearts_client.session import wording
from hearts_client.session.pacing import Frame, Stage
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.felt import draw_felt
from hearts_client.tui.hand import arranged, draw_hand
from hearts_client.tui.layout import lay_out
from hearts_client.tui.results import draw_result
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.confirm import quit_actions
from hearts_client.tui.widgets import draw_buttons, draw_title_bar
from hearts_protocol import commands
from hearts_protocol.cards import Card, read_card
from hearts_protocol.text import listed
from hearts_protocol.tricks import open_trick

_RANK_KEYS = frozenset("123456789tjqka")


class TableScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._typed = ""  # a rank that awaits its suit

    @property
    def _frame(self) -> Frame:
        assert self.session.frame
        return self.session.frame

    @property
    def _game_is_over(self) -> bool:
        return bool(self._frame.update.view.winners) and self._frame.stage is Stage.PLAY

    def draw(self, canvas: Canvas, box: Box) -> None:
        update, stage = self._frame.update, self._frame.stage
        view = update.view
        facts = (
            wording.goal(view),
            wording.pass_direction(view),
            wording.hearts_state(view),
            wording.queen_state(view),
        )
        draw_title_bar(canvas, box, update.table, facts)
        canvas.centre(box, box.y + 1, wording.rules_in_brief(view.rules), "page.dim")
        felt = Box(box.x, box.y + 2, box.width, box.height - 2)
        canvas.fill(felt, "felt")
        if stage is Stage.SUMMARY:
            return draw_result(canvas, felt, view, "Press Enter for the next hand.")
        if self._game_is_over:
            return draw_result(canvas, felt, view, self._rematch_state())
        layout = lay_out(felt, view.rules.players)
        trick = view.tricks[-1] if stage is Stage.TRICK_TAKEN else open_trick(view.tricks)
        draw_felt(canvas, layout, view, trick, view.seat or 0)
        draw_hand(canvas, layout, view, self.session.picker, self.session.pick)
        self._draw_message(canvas, layout.message)
        if self._options and not isinstance(self._options[0], Card):
            self._draw_other_options(canvas, layout.hand)
        return None

    def _draw_message(self, canvas: Canvas, box: Box) -> None:
        view, stage, picker = self._frame.update.view, self._frame.stage, self.session.picker
        if self.session.notice:
            canvas.centre(box, box.y, self.session.notice, "felt.bad")
        elif self._typed:
            canvas.centre(box, box.y, f"{self._typed.upper()}_  Now its suit: c, d, h or s.", "felt.accent")
        elif picker and picker.complete:
            label = f"{picker.prompt.kind.capitalize()} {wording.labels(picker.marked)}"
            draw_buttons(canvas, box, box.y, [(label, picker.confirming, self._confirm)])
        elif picker:
            canvas.centre(box, box.y, wording.request(view, picker.prompt), "felt.accent")
        elif stage is Stage.TRICK_TAKEN:
            canvas.centre(box, box.y, wording.trick_result(view, view.tricks[-1]), "felt.strong")
        elif stage is Stage.EXCHANGE:
            canvas.centre(box, box.y, wording.received(view), "felt.strong")
        else:
            canvas.centre(box, box.y, wording.waiting_for(view), "felt.dim")

    def _draw_other_options(self, canvas: Canvas, box: Box) -> None:
        view, picker = self._frame.update.view, self.session.picker
        lit = [picker.cursor, *picker.marked] if picker else []
        buttons = [
            (wording.option_label(view, o), o in lit, partial(self.session.pick, o)) for o in self._options
        ]
        draw_buttons(canvas, box, box.y + 1, buttons)

    def _rematch_state(self) -> str:
        view = self._frame.update.view
        people = [each for each in view.players if each and each.kind != "house" and each.connected]
        if not any(each.wants_rematch for each in people):
            return "Press r for a rematch."
        return (
            f"A rematch (r) is waiting for {listed(each.name for each in people if not each.wants_rematch)}."
        )

    @property
    def _options(self) -> tuple[str, ...]:
        """The open prompt's options, in their order on screen."""
        options = self.session.picker.prompt.options if self.session.picker else ()
        return tuple(card for card in arranged(self._frame.update.view.hand) if card in options) or options

    def actions(self) -> list[Action]:
        if self._game_is_over:
            own = [Action("r", "rematch", partial(self.session.send, commands.Rematch()))]
        elif self._frame.stage is Stage.SUMMARY:
            own = [Action("enter", "next hand", self.session.skip), Action(" ", "", self.session.skip)]
        elif picker := self.session.picker:
            verb = picker.prompt.kind if picker.confirming or not picker.marks else "pick"
            own = [
                Action("right", "choose", partial(picker.step, 1, self._options)),
                Action("left", "", partial(picker.step, -1, self._options)),
                Action("enter", "choose" if verb == "moon" else verb, self._enter),
                *(Action(key, "", self._toggle) for key in (" ", "up", "down")),
            ]
        else:
            own = []
        return own + quit_actions(self.desk)

    def press(self, key: str) -> None:
        typed, self._typed = self._typed, ""
        if typed and (card := read_card(typed + key)):
            self._name(card)
        elif typed == "10" and key == "0":
            self._typed = typed
        elif key in _RANK_KEYS:
            self._typed = "10" if key == "1" else key
        elif not typed or key not in ("escape", "backspace", "enter"):
            super().press(key)

    def _name(self, card: Card) -> None:
        """Typing a card marks it for a pass. For a play it only points: Enter plays."""
        picker = self.session.picker
        if picker and picker.marks:
            self.session.pick(card)
        elif picker:
            picker.cursor = card if self.session.may_pick(card) else None
        else:
            self.session.may_pick(card)

    def _enter(self) -> None:
        picker = self.session.picker
        if picker and picker.confirming:
            self._confirm()
        elif picker and picker.cursor:
            self.session.pick(picker.cursor)
        else:
            self.session.notice = "Choose first: use ← and →, click, or type a card such as qs."

    def _toggle(self) -> None:
        picker = self.session.picker
        if picker and picker.marks and picker.cursor:
            self.session.pick(picker.cursor)

    def _confirm(self) -> None:
        if self.session.picker and self.session.picker.complete:
            self.session.answer(*self.session.picker.marked)
