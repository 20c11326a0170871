"""The server's commands share these options. The `hearts` program gives its `Programs` as click's `obj`."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from hearts_protocol.game.state import Dealer, shuffle_and_deal
from hearts_protocol.settings import Flag, Number, Setting
from hearts_server.config.settings import SETTINGS, configure

LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"

A_PATH = click.Path(readable=False, path_type=Path)  # The code that opens the path reports any fault.

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class Programs(NamedTuple):
    """What the `hearts` program gives its servers. The house bots and the SSH gateway live in the client."""

    house: Mapping[str, tuple[str, ...]]  # These are command lines, and so is the gateway.
    gateway: tuple[str, ...]
    dealer: Dealer = shuffle_and_deal


class BriefCommand(click.Command):
    """The flags do not fit one screen, so `--help` shows the `common` ones, and `--help-all` every one."""

    def __init__(self, *args: Any, common: Sequence[str], **rest: Any) -> None:
        super().__init__(*args, **rest)
        self._common = common
        self.params.append(
            click.Option(
                ["--help-all"],
                is_flag=True,
                is_eager=True,
                expose_value=False,
                callback=self._show_all,
                help="Show every option.",
            )
        )

    def _show_all(self, context: click.Context, _: click.Parameter, is_asked: bool) -> None:
        if is_asked and not context.resilient_parsing:
            context.meta["help_all"] = True
            click.echo(context.get_help())
            context.exit()

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if ctx.meta.get("help_all"):
            super().format_options(ctx, formatter)
            return
        by_flag = {each.opts[0]: each for each in self.params}
        records = (by_flag[flag].get_help_record(ctx) for flag in self._common)
        with formatter.section("Common options"):
            formatter.write_dl([record for record in records if record])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if ctx.meta.get("help_all"):
            super().format_epilog(ctx, formatter)
            return
        formatter.write_paragraph()
        formatter.write_text(f"For the other options, type: {ctx.command_path} --help-all")


config_file_option = click.option(
    "--config",
    type=A_PATH,
    envvar="HEARTS_CONFIG",
    expose_value=False,
    callback=lambda context, _, file: context.meta.update(config_file=file),
    metavar="FILE",
    help="A TOML file of settings.",
)


def config_file() -> Path | None:
    """Return the file that the running command's `config_file_option` was given."""
    return click.get_current_context().meta.get("config_file")


def setting_option(setting: Setting, **more: Any) -> Decorator:
    """Return a click option for a setting. Its value is the text that was typed, or None."""
    flag = "--" + setting.name.replace("_", "-")
    values = setting.values
    help = setting.help + (f"  [default: {setting.default}]" if setting.default else "")
    shape: dict[str, Any] = {"metavar": "N" if isinstance(values, Number) else "TEXT"}
    if isinstance(values, Flag):
        flag = f"{flag}/--no{flag[1:]}"
        shape = {"default": None}
    elif isinstance(values, Number) and values.bare is not None:
        shape = {"is_flag": False, "flag_value": str(values.bare), "metavar": "[N]"}
    return click.option(flag, setting.name, help=help, **shape, **more)


def config_options(*names: str, only: bool = False) -> Decorator:
    """Add --config and a flag for each named setting. They reach the command as one `config` argument.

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
                config=configure(house, config_file(), typed, names if only else None),
                **rest,
            )

        for name in reversed(names):
            setting_option(SETTINGS[name], envvar=f"HEARTS_{name.upper()}")(with_config)
        return with_config

    return decorate


which_server = config_options("data", only=True)
