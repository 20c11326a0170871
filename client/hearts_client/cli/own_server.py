"""Sitting down at our own server, for `hearts play` and `hearts host`."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import orjson
from attrs import evolve

from hearts_client.cli.launch import log_to_a_file, sit_at_own
from hearts_client.cli.options import complain
from hearts_client.cli.player_options import Person
from hearts_client.cli.tournament_options import USUAL_TOURNAMENT
from hearts_client.net.seat_request import SeatRequest
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.limits import HOUR
from hearts_protocol.text import counted, listed, when
from hearts_protocol.wire.commands import FORMAT, Board, Create, CreateTournament
from hearts_server import embed

_ONE_EVENING = 12 * HOUR  # After this, a host's guests have probably gone home.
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
        for table in server.tables:
            other_game = _has_other_bots(table, chosen_bots) or bool(create.rated and not table.rated)
            agreed = _settle(server, table, create.rules, new, other_game)
            if not agreed and config.host_table:  # Or the next run would take these rules for the evening's.
                create = evolve(create, rules=server.last_run.rules)
        if new:
            server.cancel_tournaments()
        unheeded = (
            config.host_table and server.tables and not any(_fits(each, create) for each in server.tables)
        )
        create = evolve(create, rules=create.rules or usual_rules or {})
        _sit(server, person, SeatRequest(config.host_table, create), log_file, _KEPT if unheeded else "")


def _has_other_bots(table: "embed.LeftTable", chosen: Sequence[str]) -> bool:
    """The last that was chosen fills the table."""
    return any(bot != chosen[min(seat, len(chosen) - 1)] for seat, bot in enumerate(table.bots) if chosen)


def _fits(table: "embed.LeftTable", asked: Create) -> bool:
    same_terms = asked.clock in (None, table.clock) and asked.rated in (None, table.rated)
    return table.name == asked.table and same_terms and {*asked.bots} <= {*table.bots}


def _settle(
    server: "embed.EmbeddedServer",
    table: "embed.LeftTable",
    asked: dict[str, Any],
    new: bool,
    other_game: bool,
) -> bool:
    """Keep a table that was left open, change its rules, or give it up. False if the user says no."""
    rules = resolve_rules(asked)
    other_rules = bool(asked) and rules != table.rules
    if server.config.host_table is None:
        afresh = new or other_rules or other_game or not table.in_play
    else:
        # A host who runs the same command again wants the same evening, though its rules may have moved on.
        other_rules &= orjson.dumps(asked) != orjson.dumps(server.last_run.rules)
        other_rules &= table.has_host or table.name == server.config.host_table
        stale = time.time() - table.saved_at > _ONE_EVENING
        afresh = new or (stale and not (table.in_play and _still_wanted(table.name, table.saved_at)))
    if table.in_play and (afresh or other_rules):
        if (
            (table.hands_scored or table.rated)
            and not new
            and (other_rules or (other_game and afresh))
            and not _may_give_up(table)
        ):
            return False
        complain(f"The unfinished game at {table.name} has been given up.")
    if afresh:
        server.give_up(table)
    elif other_rules:
        server.change_rules(table, rules)
    return True


def _may_give_up(table: "embed.LeftTable") -> bool:
    unfinished = f"Your game is unfinished, after {counted(table.hands_scored, 'hand')}."
    cost = ", as a last place," if table.rated else ""
    return not sys.stdin.isatty() or click.confirm(f"{unfinished} Give it up{cost} for this one?", err=True)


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
    """Among the options that were given."""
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
    """An unfinished tournament comes before whatever is `wanted`."""
    about_guests = server.settle_password() if server.config.host_table else ""
    for left in server.tournaments[-1:]:
        wanted = SeatRequest(instead=Board(left.plan.tournament, follow=True))
        news = "This is the tournament that you left unfinished. --new cancels it."
    sit_at_own(server, person, wanted, f"{news} {about_guests}".strip())
    for name, faults in server.faults.items():
        complain(f"The bot {name} failed {counted(faults, 'time')}. See {log_file}")


def _still_wanted(table: str, saved_at: int) -> bool:
    """The date may be wrong, so only the host can give a game up."""
    question = f"The game at {table} has been unfinished since {when(saved_at)}. Continue it?"
    return not sys.stdin.isatty() or click.confirm(question, default=None, err=True)
