"""These pure functions decide what becomes of a game, a table or a tournament that was left open.

An evening is a host's open tables or unfinished tournament. It comes back as it was, apart from what is newly
asked for. An option is new unless the last command had it too, since a host who runs the same command again
wants the same evening, even if they have changed its table in the meantime.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

import orjson
from attrs import Factory, evolve, frozen

from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.limits import HOUR
from hearts_protocol.text import listed
from hearts_protocol.wire.commands import Create, CreateTournament
from hearts_protocol.wire.converter import converter

if TYPE_CHECKING:
    from hearts_server.embed import LeftTable

_ONE_EVENING = 12 * HOUR  # After this, a host's guests have probably gone home.
# People entered a tournament on these terms, so neither they nor the rules can change once anyone has.
_FIXED_BY_ENTRY = ("tournament", "duplicate", "private", "rated", "names")


@frozen
class Request:
    """This is what the user has asked for this time, and what they asked for the last time."""

    rules: Mapping[str, Any] = Factory(dict)
    # These are the other options that were given: `table`, `bots`, and the fields of a tournament's format.
    terms: Mapping[str, Any] = Factory(dict)
    new: bool = False
    host_table: str | None = None  # It is None for solo play.
    last_rules: Mapping[str, Any] = Factory(dict)
    last_terms: Mapping[str, Any] = Factory(dict)

    @property
    def new_terms(self) -> dict[str, Any]:
        last = self.last_terms
        return {
            name: value
            for name, value in self.terms.items()
            if name not in last or orjson.dumps(value) != orjson.dumps(last[name])
        }


class Verdict(Enum):
    CONTINUE = auto()
    DECLINED = auto()  # It goes on as it was, because the user would not give it up for what they asked for.
    CHANGE_GAME = auto()  # The table stays, and its next game has the new rules or rating.
    GIVE_UP = auto()


class Question(Enum):
    STILL_WANTED = auto()  # It is old, but the date may be wrong, so only the host can say that it is over.
    MAY_GIVE_UP = auto()


def decide(
    table: "LeftTable", request: Request, now: float, answers: Mapping[Question, bool]
) -> Verdict | Question:
    """Return what becomes of the table, or the question that the user has to answer first."""
    if request.new:
        return Verdict.GIVE_UP
    is_solo = request.host_table is None
    if not is_solo and now - table.saved_at > _ONE_EVENING:
        if table.in_play and Question.STILL_WANTED not in answers:
            return Question.STILL_WANTED
        if not (table.in_play and answers[Question.STILL_WANTED]):
            return Verdict.GIVE_UP
    if is_solo and not table.in_play:
        return Verdict.GIVE_UP
    if not (_is_another_solo_game if is_solo else _is_another_hosted_game)(table, request):
        return Verdict.CONTINUE
    if table.in_play and (table.hands_scored or table.tricks_begun > 1 or table.rated):
        if Question.MAY_GIVE_UP not in answers:
            return Question.MAY_GIVE_UP
        if not answers[Question.MAY_GIVE_UP]:
            return Verdict.DECLINED
    return Verdict.GIVE_UP if is_solo else Verdict.CHANGE_GAME


def _has_other_rules(table: "LeftTable", request: Request) -> bool:
    return bool(request.rules) and resolve_rules(request.rules) != table.rules


def has_new_rules(table: "LeftTable", request: Request) -> bool:
    return _has_other_rules(table, request) and orjson.dumps(request.rules) != orjson.dumps(
        request.last_rules
    )


def _is_another_hosted_game(table: "LeftTable", request: Request) -> bool:
    has_new_rating = request.new_terms.get("rated", table.rated) != table.rated
    is_own = table.has_host or table.name == request.host_table
    return is_own and (has_new_rules(table, request) or has_new_rating)


def _is_another_solo_game(table: "LeftTable", request: Request) -> bool:
    chosen = request.terms.get("bots", ())
    has_other_bots = bool(chosen) and table.bots != _filling(len(table.bots), chosen)
    is_now_rated = request.terms.get("rated", False) and not table.rated
    return _has_other_rules(table, request) or has_other_bots or is_now_rated


def _filling(seats: int, bots: Sequence[str]) -> tuple[str, ...]:
    """Return a bot for each of that many seats. The last of the `bots` takes those that are left over."""
    return tuple(bots[min(seat, len(bots) - 1)] for seat in range(seats))


def own_table(tables: Sequence["LeftTable"], *names: str | None) -> "LeftTable | None":
    """Return the table that the host is at, or else the one with the earliest of these names."""
    named = (table for name in names for table in tables if table.name == name)
    return next((table for table in tables if table.has_host), None) or next(named, None)


@frozen
class Amendment:
    """These are the changes that a host's new options make to a table that goes on."""

    changes: dict[str, Any]
    refused: tuple[str, ...] = ()  # These options cannot apply to the game in play.
    news: str = ""  # This tells the host why not.


def amendment(table: "LeftTable", request: Request) -> Amendment:
    """Return what the new name, clock and bots do to the host's table. A rated game takes only the name."""
    was = {"table": table.name, "clock": table.clock, "bots": table.bots}
    changes = {name: value for name, value in request.new_terms.items() if was.get(name, value) != value}
    bots = changes.get("bots")
    if table.in_play and bots and table.bots and _filling(len(table.bots), bots) == table.bots:
        del changes["bots"]
    if table.in_play and table.rated and (refused := [name for name in changes if name != "table"]):
        news = f"This game is rated, so it keeps its {listed(refused)}. Change the table when it is over."
    elif table.in_play and "bots" in changes and not (bots and table.bots):
        refused = ["bots"]
        news = "Bots cannot take or leave seats in the middle of a game. Change the table when it is over."
    else:
        return Amendment(changes)
    return Amendment({name: changes[name] for name in changes if name not in refused}, tuple(refused), news)


def table_to_open(request: Request, left: "LeftTable | None") -> Create:
    """Return the table that the host opens if theirs is not there. It is like the one that they `left`."""
    terms = {"table": request.host_table, "rules": dict(request.rules), **request.terms}
    if left:
        rules = terms["rules"] or converter.unstructure(left.rules)
        bots = left.bots[: resolve_rules(rules).players - 1]
        terms = {"clock": left.clock, "bots": bots, "rated": left.rated or None, **terms, "rules": rules}
    return Create(**terms, latecomers=True)


def _as_plan(terms: Mapping[str, Any]) -> dict[str, Any]:
    """Put a host's terms under the names that a tournament's plan has for them."""
    plan = dict(terms)
    if "table" in plan:
        plan["tournament"] = plan.pop("table")
    if "bots" in plan:
        plan["bot"] = next(iter(plan.pop("bots")), None)
    return plan


def tournament_to_open(request: Request, left: CreateTournament | None) -> CreateTournament:
    """Return the plan that was asked for. Whatever was not given is as in the one that was `left`."""
    given = _as_plan(request.terms)
    if request.rules:
        given["rules"] = dict(request.rules)
    if left is None:
        return evolve(CreateTournament(request.host_table or ""), **given)
    # The server works out a round's time from the rules, and a rated round must not be given one.
    if "rules" in given or given.get("rated", left.rated):
        given.setdefault("minutes", None)
    return evolve(left, **given)


def tournament_changes(left: CreateTournament, entrants: int, request: Request) -> dict[str, Any] | None:
    """Return the changes to an unfinished tournament's plan, or None if it has to be opened again.

    Raises `Failure` if that would cancel a tournament that people have entered.
    """
    given = _as_plan(request.terms)
    other = [name for name in _FIXED_BY_ENTRY if name in given and given[name] != getattr(left, name)]
    if request.rules and resolve_rules(request.rules) != resolve_rules(left.rules):
        other.append("rules")
    if other and entrants:
        unfinished = f"{left.tournament} is unfinished, and differs in {listed(other)}."
        raise Failure(f"{unfinished} hearts host --tournament continues it; --new cancels it.")
    if other:
        return None
    return {
        name: value for name, value in _as_plan(request.new_terms).items() if value != getattr(left, name)
    }


def reopened(remembered: Mapping[str, str], given: Mapping[str, str]) -> str:
    """Return a notice of the ways in that are open only because they were remembered, if there are any."""
    ways = {"internet": "to the internet", "ssh": f"to SSH on port {remembered.get('ssh')}"}
    flags = [flag for flag in ways if remembered.get(flag) and flag not in given]
    if not flags:
        return ""
    closing = listed(f"--no-{flag}" for flag in flags)
    return (
        f"As before, your game is open {listed(ways[flag] for flag in flags)}. To stop that, add {closing}."
    )
