"""The devices that are this player: linking another, and revoking one."""

from functools import partial

from hearts_client.text import devices
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Question
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.reader import Reader
from hearts_client.tui.widgets import panel_width, wrapped
from hearts_protocol.errors import Failure
from hearts_protocol.text import MAX_PASTE
from hearts_protocol.wire import commands

_WIDTH = 66
_HOW = (
    "To be one player on two devices, get a code on the one that has your name, and enter it on the other. "
    "An SSH key is a device too."
)


class DevicesScreen(Reader):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.session.membership.devices = None
        self.session.send(commands.Devices())

    def draw(self, canvas: Canvas, box: Box) -> None:
        width, found = panel_width(canvas, _WIDTH), self.session.membership.devices
        parts = [("panel.bad", self.session.notice)] if self.session.notice else []
        if found and found.code:
            parts += [("panel.accent", devices.code(found))]
            parts += [("panel", "On the other device, press d in the lobby, and then e.")]
        elif found:
            parts += [("panel.accent", devices.whose(found))]
            parts += [("panel", f"{each.number}. {devices.device(each)}") for each in found.devices]
            parts += [("panel", ""), ("panel.dim", _HOW)]
        rows = [[line] for line in wrapped(parts, width)]
        self._draw_page(canvas, box, _WIDTH, "Your devices", rows)

    def _revoke(self, typed: str) -> None:
        if not typed.strip().isdecimal():
            raise Failure("Type the device's number.")
        revoke = partial(self.session.send, commands.RevokeDevice(int(typed)))
        self.desk.open(Confirm(self.desk, "Revoke", devices.REVOKING, revoke))

    def actions(self) -> list[Action]:
        send, found = self.session.send, self.session.membership.devices
        code = Question("The code", lambda typed: send(commands.LinkDevice(typed)), MAX_PASTE)
        own = [
            Action("g", "get a code", partial(send, commands.LinkDevice())),
            Action("e", "enter one", partial(self.desk.ask, code)),
        ]
        if found and found.devices[1:]:
            own.append(Action("r", "revoke", partial(self.desk.ask, Question("Its number", self._revoke, 6))))
        return own + super().actions()
