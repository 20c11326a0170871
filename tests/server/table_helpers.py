"""Short cuts for the tests of running a table."""

from tests.support.venue import Venue, play_out


def names(client):
    return [each and each["name"] for each in client.view["players"]]


def setup(client):
    return client.last("update")["setup"]


def told(client):
    return client.last("chat")["text"]


def after_a_game(people=4, **config):
    venue = Venue(**config)
    play_out(everyone := venue.table(people, hands=1))
    return venue, everyone


def come_back(venue, people):
    venue.restart()
    return [venue.enter(token=each.token) for each in people]
