"""The lobby, what opens from it, and the waiting room."""

import pytest

from hearts_client.text.invitation import Invitation
from hearts_protocol.game import rules as rated
from hearts_protocol.wire.address import Address, Outside
from tests.support.scenes.registry import scene
from tests.support.terminal import DOWN, ENTER, RIGHT, visitor
from tests.support.venue import Venue, play_out

KEY = "5f0c9a7e41d2b8360a9e7c15d4f8b203"


def busy_venue():
    venue = Venue(name="The attic")
    venue.table(2, "kitchen", preset="omnibus")
    venue.enter("Zoë").say("create", table="quiet corner", rules={"players": 5, "preset": "kitty"})
    venue.enter("Lee").say("create", table="drop in", bots=["casual"] * 3, latecomers=True)
    return venue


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
    me.session.invite_with(Invitation(Address("127.0.0.1", key=KEY), ["192.168.1.20", "172.17.0.1"], 2222))
    me.type("n", DOWN, DOWN, RIGHT, RIGHT, DOWN, RIGHT, DOWN, DOWN, RIGHT, ENTER)
    friend = me.venue.enter("Kit")
    friend.say("join", table=me.table.latest.setup.code)
    friend.say("say", text="Two more on the way")
    return me


@scene("hearts join 192.168.1.20", "also at", "172.17.0.1", "QR code")
def invitation(**terminal):
    me = waiting_room(**terminal)
    me.type("@")
    return me


@scene("No router answered", "hearts://100.101.102.103/")
def no_router(**terminal):
    me = waiting_room(**terminal)
    trouble = (
        "No router answered. In its settings, turn on UPnP, or forward TCP port 26013 to 192.168.1.20. "
        "Friends on your VPN need none of that: this line has its address, 100.101.102.103."
    )
    own, outside = (
        Address("127.0.0.1", key=KEY, secret="k7mq2xw9hd"),
        Outside("100.101.102.103", (26013,), trouble),
    )
    me.session.invite_with(Invitation(own, ["192.168.1.20"], None, True, outside))
    return me


@scene("next")
def qr_code(**terminal):
    me = invitation(**terminal)
    me.type(RIGHT)
    return me


def finished_venue():
    venue = Venue(name="The attic")
    play_out(venue.table(2, hands=2, players=3, odd_cards="kitty"))
    return venue


@scene("Everyone, all time", "casual (house)", "queens", "House bots: random")
def leaderboard(**terminal):
    me = visitor(finished_venue(), "Sam", **terminal)
    me.type("b", " ", " ")
    return me


@scene("Ada is rated", "over the last 3 rated games", "Against casual: 3 games")
def profile(**terminal):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rated, "_LEAST_HANDS", 1)
        (venue := Venue(name="The attic")).regular(games=3, rated=True)
    me = visitor(venue, "Sam", **terminal)
    me.type("b", ENTER)
    return me


@scene("Your devices", "You are Ada", "this one")
def devices(**terminal):
    me = visitor(Venue(name="The attic"), **terminal)
    me.choose("devices")
    return me
