"""The options of every command that seats a person or shows them a game."""

import functools
import getpass
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
from attrs import frozen

from hearts_client.session.preferences import PREFERENCES, SPEEDS, THEMES, Preferences, name_for
from hearts_protocol.errors import Failure
from hearts_protocol.text import listed, tidy
from hearts_server.embed import own_config


@frozen
class Person:
    name: str
    preferences: Preferences
    plain: bool


_REMEMBERED = {
    "name": click.option("--name", help="What the others see you as. Remembered."),
    "speed": click.option("--speed", metavar="SPEED", help=f"{listed(SPEEDS, 'or')}. Remembered."),
    "theme": click.option("--theme", metavar="THEME", help=f"{listed(THEMES, 'or')}. Remembered."),
}


def _options(remembered: tuple[str, ...], command: Callable[..., None]) -> Callable[..., None]:
    """They reach the command as one `person` argument."""

    @click.option("--four-colours", "--four-colors", is_flag=True, help=PREFERENCES["four_colours"].help)
    @click.option("--ascii", is_flag=True, help=PREFERENCES["ascii"].help)
    @click.option("--plain", is_flag=True, help="Line by line, for screen readers and pipes.")
    @functools.wraps(command)
    def with_person(*args: Any, four_colours: bool, ascii: bool, plain: bool, **rest: Any) -> None:
        preferences = Preferences.load()
        preferences.presets = own_config().presets
        given = {name: text for name in remembered if (text := rest.pop(name)) is not None}
        if "name" in given:
            given["name"] = tidy(given["name"], "A name")
        for name, value in [(name, PREFERENCES[name].parse(text)) for name, text in given.items()]:
            with suppress(Failure):  # A home that cannot be written to is no reason not to play.
                preferences.remember(name, value)
        preferences.four_colours |= four_colours
        preferences.ascii |= ascii
        preferences.encoding = sys.stdout.encoding
        preferences.name = preferences.name.strip() or name_for(_login())
        command(*args, person=Person(preferences.name, preferences, plain), **rest)

    for name in reversed(remembered):
        _REMEMBERED[name](with_person)
    return with_person


person_options = functools.partial(_options, tuple(_REMEMBERED))
look_options = functools.partial(_options, ("theme",))  # for commands that show a game and take no seat


def own_name() -> str:
    return Preferences.load().name.strip() or name_for(_login())


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # In a container the user may have no name.
        return ""
