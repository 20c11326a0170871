"""A seat's costliest decisions in a past game, judged only on what it could know at the time."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from attrs import frozen

from hearts_client.ai.policy import load_policy
from hearts_client.ai.search import Search, likely_choices, mean_and_error
from hearts_client.coach.reasons import BY_THE_NUMBERS, outcome, reason
from hearts_client.history.replay import Replay, view_of
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol import record
from hearts_protocol.game.cards import Card, Cards, in_order
from hearts_protocol.game.rules.scoring import is_settled
from hearts_protocol.game.state import Kind, decision
from hearts_protocol.wire.messages import Prompt

SHOWN = 8
_CHOICES, _FIRST_DEALS, _FRESH_DEALS = 3, 48, 256
_LEAST_GAIN = 0.5 / 26  # in moons
_ERRORS = 3  # A gain must be this many standard errors, since a game has about a hundred decisions.


@frozen
class Slip:
    position: Situation
    made: Cards
    better: Cards
    gain: float
    stderr: float
    why: str

    def __str__(self) -> str:
        view = self.position.view
        verb = {Kind.PASS: "passed", Kind.BURY: "buried"}.get(Kind(self.position.prompt.kind), "played")
        gain = f"about {self.gain:.1f} ± {self.stderr:.1f} points better"
        better = f"{labels(self.better)} was {gain}: {self.why}"
        trick = f", trick {len(view.tricks) + (self.position.trick is None)}" if verb == "played" else ""
        return f"Hand {view.hand_number}{trick}: you {verb} {labels(self.made)}. {better}."


def decisions(replay: Replay, seat: int) -> list[tuple[Situation, Cards]]:
    """Those that the player made, and that could matter."""
    found = []
    for before, after in pairwise(replay.moments):
        move, asked = after.entry, decision(before.game, seat)
        if (
            isinstance(move, record.Move)
            and move.seat == seat
            and not move.by
            and asked
            and asked.kind != Kind.MOON
        ):
            view = view_of(before, seat)
            if len(asked.options) > 1 and not is_settled(view.rules, view.tricks, view.buried):
                found.append((Situation(view, Prompt(0, *asked)), in_order(map(Card, move.choice))))
    return found


def judge(position: Situation, made: Cards, chance: Random) -> Slip | None:
    """The best-looking alternative is measured again on fresh deals, so luck in picking it is no gain."""
    policy = load_policy()
    choices = list(dict.fromkeys([made, *likely_choices(position, policy, _CHOICES, position.options)]))
    search, least = Search(position, policy, chance), _LEAST_GAIN * position.rules.moon_points
    costs = search.weigh(choices, _FIRST_DEALS).cost.mean(1)
    if costs[0] - costs.min() < least:
        return None
    better = choices[int(costs.argmin())]
    fresh = search.weigh([made, better], _FRESH_DEALS)
    # It must be better for the hand's points, which are shown, and also for the game.
    gains = mean_and_error(fresh.lead[1] - fresh.lead[0]), mean_and_error(fresh.cost[0] - fresh.cost[1])
    if any(gain <= max(least, _ERRORS * error) for gain, error in gains):
        return None
    why = outcome(fresh, 1, 0) or reason(position, better)
    if why in ("", reason(position, made)):  # What is true of both explains nothing.
        why = BY_THE_NUMBERS
    return Slip(position, made, better, *gains[0], why)


class Review:
    def __init__(self, replay: Replay, seat: int) -> None:
        self.replay, self.seat = replay, seat
        self._decisions = decisions(replay, seat)
        self.total, self.judged = len(self._decisions), 0
        self.slips: list[Slip] = []  # the costliest first

    @property
    def done(self) -> bool:
        return self.judged == self.total

    def judge_next(self) -> None:
        """It takes a fraction of a second. The same game always gets the same review."""
        if slip := judge(*self._decisions[self.judged], Random(self.judged)):
            self.slips = sorted([*self.slips, slip], key=lambda each: -each.gain)[:SHOWN]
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
        for slip in self.slips:
            yield str(slip)
            trick = f" On the table: {labels(slip.position.trick.cards)}." if slip.position.trick else ""
            yield f"  You held {labels(slip.position.hand)}.{trick}"
