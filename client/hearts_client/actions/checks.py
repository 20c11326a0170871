"""The checks and tests that several actions share.

A check returns why not, or the empty string. One that reads `session.here` unguarded must be listed after one
that makes sure of a table, such as `at_a_table`. The checks only read the server's updates, and the server
still has the last word.
"""

from hearts_client.session.session import Session


def unless(is_true: object, why_not: str) -> str:
    return "" if is_true else why_not


def at_a_table(session: Session) -> str:
    return unless(session.table, "You are not at a table.")


def dealt(session: Session) -> str:
    return at_a_table(session) or unless(session.here.view.hand_number, "The game has not started.")


def seated(session: Session) -> str:
    return at_a_table(session) or unless(session.here.me, "You are watching.")


def in_play(session: Session) -> str:
    return unless(session.here.in_play, "There is no game in play.")


def between_games(session: Session) -> str:
    return unless(not session.here.in_play, "That has to wait until this game is over, or ended early.")


def unrated(session: Session) -> str:
    return unless(not is_in_a_rated_game(session), "That cannot be done in a rated game.")


def hosting(session: Session) -> str:
    if why := at_a_table(session):
        return why
    host = session.here.setup.host
    return unless(is_host(session), f"Only {host} can do that." if host else "This table has no host.")


def in_charge(session: Session) -> str:
    """At a table of strangers there is no host, and anyone seated may start it or change it."""
    me = session.table.me if session.table else None
    return "" if me and me.may_start else hosting(session)


def not_organised(session: Session) -> str:
    return unless(not session.here.setup.organised, "This table is run by its tournament.")


def online(session: Session) -> str:
    return unless(not session.offline, "The connection is down.")


def at_a_tournament(session: Session) -> str:
    return unless(session.tournament.board, "You are not at a tournament.")


def is_host(session: Session) -> bool:
    return session.table is not None and session.table.setup.host == session.welcome.name


def is_in_a_rated_game(session: Session) -> bool:
    return session.here.in_play and session.here.setup.rated


def in_company(session: Session) -> bool:
    """Whether other people can come to this server."""
    return not session.solo


def is_in_the_lobby(session: Session) -> bool:
    return in_company(session) and session.table is None and session.tournament.board is None


def is_in_a_public_lobby(session: Session) -> bool:
    """A host's server is for one evening among friends, so its lobby offers less."""
    return is_in_the_lobby(session) and not session.welcome.host_table


def forfeiting(warning: str, session: Session) -> str:
    """Add to a warning about leaving a game what that does to the player's rating."""
    is_rated = session.here.setup.rated and session.here.me
    return f"{warning} Your rating will count it as a last place." if is_rated else warning
