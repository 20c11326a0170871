"""A bot as an engine: updates in, moves out, one line each."""

import os
import random
from collections.abc import Callable
from typing import BinaryIO

from hearts_client.bots import REPEATABLE
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Move
from hearts_protocol.wire.engine_faults import Fault
from hearts_protocol.wire.framing import MAX_SERVER_LINE, LineSplitter
from hearts_protocol.wire.messages import Update


def run_engine(
    choose: Callable[[Update], tuple[str, ...]], updates: BinaryIO, moves: BinaryIO, tell_faults: bool
) -> None:
    """Runs until the input ends. Raises `Refusal` at a line that is not a message, and the bot's `Fault`."""
    splitter, repeatable = LineSplitter(MAX_SERVER_LINE), REPEATABLE in os.environ
    while data := updates.readline(MAX_SERVER_LINE + 2):
        # A file's last line may have no newline.
        for line in splitter.feed(data + b"\n"):
            message = decode_message(line)
            if isinstance(message, Update) and message.prompt:
                if repeatable:
                    random.seed(message.prompt.id)
                try:
                    moves.write(encode(Move(message.prompt.id, choose(message))))
                except Fault as fault:
                    if not tell_faults:
                        raise
                    moves.write(fault.as_line())
                moves.flush()
