"""Dialogs that only show something: help, the score sheet, the last trick."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from hearts_client.history.deals import Practice
from hearts_client.text import explain, wording
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.cards import MEDIUM, TINY, Look, draw_card
from hearts_client.tui.scores import sheet_rows
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_scroll_marks, panel_width, wrapped
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.tricks import Trick
from hearts_protocol.game.view import View

_WIDTH = 72


class Reader(Screen):
    def __init__(self, desk: Desk, top: int = 0) -> None:
        super().__init__(desk)
        self._top, self._scrolls = top, True

    @abstractmethod
    def draw(self, canvas: Canvas, box: Box) -> None: ...

    def _draw_rows(self, canvas: Canvas, box: Box, rows: list[list[Span]]) -> None:
        self._top = max(0, min(self._top, len(rows) - box.height))
        for y, spans in enumerate(rows[self._top : self._top + box.height], box.y):
            canvas.spans(box.x, y, spans)
        draw_scroll_marks(
            canvas, box, self._top, len(rows), turn=lambda way: self._scroll(way * (box.height - 1))
        )
        self._scrolls = len(rows) > box.height

    def _draw_page(self, canvas: Canvas, box: Box, width: int, title: str, rows: list[list[Span]]) -> None:
        self._draw_rows(canvas, draw_panel(canvas, box, width, len(rows), title), rows)

    def _scroll(self, rows: int) -> None:
        self._top += rows

    def actions(self) -> list[Action]:
        steps = {"down": 3, "up": -3, "pagedown": 10, "pageup": -10}
        scrolling = [
            Action(key, "scroll" if key == "down" and self._scrolls else "", partial(self._scroll, rows))
            for key, rows in steps.items()
        ]
        return [*scrolling, *_closing(self.desk)]


def _closing(desk: Desk) -> list[Action]:
    return [
        Action("escape", "close", desk.close),
        *(Action(key, "", desk.close) for key in ("enter", *"?sl ")),
    ]


class Help(Reader):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        sitting, board = desk.session.sitting, desk.session.following.board
        self._pages = explain.pages(sitting.view.rules if sitting else board.bill.rules if board else Rules())
        self._pages = ({"Tournament": explain.TOURNAMENT} if board else {}) | self._pages
        self._page = 0

    def draw(self, canvas: Canvas, box: Box) -> None:
        pages = [self._rows(entries, panel_width(canvas, _WIDTH)) for entries in self._pages.values()]
        inside = draw_panel(canvas, box, _WIDTH, 2 + max(map(len, pages)), "How to play")
        tabs = [(title, n == self._page, partial(self._turn_to, n)) for n, title in enumerate(self._pages)]
        top = draw_buttons(canvas, inside, inside.y, tabs) + 1
        self._draw_rows(
            canvas, inside._replace(y=inside.y + top, height=inside.height - top), pages[self._page]
        )

    @staticmethod
    def _rows(entries: list[explain.Entry], width: int) -> list[list[Span]]:
        """In a narrow window each heading has a row to itself."""
        beside = width > _WIDTH * 3 // 4
        margin = max(len(heading) for heading, _ in entries) + 2 if beside else 1
        rows: list[list[Span]] = []
        for heading, text in entries:
            rows += [] if beside else [[("panel.accent", heading)]]
            for number, line in enumerate(wrap(text, width - margin)):
                rows.append(
                    [("panel.accent", pad(heading * (beside and not number), margin)), ("panel", line)]
                )
        return rows

    def _turn_to(self, page: int) -> None:
        self._page, self._top = page % len(self._pages), 0

    def actions(self) -> list[Action]:
        turns = {"right": 1, "tab": 1, "left": -1}
        pages = [
            Action(k, "page" if k == "right" else "", partial(self._turn_to, self._page + n))
            for k, n in turns.items()
        ]
        return pages + super().actions()


class ScoreSheet(Reader):
    about_the_game = True

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, top=1000)

    def draw(self, canvas: Canvas, box: Box) -> None:
        names, *rows = sheet_rows(self.sitting.view, panel_width(canvas, _WIDTH), "panel")
        if any(line.moon is not None for line in self.sitting.view.sheet):
            rows += [[], [("panel.dim", "* shot the moon")]]
        inside = draw_panel(canvas, box, len(rows[0][0][1]), len(rows) + 1, "Score sheet")
        canvas.spans(inside.x, inside.y, names)
        self._draw_rows(canvas, inside._replace(y=inside.y + 1, height=inside.height - 1), rows)


class LastTrick(Screen):
    about_the_game = True

    def __init__(self, desk: Desk, trick: Trick) -> None:
        super().__init__(desk)
        self._trick = trick

    def draw(self, canvas: Canvas, box: Box) -> None:
        view, trick = self.sitting.view, self._trick
        column = min(MEDIUM.width + 4, panel_width(canvas, _WIDTH) // len(trick.cards))
        size = MEDIUM if column > MEDIUM.width else TINY
        inside = draw_panel(canvas, box, max(44, column * len(trick.cards)), size.height + 3, "Last trick")
        row = inside.centred(column * len(trick.cards), inside.height)
        for turn, (seat, card) in enumerate(trick.plays(view.rules.players)):
            place, won = Box(row.x + turn * column, row.y, column, 1), seat == trick.winner
            draw_card(
                canvas,
                size.at(place.x + (column - size.width) // 2, place.y),
                card,
                Look.CHOSEN if won else Look.PLAIN,
                turn == 0,
            )
            name = wording.name_of(view, seat)
            canvas.centre(
                place._replace(width=column - 1),
                row.y + size.height,
                name,
                "panel.accent" if won else "panel",
            )
        canvas.centre(inside, inside.bottom - 1, wording.taken(view, trick), "panel.dim")

    def actions(self) -> list[Action]:
        return _closing(self.desk)


class Words(Reader):
    def __init__(self, desk: Desk, title: str, paragraphs: Sequence[Span]) -> None:
        super().__init__(desk)
        self._title, self._paragraphs = title, paragraphs

    def draw(self, canvas: Canvas, box: Box) -> None:
        width = panel_width(canvas, _WIDTH - 10)
        rows = [[line] for line in wrapped(self._paragraphs, width)]
        self._draw_page(canvas, box, width, self._title, rows)


class Tricks(Words):
    def __init__(self, desk: Desk, view: View) -> None:
        super().__init__(desk, "The play so far", [("panel", line) for line in wording.play_so_far(view)])


class Sharing(Words):
    def __init__(self, desk: Desk, practice: Practice) -> None:
        paragraphs = [
            ("panel", "A friend who types this gets your cards, against the same bots:"),
            ("panel", ""),
            ("panel.accent", desk.session.practising.share(practice)),
            ("panel", ""),
            ("panel.dim", "To select it, hold Shift. It is also printed when you quit."),
        ]
        super().__init__(desk, "Share this deal", paragraphs)
