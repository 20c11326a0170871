"""Colours, by class name.

A style is a surface (`page`, `felt`, `plate`, `panel`, `bar`, `sky`) with an optional tone, as in `felt.dim`.
Every surface paints its own background, so the terminal's does not matter. Nothing is told by colour alone.
"""

from functools import cache
from typing import NamedTuple

from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import Style


class Surface(NamedTuple):
    back: str
    text: str
    dim: str
    accent: str
    bad: str
    faint: str


class Palette(NamedTuple):
    page: Surface
    felt: Surface
    plate: Surface
    panel: Surface
    sky: Surface
    lit: str
    card: str
    barred: str
    chosen: str
    back: str
    bubble: str
    edge: str
    suits: tuple[str, str, str]  # These are red, and the green and blue of a four-colour deck.


# All these are from the 256-colour cube, so that they look the same with or without true colour.
_INK = Surface("#1c1c1c", "#e4e4e4", "#9e9e9e", "#ffd75f", "#ff8787", "#585858")
_SLATE = Surface("#303030", "#eeeeee", "#b2b2b2", "#ffd75f", "#ff8787", "#6c6c6c")
_GREEN = Palette(
    page=_INK,
    felt=Surface("#005f00", "#ffffff", "#87d787", "#ffd75f", "#ffd7af", "#00875f"),
    plate=_INK,
    panel=_SLATE,
    sky=Surface("#00005f", "#ffffff", "#8787d7", "#ffffaf", "#d7d787", "#5f5faf"),
    lit="bg:#ffd75f #000000",
    card="bg:#ffffff #000000",
    barred="bg:#b2b2b2 #303030",
    chosen="bg:#ffffaf #000000",
    back="bg:#870000 #ffd7d7",
    bubble="bg:#afd7ff #000000",
    edge="#808080",
    suits=("#d70000", "#005f00", "#0000d7"),
)
_WHITE = Surface("#ffffff", "#121212", "#585858", "#005faf", "#af0000", "#b2b2b2")
_BLACK = Surface("ansiblack", "ansiwhite", "ansigray", "ansibrightyellow", "ansibrightred", "ansibrightblack")
_NONE = Surface("default", "", "", "", "", "")
_PALETTES = {
    "green": _GREEN,
    "night": _GREEN._replace(
        felt=Surface("#080808", "#eeeeee", "#87afd7", "#87d7ff", "#ffaf87", "#444444"),
        plate=_SLATE._replace(accent="#87d7ff"),
        panel=_SLATE._replace(accent="#87d7ff"),
        lit="bg:#87d7ff #000000",
        card="bg:#e4e4e4 #000000",
        barred="bg:#a8a8a8 #121212",
        chosen="bg:#ffffff #000000",
        bubble="bg:#ffd7af #000000",
        edge="#585858",
        suits=("#af0000", "#005f00", "#0000af"),
    ),
    "paper": _GREEN._replace(
        page=_WHITE._replace(back="#e4e4e4"),
        felt=Surface("#afd7af", "#000000", "#005f00", "#00005f", "#870000", "#5faf5f"),
        plate=_WHITE._replace(back="#eeeeee"),
        panel=_WHITE,
        lit="bg:#005faf #ffffff",
        barred="bg:#c6c6c6 #444444",
    ),
    "basic": Palette(
        page=_BLACK,
        felt=_BLACK._replace(dim="ansigreen", faint="ansigreen"),
        plate=_BLACK._replace(back="ansiblue", bad="ansibrightyellow"),
        panel=_BLACK,
        sky=_BLACK._replace(back="ansiblue", bad="ansiyellow"),
        lit="bg:ansibrightyellow ansiblack",
        card="bg:ansiwhite ansiblack",
        barred="bg:ansigray ansiblack",
        chosen="bg:ansibrightyellow ansiblack",
        back="bg:ansired ansiwhite",
        bubble="bg:ansicyan ansiblack",
        edge="ansiblack",
        suits=("ansired", "ansigreen", "ansiblue"),
    ),
    "mono": Palette(
        _NONE, _NONE, _NONE, _NONE, _NONE, "reverse", "", "", "reverse", "", "", "", ("", "", "")
    ),
}


@cache
def style(theme: str, four_colours: bool, depth: ColorDepth) -> Style:
    """Return the theme, or the nearest that a terminal with this depth can show."""
    if depth is ColorDepth.DEPTH_1_BIT:
        theme = "mono"
    elif depth is ColorDepth.DEPTH_4_BIT and theme != "mono":
        theme = "basic"
    palette = _PALETTES[theme]
    red, green, blue = palette.suits
    # Some 16-colour terminals show bold black as grey.
    weight = "nobold" if theme == "basic" else "bold"
    rules = {
        "lit": f"{palette.lit} {weight}",
        "card": f"{palette.card} {weight}",
        "chosen": f"{palette.chosen} {weight}",
        "barred": palette.barred,
        "back": palette.back,
        "code": "" if theme == "mono" else "bg:#000000 #ffffff",
        "edge": f"{palette.edge} nobold",
        # Where there is colour, a held card needs no outline. Its sides are felt, and its ends are paper.
        "card.end": _background(palette.card),
        "chosen.end": _background(palette.chosen),
        "barred.end": palette.edge,
        "seam": "" if theme == "mono" else f"bg:{palette.felt.back} {palette.felt.back}",
        "alarm": "bold underline" if theme == "mono" else f"{palette.back} bold",
        "bubble": "reverse" if theme == "mono" else palette.bubble,
        "suit-h": red,
        "suit-d": blue if four_colours else red,
        "suit-c": green if four_colours else "",
    }
    surfaces = {"page": palette.page, "felt": palette.felt, "plate": palette.plate, "sky": palette.sky}
    for name, surface in (surfaces | {"panel": palette.panel, "bar": palette.panel}).items():
        rules |= {
            name: f"bg:{surface.back} {surface.text}",
            f"{name}.dim": surface.dim,
            f"{name}.faint": surface.faint,
            f"{name}.strong": "bold",
            f"{name}.accent": f"bold {surface.accent}",
            f"{name}.bad": f"bold {surface.bad}",
        }
    return Style.from_dict(rules)


def _background(style: str) -> str:
    return "".join(word.removeprefix("bg:") for word in style.split() if word.startswith("bg:"))
