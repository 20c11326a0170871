import pickle

import pytest

from hearts_protocol.errors import Refusal
from hearts_protocol.game.cards import DECK, Card, cards, in_order
from hearts_protocol.text import printable, tidy


@pytest.mark.parametrize(
    ("typed", "card"),
    [
        ("qs", "QS"),
        ("Q♠", "QS"),
        ("♠Q", "QS"),
        ("q♠\ufe0f", "QS"),
        (" 10h ", "TH"),
        ("h10", "TH"),
        ("A ♡", "AH"),
    ],
)
def test_cards_are_read_as_people_type_them(typed, card):
    assert Card(typed) == card


@pytest.mark.parametrize("typed", ["", "Q", "1S", "11H", "QX", "QSS", "SS"])
def test_anything_else_is_not_a_card(typed):
    with pytest.raises(ValueError, match="is not a card"):
        Card(typed)


def test_cards_compare_by_rank_and_are_listed_by_suit():
    assert max(cards("9S TD AC KH")) == "AC"
    assert in_order(cards("2S AC TC 3H")) == ("TC", "AC", "3H", "2S")
    assert len(set(DECK)) == 52


def test_a_card_is_itself_after_pickling():
    assert pickle.loads(pickle.dumps(Card("QS"))) is Card("QS")


def test_text_loses_control_and_bidi_characters_and_keeps_its_letters():
    assert printable("a\x1b[2J\u202eb\nc\x9b\u2066") == "a[2Jb c"
    assert tidy("  Zoe\u0308 \t می\u200cشود 李 ", "A name") == "Zoë می\u200cشود 李"


@pytest.mark.parametrize("name", ["", " \t", "\u202e\u200d", "\u3164", "\u0301\u0301", "x" * 25])
def test_a_name_cannot_be_empty_or_long(name):
    with pytest.raises(Refusal):
        tidy(name, "A name")
