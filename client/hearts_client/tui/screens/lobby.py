"""The server's tables, and the talk among those who are not at one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hearts_client.actions import lobby
from hearts_client.text import seating, tournaments
from hearts_client.text.columns import pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import draw_card
from hearts_client.tui.chat import draw_lines
from hearts_client.tui.layout import MEDIUM, TINY
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.widgets import button_rows, draw_buttons, draw_scroll_marks, draw_title_bar
from hearts_protocol.game.cards import cards
from hearts_protocol.text import counted
from hearts_protocol.wire.messages import Listing
from hearts_protocol.wire.tournaments import Stage, TournamentSummary

_MOST_WIDTH = 100
_BUTTONS = {
    lobby.create: "n: new table",
    lobby.quick_play: "quick play",
    lobby.join: "by code",
    lobby.leaders: "b: leaders",
}


class _Row(NamedTuple):
    """A table or a tournament."""

    name: str
    state: str
    who: str
    rules: str
    join: str  # This is the word for sitting down there, or is empty if we cannot.
    watch: Callable[[], None]


class LobbyScreen(Screen):
    offers_actions = True

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._chosen = ""  # The cursor is kept by name, since the list changes under it.

    @property
    def _listings(self) -> list[_Row]:
        page = self.session.lobby.page
        return [*map(self._of_bill, page.tournaments), *map(self._of_table, page.tables)] if page else []

    def _of_table(self, listing: Listing) -> _Row:
        who = ", ".join(each.name for each in listing.players if each)
        join = "sit down" if listing.open_seats else ""
        watch = partial(self.stack.perform, lobby.watch, listing.table)
        return _Row(
            listing.table, seating.listing_state(listing), who, seating.listing_rules(listing), join, watch
        )

    def _of_bill(self, bill: TournamentSummary) -> _Row:
        who = f"{bill.organiser}'s tournament, {counted(bill.entrants, 'entrant')}"
        may_enter = bill.stage == Stage.OPEN and bill.organiser != self.session.welcome.name
        look = partial(self.session.tournament.look_at, bill.tournament)
        return _Row(
            bill.tournament,
            tournaments.progress(bill),
            who,
            tournaments.format_of(bill),
            "enter" if may_enter else "",
            look,
        )

    @property
    def _row(self) -> int:
        return next((row for row, each in enumerate(self._listings) if each.name == self._chosen), 0)

    def draw(self, canvas: Canvas, box: Box) -> None:
        tables = self.session.lobby.page
        welcome = self.session.welcome
        if tables is None:  # We are still on our way in.
            return canvas.fill(box, "felt")
        pages = [f"page {tables.page + 1} of {tables.pages}"] if tables.pages > 1 else []
        felt = draw_title_bar(canvas, box, welcome.server, [welcome.name, *pages])
        talk = max(2 if canvas.small else 4, box.height // 5)
        felt = felt._replace(height=felt.height - talk)
        canvas.fill(felt, "felt")
        room = felt.centred(min(felt.width - 4, _MOST_WIDTH), felt.height - 2 + canvas.small)
        ways_in = [
            (label, False, partial(self.stack.start, action))
            for action, label in _BUTTONS.items()
            if action.is_listed(self.session)
        ]
        buttons = len(button_rows(ways_in, room.width))
        notice = wrap(self.session.notices.reply, room.width)[:3]
        above = room._replace(height=room.height - buttons - len(notice) - (not canvas.small))
        (self._draw_tables if self._listings else _draw_welcome)(canvas, above)
        for y, line in enumerate(notice, room.bottom - buttons - len(notice)):
            canvas.centre(room, y, line, "felt.bad")
        draw_buttons(canvas, room, room.bottom - buttons, ways_in)
        chat = Box(room.x, felt.bottom, room.width, talk)
        if self.session.log.remarks:
            return draw_lines(canvas, chat, self.session.log.remarks, "page")
        canvas.text(chat.x, chat.bottom - 1, "Press c to talk in the lobby.", "page.dim")
        return None

    def _draw_tables(self, canvas: Canvas, box: Box) -> None:
        fit = (box.height + 1) // 3
        top = max(0, self._row - fit + 1)
        for row, listing in enumerate(self._listings[top : top + fit], top):
            slab = Box(box.x, box.y + 3 * (row - top), box.width, 2)
            lit = row == self._row
            strong, plain, dim = ("lit",) * 3 if lit else ("plate.strong", "plate", "plate.dim")
            half = box.width // 2 if box.width > 60 else min(box.width // 2, width_of(listing.name) + 5)
            canvas.fill(slab, "lit" if lit else "plate")
            title = pad(f" {'►' if lit else ' '} {listing.name}", half)
            canvas.spans(slab.x, slab.y, [(strong, title), (plain, pad(listing.state, box.width - half - 1))])
            who = pad(f"   {listing.who}", half - 2) + "  " if box.width > 60 else "   "
            canvas.text(slab.x, slab.y + 1, pad(who + listing.rules, box.width - 1), dim)
            canvas.on_click(slab, partial(self._go, listing))
        draw_scroll_marks(
            canvas, box._replace(height=fit * 3 - 1), top * 3, len(self._listings) * 3 - 1, "felt"
        )

    def bindings(self) -> list[Binding]:
        page = self.session.lobby.page
        if not (page and self._listings):
            return []
        listing = self._listings[self._row]
        on, back = (partial(self.session.lobby.ask_page, page.page + step) for step in (1, -1))
        return [
            Binding("down", "choose", partial(self._move, 1)),
            Binding("up", "", partial(self._move, -1)),
            Binding("enter", listing.join or "watch", partial(self._go, listing)),
            Binding("tab", "watch" if listing.join else "", listing.watch, f"Watch {listing.name}"),
            Binding("right", "page" if page.pages > 1 else "", on),
            Binding("left", "", back),
            Binding("pagedown", "", on),
            Binding("pageup", "", back),
        ]

    def _move(self, step: int) -> None:
        self._chosen = self._listings[(self._row + step) % len(self._listings)].name

    def _go(self, listing: _Row) -> None:
        if listing.join:
            self.stack.perform(lobby.join, listing.name)
        else:
            listing.watch()


def _draw_welcome(canvas: Canvas, box: Box) -> None:
    fan = cards("10H JH QS KH AH")
    size = TINY if canvas.small else MEDIUM
    spot = box.centred(len(fan) * (size.width + 1) - 1, size.height + 4 - (box.height < 7))
    for number, card in enumerate(fan):
        draw_card(canvas, size.at(spot.x + number * (size.width + 1), spot.y + abs(number - 2)), card)
    canvas.centre(
        box,
        spot.bottom - 1,
        "There are no tables yet." + (" Open the first!" if box.width > 40 else ""),
        "felt.strong",
    )
