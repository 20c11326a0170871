"""The game itself."""

from functools import partial

from hearts_client.coach.lesson import LESSON
from hearts_client.session.pacing import Stage
from hearts_client.text import tournaments, wording
from hearts_client.text.columns import clip, width_of
from hearts_client.text.invitation import ways_to
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.card_keys import Chooser
from hearts_client.tui.chat import draw_last_remark
from hearts_client.tui.felt import draw_felt
from hearts_client.tui.hand import draw_hand
from hearts_client.tui.layout import TableLayout, lay_out
from hearts_client.tui.moon import draw_moon
from hearts_client.tui.results import RESULT_WIDTH, draw_result
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.board import BoardScreen
from hearts_client.tui.screens.common import common_actions
from hearts_client.tui.screens.hint import HintDialog, draw_note
from hearts_client.tui.screens.reader import LastTrick, ScoreSheet
from hearts_client.tui.screens.solo_menu import open_review
from hearts_client.tui.screens.table_menu import table_keys
from hearts_client.tui.sidebar import SIDEBAR_WIDTH, WIDE, draw_sidebar
from hearts_client.tui.tracker import draw_taken, draw_unseen, draw_voids
from hearts_client.tui.widgets import draw_buttons, draw_rules_line, draw_title_bar, panel_width
from hearts_protocol.game.cards import Card
from hearts_protocol.game.events import TimedOut
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.text import counted
from hearts_protocol.wire import commands

_TIP = "New to Hearts? Try not to take hearts or the Q♠. Press ? to learn more."
_SHORT_TIP = "New to Hearts? Press ? to learn."
_OFFER = "New to Hearts? Press b for one guided hand, or ? for the rules."
_SHORT_OFFER = "New to Hearts? Press b to learn."


class TableScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._chooser = Chooser(self.sitting)
        notebook = self.session.coaching.notebook
        self._seasoned = bool(notebook and notebook.file.exists())

    def draw(self, canvas: Canvas, box: Box) -> None:
        update, view = self.sitting.frame.update, self.sitting.view
        felt = draw_title_bar(canvas, box, update.table, wording.state_of_play(view))
        felt = felt._replace(height=felt.height - 1)
        if box.width >= WIDE:
            felt = felt._replace(width=box.width - SIDEBAR_WIDTH)
            draw_sidebar(canvas, felt._replace(x=felt.right, width=SIDEBAR_WIDTH), view, self.session.journal)
        self._draw_aside(canvas, Box(box.x + 1, felt.bottom, box.width - 2, 1), remarks=box.width < WIDE)
        canvas.fill(felt, "felt")
        if not (canvas.small and (self.sitting.at_the_end or self.sitting.frame.stage is Stage.SUMMARY)):
            self._draw_top_line(canvas, felt)
        below_rules = felt._replace(y=felt.y + 1, height=felt.height - 1)
        match self.sitting.frame.stage:
            case Stage.MOON:
                draw_moon(canvas, felt, wording.moon(view))
                canvas.on_click(felt, self.sitting.skip)
            case Stage.SUMMARY:
                draw_result(
                    canvas, felt if canvas.small else below_rules, view, ["Press Enter for the next hand."]
                )
                canvas.on_click(felt, self.sitting.skip)
            case _ if self.sitting.at_the_end:
                draw_result(
                    canvas,
                    felt if canvas.small else below_rules,
                    view,
                    self._after_the_game(panel_width(canvas, RESULT_WIDTH)),
                    "This table" if update.setup.organised else "Final standing",
                )
            case _:
                self._draw_play(canvas, lay_out(below_rules, view.rules.players))
                if note := self.session.practising.note(self.sitting):
                    draw_note(canvas, box, note.topic, note.text)

    def _draw_top_line(self, canvas: Canvas, felt: Box) -> None:
        view = self.sitting.view
        board = self.session.following.board if self.sitting.latest.setup.organised else None
        standing = [tournaments.progress(board.bill), tournaments.place(board)] if board else []
        standing.append("rated" * self.sitting.frame.update.setup.rated)
        exchange = "" if view.winners else " · ".join(wording.exchange(view))
        if canvas.small and self.sitting.seconds_left is not None:
            felt = felt._replace(
                width=felt.width - _draw_clock(canvas, felt.right - 7, felt.y, self.sitting.seconds_left)
            )
        if self._tracking and canvas.box.width < 70:  # The line under the table has room for only two suits.
            draw_unseen(canvas, felt.inset(1, 0), view, slice(2))
            return
        exchange = clip(exchange, felt.width - 2)
        canvas.text(felt.right - 1 - width_of(exchange), felt.y, exchange, "felt.dim")
        draw_rules_line(
            canvas,
            felt._replace(width=felt.width - width_of(exchange) - 1),
            [*filter(None, standing), *(view.rules.in_brief() or ["standard rules"] * any(standing))],
        )

    def _after_the_game(self, width: int) -> list[str]:
        update, can = self.sitting.frame.update, self.session.table_actions
        if can.organised and (board := self.session.following.board):
            may_be_ready = self.session.following.is_awaited and can.seated
            keys = ["r: ready for the next round"] * may_be_ready + ["b: standings"]
            lines = (
                tournaments.own_state(board),
                self.session.notice or tournaments.waiting(board),
                " · ".join(keys),
            )
            return list(filter(None, lines))
        if (practising := self.session.practising).now:
            keys = [
                "Esc: back, and then e for opponents"
                if practising.now.guided and practising.may_go_back
                else "d: share it, or play another"
            ]
            return [
                *practising.outcome(self.sitting),
                self.session.notice or " · ".join(["r: again", "v: review", *keys]),
            ]
        if update.view.seat is None:
            next_up = wording.watching(update, self.session.welcome.name)
        else:
            next_up = wording.rematch_state(update.view, "Press r for a rematch, or v for a review.")
        keys = ["e: change the rules"] if can.may_start and not self.session.solo else []
        if can.may_rotate:
            keys += [
                f"x: {update.setup.queue[0]} in for the loser",
                *(["+: add a seat"] if can.may_grow else []),
            ]
        if can.is_host and next_up.startswith("Waiting"):
            keys.append("z: go on without them")
        if can.away:
            keys.append("w: I am back")
        if self.session.solo:
            keys += [self.session.coaching.suggestion or "e: other opponents or rules", "g: puzzles and more"]
        evening = [] if self.session.solo else wording.evening(update.setup, width)
        rating = self.session.membership.news_of(update)
        return [line for line in (*evening, rating, self.session.notice or next_up, " · ".join(keys)) if line]

    @property
    def _tracking(self) -> bool:
        view = self.sitting.view
        return self.session.preferences.tracker and view.seat is not None and view.phase == Phase.PLAYING

    def _draw_aside(self, canvas: Canvas, box: Box, remarks: bool) -> None:
        """The line under the table: the last remark, or else whatever is worth knowing."""
        session, view, setup = self.session, self.sitting.view, self.sitting.frame.update.setup
        last = session.journal.remarks[-1] if remarks and session.journal.remarks else None
        # News of the people needs the whole line, and has it for about a trick.
        news = (
            last and last.speaker is None and any(line is last for line in list(session.journal.lines)[-5:])
        )
        if self._tracking and not news:
            box = draw_unseen(canvas, box, view, slice(2 if box.width < 68 else 0, None))
            if not (last and last.speaker):
                return
        if last:
            draw_last_remark(canvas, box, last)
            return
        self._seasoned |= view.hand_number > 1 or len(view.tricks) > 1 or view.seat is None
        ways_in = [] if session.solo else ways_to(setup.code, session.invitation)[:1]
        watched = setup.watchers and view.seat is not None
        watching = [f"{counted(setup.watchers, 'other')} watching"] if watched else []
        keys = (
            []
            if session.solo or ways_in or view.seat is None or view.winners
            else ["p pause", "w away"][setup.organised :]
        )
        if session.news:
            canvas.centre(
                box, box.y, session.news + " Press n for a new one." * (box.width > 70), "page.accent"
            )
        elif self._seasoned or session.practising.now or (ways_in and setup.code):
            canvas.centre(box, box.y, " · ".join(watching + keys + ways_in), "page.dim")
        elif session.solo and session.practising.offered:
            canvas.centre(box, box.y, _OFFER if len(_OFFER) <= box.width else _SHORT_OFFER, "page.dim")
            canvas.on_click(box, partial(session.practise, LESSON))
        else:
            canvas.centre(box, box.y, _TIP if len(_TIP) <= box.width else _SHORT_TIP, "page.dim")

    def _draw_play(self, canvas: Canvas, layout: TableLayout) -> None:
        sitting, view = self.sitting, self.sitting.view
        trick = view.tricks[-1] if sitting.frame.stage is Stage.TRICK_TAKEN else open_trick(view.tricks)
        draw_felt(canvas, layout, view, trick, view.seat or 0)
        draw_hand(canvas, layout, view, sitting.picker, sitting.click)
        draw_taken(canvas, layout, view)
        self._draw_message(canvas, layout.message)
        if self._tracking:
            draw_voids(canvas, layout, view)
        if (left := sitting.seconds_left) is not None and not canvas.small:
            _draw_clock(canvas, layout.places[0].plate.right + 1, layout.places[0].plate.y, left)
        options = self._chooser.options
        if view.seat is None:
            canvas.paragraph(
                layout.hand._replace(y=layout.hand.y + 2, height=2),
                wording.watching(sitting.frame.update, self.session.welcome.name),
                "felt.strong",
            )
        elif sitting.picker and not isinstance(options[0], Card):
            lit = [sitting.picker.cursor, *sitting.picker.marked]
            buttons = [(wording.option_label(view, o), o in lit, partial(sitting.pick, o)) for o in options]
            draw_buttons(canvas, layout.hand, layout.hand.y + 1, buttons)

    def _draw_message(self, canvas: Canvas, box: Box) -> None:
        view, stage, picker = self.sitting.view, self.sitting.frame.stage, self.sitting.picker
        can = self.session.table_actions
        if self.session.notice:
            canvas.paragraph(box, self.session.notice, "felt.bad")
        elif (paused_by := self.sitting.latest.setup.paused_by) is not None and not self._chooser.typed:
            resume = " Press p to resume." if can.may_pause else ""
            canvas.paragraph(
                box,
                f"{paused_by} has paused the game." if can.organised else f"Paused by {paused_by}.{resume}",
                "felt.accent",
            )
        elif can.away:
            canvas.paragraph(box, "A bot is playing for you. Press w when you are back.", "felt.accent")
        elif typed := self._chooser.typed:
            canvas.paragraph(box, f"{typed.upper()}_  Now its suit: c, d, h or s.", "felt.accent")
        elif picker and picker.complete:
            label = f"{picker.prompt.kind.capitalize()} {wording.labels(picker.marked)}"
            draw_buttons(canvas, box, box.y, [(label, picker.confirming, self._chooser.confirm)])
        elif picker and picker.automatic:
            canvas.paragraph(box, "Playing for you…", "felt.dim")
        elif picker and can.may_claim and not can.cost_of_claiming:
            canvas.paragraph(box, "The rest are yours. Press x to claim them, or play on.", "felt.accent")
        elif picker:
            canvas.paragraph(box, wording.request(view, picker.prompt), "felt.accent")
        elif stage is Stage.TRICK_TAKEN:
            canvas.paragraph(box, wording.taken(view, view.tricks[-1]), "felt.strong")
        elif stage is Stage.EXCHANGE:
            canvas.paragraph(box, wording.received(view), "felt.strong")
        elif TimedOut(view.seat or 0) in self.sitting.frame.update.events and view.seat is not None:
            canvas.paragraph(box, "You ran out of time, so a bot moved for you.", "felt.bad")
        else:
            stalled = "  (f: move for them)" if can.is_host and can.awaited else ""
            canvas.paragraph(box, wording.waiting_for(view) + stalled, "felt.dim")

    def actions(self) -> list[Action]:
        sitting, update, preferences = self.sitting, self.sitting.frame.update, self.session.preferences
        own = self._chooser.actions()
        if sitting.frame.stage in (Stage.MOON, Stage.SUMMARY):
            label = "next hand" if sitting.frame.stage is Stage.SUMMARY else "go on"
            own = [Action("enter", label, sitting.skip), Action(" ", "", sitting.skip)]
        elif update.view.seat is None:
            join = partial(self.session.send, commands.Join(update.setup.code or update.table))
            may_join = wording.may_claim_seat(update, name := self.session.welcome.name)
            own = [Action("p", "take a bot's seat", join)] if may_join else []
            if (
                not may_join
                and self.session.table_actions.may_queue
                and not wording.is_heir(update.view, name)
            ):
                queue = commands.Queue(update.setup.code or update.table)
                own = [Action("w", "wait for a seat", partial(self.session.send, queue))]
        elif sitting.at_the_end and (me := update.view.players[update.view.seat]) and not me.wants_rematch:
            label = "ready" * self.session.following.is_awaited if update.setup.organised else "rematch"
            label = "again" if self.session.practising.now else label
            own = [Action("r", label, partial(self.session.send, commands.Rematch()))]
        if self.session.following.board:
            own.append(Action("b", "standings", lambda: self.desk.open(BoardScreen(self.desk))))
        if sitting.at_the_end and update.view.seat is not None:
            own.append(Action("v", "review", partial(open_review, self.desk)))
        if self.session.table_actions.may_undo and self.session.solo:
            own.append(Action("z", "undo", partial(self.session.send, commands.Undo())))
        own.append(
            Action(
                "h",
                "hint" if sitting.picker and update.setup.hints else "",
                lambda: self.desk.open(HintDialog(self.desk)),
            )
        )
        track = partial(preferences.remember, "tracker", not preferences.tracker)
        unseen = Action("u", "unseen" if update.view.phase == Phase.PLAYING else "", track)
        scores = Action("s", "scores", lambda: self.desk.open(ScoreSheet(self.desk)))
        *common, options, leave = common_actions(self.desk)
        return [
            *own,
            *table_keys(self.desk),
            *common,
            Action("l", "last" * bool(update.view.tricks), self._last_trick),
            scores,
            unseen,
            options,
            leave,
        ]

    def _last_trick(self) -> None:
        self.desk.open(LastTrick(self.desk, wording.last_trick(self.sitting.view)))

    def take_back_escape(self) -> None:
        self._chooser.take_back_key()

    def press(self, key: str) -> None:
        if self.sitting.at_the_end or not self._chooser.takes(key.lower()):
            super().press(key)


def _draw_clock(canvas: Canvas, x: int, y: int, seconds: int) -> int:
    """Returns its width."""
    return (
        canvas.text(x, y, f" {tournaments.time_left(seconds)} ", "plate.bad" if seconds <= 10 else "plate")
        - x
    )
