"""The options of every command that seats a person."""

import functools
import getpass
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
from attrs import frozen

from hearts_client.cli.options import own_config
from hearts_client.preferences import PREFERENCES, SPEEDS, THEMES, Preferences
from hearts_protocol.errors import Failure
from hearts_protocol.text import MAX_NAME, listed, tidy


@frozen
class Person:
    name: str
    preferences: Preferences
    plain: bool


def person_options(command: Callable[..., None]) -> Callable[..., None]:
    """They reach the command as one `person` argument."""

    @click.option("--name", help="What the others see you as. Remembered.")
    @click.option("--speed", metavar="SPEED", help=f"{listed(SPEEDS, 'or')}. Remembered.")
    @click.option("--theme", metavar="THEME", help=f"{listed(THEMES, 'or')}. Remembered.")
    @click.option("--four-colours", "--four-colors", is_flag=True, help=PREFERENCES["four_colours"].help)
    @click.option("--ascii", is_flag=True, help=PREFERENCES["ascii"].help)
    @click.option("--plain", is_flag=True, help="Line by line, for screen readers and pipes.")
    @functools.wraps(command)
    def with_person(*args: Any, four_colours: bool, ascii: bool, plain: bool, **rest: Any) -> None:
        preferences = Preferences.load()
        preferences.presets = own_config().presets
        given = {name: text for name in ("name", "speed", "theme") if (text := rest.pop(name)) is not None}
        if "name" in given:
            given["name"] = tidy(given["name"], "A name")
        for name, value in [(name, PREFERENCES[name].parse(text)) for name, text in given.items()]:
            with suppress(Failure):  # A home that cannot be written to is no reason not to play.
                preferences.remember(name, value)
        preferences.four_colours |= four_colours
        preferences.ascii |= ascii
        preferences.name = preferences.name.strip() or _login()
        command(*args, person=Person(preferences.name, preferences, plain), **rest)

    return with_person


def _login() -> str:
    try:
        return tidy(getpass.getuser().capitalize()[:MAX_NAME], "A name")
    except (KeyError, OSError, Failure):  # In a container the user may have no name.
        return "Player"
