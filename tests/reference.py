"""Write the reference pages that are made from declarations: `python -m tests.reference`."""

from collections import Counter
from pathlib import Path

import click

from hearts_client.actions import chat, game, general, lobby, practice, table, tournament
from hearts_client.actions.action import Action
from hearts_client.cli.program import hearts
from hearts_client.tui.screen import key_name
from hearts_server.config.settings import SETTINGS

FOLDER = Path(__file__).parents[1] / "docs/reference"
_SECTIONS = {
    "The game": game,
    "The table": table,
    "Chat": chat,
    "Practice": practice,
    "The lobby": lobby,
    "Tournaments": tournament,
    "Anywhere": general,
}
_INTRODUCTION = """\
# Keys and words

The menu (`g` or `.`) lists those of these actions that apply, and so does `help` in `--plain`.
A key that is followed here by Enter asks before it acts. `--plain` also has `status`, `hand`, `repeat`,
`retry [N]`, `answer`, `play-on`, and `replay TABLE HAND` after `results`.
"""


def _row(action):
    keys = " or ".join(f"`{key_name(key)}`" for key in action.keys)
    keys += ", Enter" if keys and action.instant is False else ""
    word = "" if action.only == "screen" else f"`{action.usage}`"
    return f"| {action.label.replace('{name}', 'NAME')} | {keys} | {word} |"


def keys_page():
    lines = [_INTRODUCTION]
    for title, module in _SECTIONS.items():
        rows = [_row(each) for each in vars(module).values() if isinstance(each, Action)]
        lines += [f"## {title}\n", "| action | key | in `--plain` |", "| --- | --- | --- |", *rows, ""]
    return "\n".join(lines)


_COMMANDS_INTRODUCTION = """\
# Commands

This page has what `--help` says of each command. Flags that many commands have are explained once,
[at the end](#shared-flags). `hearts serve` also takes each [setting](settings.md) as a flag,
and `hearts admin tournament` has the commands of `hearts tournament`, for the server's operator.
"""
_SHARED_BY = 4  # A flag is shared if this many commands have it, with the same meaning.


def _commands(command, parent=None):
    """Yield the context of each command that is not just a group of others."""
    context = click.Context(command, parent, command.name)
    if not isinstance(command, click.Group):
        yield context
    elif context.command_path != "hearts admin tournament":
        for each in command.commands.values():
            yield from _commands(each, context)


def _flags(context):
    """Return the name and the table's row for each of a command's flags."""
    rows = {}
    for flag in context.command.params:
        is_a_setting = context.command.name == "serve" and flag.name in SETTINGS
        if isinstance(flag, click.Option) and not flag.hidden and not is_a_setting:
            usage = flag.get_help_record(context)[0]
            default = f" [default: {flag.default}]" if flag.show_default else ""
            rows[max(flag.opts, key=len)] = f"| `{usage}` | {' '.join(flag.help.split())}{default} |"
    return rows


def _table(rows):
    return "\n".join(["| flag | meaning |", "| --- | --- |", *rows])


def commands_page():
    commands = {context: _flags(context) for context in _commands(hearts)}
    uses = Counter(row for flags in commands.values() for row in flags.values())
    shared = [row for row, count in uses.items() if count >= _SHARED_BY]
    parts = [_COMMANDS_INTRODUCTION.rstrip()]
    for context, flags in commands.items():
        arguments = [each for each in context.command.collect_usage_pieces(context) if each != "[OPTIONS]"]
        parts += [
            f"## {' '.join([context.command_path, *arguments])}",
            " ".join(context.command.help.split()),
        ]
        if own := [row for row in flags.values() if row not in shared]:
            parts.append(_table(own))
        if names := [f"`{name}`" for name, row in flags.items() if row in shared]:
            parts.append(f"Shared flags: {', '.join(names)}.")
    return "\n\n".join([*parts, "## Shared flags", _table(shared)]) + "\n"


PAGES = {"keys.md": keys_page, "commands.md": commands_page}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (FOLDER / name).write_text(make(), encoding="utf-8")
