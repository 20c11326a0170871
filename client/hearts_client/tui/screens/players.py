"""What a server says of its players: the leaderboard, anyone's profile, and our own devices."""

from functools import partial
from typing import Any, get_args

from attrs import evolve

from hearts_client.actions import lobby
from hearts_client.text import players
from hearts_client.text.columns import pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.screens.reader import Reader
from hearts_client.tui.widgets import draw_panel, draw_scroll_marks, panel_width, wrapped
from hearts_protocol.wire import commands
from hearts_protocol.wire.players import Devices, Profile, Standings

_WIDTH = players.FULL_WIDTH
_DEVICES_WIDTH = 66
_HOW_TO_LINK = (
    "To be one player on two devices, get a code on the one that has your name, and enter it on the other. "
    "An SSH key is a device too."
)


class LeaderboardDialog(Screen):
    def __init__(self, stack: DialogStack, asked: commands.Leaderboard) -> None:
        super().__init__(stack)
        self._asked = asked
        self._board: Standings | None = None
        self._ask()

    def _ask(self, page: int = 0, **changes: Any) -> None:
        self._asked = evolve(self._asked, page=page, **changes)
        self._row = 0
        self.session.requests.ask(self._asked, Standings, self._take)

    def _take(self, board: Standings) -> None:
        self._board = board

    def draw(self, canvas: Canvas, box: Box) -> None:
        board = self._board
        if board is None:
            inside = draw_panel(canvas, box, _DEVICES_WIDTH, 2, "Leaderboard")
            canvas.paragraph(inside, self.session.notices.reply or "Asking the server…", "panel.dim")
            return
        width = panel_width(canvas, _WIDTH)
        shown = players.shown(board)
        heading, *rows = players.leaderboard(board, width) if shown else [""]
        reply = self.session.notices.reply
        texts = [players.nobody(board)] if not shown else [reply] if reply else players.notes(board)
        notes = [line for text in texts for line in wrap(text, width)][: max(2, box.height - 3 - len(rows))]
        title = players.title(board) + (f", page {board.page + 1}" if board.page or board.more else "")
        width = max(width_of(each) for each in (heading, *notes, title + " " * 6))
        inside = draw_panel(canvas, box, width, bool(rows) + len(rows) + len(notes), title)
        canvas.text(inside.x, inside.y, heading, "panel.dim")
        room = inside._replace(y=inside.y + 1, height=inside.height - 1 - len(notes))
        top = max(0, self._row - room.height + 1)
        for number, text in enumerate(rows[top : top + room.height], top):
            line = room._replace(y=room.y + number - top, height=1)
            is_lit = number == self._row
            style = "lit" if is_lit else "panel.accent" if shown[number] == board.you else "panel"
            canvas.text(
                line.x, line.y, pad("►" + text[1:] if is_lit and text[0] == " " else text, line.width), style
            )
            canvas.on_click(line, partial(self._open_profile, number))
        if rows:
            draw_scroll_marks(canvas, room, top, len(rows))
        for y, note in enumerate(notes, inside.bottom - len(notes)):
            canvas.text(inside.x, y, note, "panel.dim")

    def _open_profile(self, row: int) -> None:
        self._row = row
        board = self._board
        for each in players.shown(board)[row : row + 1] if board else ():
            name = None if board and each == board.you else each.name
            self.stack.show(commands.Profile(name, self._asked.period))

    def _move(self, step: int, rows: int) -> None:
        self._row = (self._row + step) % rows

    def bindings(self) -> list[Binding]:
        board = self._board
        if board is None:
            return self.closing_keys(lobby.leaders)
        own = []
        if rows := len(players.shown(board)):
            own += [
                Binding("down", "choose", partial(self._move, 1, rows)),
                Binding("up", "", partial(self._move, -1, rows)),
                Binding("enter", "profile", partial(self._open_profile, self._row)),
            ]
        if board.page or board.more:
            own += [
                Binding("right", "page", partial(self._ask, page=board.page + board.more)),
                Binding("left", "", partial(self._ask, page=max(0, board.page - 1))),
            ]
        who = _after(board.who, list(get_args(commands.Who)))
        period = _after(self._asked.period, list(players.PERIODS))
        whom = "everyone" if who == "all" else who
        when = players.PERIODS[period]
        return [
            *own,
            Binding(" ", whom, partial(self._ask, who=who), f"Show {whom}"),
            Binding("tab", when, partial(self._ask, period=period), f"Show {when}"),
            *self.closing_keys(lobby.leaders),
        ]


def _after(word: str, words: list[str]) -> str:
    """Return the next of the words, going round in a circle."""
    return words[(words.index(word) + 1) % len(words)] if word in words else words[0]


class ProfileDialog(Reader):
    def __init__(self, stack: DialogStack, asked: commands.Profile) -> None:
        super().__init__(stack)
        self._profile: Profile | None = None
        self.session.requests.ask(asked, Profile, self._take)

    def _take(self, profile: Profile) -> None:
        self._profile = profile

    def draw(self, canvas: Canvas, box: Box) -> None:
        width = panel_width(canvas, _WIDTH)
        found = self._profile
        lines = wrapped([("panel", self.session.notices.reply)], width)
        if found:
            rivals = ["", *players.rivals(found)] if found.rivals else []
            lines = wrapped((("panel", each) for each in players.profile(found)), width)
            lines += [("panel.accent", line) for line in players.trend(found, width)]
            lines += wrapped((("panel", each) for each in rivals), width)
        self.draw_page(canvas, box, _WIDTH, "Profile", [[line] for line in lines])


class DevicesDialog(Reader):
    def __init__(self, stack: DialogStack, asked: commands.Command) -> None:
        super().__init__(stack)
        self._devices: Devices | None = None
        self.session.requests.ask(asked, Devices, self._take)

    def _take(self, devices: Devices) -> None:
        self._devices = devices

    def draw(self, canvas: Canvas, box: Box) -> None:
        found = self._devices
        reply = self.session.notices.reply
        parts = [("panel.bad", reply)] if reply else []
        if found and found.code:
            how = "On the other device, choose Link this device in the lobby's menu."
            parts += [("panel.accent", players.link_code(found)), ("panel", how)]
        elif found:
            parts += [("panel.accent", players.whose_devices(found))]
            parts += [("panel", line) for line in players.device_lines(found)]
            parts += [("panel", ""), ("panel.dim", _HOW_TO_LINK)]
        rows = [[line] for line in wrapped(parts, panel_width(canvas, _DEVICES_WIDTH))]
        self.draw_page(canvas, box, _DEVICES_WIDTH, "Your devices", rows)

    def bindings(self) -> list[Binding]:
        actions = lobby.get_link_code, lobby.enter_link_code, lobby.revoke
        own = [
            Binding("", "", partial(self.stack.start, each), each.describe(self.session)) for each in actions
        ]
        return own + super().bindings()
