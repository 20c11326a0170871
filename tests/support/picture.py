"""A picture of a pyte screen. Needs Pillow and the DejaVu Sans Mono font."""

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 12, 24
_ANSI = ["black", "red", "green", "brown", "blue", "magenta", "cyan", "white"]
_XTERM = "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5"
_XTERM_BRIGHT = "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
_NAMED = dict(
    zip(_ANSI + [f"bright{name}" for name in _ANSI], f"{_XTERM} {_XTERM_BRIGHT}".split(), strict=True)
)


def picture(screen, light=False):
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]
    ink, paper = ("000000", "ffffff") if light else ("e5e5e5", "000000")
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    pen = ImageDraw.Draw(image)
    letters = []
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell = screen.buffer[y][x]
            fore = "#" + (ink if cell.fg == "default" else _NAMED.get(cell.fg, cell.fg))
            back = "#" + (paper if cell.bg == "default" else _NAMED.get(cell.bg, cell.bg))
            if cell.reverse:
                fore, back = back, fore
            pen.rectangle([x * WIDTH, y * HEIGHT, (x + 1) * WIDTH, (y + 1) * HEIGHT], back)
            # The bold face has no box-drawing characters.
            bold = cell.bold and not "─" <= cell.data <= "▟"
            letters += [((x * WIDTH, y * HEIGHT), cell.data, fore, fonts[bold])] * (cell.data != " ")
    for letter in letters:
        pen.text(*letter)
    return image
