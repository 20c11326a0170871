"""`hearts train`."""

from importlib.util import find_spec
from pathlib import Path

import click

from hearts_protocol.errors import Failure


@click.command()
@click.argument("folder", type=Path)
@click.option(
    "--deals",
    type=click.IntRange(1),
    default=2_400_000,
    metavar="N",
    show_default=True,
    help="In all, with those already played.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=1,
    metavar="N",
    show_default=True,
    help="The same seed gives the same weights.",
)
def train(folder: Path, deals: int, seed: int) -> None:
    """Train a bot like strong by self-play. It goes in FOLDER/weights.npz; run it again to resume."""
    if not find_spec("torch"):
        raise Failure("Training needs the train extra. In a clone of Hearts, run: pip install '.[train]'")
    from hearts_client.ai.training import trainer

    try:
        trainer.train(folder, deals, seed, click.echo)
    except OSError as error:
        raise Failure(f"Cannot use {folder}: {error.strerror}.") from None
