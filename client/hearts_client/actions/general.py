"""What can be done anywhere: reading the rules, setting options, inviting friends, and the ways out."""

from hearts_client.actions.action import Argument, action
from hearts_client.actions.checks import (
    at_a_table,
    at_a_tournament,
    forfeiting,
    in_company,
    is_host,
    online,
    unless,
)
from hearts_client.actions.outcomes import FormToFill, Page, Reply
from hearts_client.session.forms import OptionsForm
from hearts_client.session.preferences import PREFERENCES
from hearts_client.session.session import Session
from hearts_client.text import seating, tournaments
from hearts_protocol.settings import read_setting
from hearts_protocol.wire import commands


@action(
    "invite",
    "Invite friends: every way to reach this game",
    also=["ssh"],
    keys="@",
    footer="invite",
    hidden_unless=[
        lambda session: unless(session.invitation, "That is for the machine that runs hearts host.")
    ],
    instant=True,
)
def invite(session: Session) -> Page:
    return Page.INVITATION


@action("rules", "How to play: the rules, terms and tips", keys="?", footer="help", instant=True)
def rules(session: Session) -> Page:
    return Page.RULES


@action(
    "set", "Options: speed, colours, autoplay", also=["options"], keys="o", footer="options", instant=True
)
def options(session: Session) -> FormToFill:
    return FormToFill("Options", OptionsForm(session.preferences), "done", lambda: None)


@action("set", "Change an option", also=["options"], argument=Argument("NAME=VALUE"), only="typed")
def set_option(session: Session, text: str) -> Reply:
    name, value = read_setting(text if "=" in text else text.replace(" ", "=", 1), PREFERENCES)
    session.preferences.remember(name, value)
    return Reply(f"{name} is now {PREFERENCES[name].values.show(value)}.")


# Each of the ways out has Esc as its key, which goes to the first of them that applies.


@action(
    "leave",
    "Go back to my game",
    also=["back"],
    keys=["escape"],
    footer="back",
    hidden_unless=[lambda session: unless(session.practice.may_go_back, "This is not a practice hand.")],
    verb="Go back",
    instant=lambda session: not (session.table and session.table.has_moved),
    held=True,
)
def end_practice(session: Session) -> None:
    session.end_practice()


def _cost_of_leaving(session: Session) -> str:
    table = session.table
    if table is None or table.me is None:
        return ""
    as_host = "Someone else will become this table's host." if is_host(session) and table.others else ""
    if table.in_a_game and not session.tournament.entered:
        cost = forfeiting("The game is not over, and a bot will take your seat and its result.", session)
        return f"{cost} {as_host}".strip()
    if table.in_a_game:
        return forfeiting(tournaments.LEAVING, session)
    return tournaments.LEAVING if session.tournament.has_more_rounds else as_host


def _has_no_place_to_lose(session: Session) -> bool:
    return not (session.here.me or seating.awaits_a_seat(session.here.latest, session.welcome.name))


@action(
    "leave",
    "Leave the table",
    keys=["escape"],
    footer="leave",
    hidden_unless=[
        at_a_table,
        lambda session: unless(in_company(session), "There is no lobby here."),
        online,
    ],
    confirm=_cost_of_leaving,
    instant=_has_no_place_to_lose,
    held=True,
)
def leave_table(session: Session) -> None:
    session.send(commands.Leave())


def _cost_of_withdrawing(session: Session) -> str:
    return tournaments.LEAVING if session.tournament.shown.bill.round else ""


def _away_from_tables(session: Session) -> str:
    return unless(session.table is None, "You are at a table.")


@action(
    "leave",
    "Withdraw from the tournament",
    keys=["escape"],
    footer="withdraw",
    hidden_unless=[
        lambda session: unless(session.tournament.entered, "You have not entered."),
        _away_from_tables,
        online,
    ],
    confirm=_cost_of_withdrawing,
    verb="Withdraw",
)
def withdraw(session: Session) -> None:
    session.send(commands.Leave())


@action(
    "leave",
    "Go back to the lobby",
    keys=["escape"],
    footer="lobby",
    hidden_unless=[at_a_tournament, _away_from_tables, online],
    listed_if=lambda session: not session.tournament.entered,
    instant=True,
    held=True,
)
def back_to_the_lobby(session: Session) -> None:
    session.tournament.close()
    session.lobby.ask_page()


def _cost_of_quitting(session: Session) -> str:
    in_a_game = session.table and session.table.in_a_game
    board = session.tournament.board
    if session.invitation:
        saved = (
            " This one is saved: hearts host continues it." if session.table and session.table.in_play else ""
        )
        if board and not board.bill.ended:
            saved = " The tournament is saved: hearts host continues it."
        return f"The games here run on your machine, so quitting stops them for everyone.{saved}"
    if session.solo:
        return "The game is saved: hearts continues it." if in_a_game and not session.practice.hand else ""
    return "" if session.offline else _cost_of_leaving(session)


@action("quit", "Quit", also=["exit"], keys=["escape"], footer="quit", confirm=_cost_of_quitting)
def quit(session: Session) -> None:
    session.quit()


@action(
    "leave",
    "Quit a game alone",
    hidden_unless=[lambda session: unless(session.solo, "You are not at a table.")],
    only="typed",
    confirm=_cost_of_quitting,
)
def leave_solo_game(session: Session) -> None:
    """A solo game has no lobby to go back to."""
    session.quit()
