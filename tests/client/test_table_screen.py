import pytest

from hearts_client.session.pacing import Stage
from tests.support.terminal import ENTER, ESC, LEFT, RIGHT, solo


def at_a_free_choice(**options):
    """Following suit, with several cards that may be played and some that may not."""
    terminal = solo(**options)

    def there():
        picker = terminal.session.picker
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
    terminal.play_until(lambda: terminal.session.frame.stage is Stage.TRICK_TAKEN)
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
    card = terminal.session.picker.prompt.options[-1]
    match way:
        case "arrows":
            terminal.type(LEFT, ENTER)
        case "typing":
            terminal.type(card.index_mark + card.suit.lower(), ENTER)
        case "mouse":
            terminal.click(card.label)
    assert my_plays(terminal)[-1] == card


def test_a_card_that_cannot_be_played_says_why():
    terminal = at_a_free_choice()
    options, before = terminal.session.picker.prompt.options, my_plays(terminal)
    barred = next(card for card in terminal.view.hand if card not in options)
    assert terminal.cell(barred.label).bg != terminal.cell(options[0].label).bg
    terminal.type(RIGHT, barred)
    assert terminal.session.notice == f"You must follow {options[0].suit.plural}."
    terminal.type(ENTER)
    assert my_plays(terminal) == before


def test_keys_pressed_early_play_nothing():
    terminal = at_a_free_choice()
    terminal.answer()
    played = my_plays(terminal)
    while not terminal.session.picker:
        terminal.type(RIGHT, ENTER, ENTER)
        terminal.wait(0.3)
    assert len(terminal.session.picker.prompt.options) > 1
    terminal.type(ENTER, ENTER)
    assert my_plays(terminal) == played


def seed_with(kind, rules):
    for seed in range(200):
        terminal = solo(seed, rules, speed="instant")
        terminal.play_until(
            lambda t=terminal: t.view.winners or (t.session.picker and t.session.picker.prompt.kind == kind)
        )
        if terminal.session.picker:
            return terminal
    raise AssertionError(f"No game came to a {kind} prompt.")


def test_the_kitty_is_shown_and_buried_with_eighteen_cards_in_hand():
    terminal = seed_with("bury", {"players": 3, "odd_cards": "kitty", "hands": 1})
    assert "Bury 1 card" in terminal.text
    assert [card for card in terminal.view.hand if card.label not in terminal.text] == []
    terminal.type(terminal.view.kitty[0], ENTER)
    assert terminal.view.buried == terminal.view.kitty


def test_the_shooter_chooses_how_the_moon_scores(shooting):
    terminal = solo(rules={"moon": "choose", "passing": "none"}, speed="instant")
    terminal.play_until(lambda: terminal.view.phase == "moon")
    assert "You shot the moon!" in terminal.text
    terminal.click("Subtract 26")
    assert "-26" in terminal.text
    assert "You shoot the moon!" in terminal.text


def test_a_game_ends_in_a_standing_and_a_rematch():
    terminal = solo(rules={"hands": 2}, speed="instant")
    terminal.play_until(lambda: terminal.view.winners)
    assert "Final standing" in terminal.text
    terminal.type("r")
    assert "Hand 1 of 2" in terminal.text


def test_quitting_mid_game_asks_first():
    terminal = solo()
    terminal.type(ESC)
    assert "Quit?" in terminal.text
    terminal.type(ENTER)
    assert not terminal.session.finished
    terminal.type("\x03", "y")
    assert terminal.session.finished


def test_a_small_window_says_so_and_a_resize_is_followed():
    terminal = solo(size=(60, 20))
    assert "needs 80×24" in terminal.text
    terminal.resize(100, 40)
    assert "╭───────╮" in terminal.text
