"""The two neural networks, in numpy, and the file that holds their weights.

The policy network chooses a card. The card-reading network guesses where the unseen cards are, from how the
others have passed and played. Both are told only what the seat on turn knows.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from hearts_client.ai.features import SEATS, Decisions, Features, Named, shared_features
from hearts_client.ai.simulator import COUNT, Array, Batch, HandStep, planes
from hearts_protocol.game.rules import Rules

SHIPPED = Path(__file__).with_name("weights.npz")
TRAINING_ONLY = "training."  # In a weights file, the arrays that play does not need have this prefix.
_NEVER = 1e9


class Layers:
    """Linear layers, by the names that training gave them."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = {name: np.ascontiguousarray(array.T, np.float32) for name, array in weights.items()}

    def __call__(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs


def relu(values: Array) -> Array:
    return np.maximum(values, np.zeros(values.shape[-1], np.float32), out=values)


class PolicyNetwork:
    """The network that says how good each choice looks.

    One small layer reads each suit, with the same weights for all four. A trunk reads those and the table.
    Its output scales and shifts a small network that scores each choice, from the choice's features and its
    suit.
    """

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.layers = Layers(weights)
        self.in_runs = bool(weights["in_runs"])  # It was trained with touching cards as one choice.
        self.reads_cards = "read1.weight" in weights  # A run learns that last, so an unfinished one cannot.

    def scores(self, decisions: Decisions) -> Array:
        """Return a score for each of the choices that matter."""
        layers = self.layers
        suits = relu(layers("suit", decisions.suits))
        short_minor, long_minor, hearts, spades = suits.reshape(4, len(decisions.hands), -1)
        trunk = layers(
            "trunk1", np.concatenate([short_minor + long_minor, hearts, spades, decisions.table], 1)
        )
        relu(trunk)
        trunk += relu(layers("block", trunk))
        trunk = relu(layers("trunk2", trunk))
        each = layers("card1", decisions.cards)
        each += layers("card_suit", suits.take(decisions.suit_places, axis=0))
        each *= (1 + layers("scale", trunk)).take(decisions.rows, axis=0)
        each += layers("shift", trunk).take(decisions.rows, axis=0)
        return layers("score", relu(layers("card2", relu(each))))[:, 0]

    def log_chances(self, batch: Batch, shared: bool = False) -> Array:
        """Return, as [hand, card], the logarithm of the chance of each card's choice.

        Touching cards each get the chance of their whole run, unless that is to be `shared` among them. Where
        no choice matters, all are equally likely.
        """
        decisions = Decisions(batch, self.in_runs)
        choices = decisions.choices
        scores = np.zeros(len(choices.starts), np.float32)
        if len(decisions.hands):
            scores[decisions.scored] = self.scores(decisions)
        scores -= np.logaddexp.reduceat(scores, decisions.firsts).take(choices.hands.take(choices.starts))
        if shared:
            scores -= np.log(choices.sizes)
        chances = np.full((len(batch.rows), 52), -_NEVER, np.float32)
        chances[choices.hands, choices.cards] = scores.repeat(choices.sizes)
        return chances

    def best_cards(self, batch: Batch) -> Array:
        """Return the card that it likes best in each hand. Of touching cards, that is the highest."""
        cards: Array = 51 - self.log_chances(batch)[:, ::-1].argmax(1)
        return cards


def load_policy(file: Path = SHIPPED) -> PolicyNetwork:
    """Return the network in a weights file. The file is read again only if it has been saved again."""
    status = file.stat()
    return _read_policy(file.absolute(), (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=32)
def _read_policy(file: Path, _version: tuple[int, ...]) -> PolicyNetwork:
    with np.load(file) as saved:
        return PolicyNetwork(
            migrated({name: saved[name] for name in saved if not name.startswith(TRAINING_ONLY)})
        )


def sample_features() -> Features:
    """Return the features of one deal, from which the sizes of the network's inputs can be read."""
    return Features(Batch.dealt(Rules(), 1, 1, np.random.default_rng(0)), np.zeros(1, np.int64))


def migrated(weights: Mapping[str, Array]) -> dict[str, Array]:
    """Return weights in today's shape, with zeros for whatever they lack. They play exactly as they did."""
    return dict(weights) if "suit.weight" in weights else _from_first_format(weights)


def _from_first_format(old: Mapping[str, Array]) -> dict[str, Array]:
    """Convert the weights of releases up to 0.2.0, whose trunk read every suit's features directly.

    The suit layer is set to pass those features on unchanged. As the two minor suits' outputs are added, it
    has each feature twice: one copy is switched off for the second minor suit, and the other for all the
    rest.
    """
    features = sample_features()
    table, table_size = _columns(features.table(), 1)
    suits, suit_size = _columns(features.suit_features(), 4)
    inputs = list(_first_inputs(table, suits))
    passed_on = list(dict.fromkeys(column for suit, column in inputs if suit is not None))
    count = len(passed_on)
    off = 8  # No feature is as large as this.
    suit = np.tile(np.eye(suit_size, dtype=np.float32)[passed_on], (2, 1))
    suit[:, suits["kind"][0]] = np.repeat([-off, off], count)
    starts = {0: 0, 1: count, 2: 2 * count, 3: 4 * count}
    places = [
        6 * count + column if at is None else starts[at] + passed_on.index(column) for at, column in inputs
    ]
    wide, each = len(old["trunk1.bias"]), len(old["card1.bias"])
    trunk = np.zeros((wide, 6 * count + table_size), np.float32)
    trunk[:, places] = old["trunk1.weight"]
    first = np.zeros(1, np.int64)
    run_features = len(features.choice_features(first, first, first)["run"])
    return dict(old) | {
        "suit.weight": suit,
        "suit.bias": np.repeat(np.array([0, -off], np.float32), count),
        "trunk1.weight": trunk,
        "block.weight": np.zeros((wide, wide), np.float32),
        "block.bias": np.zeros(wide, np.float32),
        "card1.weight": np.pad(old["card1.weight"], ((0, 0), (0, run_features))),
        "card_suit.weight": np.zeros((each, 2 * count), np.float32),
        "card_suit.bias": np.zeros(each, np.float32),
        "in_runs": np.zeros(1, np.float32),
    }


def _columns(features: Named, rows: int) -> tuple[dict[str, range], int]:
    """Return the columns that each named feature has among the inputs, and how many there are in all."""
    columns = {}
    end = 0
    for name, values in features.items():
        columns[name] = range(end, end + values.size // rows)
        end = columns[name].stop
    return columns, end


def _first_inputs(table: dict[str, range], suits: dict[str, range]) -> Iterator[tuple[int | None, int]]:
    """Yield the first format's trunk inputs in order, each as a suit, or None for the table, and a column."""

    def of_table(*names: str) -> Iterator[tuple[None, int]]:
        return ((None, column) for name in names for column in table[name])

    def of_suits(columns: range) -> Iterator[tuple[int, int]]:
        return ((suit, column) for column in columns for suit in range(4))

    yield from ((suit, column) for name in ("hand", "unseen") for suit in range(4) for column in suits[name])
    yield from (*of_suits(suits["given"][:2]), *of_table("queen passed"), *of_suits(suits["received"]))
    yield from of_table("seats")
    for seat in range(SEATS - 1):
        yield from of_suits(suits["others"][len(suits["others"]) // (SEATS - 1) * seat :][:4])
        yield from ((None, column) for column in table["tells"][3 * seat :][:3])
    yield from (*of_suits(suits["length"][:4]), *of_suits(suits["ends"]), *of_suits(suits["led"][:1]))
    yield from of_table("trick", "moon", "partner is winning", "clubs are second", "shared")


def other_seats(batch: Batch) -> Array:
    """Return, as [hand, holder], the other seats in clockwise order from the seat on turn."""
    players = batch.rules.players
    return (batch.turn[:, None] + np.arange(1, players)) % players


def reading_features(batch: Batch) -> Array:
    """Return the card-reading network's inputs, as [hand, holder, feature].

    The network is asked about each holder in turn: the `other_seats`, and then whatever lies face down.
    """
    rows = batch.rows[:, None]
    me = batch.turn[:, None]
    seats = other_seats(batch)
    rules = batch.rules
    unseen = batch.unseen()[:, None]
    arrived = batch.step is not HandStep.PASS
    gave_to, got_from = (seats == (me + way * batch.offset) % rules.players for way in (1, -1))
    history = [each[rows, seats] for each in (batch.played, batch.led, batch.discarded)]
    history += [each[rows, seats] & unseen for each in (batch.higher_ducks, batch.ducks_forgone)]
    history += [batch.passed[rows, seats] * (got_from * arrived)[:, :, None]]
    penalties = batch.penalties[rows, seats] / rules.moon_points
    facts = [
        gave_to,
        got_from,
        penalties,
        (penalties > 0) & ((batch.penalties > 0).sum(1, keepdims=True) == 1),
    ]
    facts += [batch.tricks[rows, seats] / 4, seats == batch.kitty_winner[:, None], np.ones_like(seats)]
    theirs = [*map(planes, history), batch.voids[rows, seats], COUNT[history[0]] / 3, np.stack(facts, axis=2)]
    face_down = ((0, 0), (0, 1), (0, 0))
    each = np.pad(np.concatenate(theirs, axis=2, dtype=np.float32), face_down)
    table = np.broadcast_to(row := shared_features(batch), (len(rows), 1, len(row)))
    ours = [planes(unseen), planes(batch.passed[rows, me] & unseen), COUNT[unseen] / 6, table]
    return np.concatenate([each, np.concatenate(ours, axis=2).repeat(rules.players, axis=1)], axis=2)


def holder_logits(layers: Layers, batch: Batch) -> Array:
    """Return, as [hand, holder, card], the logarithm of how likely each holder is to have each card.

    They are not normalised, so only the differences between one card's holders mean anything.
    """
    return layers("read3", relu(layers("read2", relu(layers("read1", reading_features(batch))))))
