"""The game explained to someone who has never played it, for one table's rules."""

from collections.abc import Iterator

from hearts_protocol.game.cards import Suit
from hearts_protocol.game.rules import Rules
from hearts_protocol.text import counted, listed

Entry = tuple[str, str]  # An entry is a heading of a word or two, and its text.

TERMS: list[Entry] = [
    ("Trick", "One card from each player, in turn. Its winner takes them all."),
    ("Lead", "The first card of a trick. It sets the suit that the others must follow."),
    ("Void", "Having no cards of a suit. When that suit is led you may discard anything."),
    ("Breaking hearts", "Playing the first heart of a hand, usually as a discard."),
    ("Duck", "To play under the highest card, so that the trick is not yours."),
    ("Get out", "To lead a card so low that someone else must win the trick, and lead next."),
    ("Guard", "A low card that you can play in place of a dangerous high one in the same suit."),
    ("Stopper", "A high card that you keep to win a point with, so that nobody else can shoot the moon."),
    ("Hand", "The cards that you hold; also one whole deal, from pass to score."),
]
TIPS: list[Entry] = [
    ("Make a void", "Empty a suit early, by passing or playing it. Then you can throw away dangerous cards."),
    ("Keep low cards", "They lose tricks when you need them to. Spend high ones on tricks with no points."),
    ("Mind the queen", "Pass the Q♠ if you have few spades to guard her: fewer than three or four."),
    ("Smoke her out", "If you hold no high spades, lead low ones until she has to fall."),
]
TOURNAMENT: list[Entry] = [
    (
        "Score",
        "For a round, the points a hand that you took fewer than the others at your table. More is better.",
    ),
    (
        "Duplicate",
        "Every table has the same deals, and your score allows for how others did with your cards.",
    ),
    ("Missed", "A round that you miss, or that a bot plays much of for you, scores as its worst."),
]


def pages(rules: Rules) -> dict[str, list[Entry]]:
    return {"Rules": _in_words(rules), "Terms": TERMS, "Tips": list(_tips(rules))}


def _tips(rules: Rules) -> Iterator[Entry]:
    yield from TIPS
    if rules.moon != "off":
        yield "Watch for moons", "If one rival is taking every point, win a trick with a heart in it."
    if rules.scoring == "british":
        yield "Top spades", "The K♠ and A♠ cost too, and are harder to lose than the queen. Pass them."
    if rules.teams:
        yield (
            "Your partner",
            "Their points are yours. Keep your penalty cards for a trick that a rival is taking.",
        )


def _in_words(rules: Rules) -> list[Entry]:
    return [
        ("Aim", " ".join(_points(rules))),
        ("Deal", " ".join(_deal(rules))),
        ("Pass", _passing(rules)),
        ("Play", " ".join(_play(rules))),
        ("Moon", " ".join(_moon(rules))),
        (
            "End",
            _end(rules)
            + (f" After any hand, a total of exactly {rules.target} is halved." if rules.exact_reset else ""),
        ),
    ]


def _points(rules: Rules) -> Iterator[str]:
    hearts = (
        "each heart is its rank (J 11, Q 12, K 13, A 14)"
        if rules.scoring == "spot"
        else "each heart is 1 point"
    )
    others = [
        f"the {card.label} is {n}" for card, n in rules.card_points.items() if card.suit is not Suit.HEARTS
    ]
    yield f"Take as few points as you can. In the tricks that you take, {listed([hearts, *others])}."
    if rules.no_trick_bonus:
        unless = "" if rules.moon == "off" else " unless there is a moon"
        yield f"Taking no trick at all scores {rules.no_trick_bonus}{unless}."
    if rules.teams:
        yield "The player opposite is your partner: your points are added together, and you win together."


def _deal(rules: Rules) -> Iterator[str]:
    yield f"{rules.players} players get {rules.hand_size} cards each. Aces are high."
    if rules.remove:
        yield f"The deck is without the {listed(card.label for card in rules.remove)}."
    if rules.kitty_size:
        yield f"The winner of the first trick picks up a kitty of {counted(rules.kitty_size, 'card')}"
        yield "and buries as many, in secret. Buried cards score for that player."


def _passing(rules: Rules) -> str:
    if rules.passing == "none":
        return "No cards are passed."
    start = f"Before play, give away {counted(rules.pass_count, 'card')}"
    if rules.passing != "rotate":
        return f"{start}, always {'across' if rules.passing == 'across' else f'to the {rules.passing}'}."
    across = "" if rules.players % 2 else " then across,"
    return f"{start}: to the left, in the next hand to the right,{across} then a hand with no pass."


def _play(rules: Rules) -> Iterator[str]:
    yield "The lowest club opens. Follow the suit led if you can; if not, play anything."
    yield "The highest card of that suit takes the trick and leads next."
    yield f"{'Points' if rules.first_trick_points else 'No points'} may go on the first trick."
    breakers = "a heart or the Q♠" if rules.queen_breaks_hearts else "one"
    if rules.must_break_hearts:
        yield f"Hearts may not be led until {breakers} has been played."
    else:
        yield "Hearts may be led from the second trick on."
    if rules.forced_queen:
        yield "If you cannot follow suit, you must discard the Q♠."


def _moon(rules: Rules) -> Iterator[str]:
    if rules.moon == "off":
        yield "There is no shooting the moon: every point that you take counts."
        return
    others = "each other team" if rules.teams else "everyone else"
    add, subtract = f"{others} scores {rules.moon_points}", f"you score -{rules.moon_points}"
    effect = {
        "add": f"you score 0 and {add}",
        "subtract": subtract,
        "choose": f"you choose whether {add} or {subtract}",
        "auto": f"{add} or, if that would lose you the game, {subtract}",
    }
    rest = [f"the {card.label}" for card in rules.penalties if card.suit is not Suit.HEARTS]
    needed = listed(["every heart", *rest]) + (" by yourself" if rules.teams else "")
    yield f"Take {needed} to shoot the moon: {effect[rules.moon]}."
    if rules.sun:
        yield f"Take every trick too, to shoot the sun, and it is worth {rules.sun}."


def _end(rules: Rules) -> str:
    if rules.hands:
        return f"After {counted(rules.hands, 'hand')} the lowest total wins. A tie is shared."
    tie = "A tie is shared." if rules.ties == "shared" else "If that is a tie, more hands are played."
    return f"When someone reaches {rules.target}, the lowest total wins. {tie}"
