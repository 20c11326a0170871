"""`hearts arena`."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import orjson
from attrs import evolve

from hearts_client.cli.bots import WHAT_A_BOT_IS
from hearts_client.cli.options import complain, rules_options, timeout_option
from hearts_client.runners.catalog import Named, find_bot
from hearts_io.files import write_new, writing
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules

_COUNT = click.IntRange(1, 10**9)


@click.command(epilog=WHAT_A_BOT_IS)
@click.argument("bots", nargs=-1, required=True, type=find_bot, metavar="BOT BOT...")
@click.option("--deals", type=_COUNT, metavar="N", help="Each is played in every seating.  [default: 1000]")
@click.option(
    "--games", type=click.IntRange(0, 10**9), is_flag=False, flag_value=0, metavar="[N]",
    help="Play whole games, and report who wins them.  [default: 100]",
)  # fmt: skip
@click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    default=1,
    metavar="N",
    show_default=True,
    help="The same seed gives the same results.",
)
@click.option("--until-settled", is_flag=True, help="Stop as soon as it is clear who is better.")
@click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="Processes.  [default: one a core]"
)
@click.option("--records", type=Path, metavar="DIR", help="Save every seating there, for hearts replay.")
@click.option(
    "--worst", type=click.IntRange(0, 1000), default=0, metavar="N", help="List the first bot's worst deals."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--trace", is_flag=True, help="Show what the bots print.")
@timeout_option
@rules_options
def arena(
    bots: tuple[Named, ...],
    deals: int | None,
    games: int | None,
    seed: int,
    until_settled: bool,
    workers: int | None,
    records: Path | None,
    worst: int,
    as_json: bool,
    trace: bool,
    timeout: float,
    rules: dict[str, Any],
) -> None:
    """Measure bots against each other on duplicate deals. Ctrl-C gives the results so far."""
    from hearts_client.arena.match import Match
    from hearts_client.arena.report import report
    from hearts_client.arena.tally import Tally
    from hearts_client.arena.workers import outcomes

    if deals and games is not None:
        raise Failure("Give --deals for single hands or --games for whole games, not both.")
    if records and (records / "1-1.jsonl").exists():
        raise Failure(f"{records} has the records of another match. Name a new folder.")
    match = Match(
        bots=_entrants(bots),
        rules=resolve_rules(rules),
        seed=seed,
        whole_games=games is not None,
        timeout=timeout,
        echo=trace,
        keep_records=records is not None,
    )
    count = games or deals or (100_000 if until_settled else 100 if match.whole_games else 1000)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    tally, interrupted = Tally(match, worst), False
    try:
        with (
            closing(outcomes(match, count, workers or cores)) as played,
            click.progressbar(
                played, count, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
            ) as bar,
        ):
            for outcome in bar:
                if records:
                    _save(records, outcome.number, outcome.records)
                for named, had, now in zip(match.bots, tally.conduct, outcome.conduct, strict=True):
                    if now.first_fault and not had.first_fault:
                        click.echo(f"\n{named.label} has failed. {now.first_fault}\n", err=True)
                tally.add(outcome)
                if until_settled and tally.settled:
                    break
    except KeyboardInterrupt:
        interrupted = True
    for named, conduct in zip(match.bots, tally.conduct, strict=True):
        if conduct.faults:
            kinds = ", ".join(f"{count} {kind}" for kind, count in conduct.faults.items())
            click.echo(
                f"{named.label} had faults ({kinds}), and the first option was played for it.", err=True
            )
    if tally.deals:
        results: dict[str, Any] = tally.results() | {"interrupted": interrupted}
        click.echo(orjson.dumps(results).decode() if as_json else "\n".join(report(results)))
        if records and not as_json:
            deal = results["worst"][0]["deal"] if worst else 1
            click.echo(
                f"To see the first seating of deal {deal}: hearts replay {records / f'{deal}-1.jsonl'}"
            )
        elif worst and not as_json:
            click.echo("To see them, run this again with --records DIR.")
    else:
        complain("No deal was finished, so there are no results.")
    if interrupted:
        raise click.Abort


def _entrants(bots: tuple[Named, ...]) -> tuple[Named, ...]:
    from hearts_client.runners.players import check_loads

    if len(bots) < 2:
        raise Failure("The arena needs two bots or more, as in: hearts arena mybot.py casual")
    for named in bots:
        check_loads(named, complain)
    labels = [named.label for named in bots]
    return tuple(
        evolve(named, label=f"{named.label} {twins + 1}")
        if (twins := labels[:number].count(named.label))
        else named
        for number, named in enumerate(bots)
    )


def _save(folder: Path, deal: int, records: list[bytes]) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for seating, lines in enumerate(records, 1):
        write_new(folder / f"{deal}-{seating}.jsonl", lines)
