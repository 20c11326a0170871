"""Whatever a terminal sends for one key is one key or none, and what is meant for one screen stays there."""

import codecs
import os
import re
import shutil
import subprocess
from functools import cache

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from prompt_toolkit.keys import Keys

from hearts_client.tui.key_reader import NOT_ESCAPE, KeyReader
from tests.support import scenes
from tests.support.terminal import ENTER, LEFT, RIGHT, visitor
from tests.support.venue import Venue

TERMINALS = ("xterm-256color", "rxvt", "rxvt-unicode", "screen", "tmux", "putty", "linux", "vt220")
# With modifiers, from terminals that have no entry for them; and replies that nobody asked for.
OTHERS = (
    "\x1bOy",
    "\x1bO2P",
    "\x1bO1;5S",
    "\x1b[121;5u",
    "\x1b[27;5;121~",
    "\x1b[?1;2c",
    "\x1b[I",
    "\x1b[M\x7fyy",
    "\x9b9~",
)
has_entries = (
    shutil.which("infocmp") and not subprocess.run(["infocmp", "putty"], capture_output=True).returncode
)
needs_terminfo = pytest.mark.skipif(
    not has_entries and not os.environ.get("CI"), reason="needs ncurses and its terminfo entries"
)


@cache
def sequences():
    found = set(OTHERS)
    for terminal in TERMINALS:
        entry = subprocess.run(
            ["infocmp", "-1", "-x", terminal], capture_output=True, text=True, check=True
        ).stdout
        for name, text in re.findall(r"^\t(k\w+)=(.*),$", entry, re.M):
            text = re.sub(r"(?<!\\)\^(.)", lambda control: chr(ord(control[1]) ^ 64), text)
            text = codecs.decode(text.replace("\\E", "\x1b").replace("\\^", "^"), "unicode_escape")
            found.add(text + (("0;1;1m" if "<" in text else "#yy") if name == "kmous" else ""))
    return sorted(found)


def read(*pieces):
    """With a pause after each piece, and leaving out an Esc that is taken back."""
    pressed = []
    reader = KeyReader(lambda press: pressed.pop() if press.key is NOT_ESCAPE else pressed.append(press.key))
    for piece in pieces:
        reader.feed(piece)
        reader.flush()
    return pressed


def split(text, cuts):
    """Bit n of `cuts` says whether there is a pause after character n."""
    return "".join(char + "\0" * (cuts >> n & 1) for n, char in enumerate(text)).split("\0")


@needs_terminfo
def test_every_key_of_every_terminal_is_one_key_or_none_however_it_is_split_and_spoils_no_other():
    assert len(sequences()) > 200
    for text in sequences():
        *whole, next_key = read(text, "x")
        assert (len(whole) <= 1, Keys.Escape in whole, next_key) == (True, False, "x"), text
        for cuts in range(1 << min(len(text) - 1, 8)):
            assert read(*split(text, cuts), "x") == [*whole, "x"], (text, cuts)


def state_of(me):
    return me.text, len(me.client.lines), me.session.finished


@needs_terminfo
@pytest.mark.parametrize(
    "scene", ["lobby", "waiting_room", "watching", "chatting", "four_seats", "quitting", "new_table"]
)
@pytest.mark.slow
def test_on_a_real_screen_a_key_in_pieces_does_what_it_does_whole_and_an_unknown_one_nothing(scene):
    in_pieces, whole = (scenes.SCENES[scene][0]() for _ in range(2))
    unknown = [text for text in sequences() if read(text) == []]
    harmless = [text for text in sequences() if read(text) in ([Keys.Left], [Keys.Right], [Keys.F5], ["9"])]
    before = state_of(in_pieces)
    in_pieces.type(*unknown)
    assert state_of(in_pieces) == before

    @settings(max_examples=10, phases=[Phase.generate])
    @given(
        st.lists(
            st.tuples(st.sampled_from(unknown) | st.sampled_from(harmless), st.integers(0, 255)), max_size=8
        )
    )
    def check(keys):
        whole.type(*(text for text, _ in keys))
        in_pieces.type(*(piece for text, cuts in keys for piece in split(text, cuts)))
        assert state_of(in_pieces) == state_of(whole)

    check()


@pytest.mark.parametrize(
    ("sent", "keys"),
    [
        (["\x1bOy\x1bOM"], ["9", Keys.Enter]),
        (["\x1by", "\x1b\x1b[A", "\x1b\r"], []),
        (["\x1b", "y"], [Keys.Escape, "y"]),
        (["\x1b\x1b\x1b"], [Keys.Escape] * 3),
        (["\r\n\r", "\n\r\0"], [Keys.Enter] * 3),
        (["\x1b[1;", "\x03", "\x1b\x03"], [Keys.ControlC, Keys.Escape, Keys.ControlC]),
        (["\x1b[200~\x1b", "y" * 10_000, "\x1b[20", "1~q"], [Keys.BracketedPaste, "q"]),
        (["\ud83d", "\ude00"], ["😀"]),
    ],
)
def test_the_keypad_alt_enter_pastes_and_halves_of_emoji(sent, keys):
    assert read(*sent) == keys


def test_the_rest_of_a_remark_is_not_taken_for_lobby_keys_when_the_table_closes():
    venue = Venue()
    (ada,) = venue.table(1)
    me = visitor(venue, "Sam", "kitchen", watch=True)
    me.type("c", "well ")
    ada.say("leave")
    me.wait(60)
    sent = len(me.client.lines)
    me.type("played, nice job")
    assert "Not sent (Enter clears it): well played, nice job" in me.text
    me.type(ENTER)
    assert (len(me.client.lines), "no tables yet" in me.text, "Not sent" in me.text) == (sent, True, False)


def test_nor_is_a_key_that_was_on_its_way_nor_any_until_there_is_a_pause():
    venue = Venue()
    (ada,) = venue.table(1)
    me = visitor(venue, "Sam", "kitchen", watch=True)
    me.type("?", LEFT, RIGHT)
    ada.say("leave")
    for _ in range(10):
        me.type("n", unawares=True)
        me.wait(0.2)
    assert "New table" not in me.text
    me.wait(0.1)
    me.type("n", ENTER, "e", unawares=True)  # A screen that we asked for hears us at once.
    assert "Change the table" in me.text


@pytest.mark.parametrize(("later", "key", "seconds"), [("\t", Keys.Tab, 1), ("[", "[", 11), ("O", "O", 11)])
def test_a_real_escape_is_not_taken_back_by_a_key_long_after_it(later, key, seconds):
    pressed, now = [], [0]
    reader = KeyReader(lambda press: pressed.append(press.key), lambda: now[0])
    reader.feed("\x1b")
    reader.flush()
    now[0] = seconds
    reader.feed(later + "q")
    assert pressed == [Keys.Escape, key, "q"]
