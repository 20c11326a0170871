"""The `hearts train` command, which trains a bot by self-play."""

from pathlib import Path

import click

from hearts_io.system import require
from hearts_protocol.errors import Failure
from hearts_protocol.text import keyword
from hearts_server.embed import A_PATH


@click.command()
@click.argument("folder", type=A_PATH)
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
@click.option("--from", "start", metavar="WEIGHTS", help="Start from a weights file, or from strong.")
def train(folder: Path, deals: int, seed: int, start: str | None) -> None:
    """Train a bot like strong by self-play. It goes in FOLDER/weights.npz; run it again to resume."""
    require("train", "Training")
    from hearts_client.ai.network import SHIPPED
    from hearts_client.ai.training import trainer

    weights = None if start is None else SHIPPED if keyword(start) == "strong" else Path(start)
    try:
        trainer.train(folder, deals, seed, weights, click.echo)
    except OSError as error:
        raise Failure(f"Cannot use {error.filename or folder}: {error.strerror}.") from None
