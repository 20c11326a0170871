"""Lines in, lines out."""

import codecs
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import trio

from hearts_client.plain import reports
from hearts_client.plain.order_group import Talk
from hearts_client.plain.orders import Orders, read_move
from hearts_client.session.journal import Line
from hearts_client.session.pacing import Stage
from hearts_client.session.session import Session
from hearts_client.text import devices, seating, standings
from hearts_client.text.glyphs import in_ascii, spoken
from hearts_client.text.invitation import Invitation
from hearts_protocol.errors import Failure
from hearts_protocol.game.state import Phase
from hearts_protocol.text import listed, printable
from hearts_protocol.wire import tournaments

_LONGEST_LINE = 1000  # No order is nearly this long, so the rest of such a line can go.
_ONLY_TO_LOOK_AT = Stage.MOON, Stage.SUMMARY


def _note(news: list[str], line: Line) -> None:
    news.append(f"{line.speaker} says: {line.text}" if line.speaker else line.text)


class Plain:
    """A `Display`. A `scripted` move waits for its prompt; one that a person types early is refused."""

    def __init__(self, session: Session, write: Callable[[str], None], scripted: bool) -> None:
        self._write = write
        self._scripted = scripted
        self._typed: deque[str | None] = deque()  # None is the end of input
        self._said: list[str] = []  # in this refresh
        self._drained = trio.Event()
        self._talk = Talk(self._say)
        self._turn_to(session)

    def _turn_to(self, session: Session) -> None:
        self._session, self._orders = session, Orders(session, self._talk)
        self._told: dict[str, object] = {}
        self._news: list[str] = []
        session.journal.written = partial(_note, self._news)

    @contextmanager
    def showing(self, session: Session) -> Iterator[None]:
        before = self._session, self._orders, self._told, self._news
        self._turn_to(session)
        try:
            yield
        finally:
            self._session, self._orders, self._told, self._news = before
            if session.practising.gone_back or not session.finished:
                self._told["prompt"] = self._told["end"] = None
                self._news.append("You are back at your table.")

    async def run(self) -> None:
        # Unbuffered: a thread that is left waiting on a buffer holds a lock that Python needs at exit.
        raw, begun = open(0, "rb", 0, closefd=False), ""  # noqa: ASYNC230, SIM115
        decoder = codecs.getincrementaldecoder(sys.stdin.encoding if raw.isatty() else "utf-8-sig")("replace")
        while data := await trio.to_thread.run_sync(raw.read, 4096, abandon_on_cancel=True):
            *lines, begun = (begun[:_LONGEST_LINE] + decoder.decode(data)).split("\n")
            self._drained = trio.Event()
            self.take(lines)
            await self._drained.wait()
        self.take([begun, None])

    def take(self, lines: Iterable[str | None]) -> None:
        self._typed.extend(line for line in lines if line is None or line.strip())
        self._session.changed()

    def refresh(self) -> None:
        self._said = []
        self._catch_up()
        self._talk.last_said = self._said or self._talk.last_said

    def _catch_up(self) -> None:
        self._report()
        while self._typed and not self._session.finished and self._ready_for(self._typed[0]):
            line = self._typed.popleft()
            try:
                if line is None:
                    self._session.quit()
                else:
                    self._say(self._orders.obey(printable(line)))
            except Failure as failure:
                self._say([str(failure)])
            self._report()
        if not self._typed:
            self._drained.set()

    def _ready_for(self, line: str | None) -> bool:
        sitting, practising = self._session.sitting, self._session.practising
        if practising.wanted or (practising.now and not sitting):
            return False
        if self._scripted and sitting and sitting.at_the_end and practising.awaits_expert:
            return False
        if (self._session.unanswered and not self._session.offline) or (
            self._scripted and self._session.coaching.busy
        ):
            return False
        if not self._scripted or sitting is None or sitting.at_the_end or sitting.view.seat is None:
            return True
        if sitting.picker and not sitting.picker.automatic:
            return True
        return not read_move(line) if line is not None else not sitting.alone or not sitting.in_a_game

    def _is_new(self, topic: str, state: object) -> bool:
        told, self._told[topic] = self._told.get(topic), state
        return state is not None and state != told

    def _report(self) -> None:
        """Each thing is said once, when it has changed."""
        session, sitting = self._session, self._session.sitting
        self._report_where_we_are()
        self._report_membership()
        while sitting and sitting.frame.stage in _ONLY_TO_LOOK_AT and sitting.skip_now(session.clock()):
            pass
        self._say([*self._news, session.notice])
        self._news[:], session.notice = [], ""
        asked = self._is_new("tables", session.lists_heard or None)
        if asked and session.tables and not session.following.entered:
            self._say(reports.tables(session.tables))
            self._say([] if sitting else ["Type join TABLE, watch TABLE, create, or help."])
        self._report_coaching()
        self._report_tournament()
        self._report_what_is_wanted()

    def _report_where_we_are(self) -> None:
        session, sitting, invitation = self._session, self._session.sitting, self._session.invitation
        if self._is_new("sitting", sitting) and sitting:
            self._say([session.news, *reports.arrival(session, sitting.frame.update)])
        before = self._told.get("invitation")
        if self._is_new("invitation", invitation) and invitation and isinstance(before, Invitation):
            moved = ["This machine's address has changed."] if invitation.lan != before.lan else []
            self._say([*moved, *invitation.in_short])
        was_offline = self._told.get("offline")
        if self._is_new("offline", session.offline) and (session.offline or was_offline):
            self._say([f"{session.offline} Reconnecting..." if session.offline else "Connected again."])
        watching = None
        if sitting and sitting.view.seat is None:
            watching = seating.watching(sitting.frame.update, session.welcome.name)
        if self._is_new("watching", watching) and watching:
            self._say([watching])

    def _report_what_is_wanted(self) -> None:
        session, sitting = self._session, self._session.sitting
        picker = sitting.picker if sitting else None
        paused = sitting and sitting.latest.setup.paused_by  # After a pause, the request is made again.
        if self._is_new("away", (sitting and session.table_actions.away) or None):
            self._say(["You are away. Type back to play again."])
        if self._is_new("prompt", None if paused else picker) and sitting and picker and not picker.automatic:
            note = session.practising.note(sitting)
            self._say([*reports.request(sitting), note.text if note else ""])
            self._write("\a" if session.take_bell() and not self._scripted else "")
        over = sitting and sitting.at_the_end and not session.practising.awaits_expert
        if self._is_new("end", over or None) and sitting:
            update = sitting.frame.update
            self._say(
                [
                    *session.practising.outcome(sitting),
                    *([] if session.solo or update.setup.organised else seating.evening(update.setup)),
                    reports.next_step(session, update),
                ]
            )
        waiting = sitting and sitting.view.phase == Phase.WAITING
        step = reports.next_step(session, sitting.frame.update) if sitting and waiting else None
        if self._is_new("waiting", step) and step:
            self._say([step])

    def _report_membership(self) -> None:
        member, sitting = self._session.membership, self._session.sitting
        if member.standings:
            self._say(reports.leaders(member.standings))
        if member.profile:
            self._say([*standings.profile(member.profile), *standings.rivals(member.profile)])
        if member.devices:
            self._say(devices.in_full(member.devices, "link"))
        member.standings = member.profile = member.devices = None
        rating = member.news_of(sitting.frame.update) if sitting and sitting.at_the_end else ""
        if self._is_new("rating", rating or None):
            self._news.append(rating)

    def _report_tournament(self) -> None:
        following, sitting = self._session.following, self._session.sitting
        if following.results is None:
            self._told["results"] = None
        elif self._is_new("results", following.results):
            self._say(reports.round_results(following.results))
        if not (board := following.board):
            self._told["board"] = None
            return
        bill, invitation = board.bill, self._session.invitation
        if sitting and sitting.view.turn and bill.stage != tournaments.Stage.PLAYING:
            return  # The game's end comes first.
        if self._is_new("board", (bill.number, bill.stage, bill.round, bill.paused, following.entered)):
            self._say(reports.board(board, whole=False))
            self._say(invitation.in_short if invitation and not bill.round else ())
        if self._is_new("asking", board.asking) and board.asking:
            self._say([f"Asking to enter: {listed(board.asking)}. Type organise admit NAME."])

    def _report_coaching(self) -> None:
        hint, suggestion = self._session.coaching.hint, self._session.coaching.suggestion
        if self._is_new("hint", hint) and hint and (sitting := self._session.sitting):
            self._say(reports.hint(hint[1], sitting.view.rules))
        self._say(self._orders.practice.news())
        if self._is_new("suggestion", suggestion or None) and self._session.solo:
            self._say([f"{suggestion} Type new opponents=NAME."])

    def _say(self, lines: Iterable[str]) -> None:
        for line in filter(None, map(spoken, lines)):
            self._said.append(line)
            self._write((in_ascii(line) if self._session.preferences.ascii else line) + "\n")
