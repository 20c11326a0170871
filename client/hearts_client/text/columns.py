"""Fitting text to a terminal's columns, of which a character may take none, one or two."""

import wcwidth


def width_of(text: str) -> int:
    return len(text) if text.isascii() else wcwidth.width(text, control_codes="ignore")


def clip(text: str, width: int) -> str:
    if width_of(text) <= width:
        return text
    return cut(text, width - 1) + "…" if width > 0 else ""


def cut(text: str, width: int) -> str:
    return wcwidth.clip(text, 0, width, fillchar="")


def pad(text: str, width: int) -> str:
    """Exactly `width` columns."""
    return wcwidth.ljust(clip(text, width), width)


def wrap(text: str, width: int) -> list[str]:
    """At least one line."""
    return wcwidth.wrap(" ".join(text.split()), width, break_on_hyphens=False) or [""]
