"""What the player should be asked about before they give something up. Each is empty if nothing is lost."""

from hearts_client.session.session import Session
from hearts_client.text import tournaments
from hearts_protocol.wire.messages import Update


def of_a_new_game(session: Session) -> str:
    sitting = session.sitting
    if not sitting or not sitting.in_a_game or session.practising.now:
        return ""
    can = session.table_actions
    begun = sitting.latest.view.sheet or can.has_moved or can.rated
    return _forfeiting("This game will be left unfinished.", sitting.latest) if begun else ""


def of_ending(update: Update) -> str:
    """A rated game cannot be ended, and the server says so."""
    return "" if update.setup.rated else "The game will stop here for everyone, and nobody will win it."


def of_stepping_away(update: Update) -> str:
    at_stake = update.setup.rated and update.view.turn
    warning = "If the bot makes over a tenth of your moves, or most of the last hand, you are rated last."
    return warning if at_stake else ""


def of_leaving(session: Session) -> str:
    sitting, following = session.sitting, session.following
    if sitting is None or sitting.latest.view.seat is None:
        return ""
    if following.has_more_rounds or (following.entered and sitting.in_a_game):
        return _forfeiting(tournaments.LEAVING, sitting.latest) if sitting.in_a_game else tournaments.LEAVING
    if not sitting.in_a_game:
        hosting = session.table_actions.is_host and session.table_actions.others
        return "Someone else will become this table's host." if hosting else ""
    return _forfeiting("The game is not over, and a bot will take your seat.", sitting.latest)


def of_quitting(session: Session) -> str:
    in_a_game, board = session.sitting and session.sitting.in_a_game, session.following.board
    if session.invitation:
        command = "hearts host --internet" if session.invitation.internet else "hearts host"
        saved = f" Yours is saved: {command} continues it." if in_a_game else ""
        if board and not board.bill.ended:
            saved = " The tournament is saved: the same command continues it."
        return f"You are the host: quitting stops the games here for everyone.{saved}"
    if session.solo:
        return "The game is saved: hearts continues it." if in_a_game and not session.practising.now else ""
    return "" if session.offline else of_leaving(session)


def _forfeiting(warning: str, update: Update) -> str:
    rated = update.setup.rated and update.view.seat is not None
    return f"{warning} Your rating will count it as a last place." if rated else warning
