"""`hearts serve`."""

import gc
import logging
import shutil
import socket
from contextlib import closing
from functools import partial

import click

from hearts_io.signals import until_signalled
from hearts_protocol.wire.address import Address
from hearts_server.cli.admin import leave_key
from hearts_server.cli.options import LOG_FORMAT, Programs, config_options
from hearts_server.config.loading import data_folder, tls_context
from hearts_server.config.settings import SETTINGS, Config
from hearts_server.net.listener import EVERY_INTERFACE, LOOPBACK, listen, own_address
from hearts_server.net.open_files import within_open_files

log = logging.getLogger(__name__)


@click.command()
@config_options(*SETTINGS)
@click.pass_obj
def serve(programs: Programs, config: Config) -> None:
    """Run a dedicated server.

    Each flag is also a key in the config file (max_tables) and a variable (HEARTS_MAX_TABLES). A flag
    overrides a variable, and a variable the file.
    """
    import trio

    from hearts_server.net.gateway import Gateway, open_gateway
    from hearts_server.server import Server
    from hearts_server.store.store import Store

    logging.basicConfig(level=logging.INFO, format=LOG_FORMAT)
    # A full collection stops a large server for a second. This way it comes of growth, and not of play.
    gc.set_threshold(50_000, 3, 3)
    tls, folder = tls_context(config), data_folder(config)
    host = config.bind or (EVERY_INTERFACE if config.lan else LOOPBACK)

    async def run(server: Server, listening: socket.socket, gateway: Gateway | None) -> None:
        click.echo(f"listening on {Address(*listening.getsockname()[:2])}")
        if gateway:
            click.echo(f"ssh on {Address(*gateway.listening.getsockname()[:2])}")
        await server.run(listening, config.lan, gateway)

    def stop(server: Server) -> None:
        log.info("stopping")
        server.stop()

    with (
        listen(host, config.port) as listening,
        open_gateway(programs.gateway, config, host) as gateway,
        closing(Store(folder, config.durability == "full")) as store,
    ):
        server = Server(within_open_files(config), store, tls)
        guards = ["on" if each else "off" for each in (tls, config.password)]
        log.info("%s: TLS %s, password %s, games in %s", config.name, *guards, folder)
        log.info("house bots: %s", ", ".join(config.house))
        for name, (program, *_) in config.house.items():
            if not shutil.which(program):  # No reason to keep every other game from starting.
                log.error("house bot %s cannot play: there is no program %s to run", name, program)
        log.info("tables restored: %d", len(server.hub.tables.by_id))
        with leave_key(folder, own_address(listening)._replace(tls=bool(tls)), server.hub.operator_secret):
            trio.run(until_signalled, partial(run, server, listening, gateway), partial(stop, server))
