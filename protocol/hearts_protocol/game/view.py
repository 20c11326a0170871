"""What one seat may know. `project` is the only way from a game to something that can be sent."""

from attrs import frozen

from hearts_protocol.game.cards import Card, Cards, Suit, of_suit, without
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import BySeat, Sheet, points_in, totals_of
from hearts_protocol.game.state import PASSING, Game, Phase, passed_to
from hearts_protocol.game.tricks import Tricks, open_trick, playable

SHEET_LINES = 50  # Every update repeats the sheet, and a game can have 1,000 hands.


@frozen(slots=False)
class Occupant:
    """Whoever is in a seat."""

    name: str
    kind: str = "human"  # or "bot" for a client, "house" for the server's own
    bot: str | None = None  # the house bot that plays the seat
    connected: bool = True
    may_start: bool = False
    wants_rematch: bool = False
    heir: str | None = None  # the latecomer who has the seat from the next deal
    # Once the game is over, this names the house bot that is credited with their result, if one is.
    credited: str | None = None


Occupants = tuple[Occupant | None, ...]


@frozen(kw_only=True, slots=False)
class View:
    seat: int | None  # None for someone who only watches
    phase: str  # a `Phase`, or a step that a newer server has
    rules: Rules
    players: Occupants
    turn: tuple[int, ...] = ()
    hand_number: int
    pass_offset: int
    hand: Cards
    passed: Cards
    received: Cards
    kitty: Cards
    buried: Cards
    tricks: Tricks
    hearts_broken: bool
    points: BySeat
    totals: BySeat
    sheet: Sheet = ()
    winners: BySeat

    @property
    def lines_dropped(self) -> int:
        """How many scored hands are too old for `sheet`."""
        return self.hand_number - (self.phase not in (Phase.SCORED, Phase.OVER)) - len(self.sheet)

    @property
    def whole_sheet(self) -> Sheet:
        """The sheet with a line for every scored hand, since the rules count its lines.

        Those that are too old to have been sent are filled with copies of the oldest that was.
        """
        return self.sheet[:1] * self.lines_dropped + self.sheet


def project(game: Game, seat: int | None, players: Occupants) -> View:
    """Return a seat's view. It is built from what the seat may know, never by removing secrets."""
    hand: Cards = ()
    passed: Cards = ()
    received: Cards = ()
    kitty: Cards = ()
    buried: Cards = ()
    points = game.trick_points or (0,) * game.rules.players
    if seat is not None and game.hands:
        hand, passed = game.hands[seat], game.passed[seat]
        if game.phase is not PASSING:
            received = passed_to(game, seat)
        if game.kitty and seat == game.kitty_winner:
            kitty, buried = game.kitty, game.buried
    if game.buried and (buried or game.phase in (Phase.SCORED, Phase.OVER)):
        under = points_in(game.rules, game.buried)
        points = tuple(seen + under * (taker == game.kitty_winner) for taker, seen in enumerate(points))
    sheet = game.sheet
    # Four of these are made for every card, and `View(...)` would take twice as long.
    view = object.__new__(View)
    fields = {
        "seat": seat,
        "phase": game.phase,
        "rules": game.rules,
        "players": players,
        "turn": game.turn,
        "hand_number": game.hand_number,
        "pass_offset": game.pass_offset,
        "hand": hand,
        "passed": passed,
        "received": received,
        "kitty": kitty,
        "buried": buried,
        "tricks": game.tricks,
        "hearts_broken": game.hearts_broken,
        "points": points,
        "totals": totals_of(game.rules, sheet),
        "sheet": sheet[-SHEET_LINES:],
        "winners": game.winners,
    }
    object.__setattr__(view, "__dict__", fields)
    return view


def sure_card(view: View) -> Card | None:
    """Return the card to play if the seat is on turn, and takes all the rest however the unseen cards lie."""
    if (
        view.phase != Phase.PLAYING
        or view.seat not in view.turn
        or not view.tricks
        or view.tricks[0].winner is None
    ):
        return None
    rules, trick = view.rules, open_trick(view.tricks)
    seen = view.hand + view.buried + tuple(card for each in view.tricks for card in each.cards)
    unseen = without(rules.deck, seen)
    legal = playable(rules, view.hand, view.tricks, view.hearts_broken).cards
    if trick is None:
        return max(legal) if _all_win(view.hand, unseen) else None
    top, last = trick.top_card, len(trick.cards) == rules.players - 1
    for card in (each for each in of_suit(legal, top.suit) if each > top):
        holds = last or all(card > other for other in of_suit(unseen, top.suit))
        if holds and _all_win(without(view.hand, [card]), unseen):
            return card
    return None


def _all_win(hand: Cards, unseen: Cards) -> bool:
    """Return whether the hand takes every trick if each suit is led from the top.

    At worst one rival has all of a suit, and keeps its best card to the last.
    """
    for suit in Suit:
        theirs, ours = of_suit(unseen, suit), of_suit(hand, suit)[::-1]
        if any(card < theirs[-1] for card in ours[: len(theirs)]):
            return False
    return True
