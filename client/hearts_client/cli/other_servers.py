"""`hearts join`, `hearts devices` and `hearts trust` are for a player at someone else's server."""

import sys
from typing import Any

import click

from hearts_client.cli.options import (
    Person,
    complain,
    own_name,
    password_option,
    person_options,
    read_password,
    read_pasted,
    read_table_or_code,
    rules_options,
    server_option,
)
from hearts_client.net.route import SeatRequest
from hearts_client.text import players
from hearts_io.system import shell_line
from hearts_protocol.errors import Code, Failure, Refusal, first_of
from hearts_protocol.text import counted, listed, printable, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import DEFAULT_PORT, Address, has_invitation
from hearts_protocol.wire.commands import Create
from hearts_protocol.wire.messages import Info
from hearts_protocol.wire.players import Devices


@click.command()
@click.argument("server", nargs=-1, metavar="[INVITATION | HOST[:PORT]]")
@click.option(
    "--table", type=read_table_or_code, metavar="NAME", help="Go straight to this table or tournament."
)
@click.option("--watch", is_flag=True, help="Watch that table, or the host's, rather than sit down.")
@password_option
@rules_options
@person_options
def join(
    server: tuple[str, ...],
    table: str | None,
    watch: bool,
    password: str | None,
    rules: dict[str, Any],
    person: Person,
) -> None:
    """Go to someone else's server. Paste its invitation, or give nothing to find it on the LAN.

    If you give rules, you open a table with them, unless --table names one that is there.
    """
    from hearts_client.cli.launcher import visit

    if watch and rules:
        raise Failure("--watch takes no rules: they are for opening a table.")
    wanted = SeatRequest(table, Create(table, rules, latecomers=True) if rules else None, watch)
    address = read_pasted(server) or _find_server(person)
    for tries_left in range(3, -1, -1):
        try:
            return visit(address, password, person, wanted)
        except* Refusal as refusals:
            if first_of(refusals).code != Code.BAD_PASSWORD or not tries_left or not sys.stdin.isatty():
                raise
        if password or address.secret:
            question = "That password is wrong, or has been changed. The server's password or invitation"
        elif address.key:  # They have its invitation, and a dedicated server's has no password in it.
            question = "This server needs a password. Its password"
        else:
            question = "This server lets in only those who are invited. Its invitation or password"
        password = click.prompt(question, hide_input=True, value_proc=read_password, err=True)
        if has_invitation(password) and (invited_to := read_pasted([password])):
            address = invited_to
            password = None
    return None


def _find_server(person: Person) -> Address:
    import trio

    from hearts_client.net.connection import NotEncrypted
    from hearts_client.net.discovery import discover

    complain("Looking for games on this network...")
    found = trio.run(discover)
    if not found:
        recent = person.preferences.recent_servers
        lately = f" Lately you have been at {listed(recent)}." if recent else ""
        raise Failure(
            "No game was found. Ask the host for the line on their screen, or type: hearts join ADDRESS. "
            "A firewall or guest Wi-Fi may be blocking UDP port 5353 (finding) "
            f"or TCP port {DEFAULT_PORT} (playing).{lately}"
        )
    for number, each in enumerate(found, 1):
        complain(f"{number}. {each.name} at {each.address.short}")
    chosen: int = click.prompt("Which", 1, type=click.IntRange(1, len(found)), err=True) if found[1:] else 1
    if not found[chosen - 1].key:
        raise NotEncrypted(found[chosen - 1].address)
    return found[chosen - 1].address


@click.command()
@click.argument("words_typed", nargs=-1, type=printable, metavar="[link [CODE] | revoke NUMBER]")
@server_option
@click.option("--name", help="The name that you join it with, if that is not your usual one.")
@password_option
def devices(words_typed: tuple[str, ...], server: Address, name: str | None, password: str | None) -> None:
    """Be one player at a server on several devices.

    Type `hearts devices link` on the device that has your name, and it gives a code. Then type `hearts
    devices link CODE` on the other. The lobby's menu has the same, over SSH too.
    """
    from hearts_client.net.callers import User

    command = _command(*words_typed)
    user = User(server, password, tidy(name, "A name") if name else own_name())
    linking = isinstance(command, commands.LinkDevice) and command.code
    run = user.run_as_a_player if linking else user.run
    try:
        found = run(lambda connection: connection.ask(command, Devices))
    except Refusal as refusal:
        if refusal.code == Code.BAD_TOKEN:
            raise Failure(
                f"This device is no player at {server.short} yet. Join it, or link with a code."
            ) from None
        raise
    if linking:
        user.file_token_under(found.name)
    click.echo(
        "\n".join(players.devices(found, shell_line(["hearts", "devices", "--server", server.short, "link"])))
    )


def _command(*typed: str) -> commands.Command:
    match [word.casefold() for word in typed]:
        case [] | ["list"]:
            return commands.Devices()
        case ["link", *code]:
            return commands.LinkDevice(" ".join(code) or None)
        case ["revoke", number] if number.isdecimal() and len(number) < 9:
            return commands.RevokeDevice(int(number))
    raise Failure("After devices, type link, link CODE or revoke NUMBER.")


@click.command()
@click.argument("pasted", nargs=-1, required=True, metavar="INVITATION")
@click.option("--yes", is_flag=True, help="Do not ask before giving it the tokens of its old key.")
def trust(pasted: tuple[str, ...], yes: bool) -> None:
    """Accept a server's new key.

    Do this only once its host has confirmed the change. It is then given your password, and your tokens from
    its old key.
    """
    import trio

    from hearts_client.net import known_servers
    from hearts_client.net.connection import connect

    address = read_pasted(pasted)
    if not address or not address.key:
        raise Failure("Give the server's invitation, which begins with hearts:// and ends with its key.")

    async def meet() -> tuple[known_servers.Peer, Info]:
        async with connect(address) as (connection, info):
            return connection.peer, info

    peer, info = trio.run(meet)
    if not yes and (claimed := known_servers.claimed_elsewhere(peer, info)):
        known = known_servers.described(claimed[0].folder)
        question = f"It says that it is {known}. If it is not, it could play as you there. Is it?"
        if not click.confirm(question, err=True):
            raise Failure("Nothing has been changed.")
    identities = len(known_servers.trust(peer, info).files())
    kept = f" You keep {counted(identities, 'player')} there." if identities else ""
    click.echo(f"{info.name} at {address.short} is now trusted.{kept}")
