"""The `hearts serve` command runs a dedicated server."""

import gc
import logging
import shutil
import socket
from contextlib import ExitStack, closing
from functools import partial

import click

from hearts_io.signals import until_signalled
from hearts_io.system import require
from hearts_protocol.wire.address import Address
from hearts_server.cli.admin import leave_key
from hearts_server.cli.options import LOG_FORMAT, BriefCommand, Programs, config_options
from hearts_server.config.certificate import Certificate, load_operators_certificate
from hearts_server.config.settings import SETTINGS, Config, data_folder
from hearts_server.net.listener import EVERY_INTERFACE, LOOPBACK, fit_to_open_files, listen, own_address

log = logging.getLogger(__name__)


@click.command(
    cls=BriefCommand,
    common=("--config", "--bind", "--lan", "--port", "--ssh", "--name", "--data", "--password"),
)
@config_options(*SETTINGS)
@click.pass_obj
def serve(programs: Programs, config: Config) -> None:
    """Run a dedicated server.

    Each flag is also a key in the config file (max_tables) and a variable (HEARTS_MAX_TABLES). A flag
    overrides a variable, and a variable the file.
    """
    import trio

    from hearts_server.net.addresses import Binding
    from hearts_server.net.gateway import Gateway, open_gateway
    from hearts_server.scheduled_backups import keep_backed_up
    from hearts_server.server import Server
    from hearts_server.store.backups import OWN_KEY
    from hearts_server.store.store import Store

    logging.basicConfig(level=logging.INFO, format=LOG_FORMAT)
    # A full garbage collection stops a large server for a second. With these thresholds, only growth leads to
    # one, and play does not.
    gc.set_threshold(50_000, 3, 3)
    folder = data_folder(config)
    load_operators_certificate(config)  # A fault in it is reported before anything is made.
    if config.metrics_port is not None:
        require("metrics", "metrics_port")
    host = config.bind or (EVERY_INTERFACE if config.lan else LOOPBACK)

    async def run(server: Server, listening: socket.socket, gateway: Gateway | None) -> None:
        with ExitStack() as stack:
            ports = {"listening": listening.getsockname(), "ssh": gateway and gateway.listening.getsockname()}
            if config.metrics_port is not None:
                from hearts_server.metrics import serving_metrics

                ports["metrics"] = LOOPBACK, stack.enter_context(serving_metrics(server, config.metrics_port))
            for what, where in ports.items():
                if where:
                    click.echo(f"{what} on {Address(*where[:2])}")
            async with trio.open_nursery() as nursery:
                nursery.start_soon(keep_backed_up, config, folder, store.server_id)
                if config.lan:
                    from hearts_server.net.mdns import keep_announced  # It is slow to import.

                    nursery.start_soon(keep_announced, Binding(listening))
                await server.run(listening, gateway)
                nursery.cancel_scope.cancel()

    def stop(server: Server) -> None:
        log.info("stopping")
        server.stop()

    with (
        listen(host, config.port) as listening,
        open_gateway(programs.gateway, config, host) as gateway,
        closing(Store(folder, config.durability == "full")) as store,
    ):
        fit_to_open_files(config)
        certificate = Certificate(config, folder / OWN_KEY)
        own = own_address(listening)
        server = Server(config, store, certificate, dealer=programs.dealer)
        guards = "required" if config.refuses_plain else "offered", "on" if config.password else "off"
        log.info("%s: TLS %s, password %s, games in %s", config.name, *guards, folder)
        # The password is left out, since others may be able to read the log.
        likeliest = [*Binding(listening).lan_addresses(), own.host][0]
        invited_to = Address(likeliest, own.port, key=certificate.fingerprint)
        log.info("invitation: hearts join %s", invited_to.invitation)
        log.info("house bots: %s", ", ".join(config.house))
        for name, (program, *_) in config.house.items():
            if not shutil.which(program):  # That is no reason to keep every other game from starting.
                log.error("house bot %s cannot play: there is no program %s to run", name, program)
        log.info("tables restored: %d", len(server.hub.tables.directory.by_id))
        with leave_key(folder, own, server.hub.operator_secret):
            trio.run(until_signalled, partial(run, server, listening, gateway), partial(stop, server))
