"""No sentence that is typed at any screen, short of Enter, makes a move or gives anything up."""

import orjson
import pytest
from attrs import asdict
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from tests.support import scenes
from tests.support.terminal import ENTER, ESC, solo

HARMLESS = {"say", "back", "replay", "leaderboard", "profile", "devices"}
WORDS = [
    "wait a sec",
    "yes",
    "why",
    "no",
    "qs",
    "as",
    "z",
    "x",
    "r",
    "w y",
    "p",
    "n y",
    "good game.",
    "2 more",
    "OK!",
]
sentences = st.lists(
    st.sampled_from(WORDS) | st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=6),
    max_size=4,
)


@pytest.mark.slow
@pytest.mark.parametrize("name", scenes.SCENES)
def test_at_any_screen_and_any_speed(name):
    me = scenes.SCENES[name][0]()
    sent = set()
    send_line = me.client.send_line
    me.client.send_line = lambda line: (sent.add(orjson.loads(line)["type"]), send_line(line))
    place = me.table
    preferences = asdict(me.session.preferences) | {"tracker": None}
    exercises = [each._exercise for each in me.window.stack.dialogs if hasattr(each, "_exercise")]
    verdicts = [each.verdict for each in exercises]

    @settings(max_examples=6, phases=[Phase.explicit, Phase.generate])
    @given(sentences.map(" ".join), st.booleans())
    @example("wait a sec", False)
    @example("the quick brown fox jumps over the lazy dog? y", True)
    def check(sentence, is_slow):
        me.type(*sentence) if is_slow else me.type(sentence)
        assert (sent - HARMLESS, me.session.finished, me.session.practice.wanted, me.table) == (
            set(),
            False,
            None,
            place,
        )
        assert asdict(me.session.preferences) | {"tracker": None} == preferences
        assert [each.verdict for each in exercises] == verdicts
        if me.window.question:
            me.type(ESC)

    check()


@pytest.mark.parametrize(
    "sentence",
    [
        "wait a sec",
        "that was close",
        "as if",
        "gg all",
        "hello",
        "undo that",
        "ok",
        "so *sigh*",
        "will be 5 more min",
    ],
)
def test_in_company_a_sentence_becomes_a_remark_and_its_enter_sends_only_that(sentence):
    me, (bo, *_) = scenes.with_friends()
    me.type(me.view.hand[0])
    marked = list(me.picker.marked)
    me.type(sentence + ENTER)
    assert (bo.last("chat")["text"], me.picker.marked, me.window.stack.dialogs) == (sentence, marked, [])
    assert (me.table.me.bot, me.session.preferences.tracker) == (None, False)


@pytest.mark.parametrize("remark", ["gg", "gl", "gq"])
def test_a_short_remark_that_begins_with_the_menus_key_does_nothing_in_the_menu(remark):
    me = scenes.SCENES["end_of_a_friendly"][0]()
    me.type(remark + ENTER, ENTER)
    assert (me.client.last("chat")["text"], me.table.at_the_end) == (remark, True)


@pytest.mark.parametrize("keys", ["h{}", "{}h", "x{}", "s{}"])
def test_a_card_that_is_typed_beside_another_key_is_picked_and_never_told_to_the_table(keys):
    me, (bo, *_) = scenes.with_friends()
    for card in (picked := me.view.hand[:2]):
        me.type(keys.format(card.lower()) + ENTER)
    said = [line.text for line in me.session.log.remarks if line.speaker]
    assert (tuple(me.picker.marked), said, me.window.question) == (picked, [], None)
    me.type("c", (deliberate := keys.format(picked[0])) + ENTER)
    assert bo.last("chat")["text"] == deliberate


def test_esc_puts_picked_cards_back_before_it_asks_to_quit():
    me = solo()
    me.type(*me.view.hand[:2])
    assert "Esc put back" in me.text
    me.type(ESC)
    me.wait(0.3)
    assert (me.picker.marked, me.window.stack.dialogs) == ([], [])
    me.type(ESC)
    me.wait(0.3)
    assert "Quit?" in me.text


def test_esc_clears_a_refusal_before_it_asks_to_leave():
    me, _ = scenes.with_friends()
    me.type("h")
    assert "Hints are off" in me.text
    me.type(ESC)
    me.wait(0.3)
    assert ("Hints are off" in me.text, me.window.stack.dialogs) == (False, [])
    me.type(ESC)
    me.wait(0.3)
    assert "Leave?" in me.text


def test_no_rematch_is_offered_while_the_connection_is_down():
    me = scenes.SCENES["end_of_a_friendly"][0]()
    assert "for a rematch" in me.text
    me.lose_connection()
    assert ("for a rematch" in me.text, "Ctrl-C quits." in me.text) == (False, True)


def test_the_footer_offers_enter_only_once_it_would_do_something():
    me = solo()
    assert "Enter" not in me.screen.display[-1]
    me.type("\x1b[C")
    assert "Enter pick" in me.screen.display[-1]


def test_a_sentence_over_a_dialog_is_a_remark_too():
    me, (bo, *_) = scenes.with_friends()
    me.type("s", "ok so we stop" + ENTER)
    assert bo.last("chat")["text"] == "ok so we stop"


def test_ctrl_c_at_another_question_asks_its_own():
    me, _ = scenes.with_friends()
    me.type("p", "\x03")
    assert ("Quit?" in me.text, me.session.finished) == (True, False)


def test_alone_a_sentence_is_looked_for_in_the_menu():
    me = solo()
    sent = len(me.client.lines)
    me.type("wait a sec" + ENTER)
    assert ("Nothing here goes by that name." in me.text, len(me.client.lines)) == (True, sent)
    me.type(ESC, "scores" + ENTER)
    assert "Score sheet" in me.text


def test_cards_that_are_typed_quickly_are_no_sentence():
    me, _ = scenes.with_friends()
    cards = me.view.hand[:3]
    me.type(", ".join(cards).lower() + ENTER)
    assert me.view.passed == cards


def test_a_search_that_finds_nothing_stays_in_a_menu_that_has_been_seen():
    me, _ = scenes.with_friends()
    me.type("g")
    me.advance_to(me.session.clock() + 0.5)
    me.type("kick" + ENTER, unawares=True)
    assert ("Nothing here goes by that name." in me.text, me.window.question) == (True, None)
