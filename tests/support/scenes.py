"""Every screen, reached by real play. The screen tests check them, and `tests.pictures` draws them."""

import os
import tempfile
from datetime import date
from functools import partial
from pathlib import Path

import pytest

from hearts_client.coach import review as coach_review
from hearts_client.coach.lesson import LESSON
from hearts_client.coach.notebook import Notebook, StudiedHand
from hearts_client.history.deals import deal_of_the_day
from hearts_client.history.replay import Replay
from hearts_client.session.pacing import Stage
from hearts_client.text.invitation import Invitation
from hearts_client.tui.screens.replay import ReplayScreen
from hearts_protocol.wire.address import Address
from hearts_server.core import router
from hearts_server.rating import outcomes
from tests.support.cup import Cup
from tests.support.positions import rigged_deal
from tests.support.terminal import DOWN, ENTER, ESC, RIGHT, practice, solo, visitor
from tests.support.venue import Venue, play_out

SCENES, _JUDGED = {}, {}


def scene(*words):
    """The words are on that screen in every theme and character set."""

    def register(reach):
        SCENES[reach.__name__] = reach, words
        return reach

    return register


def busy_venue():
    venue = Venue(name="The attic")
    venue.table(2, "kitchen", preset="omnibus")
    venue.enter("Zoë").say("create", table="quiet corner", rules={"players": 5, "preset": "kitty"})
    venue.enter("Lee").say("create", table="drop in", bots=["casual"] * 3, latecomers=True)
    return venue


def mid_trick(terminal):
    players = terminal.view.rules.players

    def there():
        view, picker = terminal.view, terminal.picker
        nearly_full = view.tricks and len(view.tricks[-1].cards) == players - 1
        return (
            picker
            and nearly_full
            and len(view.tricks) > 2
            and 1 < len(picker.prompt.options) < len(view.hand)
        )

    terminal.play_until(there)
    terminal.type(RIGHT)
    return terminal


@scene("no tables yet", "new table")
def empty_lobby(**terminal):
    return visitor(Venue(name="The attic"), **terminal)


@scene("quiet corner", "4 seats free", "playing hand 1", "seat on offer", "Anyone for five?")
def lobby(**terminal):
    venue = busy_venue()
    me = visitor(venue, "Sam", **terminal)
    venue.enter("Kit").say("say", text="Anyone for five?")
    return me


@scene("New table", "Preset", "omnibus")
def new_table(**terminal):
    me = lobby(**terminal)
    me.type("n", DOWN, RIGHT, RIGHT, RIGHT)
    return me


@scene("Friends join with the code", "The others type", "start with casual bots", "empty")
def waiting_room(**terminal):
    me = visitor(busy_venue(), "Sam", **terminal)
    me.session.invitation = Invitation(Address("127.0.0.1"), ["192.168.1.20", "172.17.0.1"], 2222)
    me.type("n", DOWN, DOWN, RIGHT, RIGHT, DOWN, RIGHT, DOWN, DOWN, RIGHT, ENTER)
    friend = me.venue.enter("Kit")
    friend.say("join", table=me.sitting.latest.setup.code)
    friend.say("say", text="Two more on the way")
    return me


@scene("Choose 3 cards to pass left", "done", "New to Hearts?")
def passing(**terminal):
    me = solo(1, {"players": 3}, **terminal)
    me.type(RIGHT, ENTER, RIGHT, RIGHT, RIGHT)
    return me


@scene("passed you", "new")
def received(**terminal):
    me = solo(1, **terminal)
    me.answer()
    return me


@scene("Your turn. You must follow")
def four_seats(**terminal):
    return mid_trick(solo(9, **terminal))


@scene("Your turn", "Finch")
def five_seats(**terminal):
    return mid_trick(solo(2, {"players": 5, "preset": "omnibus"}, **terminal))


@scene("the trick", "Lynx")
def six_seats(**terminal):
    me = solo(1, {"players": 6}, **terminal)
    me.play_until(lambda: me.sitting.frame.stage is Stage.TRICK_TAKEN and any(me.view.points))
    return me


@scene("Say:", "on my way", "Who has the queen?")
def chatting(**terminal):
    venue = Venue(3)
    bo = venue.enter("Bo")
    bo.say("create", table="kitchen", bots=["casual"] * 2)
    me = visitor(venue, table="kitchen", **terminal)
    bo.say("say", text="Who has the queen?")
    me.type("c", "on my way")
    return me


@scene("You are watching", "take a bot's seat")
def watching(**terminal):
    return visitor(busy_venue(), "Sam", "drop in", watch=True, **terminal)


@scene("You won the kitty. Bury 1 card", "new")
def burying(**terminal):
    with pytest.MonkeyPatch.context() as patch:
        hand = "AC 2D 3D 4D 5D 6D 7D TD 2H 3H 4H 5H TH 2S 3S 4S TS"
        patch.setattr(router, "shuffle_and_deal", lambda rules, _: rigged_deal(rules, hand, kitty="QS"))
        me = solo(rules={"players": 3, "odd_cards": "kitty", "passing": "none"}, **terminal)
    me.play_until(lambda: me.picker and me.picker.prompt.kind == "bury")
    return me


@scene("Add 26 to the others", "Subtract 26 from yours")
def moon_choice(**terminal):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(router, "shuffle_and_deal", lambda rules, _: rigged_deal(rules))  # Every club is ours.
        me = solo(rules={"moon": "choose", "passing": "none"}, **terminal)
    me.play_until(lambda: me.picker and me.picker.prompt.kind == "moon")
    me.type(RIGHT)
    return me


@scene("You shoot the moon!")
def moon(**terminal):
    me = moon_choice(**terminal)
    me.type(ENTER)
    return me


@scene("Hand 1", "+26", "next hand")
def hand_summary(**terminal):
    me = moon(**terminal)
    me.catch_up()
    return me


@scene("Final standing", "rematch")
def final_standing(**terminal):
    me = solo(4, {"hands": 2}, **terminal)
    me.play_until(lambda: me.sitting.at_the_end)
    return me


@scene("Score sheet", "total", "Badger")
def score_sheet(**terminal):
    me = final_standing(**terminal)
    me.type("s")
    return me


@scene("Last trick", "the trick")
def last_trick(**terminal):
    me = six_seats(**terminal)
    me.type("l")
    return me


@scene("How to play", "Take as few points as you can")
def help(**terminal):
    me = solo(**terminal)
    me.type("?")
    return me


@scene("Options", "Autoplay forced")
def options(**terminal):
    me = solo(**terminal)
    me.type("o")
    return me


@scene("Quit?", "Stay")
def quitting(**terminal):
    me = solo(**terminal)
    me.type(ESC)
    return me


def finished_venue():
    venue = Venue(name="The attic")
    play_out(venue.table(2, hands=2, players=3, odd_cards="kitty"))
    return venue


@scene("Everyone, all time", "casual (house)", "queens", "House bots: random")
def leaderboard(**terminal):
    me = visitor(finished_venue(), "Sam", **terminal)
    me.type("b", "w", "w")
    return me


@scene("Ada is rated", "over the last 3 rated games", "Against casual: 3 games")
def profile(**terminal):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(outcomes, "_LEAST_HANDS", 1)
        (venue := Venue(name="The attic")).regular(games=3)
    me = visitor(venue, "Sam", **terminal)
    me.type("b", ENTER)
    return me


@scene("Your devices", "You are Ada", "this one", "get a code")
def devices(**terminal):
    me = visitor(Venue(name="The attic"), **terminal)
    me.type("d")
    return me


@scene("step 8 of", "t turn")
def replay(**terminal):
    venue = finished_venue()
    me = visitor(
        venue, away=partial(ReplayScreen, Replay(venue.store.archive.record(1, None)[0])), **terminal
    )
    me.type(DOWN, RIGHT)
    return me


@scene("partner", "partners")
def partners(**terminal):
    return mid_trick(
        solo(1, {"players": 6, "preset": "partners", "scoring": "spot", "target": 900}, **terminal)
    )


@scene("Ada & Heron", "Otter & Badger")
def partners_standing(**terminal):
    me = solo(4, {"hands": 1, "preset": "partners"}, **terminal)
    me.play_until(lambda: me.sitting.at_the_end)
    return me


@scene("Ada&Heron", "Otter&Badger")
def partners_sheet(**terminal):
    me = partners_standing(**terminal)
    me.type("s")
    return me


@scene("Hint", "Expected points")
def hint(**terminal):
    me = four_seats(**terminal)
    me.type("h")
    return me


@scene("void in", "out ")
def tracker(**terminal):
    me = solo(1, tracker=True, **terminal)
    me.play_until(lambda: me.picker and len(me.view.tricks) > 7)
    return me


@scene("Review", "Points lost to mistakes", "try it again")
def review(**terminal):
    me = solo(3, {"hands": 1, "players": 6}, **terminal)
    me.play_until(lambda: me.sitting.at_the_end)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coach_review, "judge", judge_once)
        me.type("v")
    return me


def judge_once(position, made, judge=coach_review.judge):
    """It is the same game each time, and judging it takes seconds."""
    if (key := (position.view, made)) not in _JUDGED:
        _JUDGED[key] = judge(position, made)
    return _JUDGED[key]


@scene("Mistake 1 of", "Do better")
def retry(**terminal):
    me = review(**terminal)
    me.type(ENTER)
    return me


@scene("points", "best")
def review_slip(**terminal):
    me = retry(**terminal)
    me.type("s")
    return me


def with_a_notebook(**terminal):
    return solo(
        notebook=Notebook(Path(tempfile.mkdtemp(dir=os.environ["HOME"]), "notebook.json")), **terminal
    )


@scene("Menu", "Puzzles", "My progress")
def solo_menu(**terminal):
    me = with_a_notebook(**terminal)
    me.type("g")
    return me


@scene("Opponents and rules", "Opponent 3")
def solo_form(**terminal):
    me = solo(**terminal)
    me.type("e")
    return me


@scene("Puzzle", "Stop the moon.")
def puzzle(**terminal):
    me = with_a_notebook(**terminal)
    me.type("p")
    return me


@scene("Your progress", "points a hand", "oldest first")
def progress(**terminal):
    me = with_a_notebook(**terminal)
    with me.session.coaching.notebook.changing() as notes:
        notes.hands = [StudiedHand(n, "", {"moons": n % 3, "the queen": (120 - n) / 20}) for n in range(120)]
    me.type("i")
    return me


@scene("Take as few points", "pass three")
def guided_hand(**terminal):
    me = practice(LESSON, **terminal)
    me.catch_up()
    return me


@scene("You scored", "expert scores 3")
def practice_over(**terminal):
    me = practice(deal_of_the_day(date(2026, 12, 25)), **terminal)
    me.session.practising.experts_score = 3
    me.play_until(lambda: me.sitting.at_the_end)
    return me


@scene("Share this deal", "hearts deal")
def sharing(**terminal):
    me = practice(deal_of_the_day(date(2026, 12, 25)), **terminal)
    me.session.practising.offered = True
    me.type("d", "3")
    return me


@scene("New tournament", "Rounds", "Duplicate")
def new_tournament(**terminal):
    me = visitor(Venue(name="The attic"), "Sam", **terminal)
    me.type("t")
    return me


def entered(**terminal):
    cup = Cup(9, Venue(2, name="The attic"), start=False, rounds=3, duplicate=True, rules={"hands": 2})
    return cup, visitor(cup.venue, "Sam", "cup", **terminal)


@scene("taking entries", "10 entrants so far", "You have entered", "Ivy")
def taking_entries(**terminal):
    return entered(**terminal)[1]


@scene("This table", "Next: cup 2.", "ready for the next round")
def between_rounds(**terminal):
    cup, me = entered(**terminal)
    cup.organise("start")
    me.client.say("ping")
    cup.play([*cup.clients, me.client])
    cup.ready(cup.clients[1:])
    me.wait(1)
    me.wait_until(lambda: me.sitting.at_the_end)
    return me


@scene("before round 2 of 3", "Waiting for Ada and Sam", "score", "of 10")
def standings(**terminal):
    me = between_rounds(**terminal)
    me.type("b")
    return me


@scene("Round 1 of 3: points in hand 1", "(bot)", "Enter replays")
def round_results(**terminal):
    me = standings(**terminal)
    me.type("v", RIGHT)
    return me


@scene("hearts join 192.168.1.20", "also at", "172.17.0.1", "QR code")
def invitation(**terminal):
    me = waiting_room(**terminal)
    me.type("@")
    return me


@scene("next")
def qr_code(**terminal):
    me = invitation(**terminal)
    me.type(ENTER)
    return me


@scene("This table", "Pause the clocks", "End this game early")
def table_menu(**terminal):
    venue = Venue(3, turn_seconds=120)
    me = visitor(venue, **terminal)
    me.type("n", ENTER)
    for name in ("Bo", "Cy", "Di"):
        venue.enter(name).say("join", table="Ada's table")
    me.wait(1)
    me.type("g")
    return me


@scene("More", "options", "help")
def more(**terminal):
    me = solo(**terminal)
    me.type(".")
    return me
