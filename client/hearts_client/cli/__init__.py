"""This is the `hearts` program. To start quickly, a command imports Trio and the screens only as it runs."""

import gc
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hearts_protocol.game.state import Dealer


def main(dealer: "Dealer | None" = None) -> None:
    """Run the command line. Tests give it a `dealer`, and otherwise the cards are shuffled."""
    # Importing makes many objects and little garbage, so collecting would waste a tenth of the start.
    # The threshold stays high afterwards, because each command imports most of what it needs as it runs.
    gc.set_threshold(100_000)
    from hearts_client.cli import program
    from hearts_protocol.game.state import shuffle_and_deal

    gc.freeze()
    program.main(dealer or shuffle_and_deal)
