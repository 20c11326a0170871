"""Commands that run a bot."""

import sys
from functools import partial
from typing import Any

import click

from hearts_client.bots.catalog import load_bot
from hearts_client.cli.options import password_option, read_address, read_table, rules_options
from hearts_protocol.address import Address
from hearts_protocol.commands import VERSIONS, Create, Hello, Secret
from hearts_protocol.text import tidy


@click.command()
@click.argument("bot_name", metavar="BOT")
@click.option("--server", type=read_address, default="localhost", metavar="HOST[:PORT]", show_default=True)
@click.option(
    "--table", type=read_table, metavar="NAME", help="Opened, with the rules given, if it is missing."
)
@click.option("--name", help="What the others see it as.")
@rules_options
@password_option
def bot(
    bot_name: str,
    server: Address,
    table: str | None,
    name: str | None,
    password: str | None,
    rules: dict[str, Any],
) -> None:
    """Seat a bot at a server for one game. BOT is casual or random."""
    import trio

    from hearts_client.bots.headless import Headless
    from hearts_client.cli.signals import until_signalled
    from hearts_client.network.staying import Route
    from hearts_client.seating import Seating

    seating = Seating(table, Create(table, rules) if table or rules else None)
    hello = Hello(
        VERSIONS,
        tidy(name or bot_name, "A name"),
        "bot",
        None,
        Secret(password) if password else None,
        "turns",
    )
    trio.run(
        until_signalled, partial(Headless(load_bot(bot_name), seating, click.echo).play, Route(server, hello))
    )


@click.command()
@click.argument("bot_name", metavar="BOT")
def engine(bot_name: str) -> None:
    """Run a bot on standard input and output."""
    from hearts_client.bots.engine import run_engine

    run_engine(load_bot(bot_name), sys.stdin.buffer, sys.stdout.buffer)
