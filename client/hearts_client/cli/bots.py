"""Commands that run one bot."""

import os
import random
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import click

from hearts_client.cli.options import password_option, read_address, read_table, rules_options, timeout_option
from hearts_client.runners.catalog import BUILT_IN, Named, check_loads, find_bot, load_bot
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted, tidy
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import VERSIONS, Create, Hello, Secret

WHAT_A_BOT_IS = (
    f"BOT is {', '.join(BUILT_IN)}, an installed bot, FILE.py[:Class], FILE.npz or 'exec:COMMAND'."
)
bot_argument = click.argument("named", metavar="BOT", type=find_bot)
complain = partial(click.echo, err=True)


@click.command(epilog=WHAT_A_BOT_IS)
@bot_argument
@click.option(
    "--server",
    type=read_address,
    default="localhost",
    metavar="HOST[:PORT]",
    help="Where to play.  [default: this machine]",
)
@click.option(
    "--table", type=read_table, metavar="NAME", help="Opened, with the rules given, if it is missing."
)
@click.option("--name", help="What the others see it as.")
@click.option(
    "--games",
    type=click.IntRange(0),
    default=1,
    metavar="N",
    help="Games to play; 0 never stops.  [default: 1]",
)
@click.option(
    "--seats", type=click.IntRange(1, 100), default=1, metavar="N", help="Seats to take, each its own player."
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
    games: int,
    seats: int,
    start: bool,
    trace: bool,
    timeout: float,
    password: str | None,
    rules: dict[str, Any],
) -> None:
    """Seat a bot at a server."""
    import trio

    from hearts_client.cli.signals import until_signalled
    from hearts_client.net.reconnecting import Route
    from hearts_client.net.seat_request import SeatRequest
    from hearts_client.runners.headless import Headless, Outing
    from hearts_client.runners.players import mind_of

    check_loads(named)
    table = table or (named.label if rules and seats > 1 else None)  # or each seat would open its own
    wanted = SeatRequest(table, Create(table, rules) if table or rules else None)
    outing = Outing(wanted, games, start, seats, click.echo, complain, trio.Event())
    secret = Secret(password) if password else None
    hello = Hello(VERSIONS, tidy(name or named.label, "A name"), "bot", password=secret, updates="turns")
    players = [Headless(mind_of(named, timeout, echo=True), outing, tells_scores=not n) for n in range(seats)]

    def route(number: int) -> Route:
        label = f"[{number}] " if seats > 1 else ""
        return Route(server, hello, trace=(lambda line: complain(label + line)) if trace else None)

    async def play() -> None:
        async with trio.open_nursery() as nursery:
            for number, player in enumerate(players, 1):
                nursery.start_soon(player.play, route(number))

    trio.run(until_signalled, play)
    if outing.faults:
        raise Failure(f"{named.label} failed {counted(outing.faults.total(), 'time')}; see above.")


@click.command(epilog=WHAT_A_BOT_IS)
@bot_argument
@timeout_option
def engine(named: Named, timeout: float) -> None:
    """Run a bot on standard input and output."""
    from hearts_client.runners.engine import REPEATABLE, run_engine
    from hearts_client.runners.players import TELLS_FAULTS, Engine, Fault, InProcess

    if REPEATABLE in os.environ:
        random.seed(0)
    moves = sys.stdout.buffer
    with redirect_stdout(sys.stderr):
        mind = InProcess(load_bot(named)) if named.source else Engine(named, timeout, echo=True)
        try:
            run_engine(
                mind,
                sys.stdin.buffer,
                moves,
                tell_faults=bool(named.source and os.environ.pop(TELLS_FAULTS, "")),
            )
        except Fault as fault:
            complain(fault.detail)
            raise
        finally:
            mind.close()


@click.command(epilog=WHAT_A_BOT_IS)
@bot_argument
@timeout_option
def check(named: Named, timeout: float) -> None:
    """Test a bot. It is taken through every kind of prompt, table size and awkward position."""
    from hearts_client.runners.checker import run_checks

    check_loads(named)
    run_checks(named, timeout, click.echo)
