"""One visit to one server. Messages and the player's actions go in, and commands come out."""

import math
from collections.abc import Callable
from contextlib import suppress

from hearts_client.coach.notebook import Notebook
from hearts_client.history.deals import Practice
from hearts_client.net.requests import Requests
from hearts_client.net.route import SeatRequest
from hearts_client.reasoning.situation import Situation
from hearts_client.session.coach import Coach
from hearts_client.session.lobby import Lobby
from hearts_client.session.notices import Log, Notices
from hearts_client.session.practice import PracticeState
from hearts_client.session.preferences import Preferences
from hearts_client.session.records import RecordKeeper
from hearts_client.session.table import TableSession
from hearts_client.session.tournament import FollowedTournament
from hearts_client.text import seating
from hearts_client.text.invitation import Invitation
from hearts_protocol.errors import Failure
from hearts_protocol.game.events import Undone
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command, Secret
from hearts_protocol.wire.messages import Chat, Left, Message, Tables, Update, Welcome
from hearts_protocol.wire.tournaments import Board

_LONGEST_NOTE = 78  # A longer notice from the server does not fit under the table, so it gets a banner.
# These can be sent again if their answers are lost. So can a move, since it names its prompt.
_QUESTIONS = commands.Replay | commands.Results | commands.Leaderboard | commands.Profile | commands.Devices


class Session:
    """The parts of a visit, and the routing of the server's messages to them.

    Front ends read its attributes, and change things only through methods.
    """

    def __init__(
        self,
        wanted: SeatRequest,
        preferences: Preferences,
        clock: Callable[[], float],
        *,
        solo: bool = False,
        keep: Callable[[bytes], None] | None = None,
        notebook: Notebook | None = None,
        practice: PracticeState | None = None,
    ) -> None:
        """Begin a visit.

        Args:
            wanted: Where the player asked to go.
            preferences: How they like to play.
            clock: Any count of seconds.
            solo: The server is for this player alone, so there is no lobby or chat.
            keep: It is given the record of each game that the player sits in, again after every hand.
            notebook: Where the coach notes their progress.
            practice: Whether practice hands are offered, and whether this session is one.
        """
        self.preferences = preferences
        self.clock = clock
        self.solo = solo
        self.notices = Notices()
        self.log = Log(clock)
        self.requests = Requests(lambda error: self.notices.tell(error.message), self.changed)
        self.lobby = Lobby(wanted, self.requests, self.notices)
        self.table: TableSession | None = None
        self.tournament = FollowedTournament(self.requests, clock)
        self.records = RecordKeeper(self.requests, self._record_fetched)
        self.coach = Coach(self.requests, self.notices, preferences, notebook)
        self.practice = practice or PracticeState(is_offered=False)
        self.welcome = Welcome(0, "", Secret(""))
        self.offline = ""  # While we are trying to reconnect, this says why.
        self.invitation: Invitation | None = None  # Only the server's host has one.
        self.finished = False
        self._keep = keep
        self._wake: Callable[[], None] = lambda: None

    @property
    def here(self) -> TableSession:
        """The table, for code that needs one. Raises `Failure` if there is none."""
        if self.table is None:
            raise Failure("You are not at a table.")
        return self.table

    @property
    def next_tick(self) -> float:
        return self.table.next_tick if self.table else math.inf

    def tick(self) -> None:
        if self.table:
            self.table.tick(self.clock())

    def on_change(self, wake: Callable[[], None]) -> None:
        self._wake = wake

    def changed(self) -> None:
        """Have the shell redraw, and send whatever is waiting."""
        self._wake()

    def send(self, command: Command) -> None:
        self.requests.send(command)

    def connected(self, welcome: Welcome) -> None:
        """Pick up on a new connection, which may be the first."""
        self.offline = ""
        self.log.forget_notes()  # Those who came or went may have done so again meanwhile.
        self._hear_welcome(welcome)
        repeatable = _QUESTIONS | commands.Move if welcome.table else _QUESTIONS
        self.requests.start_again(lambda command: isinstance(command, repeatable))
        is_repeating_a_move = any(isinstance(each, commands.Move) for each in self.requests.outbox)
        if self.table and welcome.table and not is_repeating_a_move:
            self.table.offer_again()  # The server may have gone back to a backup.
        if board := self.tournament.board:
            self.tournament.scroll_to(board.skip)
        if self.lobby.is_arriving:
            self.lobby.set_out(welcome)
            if welcome.table and self.solo:
                self.log.note("This is the game that you left unfinished.")
        elif not welcome.table:
            self._lose_place(welcome)

    def lost(self, why: str) -> None:
        self.offline = why
        self.changed()

    def hear(self, message: Message) -> None:
        """Take in a message. Raises `Failure` if the player cannot have what they came for."""
        match message:
            case Welcome():  # Linking a device has made us another player.
                self._hear_welcome(message)
                if not message.table:
                    self._lose_place(message)
            case Tables():
                self.lobby.hear(message)
            case Update():
                self._hear_update(message)
            case Board():
                self._hear_board(message)
            case Chat(notice=True):
                self.notices.announce(message.text if len(message.text) > _LONGEST_NOTE else "")
                self.log.note(message.text)
            case Chat():
                self.log.hear(message, is_own=message.name == self.welcome.name)
            case Left():
                self._hear_left(message)
        self.requests.hear(message)
        self.tick()

    def invite_with(self, invitation: Invitation) -> None:
        """Set or change the ways in which others can reach the server that we are hosting."""
        before = self.invitation
        self.invitation = invitation
        if before and self.table and self.table.view.hand_number:  # A game's screen does not show it.
            self.notices.announce(f"{self.notices.banner} {invitation.change_from(before)}".strip())
        self.changed()

    def practise(self, hand: Practice) -> None:
        """Have the shell deal a practice hand. Raises `Failure` if that cannot be done now."""
        if why := self.why_no_practice:
            raise Failure(why)
        self.practice.ask_for(hand)
        self.finished = self.practice.hand is not None  # One practice hand gives way to the next.
        self.changed()

    @property
    def why_no_practice(self) -> str:
        if not self.practice.is_offered:
            return "Practice needs Hearts on your own machine."
        if self.table and not self.table.can_wait:
            return "This game will not wait for you. Practise after it."
        return ""

    def for_practice(self, hand: Practice, may_go_back: bool) -> "Session":
        """Return a new session, in which to play that hand."""
        practice = PracticeState(True, hand, may_go_back)
        wanted = SeatRequest(create=hand.request)
        session = Session(wanted, self.preferences, self.clock, solo=True, practice=practice)
        if practice.awaits_expert:
            session.coach.slow_jobs.append(practice.find_experts_score)
        return session

    def end_practice(self) -> None:
        self.practice.go_back()
        self.finished = True
        self.changed()

    def quit(self) -> None:
        """Finish, and give up our seat. But our own server keeps a host's table, and a solo game in play."""
        self.finished = True
        if self.table and not (self.invitation or (self.solo and self.table.in_a_game)):
            self.send(commands.Leave())
            self._keep_departure("left")
        self.changed()

    def _hear_welcome(self, welcome: Welcome) -> None:
        if welcome.motd not in ("", self.welcome.motd):
            self.log.note(welcome.motd)
        self.welcome = welcome

    def _lose_place(self, welcome: Welcome) -> None:
        was = self.table.latest if self.table else None
        if was and welcome.left and welcome.left.table == was.table:
            self._hear_left(welcome.left)
            return
        self.table = None
        self.notices.tell("")
        self.lobby.go_back_to(was, welcome)

    def _hear_update(self, update: Update) -> None:
        if self.table and not _is_another_table(update, self.table.latest):
            self.table.hear(update, self.clock())
        else:
            if self.lobby.is_arriving:
                self.notices.announce(self.notices.banner or self.welcome.motd)
            if not (self.solo and self.lobby.is_arriving):
                self.log.clear()
            self.notices.tell("")
            self.lobby.arrive()
            self.table = TableSession(
                update, self.preferences, self.requests, self.notices, self.log, self.clock()
            )
        if update.prompt and any(isinstance(event, Undone) for event in update.events):
            self.coach.note_help(Situation(update.view, update.prompt))
        if self.solo or self._keep or self.coach.tracked_in:
            self.records.hear(update)

    def _hear_board(self, board: Board) -> None:
        before = self.tournament.board
        self.lobby.arrive()
        self.tournament.hear(board)
        has_changed = before is None or (before.bill, before.you) != (board.bill, board.you)
        is_over_for_us = board.bill.ended or (board.you and board.you.withdrawn)
        if has_changed and not is_over_for_us:  # Otherwise the reply says why we have left our table.
            self.notices.tell("")
        asking = [name for name in board.asking if not before or name not in before.asking]
        if asking and self.table and self.table.view.hand_number:
            self.log.note(f"Asking to enter: {', '.join(asking)}.")
        if before and before.you and before.bill.rounds_finished < board.bill.rounds_finished:
            self.records.fetch()  # A duplicate round's records are sealed until it ends.

    def _hear_left(self, left: Left) -> None:
        why = seating.why_we_left(left)
        if left.reason in ("left", "removed", "kicked", "withdrawn"):
            self._keep_departure(left.reason)
        self.table = None
        self.log.clear()
        self.notices.tell(why)
        if not self.solo:
            self.lobby.ask_page()
        elif why:
            raise Failure(why)

    def _record_fetched(self, lines: bytes, seat: int) -> None:
        if self.coach.tracked_in:
            self.coach.study(lines, seat)
        try:
            if self._keep:
                self._keep(lines)
        except Failure as failure:
            self.log.note(f"This game is not being kept on your machine. {failure}")

    def _keep_departure(self, reason: str) -> None:
        if self._keep and self.table and (lines := self.records.after_leaving(self.table.latest, reason)):
            with suppress(Failure):  # The player was told when its first hand could not be kept.
                self._keep(lines)


def _is_another_table(update: Update, before: Update) -> bool:
    """Return whether a tournament has moved us to another table, which it does without sending `left`.

    A table that has only been renamed is told apart by having no cards dealt.
    """
    return update.table != before.table and bool(update.view.hand_number)
