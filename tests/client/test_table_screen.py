import pytest

from hearts_client.session.pacing import FrameKind
from hearts_client.tui.screen import Question
from hearts_protocol.game.tricks import open_trick
from tests.support import scenes
from tests.support.terminal import ENTER, ESC, LEFT, RIGHT, solo, visitor
from tests.support.venue import Venue


def at_a_free_choice(**options):
    """Following suit, with several cards that may be played and some that may not."""
    terminal = solo(**options)

    def there():
        picker = terminal.picker
        return (
            picker
            and picker.prompt.kind == "play"
            and 1 < len(picker.prompt.options) < len(terminal.view.hand)
        )

    terminal.play_until(there)
    return terminal


def my_plays(terminal):
    events = [event for update in terminal.client.heard("update") for event in update["events"]]
    return [event["card"] for event in events if event["type"] == "played" and event["seat"] == 0]


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_the_hand_the_seats_and_the_state_of_play_fit_80_by_24(players):
    terminal = solo(rules={"players": players, "jack_of_diamonds": -10})
    text = terminal.text
    for words in ("Hand 1, to 100", "pass left", "♥ unbroken", "Q♠ to come", "J♦ -10", "► Ada"):
        assert words in text
    assert [card for card in terminal.view.hand if card.label not in text] == []
    assert text.count("total 0") == players


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_a_taken_trick_stays_with_every_card_and_its_winner(players):
    terminal = solo(rules={"players": players})
    terminal.play_until(lambda: terminal.table.frame.kind is FrameKind.TRICK_TAKEN)
    terminal.wait(1)
    text = terminal.text
    assert "the trick" in text
    assert [card for card in terminal.view.tricks[0].cards if card.label not in text] == []


def test_a_pass_can_be_changed_until_it_is_confirmed():
    terminal = solo()
    a, b, c, d = terminal.view.hand[:4]
    terminal.type(a.lower(), b.lower(), c.lower(), d.lower())
    assert "3 cards already" in terminal.text
    terminal.type(b, d)
    assert f"Pass {a.label} {c.label} {d.label}" in terminal.text
    assert terminal.view.passed == ()
    terminal.type(ENTER)
    assert terminal.view.passed == (a, c, d)
    assert terminal.text.count("new") == 3


@pytest.mark.parametrize("way", ["arrows", "typing", "mouse"])
def test_a_card_is_played_by_arrows_typing_or_mouse(way):
    terminal = at_a_free_choice()
    card = terminal.picker.prompt.options[-1]
    match way:
        case "arrows":
            terminal.type(LEFT, ENTER)
        case "typing":
            terminal.type(card.index_mark + card.suit.lower(), ENTER)
        case "mouse":
            terminal.click(card.label)
    assert my_plays(terminal)[-1] == card


def test_an_enter_after_each_typed_card_of_a_pass_does_no_harm():
    terminal = solo()
    cards = terminal.view.hand[:3]
    terminal.type(*(card + ENTER for card in cards))
    assert terminal.view.passed == cards


def test_a_card_that_cannot_be_played_says_why():
    terminal = at_a_free_choice()
    options, before = terminal.picker.prompt.options, my_plays(terminal)
    barred = next(card for card in terminal.view.hand if card not in options)
    assert terminal.cell(barred.label).bg != terminal.cell(options[0].label).bg
    terminal.type(RIGHT, barred)
    assert terminal.session.notices.reply == f"You must follow {options[0].suit.plural}."
    terminal.type(ENTER)
    assert my_plays(terminal) == before


def test_keys_pressed_early_play_nothing():
    terminal = at_a_free_choice()
    terminal.answer()
    played = my_plays(terminal)
    while not terminal.picker:
        terminal.type(RIGHT, ENTER, ENTER)
        terminal.wait(0.3)
    assert len(terminal.picker.prompt.options) > 1
    terminal.type(ENTER, ENTER)
    assert my_plays(terminal) == played


def test_the_kitty_is_shown_and_buried_from_the_largest_hand():
    terminal = scenes.burying()
    assert [card for card in terminal.view.hand if card.label not in terminal.text] == []
    terminal.type("qs", ENTER)
    assert terminal.view.buried == ("QS",)


def test_the_shooter_chooses_how_the_moon_scores():
    terminal = scenes.moon_choice()
    terminal.click("Subtract 26")
    assert terminal.view.totals == (-26, 0, 0, 0)


def test_a_game_ends_in_a_standing_and_a_rematch():
    terminal = solo(rules={"hands": 2}, speed="instant")
    terminal.play_until(lambda: terminal.view.winners)
    assert "Final standing" in terminal.text
    terminal.type("r", ENTER)
    assert "Hand 1 of 2" in terminal.text


def test_quitting_mid_game_asks_first():
    terminal = solo()
    terminal.type(ESC)
    assert "Quit?" in terminal.text
    terminal.type(ENTER)
    assert not terminal.session.finished
    terminal.type("\x03", "y", ENTER)
    assert terminal.session.finished


def test_a_small_window_says_so_and_a_resize_is_followed():
    terminal = solo(size=(60, 19))
    assert "needs 40×20 or 80×15" in terminal.text
    terminal.resize(100, 40)
    assert "╭───────╮" in terminal.text


@pytest.mark.parametrize(("speed", "seconds"), [("slow", 0.96), ("normal", 0.6), ("fast", 0.3)])
def test_the_others_cards_arrive_one_at_a_time_at_the_chosen_speed(speed, seconds):
    terminal = solo(speed=speed)
    terminal.play_until(lambda: open_trick(terminal.view.tricks) and terminal.view.turn != (0,))
    before = terminal.view.tricks
    terminal.wait(seconds - 0.01)
    assert terminal.view.tricks == before
    terminal.wait(0.02)
    assert len(terminal.view.tricks[-1].cards) == len(before[-1].cards) + 1


def test_an_idle_client_has_nothing_to_wake_for():
    terminal = solo()
    terminal.catch_up()
    assert terminal.session.next_tick == float("inf")


def with_company(**preferences):
    venue = Venue(1)
    bo = venue.enter("Bo")
    bo.say("create", table="k", bots=["casual"] * 2, rules={"passing": "none", "hands": 2})
    return visitor(venue, table="k", **preferences), bo


def play_with(me, bo, done):
    while not done():
        if me.session.next_tick < float("inf"):
            me.wait(max(0, me.session.next_tick - me.now))
        elif bo.prompt:
            bo.answer()
        else:
            me.answer()


def test_a_forced_card_is_autoplayed_after_a_pause_that_no_speed_shortens():
    me, bo = with_company(autoplay_forced=True, speed="instant")
    play_with(me, bo, lambda: me.picker and me.picker.automatic)
    (card,) = me.picker.prompt.options
    me.wait(0.79)
    assert "Playing for you" in me.text
    me.wait(2.8)
    assert card not in me.table.latest.view.hand


def test_the_rest_of_a_hand_is_autoplayed_only_once_every_point_is_taken():
    terminal, automatic = solo(rules={"hands": 3}, autoplay_rest=True, speed="fast"), 0
    while not terminal.view.winners:
        terminal.play_until(lambda: terminal.view.winners or (terminal.picker and not terminal.picker.marks))
        if picker := terminal.picker:
            assert picker.automatic == (sum(terminal.view.points) == 26)
            automatic += picker.automatic
            terminal.wait(0.15) if picker.automatic else terminal.type(LEFT, ENTER)  # Hearts go first.
            assert terminal.picker is not picker
    assert automatic


@pytest.mark.parametrize("bell", [True, False])
def test_the_bell_rings_once_a_turn_in_company(bell):
    me, bo = with_company(bell=bell)
    play_with(me, bo, lambda: me.picker and len(me.view.hand) == 11)
    me.type(RIGHT, RIGHT)
    assert me.glass.written.count("\a") == 3 * bell


def test_a_summary_does_not_keep_other_people_waiting_for_long():
    me, bo = with_company()
    play_with(me, bo, lambda: me.table.frame.kind is FrameKind.SUMMARY)
    me.wait(10)
    assert "Hand 2 of 2" in me.text


def test_help_has_this_tables_rules_the_terms_and_tips():
    terminal = solo(rules={"preset": "omnibus"})
    terminal.type("?")
    for words in ("the J♦ is -10", "Breaking hearts", "Empty a suit early"):
        assert words in " ".join(terminal.text.replace("│", "").split())
        terminal.type(RIGHT)
    terminal.type(ESC)
    assert "Choose 3 cards" in terminal.text


def test_the_keys_at_the_foot_can_be_clicked():
    terminal = solo()
    terminal.click("s scores")
    assert "Score sheet" in terminal.text


def test_a_double_click_plays_one_card():
    terminal = at_a_free_choice(speed="instant")
    before, (x, y) = len(my_plays(terminal)), terminal.find(terminal.picker.prompt.options[0].label)
    for _ in range(6):
        assert terminal.text
        terminal.type(f"\x1b[<0;{x + 1};{y + 1}M")
        terminal.wait(0.15)
    assert len(my_plays(terminal)) == before + 1


@pytest.mark.parametrize("typo", ["9x", "11c", "1s"])
def test_a_mistyped_card_plays_nothing_and_enter_keeps_the_reason(typo):
    terminal = at_a_free_choice()
    before = my_plays(terminal)
    terminal.type(RIGHT, typo, ENTER)
    assert my_plays(terminal) == before
    assert "not a card" in terminal.text


def test_ctrl_c_does_not_wait_for_a_second_key_while_text_is_selected():
    terminal = at_a_free_choice()
    terminal.display._window.stack.ask(Question("Say", print, 20))
    terminal.display.refresh()
    assert "Say" in terminal.text
    terminal.type("hi", "\x1b[1;2D", "\x03")
    assert "Quit" in terminal.text


def test_a_window_that_is_too_small_still_asks_before_quitting():
    terminal = solo(size=(60, 19))
    terminal.type("\x03")
    assert ("Ctrl-C again" in " ".join(terminal.text.split()), terminal.session.finished) == (True, False)


def test_the_turn_clock_counts_down_and_a_timeout_is_told():
    venue = Venue(turn_seconds=65)
    venue.enter("Bo").say("create", table="k", bots=["casual"] * 2)
    me = visitor(venue, table="k")
    assert " 1:05 " in me.text
    me.wait(me.session.next_tick)
    assert " 1:04 " in me.text
    me.wait(64)
    assert "You are out of time, so a bot moves." in [line.text for line in me.session.log.story]
    assert len(me.view.passed) == 3


def test_a_solo_game_can_be_given_up_for_a_new_one():
    terminal = solo()
    hand = terminal.view.hand
    terminal.type("n", "y", ENTER)
    assert terminal.view.hand != hand
