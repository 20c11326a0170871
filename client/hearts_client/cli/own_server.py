"""Sitting down at our own server, for `hearts play` and `hearts host`."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from hearts_client.cli.launch import log_to_a_file, sit_at_own
from hearts_client.cli.options import complain
from hearts_client.cli.player_options import Person
from hearts_client.cli.saved_games import Question, Request, Verdict, decide, has_terms_of
from hearts_client.cli.tournament_options import USUAL_TOURNAMENT
from hearts_client.net.route import SeatRequest
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.text import counted, listed, when
from hearts_protocol.wire.commands import FORMAT, Board, Create, CreateTournament
from hearts_server import embed

_KEPT = "The table that you left open keeps its name, clock, bots and rating. --new starts afresh."


def play_at_own(
    config: embed.Config,
    host: str,
    person: Person,
    create: Create,
    new: bool,
    gateway: tuple[str, ...] = (),
    usual_rules: dict[str, Any] | None = None,
    chosen_bots: Sequence[str] = (),
) -> None:
    """Continue the game that was left unfinished, unless a `new` or a different one is asked for."""
    log_file = log_to_a_file()
    with embed.open_server(config, host, gateway, complain) as server:
        request = Request(create, new, chosen_bots, config.host_table, server.last_run.rules)
        verdicts = [_settle(server, table, request) for table in server.tables]
        if Verdict.DECLINED in verdicts and config.host_table:
            # The next run must not take the rules that were turned down for the evening's.
            create = evolve(create, rules=server.last_run.rules)
        if new:
            server.cancel_tournaments()
        unheeded = (
            config.host_table
            and server.tables
            and not any(has_terms_of(each, create) for each in server.tables)
        )
        create = evolve(create, rules=create.rules or usual_rules or {})
        _sit(server, person, SeatRequest(config.host_table, create), log_file, _KEPT if unheeded else "")


def _settle(server: "embed.EmbeddedServer", table: "embed.LeftTable", request: Request) -> Verdict:
    """Decide about a table that was left open, asking the user if need be, and carry that out."""
    answers: dict[Question, bool] = {}
    while isinstance(verdict := decide(table, request, time.time(), answers), Question):
        answers[verdict] = not sys.stdin.isatty() or _ask(verdict, table)
    if table.in_play and verdict in (Verdict.GIVE_UP, Verdict.CHANGE_RULES):
        complain(f"The unfinished game at {table.name} has been given up.")
    if verdict is Verdict.GIVE_UP:
        server.give_up(table)
    elif verdict is Verdict.CHANGE_RULES:
        server.change_rules(table, resolve_rules(request.create.rules))
    return verdict


def _ask(question: Question, table: "embed.LeftTable") -> bool:
    if question is Question.STILL_WANTED:
        unfinished = f"The game at {table.name} has been unfinished since {when(table.saved_at)}."
        return click.confirm(f"{unfinished} Continue it?", default=None, err=True)
    unfinished = f"Your game is unfinished, after {counted(table.hands_scored, 'hand')}."
    cost = ", as a last place," if table.rated else ""
    return click.confirm(f"{unfinished} Give it up{cost} for this one?", err=True)


def organise_at_own(
    config: embed.Config,
    host: str,
    person: Person,
    plan: CreateTournament,
    new: bool,
    gateway: tuple[str, ...],
) -> None:
    """Continue the tournament that was left unfinished, unless a `new` one is asked for."""
    log_file = log_to_a_file()
    with embed.open_server(config, host, gateway, complain) as server:
        for table in server.tables:
            if table.in_play and not new:
                raise Failure(
                    f"{table.name} has an unfinished game. hearts host continues it; --new gives it up."
                )
        for table in server.tables:
            server.give_up(table)
        left = server.tournaments[-1] if server.tournaments else None
        other = _differing(plan, left.plan) if left else []
        if left and left.entrants:  # Its organiser may have changed its length since.
            other = [name for name in other if name not in ("rounds", "final")]
        if left and other and left.entrants and not new:
            unfinished = f"{left.plan.tournament} is unfinished, and differs in {listed(other)}."
            raise Failure(f"{unfinished} hearts host --tournament continues it; --new cancels it.")
        if new or other:
            server.cancel_tournaments()
        _sit(server, person, SeatRequest(instead=plan), log_file)


def _differing(asked: CreateTournament, left: CreateTournament) -> list[str]:
    """Return the names of the options that were given, and that differ from the unfinished tournament's."""
    unasked, names = CreateTournament(USUAL_TOURNAMENT), (*FORMAT, "tournament", "names")
    other = [
        name for name in names if getattr(asked, name) not in (getattr(unasked, name), getattr(left, name))
    ]
    if asked.rules and resolve_rules(asked.rules) != resolve_rules(left.rules):
        other.append("rules")
    return other


def _sit(
    server: "embed.EmbeddedServer", person: Person, wanted: SeatRequest, log_file: Path, news: str = ""
) -> None:
    """Sit down at our own server. An unfinished tournament comes before whatever is `wanted`."""
    about_guests = server.settle_password() if server.config.host_table else ""
    for left in server.tournaments[-1:]:
        wanted = SeatRequest(instead=Board(left.plan.tournament, follow=True))
        news = "This is the tournament that you left unfinished. --new cancels it."
    sit_at_own(server, person, wanted, f"{news} {about_guests}".strip())
    for name, faults in server.faults.items():
        complain(f"The bot {name} failed {counted(faults, 'time')}. See {log_file}")
