"""Getting a legal answer out of a Python bot, or else a clear account of why there is none."""

import time

from hearts_client.runners.loading import advice_on, own_traceback
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_io.signals import Ended
from hearts_protocol.errors import Refusal
from hearts_protocol.wire.codec import check_choice
from hearts_protocol.wire.messages import Fault, Update

_TEST_HEADING = "\nThis test has the position; import Position and your bot above it."
_FROM_ZERO = "A position counts seats from 0, and the command line from 1."


def without_the_test(detail: str) -> str:
    """A teacher has no use for the test that a fault gives to the bot's author."""
    return detail.partition(_TEST_HEADING)[0]


class InProcess:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.seconds = 0.0

    def choose(self, update: Update) -> tuple[str, ...]:
        """Raises `Fault`."""
        assert update.prompt
        began = time.perf_counter()
        try:
            choice: tuple[object, ...] = self._bot.decide(Position(update.view, update.prompt))
        except Ended:
            raise
        except (Exception, SystemExit) as error:
            raise Fault(
                "crash",
                f"It raised {error!r}.{advice_on(error)}",
                own_traceback(error) + self._as_test(update),
            ) from None
        self.seconds = time.perf_counter() - began
        try:
            return check_choice(
                [each if isinstance(each, str) else repr(each) for each in choice], update.prompt
            )
        except Refusal as refusal:
            problem = "It returned None. Is a return missing?" if choice == (None,) else refusal.message
            raise Fault("illegal", problem, self._as_test(update)) from None

    def _as_test(self, update: Update) -> str:
        assert update.prompt
        position = Position(update.view, update.prompt)
        summary = "".join(f"    # {line}\n" for line in f"{position}\n{_FROM_ZERO}".splitlines())
        return (
            f"{_TEST_HEADING}\n\n"
            f"def test_this_position():\n{summary}"
            f"    position = Position.from_json({position.to_json()!r})\n"
            f"    assert position.allows({type(self._bot).__name__}().decide(position))\n"
        )
