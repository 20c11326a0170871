"""A position to try, and then its answer."""

from hearts_client.session.exercises import Exercise, Retry
from hearts_client.text import wording
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.card_keys import Chooser
from hearts_client.tui.cards import Look, draw_card
from hearts_client.tui.felt import draw_felt
from hearts_client.tui.hand import arranged, draw_hand
from hearts_client.tui.layout import TableLayout, lay_out
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.reader import Tricks
from hearts_client.tui.tracker import draw_taken, draw_unseen, draw_voids
from hearts_client.tui.widgets import draw_banner, draw_buttons, draw_room, draw_rules_line


class ExerciseScreen(Screen):
    fades = False

    def __init__(self, desk: Desk, exercise: Exercise) -> None:
        super().__init__(desk)
        self._exercise, self._chooser = exercise, Chooser(exercise)

    def draw(self, canvas: Canvas, box: Box) -> None:
        exercise, view = self._exercise, self._exercise.view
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
        if self.session.notice:
            canvas.paragraph(box, self.session.notice, "felt.bad")
        elif picker and picker.complete:
            label = f"{picker.prompt.kind.capitalize()} {wording.labels(picker.marked)}"
            draw_buttons(canvas, box, box.y, [(label, picker.confirming, self._chooser.confirm)])
        else:
            canvas.paragraph(box, self._exercise.task, "felt.accent")

    def _draw_answer(self, canvas: Canvas, layout: TableLayout) -> None:
        exercise, hand = self._exercise, self._exercise.view.hand
        for card, spot in zip(arranged(hand), layout.fan(len(hand)), strict=True):
            best, legal = card in exercise.best, card in exercise.position.options
            spot = spot._replace(y=spot.y - best)
            draw_card(canvas, spot, card, Look.CHOSEN if best else Look.PLAIN if legal else Look.BARRED)
            mark = (
                ("best", "both")[card in exercise.tried]
                if best
                else ("you" if card in exercise.tried else "")
            )
            if not layout.in_a_row:
                canvas.text(spot.x + 1, spot.bottom + best, mark, "felt.accent" if best else "felt.bad")
            elif mark:
                canvas.text(spot.x, spot.bottom - 1, mark.center(spot.width), "lit")
        draw_banner(canvas, self.session.notice or exercise.verdict)

    def _go_on(self) -> None:
        following = self._exercise.following()
        self.desk.close()
        if following:
            self.desk.open(ExerciseScreen(self.desk, following))

    def actions(self) -> list[Action]:
        exercise = self._exercise
        own = [Action("enter", "next", self._go_on)]
        if exercise.picker:
            own = [*self._chooser.actions(), Action("s", "see the answer", exercise.answer)]
        if isinstance(exercise, Retry) and self.session.practising.offered:
            own.append(Action("p", "play on", lambda: self.session.practise(exercise.to_play_on)))
        tricks = Action(
            "l",
            "tricks" if exercise.view.tricks else "",
            lambda: self.desk.open(Tricks(self.desk, exercise.view)),
        )
        return [*own, tricks, Action("escape", "close", self.desk.close)]

    def take_back_escape(self) -> None:
        self._chooser.take_back_key()

    def press(self, key: str) -> None:
        if not self._exercise.picker or not self._chooser.takes(key.lower()):
            super().press(key)
