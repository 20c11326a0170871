"""What the simulator compares, and listens for."""

import logging
from copy import deepcopy
from itertools import chain

import orjson

from hearts_protocol import record
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.events import Ended, HandScored, Played, Undone
from hearts_protocol.wire.converter import converter

_DECK = frozenset(DECK)


def check_for_leaks(table, seat, update):
    game = table.game
    played = set().union(*[trick.cards for trick in game.tricks])
    allowed = set(played)
    if seat is not None and game.hands:
        allowed |= {*game.hands[seat], *game.passed[seat]}
        if game.kitty and game.tricks and game.tricks[0].winner == seat:
            allowed |= {*game.kitty, *game.buried}
    sent = orjson.dumps([vars(update.view) | {"rules": None}, update.prompt], vars).decode()
    assert _DECK.intersection(sent.split('"')) <= allowed
    assert update.view.seat == seat
    for event in reversed(update.events):
        if isinstance(event, HandScored | Ended | Undone):  # What came before is no longer on the table.
            break
        assert not isinstance(event, Played) or event.card in played


def state_of(venue):
    register = venue.tournaments.registry
    tournaments = [
        converter.unstructure([t.progress, *t.entrants.values(), *chain(*t.rounds)]) for t in register
    ]
    return deepcopy(tournaments), {
        each.key: (
            each.state.game,
            each.state.policy,
            each.opening,
            [(person.id, person.away) for person in each.state.people],
            [person.id for person in each.state.queue],
            (
                each.state.header and record.write_line(each.state.header),
                each.state.outcome,
                each.state.why_unrated_at_deal,
            ),
            (each.state.paused_by, each.state.removed, dict(each.state.tallies)),
            [
                (s.person and (s.person.id, s.person.name), s.prompted, s.wants_rematch, s.left)
                for s in each.state.seats
            ],
        )
        for each in venue.hub.tables.directory
    }


def fingerprint(table):
    seats = [
        (s.person, s.bot, s.heir, s.prompted, s.turn_ends, s.wants_rematch, len(s.unheard))
        for s in table.seats
    ]
    return (
        table.game,
        seats,
        list(table.people),
        list(table.watchers),
        list(table.effects),
        table.changed,
        table.policy,
        table.paused_by,
        list(table.queue),
        list(table.removed),
    )


class Alarm(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.heard = []

    def emit(self, entry):
        self.heard.append(self.format(entry))
