"""Why one card is better than another, in a good player's terms.

The search says what is at stake: a moon, the queen, the jack, the game or just hearts. This finds a fact of
the position that bears on that, and that holds for the one card and not for the other. With a kitty an unseen
card may be buried, so no reason claims that anyone holds one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hearts_client.coach import dangers
from hearts_client.coach.facts import Comparison, is_high_spade, is_low_spade, partner_has_the_queen
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Card, Suit, of_suit, without
from hearts_protocol.text import counted

# For each thing that the search may find to be at stake, this is its topic.
TOPICS = {"shoot": "moons", "stop": "moons", "queen": "the queen", "jack": "the jack", "game": "the game"}


class Reason(NamedTuple):
    topic: str  # This is the area of the game under which a review lists the mistake.
    text: str  # This is a clause whose subject is the better card.


def _shooting(c: Comparison) -> Iterator[str]:
    card, other = c.card, c.other
    if set(c.position.scorers) - {c.position.seat}:  # These reasons are for a moon of our own.
        return
    if c.cost(other) and not c.cost(card) and not c.beats(other):
        yield "it gives no point away, so you can still shoot the moon"
    if c.cost(*c.table) and c.only_card_beats():
        yield "it goes after the points in this trick, which you need for a moon"
    if c.is_sure(card) and not c.is_sure(other):
        yield "it is sure to win the trick, and you need the lead for a moon"
    if c.height(other) > 0.5 and (c.is_lower(card, other) or c.only_other_beats()):
        when = "until the cards above it have gone" if c.position.unseen_above(other) else "as a winner"
        yield f"it keeps the {other.label} {when}, for a try at the moon"
    if c.beats(card) and card.suit is other.suit and c.is_lower(other, card):
        yield f"it is likelier than the {other.label} to win the trick, and you need the lead for a moon"
    if c.is_lead and c.out(card) and any(c.height(each) < 1 for each in of_suit(c.kept, card.suit)):
        yield f"it draws out {card.suit.plural}, to make winners of what you keep, for a moon"
    if c.is_lead and other.suit is Suit.HEARTS and card.suit is not Suit.HEARTS:
        yield "it keeps your hearts back, so that your try for the moon shows late"
    if c.length(other) > max(c.length(card), 3):
        yield f"it keeps your {c.length(other)} {other.suit.plural}, a long suit to run for a moon"


def _stopping(c: Comparison) -> Iterator[str]:
    position, card, other = c.position, c.card, c.other
    shooter = dangers.shooter(position)
    stoppers = dangers.moon_stoppers(position)
    if shooter is not None and card in stoppers and other not in stoppers:
        yield f"it stops {c.name(shooter)} from shooting the moon, as a second player takes a point"
    if c.cost(*c.table) and c.beats(card) and card > other:
        yield "it goes after a point, so that no rival can shoot the moon"
    if shooter is None or other.suit not in position.voids[shooter]:
        yield from _keeping_a_stopper(c)
    elif c.is_lead and card.suit not in position.voids[shooter]:
        yield f"{c.name(shooter)} has no {other.suit.plural}, and could shed a loser on the {other.label}"
    if c.cost(other) and not c.cost(card) and (c.is_lead or c.is_discard):
        yield f"it keeps the {other.label} for a later trick, where its point may stop a moon"
    if c.cost(card) and not c.cost(other, *c.table):
        yield "it puts a point into this trick, and a moon is stopped once two players have one"
    if c.only_card_beats():
        yield "it goes for the lead, to keep that from a rival who may shoot the moon"
    if card.suit is other.suit and c.is_lower(card, other):
        yield f"it keeps the {other.label}, which may yet win a point and so stop a moon"


def _keeping_a_stopper(c: Comparison) -> Iterator[str]:
    other, highest = c.other, max(of_suit(c.position.hand, c.other.suit))
    is_high = c.height(other) >= 0.5 and c.position.unseen_above(other) <= 1
    if is_high and c.out(other) and (c.is_lower(c.card, other) or (c.is_discard and not c.out(c.card))):
        yield f"it keeps the {other.label} as a stopper, since it takes a high card to spoil a moon"
    needs_guards = 0 < c.position.unseen_above(highest) == c.length(other) - 1
    if other.suit is not c.card.suit and highest > other and needs_guards and c.height(highest) > 0.5:
        yield f"it keeps the {other.label} to guard your {highest.label}, a stopper against a moon"


def _the_game(c: Comparison) -> Iterator[str]:
    position, card, other = c.position, c.card, c.other
    rules, view, taker = position.rules, position.view, position.winning
    if taker is None or position.is_ours(taker):
        return
    seats = range(rules.players)
    scores = [view.totals[seat] + sum(view.points[each] for each in rules.side_of(seat)) for seat in seats]
    leader = min((seat for seat in seats if not position.is_ours(seat)), key=scores.__getitem__)
    is_ahead = scores[position.seat] < scores[leader]
    who = f"{c.name(leader)}, {'your nearest rival' if is_ahead else 'who now leads the game'}"
    how = f"by taking {c.name(taker)} to {rules.target}"

    def ends_the_game(played: Card) -> bool:
        after = scores[taker] + c.cost(*c.table, played)
        return not rules.hands and not c.beats(played) and max(scores) < rules.target <= after

    if is_ahead and ends_the_game(card) and not ends_the_game(other):
        yield f"it can end the game while you are ahead, {how}"
    if scores[position.seat] > scores[leader] and ends_the_game(other) and not ends_the_game(card):
        yield f"the {other.label} could end the game while you are behind, {how}"
    at_most = scores[taker] + c.cost(*c.table, *position.hand, *position.unseen)
    may_go_out = not rules.hands and max(scores) < rules.target <= at_most
    if (
        scores[position.seat] > scores[leader]
        and may_go_out
        and c.only_card_beats()
        and c.cost(*c.table, card)
    ):
        yield f"it keeps points from {c.name(taker)}, who could reach {rules.target} while you are behind"
    gives_more = c.cost(card) > c.cost(other) or (c.cost(*c.table) and c.beats(other))
    if taker == leader and not c.beats(card) and gives_more:
        yield f"it aims the points at {who}"
    if scores[taker] > scores[leader] and c.cost(other) > c.cost(card) and not c.beats(other):
        yield f"it saves the {other.label} for {who}"


def _the_jack(c: Comparison) -> Iterator[str]:
    card, other, jack = c.card, c.other, JACK_OF_DIAMONDS
    if c.beats(card) and (card is jack or (jack in c.table and card > other)):
        yield "it is sure to take the J♦" if c.is_sure(card) else "it may take the J♦"
    if other is jack and not c.is_sure(other):
        yield "it keeps the J♦ until that can win a trick"
    if other.suit is jack.suit and other > jack and jack in c.position.unseen and c.is_lower(card, other):
        yield f"it keeps the {other.label} to catch the J♦"


def _the_queen(c: Comparison) -> Iterator[str]:
    position, card, other, queen = c.position, c.card, c.other, QUEEN_OF_SPADES
    is_high, is_other_high = (is_high_spade(position, each) for each in (card, other))
    may_catch_her = is_high and c.beats(card) and c.may_follow(queen)
    high = [each for each in c.kept if is_high_spade(position, each)]
    is_the_last = card.suit is not Suit.SPADES and c.length(card) == 1 and c.may_be_led_after(1)
    if card is queen and not c.beats(card):
        yield "it gets rid of the Q♠ while you have the chance"
    if card is queen and c.beats(card) and not c.is_sure(card) and not position.unseen_below(card):
        yield "every spade still out is higher, so this is the time to get rid of the Q♠"
    if card is queen and c.is_lead and position.unseen_above(card) and position.unseen_below(card):
        yield "it is a gamble that someone has to take the Q♠ with a higher spade"
    if queen in c.table and c.only_other_beats():
        yield f"it ducks the Q♠, which the {other.label} {c.would(other)} take"
    if queen in c.table and c.is_easier_to_overtake():
        yield f"the Q♠ is in this trick, so it matters that it is easier to overtake than the {other.label}"
    if other is queen and c.beats(other) and not (c.is_lead and is_the_last):
        yield f"the Q♠ {c.would(other)} win this trick, and cost you her points"
    if is_other_high and c.beats(other) and c.may_follow(queen) and not may_catch_her:
        yield f"if you played the {other.label}, the Q♠ could fall on it"
    if is_high and card is not queen and not may_catch_her and not is_other_high:
        yield "it sheds a spade that could catch the Q♠ later, and cannot catch her now"
    if high and is_the_last and not c.is_discard:
        yield f"it makes you void in {card.suit.plural}, so that you can throw the {min(high).label} on them"
    if high and is_low_spade(other) and not is_low_spade(card) and c.out(other):
        yield f"it keeps the {other.label} to guard your {min(high).label}"
    is_a_rivals = queen in position.unseen and not partner_has_the_queen(position)
    may_run_out = c.followers(queen) > 1 or len(c.out(queen)) <= c.length(queen)
    if c.is_lead and is_low_spade(card) and is_a_rivals and may_run_out and other.suit is not Suit.SPADES:
        yield "it helps to flush out the Q♠, and is too low to catch her"
    if c.only_other_beats() and c.may_be_thrown_on(other, queen):
        yield f"it ducks, and the Q♠ could be thrown on the {other.label}"


def _ducking(c: Comparison) -> Reason:
    """Say why to duck, when the other card would be winning the trick."""
    other = c.other
    would_win = f"it ducks, while the {other.label} {c.would(other)} win the trick"
    if points := c.cost(*c.table, other):
        price = counted(points, "penalty point" if c.position.rules.jack_of_diamonds else "point")
        price = f"at least {price}" if c.position.yet_to_play else price
        return Reason("ducking", f"{would_win} and {price}")
    if c.may_draw_points(other):
        void = c.void_behind(other)
        who = "someone" if void is None else f"{c.name(void)}, who has no {other.suit.plural},"
        return Reason("ducking", f"it ducks, as {who} could throw points on the {other.label}")
    if not any(map(c.is_exit, without(c.position.hand, [other]))):
        return Reason("exits", "it keeps you off lead, as you would have no low card to get out with")
    return Reason("ducking", f"{would_win} and put you on lead")


def _following(c: Comparison) -> Iterator[Reason]:
    card, other = c.card, c.other
    lowest = min(c.position.options)
    keeps = f"keeps your lower {other.suit.plural} for later"
    if c.height(other) == c.height(lowest):
        keeps = f"keeps the {lowest.label} {c.use_of(lowest)}"
    points = c.cost(*c.table, card)
    is_safe = not points and not c.may_meet_points(card)
    if c.only_other_beats():
        yield _ducking(c)
    elif card < other:
        if c.is_easier_to_overtake():
            yield Reason("ducking", f"it is easier than the {other.label} for someone to overtake")
    elif not c.position.unseen_above(other):
        if is_safe and c.only_card_beats() and (exits := list(filter(c.is_exit, c.kept))):
            way_out = f"you have the {min(exits, key=c.height).label} to get out with"
            yield Reason("exits", f"it takes the lead while that is free, and {way_out}")
    elif not c.beats(card):
        yield Reason("exits", f"it ducks with a higher card than the {other.label}, and {keeps}")
    elif is_safe:
        shed = "a winner" if c.is_sure(card) else "a higher card"
        safe = "as no points can fall on this trick" if c.position.yet_to_play else "while that is safe"
        yield Reason("high cards", f"it sheds {shed} {safe}, and {keeps}")
    elif c.is_sure(other):
        yield Reason("exits", f"the trick is yours anyway, and it {keeps}")
    else:
        risk = "while the trick has no points yet"
        if points:
            risk = f"though it {c.would(card)} take this trick's points"
        elif (void := c.void_behind(card)) is not None:
            risk = f"though {c.name(void)} could throw points on it"
        yield Reason("high cards", f"it sheds a higher card, {risk}, and {keeps}")


def _leading(c: Comparison) -> Iterator[Reason]:
    position, card, other = c.position, c.card, c.other
    suit, others = card.suit.plural, other.suit.plural
    spares_a_heart = other.suit is Suit.HEARTS and card.suit is not Suit.HEARTS
    may_be_hit = position.unseen_below(other) and c.may_draw_points(other) and c.void_behind(card) is None
    if not c.out(other) and not c.is_sure(card):
        yield Reason("exits", f"nobody else has any {others}, so the {other.label} would keep you on lead")
    if c.cost(other) and c.is_sure(other) and not c.is_sure(card):
        yield Reason("exits", f"it may get you off lead, while the {other.label} is sure to win points")
    if may_be_hit and c.height(other) > 0.25 and (void := c.void_behind(other)) is not None:
        yield Reason("voids", f"{c.name(void)} has no {others}, and could throw points on the {other.label}")
    if c.out(card) and not position.unseen_below(card) and position.unseen_below(other):
        yield Reason("exits", f"it is your way off lead, as all the {suit} still out are higher")
    yield from _making_a_void(c, 1)
    if c.is_lower(other, card) and c.is_exit(other):
        yield Reason("exits", f"it keeps the {other.label}, a surer card {c.use_of(other)}")
    if c.is_lower(card, other) and c.followers(card) >= c.followers(other):
        yield Reason("exits", f"it is likelier than the {other.label} to get you off lead")
    is_early = c.void_behind(card) is None and len(c.out(card)) >= 2 * (position.rules.players - 1)
    if is_early and c.height(card) > 0.5 and c.is_lower(other, card):
        left = len(c.out(card))
        yield Reason("high cards", f"it sheds a high card early, while {left} {suit} are still out")
    if card.suit is Suit.HEARTS and other.suit is not card.suit and c.is_exit(card):
        yield Reason("exits", "it is a low heart, which is likely to make someone else take hearts")
    if spares_a_heart and position.unseen_below(other) and not c.is_sure(card):
        yield Reason("ducking", f"the {other.label} could win you a trick of hearts")
    yield from _making_a_void(c, 2)
    if c.is_exit(other) and card.suit is not other.suit:
        yield Reason("exits", f"it keeps the {other.label} {c.use_of(other)}")
    if may_be_hit and len(c.out(card)) > len(c.out(other)):
        yield Reason("voids", f"more {suit} than {others} are still out, so a discard is less likely")


def _discarding(c: Comparison) -> Iterator[Reason]:
    position, card, other = c.position, c.card, c.other
    cover, others_cover = (
        [each for each in of_suit(position.hand, high.suit) if each < high and c.height(each) < 0.5]
        for high in (card, other)
    )
    if not c.out(other) and c.out(card):
        yield Reason("high cards", f"nobody else can lead {other.suit.plural}, so the {other.label} can wait")
    yield from _making_a_void(c, 1)
    if c.is_lower(other, card) and c.is_exit(other):
        yield Reason(
            "exits", f"it is more of a danger than the {other.label}, which you keep {c.use_of(other)}"
        )
    needs_cover = c.out(card) and c.height(card) >= 0.5 and not is_low_spade(card)
    if card.suit is not other.suit and needs_cover and c.height(other) >= 0.5 and others_cover and not cover:
        hidden = f"your {min(others_cover).label} guards the {other.label}"
        yield Reason("high cards", f"no card is low enough to guard it, while {hidden}")
    if c.is_lower(other, card) and c.out(card):
        yield Reason(
            "high cards",
            f"it is more dangerous to keep than the {other.label}, as it stands higher in its suit",
        )
    if c.cost(card) > c.cost(other) and not any(
        map(position.is_ours, [position.winning, *position.yet_to_play])
    ):
        later = " that you might take later" if position.unseen_below(card) else ""
        yield Reason("high cards", f"it gives a rival {counted(c.cost(card), 'point')}{later}")
    yield from _making_a_void(c, 2)
    if c.is_exit(other) and card.suit is not other.suit:
        yield Reason("exits", f"it keeps the {other.label} {c.use_of(other)}")


def _making_a_void(c: Comparison, steps: int) -> Iterator[Reason]:
    left = of_suit(c.kept, c.card.suit)
    if c.makes_void(steps) and not any(is_high_spade(c.position, card) for card in left):
        what = "makes you void" if steps == 1 else "leaves you one card from a void"
        yield Reason("voids", f"it {what} in {c.card.suit.plural}, so that you can discard on them")


def _sparing_partner(c: Comparison) -> Iterator[Reason]:
    if c.cost(c.other) > c.cost(c.card) and c.position.is_ours(c.position.winning) and not c.beats(c.other):
        yield Reason("your partner", f"it keeps the {c.other.label} out of your partner's trick")


# For some of the things that may be at stake, these are the reasons that bear on it.
_BY_STAKE: dict[str, Callable[[Comparison], Iterator[str]]] = {
    "shoot": _shooting,
    "stop": _stopping,
    "game": _the_game,
    "jack": _the_jack,
}


def reasons_to_play(position: Situation, card: Card, other: Card, stake: str) -> Iterator[Reason]:
    """Yield what makes `card` better than `other`, the most telling reason first.

    A moon, the jack or the game can turn the usual advice upside down, so they have only their own reasons.
    """
    comparison = Comparison(position, card, other)
    if stake in _BY_STAKE:
        yield from (Reason(TOPICS[stake], text) for text in _BY_STAKE[stake](comparison))
        return
    yield from _sparing_partner(comparison)
    yield from (Reason(TOPICS["queen"], text) for text in _the_queen(comparison))
    usual = _leading if comparison.is_lead else _discarding if comparison.is_discard else _following
    yield from usual(comparison)
