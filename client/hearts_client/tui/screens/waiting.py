"""A table whose seats are filling up."""

from functools import partial

from hearts_client.actions import table as table_actions
from hearts_client.text import seating, wording
from hearts_client.text.columns import clip, pad, width_of, wrap
from hearts_client.text.invitation import ways_to
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.chat import draw_lines
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.screens.invitation import draw_invitation
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_title_bar, panel_width

_WIDTH = 62
_CHAT_ROWS = 3
_BESIDE_SEATS = 4  # The panel needs this many rows for its frame, its rules and its button.


class WaitingRoom(Screen):
    offers_actions = True

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._level = 0

    @property
    def _bot(self) -> str:
        """The house bot that would fill the empty seats."""
        bots = self.session.welcome.bots
        return bots[self._level % len(bots)]

    @property
    def _may_start(self) -> bool:
        return not table_actions.start.why_not(self.session)

    def draw(self, canvas: Canvas, box: Box) -> None:
        session = self.session
        update = self.table.frame.update
        players = update.view.rules.players
        felt = draw_title_bar(canvas, box, session.welcome.server, [session.welcome.name])
        width = panel_width(canvas, _WIDTH)
        chat_rows = 1 if canvas.small else _CHAT_ROWS
        felt = felt._replace(height=felt.height - chat_rows)
        canvas.fill(felt, "felt")
        draw_lines(canvas, Box(box.x + 2, felt.bottom, box.width - 4, chat_rows), session.log.remarks, "page")
        notes = self._notes(width)
        if session.invitation:
            spare = felt.height - players - len(notes) - _BESIDE_SEATS - 3 * (not canvas.small)
            felt = draw_invitation(canvas, felt, session.invitation, spare)
        rules = self._terms(canvas, width)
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
        for y, (style, line) in enumerate(notes, seats.y + players + gap):
            canvas.centre(inside, y, line, style)
        self._draw_last_line(canvas, inside)

    def _terms(self, canvas: Canvas, width: int) -> list[str]:
        update = self.table.frame.update
        rating = seating.rating(update.setup, why=not canvas.small)
        start = "starts when full" if update.setup.autostart and None in update.view.players else ""
        terms = filter(None, (start, rating, update.view.rules.summary(), seating.clock(update.setup.clock)))
        lines = wrap(" · ".join(terms), width)
        return [lines[0], clip(lines[1], width - 20) + " and more: press ?"] if lines[2:] else lines

    def _notes(self, width: int) -> list[Span]:
        """Return the queue and the standings or, before the first game, how others can come."""
        table = self.table
        queue = [("panel.accent", seating.queue(table.setup))] if table.setup.queue else []
        if standings := seating.evening(table.standings, width):
            return [*queue, ("panel.dim", standings[0]), *(("panel", line) for line in standings[1:])]
        ways = ways_to(table.setup.code, self.session.invitation)
        parts = [part for way in ways for part in ([way] if width_of(way) <= width else way.split("  "))]
        return queue or [("panel.accent", part) for part in parts]

    def _draw_last_line(self, canvas: Canvas, inside: Box) -> None:
        table = self.table
        y = inside.bottom - 1
        if reply := self.session.notices.reply:
            lines = wrap(reply, inside.width)
            for row, line in enumerate(lines, inside.bottom - len(lines)):
                canvas.centre(inside, row, pad(line, inside.width) if lines[1:] else line, "panel.bad")
        elif self._may_start:
            label = f"Enter: start with {self._bot} bots" if None in table.view.players else "Enter: start"
            draw_buttons(canvas, inside, y, [(label, False, self._start)])
        elif table.me is None and self.session.welcome.name not in table.setup.queue:
            canvas.centre(inside, y, "You are watching. Choose a seat.", "panel.dim")
        else:
            waiting = seating.waiting_to_start(table.frame.update)
            canvas.centre(
                inside, y, waiting if inside.width > 50 else "Waiting for the game to start.", "panel.dim"
            )

    def _draw_seat(self, canvas: Canvas, box: Box, seat: int) -> None:
        view = self.table.view
        occupant = view.players[seat]
        is_ours = seat == view.seat
        name = pad(occupant.name if occupant else "· · ·", box.width - 18)
        notes = f"{wording.team(view, seat):2}{wording.role(view, seat):>9}"
        text = f" {'►' if is_ours else ' '} {seat + 1}  {name}{notes} "
        canvas.text(box.x, box.y, text, "lit" if is_ours else "plate.strong" if occupant else "plate.dim")
        canvas.on_click(box, partial(self._sit, seat))

    def _sit(self, seat: int) -> None:
        self.stack.perform(table_actions.sit, str(seat + 1))

    def _shift(self, step: int) -> None:
        """Move to the next seat in that direction that has no person in it."""
        view = self.table.view
        around = [
            ((view.seat or 0) + step * n) % view.rules.players for n in range(1, view.rules.players + 1)
        ]
        free = [seat for seat in around if (each := view.players[seat]) is None or each.kind == "house"]
        if free:
            self._sit(free[0])

    def _start(self) -> None:
        self.stack.perform(table_actions.start, self._bot)

    def _change_level(self, step: int) -> None:
        self._level += step

    def bindings(self) -> list[Binding]:
        own = [Binding("down", "seat", partial(self._shift, 1)), Binding("up", "", partial(self._shift, -1))]
        if self._may_start and None in self.table.view.players:
            own.append(Binding("right", "bots", partial(self._change_level, 1)))
            own.append(Binding("left", "", partial(self._change_level, -1)))
        return [*own, Binding("enter", "start", self._start)] if self._may_start else own


class DealingScreen(Screen):
    """This is shown for the moment before a game alone."""

    def draw(self, canvas: Canvas, box: Box) -> None:
        canvas.fill(box, "felt")
        canvas.centre(box, box.y + box.height // 2, self.session.notices.reply or "Dealing…", "felt.dim")

    def bindings(self) -> list[Binding]:
        return [self.stack.way_out(self)]
