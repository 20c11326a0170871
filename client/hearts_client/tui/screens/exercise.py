"""A position to try, and then its answer."""

from hearts_client.actions import game
from hearts_client.session.practice import Exercise, Retry
from hearts_client.text import wording
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.card_keys import CardKeys
from hearts_client.tui.cards import CURSOR, Look, arranged, draw_hand, draw_held_card
from hearts_client.tui.felt import draw_felt, draw_taken, draw_unseen, draw_voids
from hearts_client.tui.layout import TableLayout, lay_out
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.screens.reader import TextDialog
from hearts_client.tui.widgets import draw_banner, draw_room, draw_rules_line


class ExerciseScreen(Screen):
    fades = False
    takes_typing = True

    def __init__(self, stack: DialogStack, exercise: Exercise) -> None:
        super().__init__(stack)
        self._exercise = exercise
        self._keys = CardKeys(exercise)

    def draw(self, canvas: Canvas, box: Box) -> None:
        exercise = self._exercise
        view = exercise.view
        facts = wording.state_of_play(view)[: 4 if box.width >= 80 else 1]
        felt, foot = draw_room(canvas, box, exercise.title, facts)
        draw_rules_line(canvas, felt, [*view.rules.in_brief(), *wording.exchange(view)])
        layout = lay_out(felt._replace(y=felt.y + 1, height=felt.height - 1), view.rules.players)
        draw_felt(canvas, layout, view, exercise.position.trick, exercise.position.seat)
        draw_taken(canvas, layout, view)
        if view.tricks:
            draw_voids(canvas, layout, view)
        if view.tricks and box.width >= 70:
            draw_unseen(canvas, foot.inset(1, 0), view, slice(None))
        if exercise.picker:
            draw_hand(canvas, layout, view, exercise.picker, exercise.click)
            self._draw_task(canvas, layout.message)
        else:
            self._draw_answer(canvas, layout)

    def _draw_task(self, canvas: Canvas, box: Box) -> None:
        picker = self._exercise.picker
        if self.session.notices.reply:
            canvas.paragraph(box, self.session.notices.reply, "felt.bad")
        elif picker and picker.complete:
            self._keys.draw_confirm_button(canvas, box)
        else:
            canvas.paragraph(box, self._exercise.task, "felt.accent")

    def _draw_answer(self, canvas: Canvas, layout: TableLayout) -> None:
        exercise = self._exercise
        hand = exercise.view.hand
        for card, spot in zip(arranged(hand), layout.fan(arranged(hand)), strict=True):
            best = card in exercise.best
            look = Look.CHOSEN if best else Look.PLAIN if card in exercise.position.options else Look.BARRED
            mark = "best" if best else ""
            if card in exercise.tried:
                mark = "yes" if best else "you"
            draw_held_card(canvas, layout, spot, card, look, mark if len(mark) <= spot.width - 2 else CURSOR)
        draw_banner(canvas, self.session.notices.reply or exercise.verdict)

    def _go_on(self) -> None:
        following = self._exercise.next_exercise()
        self.stack.close()
        self.stack.show(following)

    def _list_tricks(self) -> None:
        lines = [("panel", line) for line in wording.play_so_far(self._exercise.view)]
        self.stack.open(TextDialog(self.stack, "The play so far", lines, game.last))

    def bindings(self) -> list[Binding]:
        exercise = self._exercise
        own = [Binding("enter", "next", self._go_on)]
        if exercise.picker:
            own = [
                *self._keys.bindings(),
                Binding("tab", "answer", exercise.answer, "Give up, and see the answer"),
            ]
        if isinstance(exercise, Retry) and self.session.practice.is_offered:
            key = "" if exercise.picker else "tab"
            own.append(
                Binding(
                    key, "play on", lambda: self.session.practise(exercise.to_play_on), "Play on from here"
                )
            )
        if exercise.view.tricks:
            own.append(Binding(game.last.keys[0], "tricks", self._list_tricks, "See the tricks so far"))
        return [*own, Binding("escape", "close", self.stack.close)]

    def takes(self, key: str) -> bool:
        return self._exercise.picker is not None and self._keys.takes(key.lower())

    def take_back_escape(self) -> None:
        self._keys.take_back_key()
