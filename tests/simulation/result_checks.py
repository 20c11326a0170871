"""That every reader of a result agrees with the record, and that nobody has power over a rated game."""

from collections import defaultdict
from itertools import chain

from hearts_protocol import record
from hearts_protocol.results import Figures, owners, results, summary
from hearts_server.store.identity import current_id
from hearts_server.tournament.standings import scores_of


def stakes_of_others(hub, player):
    """By rated game in play: all that decides how it is counted for everyone else in it."""
    return {
        table.state: (
            table.state.game_number,
            table.state.header,
            [
                (s.number, s.person, s.person.away)
                for s in table.state.seats
                if s.person and s.person.id != player
            ],
            list(table.state.lines),
        )
        for table in hub.tables.directory
        if table.state.in_rated_game
    }


def check_no_power_was_used(hub, player, before, asked_of_the_house):
    """Returns how many other people's stakes there were to check."""
    for state, (game, header, others, lines) in before.items():
        if not others:
            continue
        assert not state.closed
        assert (state.game_number, state.header, state.why_unrated) == (game, header, "")
        assert all(state.seats[n].person is person and person.away == away for n, person, away in others)
        seats = {number for number, _, _ in others}
        if state.in_play and state.lines[:1] == lines[:1]:
            assert state.lines[: len(lines)] == lines
            new = map(record.read_entry, state.lines[len(lines) :])
            assert not any(each.seat in seats for each in new)
        for request in asked_of_the_house:
            assert (
                request.ask.by != "timeout" or hub.tables.directory.by_id[request.table_id].state is not state
            )
    return sum(len(others) for _, _, others, _ in before.values())


def check_readers_agree(venue, outcomes, tallies):
    """`outcomes` has each game's as its table last told it, and `tallies` what each added to the evening."""
    db, register, expected = venue.store.db, venue.tournaments.registry, defaultdict(Figures)
    tournaments = filter(None, map(register.numbered, range(1, 1 + register._last_number)))
    fixtures = {each.game: (t, each) for t in tournaments for each in chain(*t.rounds)}
    for past in venue.store.archive.latest_games(10_000):
        header, moments = record.replay(venue.store.archive.record(past.game, None)[0])
        found, outcome = results(header, moments), outcomes[past.game]
        assert outcome.results == found
        assert past == summary(past.game, header, moments[-1].game, found)
        if past.winners:
            assert tallies[past.game] == sorted((each.name, each.won, each.total) for each in owners(found))
        if past.game in fixtures:
            tournament, fixture = fixtures[past.game]
            assert fixture.outcome.results == found
            for player, score in scores_of(tournament, fixture.round).by_player.items():
                if player in fixture.players:
                    own = found[seat := fixture.players.index(player)]
                    assert (score.won, score.missed) == (own.won, bool(own.gone) or seat in fixture.absent)
        for player, figures in outcome.figures.items() if not header.chosen_deal else ():
            known = current_id(db, player)
            expected[known] = expected[known].plus(figures)
        rated = db.execute("SELECT player FROM results WHERE game = ? AND rating", (past.game,)).fetchall()
        at_stake = [each for each in found if each.forfeits or (each.rated and each.place)]
        assert {row[0] for row in rated} <= {current_id(db, outcome.player_of(each)) for each in at_stake}
        assert {outcome.player_of(each) for each in at_stake} <= {row[0] for row in rated} | merged(db)
    stored = db.execute(f"SELECT player, {', '.join(Figures._fields)} FROM figures WHERE period = ''")
    assert {row[0]: row[1:] for row in stored if any(row[1:])} == {
        p: f for p, f in expected.items() if any(f)
    }


def merged(db):
    """Of two merged players' ratings only one is kept."""
    return set(chain(*db.execute("SELECT id, player FROM aliases")))
