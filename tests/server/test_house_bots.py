"""The house, with real engines and a clock that the tests move."""

import logging
import os
import signal

import pytest
import trio
import trio.testing
from attrs import evolve

from hearts_server.house import House
from tests.support.engines import engine, until_written
from tests.support.systems import WINDOWS, needs_signals
from tests.support.venue import Venue


class Tables:
    def __init__(self, nursery, caplog, shark, backup=None, rated=False):
        caplog.set_level(logging.INFO)
        venue = Venue()
        venue.house_awake = False
        for name in ("one", "two"):
            venue.table(1, name, rated=rated)
        self.requests = [each._replace(ask=each.ask._replace(bot="shark")) for each in venue.asks]
        self.moves, self.notices, self._log = [], [], caplog
        self.house = House({"shark": shark} | ({"casual": backup} if backup else {}), self)
        nursery.start_soon(self.house.run)

    def still_wanted(self, request):
        return True

    def house_moved(self, request, choice):
        self.moves.append("first" if choice == request.ask.prompt.first_options else "thought")

    def announce(self, table_id, text):
        self.notices.append((table_id, text.removeprefix("The house bot shark ")))

    def ask(self, count):
        for request in self.requests[:count]:
            self.house.ask(request)

    async def until(self, moves=0, logged="", notices=0):
        while len(self.moves) < moves or logged not in self._log.text or len(self.notices) < notices:
            await trio.testing.wait_all_tasks_blocked(0.005)


@pytest.fixture
def gate(tmp_path):
    if WINDOWS:
        pytest.skip("Windows has no FIFOs")
    os.mkfifo(tmp_path / "gate")
    return tmp_path / "gate"


async def test_a_hung_engine_costs_one_wait_in_all_and_a_real_bot_takes_over(
    nursery, caplog, mock_clock, gate
):
    tables = Tables(nursery, caplog, engine(each=f"p['id'] > 2 and exec({until_written(gate)!r})"), engine())
    tables.ask(6)
    await tables.until(1, "shark: waiting")
    mock_clock.jump(10)
    await tables.until(6)
    assert (tables.moves, tables.house.faults) == (["thought"] * 6, {"shark": 1})
    assert tables.notices == [(table, "has failed, so casual plays for it for now.") for table in (1, 2)]


async def test_one_that_keeps_crashing_rests_for_longer_each_time(nursery, caplog, mock_clock):
    tables = Tables(nursery, caplog, engine("sys.exit(1)"), engine())
    for fault, rest in enumerate([1, 2, 4, 8], 1):
        tables.ask(1)
        await tables.until(logged=f"rests for {rest} s (fault {fault})")
        mock_clock.jump(rest - 0.5)
        tables.ask(3)
        await tables.until(4 * fault)
        mock_clock.jump(0.5)
    assert (set(tables.moves), tables.house.faults) == ({"thought"}, {"shark": 4})


async def test_it_is_tried_again_on_the_kind_of_prompt_that_it_failed_at(nursery, caplog, mock_clock):
    tables = Tables(nursery, caplog, engine(each="p['kind'] == 'play' and sys.exit(1)"), engine())
    request, update = tables.requests[0], tables.requests[0].ask.update
    play = evolve(update, prompt=evolve(update.prompt, kind="play"))
    tables.house.ask(request._replace(ask=request.ask._replace(update=play)))
    await tables.until(1)
    mock_clock.jump(60)
    tables.ask(3)
    await tables.until(4)
    assert tables.house._bots["shark"].retry_at < trio.current_time()


async def test_once_it_answers_again_it_has_its_seats_back(nursery, caplog, mock_clock, tmp_path):
    tables = Tables(nursery, caplog, engine(f"open({str(tmp_path / 'mended')!r})"))
    tables.ask(1)
    await tables.until(1)
    (tmp_path / "mended").touch()
    mock_clock.jump(1)
    tables.ask(1)
    await tables.until(notices=2)
    tables.ask(1)
    await tables.until(4)
    assert (tables.moves[:2], tables.moves[-1]) == (["first"] * 2, "thought")
    assert [text for _, text in tables.notices] == [
        "has failed, so its moves are made for it for now.",
        "is playing again.",
    ]


@pytest.mark.parametrize(("seconds", "notices"), [(19, 0), (100, 2)])
async def test_loading_is_off_the_moves_clock(nursery, caplog, mock_clock, gate, seconds, notices):
    tables = Tables(nursery, caplog, engine(until_written(gate)), engine())
    tables.ask(1)
    await tables.until(logged="shark: waiting")
    mock_clock.jump(seconds)
    await tables.until(moves=notices // 2)
    gate.write_text("")
    await tables.until(1, notices=notices)
    assert (set(tables.moves), len(tables.notices), tables.house.faults) == ({"thought"}, notices, {})


@pytest.mark.parametrize(
    "command",
    [engine("print('nonsense')"), engine("print('x' * 99_999)"), ["/no/such/engine"], ["a\0b"]],
    ids=range(4),
)
async def test_any_other_fault_is_handed_on_too(nursery, caplog, mock_clock, command):
    tables = Tables(nursery, caplog, command, engine())
    tables.ask(3)
    await tables.until(3)
    assert (tables.moves, tables.house.faults) == (["thought"] * 3, {"shark": 1})


async def test_a_mistake_that_an_engine_catches_costs_that_move_and_no_other_table(
    nursery, caplog, mock_clock
):
    flawed = engine(each="""if p['id'] < 99: print('["crash", "It raised.", ""]', flush=True); continue""")
    tables = Tables(nursery, caplog, flawed, flawed)
    tables.ask(6)
    await tables.until(6)
    assert sorted(tables.moves) == ["first"] * 3 + ["thought"] * 3
    assert tables.notices == [(1, "fails at times, and then casual plays for it.")]


async def test_one_load_that_never_ends_does_not_shorten_the_next(nursery, caplog, mock_clock, gate):
    tables = Tables(nursery, caplog, engine(until_written(gate)))
    for seconds in (136, 100):
        caplog.clear()
        tables.ask(1)
        await tables.until(logged="shark: waiting")
        mock_clock.jump(seconds)
        await tables.until(logged="rests for" if seconds > 120 else "")
        mock_clock.jump(1)
    gate.write_text("")
    await tables.until(logged="is playing again")
    assert tables.house.faults == {"shark": 1}


@needs_signals
async def test_an_engine_that_died_between_moves_is_just_restarted(nursery, caplog, mock_clock):
    tables = Tables(nursery, caplog, engine("print('pid', os.getpid(), file=sys.stderr)"))
    tables.ask(1)
    await tables.until(1, "pid")
    os.kill(pid := int(caplog.text.split("pid ")[1].split()[0]), signal.SIGKILL)
    await trio.to_thread.run_sync(os.waitid, os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    tables.ask(1)
    await tables.until(2)
    assert (tables.moves, tables.house.faults) == (["thought"] * 2, {})


@pytest.mark.parametrize(("rated", "told"), [(False, ["166", "250", "500"]), (True, ["500"] * 3)])
async def test_a_bot_is_told_to_hurry_when_seats_are_waiting_unless_the_game_is_rated(
    nursery, caplog, mock_clock, rated, told
):
    tables = Tables(
        nursery, caplog, engine(each="print('told', p['time_left_ms'], file=sys.stderr)"), rated=rated
    )
    tables.ask(3)
    while caplog.text.count(": told") < 3:
        await trio.testing.wait_all_tasks_blocked(0.005)
    assert [line.split()[-1] for line in caplog.messages if ": told" in line] == told
