"""The table alone: no hub, store, connection or clock."""

from random import Random

import pytest

from hearts_protocol.errors import Refusal
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.wire import commands
from hearts_server.table import effects, inputs, snapshot
from hearts_server.table.state import AbsenceRules, TablePolicy
from hearts_server.table.table import Table

ABSENCE = AbsenceRules("casual", 30, 1000)
PEOPLE = {name: inputs.Visitor(name, name) for name in ("Ada", "Bo", "Cy", "Di")}


class Maker:
    """Answers what the table asks, and keeps every effect."""

    def __init__(self, *names, bots=(), **policy):
        self.table = Table.new("k", Rules(players=3, hands=1), TablePolicy(**policy), ABSENCE, bots)
        self.done = self.table.handle(inputs.Open(), 0)
        for name in names:
            self.give(inputs.SeatVisitor(PEOPLE[name]))

    def give(self, given, now=0):
        self.done += (done := self.table.handle(given, now))
        for effect in list(done):
            if isinstance(effect, effects.NeedGame):
                done += self.give(inputs.NewGame(7, 3, "today"), now)
            elif isinstance(effect, effects.NeedDeal):
                done += self.give(inputs.NewDeal(shuffle_and_deal(effect.rules, Random(0))), now)
        return done

    def of(self, kind):
        return [effect for effect in self.done if isinstance(effect, kind)]

    def prompts(self):
        latest = {tell.player: tell.update.prompt for tell in self.of(effects.SendUpdate)}
        return {player: prompt for player, prompt in latest.items() if prompt}

    def answer(self):
        player, prompt = self.prompts().popitem()
        return self.give(inputs.OwnMove(player, commands.Move(prompt.id, prompt.first_options)))


def test_a_whole_game_is_effects_and_each_move_is_recorded_before_it_is_told():
    maker = Maker("Ada", "Bo", "Cy")
    while maker.prompts():
        assert [type(each) for each in maker.answer()].index(effects.Recorded) == 0
    ((outcome,),) = maker.of(effects.GameFinished)
    assert (outcome.game, list(outcome.people)) == (7, ["Ada", "Bo", "Cy"])
    assert sum(each.total for each in outcome.results) % 26 == 0


def test_its_maker_supplies_the_deals():
    table = Table.new("k", Rules(), TablePolicy(deals="board 5"), ABSENCE, ["casual"] * 3)
    table.handle(inputs.Open(), 0)
    assert table.handle(inputs.SeatVisitor(PEOPLE["Ada"]), 0)[-1] == effects.NeedGame()
    assert table.handle(inputs.NewGame(1, 1, ""), 0)[-1] == effects.NeedDeal(Rules(), 1, "board 5")
    with pytest.raises(RuntimeError, match="awaited"):
        table.handle(inputs.SendAway("Ada"), 0)
    deal = shuffle_and_deal(Rules(), Random(5))
    assert table.handle(inputs.NewDeal(deal), 0)[1].update.view.hand == deal.hands[0]


def test_and_seats_whom_it_likes_and_nobody_else():
    maker = Maker(in_charge="nobody", latecomers=True)
    maker.give(inputs.SeatAll([PEOPLE["Bo"], None, PEOPLE["Ada"]], "casual"))
    for refused in (
        inputs.SeatVisitor(PEOPLE["Di"]),
        inputs.AddToQueue(PEOPLE["Di"]),
        inputs.Obey("Bo", commands.Pause()),
        inputs.Obey("Bo", commands.End()),
    ):
        with pytest.raises(Refusal):
            maker.give(refused)
    assert [each.name for each in maker.table.state.occupants] == ["Bo", "Otter", "Ada"]


@pytest.mark.parametrize(("in_charge", "allowed"), [("first", ["Ada"]), ("anyone", ["Ada", "Bo"])])
def test_and_who_is_in_charge(in_charge, allowed):
    def starts(player):
        try:
            return Maker("Ada", "Bo", in_charge=in_charge).table.state.check_start(player) is None
        except Refusal:
            return False

    assert list(filter(starts, ["Ada", "Bo"])) == allowed


def test_and_whether_there_is_a_rematch():
    maker = Maker("Ada", "Bo", "Cy", rematches=False)
    while maker.prompts():
        maker.answer()
    for player in ("Ada", "Bo", "Cy"):
        maker.give(inputs.Obey(player, commands.Rematch()))
    assert maker.table.state.game.winners


def test_a_table_that_nobody_comes_to_is_saved_and_in_the_end_closes():
    maker = Maker()
    assert maker.done == [effects.SetTimer(1000), effects.Changed()]
    assert [type(each) for each in maker.give(inputs.TimerFired(), 1000)] == [effects.Closed]


def test_someone_who_is_seated_while_away_has_a_bot_stand_in():
    maker = Maker("Ada", "Bo")
    maker.give(inputs.SeatVisitor(PEOPLE["Cy"]._replace(connected=False)))
    maker.give(inputs.TimerFired(), 30)
    assert [(ask.seat, ask.by) for ask in maker.of(effects.AskHouse)] == [(2, "house")]


def test_its_time_is_what_it_is_told_and_a_move_seldom_touches_its_timer():
    maker = Maker("Ada", "Bo", "Cy", clock=60)
    for _ in range(10):
        maker.answer()
    assert maker.of(effects.SetTimer)[1:] == [effects.SetTimer(60)]
    assert maker.give(inputs.TimerFired(), 59) == [effects.SetTimer(60)]
    (ask,) = maker.give(inputs.TimerFired(), 60)
    assert (ask.bot, ask.by, [ask.prompt.id]) == (
        "casual",
        "timeout",
        [p.id for p in maker.prompts().values()],
    )


@pytest.mark.parametrize("went_back", [False, True])
def test_once_reopened_it_gives_no_id_that_it_might_have_given_before(went_back):
    maker = Maker("Ada", "Bo", "Cy")
    saved, lines = snapshot.take(maker.table.state), list(maker.table.state.lines)
    header = maker.of(effects.GameBegan)[0].header
    were_open = {prompt.id for prompt in maker.prompts().values()}

    def ids_to_the_end():
        while maker.prompts():
            maker.answer()
        return {tell.update.prompt.id for tell in maker.of(effects.SendUpdate) if tell.update.prompt}

    first = ids_to_the_end()
    maker.table, maker.done = Table(snapshot.restore(saved, ABSENCE, PEOPLE, header, [], lines)), []
    maker.give(inputs.Open(4, went_back))
    for name in saved.arrivals:
        maker.give(inputs.Returned(name))
    assert ids_to_the_end() & first == (set() if went_back else were_open)
