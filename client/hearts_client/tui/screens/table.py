"""The game itself."""

from functools import partial

from hearts_client.session.pacing import Stage
from hearts_client.text import seating, tournaments, wording
from hearts_client.text.columns import clip, width_of
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.card_keys import Chooser
from hearts_client.tui.felt import draw_felt
from hearts_client.tui.hand import draw_hand
from hearts_client.tui.layout import TableLayout, lay_out
from hearts_client.tui.moon import draw_moon
from hearts_client.tui.results import RESULT_WIDTH, draw_result
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.aside import Aside
from hearts_client.tui.screens.board import BoardScreen
from hearts_client.tui.screens.common import common_actions
from hearts_client.tui.screens.game_over import what_next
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
from hearts_protocol.wire import commands


class TableScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._chooser = Chooser(self.sitting)
        self._aside = Aside(self.session, self.sitting)

    def draw(self, canvas: Canvas, box: Box) -> None:
        update, view = self.sitting.frame.update, self.sitting.view
        felt = draw_title_bar(canvas, box, update.table, wording.state_of_play(view))
        felt = felt._replace(height=felt.height - 1)
        if box.width >= WIDE:
            felt = felt._replace(width=box.width - SIDEBAR_WIDTH)
            draw_sidebar(canvas, felt._replace(x=felt.right, width=SIDEBAR_WIDTH), view, self.session.journal)
        foot = Box(box.x + 1, felt.bottom, box.width - 2, 1)
        self._aside.draw(canvas, foot, self._tracking, remarks=box.width < WIDE)
        canvas.fill(felt, "felt")
        if not (canvas.small and (self.sitting.at_the_end or self.sitting.frame.stage is Stage.SUMMARY)):
            self._draw_top_line(canvas, felt)
        below_rules = felt._replace(y=felt.y + 1, height=felt.height - 1)
        for_a_result = felt if canvas.small else below_rules
        match self.sitting.frame.stage:
            case Stage.MOON:
                draw_moon(canvas, felt, wording.moon(view))
                canvas.on_click(felt, self.sitting.skip)
            case Stage.SUMMARY:
                draw_result(canvas, for_a_result, view, ["Press Enter for the next hand."])
                canvas.on_click(felt, self.sitting.skip)
            case _ if self.sitting.at_the_end:
                notes = what_next(self.session, self.sitting, panel_width(canvas, RESULT_WIDTH))
                title = "This table" if update.setup.organised else "Final standing"
                draw_result(canvas, for_a_result, view, notes, title)
            case _:
                self._draw_play(canvas, lay_out(below_rules, view.rules.players))
                if note := self.session.practising.note(self.sitting):
                    draw_note(canvas, box, note.topic, note.text)

    def _draw_top_line(self, canvas: Canvas, felt: Box) -> None:
        view = self.sitting.view
        board = self.session.following.board if self.sitting.latest.setup.organised else None
        standing = [tournaments.progress(board.bill), tournaments.place(board)] if board else []
        standing.append("rated" if self.sitting.frame.update.setup.rated else "")
        exchange = "" if view.winners else " · ".join(wording.exchange(view))
        if canvas.small and self.sitting.seconds_left is not None:
            felt = felt._replace(
                width=felt.width - _draw_clock(canvas, felt.right - 7, felt.y, self.sitting.seconds_left)
            )
        if self._tracking and canvas.box.width < 70:  # The line under the table has room for only two suits.
            draw_unseen(canvas, felt.inset(1, 0), view, slice(2))
            return
        rules = " · ".join(view.rules.in_brief())
        if rules and view.tricks[1:] and width_of(exchange + rules) + 4 > felt.width:
            exchange = ""  # By now the rules matter more.
        exchange = clip(exchange, felt.width - 2)
        canvas.text(felt.right - 1 - width_of(exchange), felt.y, exchange, "felt.dim")
        draw_rules_line(
            canvas,
            felt._replace(width=felt.width - width_of(exchange) - 1),
            [
                *filter(None, standing),
                *(view.rules.in_brief() or (["standard rules"] if any(standing) else [])),
            ],
        )

    @property
    def _tracking(self) -> bool:
        view = self.sitting.view
        return self.session.preferences.tracker and view.seat is not None and view.phase == Phase.PLAYING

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
                seating.watching(sitting.frame.update, self.session.welcome.name),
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
        session, sitting, desk = self.session, self.sitting, self.desk
        view, own = sitting.view, self._main_actions()
        if session.following.board:
            own.append(Action("b", "standings", lambda: desk.open(BoardScreen(desk))))
        if sitting.at_the_end and view.seat is not None:
            own.append(Action("v", "review", partial(open_review, desk)))
        if session.table_actions.may_undo and session.solo:
            own.append(Action("z", "undo", partial(session.send, commands.Undo())))
        hints = sitting.picker and sitting.frame.update.setup.hints
        track = partial(session.preferences.remember, "tracker", not session.preferences.tracker)
        *common, options, leave = common_actions(desk)
        return [
            *own,
            Action("h", "hint" if hints else "", lambda: desk.open(HintDialog(desk))),
            *table_keys(desk),
            *common,
            Action("l", "last" if view.tricks else "", self._last_trick),
            Action("s", "scores", lambda: desk.open(ScoreSheet(desk))),
            Action("u", "unseen" if view.phase == Phase.PLAYING else "", track),
            options,
            leave,
        ]

    def _main_actions(self) -> list[Action]:
        """Those that the table is waiting for."""
        session, sitting, update = self.session, self.sitting, self.sitting.frame.update
        if sitting.frame.stage in (Stage.MOON, Stage.SUMMARY):
            label = "next hand" if sitting.frame.stage is Stage.SUMMARY else "go on"
            return [Action("enter", label, sitting.skip), Action(" ", "", sitting.skip)]
        if update.view.seat is None:
            name, table = session.welcome.name, update.setup.code or update.table
            if seating.may_claim_seat(update, name):
                return [Action("p", "take a bot's seat", partial(session.send, commands.Join(table)))]
            if session.table_actions.may_queue:
                return [Action("w", "wait for a seat", partial(session.send, commands.Queue(table)))]
        elif sitting.at_the_end and (me := update.view.players[update.view.seat]) and not me.wants_rematch:
            label = "again" if session.practising.now else "rematch"
            if update.setup.organised:
                label = "ready" if session.following.is_awaited else ""
            return [Action("r", label, partial(session.send, commands.Rematch()))]
        return self._chooser.actions()

    def _last_trick(self) -> None:
        self.desk.open(LastTrick(self.desk, wording.last_trick(self.sitting.view)))

    def take_back_escape(self) -> None:
        self._chooser.take_back_key()

    def press(self, key: str) -> None:
        if self.sitting.at_the_end or not self._chooser.takes(key.lower()):
            super().press(key)


def _draw_clock(canvas: Canvas, x: int, y: int, seconds: int) -> int:
    """Returns its width."""
    return canvas.text(x, y, f" {wording.time_left(seconds)} ", "plate.bad" if seconds <= 10 else "plate") - x
