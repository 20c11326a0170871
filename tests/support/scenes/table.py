"""A game, and the dialogs over it."""

from functools import partial

from hearts_client.history.replay import Replay
from hearts_client.session.pacing import Stage
from hearts_client.tui.screens.replay import ReplayScreen
from hearts_protocol.wire.commands import Create
from tests.support.positions import rigged_dealer
from tests.support.scenes.lobby import busy_venue, finished_venue
from tests.support.scenes.registry import scene
from tests.support.terminal import DOWN, ENTER, ESC, RIGHT, solo, visitor
from tests.support.venue import Venue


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


@scene("void in", "out ")
def tracker(**terminal):
    me = solo(1, tracker=True, **terminal)
    me.play_until(lambda: me.picker and len(me.view.tricks) > 7)
    return me


@scene("This table", "Pause the clocks", "End this game early")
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


@scene("More", "options", "help")
def more(**terminal):
    me = solo(**terminal)
    me.type(".")
    return me
