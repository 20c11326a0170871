"""The randomness behind real deals."""

from collections import Counter
from random import Random, SystemRandom

from hearts_server import server
from hearts_server.config.settings import Config
from hearts_server.server import Server
from hearts_server.store.store import Store
from tests.support.venue import HOUSE


def test_real_deals_come_from_the_operating_system(tmp_path):
    assert isinstance(Server(Config(house=HOUSE), Store(tmp_path)).hub.context.chance, SystemRandom)


def test_a_real_shuffle_gives_every_order_as_often(monkeypatch):
    monkeypatch.setattr(chance := server.SystemChance(), "randbytes", Random(0).randbytes)
    orders = Counter()
    for _ in range(24_000):
        chance.shuffle(deck := list("abcd"))
        orders["".join(deck)] += 1
    assert (len(orders), min(orders.values()) > 880, max(orders.values()) < 1120) == (24, True, True)
