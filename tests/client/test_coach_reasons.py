"""Each reason for a card that the coach can give is held against the whole game, hidden cards included."""

from collections import Counter
from random import Random

import pytest

from hearts_client.coach.reasons import reasons_to_play
from hearts_client.reasoning.situation import equal_cards
from hearts_client.sdk import JACK_OF_DIAMONDS as JACK
from hearts_client.sdk import QUEEN_OF_SPADES as QUEEN
from hearts_client.sdk import Suit
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import of_suit
from tests.support.claims import CARD, SUITS, Case, card_in, check, games, gets_out


def about_other(holds):
    """The first thing named must be the card that is not advised."""
    return lambda c, label, *rest: card_in(label) == c.other and holds(c, *rest)


def takes(c, card, would):
    return not c.ducks(card) and (would == "could" or c.wins(card) == {True})


def is_lower(c, low, high):
    return low < high if low.suit is high.suit else c.beaten(low) < c.beaten(high)


def is_kept_for(c, use):
    may_get_on_lead = not c.ducks(c.card) or any(map(c.beaten, set(c.hand) - {c.card, c.other}))
    return gets_out(c, c.other) and may_get_on_lead if use == "get out with" else c.beaten(c.other) < 1


def may_be_ducked(c, card):
    """Two seats have shown out of its suit, and a lower card is still out."""
    return c.beaten(card) > 0 and sum(card.suit in voids for voids in c.seen.voids) > 1


def lacks(c, seat, suit):
    return int(seat) in c.seen.yet_to_play and not of_suit(c.game.hands[int(seat)], SUITS[suit])


def points_can_follow(c):
    return c.seen.yet_to_play and c.cost(*(card for card in c.out if card.suit is not c.other.suit))


def is_safe(c):
    return not any(c.cost(*trick.cards) for trick in c.endings())


def is_best_rival(c, seat, role):
    scores, ours = c.scores(), c.rules.side_of(c.seat)
    lowest = min(score for each, score in enumerate(scores) if each not in ours)
    return scores[int(seat)] == lowest and (scores[c.seat] < lowest) == (role == "your nearest rival")


def reaches(c, card, seat, target):
    return (
        c.seen.winning == int(seat)
        and c.ducks(card)
        and c.scores()[int(seat)] + c.cost(*c.table, card) >= int(target) == c.rules.target
    )


RIVAL = r"P(\d), (your nearest rival|who now leads the game)"
POINTS = r"(at least )?(\d+) (penalty )?points?"
USE = r"to (get out with|duck with later)"
OF_A_MOON = {
    r"it gives no point away, so you can still shoot the moon": lambda c: (
        not c.cost(c.card) and c.cost(c.other) and c.wins(c.other) == {False}
    ),
    r"it goes after the points in this trick, which you need for a moon": lambda c: (
        c.cost(*c.table) and not c.ducks(c.card) and c.ducks(c.other)
    ),
    r"it is sure to win the trick": lambda c: c.wins() == {True},
    r"and you need the lead for a moon": lambda c: not c.ducks(c.card),
    rf"it is likelier than the {CARD} to win the trick": about_other(
        lambda c: c.card.suit is c.other.suit and c.beaten(c.card) > c.beaten(c.other)
    ),
    rf"it keeps the {CARD} as a winner, for a try at the moon": about_other(lambda c: c.beaten(c.other) == 1),
    rf"it keeps the {CARD} until the cards above it have gone, for a try at the moon": about_other(
        lambda c: 0.5 < c.beaten(c.other) < 1
    ),
    r"it draws out (\w+), to make winners of what you keep, for a moon": lambda c, suit: (
        not c.table and SUITS[suit] is c.card.suit and min(c.kept(c.card.suit)) < max(c.suit_out(c.card.suit))
    ),
    r"it keeps your hearts back, so that your try for the moon shows late": lambda c: (
        c.other.suit is Suit.HEARTS is not c.card.suit
    ),
    r"it keeps your (\d+) (\w+), a long suit to run for a moon": lambda c, count, suit: (
        len(c.kept(SUITS[suit])) == int(count) >= 4
    ),
    r"it stops P(\d) from shooting the moon, as a second player takes a point": lambda c, seat: (
        list(c.takers()) == [int(seat)] and c.stops()
    ),
    r"it goes after a point, so that no rival can shoot the moon": lambda c: (
        c.cost(*c.table) and not c.ducks(c.card)
    ),
    rf"it keeps the {CARD} as a stopper, since it takes a high card to spoil a moon": about_other(
        lambda c: c.suit_out(c.other.suit) and c.beaten(c.other) >= 0.5
    ),
    rf"it keeps the {CARD} to guard your {CARD}, a stopper against a moon": about_other(
        lambda c, high: (
            max(c.kept(c.other.suit)) == card_in(high)
            and sum(each > card_in(high) for each in c.suit_out(c.other.suit)) < len(c.kept(c.other.suit))
        )
    ),
    rf"it keeps the {CARD} for a later trick, where its point may stop a moon": about_other(
        lambda c: c.cost(c.other) and not c.cost(c.card)
    ),
    r"it puts a point into this trick, and a moon is stopped once two players have one": lambda c: (
        c.cost(c.card) and not c.cost(c.other)
    ),
    rf"P(\d) has no (\w+), and could shed a loser on the {CARD}": lambda c, seat, suit, other: (
        list(c.takers()) == [int(seat)] and lacks(c, seat, suit) and card_in(other).suit is SUITS[suit]
    ),
    rf"it keeps the {CARD}, which may yet win a point and so stop a moon": about_other(
        lambda c: c.beaten(c.other) > c.beaten(c.card)
    ),
    r"it goes for the lead, to keep that from a rival who may shoot the moon": lambda c: (
        c.ducks(c.other) and not c.ducks(c.card)
    ),
}
OF_THE_GAME = {
    r"it can end the game while you are ahead, by taking P(\d) to (\d+)": lambda c, *who: (
        reaches(c, c.card, *who) and c.scores()[c.seat] == min(c.scores())
    ),
    rf"the {CARD} could end the game while you are behind, by taking P(\d) to (\d+)": about_other(
        lambda c, *who: reaches(c, c.other, *who) and c.scores()[c.seat] > min(c.scores())
    ),
    r"it keeps points from P(\d), who could reach (\d+) while you are behind": lambda c, seat, target: (
        c.seen.winning == int(seat)
        and (c.ducks(c.other), c.ducks(c.card)) == (True, False)
        and c.scores()[int(seat)] + c.cost(*{*c.table, *c.hand, *c.out}) >= int(target) == c.rules.target
        and c.scores()[c.seat] > min(c.scores())
    ),
    rf"it aims the points at {RIVAL}": lambda c, seat, role: (
        is_best_rival(c, seat, role)
        and c.seen.winning == int(seat)
        and c.cost(*c.table, c.card)
        and c.ducks(c.card)
    ),
    rf"it saves the {CARD} for {RIVAL}": about_other(
        lambda c, seat, role: is_best_rival(c, seat, role) and c.seen.winning != int(seat) and c.cost(c.other)
    ),
    r"it is sure to take the J♦": lambda c: JACK in (*c.table, c.card) and c.wins() == {True},
    r"it may take the J♦": lambda c: JACK in (*c.table, c.card) and not c.ducks(c.card),
    r"it keeps the J♦ until that can win a trick": lambda c: c.other is JACK,
    rf"it keeps the {CARD} to catch the J♦": about_other(
        lambda c: JACK in c.suit_out(c.other.suit) and c.other > JACK
    ),
    rf"it keeps the {CARD} out of your partner's trick": about_other(
        lambda c: c.seen.winning in c.rules.side_of(c.seat) and c.cost(c.other) and c.ducks(c.other)
    ),
}
OF_THE_QUEEN = {
    r"it gets rid of the Q♠ while you have the chance": lambda c: c.card is QUEEN and c.wins() == {False},
    r"every spade still out is higher, so this is the time to get rid of the Q♠": lambda c: (
        c.card is QUEEN and min(c.suit_out(Suit.SPADES)) > QUEEN
    ),
    r"it is a gamble that someone has to take the Q♠ with a higher spade": lambda c: (
        c.card is QUEEN
        and not c.table
        and min(c.suit_out(Suit.SPADES)) < QUEEN < max(c.suit_out(Suit.SPADES))
    ),
    rf"it ducks the Q♠, which the {CARD} (would|could) take": about_other(
        lambda c, would: QUEEN in c.table and c.wins() == {False} and takes(c, c.other, would)
    ),
    rf"the Q♠ is in this trick, so it matters that it is easier to overtake than the {CARD}": about_other(
        lambda c: QUEEN in c.table and c.seen.yet_to_play and c.beaten(c.card) < c.beaten(c.other)
    ),
    r"the Q♠ (would|could) win this trick, and cost you her points": lambda c, would: (
        c.other is QUEEN and takes(c, QUEEN, would)
    ),
    rf"if you played the {CARD}, the Q♠ could fall on it": about_other(
        lambda c: (
            QUEEN in c.suit_out(c.other.suit)
            and c.other > QUEEN
            and c.seen.yet_to_play
            and not c.ducks(c.other)
        )
    ),
    r"it sheds a spade that could catch the Q♠ later, and cannot catch her now": lambda c: (
        QUEEN in c.suit_out(c.card.suit)
        and c.card > QUEEN
        and not any(QUEEN in trick.cards and trick.winner == c.seat for trick in c.endings())
    ),
    rf"it keeps the {CARD} to guard your ([QKA]♠)$": about_other(
        lambda c, high: (
            c.other < QUEEN
            and {c.other, card_in(high)} <= set(c.kept(Suit.SPADES))
            and QUEEN not in c.seen.played
        )
    ),
    r"it helps to flush out the Q♠, and is too low to catch her": lambda c: (
        not c.table and QUEEN in c.suit_out(c.card.suit) and c.card < QUEEN
    ),
    r"so that you can throw the ([QKA]♠) on them": lambda c, high: card_in(high) in c.kept(Suit.SPADES),
    rf"it ducks, and the Q♠ could be thrown on the {CARD}": about_other(
        lambda c: (
            c.wins() == {False}
            and QUEEN in c.suit_out(Suit.SPADES)
            and c.seen.yet_to_play
            and not c.ducks(c.other)
        )
    ),
}
OF_HEARTS = {
    rf"it ducks, while the {CARD} (would|could) win the trick and {POINTS}": about_other(
        lambda c, would, least, points, penalty: (
            bool(penalty) == bool(c.rules.jack_of_diamonds)
            and bool(least) == bool(c.seen.yet_to_play)
            and int(points) == c.cost(*c.table, c.other)
            and c.wins() == {False}
            and takes(c, c.other, would)
        )
    ),
    rf"it ducks, as someone could throw points on the {CARD}": about_other(
        lambda c: c.wins() == {False} and points_can_follow(c)
    ),
    rf"it ducks, as P(\d), who has no (\w+), could throw points on the {CARD}": lambda c, seat, suit, other: (
        c.wins() == {False} and lacks(c, seat, suit) and points_can_follow(c)
    ),
    r"it keeps you off lead, as you would have no low card to get out with": lambda c: (
        c.wins() == {False}
        and not any(
            gets_out(c, card)
            and not may_be_ducked(c, card)
            and card not in (c.other, *of_suit(c.hand, Suit.SPADES))
            for card in c.hand
        )
    ),
    rf"it ducks, while the {CARD} (would|could) win the trick and put you on lead": about_other(
        lambda c, would: c.wins() == {False} and takes(c, c.other, would)
    ),
    rf"it is easier than the {CARD} for someone to overtake": about_other(
        lambda c: c.seen.yet_to_play and any(c.card < each < c.other for each in c.suit_out(c.card.suit))
    ),
    rf"it takes the lead while that is free, and you have the {CARD} to get out with": lambda c, low: (
        is_safe(c) and c.wins() == {True} and card_in(low) in c.hand and gets_out(c, card_in(low))
    ),
    rf"it ducks with a higher card than the {CARD}": about_other(
        lambda c: c.wins() == {False} and c.other < c.card
    ),
    r"keeps your lower (\w+) for later": lambda c, suit: (
        sum(each < c.card for each in c.kept(SUITS[suit])) > 1
    ),
    r"it sheds a winner": lambda c: c.wins() == {True},
    r"it sheds a higher card": lambda c: is_lower(c, c.other, c.card),
    r"while that is safe|as no points can fall on this trick": lambda c: is_safe(c) and not c.cost(*c.table),
    r"though it (would|could) take this trick's points": lambda c, would: (
        c.cost(*c.table, c.card) and takes(c, c.card, would)
    ),
    r"though P(\d) could throw points on it": lambda c, seat: lacks(c, seat, c.card.suit.plural),
    rf"it may get you off lead, while the {CARD} is sure to win points": about_other(
        lambda c: c.wins(c.other) == {True} and c.cost(c.other) and c.beaten(c.card) < 1
    ),
    r"while the trick has no points yet": lambda c: not c.cost(*c.table, c.card),
    r"the trick is yours anyway": lambda c: c.wins() == c.wins(c.other) == {True},
    rf"it is more of a danger than the {CARD}, which you keep {USE}": about_other(
        lambda c, use: is_kept_for(c, use) and c.beaten(c.card) > c.beaten(c.other)
    ),
    rf"keeps the {CARD} {USE}": lambda c, label, use: (
        (low := card_in(label)) in c.kept(c.other.suit)
        and c.beaten(low) == c.beaten(c.other)
        and is_kept_for(c, use)
    ),
    rf"it keeps the {CARD}, a surer card {USE}": about_other(
        lambda c, use: is_kept_for(c, use) and is_lower(c, c.other, c.card)
    ),
    rf"nobody else has any (\w+), so the {CARD} would keep you on lead": lambda c, suit, other: (
        not c.suit_out(SUITS[suit]) and c.wins(card_in(other)) == {True}
    ),
    rf"P(\d) has no (\w+), and could throw points on the {CARD}": lambda c, seat, suit, other: (
        lacks(c, seat, suit) and card_in(other).suit is SUITS[suit] and points_can_follow(c)
    ),
    r"it is your way off lead, as all the (\w+) still out are higher": lambda c, suit: (
        SUITS[suit] is c.card.suit and min(c.suit_out(c.card.suit)) > c.card
    ),
    rf"it is likelier than the {CARD} to get you off lead": about_other(
        lambda c: not c.table and c.beaten(c.card) < c.beaten(c.other)
    ),
    r"it sheds a high card early, while (\d+) (\w+) are still out": lambda c, count, suit: (
        len(c.suit_out(SUITS[suit])) == int(count) and c.beaten(c.card) > 0.5
    ),
    r"it is a low heart, which is likely to make someone else take hearts": lambda c: (
        c.card.suit is Suit.HEARTS and gets_out(c, c.card)
    ),
    rf"the {CARD} could win you a trick of hearts": about_other(
        lambda c: c.other.suit is Suit.HEARTS and c.beaten(c.other) > 0
    ),
    r"more (\w+) than (\w+) are still out, so a discard is less likely": lambda c, more, fewer: (
        SUITS[more] is c.card.suit and len(c.suit_out(SUITS[more])) > len(c.suit_out(SUITS[fewer]))
    ),
    rf"nobody else can lead (\w+), so the {CARD} can wait": lambda c, suit, other: (
        card_in(other).suit is SUITS[suit] and not c.suit_out(SUITS[suit])
    ),
    rf"no card is low enough to guard it, while your {CARD} guards the {CARD}": lambda c, low, high: (
        card_in(low) in c.kept(c.other.suit)
        and card_in(low) < card_in(high) == c.other
        and all(c.beaten(each) >= 0.5 for each in c.held(c.card.suit))
    ),
    rf"it is more dangerous to keep than the {CARD}, as it stands higher in its suit": about_other(
        lambda c: c.beaten(c.card) > c.beaten(c.other)
    ),
    r"that you might take later": lambda c: c.beaten(c.card) > 0,
    r"it gives a rival (\d+) points?": lambda c, points: (
        int(points) == c.cost(c.card)
        and not any(trick.winner in c.rules.side_of(c.seat) for trick in c.endings())
    ),
    r"it makes you void in (\w+)": lambda c, suit: SUITS[suit] is c.card.suit and not c.kept(c.card.suit),
    r"it leaves you one card from a void in (\w+)": lambda c, suit: (
        len(c.kept(SUITS[suit])) == 1 and SUITS[suit] is c.card.suit
    ),
    r"so that you can discard on them": lambda c: all(
        set(c.suit_out(c.card.suit)) - set(of_suit(trick.cards, trick.cards[0].suit)) for trick in c.endings()
    ),
}


@pytest.mark.slow
def test_every_reason_for_a_card_is_true():
    claims = OF_A_MOON | OF_THE_GAME | OF_THE_QUEEN | OF_HEARTS
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        if asked.kind != "play" or len(asked.options) < 2:
            continue
        has_the_queen = QUEEN in game.tricks[-1].cards if game.tricks else False
        for _ in range(6 if has_the_queen else 1):  # Few tricks have her, so those are tried more.
            card, other = chance.sample(asked.options, 2)
            case = Case(game, (card,), (other,))
            if equal_cards(case.seen, card, (other,)):
                continue
            for stake in ("", "shoot", "stop", "game", "jack"):
                for reason in reasons_to_play(case.seen, card, other, stake):
                    check(case, reason.text, claims, seen)
    assert (set(claims) - set(seen), seen.total() > 10_000) == (set(), True)
