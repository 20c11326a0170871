"""`hearts play` and `hearts host` seat the user at a server that runs in their own process."""

import itertools
import secrets
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from attrs import evolve

from hearts_client.cli import saved_games
from hearts_client.cli.completion import a_house_bot
from hearts_client.cli.options import (
    Person,
    complain,
    format_options,
    hosting_options,
    person_options,
    read_table,
    rules_options,
)
from hearts_client.cli.saved_games import Question, Request, Verdict
from hearts_client.net.route import SeatRequest
from hearts_client.runners.catalog import find_bot, house_command
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import check_can_be_rated, resolve_rules
from hearts_protocol.limits import DAY
from hearts_protocol.text import find_keyword, listed, when
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Board, Create
from hearts_server import embed
from hearts_server.embed import EVERY_INTERFACE, LOOPBACK, BriefCommand, Config, Programs, own_config

_YEAR = 365 * DAY
_COMMON = ("--preset", "--players", "--bot", "--new", "--internet", "--ssh", "--password", "--tournament")
_REMEMBERED = (
    "While a table is open or a tournament is unfinished, hearts host brings it back with the options that "
    "it had. Any that you give apply to it, the --no- options switch one off, and --new forgets them all. "
    "The options after --tournament need it, but for --rated and --clock."
)
T = TypeVar("T")
House = Mapping[str, tuple[str, ...]]

bots_option = partial(click.option, "--bot", "bots", multiple=True, metavar="BOT", shell_complete=a_house_bot)
new_option = click.option(
    "--new", is_flag=True, help="Start afresh, rather than continue an unfinished game."
)


@click.command()
@rules_options
@bots_option(help="An opponent. The last fills the table.")
@new_option
@click.option("--rated", is_flag=True, help="Play for your rating, with no hints or undo.")
@person_options
@click.pass_obj
def play(
    programs: Programs, rules: dict[str, Any], bots: tuple[str, ...], new: bool, rated: bool, person: Person
) -> None:
    """Play against bots, at once."""
    from hearts_client.cli.launcher import log_to_a_file, sit_at_own

    next_rules = rules or person.preferences.rules
    if rated:
        check_can_be_rated(resolve_rules(next_rules))
    own = not all(find_keyword(bot, programs.house) for bot in bots)
    config = own_config(*(["house"] if own else []))
    house, chosen = _with_own_bots({**programs.house, **config.house}, bots)
    seats = resolve_rules(next_rules).players - 1
    usual = [find_keyword(each, house) or next(iter(house)) for each in person.preferences.opponents[:seats]]
    named = [*chosen] or usual or [next(iter(house))]
    named += named[-1:] * (seats - len(named))
    config = evolve(
        config,
        house=house,
        password=secrets.token_urlsafe(),  # Other users of this machine can reach loopback too.
        abandon_seconds=_YEAR,
        identity_days=36500,
        name_hours=0,
        motd="",
        chat_log_days=0,
        port=0,
        ssh=None,
    )
    request = Request(rules, {"bots": chosen, "rated": rated}, new)
    create = Create("Hearts", next_rules, tuple(named), private=True, clock=0, rated=rated or None)
    log_to_a_file()
    with (
        embed.open_folder("solo", complain) as folder,
        (server := folder.load(config, programs.dealer)).listening(LOOPBACK),
    ):
        for table in server.tables:
            _carry_out(server, table, _decide(table, request), request)
        sit_at_own(server, person, SeatRequest(create=create), "")


@click.command(cls=BriefCommand, common=_COMMON, epilog=_REMEMBERED)
@rules_options
@bots_option(help="Seat a house bot. Repeatable.")
@click.option("--no-bot", is_flag=True, help="Empty the seats of a continued table's bots.")
@click.option("--table", type=read_table, metavar="NAME", help="The name of your table, or tournament.")
@new_option
@hosting_options
@person_options
@click.option("--no-rated", is_flag=True, help="Make a continued table's games friendly.")
@click.option("--tournament", is_flag=True, help="Run a tournament, of several tables and rounds.")
@format_options
@click.pass_obj
def host(
    programs: Programs,
    flags: dict[str, str],
    rules: dict[str, Any],
    bots: tuple[str, ...],
    no_bot: bool,
    table: str | None,
    no_rated: bool,
    tournament: bool,
    plan: dict[str, Any],
    new: bool,
    person: Person,
) -> None:
    """Serve the LAN and sit down. The screen shows what the others should type.

    If you left a table or a tournament open, it comes back as it was.
    """
    from hearts_client.cli.launcher import log_to_a_file

    if plan.keys() - {"clock", "rated"} and not tournament:
        raise Failure("Those options are for a tournament. Add --tournament.")
    for flag, is_on, is_off in (("bot", bots, no_bot), ("rated", plan.get("rated"), no_rated)):
        if is_on and is_off:
            raise Failure(f"Give --{flag} or --no-{flag}, not both.")
    if plan.get("rated"):
        check_can_be_rated(resolve_rules(rules))
    terms = dict(plan)
    if table:
        terms["table"] = flags["table"] = table
    if bots or no_bot:
        terms["bots"] = bots
    if no_rated:
        terms["rated"] = False
    log_to_a_file()
    run = partial(_host, programs, person, flags, tournament)
    if not run(Request(rules, terms, new)):
        run(Request(rules, terms, new=True))


def _host(
    programs: Programs, person: Person, given: Mapping[str, str], tournament: bool, request: Request
) -> bool:
    """Host until the user quits, with the flags that were `given` on top of those that are remembered.

    Return False, having changed nothing, if the remembered evening turns out to be over.
    """
    from hearts_client.cli.launcher import sit_at_own

    with embed.open_folder("host", complain) as folder, ExitStack() as ports:
        remembered = {} if request.new else folder.evening.flags
        flags = {**remembered, **given}
        hinting = partial(_hinting_at, [name for name in remembered if name not in given and flags[name]])
        config = hinting(partial(_configure, programs, person, flags, tournament))
        kept = {} if request.new else {name: tuple(each) for name, each in folder.evening.own_bots.items()}
        house, named = _with_own_bots({**config.house, **kept}, request.terms.get("bots", ()))
        own_bots = {name: command for name, command in house.items() if config.house.get(name) != command}
        server = folder.load(evolve(config, house=house), programs.dealer)
        request = evolve(
            request,
            terms={**request.terms, "bots": tuple(named)} if "bots" in request.terms else request.terms,
            host_table=config.host_table,
            last_rules=server.last_run.rules,
            last_terms=server.last_run.terms,
        )
        verdicts = {table: _decide_as_host(table, request, tournament) for table in server.tables}
        goes_on = not request.new and bool(server.tournaments or {*verdicts.values()} - {Verdict.GIVE_UP})
        if (remembered or kept) and not goes_on:
            return False

        bind = flags.get("bind") or EVERY_INTERFACE
        hinting(lambda: ports.enter_context(server.listening(bind, programs.gateway)))
        if request.new:
            server.cancel_tournaments()
        if tournament or server.tournaments:
            for table, verdict in verdicts.items():
                _carry_out(server, table, verdict, request)
            wanted, news = _settle_tournament(server, request)
        else:
            wanted, news, request = _settle_tables(server, request, verdicts, remembered.get("table", "home"))
        about_guests = server.settle_password(goes_on, drops_password=given.get("password") == "")
        # A port that was picked for us is kept as its number, so that guests find it again.
        ports_in_use = {"port": server.address.port, "ssh": server.ssh_port or ""}
        flags |= {name: str(port) for name, port in ports_in_use.items() if name in flags}
        server.remember(flags, own_bots, request.rules, request.terms)
        notices = saved_games.reopened(remembered, given), news, about_guests
        sit_at_own(server, person, wanted, " ".join(filter(None, notices)))
    return True


def _configure(programs: Programs, person: Person, flags: Mapping[str, str], tournament: bool) -> Config:
    file = Path(flags["config"]) if flags.get("config") else None
    return evolve(
        embed.configure(programs.house, file, {name: flags.get(name) for name in ("port", "password")}),
        name=f"{person.name}'s game",
        host_table=flags.get("table") or ("cup" if tournament else "home"),
        internet=bool(flags.get("internet")),
        # Friends come on whatever device is at hand, so a reserved name would shut its owner out.
        name_hours=0,
        # The config file's SSH port and certificate are for `hearts serve`.
        ssh=embed.SETTINGS["ssh"].parse(flags.get("ssh") or "none"),
        tls_cert="",
        tls_key="",
    )


def _hinting_at(remembered: list[str], step: Callable[[], T]) -> T:
    """Take a step. If it fails, say which flags were remembered, since the user has not typed them."""
    try:
        return step()
    except Failure as failure:
        if not (flags := [f"--{name}" for name in remembered if name not in ("table", "password")]):
            raise
        advice = "To change that, see hearts host --help-all; --new starts afresh."
        raise Failure(f"{failure} The game that you left had {listed(flags)}. {advice}") from None


def _with_own_bots(house: House, bots: tuple[str, ...]) -> tuple[House, list[str]]:
    """Return the house with these bots added to it, and the name that each of them has there."""
    staff = dict(house)
    names = []
    for text in bots:
        if name := find_keyword(text, house):
            names.append(name)
            continue
        from hearts_client.runners.players import check_loads

        check_loads(bot := find_bot(text), complain)
        command = house_command(bot)
        candidates = (f"{bot.label} {number}" if number > 1 else bot.label for number in itertools.count(1))
        names.append(next(name for name in candidates if staff.setdefault(name, command) == command))
    return staff, names


def _decide(table: "embed.LeftTable", request: Request) -> Verdict:
    """Decide about a table that was left open, and ask the user if need be."""
    answers: dict[Question, bool] = {}
    while isinstance(verdict := saved_games.decide(table, request, time.time(), answers), Question):
        answers[verdict] = not sys.stdin.isatty() or _ask(verdict, table)
    return verdict


def _decide_as_host(table: "embed.LeftTable", request: Request, tournament: bool) -> Verdict:
    if tournament and table.in_play and not request.new:
        raise Failure(f"{table.name} has an unfinished game. hearts host continues it; --new gives it up.")
    return Verdict.GIVE_UP if tournament else _decide(table, request)


def _ask(question: Question, table: "embed.LeftTable") -> bool:
    if question is Question.STILL_WANTED:
        unfinished = f"The game at {table.name} has been unfinished since {when(table.saved_at)}."
        return click.confirm(f"{unfinished} Continue it?", default=None, err=True)
    unfinished = f"Your game is unfinished, in hand {table.hands_scored + 1}."
    cost = ", as a last place," if table.rated else ""
    return click.confirm(f"{unfinished} Give it up{cost} for this one?", err=True)


def _carry_out(
    server: "embed.EmbeddedServer", table: "embed.LeftTable", verdict: Verdict, request: Request
) -> None:
    if verdict is Verdict.GIVE_UP:
        server.give_up(table)
    elif verdict is Verdict.CHANGE_GAME:
        rules = resolve_rules(request.rules) if saved_games.has_new_rules(table, request) else table.rules
        if rated := request.new_terms.get("rated"):
            check_can_be_rated(rules)
        server.change_game(table, rules, rated)
    if table.in_play and verdict in (Verdict.GIVE_UP, Verdict.CHANGE_GAME):
        complain(f"The unfinished game at {table.name} has been given up.")


def _settle_tables(
    server: "embed.EmbeddedServer",
    request: Request,
    verdicts: Mapping["embed.LeftTable", Verdict],
    last_name: str,
) -> tuple[SeatRequest, str, Request]:
    """Carry out the verdicts, and amend the host's table.

    Return the seat to ask for, a notice for the host, and the request without whatever was not heeded. The
    next run then takes those options as new.
    """
    going_on = [table for table, verdict in verdicts.items() if verdict is not Verdict.GIVE_UP]
    left = saved_games.own_table(going_on, request.host_table, last_name)
    for table, verdict in verdicts.items():
        _carry_out(server, table, verdict, request)
    amendment = saved_games.Amendment({})
    if own := next((table for table in server.tables if left and table.id == left.id), None):
        amendment = saved_games.amendment(own, request)
        if amendment.changes:
            server.amend(own, amendment.changes)
    wanted = SeatRequest(request.host_table, saved_games.table_to_open(request, left))
    unheeded = amendment.refused
    if Verdict.DECLINED in verdicts.values():
        request = evolve(request, rules=request.last_rules)
        unheeded += ("rated",)
    terms = {name: value for name, value in request.terms.items() if name not in unheeded}
    return wanted, amendment.news, evolve(request, terms=terms)


def _settle_tournament(server: "embed.EmbeddedServer", request: Request) -> tuple[SeatRequest, str]:
    """Amend the unfinished tournament, or plan one. Return what to ask the server for, and a notice."""
    left = server.tournaments[-1] if server.tournaments else None
    if left and (changes := saved_games.tournament_changes(left.plan, left.entrants, request)) is not None:
        if changes:
            server.amend_tournament(left, changes)
        news = "This is the tournament that you left unfinished. --new cancels it."
        return SeatRequest(instead=Board(left.plan.tournament, follow=True)), news
    plan = saved_games.tournament_to_open(request, left.plan if left else None)
    server.cancel_tournaments()
    # The whole list of entrants reaches our server on one line.
    server.config.max_line = max(server.config.max_line, 1024 + len(encode(plan)))
    return SeatRequest(instead=plan), ""
