"""A tournament, from its form to its results."""

from tests.support.cup import Cup
from tests.support.scenes.registry import scene
from tests.support.terminal import ENTER, RIGHT, visitor
from tests.support.venue import Venue


@scene("New tournament", "Rounds", "Duplicate")
def new_tournament(**terminal):
    me = visitor(Venue(name="The attic"), "Sam", **terminal)
    me.choose("tournament")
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
    me.wait_until(lambda: me.table.at_the_end)
    return me


@scene("before round 2 of 3", "Waiting for Ada and Sam", "score", "of 10")
def standings(**terminal):
    me = between_rounds(**terminal)
    me.type("b")
    return me


@scene("Round 1 of 3: points in hand 1", "(house)", "Enter replays")
def round_results(**terminal):
    me = standings(**terminal)
    me.type(ENTER, RIGHT)
    return me
