"""Commands for people."""

import itertools
import secrets
import sys
import textwrap
from collections.abc import Mapping
from functools import partial
from typing import Any

import click
from attrs import evolve

from hearts_client.cli.completion import a_bot
from hearts_client.cli.options import (
    complain,
    password_option,
    read_password,
    read_pasted,
    read_table,
    read_table_or_code,
    rules_options,
)
from hearts_client.cli.player_options import Person, person_options
from hearts_client.cli.tournament_options import USUAL_TOURNAMENT, format_options
from hearts_client.net.route import SeatRequest
from hearts_client.runners.catalog import find_bot, house_command
from hearts_client.text import explain
from hearts_protocol.errors import Code, Failure, Refusal, first_of
from hearts_protocol.game.rules import OPTIONS, all_presets, resolve_rules, why_unrated
from hearts_protocol.limits import DAY
from hearts_protocol.settings import typed_as
from hearts_protocol.text import find_keyword, listed
from hearts_protocol.wire.address import DEFAULT_PORT, Address, has_invitation
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Create, CreateTournament
from hearts_server.embed import (
    EVERY_INTERFACE,
    LOOPBACK,
    SETTINGS,
    Config,
    Programs,
    config_options,
    own_config,
    setting_option,
)

_YEAR = 365 * DAY
House = Mapping[str, tuple[str, ...]]

bots_option = partial(click.option, "--bot", "bots", multiple=True, metavar="BOT", shell_complete=a_bot)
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
    from hearts_client.cli.own_server import play_at_own

    if rated:
        _check_can_be_rated(rules or person.preferences.rules)
    own = not all(find_keyword(bot, programs.house) for bot in bots)
    config = own_config(*(["house"] if own else []))
    house, chosen = _with_own_bots({**programs.house, **config.house}, bots)
    usual, seats = person.preferences, resolve_rules(rules or person.preferences.rules).players - 1
    remembered = [find_keyword(each, house) or next(iter(house)) for each in usual.opponents[:seats]]
    named = [*chosen] or remembered or [next(iter(house))]
    named += named[-1:] * (seats - len(named))
    # Other users of this machine can reach loopback too.
    config = evolve(
        config,
        house=house,
        password=secrets.token_urlsafe(),
        abandon_seconds=_YEAR,
        identity_days=36500,
        name_hours=0,
        motd="",
        chat_log_days=0,
        port=0,
        ssh=None,
    )
    create = Create("Hearts", rules, tuple(named), private=True, clock=0, rated=rated or None)
    play_at_own(config, LOOPBACK, person, create, new, usual_rules=usual.rules, chosen_bots=chosen)


@click.command()
@rules_options
@bots_option(help="Seat a house bot. Repeatable.")
@click.option("--table", type=read_table, metavar="NAME", help="The name of your table, or tournament.")
@new_option
@click.option("--internet", is_flag=True, help="Ask your router to let in friends who have the invitation.")
@click.option("--bind", default=EVERY_INTERFACE, metavar="ADDR", help="Listen on this address alone.")
@setting_option(SETTINGS["ssh"])
@config_options("port", "password")
@person_options
@click.option(
    "--tournament",
    is_flag=True,
    help="Run a tournament. The options below need it, but for --rated and --clock.",
)
@format_options
@click.pass_obj
def host(
    programs: Programs,
    config: Config,
    rules: dict[str, Any],
    bots: tuple[str, ...],
    table: str | None,
    tournament: bool,
    plan: dict[str, Any],
    new: bool,
    internet: bool,
    bind: str,
    ssh: str | None,
    person: Person,
) -> None:
    """Serve the LAN and sit down. The screen shows what the others should type."""
    from hearts_client.cli.own_server import organise_at_own, play_at_own

    if plan.keys() - {"clock", "rated"} and not tournament:
        raise Failure("Those options are for a tournament. Add --tournament.")
    if plan.get("rated"):
        _check_can_be_rated(rules)
    house, named = _with_own_bots(config.house, bots)
    table = table or (USUAL_TOURNAMENT if tournament else "home")
    # Friends come on whatever device is at hand, so a reserved name would shut its owner out.
    config = evolve(config, house=house, name=f"{person.name}'s game", host_table=table, name_hours=0)
    # The config file's SSH port and certificate are for `hearts serve`.
    ssh_port = None if ssh is None else SETTINGS["ssh"].parse(ssh)
    config = evolve(config, ssh=ssh_port, tls_cert="", tls_key="", internet=internet)
    if tournament:
        asked = CreateTournament(table, rules, bot=named[0] if named else None, **plan)
        # The list of entrants reaches our server on one line.
        config = evolve(config, max_line=max(config.max_line, 1024 + len(encode(asked))))
        organise_at_own(config, bind, person, asked, new, programs.gateway)
    else:
        create = Create(table, rules, tuple(named), latecomers=True, **plan)
        play_at_own(config, bind, person, create, new, programs.gateway)


@click.command()
@click.argument("server", nargs=-1, metavar="[INVITATION | HOST[:PORT]]")
@click.option(
    "--table", type=read_table_or_code, metavar="NAME", help="Go straight to this table or tournament."
)
@click.option("--watch", is_flag=True, help="Watch that table, or the host's, rather than sit down.")
@password_option
@rules_options
@person_options
def join(
    server: tuple[str, ...],
    table: str | None,
    watch: bool,
    password: str | None,
    rules: dict[str, Any],
    person: Person,
) -> None:
    """Go to someone else's server. Paste its invitation, or give nothing to find it on the LAN.

    If you give rules, you open a table with them, unless --table names one that is there.
    """
    from hearts_client.cli.launch import visit

    if watch and rules:
        raise Failure("--watch takes no rules: they are for opening a table.")
    wanted = SeatRequest(table, Create(table, rules, latecomers=True) if rules else None, watch)
    address = read_pasted(server) or _find_server(person)
    for tries_left in range(3, -1, -1):
        try:
            return visit(address, password, person, wanted)
        except* Refusal as refusals:
            if first_of(refusals).code != Code.BAD_PASSWORD or not tries_left or not sys.stdin.isatty():
                raise
        why = "That was not it." if password else "This server lets in only those who are invited."
        question = f"{why} Its invitation or password"
        password = click.prompt(question, hide_input=True, value_proc=read_password, err=True)
        if has_invitation(password) and (invited_to := read_pasted([password])):
            address, password = invited_to, None
    return None


def _check_can_be_rated(rules: dict[str, Any]) -> None:
    if why := why_unrated(resolve_rules(rules)):
        raise Failure(f"Such a game cannot be rated, as {why}.")


def _with_own_bots(house: House, bots: tuple[str, ...]) -> tuple[House, list[str]]:
    """The house with these bots added, and what each is called there."""
    staff, names = dict(house), []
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


def _find_server(person: Person) -> Address:
    import trio

    from hearts_client.net.connection import NotEncrypted
    from hearts_client.net.discovery import discover

    click.echo("Looking for games on this network...", err=True)
    found = trio.run(discover)
    if not found:
        recent = person.preferences.recent_servers
        lately = f" Lately you have been at {listed(recent)}." if recent else ""
        raise Failure(
            "No game was found. Ask the host for the line on their screen, or type: hearts join ADDRESS. "
            "A firewall or guest Wi-Fi may be blocking UDP port 5353 (finding) "
            f"or TCP port {DEFAULT_PORT} (playing).{lately}"
        )
    for number, each in enumerate(found, 1):
        click.echo(f"{number}. {each.name} at {each.address.short}", err=True)
    chosen: int = click.prompt("Which", 1, type=click.IntRange(1, len(found)), err=True) if found[1:] else 1
    if not found[chosen - 1].key:
        raise NotEncrypted(found[chosen - 1].address)
    return found[chosen - 1].address


@click.command("rules")
@click.argument("named_preset", required=False, metavar="[PRESET]")
@rules_options
def show_rules(rules: dict[str, Any]) -> None:
    """Explain the game, for any preset and options."""
    pages = explain.pages(resolve_rules(rules))
    pages["Presets"] = [(name, preset.summary) for name, preset in all_presets(own_config().presets).items()]
    pages["Options for --rule"] = [(name, f"{o.help} ({typed_as(o.values)})") for name, o in OPTIONS.items()]
    for title, entries in pages.items():
        margin = max(len(heading) for heading, _ in entries) + 4
        click.secho(title, bold=True)
        for heading, text in entries:
            click.echo(
                textwrap.fill(
                    text, 79, initial_indent=f"  {heading}".ljust(margin), subsequent_indent=" " * margin
                )
            )
        click.echo()
