"""Our symbols for those who cannot have them: in ASCII, or in words for a screen reader."""

import re
import unicodedata

from hearts_protocol.game.cards import DECK, Suit

_STAND_INS = str.maketrans(
    "♣♦♥♠╭╮╰╯┌┐└┘─│┏┓┗┛━┃╌╎►◄▲▼←→↑↓█▀▄░·…×✦±",
    "CDHS..''++++-|####=#.:><^v<>^v#\"_:..x*~",
)
_RANK_WORDS = {"J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_SPOKEN = {
    card.label: f"{_RANK_WORDS.get(card.index_mark, card.index_mark)} of {card.suit.plural}" for card in DECK
}
_SPOKEN |= {suit.symbol: suit.plural for suit in Suit} | {" ·": ","}


def in_ascii(text: str) -> str:
    """Letters lose their accents; what has no stand-in becomes a question mark."""
    letters = unicodedata.normalize("NFD", text.translate(_STAND_INS))
    return (
        "".join(char for char in letters if not unicodedata.combining(char))
        .encode("ascii", "replace")
        .decode()
    )


def spoken(text: str) -> str:
    """`Q♠ 2♣` becomes `queen of spades, 2 of clubs`."""
    text = re.sub(r"(?<=[\dJQKA][♣♦♥♠]) (?=(10|[\dJQKA])[♣♦♥♠])", ", ", text)
    return re.sub("|".join(_SPOKEN), lambda found: _SPOKEN[found[0]], text)


def unspoken(text: str) -> str:
    """`Queen of spades` becomes `Q♠`, and `ten of clubs` becomes `10♣`."""
    numbers = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    ranks = {word: str(rank) for rank, word in enumerate(numbers, 2)} | {w: r for r, w in _RANK_WORDS.items()}
    suits = {suit.plural: suit.symbol for suit in Suit}
    pattern = rf"\b(\w+) of ({'|'.join(suits)})\b"
    return re.sub(pattern, lambda found: ranks.get(found[1], found[1]) + suits[found[2]], text.casefold())
