"""Commands that run one bot."""

import os
import random
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from hearts_client.bots import BUILT_IN
from hearts_client.cli.completion import a_bot
from hearts_client.cli.options import (
    complain,
    password_option,
    read_table_or_code,
    rules_options,
    server_option,
    timeout_option,
)
from hearts_client.runners.catalog import Named, find_bot
from hearts_io.signals import until_signalled
from hearts_protocol.text import tidy
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import VERSIONS, Create, Hello, Secret
from hearts_protocol.wire.engine_faults import TELLS_FAULTS, Fault
from hearts_protocol.wire.messages import Update

WHAT_A_BOT_IS = (
    f"BOT is {', '.join(BUILT_IN)}, an installed bot, FILE.py[:Class], FILE.npz or 'exec:COMMAND'. "
    "NAME=BOT names it, and BOT,KEY=VALUE gives a Python bot a parameter."
)
bot_argument = click.argument("named", metavar="BOT", type=find_bot, shell_complete=a_bot)


@click.command(epilog=WHAT_A_BOT_IS)
@bot_argument
@server_option
@click.option(
    "--table",
    type=read_table_or_code,
    metavar="NAME",
    help="A table or tournament. A missing table is opened.",
)
@click.option("--name", help="What the others see it as.")
@click.option(
    "--games",
    type=click.IntRange(0),
    metavar="N",
    help="Games to play; 0 never stops.  [default: 1, or every round of a tournament]",
)
@click.option(
    "--seats",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="N",
    help="Seats to take, each its own player.",
)
@click.option("--start", is_flag=True, help="Fill the empty seats with house bots, rather than wait.")
@click.option("--trace", is_flag=True, help="Show every line sent and received, on standard error.")
@timeout_option
@password_option
@rules_options
def bot(
    named: Named,
    server: Address,
    table: str | None,
    name: str | None,
    games: int | None,
    seats: int,
    start: bool,
    trace: bool,
    timeout: float,
    password: str | None,
    rules: dict[str, Any],
) -> None:
    """Seat a bot at a server."""
    import trio

    from hearts_client.net.reconnecting import Route
    from hearts_client.net.seat_request import SeatRequest
    from hearts_client.runners.headless import Headless, Plan
    from hearts_client.runners.players import check_loads, player_for

    check_loads(named, complain)
    table = table or (named.label if rules and seats > 1 else None)  # or each seat would open its own
    wanted = SeatRequest(table, Create(table, rules) if table or rules else None)
    plan = Plan(wanted, games, start, seats, click.echo, complain, trio.Event())
    secret = Secret(password) if password else None
    hello = Hello(VERSIONS, tidy(name or named.label, "A name"), "bot", password=secret, updates="turns")

    def route(number: int) -> Route:
        label = f"[{number}] " if seats > 1 else ""
        return Route(server, hello, trace=(lambda line: complain(label + line)) if trace else None)

    async def play() -> None:
        async with trio.open_nursery() as engines:
            async with trio.open_nursery() as nursery:
                for number in range(1, seats + 1):
                    seat = Headless(
                        player_for(named, timeout, engines, complain), plan, tells_scores=number == 1
                    )
                    nursery.start_soon(seat.play, route(number))
            engines.cancel_scope.cancel()

    trio.run(until_signalled, play)
    plan.check_all_went_well(named.label)


@click.command(epilog=WHAT_A_BOT_IS)
@bot_argument
@timeout_option
@click.option("--load-only", is_flag=True, hidden=True)
def engine(named: Named, timeout: float, load_only: bool) -> None:
    """Run a bot on standard input and output."""
    from hearts_client.bots import REPEATABLE
    from hearts_client.runners.as_engine import run_engine
    from hearts_client.runners.in_process import InProcess
    from hearts_client.runners.loading import load_bot, warn_of_misspelt_methods
    from hearts_io.streams import claim_stdout

    if REPEATABLE in os.environ:
        random.seed(0)
    moves, tell_faults = claim_stdout(), bool(os.environ.pop(TELLS_FAULTS, ""))

    def serve(choose: Callable[[Update], tuple[str, ...]]) -> None:
        try:
            # Not `sys.stdin`: a thread that is left waiting on it holds a lock that Python needs at exit.
            with os.fdopen(os.dup(0), "rb") as updates:
                run_engine(choose, updates, moves, tell_faults)
        except Fault as fault:
            complain(fault.detail)
            raise

    if not named.source:
        _relay(named, timeout, serve)
    elif load_only:
        warn_of_misspelt_methods(type(load_bot(named)))
    else:
        serve(InProcess(load_bot(named)).choose)


def _relay(
    named: Named, timeout: float, serve: Callable[[Callable[[Update], tuple[str, ...]]], None]
) -> None:
    """Stand between an `exec:` engine and whoever runs us."""
    import trio

    from hearts_client.runners.players import player_for

    async def relay() -> None:
        async with trio.open_nursery() as nursery:
            player = player_for(named, timeout, nursery, complain)
            try:
                await trio.to_thread.run_sync(
                    serve, lambda update: trio.from_thread.run(player.answer, update), abandon_on_cancel=True
                )
            finally:
                await player.aclose()
            nursery.cancel_scope.cancel()

    trio.run(until_signalled, relay)


@click.command(epilog=WHAT_A_BOT_IS)
@bot_argument
@timeout_option
def check(named: Named, timeout: float) -> None:
    """Test a bot. It is taken through every kind of prompt, table size and awkward position."""
    import trio

    from hearts_client.runners.checker import run_checks
    from hearts_client.runners.players import check_loads

    check_loads(named, complain)
    trio.run(until_signalled, partial(run_checks, named, timeout, click.echo, complain))
