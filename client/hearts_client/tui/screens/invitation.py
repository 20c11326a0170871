"""Every way to reach the host's server, and a QR code for a phone's SSH app."""

from functools import lru_cache, partial

from hearts_client.text.columns import wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.widgets import draw_panel, panel_width

_WIDTH = 64


class Invitation(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._page = 0  # the words, then a code for each address

    def draw(self, canvas: Canvas, box: Box) -> None:
        assert self.session.invitation
        invitation = self.session.invitation
        if 0 < self._page <= len(invitation.hosts):
            _draw_code(canvas, box, invitation.ssh_link(invitation.hosts[self._page - 1]))
            return
        rows = [
            (style, line)
            for way in invitation.in_full
            for style, text in zip(("panel.dim", "panel.accent"), way.split("  "), strict=True)
            for line in wrap(text, panel_width(canvas, _WIDTH))
        ]
        inside = draw_panel(canvas, box, _WIDTH, len(rows), "Invite")
        for y, (style, line) in enumerate(rows[: inside.height], inside.y):
            canvas.centre(inside, y, line, style)

    def _turn(self, pages: int) -> None:
        self._page = (self._page + 1) % pages

    def actions(self) -> list[Action]:
        invitation, close = self.session.invitation, Action("escape", "close", self.desk.close)
        if not invitation or invitation.ssh_port is None:
            return [close]
        label = "next" if self._page else "QR code for phones"
        return [Action("enter", label, partial(self._turn, len(invitation.hosts) + 1)), close]


def _draw_code(canvas: Canvas, box: Box, link: str) -> None:
    canvas.fill(box, "page")
    sizes = (_code(link, border) for border in (4, 2, 1))
    rows = next((each for each in sizes if len(each) <= box.height and len(each[0]) <= box.width), None)
    if rows is None or canvas.charset:
        why = "The ASCII look cannot draw a QR code." if rows else "The window is too small for a QR code."
        canvas.centre(box, box.y + box.height // 2 - 1, why, "page")
        canvas.centre(box, box.y + box.height // 2, link, "page.accent")
        return
    spot = box.centred(len(rows[0]), min(len(rows) + 1, box.height))
    for y, row in enumerate(rows, spot.y):
        canvas.text(spot.x, y, row, "code")
    if len(rows) < box.height:
        canvas.centre(box, spot.bottom - 1, link, "page.accent")


@lru_cache(maxsize=8)
def _code(link: str, border: int) -> list[str]:
    """Two rows of the code to a line. The light parts are the ones drawn, so it reads with no colours too."""
    import segno  # from the ssh extra

    dark = [list(row) for row in segno.make_qr(link, error="l").matrix_iter(border=border)]
    halves = zip(dark[::2], [*dark[1::2], [0] * len(dark)], strict=False)
    return ["".join("█▀▄ "[2 * top + bottom] for top, bottom in zip(*pair, strict=True)) for pair in halves]
