"""A table whose seats are filling up."""

from functools import partial

from hearts_client.text import seating, wording
from hearts_client.text.columns import clip, pad, width_of, wrap
from hearts_client.text.invitation import ways_to
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.chat import draw_lines
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.common import common_actions, way_out
from hearts_client.tui.screens.forms import ChangeForm
from hearts_client.tui.screens.invitation import draw_invitation
from hearts_client.tui.screens.table_menu import table_keys
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_title_bar, panel_width
from hearts_protocol.wire import commands

_WIDTH = 62
_TALK = 3
_BESIDE_SEATS = 4  # The rows that the panel needs for its frame, its rules and its button.


class WaitingRoom(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._level = 0

    @property
    def _bot(self) -> str:
        bots = self.session.welcome.bots
        return bots[self._level % len(bots)]

    def draw(self, canvas: Canvas, box: Box) -> None:
        update, session = self.sitting.frame.update, self.session
        view, players = update.view, update.view.rules.players
        felt = draw_title_bar(canvas, box, session.welcome.server, [session.welcome.name])
        width = panel_width(canvas, _WIDTH)
        talk = 1 if canvas.small else _TALK
        felt = felt._replace(height=felt.height - talk)
        canvas.fill(felt, "felt")
        draw_lines(canvas, Box(box.x + 2, felt.bottom, box.width - 4, talk), session.journal.remarks, "page")
        notes = ways_to(update.setup.code, session.invitation)
        if session.invitation:
            spare = felt.height - players - len(notes) - _BESIDE_SEATS - 3 * (not canvas.small)
            felt = draw_invitation(canvas, felt, session.invitation, spare)
        terms = (
            seating.rating(update.setup, not canvas.small),
            view.rules.summary(),
            seating.clock(update.setup.clock),
        )
        rules = wrap(" · ".join(filter(None, terms)), width)
        if rules[2:]:
            rules = [rules[0], clip(rules[1], width - 20) + " and more: press ?"]
        if between := [*filter(None, [seating.queue(update.setup)]), *seating.evening(update.setup, width)]:
            notes = between[:3]
        notes = [part for note in notes for part in ([note] if width_of(note) <= width else note.split("  "))]
        gap = int(len(rules) + players + len(notes) + 6 <= felt.height)
        rules = rules[: max(1, felt.height - 4 - players)]
        notes = notes[: max(0, felt.height - 3 - len(rules) - players)]
        height = len(rules) + players + len(notes) + 1 + gap * (2 + bool(notes))
        inside = draw_panel(canvas, felt, width, height, update.table)
        for y, line in enumerate(rules, inside.y):
            canvas.centre(inside, y, line, "panel.dim")
        seats = inside.centred(min(44, width), 1)._replace(y=inside.y + len(rules) + gap)
        for seat in range(players):
            self._draw_seat(canvas, seats._replace(y=seats.y + seat), seat)
        for y, line in enumerate(notes, seats.y + players + gap):
            canvas.centre(inside, y, line, "panel.accent")
        if session.notice:
            lines = wrap(session.notice, width)
            for y, line in enumerate(lines, inside.bottom - len(lines)):
                canvas.centre(inside, y, pad(line, width) if lines[1:] else line, "panel.bad")
        elif self.session.table_actions.may_start:
            label = f"Enter: start with {self._bot} bots" if None in view.players else "Enter: start"
            draw_buttons(canvas, inside, inside.bottom - 1, [(label, False, self._start)])
        elif view.seat is None and not session.table_actions.queued:
            canvas.centre(inside, inside.bottom - 1, "You are watching. Choose a seat.", "panel.dim")
        else:
            canvas.centre(
                inside,
                inside.bottom - 1,
                seating.waiting_to_start(update) if width > 50 else "Waiting for the game to start.",
                "panel.dim",
            )

    def _draw_seat(self, canvas: Canvas, box: Box, seat: int) -> None:
        occupant, mine = self.sitting.view.players[seat], seat == self.sitting.view.seat
        name, view = occupant.name if occupant else "· · ·", self.sitting.view
        notes = f"{wording.team(view, seat):2}{wording.role(view, seat):>9}"
        text = f" {'►' if mine else ' '} {seat + 1}  {pad(name, box.width - 18)}{notes} "
        canvas.text(box.x, box.y, text, "lit" if mine else "plate.strong" if occupant else "plate.dim")
        canvas.on_click(box, partial(self._sit, seat))

    def _sit(self, seat: int) -> None:
        watching = self.sitting.view.seat is None
        update = self.sitting.frame.update
        self.session.send(
            commands.Join(update.setup.code or update.table, seat) if watching else commands.Sit(seat)
        )

    def _shift(self, step: int) -> None:
        view = self.sitting.view
        around = [((view.seat or 0) + step * n) % view.rules.players for n in range(1, view.rules.players)]
        free = [seat for seat in around if (each := view.players[seat]) is None or each.kind == "house"]
        if free:
            self._sit(free[0])

    def _start(self) -> None:
        self.session.send(commands.Start(self._bot))

    def _next_level(self) -> None:
        self._level += 1

    def actions(self) -> list[Action]:
        own = [Action("down", "seat", partial(self._shift, 1)), Action("up", "", partial(self._shift, -1))]
        own += [
            Action(str(seat + 1), "", partial(self._sit, seat))
            for seat in range(self.sitting.view.rules.players)
        ]
        if self.session.table_actions.may_start:
            own += [Action("enter", "start", self._start), Action("b", "level", self._next_level)]
            own.append(Action("e", "change", lambda: self.desk.open(ChangeForm(self.desk))))
        return own + table_keys(self.desk) + common_actions(self.desk)


class Dealing(Screen):
    """For the moment before a game alone."""

    def draw(self, canvas: Canvas, box: Box) -> None:
        canvas.fill(box, "felt")
        canvas.centre(box, box.y + box.height // 2, self.session.notice or "Dealing…", "felt.dim")

    def actions(self) -> list[Action]:
        return [way_out(self.desk)]
