"""Draw the client's screens: `python -m tests.pictures [FOLDER]`, with the `test` and `pictures` extras.

It always redraws the README's picture. Given a folder, it also draws every screen there, in every look.
"""

import os
import sys
import tempfile
from pathlib import Path

from prompt_toolkit.output import ColorDepth

from tests.support.picture import picture
from tests.support.scenes import SCENES, four_seats

LOOKS = {
    "small": {},
    "medium": {"size": (100, 30), "theme": "night", "four_colours": True},
    "large": {"size": (150, 42)},
    "paper": {"theme": "paper"},
    "16-colours": {"depth": ColorDepth.DEPTH_4_BIT},
    "ascii": {"depth": ColorDepth.DEPTH_1_BIT, "ascii": True},
}

if __name__ == "__main__":
    scratch = tempfile.TemporaryDirectory()
    os.environ["HOME"] = scratch.name
    table = picture(four_seats(size=(104, 34)).screen)
    table.quantize(128).save(Path(__file__).parents[1] / "docs/table.png", optimize=True)
    for folder in map(Path, sys.argv[1:]):
        folder.mkdir(parents=True, exist_ok=True)
        for name, (reach, _) in SCENES.items():
            for look, terminal in LOOKS.items():
                light = look in ("paper", "ascii")
                picture(reach(**terminal).screen, light).save(folder / f"{look}-{name}.png")
