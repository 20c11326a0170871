"""The hands that the policy plays against itself, and what training records of them. It needs no torch."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from hearts_client.ai.features import (
    OVER_HIGHEST,
    UNDER_LOWEST,
    Decisions,
    Features,
    as_rows,
    bits,
    for_every_seat,
    from_the_top,
    packed,
)
from hearts_client.ai.network import PolicyNetwork
from hearts_client.ai.search import mean_and_error
from hearts_client.ai.simulator import COUNT, HEARTS, HIGHEST, SPADES, Array, Batch, HandStep, mask_of
from hearts_client.ai.totals import WIN_IN_MOONS, hand_scores, likely_totals, win_chances
from hearts_protocol.errors import Refusal
from hearts_protocol.game.rules import OPTIONS, PASS_CYCLE, PRESETS, Rules, resolve_rules

# These are the options that change how a hand should be played.
_VARIED = (
    *("odd_cards", "queen_breaks_hearts", "jack_of_diamonds", "forced_queen", "moon", "scoring", "sun"),
    *("no_trick_bonus", "first_trick_points", "must_break_hearts", "pass_count", "teams"),
)
_TD_LAMBDA = 0.8  # The lower this is, the more the critic is trusted over what happened.
_STATES_USED = 0.5  # A hand's states are much alike, so the critic learns from only this share of them.
_SURE_CHOICES_USED = 0.1  # The policy learns from only this share of the choices that it was sure of.
# In a game, a point also moves the chance of winning. This makes it worth about as much as in a lone hand.
_SCALE_IN_A_GAME = 0.3

Critic = Callable[[Array, Array], Array]  # It takes [hand, suit, feature] and [hand, feature] inputs.


def _varied_rules(chance: np.random.Generator) -> Rules:
    """Return a random preset at a random table size, now and then with other options on top."""

    def any_of(values: Any) -> Any:
        return values[chance.integers(len(values))]

    while True:
        asked = {"preset": any_of(list(PRESETS)), "players": any_of([3, 4, 4, 4, 5, 6])}
        asked |= {name: any_of(OPTIONS[name].values.stops) for name in _VARIED if chance.random() < 0.1}
        asked |= {"hands": any_of([2, 4, 8])} if chance.random() < 0.2 else {}
        try:
            return resolve_rules(asked)
        except Refusal:
            continue


def deals(count: int, varied: float, chance: np.random.Generator, in_games: float = 0) -> Iterator[Batch]:
    """Yield that many fresh deals: a batch of the standard game, and one with the `varied` share of them.

    The `in_games` share of each batch are given totals, as if they came in the course of a game.
    """
    others = round(count * varied)
    for rules, size in ((Rules(), count - others), (_varied_rules(chance), others)):
        if size:
            batch = Batch.dealt(rules, rules.pass_offset(1 + int(chance.integers(PASS_CYCLE))), size, chance)
            if some := round(size * in_games):
                batch.totals[:some], batch.hands_left[:some] = likely_totals(rules, some, chance)
            yield batch


def edge(batch: Batch, scores: Array) -> Array:
    """Return what these scores are worth to each seat, as [hand, seat].

    That is its side's lead over the others, in half moons. In a game, it is mostly the chance of winning.
    The points still count there, so that a seat which cannot win, or cannot lose, plays sensibly.
    """
    leads = batch.leads(scores) / (batch.rules.moon_points / 2)
    if not batch.totals.any():
        return leads
    winning = win_chances(batch.rules, batch.totals + scores, batch.hands_left)
    in_a_game = _SCALE_IN_A_GAME * (leads + 2 * WIN_IN_MOONS * winning)
    return np.where(batch.totals.any(1, keepdims=True), in_a_game, leads)


def critic_features(features: Features) -> Array:
    """Return, as [hand, suit, feature], every seat's cards in each suit. Only the critic sees these."""
    batch = features.batch
    hands = batch.hands
    if batch.step is HandStep.PASS:  # Show the cards picked so far in the hands that will get them.
        hands = hands | np.roll(batch.passed, batch.offset, axis=1)
    held = features.by_seat_and_suit(hands)
    live = np.bitwise_or.reduce(held, axis=0)
    others = live & ~held
    in_order = packed(held, live)
    length = COUNT.take(held)
    top = features.top_mask
    # These are the cards that count for most: the queen, with any that British scoring adds, and the jack.
    great = mask_of(card for card in batch.rules.card_points if card.place // 13 != HEARTS).take(
        features.suits
    )
    figures = [
        *(length / 4, length == 0, length == 1),
        COUNT.take(others & UNDER_LOWEST.take(held)) / 4,
        COUNT.take(others & UNDER_LOWEST.take(held & held - 1)) / 4,
        COUNT.take(held >> HIGHEST.take(others) + 1) / 2,
        COUNT.take(others & OVER_HIGHEST.take(held)) / 4,
        *(COUNT.take(held & great), COUNT.take(held & OVER_HIGHEST.take(live & great))),
        *(held & UNDER_LOWEST.take(top) > 0, held & OVER_HIGHEST.take(top) > 0, features.voids),
    ]
    by_seat = np.concatenate(
        [bits(in_order, 11), bits(from_the_top(in_order, live, 6), 6), np.array(figures, np.float32)]
    )
    kinds = [features.suits == HEARTS, features.suits == SPADES, top > 0, live & great > 0]
    kinds.append((features.suits == 0) & (not batch.tricks_done))
    named = {"seats": for_every_seat(by_seat.swapaxes(0, 1)), "kind": np.array(kinds)}
    return by_hand(as_rows(named, live.size))


def by_hand(suits: Array) -> Array:
    """View [suit and hand, feature] rows as [hand, suit, feature]."""
    return suits.T.reshape(-1, 4, len(suits) // 4).T


class Move(NamedTuple):
    """What the policy did in those hands of a batch where its choice mattered."""

    chosen: Array  # For each of those hands, this is the number of its choice, from 0.
    log_chance: Array


def sample_move(
    batch: Batch, decisions: Decisions, policy: PolicyNetwork, chance: np.random.Generator
) -> Move:
    """Draw a move by the policy's chances in every hand, and make it. Any card of a run may be played."""
    picks = decisions.firsts.copy()
    move = Move(np.zeros(0, np.int64), np.zeros(0, np.float32))
    if len(decisions.hands):
        scores = policy.scores(decisions)
        starts = decisions.counts.cumsum() - decisions.counts
        noisy = scores + chance.gumbel(size=len(scores))
        (picked,) = np.nonzero(noisy == np.maximum.reduceat(noisy, starts).take(decisions.rows))
        move = Move(picked - starts, scores.take(picked) - np.logaddexp.reduceat(scores, starts))
        picks[decisions.hands] += move.chosen
    choices = decisions.choices
    batch.move(choices.cards.take(choices.starts.take(picks) + chance.integers(choices.sizes.take(picks))))
    return move


class _Turn(NamedTuple):
    hands: Array
    order: Array  # This is [hand, nth from the mover]: the seat.
    so_far: Array  # This is [hand, seat]: the edge if nobody took any more points.
    value: Array  # This is [hand, nth from the mover]: how much the critic expects each edge to change.
    for_policy: Array  # These are the places, among `hands`, that each network is to learn from.
    for_critic: Array


def play(
    batch: Batch,
    policy: PolicyNetwork,
    critic: Critic,
    chance: np.random.Generator,
    examples: dict[str, list[Array]],
) -> None:
    """Play the batch out, and add to `examples` what the policy and the critic can learn from it.

    A choice that the policy was sure of teaches little. So only a share of such choices are kept, and each is
    given a weight that makes up for the rest.
    """
    turns = []
    while batch.step is not HandStep.DONE:
        decisions = Decisions(batch, policy.in_runs)
        if not len(hands := decisions.hands):
            sample_move(batch, decisions, policy, chance)
            continue
        seen = critic_features(decisions.features)
        so_far = edge(batch, batch.by_side(batch.with_buried()[0]))[hands]
        move = sample_move(batch, decisions, policy, chance)
        share = np.clip(3 * (1 - np.exp(move.log_chance)), _SURE_CHOICES_USED, 1)
        is_kept = chance.random(len(hands)) < share
        kept = np.flatnonzero(is_kept)
        states = np.flatnonzero(chance.random(len(hands)) < _STATES_USED)
        kept_choices = np.flatnonzero(is_kept.take(decisions.rows))
        for name, values in {
            "table": decisions.table[kept],
            "suits": by_hand(decisions.suits)[kept],
            "cards": decisions.cards[kept_choices],
            "suit_of_card": decisions.suit_places[kept_choices] // len(hands),
            "options": decisions.counts[kept],
            "chosen": move.chosen[kept],
            "log_chance": move.log_chance[kept],
            "weight": 1 / share[kept],
            "critic_table": decisions.table[states],
            "critic_suits": seen[states],
        }.items():
            examples[name].append(values)
        turns.append(
            _Turn(hands, decisions.features.order.T, so_far, critic(seen, decisions.table), kept, states)
        )
    _add_outcomes(turns, edge(batch, hand_scores(batch)), examples)
    examples["moons"].append((batch.penalties == batch.rules.moon_points).any(1))


def _add_outcomes(turns: list[_Turn], result: Array, examples: dict[str, list[Array]]) -> None:
    """Work back from the result by TD(λ), and add each choice's advantage and each state's true value."""
    advantages = []
    targets = []
    ahead = result.astype(np.float32)
    for turn in reversed(turns):
        rows = np.arange(len(turn.hands))[:, None]
        later = ahead[turn.hands]
        target = (later - turn.so_far)[rows, turn.order].astype(np.float32)
        advantages.append((target[:, 0] - turn.value[:, 0])[turn.for_policy])
        targets.append(for_every_seat(target[turn.for_critic].T).T)
        expected = turn.so_far.copy()
        expected[rows, turn.order] += turn.value[:, : ahead.shape[1]]
        ahead[turn.hands] = _TD_LAMBDA * later + (1 - _TD_LAMBDA) * expected
    examples["advantage"] += advantages[::-1]
    examples["target"] += targets[::-1]


def play_against(batch: Batch, policy: PolicyNetwork, rival: PolicyNetwork, is_ours: Array) -> None:
    """Play the batch out, with the policy in the seats that `is_ours` marks as [hand, seat]."""
    while batch.step is not HandStep.DONE:
        cards = np.zeros(len(batch.rows), np.int64)
        for network, has_turn in ((policy, True), (rival, False)):
            if len(rows := np.flatnonzero(is_ours[batch.rows, batch.turn] == has_turn)):
                cards[rows] = network.best_cards(batch.pick(rows))
        batch.move(cards)


def alternate_seats(rules: Rules, count: int) -> Array:
    """Mark, as [hand, seat], the even seats in `count` hands, and then the odd seats in as many more."""
    marked: Array = (np.arange(rules.players) + np.repeat([0, 1], count)[:, None]) % 2 == 0
    return marked


def lead_over(
    policy: PolicyNetwork, rival: PolicyNetwork, rules: Rules, count: int, seed: int
) -> tuple[float, float]:
    """Return how many fewer points a hand the policy takes than its rival, and the standard error of that.

    They have alternate seats, and each deal is played again with the seats exchanged.
    """
    chance = np.random.default_rng(seed)
    leads = []
    for number in range(1, 1 + 4):
        dealt = Batch.dealt(rules, rules.pass_offset(number), count // 4, chance)
        batch = dealt.pick(np.tile(dealt.rows, 2))
        is_ours = alternate_seats(rules, len(dealt.rows))
        play_against(batch, policy, rival, is_ours)
        scores = batch.scores(subtract=False)
        leads.append(np.where(is_ours, -scores, scores).reshape(2, len(dealt.rows), -1).sum(0).mean(1))
    return mean_and_error(np.concatenate(leads))
