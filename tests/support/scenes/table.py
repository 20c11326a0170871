"""A game, and the dialogs over it."""

from functools import partial

from hearts_client.history.replay import Replay
from hearts_client.net.route import SeatRequest
from hearts_client.session.pacing import FrameKind
from hearts_client.tui.screens.replay import ReplayScreen
from hearts_protocol.wire.commands import Create
from tests.support.positions import rigged_dealer
from tests.support.scenes.lobby import busy_venue, finished_venue
from tests.support.scenes.registry import scene
from tests.support.terminal import DOWN, ENTER, ESC, RIGHT, Terminal, solo, visitor
from tests.support.venue import Venue, play_out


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
    me.play_until(lambda: me.table.frame.kind is FrameKind.TRICK_TAKEN and any(me.view.points))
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


@scene("You are watching", "take a seat")
def watching(**terminal):
    return visitor(busy_venue(), "Sam", "drop in", watch=True, **terminal)


@scene("You won the kitty. Bury 1 card", "new")
def burying(**terminal):
    hand = "AC 2D 3D 4D 5D 6D 7D TD 2H 3H 4H 5H TH 2S 3S 4S TS"
    me = solo(
        dealer=rigged_dealer(hand, kitty="QS"),
        rules={"players": 3, "odd_cards": "kitty", "passing": "none"},
        **terminal,
    )
    me.play_until(lambda: me.picker and me.picker.prompt.kind == "bury")
    return me


@scene("Add 26 to the others", "Subtract 26 from yours")
def moon_choice(**terminal):
    # Every club is ours.
    me = solo(dealer=rigged_dealer(), rules={"moon": "choose", "passing": "none"}, **terminal)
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
    me.play_until(lambda: me.table.at_the_end)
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


@scene("Quit?", "Cancel")
def quitting(**terminal):
    me = solo(**terminal)
    me.type(ESC)
    return me


@scene("step 8 of", "f turn")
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
    me.play_until(lambda: me.table.at_the_end)
    return me


@scene("Ada&Heron", "Otter&Badger")
def partners_sheet(**terminal):
    me = partners_standing(**terminal)
    me.type("s")
    return me


@scene("void in", "out ")
def tracker(**terminal):
    me = solo(1, tracker=True, **terminal)
    me.play_until(lambda: me.picker and len(me.view.tricks) > 7)
    return me


@scene("Menu", "Pause the clocks", "Player: Bo")
def table_menu(**terminal):
    venue = Venue(3, turn_seconds=120)
    me = visitor(venue, **terminal)
    me.session.send(Create("Ada's table", rated=False))
    me.wait(0)
    for name in ("Bo", "Cy", "Di"):
        venue.enter(name).say("join", table="Ada's table")
    me.wait(1)
    me.type("g")
    return me


def with_friends(people=4, clock=0, **terminal):
    """Return the host of a friendly game that has begun, and the others."""
    venue = Venue(3, host_table="home")
    create = Create("home", {"hands": 1}, ("casual",) * (4 - min(people, 4)), clock=clock)
    me = Terminal(venue, SeatRequest("home", create), **terminal)
    others = [venue.enter(name) for name in ("Bo", "Cy", "Di", "Ed")[: people - 1]]
    for each in others:
        each.say("queue", table="home")
    me.settle()
    return me, others


@scene("Who ha", "Not me")
def remarks(**terminal):
    me, (bo, cy, di) = with_friends(**terminal)
    bo.say("say", text="Who has the queen?")
    cy.say("say", text="Not me")
    di.say("say", text="I would not tell you if I had her, would I now?")
    return me


@scene("3 unread")
def unread(**terminal):
    me = remarks(**terminal)
    me.wait(11)
    return me


@scene("What was said", "unread", "Cy: Not me")
def what_was_said(**terminal):
    me = unread(**terminal)
    me.type("m")
    return me


@scene("0:09", "Waiting for Bo")
def low_clock(**terminal):
    me, (_, *others) = with_friends(clock=30, **terminal)
    for each in (me.client, *others):
        each.answer()
    me.wait(21)
    return me


@scene("Bench Bo", "Remove Bo", "Mute Bo")
def player_menu(**terminal):
    me, _ = with_friends(**terminal)
    me.choose("player bo")
    return me


@scene("Final standing", "wins", "find a seat for Ed")
def end_of_a_friendly(**terminal):
    me, others = with_friends(5, **terminal)
    play_out([me.client, *others[:3]])
    me.catch_up()
    return me


@scene("So far", "games", "Ada")
def evening(**terminal):
    me = end_of_a_friendly(**terminal)
    me.type("b")
    return me


@scene("Ed", "Enter: start")
def between_games(**terminal):
    me = end_of_a_friendly(**terminal)
    me.choose("add a seat")
    return me
