"""The `hearts` program with a seeded dealer. The end-to-end tests run this file in its place."""

import os
from random import Random, SystemRandom

from hearts_protocol.game.state import shuffle_and_deal

SEED = "SEED_OF_THE_DEALS"  # `Processes` and `Pty` count it up, so that each run of a test has its own deals.


def main():
    from hearts_client import cli

    seeded = Random(os.environ.get(SEED, "0"))
    # A duplicate round brings a generator of its own, which has to be used.
    cli.main(
        lambda rules, chance: shuffle_and_deal(rules, seeded if isinstance(chance, SystemRandom) else chance)
    )


if __name__ == "__main__":
    main()
