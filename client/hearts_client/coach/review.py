"""The review of a past game, which compares a seat's play with the expert's.

Each decision is judged only on what the seat could know at the time.
"""

from collections.abc import Iterator
from itertools import pairwise
from pkgutil import resolve_name

from attrs import frozen

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, candidates, mean_and_error
from hearts_client.bots import BUILT_IN
from hearts_client.bots.neural import ExpertBot
from hearts_client.coach.explanations import explain
from hearts_client.coach.hints import hint
from hearts_client.history.deals import Practice
from hearts_client.history.replay import Replay, view_of
from hearts_client.reasoning.situation import Situation, alike
from hearts_client.sdk.position import World
from hearts_client.text.wording import labels
from hearts_protocol import record
from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import Card, Cards, in_order
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Decision, Kind, decision
from hearts_protocol.game.view import View
from hearts_protocol.wire.messages import Prompt

SHOWN = 8
_CHOICES = 4
_FIRST_DEALS = 40
_FRESH_DEALS = 256
_LEAST_GAIN = 0.5 / 26  # in moons
_ERRORS = 3  # A gain must be this many standard errors, since a game has about a hundred decisions.


@frozen
class Slip:
    """A decision that was clearly a mistake, with the better choice and the points that would have saved."""

    position: Situation
    made: Cards
    better: Cards
    gain: float
    stderr: float
    why: str
    area: str  # This is the topic of the reason, such as the queen, voids or exits.
    as_good: list[Cards]  # the choices that are as good as `better`

    @property
    def what_was_done(self) -> str:
        view = self.position.view
        verb = {Kind.PASS: "passed", Kind.BURY: "buried"}.get(Kind(self.position.prompt.kind), "played")
        trick = f", trick {len(view.tricks) + (self.position.trick is None)}" if verb == "played" else ""
        return f"Hand {view.hand_number}{trick}: you {verb} {labels(self.made)}."

    @property
    def how_much_better(self) -> str:
        return f"about {self.gain:.1f} ± {max(self.stderr, 0.1):.1f} points better"

    @property
    def answer(self) -> str:
        return f"{labels(self.better)} was {self.how_much_better} than {labels(self.made)}: {self.why}."

    def __str__(self) -> str:
        return f"{self.what_was_done} {self.answer}"


def could_matter(asked: Decision, view: View) -> bool:
    """Return whether the decision is a real choice of cards, in a hand whose points are still open."""
    is_a_choice = asked.kind != Kind.MOON and len(asked.options) > 1
    return is_a_choice and not is_settled(view.rules, view.tricks, view.buried)


def decisions(replay: Replay, seat: int) -> list[tuple[Situation, Cards]]:
    """Return each decision that could matter and that the seat's last player made, with their choice."""
    found = []
    for before, after in pairwise(replay.moments):
        move = after.entry
        asked = decision(before.game, seat)
        if (
            isinstance(move, record.Move)
            and move.seat == seat
            and before.players[seat] == replay.moments[-1].players[seat]
            and not move.by
            and asked
        ):
            view = view_of(before, seat)
            if could_matter(asked, view):
                found.append((Situation(view, Prompt(0, *asked)), in_order(map(Card, move.choice))))
    return found


def judge(position: Situation, made: Cards) -> Slip | None:
    """Return the mistake, if the choice that was made is clearly one.

    The better choice is always the hint's. Its gain is measured on fresh deals, so that a choice which was
    only lucky in the hint's deals shows none.
    """
    policy = load_policy()
    least = _LEAST_GAIN * position.rules.moon_points
    same = alike(position, made)
    others = [each for each in candidates(position, policy, _CHOICES) if each not in same]
    if not others:
        return None
    glance = Judgement(position, policy, dict.fromkeys([made, *others], 0.0), "glance").weigh(_FIRST_DEALS)
    if glance.gain(glance.best, 0)[0] < least or made in (advised := hint(position)).as_good:
        return None
    fresh = Judgement(position, policy, {made: 0, advised.choice: 0}, "review").weigh(_FRESH_DEALS)
    # It must be better for the hand's points, which are shown, and also for the game.
    gains = mean_and_error(fresh.playouts.lead[1] - fresh.playouts.lead[0]), fresh.gain(1, 0)
    if any(gain <= max(least, _ERRORS * error) for gain, error in gains):
        return None
    area, why = explain(position, fresh, 1, 0)
    return Slip(position, made, advised.choice, *gains[0], why, area, advised.as_good)


class Review:
    """One seat's mistakes in a game. They are found one decision at a time, by calling `judge_next`."""

    def __init__(self, replay: Replay, seat: int) -> None:
        self.seat = seat
        self.judged = 0
        self.every_slip: list[Slip] = []  # the costliest first
        self.go_on_to(replay)

    def is_of(self, replay: Replay, seat: int) -> bool:
        """Return whether this reviews that seat in that game, or in an earlier part of that game."""
        first = self.replay.moments[0]
        last = self.replay.moments[-1]
        return seat == self.seat and first == replay.moments[0] and last in replay.moments

    def go_on_to(self, replay: Replay) -> None:
        """Extend the review to a later replay of the same game, which has more hands."""
        self.replay = replay
        self._decisions = decisions(replay, self.seat)

    @property
    def total(self) -> int:
        return len(self._decisions)

    @property
    def done(self) -> bool:
        return self.judged >= self.total

    @property
    def slips(self) -> list[Slip]:
        return self.every_slip[:SHOWN]

    @property
    def hands(self) -> list[int]:
        """The numbers of the hands in which the player decided anything."""
        return sorted({position.view.hand_number for position, _ in self._decisions})

    @property
    def lost_by_hand(self) -> list[float]:
        return [
            sum(slip.gain for slip in self.every_slip if slip.position.view.hand_number == number)
            for number in range(1, self.replay.hands_scored + 1)
        ]

    def judge_next(self) -> None:
        """Judge one more decision, in a fraction of a second. A game always gets the same review."""
        if slip := judge(*self._decisions[self.judged]):
            self.every_slip = sorted([*self.every_slip, slip], key=lambda each: -each.gain)
        self.judged += 1

    @property
    def verdict(self) -> str:
        if not self.total:
            return "There is nothing to review: a house bot made this seat's decisions."
        if not self.slips:
            return f"None of your {self.total} decisions was clearly a mistake."
        return (
            f"Your {len(self.slips)} costliest of {self.total} decisions."
            if self.slips[1:]
            else "One decision stood out."
        )

    def in_words(self) -> Iterator[str]:
        last = self.replay.moments[-1]
        for seat, name in enumerate(last.players):
            yield f"{name}'s totals: {', '.join(str(line.totals[seat]) for line in last.game.sheet)}."
        yield self.verdict
        for number, slip in enumerate(self.slips, 1):
            yield f"{number}. {slip}"
            trick = f" On the table: {labels(slip.position.trick.cards)}." if slip.position.trick else ""
            yield f"  You held {labels(slip.position.hand)}.{trick}"


def experts_score(practice: Practice) -> int:
    """Return what `expert` scores in a practice hand, from the player's seat and against the same bots."""
    bots = [resolve_name(BUILT_IN[name])() for name in ("expert", *practice.bots)]
    for bot in bots:
        if isinstance(bot, ExpertBot):
            bot.repeatable = True
    game, _ = hearts.deal(hearts.Game(practice.rules), practice.cards)
    for made in practice.moves:
        game, _ = hearts.move(game, made.seat, made.choice)
    while game.turn:
        game, _ = hearts.move(game, seat := game.turn[0], bots[seat].decide(World(game).position()))
    return game.sheet[-1].scores[0]
