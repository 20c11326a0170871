"""A bot as an engine: updates in, moves out, one line each."""

from typing import BinaryIO

from hearts_client.bots.bot import Bot
from hearts_protocol.codec import decode_message, encode
from hearts_protocol.commands import Move
from hearts_protocol.framing import MAX_SERVER_LINE, LineSplitter
from hearts_protocol.messages import Update


def run_engine(bot: Bot, updates: BinaryIO, moves: BinaryIO) -> None:
    """Runs until the input ends. Raises `Refusal` at a line that is not a message."""
    splitter = LineSplitter(MAX_SERVER_LINE)
    while data := updates.readline(MAX_SERVER_LINE + 2):
        # A file's last line may have no newline.
        for line in splitter.feed(data + b"\n"):
            message = decode_message(line)
            if isinstance(message, Update) and message.prompt:
                moves.write(encode(Move(message.prompt.id, bot.answer(message.view, message.prompt))))
                moves.flush()
