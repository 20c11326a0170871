"""Every way to reach the host's server, and a QR code for a phone's SSH app."""

from functools import lru_cache, partial

from hearts_client.actions import general
from hearts_client.text.columns import wrap
from hearts_client.text.invitation import Invitation
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.widgets import draw_title_bar
from hearts_protocol.wire.address import TO_BE_FILLED_IN

_COPIED = "Copied, if your terminal allows it. If not, hold Shift or Fn and drag across the line."


def invitation_rows(invitation: Invitation, width: int, most: int) -> list[Span]:
    """Return the line to send, under any news of the router. They need the window's width, with no frame."""
    whole = invitation.line if len(invitation.line) <= width else invitation.link
    line = [("felt.strong", whole[at : at + width]) for at in range(0, len(whole), width)]
    is_ready_but_bare = whole != invitation.line and TO_BE_FILLED_IN not in whole
    label = "Friends paste this after hearts join:" if is_ready_but_bare else invitation.caption
    caption = [("felt.dim", label)] if whole else []
    in_brief = invitation.news and f"{invitation.news.partition('. ')[0].rstrip('.')}. Press @ for more."
    news, brief = (
        [("felt.accent", row) for row in wrap(text, width - 2) if row] for text in (invitation.news, in_brief)
    )
    # Part of the line would be of no use, so it is shown whole or not at all.
    choices = news + caption + line, brief + caption + line, brief + line, brief[:most]
    return next(rows for rows in choices if len(rows) <= most)


def draw_invitation(canvas: Canvas, felt: Box, invitation: Invitation, most: int) -> Box:
    """Draw the invitation at the foot of the felt, in at most `most` rows. Return what is left above."""
    rows = invitation_rows(invitation, felt.width, max(0, most))
    for y, (style, line) in enumerate(rows, felt.bottom - len(rows)):
        canvas.centre(felt, y, line, style)
    return felt._replace(height=felt.height - len(rows))


class InvitationScreen(Screen):
    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._page = 0  # Page 0 has the words, and each later one has the QR code of an address.
        self._copied = ""

    def draw(self, canvas: Canvas, box: Box) -> None:
        assert self.session.invitation
        invitation = self.session.invitation
        if 0 < self._page <= len(invitation.hosts):
            _draw_code(canvas, box, invitation.ssh_link(invitation.hosts[self._page - 1]))
            return
        felt = draw_title_bar(canvas, box, "Invite")
        canvas.fill(felt, "felt")
        canvas.on_click(felt, self._copy)
        to_send = invitation_rows(invitation, felt.width, felt.height)
        if self._copied and self._copied == invitation.line:
            to_send += [("felt.accent", line) for line in wrap(_COPIED, felt.width - 2)]
        parts = _rows_of(invitation.ways, felt.width), to_send, _rows_of(invitation.further_ways, felt.width)
        gap = [("felt", "")] * (sum(map(len, parts)) + 2 <= felt.height)
        rows = [row for part in parts if part for row in (*gap, *part)][len(gap) :][: felt.height]
        for y, (style, line) in enumerate(rows, felt.centred(felt.width, len(rows)).y):
            canvas.centre(felt, y, line, style)

    def _copy(self) -> None:
        assert self.session.invitation
        self._copied = self.session.invitation.line
        self.stack.copy(self._copied)

    def _turn(self, step: int, pages: int) -> None:
        self._page = (self._page + step) % pages

    def bindings(self) -> list[Binding]:
        invitation = self.session.invitation
        assert invitation
        own = [Binding("enter", "copy the line", self._copy)] if invitation.line and not self._page else []
        if invitation.ssh_port is not None:
            pages = len(invitation.hosts) + 1
            own.append(Binding("right", "next" if self._page else "QR code", partial(self._turn, 1, pages)))
            own.append(Binding("left", "", partial(self._turn, -1, pages)))
        return own + self.closing_keys(general.invite)


def _rows_of(ways: list[str], width: int) -> list[Span]:
    """Give rows of their own to each way's words and to what is typed. Two spaces come between those."""
    return [
        (style, line)
        for way in ways
        for style, text in zip(("felt.dim", "felt.strong"), way.split("  ", 1), strict=True)
        for line in wrap(text, width - 2)
    ]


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
    """Return a QR code, with two of its rows to a line. The light parts are drawn, so it needs no colour."""
    import segno  # It comes with the ssh extra.

    dark = [list(row) for row in segno.make_qr(link, error="l").matrix_iter(border=border)]
    halves = zip(dark[::2], [*dark[1::2], [0] * len(dark)], strict=False)
    return ["".join("█▀▄ "[2 * top + bottom] for top, bottom in zip(*pair, strict=True)) for pair in halves]
