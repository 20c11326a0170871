"""Deals to practise on and to share."""

from contextlib import suppress
from datetime import date, timedelta
from random import Random

import orjson
import pytest
from attrs import evolve

from hearts_client.coach.review import decisions, experts_score
from hearts_client.history import deals
from hearts_client.history.deals import (
    OPPONENTS,
    Practice,
    code_of,
    deal_of_the_day,
    from_a_decision,
    from_a_game,
    one_hand,
    read_code,
)
from hearts_client.history.replay import Replay
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import OPTIONS, Rules
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.wire.codec import encode
from tests.support.positions import random_options
from tests.support.venue import Venue, play_out

CHRISTMAS = deal_of_the_day(date(2026, 12, 25))
CODE = "REV6G-24D24-JSJ51-RCE8K-03BAM"
UNUSUAL = "C148P-X5SNA-F7WP0-0DFHR-CFPY3-KHN2D-Q6YDH"


def same(one, other):
    return (one.rules, one.cards, one.bots) == (other.rules, other.cards, other.bots)


def test_released_codes_and_days_keep_their_cards():
    assert (code_of(CHRISTMAS), " ".join(read_code(CODE).cards.hands[0])) == (
        CODE,
        "2C 5C KC 5D 7D TD 4H 6H AH 6S 7S 9S JS",
    )
    unusual = read_code(UNUSUAL)
    assert (unusual.rules.summary(), unusual.bots, unusual.cards.kitty) == (
        "5 seats · 1 hand · passing: right · kitty · J♦ -10 · moon: choose · pass 2",
        ("keen", "casual", "expert", "random"),
        ("TC", "QH"),
    )


def test_a_code_holds_any_deal_rules_and_bots():
    for chance in map(Random, range(300)):
        rules = Rules(**random_options(chance))
        rules = one_hand(rules, rules.direction(rules.pass_offset(chance.randint(1, 4))))
        deal = Practice(
            "", rules, shuffle_and_deal(rules, chance), tuple(chance.choices(OPPONENTS, k=rules.players - 1))
        )
        assert same(read_code(code_of(deal)), deal)


def test_every_option_is_in_a_code_or_does_not_bear_on_one_hand():
    elsewhere = {"players", "passing", "remove", "target", "hands", "ties", "exact_reset"}
    assert set(OPTIONS) == set(deals.OPTIONS) | elsewhere


@pytest.mark.parametrize(
    "typed",
    [
        CODE.lower(),
        CODE.replace("-", ""),
        f" {CODE.replace('-', ' ')}.\n",
        CODE.replace("-", "–").replace("0", "O").replace("1", "l"),
        f"`hearts deal {CODE}`",
    ],
)
def test_a_code_is_read_as_people_pass_it_on(typed):
    assert same(read_code(typed), CHRISTMAS)


def test_a_slip_of_the_finger_is_noticed():
    bare = CODE.replace("-", "")
    slips = [bare[:at] + other + bare[at + 1 :] for at in range(len(bare)) for other in ("", "7", "X")]
    for typed in [*(set(slips) - {bare}), "", "ÅÅÅÅ", "A" * 100_000]:
        with pytest.raises(Failure, match="not a deal's code"):
            read_code(typed)


def test_any_code_that_passes_its_check_is_a_deal_or_is_refused():
    read = 0
    for chance in map(Random, range(2000)):
        body = "".join(chance.choices(deals._ALPHABET, k=chance.randint(1, 50)))
        with suppress(Failure):
            deal = read_code(body + deals._check(body))
            assert deal.cards.fits(deal.rules)
            read += 1
    assert read > 100


def test_each_day_has_a_deal_of_its_own():
    deals = [deal_of_the_day(date(2027, 1, 1) + timedelta(days)) for days in range(50)]
    assert (len({each.cards for each in deals}), all(each.cards.fits(each.rules) for each in deals)) == (
        50,
        True,
    )


@pytest.mark.parametrize("rules", [{}, {"players": 5, "preset": "kitty"}])
def test_any_decision_of_a_game_can_be_played_on_from(rules):
    _, bo = people = (venue := Venue(1)).table(2, hands=2, **rules)
    play_out(people)
    replay = Replay(b"\n".join(map(orjson.dumps, bo.say("replay", game=1)[0]["lines"])))
    assert from_a_game(replay, 2, 1).first_time == ("Bo", bo.view["sheet"][1]["scores"][1])
    assert from_a_game(replay, 2, 1).bots[::-1][:2] == ("strong", "casual")  # Ada was on the right.
    venue.house_awake = False
    for seen, _ in decisions(replay, 1):
        again = from_a_decision(replay, seen.view.hand_number, 1, len(seen.hand), seen.prompt.kind)
        bo.say("leave")
        bo.send_line(encode(evolve(again.request, bots=("casual",) * len(again.bots))))
        assert (tuple(bo.view["hand"]), tuple(bo.prompt["options"])) == (seen.hand, seen.options)
        assert tuple(card for trick in bo.view["tricks"] for card in trick["cards"]) == seen.played


def test_experts_score_is_the_same_each_time():
    assert experts_score(CHRISTMAS) == experts_score(CHRISTMAS) <= 26
