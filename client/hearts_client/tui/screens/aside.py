"""The line under the table: the last remark, or else whatever is worth knowing."""

from functools import partial

from hearts_client.coach.lesson import LESSON
from hearts_client.session.session import Session
from hearts_client.session.sitting import Sitting
from hearts_client.text.invitation import ways_to
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.chat import draw_last_remark
from hearts_client.tui.tracker import draw_unseen
from hearts_protocol.text import counted

# For a newcomer: in full, and for a narrow window.
_TIPS = "Try not to take hearts or the Q♠. Press ? to learn more.", "Press ? to learn."
_OFFERS = "Press b for one guided hand, or ? for the rules.", "Press b to learn."
_NEWS_LASTS = 5  # lines of the journal, which is about a trick


class Aside:
    def __init__(self, session: Session, sitting: Sitting) -> None:
        self._session, self._sitting = session, sitting
        notebook = session.coaching.notebook
        self._seasoned = bool(notebook and notebook.file.exists())

    def draw(self, canvas: Canvas, box: Box, tracking: bool, remarks: bool) -> None:
        journal = self._session.journal
        last = journal.remarks[-1] if remarks and journal.remarks else None
        # News of the people needs the whole line.
        news = last and not last.speaker and any(line is last for line in list(journal.lines)[-_NEWS_LASTS:])
        if tracking and not news:
            box = draw_unseen(canvas, box, self._sitting.view, slice(2 if box.width < 68 else 0, None))
            if last and last.speaker:
                draw_last_remark(canvas, box, last)
        elif last:
            draw_last_remark(canvas, box, last)
        else:
            self._draw_advice(canvas, box)

    def _draw_advice(self, canvas: Canvas, box: Box) -> None:
        session, view, setup = self._session, self._sitting.view, self._sitting.frame.update.setup
        self._seasoned |= view.hand_number > 1 or len(view.tricks) > 1 or view.seat is None
        self._seasoned |= session.practising.has_practised
        ways_in = [] if session.solo else ways_to(setup.code, session.invitation)[:1]
        if session.news:
            more = " Press n for a new one." if box.width > 70 else ""
            canvas.centre(box, box.y, session.news + more, "page.accent")
        elif self._seasoned or session.practising.now or (ways_in and setup.code):
            seated, notes = view.seat is not None, []
            if seated and setup.watchers:
                notes.append(f"{counted(setup.watchers, 'other')} watching")
            if seated and not (session.solo or ways_in or view.winners):
                notes.append("w step away" if setup.organised else "p pause · w step away")
            canvas.centre(box, box.y, " · ".join(notes + ways_in), "page.dim")
        else:
            lesson = session.solo and session.practising.offered
            full, short = (f"New to Hearts? {each}" for each in (_OFFERS if lesson else _TIPS))
            canvas.centre(box, box.y, full if len(full) <= box.width else short, "page.dim")
            if lesson:
                canvas.on_click(box, partial(session.practise, LESSON))
