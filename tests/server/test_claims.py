"""Claiming the rest of a hand."""

from hearts_protocol import record
from hearts_protocol.game.cards import cards, without
from hearts_protocol.game.tricks import Trick
from tests.support.positions import rigged_dealer
from tests.support.venue import Venue, play_until


def test_a_claim_plays_out_the_hand_and_one_that_is_not_sure_is_refused():
    # Ada has the clubs.
    venue = Venue(dealer=rigged_dealer())
    ada, bo = people = venue.table(2, hands=1, passing="none")
    assert (ada.refused("claim")["reason"], bo.refused("claim")["code"]) == ("claim_not_sure", "wrong_phase")
    play_until(people, lambda: ada.view["tricks"] and ada.view["tricks"][0]["winner"] == 0)
    ada.say("claim")
    assert (bo.view["totals"], bo.last("update")["events"][0]) == (
        [0, 26, 26, 26],
        {"type": "claimed", "seat": 0},
    )
    assert record.replay(venue.store.archive.record(1, None)[0])[1][-1].game.winners == (0,)


def test_a_claim_holds_though_a_card_that_it_feared_lies_buried():
    """The ace would draw the 5♦ if anyone held it. Afterwards the 2♦ no longer looks safe."""
    venue = Venue()
    (ada,) = venue.table(1, players=3, odd_cards="kitty", hands=1, passing="none")
    (table,) = venue.hub.tables.directory
    hands, buried = (cards("2D AD"), cards("2C 3C"), cards("4C 5C")), cards("5D")
    gone = without(table.state.game.rules.deck, sum(hands, buried))
    tricks = tuple(Trick(1, gone[at : at + 3], 1) for at in range(0, len(gone), 3))
    ending = {"hands": hands, "kitty": buried, "buried": buried, "tricks": tricks, "turn": (0,)}
    table.state.game = table.state.game._replace(**ending)
    ada.say("claim")
    assert [trick["winner"] for trick in ada.view["tricks"][-2:]] == [0, 0]
