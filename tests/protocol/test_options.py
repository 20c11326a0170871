import pytest

from hearts_protocol.errors import Refusal
from hearts_protocol.game.rules import (
    OPTIONS,
    PRESETS,
    Rules,
    all_presets,
    read_presets,
    resolve_rules,
    typed_options,
)


def typed(*settings):
    return resolve_rules(typed_options(settings))


@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("standard", {}),
        ("beginner", {"passing": "none"}),
        ("kitty", {"odd_cards": "kitty", "queen_breaks_hearts": True}),
        ("omnibus", {"jack_of_diamonds": -10}),
        ("black-maria", {"forced_queen": True}),
        ("spot", {"scoring": "spot", "target": 500}),
        (
            "british",
            {
                "scoring": "british",
                "passing": "right",
                "must_break_hearts": False,
                "first_trick_points": True,
            },
        ),
        ("partners", {"teams": True}),
    ],
)
def test_a_preset_differs_from_the_defaults_by_its_options(preset, options):
    assert resolve_rules({"preset": preset}) == Rules(**options)


def test_an_option_overrides_its_preset_in_either_order():
    assert resolve_rules({"jack_of_diamonds": -5, "preset": "omnibus"}).jack_of_diamonds == -5


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (["preset=Omnibus"], {"jack_of_diamonds": -10}),
        (["preset=Black Maria"], {"forced_queen": True}),
        (["jack-of-diamonds=-10"], {"jack_of_diamonds": -10}),
        (["Jack of Diamonds = −10"], {"jack_of_diamonds": -10}),
        (["target=1,000"], {"target": 1000}),
        (["forced_queen"], {"forced_queen": True}),
        (["forced_queen=Yes", "ties=Play-On", "hands=none"], {"forced_queen": True}),
        (["players=5", "remove=3♦, 2c"], {"players": 5, "remove": ["2C", "3D"]}),
        (["players=3", 'remove=["2C"]'], {"players": 3, "remove": ["2C"]}),
    ],
)
def test_options_are_read_as_people_type_them(settings, options):
    assert typed(*settings) == Rules(**options)


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("preset", PRESETS)
def test_what_an_option_shows_reads_back(name, preset):
    option, value = OPTIONS[name], getattr(resolve_rules({"preset": preset, "players": 6}), name)
    assert (option.parse(option.values.show(value)) or None) == (value or None)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"jack_of_dimonds": -10}, ["jack_of_dimonds", "Did you mean jack_of_diamonds?"]),
        ({"preset": "omnibuss"}, ["Did you mean omnibus?"]),
        ({"preset": 3}, ["standard"]),
        ({"moon": "subtact"}, ["moon", "Did you mean subtract?"]),
        ({"players": "3"}, ["players", "whole number", '"3"']),
        ({"players": 7}, ["3 to 6"]),
        ({"players": 4.5}, ["whole number"]),
        ({"target": True}, ["whole number"]),
        ({"target": 10_001}, ["10,000"]),
        ({"hands": 1001}, ["1,000"]),
        ({"jack_of_diamonds": 10}, ["-13 to 0"]),
        ({"forced_queen": "false"}, ["true or false"]),
        ({"players": 3, "remove": "2C"}, ["list of cards"]),
        ({"players": 3, "remove": ["2X"]}, ['"2X" is not a card']),
        ({"players": 5, "passing": "across"}, ["passing=across", "players=5"]),
        ({"players": 3, "odd_cards": "kitty", "remove": ["2C"]}, ["remove", "odd_cards=kitty"]),
        ({"players": 5, "remove": ["2C"]}, ["players=5", "remove", "2 different cards"]),
        ({"players": 5, "remove": ["2C", "2c"]}, ["2 different cards"]),
        ({"players": 5, "teams": True}, ["teams=true", "players=5"]),
        ({"sun": 52, "moon": "off"}, ["sun=52", "moon=off"]),
        ({"sun": 10**9}, ["1,000"]),
        ({"pass_count": 5}, ["1 to 4"]),
        ({"no_trick_bonus": 5}, ["-5 to 0"]),
        ({"scoring": "brittish"}, ["Did you mean british?"]),
        ({"players": 3, "remove": ["KS"], "preset": "british"}, ["remove", "scoring=british"]),
        ({"remove": ["2C"]}, ["players=4", "remove"]),
        ({"players": 3, "remove": ["2H"]}, ["2♥", "scoring card"]),
        ({"players": 3, "remove": ["JD"], "preset": "omnibus"}, ["remove", "jack_of_diamonds"]),
    ],
)
def test_bad_options_are_refused_with_their_cause(asked, words):
    with pytest.raises(Refusal) as caught:
        resolve_rules(asked)
    assert caught.value.code == "invalid_rules"
    assert [word for word in words if word not in caught.value.message] == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["preset=spot", "preset=partners"], "preset=spot contradicts preset=partners"),
        (["players=6", "players=4"], "players=6 contradicts players=4"),
        (["partners=true"], "Did you mean teams"),
        (["pass=2"], "Did you mean pass_count"),
        (["teams=ture"], "Did you mean true"),
    ],
)
def test_typed_mistakes_are_named(settings, words):
    with pytest.raises(Refusal, match=words):
        typed(*settings)


def test_of_two_presets_with_one_name_the_later_counts():
    presets = all_presets(read_presets({"Club": {"sun": 52}}), read_presets({"club": {"pass_count": 2}}))
    assert resolve_rules({"preset": "CLUB"}, presets) == Rules(pass_count=2)


@pytest.mark.parametrize("setting", ["target", "target=", "target=1,5", "target=1e3", "target=" + "9" * 5000])
def test_an_unclear_number_is_refused(setting):
    with pytest.raises(Refusal, match="whole number"):
        typed(setting)
