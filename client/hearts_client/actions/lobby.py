"""Finding or opening a table, and asking a server about its players and about our own devices."""

import re
from typing import get_args

from hearts_client.actions.action import Argument, action, number_from_one
from hearts_client.actions.checks import in_company, is_in_a_public_lobby, is_in_the_lobby, unless
from hearts_client.actions.outcomes import FormToFill
from hearts_client.session.forms import TableForm, TournamentForm
from hearts_client.session.session import Session
from hearts_client.text.players import REVOKING
from hearts_protocol.wire import commands


@action(
    "create",
    "Open a new table",
    keys="n",
    footer="new table",
    listed_if=is_in_the_lobby,
    argument=Argument("[NAME=VALUE ...]"),
    instant=True,
)
def create(session: Session, settings: str) -> FormToFill:
    form = TableForm(session.welcome, session.preferences.presets)
    return FormToFill(
        "New table",
        form,
        "open the table",
        lambda: session.send(form.command()),
        settings,
        opens_a_place=True,
    )


@action("join", "Quick play: sit down with whoever is waiting", listed_if=is_in_a_public_lobby)
def quick_play(session: Session) -> None:
    session.send(commands.Join())


@action(
    "join",
    "Join a table or tournament by its name or code",
    listed_if=is_in_a_public_lobby,
    argument=Argument("TABLE", prompt="Its name or code"),
)
def join(session: Session, table: str) -> None:
    session.send(commands.Join(table))


@action("watch", "Watch a table", listed_if=is_in_the_lobby, argument=Argument("TABLE"), only="typed")
def watch(session: Session, table: str) -> None:
    session.send(commands.Watch(table))


@action(
    "queue",
    "Watch a table, and wait for a seat",
    listed_if=is_in_the_lobby,
    argument=Argument("TABLE"),
    only="typed",
)
def queue(session: Session, table: str) -> None:
    session.send(commands.Queue(table))


@action("tables", "List the tables", listed_if=is_in_the_lobby, argument=Argument("[PAGE]"), only="typed")
def tables(session: Session, page: str) -> None:
    session.lobby.ask_page(number_from_one(page or "1"), follow=session.table is None)


@action(
    "tournament",
    "Create a tournament",
    hidden_unless=[lambda session: unless(in_company(session), "A game alone has no tournaments.")],
    listed_if=is_in_the_lobby,
    argument=Argument("[NAME=VALUE ...]"),
)
def create_tournament(session: Session, settings: str) -> FormToFill:
    form = TournamentForm(session.welcome, session.preferences.presets)
    return FormToFill(
        "New tournament",
        form,
        "take entries",
        lambda: session.send(form.tournament()),
        settings,
        opens_a_place=True,
    )


@action(
    "leaders",
    "See the leaderboard",
    also=["stats"],
    keys="b",
    footer="leaders",
    listed_if=is_in_the_lobby,
    argument=Argument("[people, bots or all] [PERIOD] [page N]"),
    instant=True,
)
def leaders(session: Session, line: str) -> commands.Leaderboard:
    line = re.sub(r"\ball.time\b", "", line.casefold())
    page = 0
    if found := re.search(r"page\s*(\S+)|(?<![\w/-])([0-9]{1,3})(?![\w/-])", line):
        page = number_from_one(found[1] or found[2])
        line = line[: found.start()] + line[found.end() :]
    words = line.split()
    who = next((each for each in get_args(commands.Who) if each in words), None)
    return commands.Leaderboard(page, who, " ".join(word for word in words if word != who))


@action(
    "profile",
    "See my rating, its trend and my rivals",
    listed_if=is_in_a_public_lobby,
    argument=Argument("[NAME] [against NAME]"),
)
def profile(session: Session, line: str) -> commands.Profile:
    name, *rival = re.split(r"(?i)(?:^|\s+)against\s+", line, maxsplit=1)
    return commands.Profile(name or None, against=next(iter(rival), None))


@action("devices", "See my devices", listed_if=is_in_a_public_lobby)
def devices(session: Session) -> commands.Devices:
    return commands.Devices()


@action("link", "Link another device: get a code", listed_if=is_in_a_public_lobby)
def get_link_code(session: Session) -> commands.LinkDevice:
    return commands.LinkDevice()


@action(
    "link",
    "Link this device: enter a code",
    listed_if=is_in_a_public_lobby,
    argument=Argument("CODE", prompt="The code"),
)
def enter_link_code(session: Session, code: str) -> commands.LinkDevice:
    return commands.LinkDevice(code)


@action(
    "revoke",
    "Revoke one of my devices",
    listed_if=is_in_a_public_lobby,
    argument=Argument("NUMBER", prompt="Its number", limit=6),
    confirm=REVOKING,
)
def revoke(session: Session, number: str) -> commands.RevokeDevice:
    return commands.RevokeDevice(number_from_one(number) + 1)
