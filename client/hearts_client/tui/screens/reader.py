"""Dialogs that only show something: the rules, the scores, the last trick, and what has been said."""

from collections.abc import Sequence
from functools import partial

from hearts_client.actions import chat, game, general, practice
from hearts_client.actions import table as table_actions
from hearts_client.actions.action import Action
from hearts_client.history.deals import Practice
from hearts_client.text import explain, seating, wording
from hearts_client.text.columns import pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.cards import Look, draw_card
from hearts_client.tui.chat import rows_of
from hearts_client.tui.layout import MEDIUM, TINY
from hearts_client.tui.scores import sheet_rows
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_scroll_marks, panel_width, wrapped
from hearts_protocol.game.rules import Rules

_WIDTH = 72
_THE_END = 100_000  # A reader that starts this far down shows its last rows.


class Reader(Screen):
    """A dialog of rows that scroll."""

    opened_by: Action | None = None  # That action's key closes it again.

    def __init__(self, stack: DialogStack, top: int = 0) -> None:
        super().__init__(stack)
        self._top = top
        self._can_scroll = True

    def draw_rows(self, canvas: Canvas, box: Box, rows: list[list[Span]]) -> None:
        self._top = max(0, min(self._top, len(rows) - box.height))
        for y, spans in enumerate(rows[self._top : self._top + box.height], box.y):
            canvas.spans(box.x, y, spans)
        draw_scroll_marks(
            canvas, box, self._top, len(rows), turn=lambda way: self._scroll(way * (box.height - 1))
        )
        self._can_scroll = len(rows) > box.height

    def draw_page(self, canvas: Canvas, box: Box, width: int, title: str, rows: list[list[Span]]) -> None:
        self.draw_rows(canvas, draw_panel(canvas, box, width, len(rows), title), rows)

    def _scroll(self, rows: int) -> None:
        self._top += rows

    def bindings(self) -> list[Binding]:
        steps = {"down": 3, "up": -3, "pagedown": 10, "pageup": -10}
        scrolling = [
            Binding(key, "scroll" if key == "down" and self._can_scroll else "", partial(self._scroll, rows))
            for key, rows in steps.items()
        ]
        return [*scrolling, *self.closing_keys(self.opened_by)]


class HelpDialog(Reader):
    opened_by = general.rules

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        table = self.session.table
        board = self.session.tournament.board
        rules = table.view.rules if table else board.bill.rules if board else Rules()
        self._pages = ({"Tournament": explain.TOURNAMENT} if board else {}) | explain.pages(rules)
        self._page = 0

    def draw(self, canvas: Canvas, box: Box) -> None:
        pages = [_entry_rows(entries, panel_width(canvas, _WIDTH)) for entries in self._pages.values()]
        inside = draw_panel(canvas, box, _WIDTH, 2 + max(map(len, pages)), "How to play")
        tabs = [(title, n == self._page, partial(self._turn_to, n)) for n, title in enumerate(self._pages)]
        top = draw_buttons(canvas, inside, inside.y, tabs) + 1
        self.draw_rows(
            canvas, inside._replace(y=inside.y + top, height=inside.height - top), pages[self._page]
        )

    def _turn_to(self, page: int) -> None:
        self._page = page % len(self._pages)
        self._top = 0

    def bindings(self) -> list[Binding]:
        turns = {"right": 1, "tab": 1, "left": -1}
        pages = [
            Binding(key, "page" if key == "right" else "", partial(self._turn_to, self._page + step))
            for key, step in turns.items()
        ]
        return pages + super().bindings()


def _entry_rows(entries: list[explain.Entry], width: int) -> list[list[Span]]:
    """Set each heading beside its text or, in a narrow window, on a row of its own."""
    is_beside = width > _WIDTH * 3 // 4
    margin = max(len(heading) for heading, _ in entries) + 2 if is_beside else 1
    rows: list[list[Span]] = []
    for heading, text in entries:
        rows += [] if is_beside else [[("panel.accent", heading)]]
        for number, line in enumerate(wrap(text, width - margin)):
            lead = heading if is_beside and number == 0 else ""
            rows.append([("panel.accent", pad(lead, margin)), ("panel", line)])
    return rows


class ScoreSheetDialog(Reader):
    is_about_the_game = True
    opened_by = game.scores

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack, _THE_END)

    def draw(self, canvas: Canvas, box: Box) -> None:
        names, *rows = sheet_rows(self.table.view, panel_width(canvas, _WIDTH), "panel")
        if any(line.moon is not None for line in self.table.view.sheet):
            rows += [[], [("panel.dim", "* shot the moon")]]
        inside = draw_panel(canvas, box, len(rows[0][0][1]), len(rows) + 1, "Score sheet")
        canvas.spans(inside.x, inside.y, names)
        self.draw_rows(canvas, inside._replace(y=inside.y + 1, height=inside.height - 1), rows)


class EveningDialog(Reader):
    opened_by = table_actions.evening

    def draw(self, canvas: Canvas, box: Box) -> None:
        standings = self.table.standings
        heading, *lines = seating.evening(standings, panel_width(canvas, _WIDTH))
        rows = [
            [("panel.accent" if each.name == self.session.welcome.name else "panel", line)]
            for each, line in zip(standings, lines, strict=True)
        ]
        self.draw_page(
            canvas, box, width_of(heading), "This table's games", [[("panel.dim", heading)], *rows]
        )


class ChatDialog(Reader):
    opened_by = chat.messages

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack, _THE_END)
        self._first_unread = next(iter(self.session.log.unread), None)

    def draw(self, canvas: Canvas, box: Box) -> None:
        width = panel_width(canvas, _WIDTH - 10)
        rows: list[list[Span]] = []
        for line in self.session.log.remarks:
            if line is self._first_unread:
                rows.append([("panel.bad", " unread ".center(width, "─"))])
            rows += rows_of([line], width, "panel")
        self.session.log.mark_read()
        self.draw_page(canvas, box, width, "What was said", rows)

    def bindings(self) -> list[Binding]:
        return [self.stack.binding(chat.say, chat.say.keys[0], "chat"), *super().bindings()]


class LastTrickDialog(Screen):
    is_about_the_game = True

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._trick = wording.last_trick(self.table.view)

    def draw(self, canvas: Canvas, box: Box) -> None:
        view = self.table.view
        trick = self._trick
        column = min(MEDIUM.width + 4, panel_width(canvas, _WIDTH) // len(trick.cards))
        size = MEDIUM if column > MEDIUM.width else TINY
        inside = draw_panel(canvas, box, max(44, column * len(trick.cards)), size.height + 3, "Last trick")
        row = inside.centred(column * len(trick.cards), inside.height)
        for turn, (seat, card) in enumerate(trick.plays(view.rules.players)):
            place = Box(row.x + turn * column, row.y, column - 1, 1)
            has_won = seat == trick.winner
            spot = size.at(place.x + (column - size.width) // 2, place.y)
            draw_card(canvas, spot, card, Look.CHOSEN if has_won else Look.PLAIN, led=turn == 0)
            canvas.centre(
                place, spot.bottom, wording.name_of(view, seat), "panel.accent" if has_won else "panel"
            )
        canvas.centre(inside, inside.bottom - 1, wording.taken(view, trick), "panel.dim")

    def bindings(self) -> list[Binding]:
        return self.closing_keys(game.last)


class TextDialog(Reader):
    def __init__(self, stack: DialogStack, title: str, paragraphs: Sequence[Span], opened_by: Action) -> None:
        super().__init__(stack)
        self.opened_by = opened_by
        self._title = title
        self._paragraphs = paragraphs

    def draw(self, canvas: Canvas, box: Box) -> None:
        width = panel_width(canvas, _WIDTH - 10)
        self.draw_page(canvas, box, width, self._title, [[line] for line in wrapped(self._paragraphs, width)])


def sharing(stack: DialogStack, hand: Practice) -> TextDialog:
    paragraphs = [
        ("panel", "A friend who types this gets your cards, against the same bots:"),
        ("panel", ""),
        ("panel.accent", stack.session.practice.share(hand)),
        ("panel", ""),
        ("panel.dim", "To select it, hold Shift. It is also printed when you quit."),
    ]
    return TextDialog(stack, "Share this deal", paragraphs, practice.share)
