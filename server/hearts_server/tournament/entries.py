"""Players coming into a tournament, and going from it."""

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import tidy, without_number
from hearts_protocol.wire.tournaments import MOST_ENTRANTS, Stage
from hearts_server.core.context import Context
from hearts_server.core.players import Player, Roster
from hearts_server.core.tables import TableManager
from hearts_server.names import find_name, likeness
from hearts_server.table import inputs
from hearts_server.tournament.boards import BoardRange, Boards
from hearts_server.tournament.director import Director
from hearts_server.tournament.registry import Registry
from hearts_server.tournament.state import Entrant, Tournament

_MOST_ASKING = 9


class Entries:
    def __init__(
        self,
        context: Context,
        registry: Registry,
        director: Director,
        boards: Boards,
        roster: Roster,
        tables: TableManager,
    ) -> None:
        self._context = context
        self._registry = registry
        self._director = director
        self._boards = boards
        self._roster = roster
        self._tables = tables

    def enter(self, player: Player, tournament: Tournament, key: str) -> None:
        """Enter a player, which does no harm if they are in already.

        `key` is the name or code that they gave.
        """
        if player.booked_by != tournament.name:
            self._check(player, ids := self._roster.ids_of(player.id), tournament, key)
            if self._tables.directory.of(player):
                self._leave_table(player, "left")
            progress = tournament.progress
            used = self._admission_of(player, tournament)
            progress.admitted = tuple(name for name in progress.admitted if name != used)
            progress.barred = tuple(each for each in progress.barred if each not in ids)
            self._director.regather(tournament)
            entrant = tournament.entrants.get(player.id)
            if entrant is None:
                self._roster.give_name(
                    player, player.name, {likeness(e.name) for e in tournament.entrants.values()}
                )
                self._registry.enrol(tournament, entrant := Entrant(player.id, player.name))
            self._roster.give_name(player, entrant.name)
            self._roster.save(player)
            player.booked_by = tournament.name
            entrant.withdrawn = False
            entrant.barred = False
            entrant.ready = True
            tournament.asking.pop(player.id, None)
            tournament.dropped_at.pop(player.id, None)
            self._registry.changed(tournament, entrant, progress)
        if player.connection:
            self._boards.show(player.connection, tournament, BoardRange(), follow=True)

    def admit(self, tournament: Tournament, names: list[str]) -> None:
        """Let these names enter. Anyone who has asked to, and is still there, is entered at once."""
        progress = tournament.progress
        playing = {likeness(each.name) for each in tournament.remaining}
        by_key = {likeness(name): name for name in (*progress.admitted, *names)}
        admitted = tuple(name for key, name in by_key.items() if key not in playing)
        if len(admitted) > MOST_ENTRANTS:
            raise Refusal(Code.LIMIT_REACHED, f"At most {MOST_ENTRANTS:,} names can be admitted.", "entrants")
        progress.admitted = admitted
        self._registry.changed(tournament, progress)
        for asker, name in list(tournament.asking.items()):
            player = self._roster.named(name)
            if player and player.id == asker and player.connection and self._admission_of(player, tournament):
                del tournament.asking[asker]
                try:
                    self.enter(player, tournament, tournament.name)
                except Refusal as refusal:
                    self._context.notify(
                        [player.connection], f"You may now enter {tournament.name}. {refusal}"
                    )

    def withdraw(self, tournament: Tournament, entrant: Entrant, by_organiser: bool) -> None:
        """Take an entrant out, and let a stand-in finish their game.

        Before the start, they leave the standings.
        """
        progress = tournament.progress
        player = self._roster.find(entrant.player)
        table = self._tables.directory.of(player)
        if by_organiser and not entrant.withdrawn:
            self._director.tell_if_unseated(tournament, entrant, "withdrawn")
        if table and table.opening.group == progress.number:
            self._leave_table(player, "withdrawn" if by_organiser else "left")
        if not entrant.withdrawn:
            player.booked_by = None
        entrant.withdrawn = True
        entrant.barred = by_organiser
        if by_organiser:
            progress.barred = tuple(dict.fromkeys((*progress.barred, entrant.player)))[-MOST_ENTRANTS:]
            progress.admitted = tuple(
                name for name in progress.admitted if likeness(name) != likeness(entrant.name)
            )
        elif progress.stage == Stage.OPEN and progress.plan.names:
            # They may change their mind, so they get their admission back.
            progress.admitted = (*progress.admitted, entrant.name)[-MOST_ENTRANTS:]
        self._registry.changed(tournament, entrant, progress)
        if progress.stage == Stage.OPEN:
            progress.departed = (*progress.departed, entrant.name)[-MOST_ENTRANTS:]
            self._registry.strike_off(tournament, entrant)
        if player.connection:
            self._boards.show(player.connection, tournament, BoardRange(), follow=False)

    def _check(self, player: Player, ids: tuple[str, ...], tournament: Tournament, key: str) -> None:
        self._tables.directory.check_free(player)
        if player.booked_by:
            raise Refusal(Code.ALREADY_SEATED, f"You are playing in {player.booked_by}. Leave it first.")
        if player.id not in tournament.entrants and len(tournament.entrants) >= MOST_ENTRANTS:
            raise Refusal(
                Code.LIMIT_REACHED, f"{tournament.name} has {MOST_ENTRANTS:,} entrants.", "entrants"
            )
        if not self._admission_of(player, tournament) and (
            objection := _objection(player, ids, tournament, key)
        ):
            tournament.asking[player.id] = player.name
            for earliest in list(tournament.asking)[:-_MOST_ASKING]:
                del tournament.asking[earliest]
            self._registry.changed(tournament)
            reason, why = objection
            organiser = tournament.progress.organiser_name
            raise Refusal(Code.NOT_ALLOWED, f"{why} {organiser} can admit you, as {player.name}.", reason)

    def _admission_of(self, player: Player, tournament: Tournament) -> str | None:
        """Return the admitted name that lets this player in, if there is one.

        A name also means someone who has it with a number only because it is a house bot's, or belongs to an
        entrant who has withdrawn.
        """
        progress = tournament.progress
        earlier = tournament.entrants.get(player.id)
        if own := find_name(earlier.name if earlier else player.name, progress.admitted):
            return own
        wanted = without_number(player.name)
        withdrawn = [
            *progress.departed,
            *(each.name for each in tournament.entrants.values() if each.withdrawn),
        ]
        is_meant = find_name(wanted, withdrawn) or self._roster.is_kept_for_house(wanted, player.kind)
        return find_name(wanted, progress.admitted) if is_meant else None

    def _leave_table(self, player: Player, reason: str) -> None:
        if table := self._tables.directory.of(player):
            self._tables.give_or_log(table, inputs.SendAway(player.id, reason))


def tidy_names(names: tuple[str, ...]) -> list[str]:
    return [tidy(name, "A name") for name in names]


def _objection(
    player: Player, ids: tuple[str, ...], tournament: Tournament, key: str
) -> tuple[str, str] | None:
    """Return a reason and a sentence, if a player with these ids and no admission may not enter."""
    progress = tournament.progress
    name = tournament.name
    if any(each in progress.barred for each in ids):
        return "withdrawn", f"You have been withdrawn from {name}."
    if player.id in tournament.entrants or player.id == progress.organiser:
        return None
    if progress.stage != Stage.OPEN:
        return "started", f"{name} has started."
    if progress.code and key.casefold() == progress.code.casefold():
        return None
    if progress.code:
        return "needs_code", f"{name} is entered by its code, in place of its name."
    if not progress.plan.names:
        return None
    names = (*progress.admitted, *progress.plan.names, *(each.name for each in tournament.entrants.values()))
    if find_name(without_number(player.name), names):
        return "not_listed", "Someone else has come with your name."
    return "not_listed", f"You are not on the list for {name}."
