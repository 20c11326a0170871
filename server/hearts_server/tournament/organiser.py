"""What an organiser does: creating a tournament within the limits, and running it."""

import logging
from collections.abc import Mapping
from typing import Any

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.rules import check_can_be_rated, resolve_rules
from hearts_protocol.text import counted, tidy
from hearts_protocol.wire.commands import FORMAT, CreateTournament, Organise
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.tournaments import (
    FEWEST_ENTRANTS,
    MOST_ENTRANTS,
    STOPS_GAMES,
    Stage,
    why_not_at_this_stage,
)
from hearts_server.core.context import Context
from hearts_server.core.directory import ALL, Directory
from hearts_server.core.players import Player
from hearts_server.tournament.boards import check_finished
from hearts_server.tournament.director import ORGANISER, Director
from hearts_server.tournament.entries import Entries, tidy_names
from hearts_server.tournament.registry import Registry
from hearts_server.tournament.state import Correction, Tournament, TournamentProgress

_MINUTES_A_HAND, _MINUTES_TO_A_TARGET, _MOST_MINUTES = 10, 90, 24 * 60
_MOST_SCORE = 1000
_VERBS_AT_TABLES = STOPS_GAMES | {"withdraw": "withdraw its players"}

log = logging.getLogger(__name__)


class Organiser:
    def __init__(
        self, context: Context, registry: Registry, director: Director, entries: Entries, tables: Directory
    ) -> None:
        self._config = context.config
        self._chance = context.chance
        self._clock = context.clock
        self._registry = registry
        self._director = director
        self._entries = entries
        self._tables = tables

    def create(self, organiser: Player | None, origin: str | None, asked: CreateTournament) -> Tournament:
        """Create a tournament. With no `organiser` it is the operator's, and no limit applies."""
        plan = self._filled_in(asked)
        self._tables.check_unused(plan.tournament, plan.tournament)
        if organiser:
            self._check_limits(organiser, origin)
        secret, secret_since = self._director.new_secret()
        progress = TournamentProgress(
            self._registry.next_number(),
            plan,
            *((organiser.id, organiser.name) if organiser else ("", "The operator")),
            origin=origin,
            secret=secret,
            secret_since=secret_since,
            code=self._tables.unused_code(self._chance) if plan.private else None,
            touched=self._clock(),
            admitted=tuple(dict.fromkeys(plan.names)),
        )
        self._registry.add(tournament := Tournament(progress))
        self._registry.changed(tournament, progress)
        log.info("%s has created the tournament %s", progress.organiser_name, tournament.name)
        return tournament

    def check_no_rated_game_is_touched(self, tournament: Tournament, asked: Organise) -> None:
        """Refuse an action that would affect a rated game, over which an organiser has no special power."""
        touched = self._director.tables(tournament)
        if asked.action == "withdraw":
            players = [tournament.named(name).player for name in tidy_names(asked.names)]
            touched = [table for table in touched if any(each in table.company for each in players)]
        if asked.action in _VERBS_AT_TABLES:
            for table in touched:
                table.state.check_unrated(f"{_VERBS_AT_TABLES[asked.action]} until the round is over")

    def act(self, tournament: Tournament, asked: Organise) -> None:
        stage = tournament.progress.stage
        names = tidy_names(asked.names)
        director = self._director
        if why := why_not_at_this_stage(asked.action, tournament.name, stage):
            raise Refusal(Code.WRONG_PHASE, why)
        if asked.action in ("admit", "withdraw", "correct") and not names:
            raise Refusal(Code.MALFORMED, "names is missing.", "bad_field")
        match asked.action:
            case "start" | "next":
                self._check_can_play(tournament)
                director.start_round(tournament)
            case "call_time":
                director.call_time(tournament, ORGANISER)
            case "pause" | "resume":
                director.hold(tournament, asked.action == "pause")
            case "admit":
                self._entries.admit(tournament, names)
            case "withdraw":
                for entrant in dict.fromkeys([tournament.named(name) for name in names]):
                    self._entries.withdraw(tournament, entrant, by_organiser=True)
            case "correct":
                self._correct(tournament, names, asked.round or 0, asked.score)
            case "rounds":
                self._change_length(tournament, asked.round, asked.final)
            case "cancel":
                director.end(tournament, Stage.CANCELLED)
        log.info("%s: %s %s", tournament.name, asked.action, ", ".join(names[:10]))

    def amend(self, tournament: Tournament, changes: Mapping[str, Any]) -> None:
        """Change the plan of a tournament whose host has restarted it with other options.

        The round in play takes the new clock and bot too, unless its games are rated.
        """
        old = tournament.plan
        minutes = changes.get("minutes", None if old.rated else old.minutes)
        new = self._filled_in(evolve(old, **{**changes, "minutes": minutes}))
        tournament.progress.plan = evolve(new, rounds=old.rounds, final=old.final)
        self._registry.changed(tournament, tournament.progress)
        self._director.amend_tables(tournament)
        if (new.rounds, new.final) != (old.rounds, old.final):
            self._change_length(tournament, new.rounds, new.final)

    def _filled_in(self, asked: CreateTournament) -> CreateTournament:
        for name, option in FORMAT.items():
            option.check(getattr(asked, name))
        if asked.tournament.strip().startswith("#"):
            raise Refusal(
                Code.MALFORMED, "A tournament's name cannot begin with #, as its number does.", "bad_field"
            )
        if len(asked.names) > MOST_ENTRANTS:
            raise Refusal(Code.LIMIT_REACHED, f"At most {MOST_ENTRANTS:,} names can be listed.", "entrants")
        rules = resolve_rules(asked.rules, self._config.presets)
        if asked.rated:
            check_can_be_rated(rules, has_time_limit=bool(asked.minutes))
        minutes = min(_MINUTES_A_HAND * rules.hands, _MOST_MINUTES) if rules.hands else _MINUTES_TO_A_TARGET
        return evolve(
            asked,
            id=None,
            tournament=tidy(asked.tournament, "A tournament's name"),
            rules=converter.unstructure(rules) | {"remove": list(rules.remove or ())},
            clock=self._config.turn_seconds if asked.clock is None else asked.clock,
            minutes=asked.minutes or minutes,
            bot=self._config.house_bot(asked.bot),
            names=tuple(tidy_names(asked.names)),
        )

    def _check_limits(self, organiser: Player, origin: str | None) -> None:
        progresses = [each.progress for each in self._registry]
        for limit, count, whose in (
            ("max_tournaments", len(progresses), "This server has"),
            (
                "tournaments_per_player",
                sum(each.organiser == organiser.id for each in progresses),
                "You have",
            ),
            (
                "tournaments_per_address",
                sum(each.origin == (origin or "") for each in progresses),
                "Your address has",
            ),
        ):
            if count >= getattr(self._config, limit):
                unfinished = counted(count, "unfinished tournament")
                raise Refusal(Code.LIMIT_REACHED, f"{whose} {unfinished}, and may have no more.", limit)

    def _check_can_play(self, tournament: Tournament) -> None:
        if not tournament.progress.round and (count := len(tournament.entrants)) < FEWEST_ENTRANTS:
            has = f"{tournament.name} has {counted(count, 'entrant')}"
            raise Refusal(Code.WRONG_PHASE, f"{has}, and needs {FEWEST_ENTRANTS}.", "too_few")
        if (
            self._tables.count(ALL) + len(tournament.remaining) / tournament.rules.players
            > self._config.max_tables
        ):
            raise Refusal(Code.LIMIT_REACHED, "This server has no room for its tables.", "max_tables")
        if not self._director.anyone_there(tournament):
            raise Refusal(Code.WRONG_PHASE, f"No entrant of {tournament.name} is connected.", "too_few")

    def _change_length(self, tournament: Tournament, rounds: int | None, final: bool | None) -> None:
        rounds = FORMAT["rounds"].check(rounds)
        begun = tournament.progress.round
        assert rounds
        if begun > tournament.plan.rounds:
            raise Refusal(Code.WRONG_PHASE, f"The final of {tournament.name} has begun.")
        if rounds < begun:
            raise Refusal(Code.WRONG_PHASE, f"{tournament.name} has begun {counted(begun, 'round')} already.")
        self._director.change_length(tournament, rounds, tournament.plan.final if final is None else final)

    def _correct(self, tournament: Tournament, names: list[str], round: int, score: float | None) -> None:
        """Set these entrants' scores for a round. With no score, the one that was played for counts again."""
        check_finished(tournament, round)
        if score is not None and abs(score) > _MOST_SCORE:
            raise Refusal(Code.MALFORMED, f"score must be within ±{_MOST_SCORE:,}.", "bad_field")
        entrants = [tournament.named(name) for name in names]
        finalists = tournament.rounds[round - 1][0].players
        if round > tournament.plan.rounds and any(each.player not in finalists for each in entrants):
            raise Refusal(Code.NO_SUCH_PLAYER, "Only those who sat in the final have a score for it.")
        for entrant in entrants:
            others = tuple(each for each in entrant.corrections if each.round != round)
            entrant.corrections = others if score is None else (*others, Correction(round, score))
        tournament.revision += 1
        self._registry.changed(tournament, *entrants)
