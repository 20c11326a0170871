"""A game of Hearts as a pure state machine: `deal` and `move` return the next state and what happened.

    waiting -deal-> passing -> playing [-> burying -> playing] [-> moon] -> scored -deal-> passing ...
                                                                         -> over

What always holds:
- Each card of the deck is in one place: a hand, a pass not yet delivered, the kitty, buried, or a trick.
- Hands, passes, the kitty and buried cards are in deck order.
- Each seat in `turn` has a decision with at least `count` options, and no other seat has one.
- A refused move raises `Refusal`; states are immutable, so it changes nothing.

A `Game` knows every card. Only a `View` of it may leave the server.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from itertools import chain
from random import Random
from typing import NamedTuple, TypeVar, cast

from attrs import frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events, scoring
from hearts_protocol.game.cards import Card, Cards, in_order, read_card, without
from hearts_protocol.game.events import Events
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import BySeat, Sheet
from hearts_protocol.game.tricks import Playable, Trick, Tricks, breaks_hearts, open_trick, playable
from hearts_protocol.text import counted, listed, quote


@frozen
class Deal:
    hands: tuple[Cards, ...]
    kitty: Cards = ()

    def fits(self, rules: Rules) -> bool:
        dealt = in_order(chain(*self.hands, self.kitty))
        return dealt == rules.deck and list(map(len, self.hands)) == [rules.hand_size] * rules.players


Dealer = Callable[[Rules, Random], Deal]


def shuffle_and_deal(rules: Rules, chance: Random) -> Deal:
    """Deal one card at a time, clockwise; what is left over is the kitty."""
    deck = list(rules.deck)
    chance.shuffle(deck)
    dealt = rules.hand_size * rules.players
    hands = tuple(in_order(deck[seat : dealt : rules.players]) for seat in range(rules.players))
    return Deal(hands, in_order(deck[dealt:]))


T = TypeVar("T")


class Phase(StrEnum):
    WAITING = auto()
    PASSING = auto()
    PLAYING = auto()
    BURYING = auto()
    MOON = auto()
    SCORED = auto()
    OVER = auto()


class Kind(StrEnum):
    """What a decision is about."""

    PASS = auto()
    PLAY = auto()
    BURY = auto()
    MOON = auto()


# Looking a member up on its enum is slow, and these are needed for every card.
PASSING, PLAYING, _PLAY = Phase.PASSING, Phase.PLAYING, Kind.PLAY


class Decision(NamedTuple):
    """What a seat has to decide: it must pick `count` of the `options`."""

    kind: Kind
    count: int  # type: ignore[assignment]  # It hides the method that tuples have.
    options: tuple[str, ...]


class Game(NamedTuple):
    """The whole state of a game, with every card in it.

    It is a named tuple because one is copied for every move, and nothing immutable copies faster.
    """

    rules: Rules
    phase: Phase = Phase.WAITING
    turn: tuple[int, ...] = ()  # the seats that have something to decide
    hand_number: int = 0
    pass_offset: int = 0
    hands: tuple[Cards, ...] = ()
    passed: tuple[Cards, ...] = ()
    kitty: Cards = ()  # as dealt, even after it has been picked up
    buried: Cards = ()
    tricks: Tricks = ()
    hearts_broken: bool = False
    trick_points: BySeat = ()  # taken face up, so without the buried cards
    sheet: Sheet = ()
    winners: BySeat = ()

    @property
    def needs_deal(self) -> bool:
        return self.phase in (Phase.WAITING, Phase.SCORED)

    @property
    def piles(self) -> list[Cards]:
        return scoring.piles(self.rules, self.tricks, self.buried)

    @property
    def kitty_winner(self) -> int | None:
        return self.tricks[0].winner if self.kitty and self.tricks else None


Step = tuple[Game, Events]


def deal(game: Game, cards: Deal) -> Step:
    """Begin the next hand. Raises ValueError if none is due, or the cards are not this table's deck."""
    rules, number = game.rules, game.hand_number + 1
    if not game.needs_deal:
        raise ValueError(f"No deal is due while the game is {game.phase}.")
    if not cards.fits(rules):
        raise ValueError("The deal does not fit the table's rules.")
    game = Game(
        rules,
        Phase.PASSING,
        turn=tuple(range(rules.players)),
        hand_number=number,
        pass_offset=rules.pass_offset(number),
        hands=tuple(map(in_order, cards.hands)),
        passed=((),) * rules.players,
        kitty=in_order(cards.kitty),
        trick_points=(0,) * rules.players,
        sheet=game.sheet,
    )
    return game if game.pass_offset else _open_play(game), (events.Dealt(number, game.pass_offset),)


def decision(game: Game, seat: int) -> Decision | None:
    if seat not in game.turn:
        return None
    if game.phase is PLAYING:
        return Decision(_PLAY, 1, _playable(game, seat).cards)
    match game.phase:
        case Phase.PASSING:
            return Decision(Kind.PASS, game.rules.pass_count, game.hands[seat])
        case Phase.BURYING:
            return Decision(Kind.BURY, len(game.kitty), game.hands[seat])
        case _:
            return Decision(Kind.MOON, 1, scoring.MOON_CHOICES)


def read_choice(choice: Sequence[str]) -> tuple[str, ...]:
    """Convert a choice as people write it into the form that options have."""
    return tuple(
        [text if type(text) is Card else read_card(text) or text.strip().casefold() for text in choice]
    )


def move(game: Game, seat: int, choice: Sequence[str]) -> Step:
    """Answer `seat`'s decision."""
    asked = decision(game, seat)
    if asked is None:
        raise _illegal("not_your_turn", "It is not your turn.")
    return advance(game, seat, checked(game, seat, asked, choice))


def checked(game: Game, seat: int, asked: Decision, choice: Sequence[str]) -> tuple[str, ...]:
    """Return the choice in the form that options have. Raises `Refusal` unless it is legal."""
    if len(choice) == asked.count == 1 and type(choice[0]) is Card and choice[0] in asked.options:
        return (choice[0],)  # Nearly every move takes this short cut.
    picks = read_choice(choice)
    _check(game, seat, asked, picks)
    return picks


def advance(game: Game, seat: int, picks: tuple[str, ...]) -> Step:
    """Make a move whose picks are known to be options of the seat's decision. Nothing is checked."""
    if game.phase is PLAYING:
        return _play(game, seat, cast(Card, picks[0]))
    if game.phase is Phase.MOON:
        return _score(game, picks[0])
    return (_pass if game.phase is Phase.PASSING else _bury)(game, seat, in_order(map(Card, picks)))


def _check(game: Game, seat: int, asked: Decision, picks: tuple[str, ...]) -> None:
    if len(picks) != asked.count:
        wanted = counted(asked.count, "option" if asked.kind is Kind.MOON else "card")
        raise _illegal("wrong_count", f"Choose {wanted}, not {len(picks)}.")
    for pick in picks:
        if pick in asked.options:
            continue
        if asked.kind is Kind.MOON:
            raise _illegal("not_an_option", f"Choose {listed(asked.options, 'or')}, not {quote(pick)}.")
        if not isinstance(pick, Card):
            raise _illegal("not_a_card", f"{quote(pick)} is not a card.")
        if pick not in game.hands[seat]:
            raise _illegal("not_in_hand", f"You do not hold the {pick.label}.")
        legal = _playable(game, seat)
        raise _illegal(legal.reason, legal.message)
    if len(set(picks)) != len(picks):
        raise _illegal("repeated_card", "Choose each card only once.")


def _illegal(reason: str, message: str) -> Refusal:
    return Refusal(Code.ILLEGAL_MOVE, message, reason)


def _playable(game: Game, seat: int) -> Playable:
    return playable(game.rules, game.hands[seat], game.tricks, game.hearts_broken)


def _pass(game: Game, seat: int, cards: Cards) -> Step:
    game = game._replace(
        turn=tuple(other for other in game.turn if other != seat),
        hands=_put(game.hands, seat, without(game.hands[seat], cards)),
        passed=_put(game.passed, seat, cards),
    )
    if game.turn:
        return game, (events.Passed(seat),)
    hands = tuple(in_order(hand + passed_to(game, taker)) for taker, hand in enumerate(game.hands))
    return _open_play(game._replace(hands=hands)), (events.Passed(seat), events.CardsExchanged())


def passed_to(game: Game, seat: int) -> Cards:
    return game.passed[(seat - game.pass_offset) % game.rules.players]


def _open_play(game: Game) -> Game:
    # Clubs come first in deck order, and at most four of them are out of the hands.
    leader = min(range(game.rules.players), key=lambda seat: game.hands[seat][0].place)
    return game._replace(phase=Phase.PLAYING, turn=(leader,))


def _play(game: Game, seat: int, card: Card) -> Step:
    rules, current = game.rules, open_trick(game.tricks)
    hand = game.hands[seat]
    at = hand.index(card)
    earlier = game.tricks[:-1] if current else game.tricks
    trick = Trick(current.leader, (*current.cards, card)) if current else Trick(seat, (card,))
    happened: Events = (events.Played(seat, card),)
    breaking = not game.hearts_broken and breaks_hearts(rules, card)
    if breaking:
        happened += (events.HeartsBroken(seat),)
    # The fields are written out, because `_replace` would take a third of a move's time.
    game = Game(
        rules,
        game.phase,
        ((seat + 1) % rules.players,),
        game.hand_number,
        game.pass_offset,
        _put(game.hands, seat, hand[:at] + hand[at + 1 :]),
        game.passed,
        game.kitty,
        game.buried,
        (*earlier, trick),
        game.hearts_broken or breaking,
        game.trick_points,
        game.sheet,
    )
    if len(trick.cards) < rules.players:
        return game, happened
    game, afterwards = _take_trick(game, trick)
    return game, happened + afterwards


def _take_trick(game: Game, trick: Trick) -> Step:
    rules = game.rules
    winner, points = trick.seat_of(trick.top_card, rules.players), scoring.points_in(rules, trick.cards)
    game = game._replace(
        turn=(winner,),
        tricks=(*game.tricks[:-1], Trick(trick.leader, trick.cards, winner)),
        trick_points=_put(game.trick_points, winner, game.trick_points[winner] + points),
    )
    taken = events.TrickTaken(winner, points)
    if game.kitty and len(game.tricks) == 1:
        hands = _put(game.hands, winner, in_order(game.hands[winner] + game.kitty))
        return game._replace(phase=Phase.BURYING, hands=hands), (taken, events.KittyTaken(winner))
    if game.hands[winner]:
        return game, (taken,)
    if rules.moon == "choose" and (shooter := scoring.moon_shooter(rules, game.piles)) is not None:
        return game._replace(phase=Phase.MOON, turn=(shooter,)), (taken,)
    game, scored = _score(game, rules.moon)
    return game, (taken, *scored)


def _bury(game: Game, seat: int, cards: Cards) -> Step:
    hands = _put(game.hands, seat, without(game.hands[seat], cards))
    return game._replace(phase=Phase.PLAYING, hands=hands, buried=cards), (events.Buried(seat),)


def _score(game: Game, moon: str) -> Step:
    line = scoring.score_hand(game.rules, game.sheet, game.piles, moon)
    sheet = (*game.sheet, line)
    winners = scoring.winners_of(game.rules, sheet)
    game = game._replace(phase=Phase.OVER if winners else Phase.SCORED, turn=(), sheet=sheet, winners=winners)
    scored = events.HandScored(game.hand_number, line.scores, line.totals, line.moon, game.buried)
    return game, (scored, events.GameOver(winners, line.totals)) if winners else (scored,)


def _put(by_seat: tuple[T, ...], seat: int, value: T) -> tuple[T, ...]:
    changed = list(by_seat)
    changed[seat] = value
    return tuple(changed)
