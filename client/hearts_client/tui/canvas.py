"""A grid of styled characters, with regions that can be clicked."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple

from prompt_toolkit.layout.screen import Char
from wcwidth import iter_graphemes

from hearts_client.text.columns import clip, pad, width_of, wrap
from hearts_client.text.glyphs import in_ascii

Span = tuple[str, str]  # A span is the class name of a style, and some text.


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def inset(self, dx: int, dy: int) -> "Box":
        return Box(self.x + dx, self.y + dy, self.width - 2 * dx, self.height - 2 * dy)

    def centred(self, width: int, height: int) -> "Box":
        return Box(self.x + (self.width - width) // 2, self.y + (self.height - height) // 2, width, height)

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


@lru_cache(maxsize=8192)
def _cell(char: str, style: str) -> Char:
    cell = Char(char, f"class:{style}")
    cell.width = width_of(char)  # Its own count would add up the parts of a joined emoji.
    return cell


@lru_cache(maxsize=4096)  # Nearly all of one drawing is also in the next.
def _cells(text: str, style: str, charset: str) -> list[Char]:
    cells: list[Char] = []
    for glyph in iter_graphemes(text):  # A glyph may be a letter with its accents, or a flag.
        width = width_of(glyph)
        for part in (
            pad(in_ascii(glyph, charset)[:width], width) if charset and not glyph.isascii() else [glyph]
        ):
            cells += [_cell(part, style), *[_cell("", style)] * width][: width_of(part)]
    return cells


@lru_cache(maxsize=8192)
def _faded(char: str, style: str) -> Char:
    """Dim one cell. Bare felt stays as it is, which spares repainting most of the window."""
    if style.startswith("class:panel"):  # Scraps of one panel around another would confuse.
        char = " "
    surface = "page" if style.startswith(("class:page", "class:bar.")) or style == "class:bar" else "felt"
    return _cell(char, surface if char == " " else f"{surface}.faint")


class Canvas:
    """One drawing of the window. Whatever falls outside it is dropped."""

    def __init__(self, width: int, height: int, charset: str = "") -> None:
        self.charset = charset
        self.small = width < 80 or height < 24
        self.box = Box(0, 0, width, height)
        self.rows = [[_cell(" ", "page")] * width for _ in range(height)]
        self._targets: list[tuple[Box, Callable[[], None]]] = []

    def fill(self, box: Box, style: str) -> None:
        """Cover a region, and whatever could be clicked in it."""
        left = max(box.x, 0)
        right = min(box.right, self.box.width)
        blanks = [_cell(" ", style)] * (right - left)
        for row in self.rows[max(box.y, 0) : max(box.bottom, 0)]:
            self._overwrite(row, left, blanks)
        self.on_click(box, lambda: None)

    def text(self, x: int, y: int, text: str, style: str) -> int:
        """Write text, and return the column after it."""
        cells = _cells(text, style, self.charset)
        if 0 <= y < self.box.height:
            self._overwrite(self.rows[y], max(x, 0), cells[max(-x, 0) : max(self.box.width - x, 0)])
        return x + len(cells)

    def spans(self, x: int, y: int, spans: Iterable[Span]) -> int:
        for style, text in spans:
            x = self.text(x, y, text, style)
        return x

    def centre(self, box: Box, y: int, text: str, style: str) -> None:
        text = clip(text, box.width)
        self.text(box.x + (box.width - width_of(text)) // 2, y, text, style)

    def paragraph(self, box: Box, text: str, style: str) -> None:
        """Write centred text, in as many of the region's rows as it needs."""
        lines = [text] if width_of(text) <= box.width else wrap(text, box.width)
        for y, line in enumerate([*lines[: box.height - 1], " ".join(lines[box.height - 1 :])], box.y):
            self.centre(box, y, line, style)

    def frame(self, box: Box, style: str, edges: str = "╭╮╰╯─│") -> None:
        top_left, top_right, bottom_left, bottom_right, across, down = tuple(edges)
        self.text(box.x, box.y, top_left + across * (box.width - 2) + top_right, style)
        for y in range(box.y + 1, box.bottom - 1):
            self.text(box.x, y, down, style)
            self.text(box.right - 1, y, down, style)
        self.text(box.x, box.bottom - 1, bottom_left + across * (box.width - 2) + bottom_right, style)

    def stamp(self, box: Box, paint: Callable[..., None], *what: Hashable) -> None:
        """Cover a region with what `paint(canvas, *what)` draws at that size. It is kept for next time."""
        x, start, end = max(box.x, 0), max(-box.x, 0), max(self.box.width - box.x, 0)
        for y, cells in enumerate(_painted(box.width, box.height, self.charset, paint, what), box.y):
            if 0 <= y < len(self.rows):
                self._overwrite(self.rows[y], x, cells[start:end])
        self.on_click(box, lambda: None)

    def fade(self) -> None:
        """Send everything so far into the background."""
        self.rows = [[_faded(cell.char, cell.style) for cell in row] for row in self.rows]

    def on_click(self, box: Box, act: Callable[[], None]) -> None:
        self._targets.append((box, act))

    def click(self, x: int, y: int) -> None:
        """Act on a click. Of the regions at that place, the one that was drawn last gets it."""
        for box, act in reversed(self._targets):
            if box.holds(x, y):
                return act()
        return None

    @staticmethod
    def _overwrite(row: list[Char], x: int, cells: list[Char]) -> None:
        if not cells:
            return
        # Half of a wide character would push the rest of the row out of line.
        end = x + len(cells)
        if x > 0 and not row[x].char:
            row[x - 1] = Char(" ", row[x].style)
        if end < len(row) and not row[end].char:
            row[end] = Char(" ", row[end].style)
        row[x:end] = cells


@lru_cache(maxsize=1024)
def _painted(
    width: int, height: int, charset: str, paint: Callable[..., None], what: tuple[Hashable, ...]
) -> list[list[Char]]:
    canvas = Canvas(width, height, charset)
    paint(canvas, *what)
    return canvas.rows
