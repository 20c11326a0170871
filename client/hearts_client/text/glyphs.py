"""Our symbols for those who cannot have them: in ASCII, or in words for a screen reader."""

import codecs
import re
import unicodedata
from functools import cache

from hearts_protocol.game.cards import DECK, Suit

STAND_IN = "hearts-stand-in"  # This names our handler for characters that an encoding lacks.
_SYMBOLS = "♣♦♥♠╭╮╰╯┌┐└┘─│┏┓┗┛━┃╌╎►◄▲▼←→↑↓█▀▄░·…×✦±●"
_STAND_INS = str.maketrans(_SYMBOLS, "CDHS..''++++-|####=#.:><^v<>^v#\"_:..x*~*")
_RANK_WORDS = {"J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_SPOKEN = {
    card.label: f"{_RANK_WORDS.get(card.index_mark, card.index_mark)} of {card.suit.plural}" for card in DECK
}
_SPOKEN |= {suit.symbol: suit.plural for suit in Suit} | {" ·": ","}


def in_ascii(text: str, charset: str = "ascii") -> str:
    """Replace our symbols. Letters that the charset lacks lose their accents, or become question marks."""
    return text.translate(_STAND_INS).encode(charset, STAND_IN).decode(charset)


@cache
def carries_symbols(charset: str) -> bool:
    return _SYMBOLS.encode(charset, "ignore").decode(charset) == _SYMBOLS


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = unicodedata.normalize("NFD", error.object[error.start : error.end].translate(_STAND_INS))
    plain = "".join(char for char in letters if unicodedata.category(char) not in ("Mn", "Cf"))
    return plain.encode("ascii", "replace").decode(), error.end


codecs.register_error(STAND_IN, _stand_in)


def spoken(text: str) -> str:
    """Put cards into words, so that `Q♠ 2♣` becomes `queen of spades, 2 of clubs`."""
    text = re.sub(r"(?<=[\dJQKA][♣♦♥♠]) (?=(10|[\dJQKA])[♣♦♥♠])", ", ", text)

    def in_words(found: re.Match[str]) -> str:
        return (
            _SPOKEN[found[0]].capitalize()
            if text.endswith((". ", "! "), 0, found.start())
            else _SPOKEN[found[0]]
        )

    return re.sub("|".join(_SPOKEN), in_words, text)


def unspoken(text: str) -> str:
    """Read cards that are in words: `Queen of spades` becomes `Q♠`, and `ten of clubs` becomes `10♣`."""
    numbers = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    ranks = {word: str(rank) for rank, word in enumerate(numbers, 2)} | {w: r for r, w in _RANK_WORDS.items()}
    suits = {suit.plural: suit.symbol for suit in Suit}
    pattern = rf"\b(\w+) of ({'|'.join(suits)})\b"
    return re.sub(pattern, lambda found: ranks.get(found[1], found[1]) + suits[found[2]], text.casefold())
