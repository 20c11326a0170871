"""What programs can rely on.

At each release, keep the part that its docs show:
`python -m tests.surface $(git ls-files "*.md" "docs/*.py") > tests/fixtures/surface-VERSION.txt`.
"""

import inspect
import re
import sys
from pathlib import Path

import click

import hearts_client.sdk
from hearts_client.cli.program import hearts
from hearts_client.sdk import environment, learning
from hearts_client.sdk.worlds import Worlds
from hearts_client.session.preferences import PREFERENCES
from hearts_protocol.game.rules import OPTIONS, PRESETS
from hearts_server.config.settings import SETTINGS
from tests.support.positions import dealt


def _commands(command, path):
    yield path
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            yield f"{path} ARGUMENT"
        elif not parameter.hidden:
            yield from (f"{path} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
        if parameter.envvar:
            yield f"{path} ${parameter.envvar}"
    for name, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{path} {name}")


def _python(thing, path):
    yield path
    if inspect.isfunction(thing := getattr(thing, "__func__", thing)):
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            yield f"{path}({each.name} at {place if each.kind is each.POSITIONAL_OR_KEYWORD else 'any'})"
    elif inspect.isclass(thing):
        ours = [vars(each) for each in thing.__mro__ if each.__module__.startswith("hearts_")]
        for name in {
            name for each in ours for name in each if name == "__init__" or not name.startswith("_")
        }:
            yield from _python(inspect.getattr_static(thing, name), f"{path}.{name}")


def surface():
    found = set(_commands(hearts, "hearts"))
    named = {"setting": SETTINGS, "preference": PREFERENCES, "rule": OPTIONS, "preset": PRESETS}
    found |= {f"{kind} {name}" for kind, names in named.items() for name in names}
    for module in (hearts_client.sdk, environment, learning):
        for name in module.__all__:
            found |= set(_python(getattr(module, name), f"{module.__name__}.{name}"))
    # A position's own fields, and the class of its samples, are not found by importing the SDK.
    position = hearts_client.sdk.World(dealt()).position()
    found |= {f"hearts_client.sdk.Position.{name}" for name in vars(position) if not name.startswith("_")}
    return found | {line for line in _python(Worlds, "samples worlds") if "__init__" not in line}


def is_shown(line, docs):
    """Return whether every name in a line of the surface is in the docs. They give a setting by its key."""
    names = re.findall(r"--[\w-]+|(?<![\w-])-\w\b|[A-Za-z_][\w-]*", re.sub(r"^\w+[ .]| at \w+\)$", "", line))
    names = [name for name in names if name not in ("ARGUMENT", "__init__", "self", "cls")]
    if line.startswith("hearts serve "):
        names = [re.sub("^--(no-)?|^HEARTS_", "", name).replace("-", "_").lower() for name in names]
    return all(re.search(rf"(?<![\w-]){name}(?![\w-])", docs) for name in names)


if __name__ == "__main__":
    docs = "\n".join(Path(page).read_text("utf-8") for page in sys.argv[1:])
    print(*sorted(line for line in surface() if is_shown(line, docs)), sep="\n")
