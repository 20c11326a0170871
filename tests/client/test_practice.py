"""Playing alone and getting better: setting up, undo, warnings, the lesson, retries, puzzles and progress."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import orjson
import pytest
from attrs import evolve

from hearts_client.actions.game import claim
from hearts_client.coach import review
from hearts_client.coach.dangers import blunder_warning
from hearts_client.coach.lesson import CLOSING, LESSON, note_on
from hearts_client.coach.notebook import (
    THEMES,
    Attempt,
    GameResult,
    Notebook,
    Notes,
    StudiedHand,
    book,
    losses_by_area,
    losses_over_time,
    progress_in_words,
    suggested_level,
)
from hearts_client.coach.study import set_puzzle
from hearts_client.history.replay import Replay
from hearts_client.sdk import QUEEN_OF_SPADES
from hearts_client.session.practice import PracticeState, PuzzleAttempt
from hearts_client.session.preferences import Preferences
from hearts_protocol.errors import Failure
from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import Rules
from hearts_protocol.wire.commands import Made
from tests.client.test_coach_claims import Case, games, seat_on_turn
from tests.support import scenes
from tests.support.positions import play, random_step, rigged_deal, rigged_dealer
from tests.support.teletype import Teletype
from tests.support.terminal import DOWN, ENTER, ESC, LEFT, TAB, practice, solo, visitor
from tests.support.venue import Venue, play_out, play_until


@pytest.fixture
def notebook(tmp_path):
    return Notebook(tmp_path / "notebook.json")


def test_opponents_are_chosen_one_by_one_and_remembered_with_the_rules(tmp_path):
    me = solo(file=tmp_path / "preferences.json")
    me.type("e", DOWN, DOWN, LEFT, DOWN, DOWN, DOWN, DOWN, LEFT, ENTER)
    saved = Preferences.load(tmp_path / "preferences.json")
    assert [each.bot for each in me.view.players[1:]] == saved.opponents == ["casual", "random"]
    assert saved.rules == {"players": 3}


def test_a_game_that_has_begun_is_given_up_only_after_a_question():
    me = solo()
    me.answer()
    me.type("e", ENTER)
    assert ("left unfinished" in me.text, me.table.latest.setup.game) == (True, 1)


@pytest.mark.parametrize("saved", [{"rules": {"players": 9}}, {"rules": 4}, {"opponents": [3]}])
def test_a_remembered_choice_that_is_wrong_names_its_file(tmp_path, saved):
    (tmp_path / "p.json").write_bytes(orjson.dumps(saved))
    with pytest.raises(Failure, match=r"p\.json"):
        Preferences.load(tmp_path / "p.json")


def test_undo_shows_at_once_and_autoplay_does_not_make_the_move_again():
    me = practice(LESSON, autoplay_forced=True)
    me.catch_up()
    me.type(*"jcadah", ENTER)
    me.wait_until(lambda: me.picker)
    held = me.view.hand
    me.wait_until(lambda: me.picker is None)
    me.type("z" + ENTER)
    me.wait(10)
    assert (me.view.hand, me.picker.automatic) == (held, False)


def test_each_warning_of_a_blunder_is_true_and_rare():
    warned, cards = set(), 0
    for game in games():
        seen = seat_on_turn(game)
        for card in seen.options if seen.prompt.kind == "play" and len(seen.hand) < 6 else ():
            cards += 1
            if words := blunder_warning(seen, card):
                case, better = Case(game, (card,)), next(c for c in seen.options if f" {c.label}" in words)
                warned.add((words[:14], seen.view, card))
                assert (case.wins(), QUEEN_OF_SPADES in (*case.table, card)) == ({True}, True)
                assert "duck" not in words or case.wins(better) == {False}
    assert {words for words, *_ in warned} == {"That takes the", "That takes you"}
    assert len(warned) < cards / 50


def test_the_card_that_completes_a_moon_is_warned_of():
    rules, kept = Rules(passing="none"), ("5D", "2S", "2H", "3S", "4D", "9D")
    hands = "4C 5C 6C 7C 8C 9C TC JC QC KC AC 5D 2S", "2C 3C 2H 3H 4H 5H 6H 7H 3S 4S 5S 6S 7S"
    game = engine.deal(
        engine.Game(rules), rigged_deal(rules, *hands, "8H 9H TH JH QH KH AH QS 8S 9S TS JS KS")
    )[0]
    while len(game.hands[0]) > 2 or game.turn != (0,):
        spare = [card for card in engine.decision(game, game.turn[0]).options if card not in kept]
        game = play(game, max(spare, key=lambda card: (card in rules.penalties, card.suit == "C", card.rank)))
    seen = seat_on_turn(play(game, f"5D 2H {game.hands[2][0]}"))
    assert [blunder_warning(seen, card) for card in seen.options] == [
        "That completes the moon, and the 9♦ would stop it.",
        "",
    ]


@pytest.fixture
def facing_the_queen(monkeypatch):
    """After the first trick, Ada is last to play on the queen, with the ace and the four."""
    hands = "3C AS 4S 2H 3H 4H 2D 3D 4D 5D 4C 5C 6C", "AC 2S AH KH QH JH TH 9H 8H 7H 6H 5H AD", "2C 3S"
    rules = Rules(passing="none")
    deal = rigged_deal(rules, hands[0], hands[1], hands[2] + " 5S 6S 7S 8S 9S TS JS KS 7C 8C 9C", "QS")
    moves = [
        {"seat": s, "choice": [c]}
        for s, c in zip([2, 3, 0, 1, 1, 2, 3], ["2C", "TC", "3C", "AC", "2S", "3S", "QS"], strict=True)
    ]
    return {
        "rules": {"passing": "none"},
        "bots": ["casual"] * 3,
        "deal": {"hands": deal.hands, "moves": moves},
    }


@pytest.mark.parametrize("asked", [True, False])
def test_a_blunder_is_played_only_after_a_question_if_that_is_asked_for(facing_the_queen, asked):
    me = Teletype(Venue(), warn_of_blunders=asked)
    me.client.say("create", **facing_the_queen)
    me.type()
    said = me.type("as")
    assert ("That takes the queen, and the 4 of spades would duck. Play it anyway?" in said) == asked
    assert "You take the trick: 13 points" in (me.type("yes") if asked else said)


def test_a_pupil_who_takes_the_advice_plays_every_topic_and_stops_a_moon():
    me, topics = practice(LESSON, speed="instant"), []
    while not me.table.at_the_end:
        me.catch_up()
        note = me.session.practice.lesson_note(me.table)
        assert note.topic in me.text
        topics.append(note.topic)
        me.type(*"".join(note.advised).lower(), ENTER)
    assert {"Passing", "Following suit", "The queen", "Breaking hearts", "The moon"} <= set(topics)
    assert (me.view.sheet[0].moon, me.view.totals[0], "That is all there is" in me.text) == (None, 6, True)


def test_the_lesson_has_a_legal_word_for_whatever_is_played():
    for chance in map(Random, range(30)):
        game = engine.deal(engine.Game(LESSON.rules), LESSON.cards)[0]
        while game.turn:
            seen = seat_on_turn(game)
            assert seen.allows((note := note_on(seen)).advised)
            assert len(note.text) < 170
            game = random_step(game, chance)


def test_the_lessons_last_words_are_whole_sentences_in_a_small_window():
    me = practice(LESSON, speed="instant", size=(40, 20))
    me.play_until(lambda: me.table.at_the_end)
    shown = " ".join(me.text.replace("│", "").split())
    ends = [each for each in CLOSING if " ".join(each.split()[-2:]) in shown]
    assert ends
    assert [each for each in ends if each not in shown] == []


@pytest.mark.parametrize("key", ["h", ENTER])
def test_a_key_that_is_refused_leaves_the_lesson_on_the_screen(key):
    me = practice(LESSON, speed="instant")
    me.type(*"6cjcad", ENTER)
    me.catch_up()
    me.type(key)
    assert me.session.notices.reply
    assert f"{note_on(me.table.position).topic}: " in me.text


def test_a_claim_that_may_cost_more_than_playing_on_is_not_urged_and_asks_first():
    me = practice(LESSON, speed="instant")
    for cards in ("6cjcad", "5s", "3s", "qs", "4s", "9h"):
        me.catch_up()
        me.type(*cards, ENTER)
    assert (not claim.why_not(me.session), "The rest are yours" in me.text) == (True, False)
    me.type("x")
    assert "The tricks that are left have 12 points." in me.text


def test_there_is_no_practice_while_a_clock_runs():
    me = visitor(Venue(turn_seconds=30), practice=PracticeState(is_offered=True))
    me.client.say("create", bots=["casual"] * 3)
    with pytest.raises(Failure, match="will not wait"):
        me.session.practise(LESSON)


def test_a_review_is_not_of_whoever_had_the_seat_before():
    venue = Venue()
    ada, bo = venue.enter(), venue.enter("Bo")
    ada.say("create", table="k", rules={"hands": 3}, bots=["casual"] * 2, latecomers=True)
    bo.say("join", table="k")
    play_until([ada, bo], lambda: ada.view["hand_number"] == 2)
    bo.say("leave")
    (cy := venue.enter("Cy")).say("join", table="k", seat=1)
    play_out([ada, cy])
    replay = Replay(b"\n".join(map(orjson.dumps, cy.say("replay", game=1)[0]["lines"])))
    assert review.Review(replay, 1).hands == [3]


def test_a_mistyped_code_stays_to_be_mended():
    me = solo()
    me.choose("friend's deal")
    me.type("abc", ENTER)
    assert ("not a deal's code" in me.text, "number: abc" in me.text) == (True, True)


def test_the_first_screen_offers_the_lesson_and_no_more():
    me = solo()
    assert ("Press i for one guided hand" in me.text, "uzzle" in me.text) == (True, False)
    hand = me.view.hand
    me.type("i", ENTER)
    assert "Take as few points" in me.text
    me.type(ESC)
    me.wait(1)
    assert (me.view.hand, me.session.practice.wanted) == (hand, None)


def test_a_mistake_is_tried_before_its_answer_is_shown_and_can_be_played_on_from():
    me = scenes.retry()
    slip = me.session.coach.review.slips[0]
    assert "points better" not in me.text
    me.type(*"".join(slip.better).lower(), ENTER)
    assert ("Yes!" in me.text, "points better" in me.text) == (True, True)
    total = me.view.totals[0]
    me.type(TAB)
    me.catch_up()
    assert (me.window.session.practice.hand.first_time, me.view.hand) == (("Ada", total), slip.position.hand)


def test_a_hand_can_be_taken_up_in_the_middle_of_a_later_trick():
    game, moves = engine.deal(engine.Game(LESSON.rules), LESSON.cards)[0], []
    while len(game.tricks) < 2 or game.tricks[-1].winner is not None or game.turn != (0,):
        asked = engine.decision(game, seat := game.turn[0])
        moves.append(Made(seat, asked.options[-asked.count :]))
        game = engine.move(game, seat, moves[-1].choice)[0]
    me = practice(evolve(LESSON, moves=tuple(moves), guided=False))
    me.wait_until(lambda: "Your turn" in me.text)
    assert me.view.tricks == game.tricks


def test_the_book_has_every_theme_and_its_answers_hold_on_fresh_deals():
    assert {each.theme for each in book()} == set(THEMES) - {""}
    assert len({each.id for each in book()}) == len(book()) == 72
    for each in [each for each in book() if each.theme in ("stop", "queen")][:2]:
        assert set_puzzle(each.position, each.given, "test").answers == each.answers


def test_a_failed_puzzle_comes_back_until_it_is_solved(notebook):
    def attempt(solve):
        exercise = PuzzleAttempt(Preferences(), notebook)
        exercise.answer(*exercise.best[:solve])
        assert exercise.verdict.startswith("Yes") == solve
        return exercise.view

    first, *others = attempt(False), attempt(True), attempt(True), attempt(True)
    assert (attempt(True), len({first, *others})) == (first, 4)
    assert first not in [attempt(True) for _ in range(10)]


def test_every_puzzle_can_be_solved_at_the_keyboard(notebook):
    me = solo(notebook=notebook)
    me.choose("puzzle")
    for puzzle in book()[:6]:
        me.type(*puzzle.answers[0].lower(), ENTER)
        assert "Yes!" in me.text
        me.type(ENTER)
    me.type(ESC)
    me.choose("progress")
    assert "Puzzles: 6 solved" in me.text


def test_each_hand_is_studied_once_and_a_costly_mistake_becomes_a_puzzle(notebook, monkeypatch):
    monkeypatch.setattr(review, "judge", scenes.judge_once)
    me = solo(4, {"hands": 1, "players": 6}, notebook=notebook)
    me.play_until(lambda: me.table.at_the_end)
    me.type("v", ESC, "v")
    notes, slips = notebook.read(), me.session.coach.review.every_slip
    assert [sum(each.lost.values()) for each in notes.hands] == [
        pytest.approx(sum(s.gain for s in slips), abs=0.3)
    ]
    assert notes.next_puzzle().view in [each.position.view for each in slips]


@pytest.mark.parametrize("help", ["none", "hint", "undo"])
def test_a_hand_with_a_hint_or_an_undo_is_left_out_of_progress(notebook, monkeypatch, help):
    monkeypatch.setattr(review, "judge", lambda *_: None)
    me = solo(3, {"hands": 1, "players": 6}, notebook=notebook)
    if help == "hint":
        me.type("h", ESC)
    elif help == "undo":
        me.play_until(lambda: me.table.has_moved and me.table.position)
        me.type("z" + ENTER)
    me.play_until(lambda: me.table.at_the_end)
    notes = notebook.read()
    assert (len(notes.hands), "Nothing yet" in progress_in_words(notes)[0]) == (1, help != "none")


def test_progress_is_not_kept_for_someone_who_has_switched_it_off(notebook, monkeypatch):
    monkeypatch.setattr(review, "judge", scenes.judge_once)
    me = solo(3, {"hands": 1, "players": 6}, notebook=notebook, track_progress=False)
    me.play_until(lambda: me.table.at_the_end)
    me.type("v")
    assert not notebook.file.exists()


@pytest.mark.parametrize(("fall", "words"), [(0, "too close to tell"), (3, "clearly more")])
def test_progress_claims_only_a_change_that_is_clear(fall, words):
    notes = Notes(hands=[StudiedHand(n, "", {"moons": 4 + n % 5 - fall * (n >= 50)}) for n in range(100)])
    assert words in progress_in_words(notes)[1]
    assert dict(losses_by_area(notes))["moons"] == losses_over_time(notes)[-1] == 6 - fall


@pytest.mark.parametrize(
    ("level", "games", "advice"),
    [
        ("casual", "WWlW", "keen."),
        ("strong", "LLL", "keen."),
        ("strong", "WWLL", ""),
        ("expert", "WWWW", ""),
        ("casual", "LLLL", ""),
    ],
)
def test_a_level_is_suggested_from_results(level, games, advice):
    notes = Notes(results=[GameResult(n, level, each == "W", each == "L") for n, each in enumerate(games)])
    assert suggested_level(notes).rpartition(" ")[2] == advice


def test_the_suggestion_is_shown_after_a_game(notebook, monkeypatch):
    monkeypatch.setattr(review, "judge", lambda *_: None)
    with notebook.changing() as notes:
        notes.results = [GameResult(n, "casual", True, False) for n in range(2)]
    me = solo(
        dealer=rigged_dealer(), rules={"hands": 2, "passing": "none"}, notebook=notebook, speed="instant"
    )
    me.play_until(lambda: me.table.at_the_end)
    assert "You have won 3 of your last 3 against casual. Try keen." in me.text


@pytest.mark.parametrize("text", ["{", "[]", '{"hands": 3}', '{"version": 2}'])
def test_a_notebook_that_cannot_be_read_is_named_and_left_alone(notebook, text):
    notebook.file.write_text(text)
    with pytest.raises(Failure, match=r"notebook\.json"), notebook.changing():
        pass
    assert notebook.file.read_text() == text


def test_two_clients_that_write_the_notebook_lose_nothing(tmp_path):
    def attempt(number):
        with Notebook(tmp_path / "notebook.json").changing() as notes:
            notes.attempts.append(Attempt(number, True))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(attempt, range(24)))
    assert sorted(each.puzzle for each in Notebook(tmp_path / "notebook.json").read().attempts) == [
        *range(24)
    ]
