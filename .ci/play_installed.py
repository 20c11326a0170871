"""Play a whole game, by keys, with an installed `hearts` program and away from the source."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.processes import Pty

os.chdir(Path.home())
with Pty("--speed", "instant", command=[sys.argv[1]]) as pty:
    pty.play_to_the_end()
    print(pty.text)
    pty.type("\x03")
    sys.exit(pty.finish())
