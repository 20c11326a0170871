"""Commands that seat a person."""

import getpass
import secrets
from collections.abc import Mapping
from typing import Any

import click

from hearts_client.bots.catalog import built_in_name
from hearts_client.cli.options import name_option, read_address, rules_options
from hearts_client.preferences import SPEEDS, Preferences
from hearts_client.seating import Seating
from hearts_protocol.address import Address
from hearts_protocol.commands import VERSIONS, Create, Hello, Secret
from hearts_protocol.rules import resolve_rules
from hearts_protocol.text import MAX_NAME, tidy
from hearts_server.cli import port_option
from hearts_server.config import Config
from hearts_server.listener import EVERY_INTERFACE, LOOPBACK, listen

House = Mapping[str, tuple[str, ...]]

speed_option = click.option(
    "--speed",
    type=click.Choice(list(SPEEDS), case_sensitive=False),
    default="normal",
    help="The pace of play.",
)


def _name(given: str | None) -> str:
    return tidy(getpass.getuser().capitalize()[:MAX_NAME] if given is None else given, "A name")


@click.command()
@rules_options
@click.option("--bot", "bots", multiple=True, metavar="BOT", help="An opponent. The last fills the table.")
@name_option
@speed_option
@click.pass_obj
def play(house: House, rules: dict[str, Any], bots: tuple[str, ...], name: str | None, speed: str) -> None:
    """Play against bots, at once."""
    from hearts_client.cli.launch import sit_down

    named = [built_in_name(bot) for bot in bots or [next(iter(house))]]
    named += named[-1:] * (resolve_rules(rules).players - 1 - len(named))
    password = Secret(secrets.token_urlsafe())  # Other users of this machine can reach loopback too.
    hello = Hello(VERSIONS, _name(name), password=password)
    hosted = Config(house=house, password=password), listen(LOOPBACK, 0)
    sit_down(hosted, hello, Seating(create=Create("Hearts", rules, tuple(named))), Preferences(speed))


@click.command()
@rules_options
@click.option("--bot", "bots", multiple=True, metavar="BOT", help="Seat a house bot. Repeatable.")
@click.option("--table", default="home", show_default=True, metavar="NAME")
@click.option("--bind", default=EVERY_INTERFACE, metavar="ADDR", help="Listen on this address alone.")
@port_option
@name_option
@speed_option
@click.pass_obj
def host(
    house: House,
    rules: dict[str, Any],
    bots: tuple[str, ...],
    table: str,
    bind: str,
    port: int,
    name: str | None,
    speed: str,
) -> None:
    """Serve the LAN and sit down. The screen shows what the others should type."""
    from hearts_client.cli.launch import sit_down

    table = tidy(table, "A table's name")
    create = Create(table, rules, tuple(map(built_in_name, bots)))
    hello = Hello(VERSIONS, _name(name))
    hosted = Config(house=house, host_table=table), listen(bind, port)
    sit_down(hosted, hello, Seating(create=create), Preferences(speed))


@click.command()
@click.argument("server", type=read_address, metavar="HOST[:PORT]")
@click.option("--table", metavar="NAME", help="Opened, with the rules given, if it is missing.")
@rules_options
@name_option
@speed_option
def join(server: Address, table: str | None, rules: dict[str, Any], name: str | None, speed: str) -> None:
    """Sit down at someone else's server."""
    from hearts_client.cli.launch import sit_down

    seating = Seating(table, Create(table, rules) if table or rules else None)
    sit_down(server, Hello(VERSIONS, _name(name)), seating, Preferences(speed))
