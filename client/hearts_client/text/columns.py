"""Fitting text to a terminal's columns, of which a character may take none, one or two."""

import wcwidth


def width_of(text: str) -> int:
    return len(text) if text.isascii() else wcwidth.width(text, control_codes="ignore")


def clip(text: str, width: int) -> str:
    """Shorten text to fit, with an ellipsis if any is left out."""
    if width_of(text) <= width:
        return text
    return cut(text, width - 1) + "…" if width > 0 else ""


def cut(text: str, width: int) -> str:
    """Shorten text to fit, with no ellipsis."""
    return wcwidth.clip(text, 0, width, fillchar="")


def pad(text: str, width: int) -> str:
    """Make text exactly `width` columns wide."""
    return wcwidth.ljust(clip(text, width), width)


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines. Even empty text gives one."""
    return wcwidth.wrap(" ".join(text.split()), width, break_on_hyphens=False) or [""]
