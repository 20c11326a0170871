"""The `hearts arena` command, which measures bots against each other."""

import secrets
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from attrs import evolve

from hearts_client.cli.bots import WHAT_A_BOT_IS
from hearts_client.cli.completion import a_bot
from hearts_client.cli.options import complain, rules_options, sandbox_options, timeout_option
from hearts_client.runners.catalog import NamedBot
from hearts_io.files import replace_bytes
from hearts_io.system import usable_cores
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.text import counted, quote, suggest
from hearts_server.embed import A_PATH

if TYPE_CHECKING:
    from hearts_client.arena.match_runner import MatchRunner
    from hearts_client.arena.results import MatchResults
    from hearts_client.runners.players import Unloadable

_COUNT = click.IntRange(1, 10**9)
_GUESSABLE = 10**12  # A bot can try the seeds below this against the cards that it is dealt.
_NOT_TOGETHER = [
    ("--deals", "--games"),
    ("--mixed", "--gauntlet"),
    ("--mixed", "--worst"),
    ("--json", "--csv"),
    ("--workers", "--cluster"),
]


@click.command(epilog=WHAT_A_BOT_IS)
@click.argument("named", nargs=-1, required=True, shell_complete=a_bot, metavar="BOT BOT...")
@click.option("--deals", type=_COUNT, metavar="N", help="Each is played in every seating.  [default: 1000]")
@click.option(
    "--games", type=click.IntRange(0, 10**9), is_flag=False, flag_value=0, metavar="[N]",
    help="Play whole games, and report who wins them.  [default: 100]",
)  # fmt: skip
@click.option("--mixed", is_flag=True, help="Seat different bots at each table. It is for many entrants.")
@click.option("--gauntlet", is_flag=True, help="Play only the first bot against each of the others.")
@click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), metavar="N",
    help="The same seed gives the same results.  [default: 1; a secret one with --sandbox]",
)  # fmt: skip
@click.option("--until-settled", is_flag=True, help="Stop as soon as it is clear who is better.")
@click.option(
    "--margin", type=click.FloatRange(0.001, 1000), metavar="X",
    help="Stop then, or when no difference is larger than this; if mixed, when each rating is within it.",
)  # fmt: skip
@click.option("--resume", is_flag=True, help="Go on from where the same command stopped.")
@click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="Processes.  [default: one a core]"
)
@click.option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")
@sandbox_options
@click.option("--fresh", is_flag=True, help="A new process for every hand. It is slow, and seldom needed.")
@click.option("--records", type=A_PATH, metavar="DIR", help="Save every seating there, for hearts replay.")
@click.option(
    "--worst", type=click.IntRange(0, 1000), default=0, metavar="N", help="List the first bot's worst deals."
)
@click.option("--cross-table", is_flag=True, help="Also show each bot against each other.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--csv", "as_table", is_flag=True, help="Print the ranking for a spreadsheet.")
@click.option("--html", type=A_PATH, metavar="FILE", help="Also save a report, with error bars.")
@click.option("--feedback", type=A_PATH, metavar="DIR", help="Also save a page there for each entrant.")
@click.option("--trace", is_flag=True, help="Show what the bots print.")
@click.option(
    "--debug", type=_COUNT, metavar="DEAL", help="Play that deal alone, with the first bot in this process."
)
@click.option(
    "--seat",
    type=click.IntRange(1, 6),
    metavar="N",
    help="With --debug: only where it has this seat, from 1.",
)
@click.option("--bot", "debugged", metavar="NAME", help="With --debug: this bot, and not the first.")
@timeout_option
@rules_options
def arena(named: tuple[str, ...], rules: dict[str, Any], **given: Any) -> None:
    """Measure bots against each other on duplicate deals. Ctrl-C gives the results so far."""
    from hearts_client.arena.journal import MatchJournal
    from hearts_client.arena.match import Match, with_distinct_labels
    from hearts_client.arena.match_runner import MAKE_UP, MatchPlan, MatchRunner, admit_bots, bots_files
    from hearts_client.runners.hand_ins import find_entrants, how_it_was_read

    _check_options(given, named)
    entrants: list[NamedBot] = []
    for text in named:
        entrants += (found := find_entrants(text, must_be_several=len(named) == 1))
        for sentence in how_it_was_read(text, found):
            complain(sentence)
    bots = with_distinct_labels(entrants)
    secret = bool(given["sandbox"]) and given["seed"] is None
    match = Match(
        bots=bots,
        entries=bots,
        rules=resolve_rules(rules),
        seed=secrets.randbits(53) if secret else 1 if given["seed"] is None else given["seed"],
        whole_games=given["games"] is not None,
        sandbox=given["sandbox"],
        echo=given["trace"],
        keep_records=given["records"] is not None,
        **{name: given[name] for name in ("mixed", "gauntlet", "timeout", "fresh")},
    )
    cores = usable_cores()
    about_one = given["debug"] or given["gauntlet"] or given["worst"]
    needed = bots[_number_of(given["debugged"], bots)].label if about_one else None
    match, unloadable = admit_bots(match, cores + 1, complain, needed)
    if given["debug"]:
        from hearts_client.arena.referee import debug

        debug(match, _number_of(given["debugged"], match.bots), given["debug"], given["seat"], click.echo)
        return
    settling = given["until_settled"] or given["margin"] is not None
    deals = given["games"] or given["deals"] or (100_000 if settling else 100 if match.whole_games else 1000)
    rest = {name: given[name] for name in ("margin", "worst", "cluster", "records")}
    outputs = tuple(given[name] for name in ("html", "records", "feedback") if given[name])
    workers = min(given["workers"] or cores, deals)
    plan = MatchPlan(deals=deals, workers=workers, until_settled=settling, **rest)
    files = bots_files(match.bots, outputs)
    with closing(MatchJournal(match, files, secret, given["resume"], _resume_after_all)) as journal:
        if plan.records and not _has_records(plan.records) and journal.deals:
            raise Failure(f"{plan.records} lacks the deals so far. Go on without --records, or start again.")
        runner = MatchRunner(evolve(match, seed=journal.seed), plan, journal, complain)
        if not (interrupted := _play(runner, deals)):
            journal.note_finished()
    for each, conduct in zip(match.bots, runner.conduct, strict=True):
        if kinds := ", ".join(f"{count} {kind}" for kind, count in conduct.faults.items()):
            complain(f"{each.label} had faults ({kinds}), and the first option was played for it.")
    results = runner.results(unloadable, interrupted)
    if runner.tally.deals or (runner.too_few and (given["as_json"] or given["as_table"])):
        _show(results, given, settling)
    if secret and given["as_table"]:
        complain(f"The seed was {journal.seed}.")
    if interrupted:
        nothing = "" if runner.tally.deals else "No deal was finished, so there are no results yet. "
        feedback = ", and writes the feedback" if given["feedback"] else ""
        complain(f"{nothing}The same command with --resume goes on from here{feedback}.")
        raise click.Abort
    if given["feedback"]:
        _write_feedback(given["feedback"], runner, results, unloadable, given["workers"] or cores)
    if not runner.tally.deals:
        advice = f" {MAKE_UP}" if match.mixed else ""
        raise Failure(f"Too few bots are left to fill a table, so there are no results.{advice}")


def _write_feedback(
    folder: Path,
    runner: "MatchRunner",
    results: "MatchResults",
    unloadable: "dict[str, Unloadable]",
    workers: int,
) -> None:
    from hearts_client.arena.feedback import write_pages

    pages = write_pages(folder, runner, results, unloadable, workers)
    count = len(runner.match.entries)
    with click.progressbar(pages, count, "Feedback", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for _ in bar:
            pass
    complain(f"{folder} has {counted(count, 'page')} of feedback.")


def _check_options(given: dict[str, Any], named: tuple[str, ...]) -> None:
    names = {"as_json": "json", "as_table": "csv", "debugged": "bot"}
    flags = {
        f"--{names.get(name, name)}"
        for name, value in given.items()
        if value or (name == "games" and value == 0)
    }
    for pair in _NOT_TOGETHER:
        if flags.issuperset(pair):
            raise Failure(f"Give {' or '.join(pair)}, not both.")
    for flag in ("--seat", "--bot"):
        if flag in flags and "--debug" not in flags:
            raise Failure(f"{flag} is for --debug.")
    if given["debug"] and given["sandbox"] and given["seed"] is None:
        raise Failure("That match had a secret seed, which it printed at its end. Give it with --seed.")
    if given["mixed"] and given["until_settled"] and not given["margin"]:
        raise Failure("With --mixed, say how near each rating has to be: --margin 0.3")
    if _has_records(given["records"]) and not (given["resume"] or given["debug"]):
        raise Failure(f"{given['records']} has records in it already. Name a new folder.")
    if given["html"] and not given["html"].absolute().parent.is_dir():
        raise Failure(f"There is no folder {given['html'].parent} for the report.")
    if given["html"] and given["html"].is_file() and given["html"].suffix.lower() not in (".html", ".htm"):
        raise Failure(f"The report would replace {given['html']}. Give --html a name such as report.html.")
    if (feedback := given["feedback"]) and any(
        feedback.absolute().is_relative_to(Path(each).absolute())
        for each in named
        if Path(each).absolute() != Path.cwd()
    ):
        raise Failure(
            f"{feedback} is among the hand-ins, where a bot could read it. Name a folder outside them."
        )
    if feedback and (feedback.is_file() or not feedback.absolute().parent.is_dir()):
        raise Failure(f"--feedback needs a folder, and {feedback} cannot be one.")
    if given["sandbox"] and given["seed"] is not None and given["seed"] < _GUESSABLE:
        complain("A bot could guess so small a seed, and from it the cards. Without --seed, it is secret.")


def _has_records(folder: Path | None) -> bool:
    return bool(folder and (folder / "1-1.jsonl").exists())


def _number_of(name: str | None, bots: tuple[NamedBot, ...]) -> int:
    labels = [each.label for each in bots]
    if name is not None and name not in labels:
        raise Failure(f"There is no entrant {quote(name)}. {suggest(name, labels)}")
    return 0 if name is None else labels.index(name)


def _resume_after_all(deals: int) -> bool:
    question = f"This match was cut short after {counted(deals, 'deal')}. Go on from there?"
    return sys.stdin.isatty() and click.confirm(question, default=True, err=True)


def _play(runner: "MatchRunner", deals: int) -> bool:
    """Play the match with a progress bar, and return whether it was interrupted."""
    bar = click.progressbar(length=deals, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty())
    try:
        with closing(runner.play()) as steps, bar:
            for step in steps:
                bar.update(step)
    except KeyboardInterrupt:
        return True
    return False


def _show(results: "MatchResults", given: dict[str, Any], settling: bool) -> None:
    from hearts_client.arena import report
    from hearts_client.text.columns import as_csv

    if given["as_json"]:
        click.echo(results.to_json())
    elif given["as_table"]:
        click.echo(as_csv(report.spreadsheet_rows(results)), nl=False)
    else:
        click.echo("\n".join(report.report(results, given["cross_table"], settling)))
        if given["records"] or given["worst"]:
            click.echo(_how_to_look(results, given["records"]))
    if given["html"] and results.bots:
        replace_bytes(given["html"], report.page(results).encode())


def _how_to_look(results: "MatchResults", records: Path | None) -> str:
    worst = results.worst
    deal, seating = (worst[0].deal, worst[0].seating) if worst else (1, 1)
    if not records:
        return f"To see them, run this again with --records DIR, or with --debug {deal}."
    which = "its worst" if worst else "the first"
    return f"To see {which} seating of deal {deal}: hearts replay {records / f'{deal}-{seating}.jsonl'}"
