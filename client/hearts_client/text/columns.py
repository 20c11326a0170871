"""Fitting text to a terminal's columns, of which a character may take none, one or two."""

from prompt_toolkit.utils import get_cwidth


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(get_cwidth, text))


def clip(text: str, width: int) -> str:
    if width_of(text) <= width:
        return text
    while text and width_of(text) >= width:
        text = text[:-1]
    return text + "…" if width > 0 else ""


def pad(text: str, width: int) -> str:
    """Exactly `width` columns."""
    text = clip(text, width)
    return text + " " * (width - width_of(text))


def wrap(text: str, width: int) -> list[str]:
    """Like `textwrap`, which miscounts wide characters."""
    lines = [""]
    for word in text.split():
        if lines[-1] and width_of(f"{lines[-1]} {word}") > width:
            lines.append("")
        for char in f" {word}" if lines[-1] else word:
            if width_of(lines[-1] + char) > width:
                lines.append("")
            lines[-1] += char
    return lines
