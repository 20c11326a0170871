"""Pieces that several screens draw. Each has a tighter form for a small window."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from hearts_client.text.columns import clip, pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.screen import MENU_KEYS, Binding, key_name

_ARROWS = {"right": "←→", "down": "↑↓"}  # At the foot, each of these stands for a pair of keys.
_OBVIOUS = (*_ARROWS, "escape")
_OPPOSITES = {"right": "left", "down": "up"}

# A button is its label, whether it has the cursor, and what it does.
Button = tuple[str, bool, Callable[[], None]]


def panel_width(canvas: Canvas, wanted: int) -> int:
    """Return the width that the inside of a panel will have."""
    return min(wanted, canvas.box.width - 2 * _margin(canvas))


def _margin(canvas: Canvas) -> int:
    return 3 if canvas.box.width >= 80 else 2


def draw_panel(canvas: Canvas, within: Box, width: int, height: int, title: str) -> Box:
    """Draw a framed panel in the middle of a region. Return its inside, of at most `width` by `height`."""
    dx = _margin(canvas)
    dy = 1 if canvas.small and height + 4 > within.height else 2
    box = within.centred(min(width + 2 * dx, within.width), min(height + 2 * dy, within.height))
    canvas.fill(box, "panel")
    canvas.frame(box, "panel.dim")
    canvas.centre(box.inset(2, 0), box.y, f" {title} ", "panel.accent")
    return box.inset(dx, dy)


def draw_title_bar(canvas: Canvas, box: Box, title: str, facts: Sequence[str] = ()) -> Box:
    """Draw the bar, and return what is left below. In a narrow window the later facts get a second row."""
    narrow = box.width < 80 and facts[1:] and width_of(title + " │ ".join(facts)) + 6 > box.width
    rows = 2 if narrow else 1
    right = clip(" │ ".join(facts[:1] if narrow else facts), box.width - 14)
    canvas.fill(box._replace(height=rows), "bar")
    canvas.text(box.right - width_of(right) - 1, box.y, right, "bar")
    canvas.spans(
        box.x + 1, box.y, [("bar.bad", "♥ "), ("bar.strong", clip(title, box.width - width_of(right) - 6))]
    )
    if narrow:
        canvas.centre(box, box.y + 1, " │ ".join(facts[1:]), "bar")
    return Box(box.x, box.y + rows, box.width, box.height - rows)


def draw_room(canvas: Canvas, box: Box, title: str, facts: Sequence[str]) -> tuple[Box, Box]:
    """Draw a title bar, bare felt, and one line under that. Return the felt and the line."""
    below = draw_title_bar(canvas, box, title, facts)
    felt = below._replace(height=below.height - 1)
    foot = below._replace(y=below.bottom - 1, height=1)
    canvas.fill(felt, "felt")
    canvas.fill(foot, "page")
    return felt, foot


def draw_banner(canvas: Canvas, text: str) -> None:
    """Draw text over the top of the window, in as many rows as it needs."""
    for y, line in enumerate(wrap(text, canvas.box.width - 2) if text else ()):
        canvas.text(0, y, pad(f" {line}", canvas.box.width), "lit")


def wrapped(paragraphs: Iterable[Span], width: int) -> list[Span]:
    return [(style, line) for style, text in paragraphs for line in wrap(text, width)]


def button_rows(buttons: Sequence[Button], width: int) -> list[Sequence[Button]]:
    """Split buttons into as few rows as they fit in, and make those as even as can be."""
    for rows in range(1, len(buttons)):
        each = -(-len(buttons) // rows)
        split = [buttons[at : at + each] for at in range(0, len(buttons), each)]
        if all(sum(width_of(label) + 5 for label, _, _ in row) - 1 <= width for row in split):
            return split
    return [[button] for button in buttons]


def draw_buttons(canvas: Canvas, box: Box, y: int, buttons: Sequence[Button]) -> int:
    """Draw buttons in the middle of a region, and return how many rows they took."""
    for down, row in enumerate(rows := button_rows(buttons, box.width)):
        labels = [(clip(label, box.width - 4), lit) for label, lit, _ in row]
        texts = [f"► {label} ◄" if lit else f"[ {label} ]" for label, lit in labels]
        gap = "   " if width_of("   ".join(texts)) <= box.width else " "
        x = box.x + (box.width - width_of(gap.join(texts))) // 2
        for text, (_, lit, act) in zip(texts, row, strict=True):
            end = canvas.text(x, y + down, text, "lit" if lit else "plate.strong")
            canvas.on_click(Box(x, y + down, end - x, 1), act)
            x = end + len(gap)
    return len(rows)


def draw_rules_line(canvas: Canvas, box: Box, briefs: Sequence[str]) -> None:
    """Draw the rules in force or, if they are too many, as many as fit and where to find the rest."""
    for shown in range(len(briefs), -1, -1):
        rest = [f"{len(briefs) - shown} more in ?"] if shown < len(briefs) else []
        text = " · ".join([*briefs[:shown], *rest]) or "standard rules"
        if width_of(text) <= box.width - 2:
            canvas.text(box.x + 1, box.y, text, "felt.dim")
            return


def draw_scroll_marks(
    canvas: Canvas,
    box: Box,
    top: int,
    rows: int,
    surface: str = "panel",
    turn: Callable[[int], None] | None = None,
) -> None:
    """Mark the ends of a list at which there is more. Touching a mark calls `turn` with its direction."""
    x = box.right + _margin(canvas) - 2
    marks = (top > 0, box.y, "▲", -1), (top + box.height < rows, box.bottom - 1, "▼", 1)
    for _, y, mark, direction in filter(lambda each: each[0], marks):
        canvas.text(x, y, mark, f"{surface}.accent")
        if turn:
            canvas.on_click(Box(x, y, 2, 1), partial(turn, direction))


def draw_footer(canvas: Canvas, box: Box, bindings: Sequence[Binding]) -> None:
    """List the keys that have labels. Each can be touched, and so can each of a pair of arrows.

    To fit, it leaves out the last letters, which the menu also has, and then labels: first those
    of the keys that everyone knows.
    """
    canvas.fill(box, "bar")
    by_key = {each.key: each for each in bindings}
    names = {each.key: _ARROWS.get(each.key) or key_name(each.key) for each in bindings}
    labels = {each.key: f" {each.label}" for each in bindings if each.label}

    def is_too_wide() -> bool:
        return sum(len(names[key]) + len(label) + 2 for key, label in labels.items()) > box.width + 1

    letters = [
        key for key, label in labels.items() if len(key) == 1 and key not in MENU_KEYS and "●" not in label
    ]
    for key in reversed(letters):
        if is_too_wide():
            del labels[key]
    for key in sorted((key for key in reversed(labels) if len(key) > 1), key=lambda key: key not in _OBVIOUS):
        if is_too_wide():
            labels[key] = ""
    x = box.x + 1
    for key, label in labels.items():
        end = canvas.spans(
            x, box.y, [("bar.accent", names[key]), ("bar.bad" if "●" in label else "bar", label)]
        )
        canvas.on_click(Box(x, box.y, end - x + 1, 1), by_key[key].act)
        if opposite := by_key.get(_OPPOSITES.get(key, "")):
            canvas.on_click(Box(x - 1, box.y, 2, 1), opposite.act)
        x = end + 2
