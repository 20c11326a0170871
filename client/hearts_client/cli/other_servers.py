"""`hearts devices`."""

import click

from hearts_client.cli.options import password_option, server_option
from hearts_client.cli.player_options import own_name
from hearts_client.text import players
from hearts_io.system import shell_line
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.text import printable, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.players import Devices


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
