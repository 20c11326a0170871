"""`hearts trust`."""

import click

from hearts_client.cli.options import read_pasted
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted


@click.command()
@click.argument("pasted", nargs=-1, required=True, metavar="INVITATION")
def trust(pasted: tuple[str, ...]) -> None:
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

    async def visit() -> None:
        async with connect(address) as (connection, info):
            identities = known_servers.trust(connection.peer, info.server_id)
        kept = f" You keep {counted(identities, 'player')} there." if identities else ""
        click.echo(f"{info.name} at {address.short} is now trusted.{kept}")

    trio.run(visit)
