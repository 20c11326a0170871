"""The `hearts` program. Commands import Trio and the interface only when they run, to start quickly."""

import gc


def main() -> None:
    # Importing makes many objects and little garbage, and looking for it would be a tenth of the start.
    # The threshold stays, because each command imports most of what it needs as it runs.
    gc.set_threshold(100_000)
    from hearts_client.cli import program

    gc.freeze()
    program.main()
