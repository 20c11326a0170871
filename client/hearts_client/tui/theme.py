"""Colours, by class name.

A style is a surface (`page`, `felt`, `plate`, `panel`, `bar`) with an optional tone, as in `felt.dim`. Every
surface paints its own background, so the terminal's does not matter.
"""

from attrs import frozen
from prompt_toolkit.styles import Style


@frozen
class Surface:
    back: str
    text: str
    dim: str
    accent: str
    bad: str

    def styles(self, name: str) -> dict[str, str]:
        return {
            name: f"bg:{self.back} {self.text}",
            f"{name}.dim": self.dim,
            f"{name}.strong": "bold",
            f"{name}.accent": f"bold {self.accent}",
            f"{name}.bad": f"bold {self.bad}",
        }


def style() -> Style:
    dark = Surface("#1c1c1c", "#e4e4e4", "#9e9e9e", "#ffd75f", "#ff8787")
    return Style.from_dict(
        {
            **dark.styles("page"),
            **Surface("#005f00", "#ffffff", "#87d787", "#ffd75f", "#ffd7af").styles("felt"),
            **dark.styles("plate"),
            **Surface("#303030", "#eeeeee", "#a8a8a8", "#ffd75f", "#ff8787").styles("panel"),
            **Surface("#303030", "#eeeeee", "#a8a8a8", "#ffd75f", "#ff8787").styles("bar"),
            "lit": "bg:#ffd75f #000000 bold",
            "card": "bg:#ffffff #000000 bold",
            "barred": "bg:#a8a8a8 #000000",
            "chosen": "bg:#ffffaf #000000 bold",
            "edge": "#808080 nobold",
            "suit-d": "#d70000",
            "suit-h": "#d70000",
        }
    )
