"""The server's tables, and the talk among those who are not at one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hearts_client.text import seating, tournaments
from hearts_client.text.columns import pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import MEDIUM, TINY, draw_card
from hearts_client.tui.chat import draw_lines
from hearts_client.tui.screen import Action, Desk, Question, Screen
from hearts_client.tui.screens.common import common_actions
from hearts_client.tui.screens.devices import DevicesScreen
from hearts_client.tui.screens.forms import TableForm, TournamentForm
from hearts_client.tui.screens.leaders import Leaders
from hearts_client.tui.widgets import button_rows, draw_buttons, draw_scroll_marks, draw_title_bar
from hearts_protocol.game.cards import cards
from hearts_protocol.text import MAX_PASTE, counted
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Listing
from hearts_protocol.wire.tournaments import Stage, TournamentSummary

_MOST_WIDTH = 100


class _Row(NamedTuple):
    """A table or a tournament."""

    name: str
    state: str
    who: str
    rules: str
    join: str  # the word for sitting down there, if we can
    watch: Callable[[], None]


class Lobby(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._chosen = ""  # by name, since the list changes under the cursor

    @property
    def _listings(self) -> list[_Row]:
        page = self.session.tables
        return [*map(self._of_bill, page.tournaments), *map(self._of_table, page.tables)] if page else []

    def _of_table(self, listing: Listing) -> _Row:
        who, watch = ", ".join(each.name for each in listing.players if each), commands.Watch(listing.table)
        state, join = seating.listing_state(listing), "sit down" if listing.open_seats else ""
        return _Row(
            listing.table, state, who, seating.listing_rules(listing), join, partial(self.session.send, watch)
        )

    def _of_bill(self, bill: TournamentSummary) -> _Row:
        who = f"{bill.organiser}'s tournament, {counted(bill.entrants, 'entrant')}"
        may_enter = bill.stage == Stage.OPEN and bill.organiser != self.session.welcome.name
        look = partial(self.session.following.look_at, bill.tournament)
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
        tables, welcome = self.session.tables, self.session.welcome
        if tables is None:  # Still on our way in.
            return canvas.fill(box, "felt")
        pages = [f"page {tables.page + 1} of {tables.pages}"] if tables.pages > 1 else []
        felt = draw_title_bar(canvas, box, welcome.server, [welcome.name, *pages])
        talk = max(2 if canvas.small else 4, box.height // 5)
        felt = felt._replace(height=felt.height - talk)
        canvas.fill(felt, "felt")
        room = felt.centred(min(felt.width - 4, _MOST_WIDTH), felt.height - 2 + canvas.small)
        ways_in = [(f"{way.key}: {way.label}", False, way.act) for way in self._ways_in()]
        buttons = len(button_rows(ways_in, room.width))
        notice = wrap(self.session.notice, room.width)[:3]
        above = room._replace(height=room.height - buttons - len(notice) - (not canvas.small))
        (self._draw_tables if self._listings else _draw_welcome)(canvas, above)
        for y, line in enumerate(notice, room.bottom - buttons - len(notice)):
            canvas.centre(room, y, line, "felt.bad")
        draw_buttons(canvas, room, room.bottom - buttons, ways_in)
        chat = Box(room.x, felt.bottom, room.width, talk)
        if self.session.journal.remarks:
            return draw_lines(canvas, chat, self.session.journal.remarks, "page")
        canvas.text(chat.x, chat.bottom - 1, "Press c to talk in the lobby.", "page.dim")
        return None

    def _draw_tables(self, canvas: Canvas, box: Box) -> None:
        fit = (box.height + 1) // 3
        top = max(0, self._row - fit + 1)
        for row, listing in enumerate(self._listings[top : top + fit], top):
            slab, lit = Box(box.x, box.y + 3 * (row - top), box.width, 2), row == self._row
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

    def _ways_in(self) -> list[Action]:
        by_code = Question("The table's code", lambda code: self.session.send(commands.Join(code)), MAX_PASTE)
        return [
            Action("n", "new table", lambda: self.desk.open(TableForm(self.desk))),
            Action("p", "quick play", partial(self.session.send, commands.Join())),
            Action("j", "by code", partial(self.desk.ask, by_code)),
            Action("b", "leaders", lambda: self.desk.open(Leaders(self.desk))),
        ]

    def actions(self) -> list[Action]:
        own = [Action(way.key, "", way.act) for way in self._ways_in()]
        if self._listings and self.session.tables:
            listing, page = self._listings[self._row], self.session.tables.page
            on, back = (
                partial(self.session.send, commands.List(page + step, follow=True)) for step in (1, -1)
            )
            own += [
                Action("down", "choose", partial(self._move, 1)),
                Action("up", "", partial(self._move, -1)),
                Action("enter", listing.join or "watch", partial(self._go, listing)),
                Action("w", "watch" if listing.join else "", listing.watch),
                Action("right", "page" if self.session.tables.pages > 1 else "", on),
                Action("left", "", back),
                Action("pagedown", "", on),
                Action("pageup", "", back),
            ]
        own.append(Action("t", "tournament", lambda: self.desk.open(TournamentForm(self.desk))))
        own.append(Action("d", "devices", lambda: self.desk.open(DevicesScreen(self.desk))))
        return own + common_actions(self.desk)

    def _move(self, step: int) -> None:
        self._chosen = self._listings[(self._row + step) % len(self._listings)].name

    def _go(self, listing: _Row) -> None:
        if listing.join:
            self.session.send(commands.Join(listing.name))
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
