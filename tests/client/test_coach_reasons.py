"""Each reason and plan that the coach can give is held against the whole game, hidden cards included."""

from collections import Counter
from random import Random

import pytest

from hearts_client.coach import plans
from hearts_client.coach.reasons import reasons_to_play
from hearts_client.reasoning.situation import distinct
from hearts_client.sdk import JACK_OF_DIAMONDS as JACK
from hearts_client.sdk import QUEEN_OF_SPADES as QUEEN
from hearts_client.sdk import Suit
from hearts_client.text.columns import wrap
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import of_suit
from tests.support.claims import SUITS, Case, card_in, check, games, suits_in

CARD = r"(\d+\W|[JQKA]\W)"
CARDS = r"((?:(?:\d+|[JQKA])[♣♦♥♠] ?)+)"
SUIT_LIST = r"((?:(?:club|diamond|heart|spade)s(?:, | and )?)+)"


def about_other(holds):
    """The first thing named must be the card that is not advised."""
    return lambda c, label, *rest: card_in(label) == c.other and holds(c, *rest)


def takes(c, card, would):
    return not c.ducks(card) and (would == "could" or c.wins(card) == {True})


def is_lower(c, low, high):
    return low < high if low.suit is high.suit else c.beaten(low) < c.beaten(high)


def gets_out(c, card):
    """Most of its suit beats it, and hardly any is lower."""
    return c.beaten(card) < 0.5 and sum(each < card for each in c.suit_out(card.suit)) <= 2


def is_kept_for(c, use):
    return gets_out(c, c.other) if use == "get out with" else c.beaten(c.other) < 1


def lacks(c, seat, suit):
    return int(seat) in c.seen.yet_to_play and not of_suit(c.game.hands[int(seat)], SUITS[suit])


def points_can_follow(c):
    return c.seen.yet_to_play and c.cost(*(card for card in c.out if card.suit is not c.other.suit))


def is_safe(c):
    return not any(
        c.cost(*(card for card in trick.cards if card.suit is not c.card.suit)) for trick in c.endings()
    )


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


RIVAL = r"P(\d), (your nearest rival|who has the lowest score)"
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
        lambda c: c.card.suit is c.other.suit and c.card > c.other
    ),
    rf"it keeps the {CARD} as a winner for a moon": about_other(lambda c: c.beaten(c.other) > 0.5),
    r"it draws out (\w+), to make winners of your other ones for a moon": lambda c, suit: (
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
    rf"it keeps the {CARD} as a stopper, in case a rival tries for the moon": about_other(
        lambda c: c.suit_out(c.other.suit) and c.beaten(c.other) >= 0.5
    ),
    rf"it keeps the {CARD} to guard your {CARD}, a stopper against a moon": about_other(
        lambda c, high: (
            max(c.kept(c.other.suit)) == card_in(high)
            and sum(each > card_in(high) for each in c.suit_out(c.other.suit)) < len(c.kept(c.other.suit))
        )
    ),
    rf"it keeps the {CARD} back, since a point for a second player stops a moon": about_other(
        lambda c: c.cost(c.other) and not c.cost(c.card)
    ),
    r"it puts a point into this trick, and a moon is stopped once two players have one": lambda c: (
        c.cost(c.card) and not c.cost(c.other)
    ),
    r"it goes after the lead, which a rival could use to shoot the moon": lambda c: (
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
    rf"it ducks the Q♠, which the {CARD} (would|could) take": about_other(
        lambda c, would: QUEEN in c.table and c.wins() == {False} and takes(c, c.other, would)
    ),
    r"the Q♠ (would|could) win this trick, and cost you her points": lambda c, would: (
        c.other is QUEEN and takes(c, QUEEN, would)
    ),
    rf"the Q♠ could fall on the {CARD}": about_other(
        lambda c: (
            QUEEN in c.suit_out(c.other.suit)
            and c.other > QUEEN
            and c.seen.yet_to_play
            and not c.ducks(c.other)
        )
    ),
    r"it sheds a spade that could catch the Q♠, while that is safe": lambda c: (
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
    rf"it ducks the (\d+) points? that the {CARD} (would|could) take": lambda c, points, other, would: (
        int(points) == c.cost(*c.table) and c.wins() == {False} and takes(c, card_in(other), would)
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
            gets_out(c, card) and card not in (c.other, *of_suit(c.hand, Suit.SPADES)) for card in c.hand
        )
    ),
    rf"it keeps you off lead, which the {CARD} (would|could) give you": about_other(
        lambda c, would: c.wins() == {False} and takes(c, c.other, would)
    ),
    rf"it is easier than the {CARD} for someone to overtake": about_other(
        lambda c: c.seen.yet_to_play and any(c.card < each < c.other for each in c.suit_out(c.card.suit))
    ),
    rf"it takes the lead while that is free, and you have the {CARD} to get out with": lambda c, low: (
        is_safe(c) and c.wins() == {True} and card_in(low) in c.hand and gets_out(c, card_in(low))
    ),
    rf"it ducks as surely as the {CARD}, which you keep {USE}": about_other(
        lambda c, use: c.wins() == {False} and c.other < c.card and is_kept_for(c, use)
    ),
    r"it sheds a winner while that is safe": lambda c: (
        is_safe(c) and not c.cost(*c.table) and c.beaten(c.card) >= 0.5
    ),
    r"it sheds the higher card": lambda c: is_lower(c, c.other, c.card),
    r"while that is safe": lambda c: is_safe(c) and not c.cost(*c.table),
    r"at the risk of (\d+) points?": lambda c, points: int(points) == c.cost(*c.table, c.card),
    r"while the trick has no points": lambda c: not c.cost(*c.table, c.card),
    r"the trick is yours anyway": lambda c: c.wins() == c.wins(c.other) == {True},
    rf"keeps the {CARD} {USE}": about_other(is_kept_for),
    rf"it keeps the {CARD}, a surer card to get out with later": about_other(
        lambda c: gets_out(c, c.other) and is_lower(c, c.other, c.card)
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
    rf"it has no low card to hide behind, while the {CARD} can hide behind your {CARD}": about_other(
        lambda c, low: (
            card_in(low) in c.kept(c.other.suit)
            and card_in(low) < c.other
            and all(c.beaten(each) >= 0.5 for each in c.held(c.card.suit))
        )
    ),
    rf"it is likelier than the {CARD} to win you a trick later": about_other(
        lambda c: c.beaten(c.card) > c.beaten(c.other)
    ),
    r"it gives a rival (\d+) points? that you might take later": lambda c, points: (
        int(points) == c.cost(c.card)
        and not any(trick.winner in c.rules.side_of(c.seat) for trick in c.endings())
    ),
    r"it makes you void in (\w+)": lambda c, suit: SUITS[suit] is c.card.suit and not c.kept(c.card.suit),
    r"it leaves you one card from a void in (\w+)": lambda c, suit: (
        len(c.kept(SUITS[suit])) == 1 and SUITS[suit] is c.card.suit
    ),
    r"so that you can discard on them": lambda c: c.suit_out(c.card.suit),
}


@pytest.mark.slow
def test_every_reason_for_a_card_is_true():
    claims = OF_A_MOON | OF_THE_GAME | OF_THE_QUEEN | OF_HEARTS
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        if asked.kind != "play" or len(asked.options) < 2:
            continue
        card, other = chance.sample(asked.options, 2)
        case = Case(game, (card,), (other,))
        if len(distinct(case.seen, (card, other))) == 1:
            continue
        for stake in ("", "shoot", "stop", "game", "jack"):
            for reason in reasons_to_play(case.seen, card, other, stake):
                check(case, reason.text, claims, seen)
    assert (set(claims) - set(seen), seen.total() > 10_000) == (set(), True)


def cards_in(labels):
    return set(map(card_in, labels.split()))


def guards(cards):
    return sum(card < QUEEN for card in of_suit(cards, Suit.SPADES))


OF_A_PASS = {
    rf"gets rid of the {CARDS}\((?:only (\d)|no) guards?\)": lambda c, cards, count: (
        cards_in(cards) <= set(c.choice) and guards(c.hand) == int(count or 0) and not guards(cards_in(cards))
    ),
    rf"keeps the {CARD}, as low spades guard against the queen": lambda c, card: (
        card_in(card) in c.kept(Suit.SPADES) and card_in(card) < QUEEN
    ),
    rf"keeps the {CARD}, which has (\d+) guards": lambda c, card, count: (
        card_in(card) in c.kept(Suit.SPADES) and guards(c.kept(Suit.SPADES)) == int(count)
    ),
    r"keeps the ([KA]♥) as a stopper against a moon": lambda c, card: (
        card_in(card) in c.kept(Suit.HEARTS) and c.rules.moon != "off"
    ),
    rf"keeps the {CARD} to get out with": lambda c, card: (
        card_in(card) in set(c.hand) - set(c.choice) and card_in(card).rank <= 5
    ),
    rf"keeps the {CARD}, which can hide behind your {CARD}": lambda c, high, low: (
        {card_in(high), card_in(low)} <= set(c.kept(card_in(high).suit)) and card_in(low) < card_in(high)
    ),
    rf"makes you void in {SUIT_LIST}": lambda c, words: all(
        c.held(suit) and not c.kept(suit) for suit in suits_in(words)
    ),
    rf"sheds high {SUIT_LIST}": lambda c, words: all(
        max(of_suit(c.choice, suit)).rank >= 10 for suit in suits_in(words)
    ),
    rf"shortens your {SUIT_LIST}": lambda c, words: all(of_suit(c.choice, suit) for suit in suits_in(words)),
    rf"sheds the {CARDS}": lambda c, cards: cards_in(cards) <= set(c.choice),
    rf"keeps the {CARDS}": lambda c, cards: cards_in(cards) <= set(c.others) - set(c.choice),
    r"for a try at the moon": lambda c: c.stake == "shoot",
}


def test_every_reason_for_a_pass_or_a_burial_is_true():
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        for stake in ("", "", "shoot") * (asked.kind != "play"):
            case = Case(game, *(tuple(chance.sample(asked.options, asked.count)) for _ in range(2)))
            case.stake = stake
            if reason := plans.reason_to_shed(case.seen, case.choice, case.others, stake):
                check(case, reason.text, OF_A_PASS, seen)
    assert set(seen) == set(OF_A_PASS)


def is_kept(c, label):
    return card_in(label) in c.kept(card_in(label).suit)


OF_A_PLAN = {
    r"Go for the moon, which came in (\d+)% of the deals tried\.": lambda c, share: (
        int(share) == c.moon >= 35
    ),
    r"Watch for a moon: you shot it in (\d+)% of the deals tried\.": lambda c, share: int(share) == c.moon,
    r"For all your high hearts, a moon came in (\d+)% of the deals tried\.": lambda c, share: (
        int(share) == c.moon and sorted(c.kept(Suit.HEARTS))[-3].rank > 10
    ),
    rf"Lose low cards such as the {CARD} before points are played\.": lambda c, card: (
        is_kept(c, card) and c.beaten(card_in(card)) < 0.5
    ),
    r"Keep the lead, and let no point go to anyone else\.": lambda c: c.moon >= 35,
    r"After this trick the Q♠ is no danger\.": lambda c: (
        QUEEN in (*c.seen.played, *c.seen.view.buried, c.card) or QUEEN not in c.rules.deck
    ),
    r"None of your spades can catch the Q♠, so lead them to flush her out\.": lambda c: (
        max(c.kept(Suit.SPADES)) < QUEEN and QUEEN in c.suit_out(Suit.SPADES)
    ),
    r"You will have no spades, so throw high cards when they are led\.": lambda c: not c.kept(Suit.SPADES),
    r"Your ([QKA]♠) has (\d+|no) guards?:": lambda c, card, count: (
        is_kept(c, card) and guards(c.kept(Suit.SPADES)) == int(count.replace("no", "0"))
    ),
    r"lead no spades": lambda c: c.table or c.card.suit is not Suit.SPADES,
    r"run out of (\w+) to throw it\.": lambda c, suit: c.kept(SUITS[suit]),
    r"throw it when (\w+) are led\.": lambda c, suit: not c.kept(SUITS[suit]),
    r"Shed your high (\w+) early": lambda c, suit: max(c.kept(SUITS[suit])).rank > 10,
    rf"[Kk]eep the {CARD} to get out with\.": lambda c, card: is_kept(c, card) and gets_out(c, card_in(card)),
    r"[Kk]eep the A♥ to stop a moon\.": lambda c: is_kept(c, "A♥") and c.rules.moon != "off",
    r"[Kk]eep your lowest cards to duck with\.": lambda c: len(c.hand) > 1,
}


def test_every_plan_is_true_and_fits_two_rows():
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        if asked.kind == "play" and len(game.hands[game.turn[0]]) >= game.rules.hand_size - 1:
            case = Case(game, (chance.choice(asked.options),))
            case.moon = chance.choice([0, 0, 2, 12, 60])
            words = plans.plan(case.seen, case.card, case.moon / 100)
            check(case, words, OF_A_PLAN, seen)
            assert len(wrap(f"Plan: {words}", 78)) <= 2
    assert set(seen) == set(OF_A_PLAN)
