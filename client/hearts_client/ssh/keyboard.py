"""A remote player's keys, as prompt_toolkit's `Input`. Nobody can send more than a person could type."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyPress

from hearts_client.tui.key_reader import KeyReader
from hearts_protocol.limits import Allowance

BURST, _PER_SECOND = 1024, 400  # keys
_QUIET_SECONDS = 0.3
_AT_A_TIME = 16  # keys, after which the other sessions get a turn


class Keyboard(Input):
    def __init__(self) -> None:
        self.flooded: Callable[[], None] = lambda: None
        self._keys: list[KeyPress] = []
        self._parser = KeyReader(self._keys.append)
        self._allowance = Allowance(time.monotonic, BURST, _PER_SECOND)
        self._unparsed, self._flooded_at = 0, -_QUIET_SECONDS
        self._reader: Callable[[], None] | None = None

    def feed(self, text: str) -> None:
        """A flood is dropped whole, until there is a pause in it, so that no part of it is taken for keys."""
        now, had = time.monotonic(), len(self._keys)
        flooding = now - self._flooded_at < _QUIET_SECONDS
        too_much = self._allowance.left < 1 or len(text) > BURST - self._unparsed - had
        if flooding or too_much:
            self._parser = KeyReader(self._keys.append)
            self._unparsed, self._flooded_at = 0, now
            self._keys.clear()
            if not flooding:
                self.flooded()
            return
        self._parser.feed(text)
        self._allowance.take(len(self._keys) - had + len(text) // 12)
        self._unparsed = 0 if len(self._keys) > had else self._unparsed + len(text)
        if not had:
            self._wake_reader()

    def _wake_reader(self) -> None:
        if self._reader:
            asyncio.get_running_loop().call_soon(self._reader)

    def read_keys(self) -> list[KeyPress]:
        some = self._keys[:_AT_A_TIME]
        del self._keys[:_AT_A_TIME]
        if self._keys:
            self._wake_reader()
        return some

    def flush_keys(self) -> list[KeyPress]:
        self._parser.flush()
        return self.read_keys()

    @contextmanager
    def attach(self, input_ready_callback: Callable[[], None]) -> Iterator[None]:
        self._reader = input_ready_callback
        self._wake_reader()
        try:
            yield
        finally:
            self._reader = None

    def typeahead_hash(self) -> str:
        return f"ssh-{id(self)}"

    @property
    def closed(self) -> bool:
        return False

    def fileno(self) -> int:
        raise NotImplementedError

    def raw_mode(self) -> AbstractContextManager[None]:
        """The player's own ssh sees to their terminal's modes."""
        return nullcontext()

    cooked_mode = detach = raw_mode
