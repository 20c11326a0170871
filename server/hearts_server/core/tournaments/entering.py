"""Players coming into a tournament, and going from it."""

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import tidy
from hearts_protocol.wire.messages import Chat
from hearts_protocol.wire.tournaments import MOST_ENTRANTS, Stage
from hearts_server.core.outbox import Outbox
from hearts_server.core.players import Player, Roster
from hearts_server.core.router import Router
from hearts_server.core.table import inputs
from hearts_server.core.tournaments.boards import Boards, Rows
from hearts_server.core.tournaments.director import Director
from hearts_server.core.tournaments.register import Register
from hearts_server.core.tournaments.state import Entrant, Tournament
from hearts_server.names import find_name, likeness, without_number

_MOST_ASKING = 9


class Entries:
    def __init__(
        self,
        server: str,
        register: Register,
        director: Director,
        boards: Boards,
        roster: Roster,
        router: Router,
        outbox: Outbox,
    ) -> None:
        self._server, self._register, self._director, self._boards = server, register, director, boards
        self._roster, self._router, self._outbox = roster, router, outbox

    def enter(self, player: Player, tournament: Tournament, key: str) -> None:
        """Entering again does no harm. `key` is the name or code that they gave."""
        if player.entered != tournament.name:
            self._check(player, ids := self._roster.ids_of(player.id), tournament, key)
            if self._router.directory.of(player):
                self._leave_table(player, "left")
            course, used = tournament.course, self._admission_of(player, tournament)
            course.admitted = tuple(name for name in course.admitted if name != used)
            course.barred = tuple(each for each in course.barred if each not in ids)
            self._director.regather(tournament)
            entrant = tournament.entrants.get(player.id)
            if entrant is None:
                self._roster.label(
                    player, player.name, {likeness(e.name) for e in tournament.entrants.values()}
                )
                self._register.enrol(tournament, entrant := Entrant(player.id, player.name))
            self._roster.label(player, entrant.name)
            self._roster.save(player)
            player.entered = tournament.name
            entrant.withdrawn = False
            entrant.barred = False
            entrant.ready = True
            tournament.asking.pop(player.id, None)
            tournament.dropped_at.pop(player.id, None)
            self._register.changed(tournament, entrant, course)
        if player.link:
            self._boards.show(player.link, tournament, Rows(), follow=True)
        if player.link and player.link.updates == "all" and player.table_id is None:
            # A client that knows nothing of tournaments waits in the lobby.
            self._router.table_list.show(player.link, 0, follow=True)
            when = "it starts" if tournament.course.stage == Stage.OPEN else "your next round starts"
            self._tell(player, f"You have entered {tournament.name}, and will be seated when {when}.")

    def admit(self, tournament: Tournament, names: list[str]) -> None:
        """Anyone of those names who has asked to enter, and is still there, is entered at once."""
        course = tournament.course
        playing = {likeness(each.name) for each in tournament.remaining}
        by_key = {likeness(name): name for name in (*course.admitted, *names)}
        admitted = tuple(name for key, name in by_key.items() if key not in playing)
        if len(admitted) > MOST_ENTRANTS:
            raise Refusal(Code.LIMIT_REACHED, f"At most {MOST_ENTRANTS:,} names can be admitted.", "entrants")
        course.admitted = admitted
        self._register.changed(tournament, course)
        for asker, name in list(tournament.asking.items()):
            player = self._roster.named(name)
            if player and player.id == asker and player.link and self._admission_of(player, tournament):
                del tournament.asking[asker]
                try:
                    self.enter(player, tournament, tournament.name)
                except Refusal as refusal:
                    self._tell(player, f"You may now enter {tournament.name}. {refusal}", echo=False)

    def withdraw(self, tournament: Tournament, entrant: Entrant, by_organiser: bool) -> None:
        """A stand-in plays out their game. Before the start, no trace of them is left."""
        course, player = tournament.course, self._roster.find(entrant.player)
        table = self._router.directory.of(player)
        if table and table.opening.tournament == course.number:
            self._leave_table(player, "withdrawn" if by_organiser else "left")
        if not entrant.withdrawn:
            player.entered = None
        entrant.withdrawn, entrant.barred = True, by_organiser
        if by_organiser:
            course.barred = tuple(dict.fromkeys((*course.barred, entrant.player)))[-MOST_ENTRANTS:]
            course.admitted = tuple(
                name for name in course.admitted if likeness(name) != likeness(entrant.name)
            )
        elif course.stage == Stage.OPEN and course.plan.names:
            course.admitted = (*course.admitted, entrant.name)[-MOST_ENTRANTS:]  # They may change their mind.
        self._register.changed(tournament, entrant, course)
        if course.stage == Stage.OPEN:
            course.departed = (*course.departed, entrant.name)[-MOST_ENTRANTS:]
            self._register.strike_off(tournament, entrant)
        if player.link:
            self._boards.show(player.link, tournament, Rows(), follow=False)
        again = "" if by_organiser else " Join it again to play on."
        self._tell(player, f"You are no longer playing in {tournament.name}.{again}")

    def _check(self, player: Player, ids: tuple[str, ...], tournament: Tournament, key: str) -> None:
        self._router.directory.check_free(player)
        if player.entered:
            raise Refusal(Code.ALREADY_SEATED, f"You are playing in {player.entered}. Leave it first.")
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
            self._register.changed(tournament)
            reason, why = objection
            organiser = tournament.course.organiser_name
            raise Refusal(Code.NOT_ALLOWED, f"{why} {organiser} can admit you, as {player.name}.", reason)

    def _admission_of(self, player: Player, tournament: Tournament) -> str | None:
        """Return the admitted name that lets this player in, if there is one.

        A name also means someone who has it with a number only because it is a house bot's, or belongs to an
        entrant who has withdrawn.
        """
        course, earlier = tournament.course, tournament.entrants.get(player.id)
        if own := find_name(earlier.name if earlier else player.name, course.admitted):
            return own
        wanted = without_number(player.name)
        withdrawn = [
            *course.departed,
            *(each.name for each in tournament.entrants.values() if each.withdrawn),
        ]
        is_meant = find_name(wanted, withdrawn) or self._roster.is_a_house_bots(wanted, player.kind)
        return find_name(wanted, course.admitted) if is_meant else None

    def _leave_table(self, player: Player, reason: str) -> None:
        if table := self._router.directory.of(player):
            self._router.give_or_log(table, inputs.Leave(player.id, reason))

    def _tell(self, player: Player, text: str, echo: bool = True) -> None:
        self._outbox.say([player.link], Chat(self._server, text, None, notice=True, echo=echo))


def tidy_names(names: tuple[str, ...]) -> list[str]:
    return [tidy(name, "A name") for name in names]


def _objection(
    player: Player, ids: tuple[str, ...], tournament: Tournament, key: str
) -> tuple[str, str] | None:
    """Return a reason and a sentence, if a player with these ids and no admission may not enter."""
    course, name = tournament.course, tournament.name
    if any(each in course.barred for each in ids):
        return "withdrawn", f"You have been withdrawn from {name}."
    if player.id in tournament.entrants or player.id == course.organiser:
        return None
    if course.stage != Stage.OPEN:
        return "started", f"{name} has started."
    if course.code and key.casefold() == course.code.casefold():
        return None
    if course.code:
        return "needs_code", f"{name} is entered by its code, in place of its name."
    if not course.plan.names:
        return None
    names = (*course.admitted, *course.plan.names, *(each.name for each in tournament.entrants.values()))
    if find_name(without_number(player.name), names):
        return "not_listed", "Someone else has come with your name."
    return "not_listed", f"You are not on the list for {name}."
