"""Cutting a terminal's input into keys. A sequence is one key or none, however it is split up on its way.

prompt_toolkit's parser hands on a sequence that it does not know, or that came slowly, as separate letters.
This takes its place, and uses its table of sequences.
"""

import math
import re
import time
from collections.abc import Callable

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.key_binding.bindings.mouse import typical_mouse_events
from prompt_toolkit.keys import Keys

# An Esc cannot wait for ever to be sure that it is alone. If it proves not to have been, this key follows it.
NOT_ESCAPE = Keys.ControlF24

_ESC, _PASTE_END = "\x1b", "\x1b[201~"
# For this long after an Esc, these may still be the rest of its key. People do press Tab soon after one.
_SECONDS_TO_FOLLOW = {"[": 10, "O": 10, "\t": 0.7}
_LONGEST_SEQUENCE, _LONGEST_PASTE = 32, 4096
_EIGHT_BIT = dict.fromkeys("\x9b\udc9b", "\x1b[") | dict.fromkeys("\x8f\udc8f", "\x1bO")
# A whole sequence is an old mouse report; a function key of the Linux console; parameters and a final byte,
# which for rxvt may be `$`; or any key with Alt. Alt may also put a second Esc before the others.
_WHOLE = re.compile(r"\x1b\x1b?(\[M...|\[\[.|\[(?![M\[])[ -#%-?]*[$@-~]|O[0-?]*[ -/@-~]|[^\[O\x1b])", re.S)
_MOUSE = re.compile(r"\x1b\[<?\d{1,4};\d{1,4};\d{1,4}[mM]")
_KEYPAD = {f"\x1bO{code}": key for code, key in zip("pqrstuvwxyjkmnoM", "0123456789*+-./\r", strict=True)}


class KeyReader:
    def __init__(
        self, pressed: Callable[[KeyPress], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._pressed = pressed
        self._clock = clock
        self._begun = ""  # This is the start of an unfinished sequence.
        self._paste: str | None = None
        self._last = ""
        self._escape_given_at = -math.inf

    def feed(self, text: str) -> None:
        for char in text:
            last, self._last = self._last, char
            if self._paste is not None:
                self._add_to_paste(self._paste + char)
            elif last != "\r" or char not in "\n\0":  # Some terminals send two bytes for Enter.
                self._read(char, last)

    def flush(self) -> None:
        """Hand on a lone Esc, because the input has paused. Any other unfinished sequence goes on waiting."""
        if self._begun and not self._begun.strip(_ESC):
            for _ in self._begun:
                self._pressed(KeyPress(Keys.Escape, _ESC))
            self._begun = ""
            self._escape_given_at = self._clock()

    def _read(self, char: str, last: str) -> None:
        since = self._clock() - self._escape_given_at
        self._escape_given_at = -math.inf
        if since < _SECONDS_TO_FOLLOW.get(char, 0):
            self._pressed(KeyPress(NOT_ESCAPE, ""))
            self._begun = _ESC
        if self._begun.endswith("[M", 1, 3) and char >= " ":  # An old mouse report can hold any byte.
            self._begun += char
        elif char in _EIGHT_BIT:
            self._begun = _EIGHT_BIT[char]
        elif char == _ESC:
            if self._begun == 2 * _ESC:
                self._pressed(KeyPress(Keys.Escape, _ESC))
            self._begun = _ESC + _ESC * (self._begun in (_ESC, 2 * _ESC))
        elif self._begun.strip(_ESC) and not " " <= char <= "~":  # It has been broken off.
            self._begun = ""
            self._plain(char, last)
        elif self._begun and char != "\x03":
            self._begun = self._begun[:_LONGEST_SEQUENCE] + char
        else:
            self.flush()
            self._plain(char, last)
        if _WHOLE.fullmatch(self._begun):
            sequence, self._begun = self._begun, ""
            self._sequence(sequence)

    def _plain(self, char: str, last: str) -> None:
        if "\ud800" <= last < "\udc00" <= char <= "\udfff":  # Windows sends an emoji in two halves.
            char = (last + char).encode("utf-16", "surrogatepass").decode("utf-16")
        if isinstance(key := ANSI_SEQUENCES.get(char, char), str) and not "\ud800" <= char <= "\udfff":
            self._pressed(KeyPress(key, char))

    def _sequence(self, sequence: str) -> None:
        key = ANSI_SEQUENCES.get(sequence)
        old_mouse = sequence.startswith("\x1b[M") and ord(sequence[3]) in typical_mouse_events
        if sequence in _KEYPAD:
            self._plain(_KEYPAD[sequence], "")
        elif old_mouse or _MOUSE.fullmatch(sequence):
            self._pressed(KeyPress(Keys.Vt100MouseEvent, sequence))
        elif key is Keys.BracketedPaste:
            self._paste = ""
        elif isinstance(key, Keys) and key is not NOT_ESCAPE:
            self._pressed(KeyPress(key, sequence))

    def _add_to_paste(self, paste: str) -> None:
        if paste.endswith(_PASTE_END):
            self._paste = None
            self._pressed(KeyPress(Keys.BracketedPaste, paste.removesuffix(_PASTE_END)[:_LONGEST_PASTE]))
        else:
            self._paste = paste[:_LONGEST_PASTE] + paste[_LONGEST_PASTE:][-len(_PASTE_END) :]
