"""Pieces that several screens draw."""

from collections.abc import Callable, Iterable, Sequence

from hearts_client.text.columns import clip, width_of
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action

_KEY_NAMES = {"enter": "Enter", "escape": "Esc", " ": "Space", "right": "←→", "down": "↑↓"}


def draw_panel(canvas: Canvas, within: Box, width: int, height: int, title: str) -> Box:
    """A framed panel in the middle of a region. Returns its inside, which is at most `width` by `height`."""
    box = within.centred(min(width + 6, within.width), min(height + 4, within.height))
    draw_frame(canvas, box, title)
    return box.inset(3, 2)


def draw_frame(canvas: Canvas, box: Box, title: str) -> None:
    canvas.fill(box, "panel")
    canvas.frame(box, "panel.dim")
    canvas.centre(box.inset(2, 0), box.y, f" {title} ", "panel.accent")


def draw_title_bar(canvas: Canvas, box: Box, title: str, facts: Iterable[str] = ()) -> None:
    canvas.fill(box._replace(height=1), "bar")
    right = " │ ".join(facts)
    canvas.text(box.right - width_of(right) - 1, box.y, right, "bar")
    canvas.spans(
        box.x + 1, box.y, [("bar.bad", "♥ "), ("bar.strong", clip(title, box.width - width_of(right) - 6))]
    )


def draw_buttons(
    canvas: Canvas, box: Box, y: int, buttons: Sequence[tuple[str, bool, Callable[[], None]]]
) -> None:
    """A centred row; each button is its label, whether it has the cursor, and what it does."""
    texts = [f"► {label} ◄" if lit else f"[ {label} ]" for label, lit, _ in buttons]
    x = box.x + (box.width - width_of("   ".join(texts))) // 2
    for text, (_, lit, act) in zip(texts, buttons, strict=True):
        end = canvas.text(x, y, text, "lit" if lit else "plate.strong")
        canvas.on_click(Box(x, y, end - x, 1), act)
        x = end + 3


def draw_rules_line(canvas: Canvas, box: Box, briefs: Sequence[str]) -> None:
    """The rules in force or, if they are too many, as many as fit and where to find the rest."""
    for shown in range(len(briefs), -1, -1):
        rest = [f"{len(briefs) - shown} more in ?"] if shown < len(briefs) else []
        text = " · ".join([*briefs[:shown], *rest]) or "standard rules"
        if width_of(text) <= box.width - 2:
            canvas.text(box.x + 1, box.y, text, "felt.dim")
            return


def draw_scroll_marks(canvas: Canvas, box: Box, top: int, rows: int, surface: str = "panel") -> None:
    if top > 0:
        canvas.text(box.right + 1, box.y, "▲", f"{surface}.accent")
    if top + box.height < rows:
        canvas.text(box.right + 1, box.bottom - 1, "▼", f"{surface}.accent")


def draw_footer(canvas: Canvas, box: Box, actions: Iterable[Action]) -> None:
    canvas.fill(box, "bar")
    listed = [(_KEY_NAMES.get(action.key, action.key), action) for action in actions if action.label]
    while sum(len(key) + len(action.label) + 3 for key, action in listed) > box.width + 1:
        del listed[-2]  # The last is the way out, and help has them all.
    x = box.x + 1
    for key, action in listed:
        end = canvas.spans(x, box.y, [("bar.accent", key), ("bar", f" {action.label}")])
        canvas.on_click(Box(x, box.y, end - x, 1), action.act)
        x = end + 2
