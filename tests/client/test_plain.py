from random import Random

import pytest

from hearts_client.text import explain
from hearts_protocol.game.rules import OPTIONS, Rules
from tests.support.positions import random_options, rigged_dealer
from tests.support.teletype import Teletype
from tests.support.venue import Venue


@pytest.mark.parametrize("seed", range(6))
def test_a_whole_game_is_played_in_words(seed):
    me = Teletype(Venue(seed))
    options = random_options(Random(seed), hands=2)
    said = me.type(
        "create "
        + " ".join(f'"{n}={OPTIONS[n].values.show(OPTIONS[n].check(v))}"' for n, v in options.items())
    )
    said += me.type("start")
    while picker := me.session.table.picker:
        said += me.type(" ".join(picker.prompt.first_options))
    assert "Hand 2 (and totals)" in said
    assert "Type rematch" in said
    assert " of clubs." in said
    assert said.isascii()
    assert "Hand 1: Ada" in me.type("scores")


def test_cards_are_read_as_they_are_typed_or_spoken():
    me = Teletype(Venue(dealer=rigged_dealer("8D 9D TD")))
    assert "Your hand: clubs" in me.type("join", "start")
    assert "You do not hold the queen of spades." in me.type("qs 3c 4c")
    assert "Type 3 different cards" in me.type("8♦")
    assert "passed you" in me.type("pass Eight of diamonds, 9d, 10D")


def test_a_card_typed_early_by_a_person_is_refused_and_one_from_a_script_waits():
    for scripted in (False, True):
        venue = Venue(1)
        bo = venue.enter("Bo")
        bo.say("create", table="k")
        me = Teletype(venue, scripted=scripted)
        said = me.type("join k", "2c 3c 4c")
        bo.say("start")
        assert ("It is not your turn" in said + me.type()) != scripted


def test_the_lobby_chat_watching_and_options_are_all_there():
    venue = Venue()
    (bo,) = venue.table(1)
    me = Teletype(venue, "Cy")
    assert "kitchen: playing hand 1" in me.greeting
    assert "You are watching" in me.type("watch Kitchen")
    bo.say("say", text="hello")
    assert me.type() == "Ada says: hello\n"
    assert "Chat is muted" in me.type("mute")
    assert "Seat 2: Otter (casual), 0 this hand" in me.type("status")
    assert "speed is now fast" in me.type("set speed Fast")
    assert "Did you mean scores?" in me.type("socres")
    assert "Void:" in me.type("rules")
    assert "latecomers=yes" in me.type("create help")
    assert "Type join TABLE" in me.type("leave")


def test_quitting_mid_game_asks_first():
    me = Teletype(Venue())
    assert "Type yes" in me.type("join", "start", "quit")
    me.type("no")
    assert not me.session.finished
    me.type("quit", "yes")
    assert me.session.finished


@pytest.mark.parametrize("name", OPTIONS)
def test_every_option_shows_in_the_rules_in_words(name):
    option = OPTIONS[name]
    base = {"players": 6}
    values = [value for value in option.values.stops or [["4C", "5C", "4D", "5D"]] if value != option.default]
    texts = {str(explain.pages(Rules(**base | {name: value}))) for value in [option.default, *values]}
    assert len(texts) == len(values) + 1
