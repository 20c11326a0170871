"""Draw the client's screens: `python -m tests.pictures [FOLDER]`, with the `test` and `pictures` extras.

It always redraws the README's animation. Given a folder, it also draws every screen there, in every look.
"""

import math
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image
from prompt_toolkit.output import ColorDepth

from tests.support.picture import picture
from tests.support.scenes import SCENES
from tests.support.terminal import ENTER, solo

LOOKS = {
    "small": {},
    "medium": {"size": (100, 30), "theme": "night", "four_colours": True},
    "large": {"size": (150, 42)},
    "paper": {"theme": "paper"},
    "16-colours": {"depth": ColorDepth.DEPTH_4_BIT},
    "ascii": {"depth": ColorDepth.DEPTH_1_BIT, "ascii": True},
}

_SEED = 9
_TRICKS = 4


def hand_being_played():
    """Yield each screen of a pass and some tricks, and the seconds to show it. The player takes the hints."""
    me = solo(_SEED, size=(92, 28))
    session = me.session
    me.catch_up()
    while len(me.view.tricks) <= _TRICKS:
        if session.next_tick < math.inf:
            pause = max(0, session.next_tick - me.now)
            yield me.screen, pause
            me.wait(pause)
            continue
        yield me.screen, 1
        me.type("h")
        if len(me.view.tricks) == 3:
            yield me.screen, 3
        me.type(ENTER)
        yield me.screen, 0.8
        me.type(ENTER)


def save_animation(file):
    images, seconds = zip(
        *((picture(screen), pause) for screen, pause in hand_being_played() if pause), strict=True
    )
    # With one palette for every frame, the file holds only what changes.
    strip = Image.new("RGB", (images[0].width, images[0].height * len(images)))
    for number, image in enumerate(images):
        strip.paste(image, (0, number * image.height))
    palette = strip.quantize(48, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(file, save_all=True, append_images=rest, duration=[1000 * each for each in seconds], loop=0)


if __name__ == "__main__":
    scratch = tempfile.TemporaryDirectory()
    os.environ["HOME"] = scratch.name
    save_animation(Path(__file__).parents[1] / "docs/table.gif")
    for folder in map(Path, sys.argv[1:]):
        folder.mkdir(parents=True, exist_ok=True)
        for name, (reach, _) in SCENES.items():
            for look, terminal in LOOKS.items():
                light = look in ("paper", "ascii")
                picture(reach(**terminal).screen, light).save(folder / f"{look}-{name}.png")
