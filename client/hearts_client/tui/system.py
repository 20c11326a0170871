"""This machine's own terminal, which is where Windows differs."""

import os
import sys
from typing import Any

from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import Input, create_input
from prompt_toolkit.output import Output, create_output

from hearts_client.tui.key_reader import KeyReader

RESIZE_POLL_SECONDS = 0.5 if sys.platform == "win32" else None  # Elsewhere a signal says so.


def own_keyboard() -> Input:
    """With our reader in the place of prompt_toolkit's parser, for which it has no setting."""
    keyboard: Any = create_input()
    if sys.platform != "win32":
        keyboard.vt100_parser = KeyReader(keyboard.vt100_parser.feed_key_callback)
    elif parser := getattr(keyboard.console_input_reader, "_vt100_parser", None):  # An old console has none.
        keyboard.console_input_reader._vt100_parser = KeyReader(parser.feed_key_callback)
    return keyboard  # type: ignore[no-any-return]


def own_screen() -> Output:
    screen: Any = create_output()
    if hasattr(screen, "vt100_output"):
        # On Windows the library gives up a column lest a line wrap, but it also switches wrapping off.
        screen.get_size = lambda: Size(*reversed(os.get_terminal_size()))
    return screen  # type: ignore[no-any-return]
