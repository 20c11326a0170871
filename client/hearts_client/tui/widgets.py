"""Pieces that several screens draw. Each closes up in a small window."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from hearts_client.text.columns import clip, pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.screen import Action

MORE = "."  # the key that lists what does not fit at the foot
_KEY_NAMES = {"enter": "Enter", "escape": "Esc", " ": "Space", "right": "←→", "down": "↑↓"}
_OPPOSITES = {"right": "left", "down": "up"}

Button = tuple[str, bool, Callable[[], None]]  # its label, whether it has the cursor, and what it does


def panel_width(canvas: Canvas, wanted: int) -> int:
    """What the inside of a panel will have."""
    return min(wanted, canvas.box.width - 2 * _margin(canvas))


def _margin(canvas: Canvas) -> int:
    return 3 if canvas.box.width >= 80 else 2


def draw_panel(canvas: Canvas, within: Box, width: int, height: int, title: str) -> Box:
    """A framed panel in the middle of a region. Returns its inside, which is at most `width` by `height`."""
    dx, dy = _margin(canvas), 1 if canvas.small and height + 4 > within.height else 2
    box = within.centred(min(width + 2 * dx, within.width), min(height + 2 * dy, within.height))
    draw_frame(canvas, box, title)
    return box.inset(dx, dy)


def draw_frame(canvas: Canvas, box: Box, title: str) -> None:
    canvas.fill(box, "panel")
    canvas.frame(box, "panel.dim")
    canvas.centre(box.inset(2, 0), box.y, f" {title} ", "panel.accent")


def draw_title_bar(canvas: Canvas, box: Box, title: str, facts: Sequence[str] = ()) -> Box:
    """Returns what is left below it. In a narrow window, all but the first fact may go on a second row."""
    narrow = box.width < 80 and facts[1:] and width_of(title + " │ ".join(facts)) + 6 > box.width
    rows, right = 2 if narrow else 1, clip(" │ ".join(facts[:1] if narrow else facts), box.width - 14)
    canvas.fill(box._replace(height=rows), "bar")
    canvas.text(box.right - width_of(right) - 1, box.y, right, "bar")
    canvas.spans(
        box.x + 1, box.y, [("bar.bad", "♥ "), ("bar.strong", clip(title, box.width - width_of(right) - 6))]
    )
    if narrow:
        canvas.centre(box, box.y + 1, " │ ".join(facts[1:]), "bar")
    return Box(box.x, box.y + rows, box.width, box.height - rows)


def draw_room(canvas: Canvas, box: Box, title: str, facts: Sequence[str]) -> tuple[Box, Box]:
    """A title bar, the felt, and one line under it. Returns the last two."""
    below = draw_title_bar(canvas, box, title, facts)
    felt, foot = below._replace(height=below.height - 1), below._replace(y=below.bottom - 1, height=1)
    canvas.fill(felt, "felt")
    canvas.fill(foot, "page")
    return felt, foot


def draw_banner(canvas: Canvas, text: str) -> None:
    """Over the top of the window, in as many rows as it needs."""
    for y, line in enumerate(wrap(text, canvas.box.width - 2) if text else ()):
        canvas.text(0, y, pad(f" {line}", canvas.box.width), "lit")


def wrapped(paragraphs: Iterable[Span], width: int) -> list[Span]:
    return [(style, line) for style, text in paragraphs for line in wrap(text, width)]


def button_rows(buttons: Sequence[Button], width: int) -> list[Sequence[Button]]:
    """As few rows as they fit in, and those as even as can be."""
    for rows in range(1, len(buttons)):
        each = -(-len(buttons) // rows)
        split = [buttons[at : at + each] for at in range(0, len(buttons), each)]
        if all(sum(width_of(label) + 5 for label, _, _ in row) - 1 <= width for row in split):
            return split
    return [[button] for button in buttons]


def draw_buttons(canvas: Canvas, box: Box, y: int, buttons: Sequence[Button]) -> int:
    """Centred, in as many rows as they need, which it returns."""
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
    """The rules in force or, if they are too many, as many as fit and where to find the rest."""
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
    """Touching one has `turn` go a page in that direction."""
    x = box.right + _margin(canvas) - 2
    marks = (top > 0, box.y, "▲", -1), (top + box.height < rows, box.bottom - 1, "▼", 1)
    for _, y, mark, direction in filter(lambda each: each[0], marks):
        canvas.text(x, y, mark, f"{surface}.accent")
        if turn:
            canvas.on_click(Box(x, y, 2, 1), partial(turn, direction))


def draw_footer(canvas: Canvas, box: Box, actions: Sequence[Action], more: Callable[[], None]) -> None:
    """Everything there can be touched, and each of a pair of arrows by itself."""
    canvas.fill(box, "bar")
    by_key = {action.key: action for action in reversed(actions)}
    listed = [
        (_KEY_NAMES.get(action.key, action.key), action)
        for action in actions
        if action.label and not action.seldom
    ]

    def too_wide() -> bool:
        return sum(len(key) + len(action.label) + 3 for key, action in listed) > box.width + 1

    if (too_wide() or (canvas.small and any(each.seldom for each in actions))) and any(
        len(action.key) == 1 for _, action in listed
    ):
        listed.insert(-1, (MORE, Action(MORE, "more", more)))
    for each in [each for each in reversed(listed) if len(each[1].key) == 1 and each[0] != MORE]:
        if too_wide():
            listed.remove(each)
    bare = len(listed)  # With still no room, the later ones go without their labels.
    while (
        bare
        and sum(len(k) + 2 + (len(a.label) + 1) * (n < bare) for n, (k, a) in enumerate(listed))
        > box.width + 1
    ):
        bare -= 1
    x = box.x + 1
    for number, (key, action) in enumerate(listed):
        label = f" {action.label}" if number < bare else ""
        end = canvas.spans(x, box.y, [("bar.accent", key), ("bar", label)])
        canvas.on_click(Box(x, box.y, end - x + 1, 1), action.act)
        if opposite := by_key.get(_OPPOSITES.get(action.key, "")):
            canvas.on_click(Box(x - 1, box.y, 2, 1), opposite.act)
        x = end + 2
