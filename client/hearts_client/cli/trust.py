"""`hearts trust`."""

import click

from hearts_client.cli.options import read_pasted
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted
from hearts_protocol.wire.messages import Info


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
