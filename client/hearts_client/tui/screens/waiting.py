"""A table whose seats are filling up."""

from hearts_client.session import wording
from hearts_client.tui.canvas import Box, Canvas, pad, wrap
from hearts_client.tui.screen import Action, Screen
from hearts_client.tui.screens.confirm import quit_actions
from hearts_client.tui.widgets import draw_panel, draw_title_bar
from hearts_protocol import commands

_WIDTH = 56


class WaitingRoom(Screen):
    def draw(self, canvas: Canvas, box: Box) -> None:
        frame = self.session.frame
        canvas.fill(box, "felt")
        draw_title_bar(canvas, box, "Hearts")
        if frame is None:
            return
        view = frame.update.view
        lines = [("panel.dim", line) for line in wrap(wording.rules_in_brief(view.rules), _WIDTH)]
        lines.append(("panel", ""))
        for seat, occupant in enumerate(view.players):
            name = pad(occupant.name if occupant else "empty", 26) + ("you" if seat == view.seat else "")
            lines.append(("panel.strong" if occupant else "panel.dim", f"{seat + 1}  {name}"))
        if self.session.invitation:
            lines += [("panel", ""), ("panel", "The others type:")]
            lines += [("panel.accent", f"  {command}") for command in self.session.invitation]
        lines += [
            ("panel", ""),
            ("panel", self.session.notice or "The game starts when every seat is taken."),
        ]
        inside = draw_panel(canvas, box, _WIDTH, len(lines), frame.update.table)
        for row, (style, text) in enumerate(lines):
            canvas.text(inside.x, inside.y + row, text, style)

    def actions(self) -> list[Action]:
        start = Action("enter", "start with bots", lambda: self.session.send(commands.Start()))
        return [start, *quit_actions(self.desk)]
