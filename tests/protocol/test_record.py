import re
import unicodedata
from pathlib import Path

import pytest

from hearts_protocol import record
from hearts_protocol.errors import Failure

CLEAN = (Path(__file__).parents[1] / "fixtures/record-v1.jsonl").read_text("utf-8")
LINES = CLEAN.splitlines()


def states(text):
    return [(each.game, each.players) for each in record.replay(text.encode())[1]]


def test_a_version_1_record_plays_through():
    game, players = states(CLEAN)[-1]
    assert (game.phase, game.hand_number, players) == ("over", 2, ("Zoë", "Bo", "Heron"))


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n \n").rstrip(),
        re.sub(r'"[2-9TJQKA][CDHS]"', lambda card: card[0].lower().replace("t", "10"), CLEAN),
        CLEAN.replace('"type":"move"', '"Type": "Move", "note": "hm"'),
        unicodedata.normalize("NFD", CLEAN),
    ],
    ids=["bom", "crlf", "cr", "blank lines", "typed cards", "case and notes", "decomposed accents"],
)
def test_a_record_as_people_save_it_reads_the_same(saved):
    assert states(saved) == states(CLEAN)


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        ("", "Line 1 of the record: A Hearts record begins with"),
        (CLEAN.replace('"version":1', '"version":2'), "version 2"),
        (CLEAN.replace('"moon":"add"', '"moon":"double"'), "Line 1 of the record: moon cannot be"),
        (CLEAN.replace('"Bo",', ""), "2 players for 3 seats"),
        (CLEAN.replace('"AS"', '"KS"', 1), "Line 2 of the record: The deal does not fit"),
        ("\n".join(LINES[:6] + LINES[7:]), "Line 7 of the record: It is not your turn"),
        (CLEAN.replace('"scores":[', '"scores":[1,', 1), "The cards played give"),
        (CLEAN[:-9], "not one whole JSON object"),
        (CLEAN + LINES[1], "No deal is due"),
        (CLEAN + " " * record.MAX_BYTES, "at most 16 MiB"),
    ],
    ids=range(10),
)
def test_a_record_that_does_not_hold_up_is_refused_with_its_cause(saved, words):
    with pytest.raises(Failure, match=words):
        states(saved)


def test_a_record_in_another_encoding_says_so():
    with pytest.raises(Failure, match="not UTF-8"):
        record.replay(CLEAN.encode("utf-16"))
