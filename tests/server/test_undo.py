"""Taking a move back, and tables whose deal is chosen."""

import orjson
import pytest

from hearts_protocol import record
from hearts_protocol.game.rules import Rules
from tests.support.positions import rigged_deal
from tests.support.venue import Venue, play_out, play_until

HANDS = [list(hand) for hand in rigged_deal(Rules()).hands]  # a suit each


def own_part(client):
    view = client.view
    return view["hand"], view["passed"], view["tricks"], view["points"], client.prompt["options"]


@pytest.mark.parametrize("rules", [{}, {"players": 5, "preset": "kitty"}, {"passing": "none"}])
def test_each_undo_goes_back_one_decision_as_far_as_the_deal(rules):
    (ada,) = Venue(2).table(1, **rules)
    before, ids = [], set()
    for _ in range(6):
        before.append(own_part(ada))
        ids.add(ada.prompt["id"])
        ada.answer()
    while before:
        update = ada.say("undo")[0]
        assert (own_part(ada), update["events"]) == (before.pop(), [{"type": "undone", "seat": 0}])
        assert ada.prompt["id"] not in ids
        ids.add(ada.prompt["id"])
    assert ada.refused("undo")["reason"] == "nothing_to_undo"


def test_it_does_not_reach_into_a_hand_that_has_been_scored():
    (ada,) = Venue().table(1)
    play_until([ada], lambda: ada.view["hand_number"] == 2)
    assert ada.refused("undo")["reason"] == "nothing_to_undo"


def test_a_move_that_was_taken_back_cannot_be_repeated_into_the_game():
    (ada,) = Venue().table(1)
    old = ada.prompt
    ada.answer()
    ada.say("undo")
    assert ada.refused("move", prompt=old["id"], choice=old["options"][:3])["code"] == "stale_prompt"


def test_a_bot_that_was_thinking_has_its_move_dropped():
    venue = Venue()
    (ada,) = venue.table(1, passing="none")
    venue.house_awake, held = False, ada.view["hand"]
    ada.answer()
    ada.say("undo")
    tricks, venue.house_awake = ada.view["tricks"], True
    venue.settle()
    assert (ada.view["hand"], ada.view["tricks"]) == (held, tricks)


@pytest.mark.parametrize("company", ["seated", "watching", "walked out"])
def test_it_is_an_error_in_company(company):
    venue = Venue()
    ada, *others = venue.table(1 if company == "watching" else 2, rated=False)
    ada.answer()
    if company == "watching":
        venue.enter("Bo").say("watch", table="kitchen")
    if company == "walked out":
        others[0].say("leave")
    assert ada.refused("undo")["reason"] == "in_company"


def test_it_outlasts_a_crash_and_marks_the_game():
    venue = Venue()
    (ada,) = venue.table(1, hands=1)
    ada.answer()
    before = own_part(ada)
    ada.answer()
    ada.say("undo")
    prompt = ada.prompt["id"]
    venue.kill()
    venue.start()
    ada = venue.enter(token=ada.token)
    setup = ada.last("update")["setup"]
    assert (own_part(ada), ada.prompt["id"], setup["undone"], setup["rated"]) == (before, prompt, True, False)
    play_out([ada])
    lines = ada.say("replay", game=1)[0]["lines"]
    header, _ = record.replay(b"\n".join(map(orjson.dumps, lines)))
    assert (header.undone, header.bots) == (True, (None, "casual", "casual", "casual"))
    assert (ada.say("history")[0]["games"][0]["undone"], ada.standing["rating"]) == (True, None)
    ada.say("rematch")
    assert not ada.last("update")["setup"]["undone"]


def test_a_chosen_deal_is_played_on_from_its_moves_and_counts_for_nothing(short_games_are_rated):
    venue = Venue()
    ada = venue.enter()
    moves = [{"seat": seat, "choice": [hand[0]]} for seat, hand in enumerate(HANDS)]
    ada.say("create", rules={"passing": "none"}, bots=["casual"] * 3, deal={"hands": HANDS, "moves": moves})
    venue.restart()
    ada = venue.enter(token=ada.token)
    for _ in range(2):
        assert (ada.view["hand"], len(ada.view["tricks"])) == (HANDS[0][1:], 1)
        assert ada.last("update")["setup"]["why_unrated"] == "its deal was chosen"
        assert ada.refused("undo")["reason"] == "nothing_to_undo"
        play_out([ada])
        assert (ada.view["hand_number"], ada.standing) == (1, None)
        ada.say("rematch")


@pytest.mark.parametrize(
    "deal",
    [
        {"hands": []},
        {"hands": [HANDS[0]] * 4},
        {"hands": HANDS, "moves": [{"seat": 9, "choice": ["2C"]}]},
        {"hands": HANDS, "moves": [{"seat": 0, "choice": ["AS"]}]},
        {
            "hands": HANDS,
            "moves": [{"seat": s, "choice": [HANDS[s][n]]} for n in range(13) for s in range(4)],
        },
    ],
)
def test_a_deal_that_cannot_be_played_is_refused(deal):
    assert Venue().enter().refused("create", rules={"passing": "none"}, deal=deal)["reason"] == "bad_deal"


def test_other_rules_bring_back_the_shuffle():
    ada = Venue().enter()
    ada.say("create", deal={"hands": HANDS})
    ada.say("configure", rules={"players": 3})
    ada.say("start")
    assert len(ada.view["hand"]) == 17
