"""These commands are for one bot: `hearts bot`, `hearts engine`, `hearts check` and `hearts train`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from hearts_client.bots import BUILT_IN
from hearts_client.cli.completion import a_bot, a_file
from hearts_client.cli.options import (
    complain,
    password_option,
    read_table_or_code,
    rules_options,
    sandbox_options,
    server_option,
    timeout_option,
)
from hearts_client.runners.catalog import NamedBot, find_bot
from hearts_io.signals import until_signalled
from hearts_io.system import require, usable_cores
from hearts_protocol.errors import Failure
from hearts_protocol.text import keyword, tidy
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import VERSIONS, Create, Hello, Secret
from hearts_server.embed import A_PATH

WHAT_A_BOT_IS = (
    f"BOT is {', '.join(BUILT_IN)}, an installed bot, FILE.py[:Class], FILE.npz or 'exec:COMMAND'. "
    "NAME=BOT names it, and BOT,KEY=VALUE gives a Python bot a parameter. "
    "For check, arena and bot it can also be a hand-in, as a folder or a zip, or a folder of hand-ins."
)
bot_argument = click.argument("text", metavar="BOT", shell_complete=a_bot)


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
@sandbox_options
@password_option
@rules_options
def bot(
    text: str,
    server: Address,
    table: str | None,
    name: str | None,
    games: int | None,
    seats: int,
    start: bool,
    trace: bool,
    timeout: float,
    sandbox: int,
    password: str | None,
    rules: dict[str, Any],
) -> None:
    """Seat a bot at a server. Given a folder of hand-ins, seat each under its own name."""
    import trio

    from hearts_client.net.route import Route, SeatRequest
    from hearts_client.runners.hand_ins import find_entrants, how_it_was_read, names_at_a_table
    from hearts_client.runners.headless import HeadlessSeat, SeatGroup
    from hearts_client.runners.players import player_for

    entrants = find_entrants(text)
    if entrants[1:] and (name or not table):
        raise Failure(f"{text} has {len(entrants)} hand-ins. They keep their own names, and need a --table.")
    for sentence in how_it_was_read(text, entrants):
        complain(sentence)
    labels = [each.label for each in entrants]
    names = dict(zip(labels, names_at_a_table(labels), strict=True))
    bots = _ready_to_play(entrants, sandbox)
    for each in bots:
        if not name and names[each.label] != each.label:
            complain(f"{each.label} plays as {names[each.label]}.")
    # With rules and no table's name, each seat would open a table of its own.
    table = table or (bots[0].label if rules and seats > 1 else None)
    wanted = SeatRequest(table, Create(table, rules) if table or rules else None)
    group = SeatGroup(
        wanted, games, start, seats * len(bots), click.echo, complain, trio.Event(), len(entrants) > 1
    )
    secret = Secret(password) if password else None

    def route(named: NamedBot, number: int) -> Route:
        called = tidy(name or names[named.label], "A name")
        hello = Hello(VERSIONS, called, "bot", password=secret, updates="turns")
        label = f"[{number}] " if group.seats > 1 else ""
        tracer = (lambda line: complain(label + line)) if trace else None
        return Route(
            server, hello, trace=tracer, owner="" if name else str(named.hand_in or named.script or "")
        )

    def echo_of(named: NamedBot) -> Callable[[str], None] | None:
        return complain if not group.has_several_bots else partial(_say_as, named) if trace else None

    async def play() -> None:
        async with trio.open_nursery() as engines:
            async with trio.open_nursery() as nursery:
                for number, named in enumerate(bots * seats, 1):
                    player = player_for(named, timeout, engines, echo_of(named))
                    seat = HeadlessSeat(player, named.label, group, tells_scores=number == 1)
                    nursery.start_soon(seat.play, route(named, number))
            engines.cancel_scope.cancel()

    trio.run(until_signalled, play)
    if troubles := list(group.troubles()):
        raise Failure(f"{'; '.join(troubles)}; see above.")


def _say_as(named: NamedBot, line: str) -> None:
    complain(f"{named.label}: {line}")


def _ready_to_play(entrants: list[NamedBot], sandbox: int) -> list[NamedBot]:
    """Return the entrants that load, each in its sandbox if one is wanted. Raises `Failure` if none does."""
    from hearts_client.runners.check_positions import first_prompt
    from hearts_client.runners.players import check_loads, find_unloadable
    from hearts_client.runners.sandbox import check_sandbox, sandboxed

    if sandbox:
        complain(check_sandbox(sandbox))
        entrants = [sandboxed(each, entrants, sandbox) for each in entrants]
    if len(entrants) == 1:
        check_loads(entrants[0], complain)
        return entrants
    out = find_unloadable(entrants, complain, usable_cores() + 1, first_prompt())
    for label, found in out.items():
        complain(f"{label} is not entered. {found.reason}")
    if len(out) == len(entrants):
        raise Failure("None of the hand-ins can play.")
    return [each for each in entrants if each.label not in out]


@click.command(epilog=WHAT_A_BOT_IS)
@click.argument("named", metavar="BOT", type=find_bot, shell_complete=a_bot)
@timeout_option
def engine(named: NamedBot, timeout: float) -> None:
    """Run a bot on standard input and output."""
    from hearts_client.runners.as_engine import run_python_bot

    if named.source:
        run_python_bot(named)
    else:
        _relay(named, timeout)


def _relay(named: NamedBot, timeout: float) -> None:
    """Pass updates and moves between our own standard streams and an `exec:` engine."""
    import trio

    from hearts_client.runners.as_engine import on_standard_streams
    from hearts_client.runners.players import player_for

    serve = on_standard_streams()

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
@sandbox_options
def check(text: str, timeout: float, sandbox: int) -> None:
    """Test a bot. It is taken through every kind of prompt, table size and awkward position.

    Give it the folder or zip that you will hand in, and --sandbox, to run it exactly as grading will.
    """
    import trio

    from hearts_client.runners.checker import run_checks
    from hearts_client.runners.hand_ins import find_entrant, how_it_was_read
    from hearts_client.runners.sandbox import is_a_general_folder

    named = find_entrant(text)
    for sentence in how_it_was_read(text, [named]):
        complain(sentence)
    if sandbox and not named.hand_in and named.folder and not is_a_general_folder(named.folder):
        complain("It is checked with its whole folder. If it uses other files there, hand in the folder.")
        named = evolve(named, home=named.folder)
    (named,) = _ready_to_play([named], sandbox)
    trio.run(until_signalled, partial(run_checks, named, timeout, click.echo, complain))


@click.command()
@click.argument("folder", type=A_PATH)
@click.option(
    "--deals",
    type=click.IntRange(1),
    default=2_400_000,
    metavar="N",
    show_default=True,
    help="In all, with those already played.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=1,
    metavar="N",
    show_default=True,
    help="The same seed and workers give the same weights.",
)
@click.option(
    "--from",
    "start",
    metavar="WEIGHTS",
    shell_complete=a_file,
    help="Start from a weights file, or from strong.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 16),
    metavar="N",
    help="How many cores to use.  [default: all, up to 8]",
)
def train(folder: Path, deals: int, seed: int, start: str | None, workers: int | None) -> None:
    """Train a bot like strong by self-play. It goes in FOLDER/weights.npz; run it again to resume."""
    require("train", "Training")
    from hearts_client.ai.network import SHIPPED
    from hearts_client.ai.training import trainer

    weights = None if start is None else SHIPPED if keyword(start) == "strong" else Path(start)
    try:
        trainer.train(
            folder,
            trainer.Recipe.for_run(deals),
            seed,
            weights,
            workers or min(usable_cores(), 8),
            click.echo,
        )
    except OSError as error:
        raise Failure(f"Cannot use {error.filename or folder}: {error.strerror}.") from None
