"""The server's commands. The `hearts` program mounts them, and supplies the house bots as click's `obj`."""

import logging
import signal
import socket
from collections.abc import Mapping

import click

from hearts_protocol.address import DEFAULT_PORT, Address
from hearts_server.config import Config
from hearts_server.listener import EVERY_INTERFACE, LOOPBACK, lan_addresses, listen

LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="0 picks a free one.",
)


@click.command()
@click.option("--bind", metavar="ADDR", help=f"The address to listen on.  [default: {LOOPBACK}]")
@click.option(
    "--lan", is_flag=True, help="Listen on every address of this machine, and announce the server to the LAN."
)
@port_option
@click.pass_obj
def serve(house: Mapping[str, tuple[str, ...]], bind: str | None, lan: bool, port: int) -> None:
    """Run a dedicated server."""
    import trio

    from hearts_server.server import Server

    logging.basicConfig(level=logging.INFO, format=LOG_FORMAT)
    listening = listen(bind or (EVERY_INTERFACE if lan else LOOPBACK), port)
    server = Server(Config(house=house, name=socket.gethostname()))

    async def until_signalled() -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(server.run, listening, lan_addresses(listening) if lan else ())
                click.echo(f"listening on {Address(*listening.getsockname()[:2])}")
                await anext(signals)
                nursery.cancel_scope.cancel()

    trio.run(until_signalled)
