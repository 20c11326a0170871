"""The declared actions, and the menu, keys and words that are made from them."""

import re
from collections import defaultdict

import pytest

from hearts_client.actions import ACTIONS, table
from hearts_client.actions.action import on_screen
from hearts_client.actions.outcomes import Confirmation
from hearts_protocol.errors import Failure
from tests.support import scenes
from tests.support.teletype import Teletype
from tests.support.terminal import DOWN, ENTER, ESC, LEFT, UP, solo, visitor
from tests.support.venue import Venue, play_out

# Actions that share a letter must mean the same to the player.
SAME_MEANING = [
    {"rematch", "ready"},
    {"pause", "resume"},
    {"away", "back"},
    {"standings", "evening", "leaders"},
    {"configure", "new"},
    {"create", "new"},
]


def test_a_letter_means_one_thing():
    words = defaultdict(set)
    for action in ACTIONS:
        for key in action.keys:
            words[key].add(action.word)
    del words["escape"]
    assert [each for each in words.values() if len(each) > 1 and each not in SAME_MEANING] == []
    assert not set(words) & set("tjqka123456789")  # These begin cards.


@pytest.mark.parametrize(
    "scene", ["watching", "waiting_room", "low_clock", "end_of_a_friendly", "passing", "taking_entries"]
)
@pytest.mark.slow
def test_the_server_refuses_nothing_that_the_menu_offers(scene):
    def offered(session):
        for action in on_screen(ACTIONS, session):
            is_about_a_person = action.argument and action.argument.person
            for name in table.people(session) if is_about_a_person else [""]:
                if not action.why_not(session, name) and not (action.argument and action.argument.prompt):
                    yield action, name

    reach, _ = scenes.SCENES[scene]
    tried = list(offered(reach().session))
    assert len(tried) > 5
    for action, name in tried:
        me = reach()
        me.client.lines.clear()
        outcome = action.perform(me.session, name)
        if isinstance(outcome, Confirmation):
            outcome.go_ahead()
        me.settle()
        assert (action.word, me.client.heard("error")) == (action.word, [])


def test_the_menu_is_worked_by_arrows_by_mouse_and_by_part_of_a_word():
    for choose in (
        lambda me: me.type(DOWN, UP, DOWN, ENTER),
        lambda me: me.click("score sheet"),
        lambda me: me.type("sco", ENTER),
    ):
        me = solo()
        me.type("g")
        choose(me)
        assert "Score sheet" in me.text


def test_the_menu_shows_each_key_and_why_something_cannot_be_done():
    me = solo()
    me.type(".", "take back")
    assert re.search("Take back my last move +z", me.text)
    assert "You have not moved in this hand." in me.text
    sent = len(me.client.lines)
    me.type(ENTER)
    assert (len(me.client.lines), "Find: take back" in me.text) == (sent, True)


def test_the_cursor_stays_on_its_item_while_the_game_moves_on():
    me, (bo, *_) = scenes.with_friends()
    me.choose("player bo")
    bo.answer()
    me.type(ENTER)
    assert ("Nobody is waiting for Bo." in me.text, bo.view["players"][1]["bot"]) == (True, None)


def test_a_host_picks_a_player_and_then_what_to_do_and_esc_goes_back_a_step():
    me, (bo, *_) = scenes.with_friends()
    me.choose("player bo")
    me.type(ESC)
    assert "Player: Bo" in me.text
    me.type(ENTER, "bench", ENTER)
    assert (bo.view["players"][1]["bot"], "Menu" in me.text) == ("casual", False)
    me.choose("give bo")
    assert bo.view["players"][1]["bot"] is None


def test_a_fifth_friend_is_seated_in_the_middle_of_a_game_after_a_question():
    me, (*_, ed) = scenes.with_friends(5)
    me.choose("seat for ed")
    assert ("nobody will win" in " ".join(me.text.replace("│", "").split()), ed.view["seat"]) == (True, None)
    me.type(LEFT, ENTER)
    assert (ed.view["seat"], "Enter: start" in me.text) == (4, True)


def test_removing_someone_asks_first_in_words_too():
    venue = Venue()
    me, bo = Teletype(venue), venue.enter("Bo")
    me.type("create name=k rated=no")
    bo.say("join", table="k")
    assert "Bo cannot come back until this game is over. Type yes" in me.type("remove Bo")
    assert bo.heard("left") == []
    me.type("yes")
    assert bo.last("left")["reason"] == "removed"


def test_an_answer_to_an_old_question_is_checked_again():
    me, (bo, *others) = scenes.with_friends()
    question = table.end.perform(me.session)
    play_out([me.client, bo, *others])
    me.settle()
    with pytest.raises(Failure, match="no game in play"):
        question.go_ahead()


def words_offered(me):
    return {each.word for each in on_screen(ACTIONS, me.session)}


def test_each_person_is_shown_only_what_is_theirs():
    assert not {"away", "say", "pause", "remove", "leaders"} & words_offered(solo())
    home = words_offered(visitor(Venue(host_table="home")))
    assert (not {"devices", "link", "join"} & home, "create" in home) == (True, True)
    assert {"devices", "link", "join"} <= words_offered(visitor(Venue()))
    venue = Venue()
    venue.table(2, rated=False)
    assert not {"remove", "end", "configure", "hint"} & words_offered(
        visitor(venue, "Sam", "kitchen", watch=True)
    )


def test_help_in_words_lists_what_applies_now_and_all_on_request():
    me = Teletype(Venue())
    assert ("create [" in (said := me.type("help")), "scores" in said) == (True, False)
    me.type("create bots=3")
    now = me.type("help").splitlines()
    assert (len(now) < 24, "scores: See the score sheet" in now) == (True, True)
    every_word = {line.split()[0].rstrip(":") for line in me.type("help all").splitlines()}
    assert {each.word.split()[0] for each in ACTIONS if each.only != "screen"} <= every_word


def test_esc_leaves_at_once_only_if_nothing_is_lost():
    me = scenes.watching()
    me.type(ESC)
    me.wait(0.3)
    assert "quiet corner" in me.text
    me.type("n", ESC)
    assert "New table" not in me.text
    me.type("n", "Den", ENTER, ESC)
    assert "will be lost" in me.text


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("leave", "You are not at a table."),
        ("back", "You are not at a table."),
        ("rotate in turn", "Type rotate loser."),
        ("remove", "Type remove NAME."),
        ("hand over Bo", "You are not at a table."),
        ("organise", "You are not at a tournament."),
    ],
)
def test_a_line_that_cannot_be_obeyed_is_told_why(line, answer):
    assert Teletype(Venue()).type(line) == answer + "\n"


def test_a_table_that_cannot_grow_is_not_ended_in_the_attempt():
    me = Teletype(Venue())
    me.type("create teams=yes rated=no", "start")
    assert ("needs an even table" in me.type("grow", "yes"), me.session.table.in_play) == (True, True)


def test_a_link_code_is_not_sent_again_after_a_reconnection():
    me = Teletype(Venue())
    me.lose_connection()
    me.type("link ABCD-EFGH", "leaders")
    me.reconnect()
    assert (me.client.heard("error"), len(me.client.heard("standings"))) == ([], 1)
