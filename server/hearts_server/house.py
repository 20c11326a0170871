"""House bots. Each is an engine process, so it sees what any seat sees and never thinks on our event loop.

When one fails, another plays its seats at once. After a rest it is tried again on a prompt that nobody is
waiting for, so no table waits for it twice.
"""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Protocol

import trio
from attrs import evolve

from hearts_io.engines import Engine
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.engine_faults import Fault
from hearts_server.core.outbox import HouseRequest

THINKING_SECONDS = 10
LOADING_PATIENCE_SECONDS = 20  # After this, tables go on without it while it loads.
_FIRST_REST, _LONGEST_REST = 1, 60
_SHARED_MS = 500

log = logging.getLogger(__name__)


class Tables(Protocol):
    """What the house needs of the tables that it plays at."""

    def still_wanted(self, request: HouseRequest) -> bool: ...

    def house_moved(self, request: HouseRequest, choice: Sequence[str]) -> None: ...

    def announce(self, table_id: int, text: str) -> None: ...


class _Bot:
    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name, self.command = name, command
        self.requests, self.waiting = trio.open_memory_channel[HouseRequest](math.inf)
        self.trouble = ""  # why it is not playing, if it is not
        self.retry_at = math.inf
        self.failed_at = -math.inf
        self.rest = 0.0
        self.tables_told: set[int] = set()
        self.faults = 0


class House:
    def __init__(self, commands: Mapping[str, Sequence[str]], tables: Tables) -> None:
        self._bots = {name: _Bot(name, command) for name, command in commands.items()}
        self._tables = tables

    @property
    def faults(self) -> dict[str, int]:
        return {name: bot.faults for name, bot in self._bots.items() if bot.faults}

    async def run(self) -> None:
        """Until cancelled, leaving no process behind. An engine starts when it is first needed."""
        async with trio.open_nursery() as nursery:
            for bot in self._bots.values():
                nursery.start_soon(self._play, bot, nursery)

    def ask(self, request: HouseRequest) -> None:
        bot = self._bots[request.ask.bot]
        if not bot.trouble:
            bot.requests.send_nowait(request)
            return
        self._stand_in(request)
        if trio.current_time() >= bot.retry_at:
            bot.retry_at = math.inf
            bot.requests.send_nowait(request)

    def _stand_in(self, request: HouseRequest) -> None:
        """The first bot that is in order plays. With none, the first legal option is played."""
        owner = self._bots[request.ask.bot]
        other = next((bot for bot in self._bots.values() if not bot.trouble), None)
        if request.table_id not in owner.tables_told:
            owner.tables_told.add(request.table_id)
            instead = f"{other.name} plays for it" if other else "its moves are made for it"
            self._tables.announce(
                request.table_id, f"The house bot {owner.name} {owner.trouble}, so {instead} for now."
            )
        if other:
            other.requests.send_nowait(request)
        else:
            self._tables.house_moved(request, request.ask.prompt.first_options)

    async def _play(self, bot: _Bot, nursery: trio.Nursery) -> None:
        engine = Engine(bot.command, nursery, lambda line: log.info("house bot %s: %s", bot.name, line))
        try:
            async for request in bot.waiting:
                if bot.trouble or self._tables.still_wanted(request):
                    await self._answer(bot, engine, request)
        finally:
            await engine.aclose()

    async def _answer(self, bot: _Bot, engine: Engine, request: HouseRequest) -> None:
        async def mind_the_loading() -> None:
            await trio.sleep(LOADING_PATIENCE_SECONDS)
            if engine.loading:
                self._take_off(bot, request, "is slow to load")

        ask = request.ask
        # The more seats there are waiting, the less time it is told that it has.
        prompt = evolve(
            ask.prompt, time_left_ms=_SHARED_MS // (1 + bot.waiting.statistics().current_buffer_used)
        )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(mind_the_loading)
            try:
                choice = await engine.ask(encode(evolve(ask.update, prompt=prompt)), prompt, THINKING_SECONDS)
            except Fault as fault:
                self._note_fault(bot, fault)
                self._take_off(bot, request, "has failed")
            else:
                self._put_back(bot)
                self._tables.house_moved(request, choice)
            nursery.cancel_scope.cancel()

    def _note_fault(self, bot: _Bot, fault: Fault) -> None:
        now = trio.current_time()
        again = now - bot.failed_at < bot.rest + 2 * _LONGEST_REST or bot.trouble
        bot.rest = min(max(2 * bot.rest, _FIRST_REST), _LONGEST_REST) if again else _FIRST_REST
        bot.faults, bot.failed_at, bot.retry_at = bot.faults + 1, now, now + bot.rest
        log.warning("house bot %s rests for %d s (fault %d): %s", bot.name, bot.rest, bot.faults, fault)
        for line in fault.detail.splitlines():
            log.info("house bot %s: %s", bot.name, line)

    def _take_off(self, bot: _Bot, in_hand: HouseRequest, trouble: str) -> None:
        """Hand on all that it was to answer, unless that has been done."""
        queued = [bot.waiting.receive_nowait() for _ in range(bot.waiting.statistics().current_buffer_used)]
        already, bot.trouble = bot.trouble, trouble
        for request in [] if already else [in_hand, *queued]:
            if self._tables.still_wanted(request):
                self._stand_in(request)

    def _put_back(self, bot: _Bot) -> None:
        if bot.trouble:
            log.info("house bot %s is playing again", bot.name)
            for table_id in bot.tables_told:
                self._tables.announce(table_id, f"The house bot {bot.name} is playing again.")
            bot.trouble, bot.tables_told = "", set()
