"""This is the `hearts` program. To start quickly, a command imports Trio and the screens only as it runs."""

import gc


def main() -> None:
    # Importing makes many objects and little garbage, so collecting would waste a tenth of the start.
    # The threshold stays high afterwards, because each command imports most of what it needs as it runs.
    gc.set_threshold(100_000)
    from hearts_client.cli import program

    gc.freeze()
    program.main()
