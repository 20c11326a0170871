"""Commands that run a bot."""

import sys
from typing import Any

import click

from hearts_client.bots.catalog import load_bot
from hearts_client.cli.options import read_address, read_table, rules_options
from hearts_protocol.address import Address
from hearts_protocol.commands import VERSIONS, Create, Hello
from hearts_protocol.text import tidy


@click.command()
@click.argument("bot_name", metavar="BOT")
@click.option("--server", type=read_address, default="localhost", metavar="HOST[:PORT]", show_default=True)
@click.option(
    "--table", type=read_table, metavar="NAME", help="Opened, with the rules given, if it is missing."
)
@click.option("--name", help="What the others see it as.")
@rules_options
def bot(bot_name: str, server: Address, table: str | None, name: str | None, rules: dict[str, Any]) -> None:
    """Seat a bot at a server for one game. BOT is casual or random."""
    import trio

    from hearts_client.bots.headless import play_game
    from hearts_client.connection import connect
    from hearts_client.seating import Seating

    player = load_bot(bot_name)
    seating = Seating(table, Create(table, rules) if table or rules else None)
    hello = Hello(VERSIONS, tidy(name or bot_name, "A name"), kind="bot", updates="turns")

    async def play() -> None:
        async with connect(server, hello) as (connection, welcome):
            try:
                await play_game(player, connection, welcome, seating, click.echo)
            finally:
                await connection.say_goodbye()

    trio.run(play)


@click.command()
@click.argument("bot_name", metavar="BOT")
def engine(bot_name: str) -> None:
    """Run a bot on standard input and output."""
    from hearts_client.bots.engine import run_engine

    run_engine(load_bot(bot_name), sys.stdin.buffer, sys.stdout.buffer)
