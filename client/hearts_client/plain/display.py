"""The `--plain` front end: it reads lines, and says in sentences whatever has changed."""

import codecs
import math
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import trio

from hearts_client.actions import game
from hearts_client.plain import reports
from hearts_client.plain.interpreter import Interpreter, read_move
from hearts_client.session.notices import Line
from hearts_client.session.pacing import FrameKind
from hearts_client.session.session import Session
from hearts_client.text import seating, wording
from hearts_client.text.glyphs import in_ascii, spoken
from hearts_client.text.invitation import Invitation
from hearts_protocol.errors import Failure
from hearts_protocol.game.state import Phase
from hearts_protocol.text import counted, listed, printable
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Tables
from hearts_protocol.wire.tournaments import Stage

_LONGEST_LINE = 1000  # Nothing that can be typed is nearly this long, so the rest of such a line is dropped.
_ONLY_TO_LOOK_AT = FrameKind.MOON, FrameKind.SUMMARY


class Plain:
    """The line-by-line `Display`.

    If the input is `scripted`, a move waits for its prompt. A move that a person types early is refused.
    """

    next_tick = math.inf

    def __init__(self, session: Session, write: Callable[[str], None], scripted: bool) -> None:
        self._write = write
        self._scripted = scripted
        self._typed: deque[str | None] = deque()  # None marks the end of the input.
        self._drained = trio.Event()
        self._said: list[str] = []  # These lines have been said since the last refresh ended.
        self._last_said: list[str] = []
        self._turn_to(session)

    def _turn_to(self, session: Session) -> None:
        self._session = session
        self._interpreter = Interpreter(session, self._say, lambda: self._say(self._last_said))
        self._reporter = _Reporter(session, self._say)

    @contextmanager
    def showing(self, session: Session) -> Iterator[None]:
        before = self._session, self._interpreter, self._reporter
        self._turn_to(session)
        try:
            yield
        finally:
            self._session, self._interpreter, self._reporter = before
            if session.practice.has_gone_back or not session.finished:
                self._reporter.resume()

    async def run(self) -> None:
        # It has no buffer, as a thread that is left waiting on one holds a lock that is needed at exit.
        raw = open(0, "rb", 0, closefd=False)  # noqa: ASYNC230, SIM115
        decoder = codecs.getincrementaldecoder(sys.stdin.encoding if raw.isatty() else "utf-8-sig")("replace")
        unfinished = ""
        while data := await trio.to_thread.run_sync(raw.read, 4096, abandon_on_cancel=True):
            *lines, unfinished = (unfinished[:_LONGEST_LINE] + decoder.decode(data)).split("\n")
            self._drained = trio.Event()
            self.take(lines)
            await self._drained.wait()
        self.take([unfinished, None])

    def take(self, lines: Iterable[str | None]) -> None:
        self._typed.extend(line for line in lines if line is None or line.strip())
        self._session.changed()

    def refresh(self) -> None:
        self._report()
        while self._typed and not self._session.finished and self._is_ready_for(self._typed[0]):
            self._obey(self._typed.popleft())
            self._report()
        if not self._typed:
            self._drained.set()
        self._last_said = self._said or self._last_said
        self._said = []

    def _obey(self, line: str | None) -> None:
        session = self._session
        try:
            if line is None:
                session.quit()
            else:
                self._interpreter.obey(printable(line))
        except Failure as failure:
            self._say([str(failure)])
        if self._scripted and session.requests.outbox and line and not read_move(line):
            # An `ok` comes before the updates that a command causes. The next line must wait for those too.
            session.send(commands.Ping())

    def _report(self) -> None:
        self._reporter.report_events()
        self._interpreter.report_review()
        self._reporter.report_what_is_wanted()
        if self._session.table and self._session.table.take_bell() and not self._scripted:
            self._write("\a")

    def _is_ready_for(self, line: str | None) -> bool:
        """Whether to read this line now, or leave it until the game has caught up with it."""
        session = self._session
        table = session.table
        if session.practice.wanted or (session.practice.hand and not table):
            return False
        if session.requests.are_pending and not session.offline:
            return False
        if not self._scripted:
            return True
        if session.coach.busy or (table and table.at_the_end and session.practice.awaits_expert):
            return False
        if table is None or table.at_the_end or table.view.seat is None:
            return True
        if table.picker and not table.picker.automatic:
            return True
        if line is None:  # Alone, the end of a script waits for the bots to move.
            return not (table.alone and table.in_a_game)
        return not read_move(line)

    def _say(self, lines: Iterable[str]) -> None:
        for line in filter(None, map(spoken, lines)):
            self._said.append(line)
            self._write((in_ascii(line) if self._session.preferences.ascii else line) + "\n")


class _Reporter:
    """Says each thing about one session once, when it has changed."""

    def __init__(self, session: Session, say: Callable[[Iterable[str]], None]) -> None:
        self._session = session
        self._say = say
        self._told: dict[str, object] = {}  # This has, by topic, the state that was last reported.
        self._news: list[str] = []
        self._tables: Tables | None = None
        session.log.listen(self._hear_line)
        session.lobby.listen(self._hear_tables)

    def resume(self) -> None:
        """Say again what is wanted of the player, who is back from a practice hand."""
        self._forget("prompt", "end")
        self._news.append("You are back at your table.")

    def report_events(self) -> None:
        session = self._session
        table = session.table
        self._report_where_we_are()
        while table and table.frame.kind in _ONLY_TO_LOOK_AT and table.skip_now(session.clock()):
            pass
        rating = table.rating_news if table and table.at_the_end else ""
        self._say(
            [*self._news, rating if self._is_new("rating", rating) else "", session.notices.take_reply()]
        )
        self._news.clear()
        session.log.mark_read()
        if self._tables and not session.tournament.entered:
            self._say(reports.tables(self._tables))
            self._say([] if table else ["Type join TABLE, watch TABLE, create, or help."])
        self._tables = None
        self._report_coaching()
        self._report_tournament()
        self._report_clocks()

    def report_what_is_wanted(self) -> None:
        session = self._session
        table = session.table
        if self._is_new("away", game.is_away(session)):
            self._say(["You are away. Type back to play again."])
        # After a pause or a reconnection, the request is made again.
        is_on_hold = session.offline or not table or table.setup.paused_by
        picker = table.picker if table and not is_on_hold else None
        if self._is_new("prompt", picker) and table and picker and not picker.automatic:
            note = session.practice.lesson_note(table)
            self._say([*reports.request(session), note.text if note else ""])
        is_passing = table and table.view.phase == Phase.PASSING and not table.alone
        if self._is_new("passed", is_passing and table and table.view.passed) and table:
            self._say([f"You pass {wording.labels(table.view.passed)}. {wording.waiting_for(table.view)}"])
        is_over = table and table.at_the_end and not session.practice.awaits_expert
        if self._is_new("end", is_over):
            self._say(reports.ending(session))
        step = reports.next_step(session) if table and table.view.phase == Phase.WAITING else ""
        if self._is_new("waiting", step):
            self._say([step])

    def _hear_line(self, line: Line) -> None:
        self._news.append(reports.remark(line))

    def _hear_tables(self, page: Tables) -> None:
        self._tables = page

    def _is_new(self, topic: str, state: object) -> bool:
        """Note the state of a topic, and return whether it is true and has changed."""
        told = self._told.get(topic)
        self._told[topic] = state
        return bool(state) and state != told

    def _forget(self, *topics: str) -> None:
        for topic in topics:
            self._told.pop(topic, None)

    def _report_where_we_are(self) -> None:
        session = self._session
        table = session.table
        invitation = session.invitation
        if self._is_new("table", table):
            self._say(reports.arrival(session))
        before = self._told.get("invitation")
        if self._is_new("invitation", invitation) and invitation and isinstance(before, Invitation):
            moved = ["This machine's address has changed."] if invitation.lan != before.lan else []
            self._say([*moved, *invitation.in_short])
        was_offline = self._told.get("offline")
        if self._is_new("offline", session.offline):
            self._say([f"{session.offline} Reconnecting..."])
        elif was_offline and not session.offline:
            self._say(["Connected again."])
        watching = (
            seating.watching(table.frame.update, session.welcome.name)
            if table and table.view.seat is None
            else ""
        )
        if self._is_new("watching", watching):
            self._say([watching])

    def _report_coaching(self) -> None:
        session = self._session
        table = session.table
        hint = session.coach.hint_for(table.picker.prompt.id) if table and table.picker else None
        if self._is_new("hint", hint) and hint and table:
            self._say(reports.hint(hint, table.view.rules))
        if self._is_new("suggestion", session.coach.suggestion) and session.solo:
            self._say([f"{session.coach.suggestion} Type new opponents=NAME."])

    def _report_tournament(self) -> None:
        session = self._session
        board = session.tournament.board
        if board is None:
            self._forget("board")
            return
        bill = board.bill
        if session.table and session.table.view.turn and bill.stage != Stage.PLAYING:
            return  # The game's end comes first.
        if self._is_new(
            "board", (bill.number, bill.stage, bill.round, bill.paused, session.tournament.entered)
        ):
            self._say(reports.board(board, whole=False))
            self._say(session.invitation.in_short if session.invitation and not bill.round else ())
        if self._is_new("asking", board.asking):
            self._say([f"Asking to enter: {listed(board.asking)}. Type organise admit NAME."])

    def _report_clocks(self) -> None:
        table = self._session.table
        low = table.low_clocks if table else {}
        if self._is_new("clocks", set(low)) and table:
            for seat, seconds in low.items():
                self._say([f"{wording.subject(table.view, seat, 'have')} {counted(seconds, 'second')} left."])
