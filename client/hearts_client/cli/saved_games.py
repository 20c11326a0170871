"""Deciding whether a game that was left open is continued, changed or given up. Nothing here has effects."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

import orjson
from attrs import frozen

from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.limits import HOUR
from hearts_protocol.wire.commands import Create

if TYPE_CHECKING:
    from hearts_server.embed import LeftTable

_ONE_EVENING = 12 * HOUR  # After this, a host's guests have probably gone home.


@frozen
class Request:
    """What the user has asked for this time."""

    create: Create
    new: bool = False
    chosen_bots: Sequence[str] = ()  # They were named on the command line, and the last fills the table.
    host_table: str | None = None  # It is None for solo play.
    last_rules: Mapping[str, Any] | None = None  # These were on the command line the last time.


class Verdict(Enum):
    CONTINUE = auto()
    DECLINED = auto()  # It goes on as it was, because the user would not give it up for what they asked for.
    CHANGE_RULES = auto()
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
    if not (_has_other_rules(table, request) or (is_solo and _is_another_game(table, request))):
        return Verdict.CONTINUE
    if table.in_play and (table.hands_scored or table.rated):
        if Question.MAY_GIVE_UP not in answers:
            return Question.MAY_GIVE_UP
        if not answers[Question.MAY_GIVE_UP]:
            return Verdict.DECLINED
    return Verdict.GIVE_UP if is_solo else Verdict.CHANGE_RULES


def has_terms_of(table: "LeftTable", asked: Create) -> bool:
    """Return whether the table has the name, clock, rating and bots that were asked for."""
    same_terms = asked.clock in (None, table.clock) and asked.rated in (None, table.rated)
    return table.name == asked.table and same_terms and {*asked.bots} <= {*table.bots}


def _has_other_rules(table: "LeftTable", request: Request) -> bool:
    asked = request.create.rules
    if not asked or resolve_rules(asked) == table.rules:
        return False
    if request.host_table is None:
        return True
    # A host who runs the same command again wants the same evening, though its rules may have moved on.
    is_a_new_command = orjson.dumps(asked) != orjson.dumps(request.last_rules)
    return is_a_new_command and (table.has_host or table.name == request.host_table)


def _is_another_game(table: "LeftTable", request: Request) -> bool:
    chosen = request.chosen_bots
    other_bots = any(
        bot != chosen[min(seat, len(chosen) - 1)] for seat, bot in enumerate(table.bots) if chosen
    )
    return other_bots or bool(request.create.rated and not table.rated)
