"""The moment when someone has shot the moon."""

import math
from random import Random

from hearts_client.tui.canvas import Box, Canvas

_CRATERS = ((-0.35, -0.3, 0.24), (0.35, 0.1, 0.17), (-0.1, 0.5, 0.14), (0.25, -0.55, 0.1))


def draw_moon(canvas: Canvas, box: Box, caption: str) -> None:
    canvas.fill(box, "sky")
    stars = Random(26)  # The same sky at every redraw.
    for _ in range(box.width * box.height // 40):
        spot = box.x + stars.randrange(box.width), box.y + stars.randrange(box.height)
        canvas.text(
            *spot, *stars.choice([("·", "sky.dim"), ("·", "sky.faint"), ("+", "sky.dim"), ("✦", "sky")])
        )
    # In columns, of which a row is two tall.
    radius = min(box.height - (4 if canvas.small else 8), box.width // 2 - 4, 18)
    disc = box._replace(height=box.height - 3).centred(2 * radius, radius)
    for row in range(disc.height):
        for column in range(disc.width):
            x = (column + 0.5) / radius - 1
            top, bottom = (math.hypot(x, (2 * row + half) / radius - 1) < 1 for half in (0.5, 1.5))
            crater = any(
                math.hypot(x - cx, (2 * row + 1) / radius - 1 - cy) < size for cx, cy, size in _CRATERS
            )
            if top or bottom:
                block = " ▄▀█"[2 * top + bottom]
                canvas.text(disc.x + column, disc.y + row, block, "sky.bad" if crater else "sky.accent")
    canvas.centre(box, disc.bottom + 1, f"   {caption}   ", "sky.accent")
