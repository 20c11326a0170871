"""What is said under a game's result: how things stand, and what can be done next."""

from hearts_client.session.session import Session
from hearts_client.session.sitting import Sitting
from hearts_client.text import seating, tournaments
from hearts_protocol.wire.tournaments import Board


def what_next(session: Session, sitting: Sitting, width: int) -> list[str]:
    if session.table_actions.organised and session.following.board:
        lines = _in_a_tournament(session, session.following.board)
    elif session.practising.now:
        lines = _after_practice(session, sitting, session.practising.now.guided)
    else:
        lines = _at_a_table(session, sitting, width)
    return list(filter(None, lines))


def _in_a_tournament(session: Session, board: Board) -> list[str]:
    awaited = session.following.is_awaited and session.table_actions.seated
    keys = "r: ready for the next round · b: standings" if awaited else "b: standings"
    return [tournaments.own_state(board), session.notice or tournaments.waiting(board), keys]


def _after_practice(session: Session, sitting: Sitting, guided: bool) -> list[str]:
    practising, last = session.practising, "d: share it, or play another"
    if guided and practising.may_go_back:
        last = "Esc: back to your game"
    return [*practising.outcome(sitting), session.notice or f"r: again · v: review · {last}"]


def _at_a_table(session: Session, sitting: Sitting, width: int) -> list[str]:
    update, can, keys = sitting.frame.update, session.table_actions, []
    if update.view.seat is None:
        next_up = seating.watching(update, session.welcome.name)
    else:
        next_up = seating.rematch_state(update.view, "Press r for a rematch, or v for a review.")
    if can.may_start and not session.solo:
        keys.append("e: change the rules")
    if can.may_rotate:
        keys.append(f"x: {update.setup.queue[0]} in for the loser")
    if can.may_grow:
        keys.append("+: add a seat")
    if can.may_hurry:
        keys.append("z: go on without them")
    if can.away:
        keys.append("w: I am back")
    if session.solo:
        keys += [session.coaching.suggestion or "e: other opponents or rules", "g: puzzles and more"]
    evening = [] if session.solo else seating.evening(update.setup, width)
    return [*evening, session.membership.news_of(update), session.notice or next_up, " · ".join(keys)]
