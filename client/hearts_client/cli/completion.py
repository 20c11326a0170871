"""What Tab offers for a value. click knows the commands and flags by itself."""

import glob
from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

from hearts_client.bots import BUILT_IN

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def one_of(words: Iterable[str]) -> Completer:
    return lambda _context, _parameter, begun: [
        CompletionItem(each) for each in words if each.startswith(begun)
    ]


def a_file(_context: click.Context, _parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(begun, type="file")]


def a_bot(context: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    """A shell offers either our words or its files, so a file that fits comes first."""
    names = [] if glob.glob(f"{glob.escape(begun)}*") else one_of(BUILT_IN)(context, parameter, begun)  # noqa: PTH207
    return names or a_file(context, parameter, begun)
