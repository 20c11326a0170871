"""Practice hands, each on a server of its own, in real processes."""

import re

from tests.support.processes import Pty, hearts


def test_a_newcomer_takes_the_lesson_and_comes_back_to_the_same_cards():
    said = hearts("--plain", "--bot", "casual", input="learn\njc ad ah\n6c\nundo\nleave\nquit\n").stdout
    hands = re.findall(r"Your hand: (.*)", said)
    assert (hands[0], hands[2], "You take back a move." in said) == (hands[-1], hands[3], True)
    assert "guided" not in hearts("history").stdout


def test_opponents_and_rules_are_remembered_and_flags_are_not():
    hearts("--plain", input="new opponents=casual opponent_2=keen players=3\nquit\n")
    assert "5 seats" in hearts("--plain", "--players", 5, input="quit\n").stdout
    said = hearts("--plain", "--new", input="status\nquit\n").stdout
    assert ("3 seats" in said, re.findall(r"Seat \d: \w+ \((\w+)\)", said)) == (
        True,
        ["you", "casual", "keen"],
    )


def test_a_friend_gets_the_cards_of_a_shared_hand_and_the_same_replies():
    with Pty("--bot", "casual", "--rule", "hands=1", "--players", 6, "--speed", "instant") as pty:
        pty.play_to_the_end()
        pty.type("d")
        pty.wait_for("hearts deal")
    *_, code = hearts("deal", "--hand", 1, "--share").stdout.split()
    first = re.search(r"holds (.*)", hearts("replay", "--plain").stdout)[1]
    assert f"Your hand: {first}" in hearts("deal", code.lower(), input="quit\n").stdout
    with Pty("deal", code, "--speed", "instant") as pty:
        pty.play_until("In your seat")
        pty.wait_for("expert scores")
    assert "not a deal's code" in hearts("deal", code[1:]).stderr


def test_the_full_screen_goes_to_a_practice_hand_and_back():
    with Pty("--bot", "casual") as pty:
        pty.wait_for("Press i")
        pty.type("i\r")
        pty.wait_for("A guided hand", "Take as few")
        pty.type("\x1b")
        pty.wait_for("Hand 1, to 100")


def test_one_practice_hand_gives_way_to_the_next_and_then_to_the_game():
    said = hearts("--plain", "--bot", "casual", input="learn\ndeal\nback\npuzzle\nhint\nleave\nquit\n").stdout
    steps = (
        "A guided hand",
        "Deal of 2",
        "back at your table",
        "Stop the moon",
        "answer to be shown, or",
        "Table Hearts",
    )
    assert re.search(".*".join(steps), said, re.S)


def test_other_rules_ask_before_they_give_up_a_game_and_then_it_is_a_forfeit():
    quick = ("--speed", "instant", "--name", "Ada")
    with Pty(*quick, "--bot", "random", "--rated") as me:
        me.play_until("next hand")
    for answer in "ny":
        with Pty(*quick, "--preset", "omnibus") as me:
            while "in hand 2. Give it up, as a last place," not in me.text:
                me.read()
            assert "has no rating" in hearts("stats", "Ada").stdout
            me.type(f"{answer}\r")
            me.wait_for("J♦ -10" if answer == "y" else "left unfinished")
    assert "over the last 1 rated game" in hearts("stats", "Ada").stdout


def test_the_same_opponents_continue_a_game_and_others_start_afresh():
    commands = ("--bot casual --players 5", "--bot casual", "--bot casual --bot random")
    runs = [hearts(*command.split(), input="") for command in commands]
    assert ["left unfinished" in run.stdout for run in runs] == [False, True, False]
    assert ["given up" in run.stderr for run in runs] == [False, False, True]


def test_a_host_who_kept_a_game_is_asked_again_next_time():
    host = ("host", "--bind", "127.0.0.1", "--port", 0, "--speed", "instant")
    with Pty(*host, "--clock", 0, *["--bot", "random"] * 3) as me:
        me.play_until("next hand")
    for _ in range(2):
        with Pty(*host, "--preset", "spot") as me:
            me.child.expect("Give it up")
            me.type("n\r")
            me.wait_for("Hand 2, to 100")


def test_a_game_alone_has_no_tournaments():
    assert "has no tournaments" in hearts(input="tournament name=cup\n").stdout
    assert len(set(re.findall("Your hand.*", hearts(input="new\n").stdout))) == 2
