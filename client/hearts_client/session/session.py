"""What the player knows and intends. Messages and the player's actions go in; commands come out."""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from random import Random

from attrs import evolve

from hearts_client.coach.notebook import Notebook
from hearts_client.history.deals import Practice
from hearts_client.net.seat_request import SeatRequest
from hearts_client.session.arriving import Arrival
from hearts_client.session.coaching import Coaching
from hearts_client.session.following import Following
from hearts_client.session.journal import Journal
from hearts_client.session.keeping import RecordKeeper
from hearts_client.session.membership import Membership
from hearts_client.session.practising import Practising
from hearts_client.session.preferences import Preferences
from hearts_client.session.sitting import Sitting
from hearts_client.session.table_actions import TableActions
from hearts_client.text import seating
from hearts_client.text.invitation import Invitation
from hearts_protocol.errors import Code, Failure
from hearts_protocol.text import MAX_REMARK, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command, CommandId, Secret
from hearts_protocol.wire.messages import Chat, Error, Left, Message, Ok, Record, Tables, Update, Welcome
from hearts_protocol.wire.players import Devices, Profile, Standings
from hearts_protocol.wire.tournaments import Board, Results

_LONGEST_NOTE = 78  # A longer notice from the server does not fit under the table.


class Session:
    """In the lobby, unless there is a `sitting`. A `solo` session has no lobby, and ends with its table.

    `keep` is given the record of each game that the player sits in, again after every hand.
    """

    def __init__(
        self,
        wanted: SeatRequest,
        preferences: Preferences,
        clock: Callable[[], float],
        solo: bool = False,
        keep: Callable[[bytes], None] | None = None,
        notebook: Notebook | None = None,
    ) -> None:
        self.preferences = preferences
        self.clock = clock
        self.solo = solo
        self.changed: Callable[[], None] = lambda: None  # wakes the shell
        self.invitation: Invitation | None = None  # if we are the host
        self.outbox: list[Command] = []
        self.unanswered: dict[CommandId, Command] = {}
        self.welcome = Welcome(0, "", Secret(""))
        self.tables: Tables | None = None
        self.lists_heard = 0  # in answer to us, as opposed to the changes that follow
        self.sitting: Sitting | None = None
        self.offline = ""  # why, while we are trying to reconnect
        self.chance = Random()
        self.journal = Journal()
        self.coaching = Coaching(self.send, preferences, notebook)
        self.practising = Practising()
        self.following = Following(self.send, clock)
        self.membership = Membership(self.send)
        self.board_on_show = False  # Its clock then has to be redrawn.
        self.keeper, self._keep_record = RecordKeeper(self.send, self._have_record), keep
        self.notice = ""  # a remark on the player's last action
        self.news = ""  # a remark that stays until the player does something
        self.announcement = ""  # from the server; it too stays until then
        self.may_go_plain = True  # not over SSH
        self.finished = False
        self.arrival = Arrival(wanted, self.send)
        self._ids = itertools.count(1)
        self._rung_for: int | None = None

    def hear(self, message: Message) -> None:
        """Raises `Failure` if the player cannot have what they came for."""
        match message:
            case Welcome():
                self._welcomed(message)
            case Ok():
                self.lists_heard += isinstance(self.unanswered.pop(message.id, None), commands.List)
            case Error():
                self._refused(self.unanswered.pop(message.id, None), message)
            case Tables():
                self.tables = message
                self.arrival.reach_the_lobby(message)
            case Update():
                self._hear_update(message)
            case Standings() | Profile() | Devices():
                self.membership.hear(message)
            case Record():
                self.coaching.hear(message)
                self.following.hear_record(message)
                self.keeper.hear_record(message)
            case Board():
                self._hear_board(message)
            case Results():
                self.following.hear_results(message)
            case Chat(notice=True):
                self.announcement = message.text if len(message.text) > _LONGEST_NOTE else ""
                self.journal.note(message.text)
            case Chat():
                self.journal.hear(message)
            case Left():
                self._left(message)
        self.tick(refused=isinstance(message, Error))

    def _hear_update(self, update: Update) -> None:
        if self.sitting and not _is_elsewhere(update, self.sitting.latest):
            self.sitting.hear(update, self.clock())
        else:
            self.journal.clear()
            self.sitting = Sitting(
                update, self.preferences, self.journal, self.send, self.clock(), self.chance
            )
            if self.arrival.under_way:
                self.announcement = self.announcement or self.welcome.motd
            self.arrival.end()
            self.notice = ""
        self.membership.hear_update(update)
        if self.solo or self._keep_record or self.coaching.tracking:
            self.keeper.hear_update(update)

    def _hear_board(self, board: Board) -> None:
        before = self.following.board
        self.arrival.end()
        self.following.hear(board)
        if before is None or (before.bill, before.you) != (board.bill, board.you):
            self.notice = self.notice if board.bill.ended or (board.you and board.you.withdrawn) else ""
        asking = [name for name in board.asking if not before or name not in before.asking]
        if asking and self.sitting and not self.board_on_show:
            self.journal.note(f"Asking to enter: {', '.join(asking)}.")
        if before and before.you and before.bill.rounds_finished < board.bill.rounds_finished:
            self.keeper.ask()  # A duplicate round's records are sealed until it ends.

    def _have_record(self, lines: bytes, seat: int) -> None:
        if self.coaching.tracking:
            self.coaching.study(lines, seat)
        try:
            if self._keep_record:
                self._keep_record(lines)
        except Failure as failure:
            self.journal.note(f"This game is not being kept on your machine. {failure}")

    def _keep_departure(self, reason: str) -> None:
        if (
            self._keep_record
            and self.sitting
            and (lines := self.keeper.after_leaving(self.sitting.latest, reason))
        ):
            with suppress(Failure):  # The player was told when its first hand could not be kept.
                self._keep_record(lines)

    @property
    def table_actions(self) -> TableActions:
        if self.sitting is None:
            raise Failure("You are not at a table.")
        return TableActions(self.sitting.latest, self.welcome.name)

    def _welcomed(self, welcome: Welcome) -> None:
        """On arrival, after each reconnection, and on becoming someone else."""
        self.journal.forget_notes()  # Those who came or went may have done so again meanwhile.
        if welcome.motd not in ("", self.welcome.motd):
            self.journal.note(welcome.motd)
        self.welcome, self.offline = welcome, ""
        moves = [command for command in self.unanswered.values() if isinstance(command, commands.Move)]
        self.outbox, self.unanswered = [], {}
        if self.following.board:
            self.following.scroll_to(self.following.board.skip)
        elif self.arrival.under_way and welcome.table and self.arrival.wanted.instead:
            self.send(self.arrival.wanted.instead)
        if welcome.table:
            for move in moves:  # If it did arrive, repeating it does no harm.
                self.send(move)
            if self.sitting and not moves:  # The server may have gone back to a backup.
                self.sitting.offer_again()
            if self.arrival.under_way and self.solo:
                self.news = "This is the game that you left unfinished."
        elif self.arrival.under_way:
            self.arrival.set_out(welcome)
        else:
            self._find_our_place_gone()

    def _find_our_place_gone(self) -> None:
        """A watcher asks for theirs again, and a host's guest for a seat. A tournament gives out its own."""
        was = self.sitting.latest if self.sitting else None
        self.sitting, self.notice = None, ""
        if was and not was.setup.organised:
            name, table = self.welcome.name, was.setup.code or was.table
            waiting = name in was.setup.queue or seating.is_heir(was.view, name)
            watching = was.view.seat is None and not waiting
            if was.table == self.welcome.host_table:
                self.announcement = "" if was.view.seat is None else "Your old seat was not kept."
                self.arrival = Arrival(SeatRequest(watch=watching), self.send)
                self.arrival.set_out(self.welcome)
                return
            if watching:
                self.send(commands.Watch(table))
            elif waiting:
                self.send((commands.Queue if name in was.setup.queue else commands.Join)(table))
            else:
                self.notice = "Your seat was not kept while you were away."
        self.send(commands.List(self.tables.page if self.tables else 0, follow=True))

    def lost(self, why: str) -> None:
        self.offline = why
        self.changed()

    def _refused(self, command: Command | None, error: Error) -> None:
        unasked = (
            isinstance(command, commands.Replay) and error.reason == "sealed" and not self.coaching.reviewing
        )
        self.notice = self.notice if unasked else error.message
        if self.arrival.under_way:
            self.notice = self.arrival.try_another_way(command, error, self.welcome)
        elif isinstance(command, commands.Move) and self.sitting and error.code != Code.STALE_PROMPT:
            self.sitting.offer_again()
        elif isinstance(command, commands.Replay) and error.code == Code.RATE_LIMITED:
            self.notice = ""
            self.send(command)  # The server reads us slowly until our allowance is back.
        elif isinstance(command, commands.Replay):
            self.coaching.reviewing = False

    def _left(self, left: Left) -> None:
        self.notice = seating.why_we_left(left)
        if left.reason in ("left", "removed", "kicked", "withdrawn"):
            self._keep_departure(left.reason)
        self.sitting = None
        self.journal.clear()
        if not self.solo:
            self.send(commands.List(follow=True))
        elif self.notice:
            raise Failure(self.notice)

    @property
    def next_tick(self) -> float:
        counting = self.board_on_show and self.following.board and self.following.board.bill.round
        return min(
            self.sitting.next_tick if self.sitting else math.inf,
            self.clock() // 1 + 1 if counting else math.inf,
        )

    def tick(self, refused: bool = False) -> None:
        """The notice goes when a turn begins or is taken from us, unless our move was just `refused`."""
        if sitting := self.sitting:
            before = sitting.picker
            sitting.tick(self.clock())
            if sitting.picker is not before and not refused:
                self.notice = ""

    def take_bell(self) -> bool:
        """True once for each turn that deserves one. Against bots alone, your turn is no news."""
        picker = self.sitting.picker if self.sitting else None
        if not self.sitting or not picker or picker.prompt.id == self._rung_for:
            return False
        self._rung_for = picker.prompt.id
        return self.preferences.bell and not picker.automatic and not self.sitting.alone

    def send(self, command: Command) -> None:
        command = evolve(command, id=next(self._ids))
        self.unanswered[command.id] = command
        self.outbox.append(command)
        self.changed()

    def say(self, text: str) -> None:
        word, _, name = text.strip().partition(" ")
        if word.casefold() in ("/mute", "/unmute"):
            self.notice = self.journal.mute(name.strip(), word.casefold() == "/mute")
        elif word.startswith("/"):
            raise Failure("Chat has two commands: /mute NAME and /unmute NAME.")
        elif word:
            self.send(commands.Say(tidy(text, "A remark", MAX_REMARK)))

    @property
    def solo_game(self) -> commands.Create:
        """What the next game alone will be."""
        assert self.arrival.wanted.create
        return self.arrival.wanted.create

    def new_game(self, chosen: commands.Create | None = None) -> None:
        """Give up a solo game for another. Opponents and rules that are `chosen` are remembered."""
        self.arrival.wanted = SeatRequest(create=chosen or self.solo_game)
        self.send(commands.Leave())
        self.send(self.solo_game)
        if chosen:
            self.preferences.remember("opponents", list(chosen.bots))
            self.preferences.remember("rules", chosen.rules)

    def practise(self, practice: Practice) -> None:
        self.practising.ask(practice, self.sitting)
        self.finished = bool(self.practising.now)  # One practice hand gives way to the next.
        self.changed()

    def deal_to_share(self) -> Practice:
        return self.practising.now or self.keeper.past_hand()

    def for_practice(self, practice: Practice, may_go_back: bool) -> "Session":
        session = Session(SeatRequest(create=practice.request), self.preferences, self.clock, solo=True)
        session.practising = Practising(practice, may_go_back)
        session.practising.find_experts_score(session.coaching.chores)
        return session

    def go_back(self) -> None:
        """From a practice hand."""
        self.practising.gone_back = self.finished = True
        self.changed()

    def quit(self) -> None:
        """At our own server a game in play waits for us, and so does a host's table."""
        self.finished = True
        if self.sitting and not (self.invitation or (self.solo and self.sitting.in_a_game)):
            self.send(commands.Leave())
            self._keep_departure("left")
        self.changed()


def _is_elsewhere(update: Update, before: Update) -> bool:
    """A tournament moves its entrants on with no `left`. A table that is renamed has no cards out."""
    return update.table != before.table and bool(update.view.hand_number)
