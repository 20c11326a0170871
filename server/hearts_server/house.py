"""House bots. Each is an engine process, so it sees what any seat sees and never thinks on our event loop.

When an engine fails, another bot plays its seats at once. After a rest it is tried again on a prompt that
nobody is waiting for, so no table waits for it twice. A mistake that an engine catches itself costs only
that move.
"""

import logging
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import trio
from attrs import evolve

from hearts_io.engines import Engine
from hearts_protocol.limits import Allowances
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Fault
from hearts_server.core.context import HouseRequest

THINKING_SECONDS = 10
LOADING_PATIENCE_SECONDS = 20  # After this, tables go on without it while it loads.
_FIRST_REST, _LONGEST_REST = 1, 60
_ANY_KIND_AFTER = 600
_SHARED_MS = 500
_TABLES_REMEMBERED = 10_000

log = logging.getLogger(__name__)


class HouseTables(Protocol):
    """What the house needs of the tables that it plays at."""

    def still_wanted(self, request: HouseRequest) -> bool: ...

    def house_moved(self, request: HouseRequest, choice: Sequence[str]) -> None: ...

    def announce(self, table_id: int, text: str) -> None: ...


class _Job(NamedTuple):
    request: HouseRequest
    tried: frozenset[str] = frozenset()  # the bots that have failed at it
    is_trial: bool = False  # Another bot is making the move.


class _Bot:
    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name = name
        self.command = command
        self.jobs, self.waiting = trio.open_memory_channel[_Job](math.inf)
        self.trouble = ""  # why it is not playing, if it is not
        self.retry_at = math.inf
        self.failed_at = -math.inf
        self.failed_kind = ""  # This is the kind of prompt that it last failed at.
        self.rest = 0.0
        self.tables_told: dict[int, None] = {}
        self.faults = 0

    def is_due_a_trial(self, kind: str) -> bool:
        """Return whether to try the bot again on a prompt of this kind.

        A bot that hangs on a play may well manage a pass, so a different kind has to wait much longer.
        """
        return trio.current_time() >= self.retry_at + (0 if kind == self.failed_kind else _ANY_KIND_AFTER)

    @property
    def queued(self) -> int:
        return self.waiting.statistics().current_buffer_used


class House:
    def __init__(self, commands: Mapping[str, Sequence[str]], tables: HouseTables) -> None:
        self._bots = {name: _Bot(name, command) for name, command in commands.items()}
        self._tables = tables
        self._complaints = Allowances(trio.current_time, 10, 10 / 60)  # so that a flood cannot fill the disk

    @property
    def faults(self) -> dict[str, int]:
        return {name: bot.faults for name, bot in self._bots.items() if bot.faults}

    async def run(self) -> None:
        """Answer requests until cancelled, leaving no process behind. An engine starts when it is needed."""
        async with trio.open_nursery() as nursery:
            for bot in self._bots.values():
                nursery.start_soon(self._play, bot, nursery)

    def ask(self, request: HouseRequest) -> None:
        self._assign(_Job(request))

    def _assign(self, job: _Job) -> None:
        """Give a job to its own bot, or else to the first that is working.

        If none is, the first legal option is played.
        """
        owner = self._bots[job.request.ask.bot]
        chosen = None
        for bot in (owner, *self._bots.values()):
            if bot.name in job.tried:
                continue
            if not bot.trouble:
                chosen = bot
                break
            if bot.is_due_a_trial(job.request.ask.prompt.kind):
                bot.retry_at = math.inf
                bot.jobs.send_nowait(job._replace(is_trial=True))
        if chosen is not owner:
            self._tell(owner, job.request.table_id, chosen)
        if chosen:
            chosen.jobs.send_nowait(job)
        else:
            self._tables.house_moved(job.request, job.request.ask.prompt.first_options)

    def _tell(self, bot: _Bot, table_id: int, stand_in: _Bot | None) -> None:
        if table_id not in bot.tables_told:
            bot.tables_told[table_id] = None
            if len(bot.tables_told) > _TABLES_REMEMBERED:
                del bot.tables_told[next(iter(bot.tables_told))]
            instead = f"{stand_in.name} plays for it" if stand_in else "its moves are made for it"
            trouble = (
                f"{bot.trouble}, so {instead} for now"
                if bot.trouble
                else f"fails at times, and then {instead}"
            )
            self._tables.announce(table_id, f"The house bot {bot.name} {trouble}.")

    async def _play(self, bot: _Bot, nursery: trio.Nursery) -> None:
        said = partial(log.info, "house bot %s: %s", bot.name)
        engine = Engine(bot.command, nursery, said, always_wait=True)
        try:
            async for job in bot.waiting:
                if job.is_trial or self._tables.still_wanted(job.request):
                    async with trio.open_nursery() as timer:
                        timer.start_soon(self._watch_loading, bot, engine, job)
                        await self._answer(bot, engine, job)
                        timer.cancel_scope.cancel()
        finally:
            await engine.aclose()

    async def _watch_loading(self, bot: _Bot, engine: Engine, job: _Job) -> None:
        await trio.sleep(LOADING_PATIENCE_SECONDS)
        if engine.loading:
            self._disable(bot, job, "is slow to load")

    async def _answer(self, bot: _Bot, engine: Engine, job: _Job) -> None:
        ask = job.request.ask
        try:
            # It is told to hurry when seats are waiting, unless ratings depend on its usual strength.
            sharing = 1 if ask.update.setup.rated else 1 + bot.queued
            prompt = evolve(ask.prompt, time_left_ms=_SHARED_MS // sharing)
            choice = await engine.ask(encode(evolve(ask.update, prompt=prompt)), prompt, THINKING_SECONDS)
        except Exception as fault:  # Whatever it is, the tables must go on.
            if not isinstance(fault, Fault):
                await engine.aclose()
            self._note_fault(bot, fault, rests=not engine.running)
            if not engine.running:
                self._disable(bot, job, "has failed")
            elif bot.trouble:  # Another bot has made this move.
                self._enable(bot)
            else:
                self._assign(job._replace(tried=job.tried | {bot.name}))
        else:
            self._enable(bot)
            self._tables.house_moved(job.request, choice)

    def _note_fault(self, bot: _Bot, fault: Exception, rests: bool) -> None:
        bot.faults += 1
        now = trio.current_time()
        if rests:
            again = bot.trouble or now - bot.failed_at < 3 * _LONGEST_REST
            bot.rest = min(max(2 * bot.rest, _FIRST_REST), _LONGEST_REST) if again else _FIRST_REST
            bot.failed_at = now
            bot.retry_at = now + bot.rest
        if self._complaints[bot.name].take():
            outcome = f"rests for {bot.rest:g} s" if rests else "goes on"
            log.warning("house bot %s %s (fault %d): %s", bot.name, outcome, bot.faults, fault)
            for line in fault.detail.splitlines() if isinstance(fault, Fault) else ():
                log.info("house bot %s: %s", bot.name, line)

    def _disable(self, bot: _Bot, in_hand: _Job, trouble: str) -> None:
        """Take a bot out of play, and give its waiting jobs to others unless that has been done."""
        jobs = [] if bot.trouble else [in_hand, *(bot.waiting.receive_nowait() for _ in range(bot.queued))]
        if not bot.trouble:
            bot.tables_told.clear()
        bot.trouble = trouble
        bot.failed_kind = in_hand.request.ask.prompt.kind
        for job in jobs:
            if self._tables.still_wanted(job.request):
                self._assign(job)

    def _enable(self, bot: _Bot) -> None:
        if bot.trouble:
            log.info("house bot %s is playing again", bot.name)
            for table_id in bot.tables_told:
                self._tables.announce(table_id, f"The house bot {bot.name} is playing again.")
            bot.trouble = ""
            bot.tables_told = {}
