"""`hearts serve`. The `hearts` program mounts it, and supplies its `Programs` as click's `obj`."""

import functools
import gc
import logging
import shutil
import signal
import socket
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import click

from hearts_protocol.settings.values import Flag, Number
from hearts_protocol.wire.address import Address
from hearts_server.config.loading import configure, data_folder, tls_context
from hearts_server.config.settings import SETTINGS, Config
from hearts_server.net.listener import EVERY_INTERFACE, LOOPBACK, lan_addresses, listen, own_address
from hearts_server.net.open_files import within_open_files

LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"

log = logging.getLogger(__name__)


class Programs(NamedTuple):
    """The commands that run the client's side of things."""

    house: Mapping[str, tuple[str, ...]]
    gateway: tuple[str, ...]


config_file_option = click.option(
    "--config",
    type=Path,
    envvar="HEARTS_CONFIG",
    expose_value=False,
    callback=lambda context, _, file: context.meta.update(config_file=file),
    metavar="FILE",
    help="A TOML file of settings.",
)


def config_file() -> Path | None:
    """What the running command's `config_file_option` was given."""
    return click.get_current_context().meta.get("config_file")


def config_options(*names: str, only: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds --config and a flag for each named setting. They reach the command as one `config` argument.

    If the command uses `only` those, a fault in another setting is a warning.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @config_file_option
        @functools.wraps(command)
        def with_config(*args: Any, **rest: Any) -> None:
            house = click.get_current_context().obj.house
            typed = {name: None if (value := rest.pop(name)) is None else str(value) for name in names}
            command(
                *args,
                config=configure(house, config_file(), typed, names if only else None, wary=True),
                **rest,
            )

        for name in reversed(names):
            setting, flag = SETTINGS[name], "--" + name.replace("_", "-")
            help = setting.help + (f"  [default: {setting.default}]" if setting.default else "")
            if isinstance(setting.values, Flag):
                shape: dict[str, Any] = {"default": None}
                flag += f"/--no{flag[1:]}"
            else:
                shape = {"metavar": "N" if isinstance(setting.values, Number) else "TEXT"}
            click.option(flag, name, envvar=f"HEARTS_{name.upper()}", help=help, **shape)(with_config)
        return with_config

    return decorate


@click.command()
@config_options(*SETTINGS)
@click.pass_obj
def serve(programs: Programs, config: Config) -> None:
    """Run a dedicated server.

    Each flag is also a key in the config file (max_tables) and a variable (HEARTS_MAX_TABLES). A flag
    overrides a variable, and a variable the file.
    """
    import trio

    from hearts_server.cli.admin import leave_key
    from hearts_server.net.gateway import Gateway, open_gateway
    from hearts_server.server import Server
    from hearts_server.store.store import Store

    logging.basicConfig(level=logging.INFO, format=LOG_FORMAT)
    # A full collection stops a large server for a second. This way it comes of growth, and not of play.
    gc.set_threshold(50_000, 3, 3)
    tls, folder = tls_context(config), data_folder(config)
    host = config.bind or (EVERY_INTERFACE if config.lan else LOOPBACK)

    async def until_signalled(server: Server, listening: socket.socket, gateway: Gateway | None) -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(
                    server.run, listening, lan_addresses(listening) if config.lan else (), gateway
                )
                click.echo(f"listening on {Address(*listening.getsockname()[:2])}")
                if gateway:
                    click.echo(f"ssh on {Address(*gateway.listening.getsockname()[:2])}")
                await anext(signals)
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
        log.info("tables restored: %d", len(server.club.lobby.tables))
        with leave_key(folder, own_address(listening)._replace(tls=bool(tls)), server.club.operator_secret):
            trio.run(until_signalled, server, listening, gateway)
