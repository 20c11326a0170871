"""How a person names an engine."""

import shlex
import sys

from hearts_protocol.errors import Failure
from hearts_protocol.text import quote


def engine_command(text: str) -> tuple[str, ...] | None:
    """The words of `exec:COMMAND`, split as a shell would but never given to one. None for any other name."""
    prefix, _, line = text.strip().partition(":")
    if prefix.casefold() != "exec":
        return None
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if sys.platform == "win32" else "\\"  # There, a backslash is part of a path.
    try:
        words = list(lexer)
    except ValueError as error:
        raise Failure(f"{quote(text)} cannot be read: {error}.") from None
    if not words:
        raise Failure('Put the command after exec:, as in "exec:node bot.js".')
    return tuple(words)
