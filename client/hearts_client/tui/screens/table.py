"""The game itself."""

from functools import partial

from hearts_client.actions import checks, game
from hearts_client.actions import table as table_actions
from hearts_client.session.pacing import FrameKind
from hearts_client.text import seating, tournaments, wording
from hearts_client.text.columns import clip, width_of
from hearts_client.tui import chat
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.card_keys import CardKeys
from hearts_client.tui.cards import draw_hand
from hearts_client.tui.felt import draw_felt, draw_taken, draw_unseen, draw_voids
from hearts_client.tui.layout import TableLayout, lay_out
from hearts_client.tui.scores import draw_moon, draw_result
from hearts_client.tui.screen import MENU_KEYS, Binding, DialogStack, Screen
from hearts_client.tui.screens.hint import HintDialog
from hearts_client.tui.screens.table_notes import UnderLine, after_the_game, press
from hearts_client.tui.widgets import draw_banner, draw_buttons, draw_rules_line, draw_title_bar
from hearts_protocol.game.cards import Card
from hearts_protocol.game.events import TimedOut
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import open_trick

_MOST_REMARKS_WHILE_TYPING = 6


class TableScreen(Screen):
    offers_actions = True

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._keys = CardKeys(self.table)
        self._under_line = UnderLine(stack)

    @property
    def next_tick(self) -> float:
        return chat.next_to_go_stale(self.session.log, self.session.clock())

    @property
    def _is_tracking(self) -> bool:
        view = self.table.view
        return self.session.preferences.tracker and view.seat is not None and view.phase == Phase.PLAYING

    def draw(self, canvas: Canvas, box: Box) -> None:
        table = self.table
        view = table.view
        felt = draw_title_bar(canvas, box, table.frame.update.table, wording.state_of_play(view))
        felt = felt._replace(height=felt.height - 1)
        has_sidebar = box.width >= chat.WIDE
        if has_sidebar:
            felt = felt._replace(width=box.width - chat.SIDEBAR_WIDTH)
            chat.draw_sidebar(
                canvas, felt._replace(x=felt.right, width=chat.SIDEBAR_WIDTH), view, self.session.log
            )
            self.session.log.mark_read()
        self._under_line.draw(
            canvas, Box(box.x + 1, felt.bottom, box.width - 2, 1), self._is_tracking, has_sidebar
        )
        canvas.fill(felt, "felt")
        if not (canvas.small and (table.at_the_end or table.frame.kind is FrameKind.SUMMARY)):
            self._draw_top_line(canvas, felt)
        below_rules = felt._replace(y=felt.y + 1, height=felt.height - 1)
        for_a_result = felt if canvas.small else below_rules
        layout = lay_out(below_rules, view.rules.players)
        match table.frame.kind:
            case FrameKind.MOON:
                draw_moon(canvas, felt, wording.moon(view))
                canvas.on_click(felt, table.skip)
            case FrameKind.SUMMARY:
                draw_result(
                    canvas, for_a_result, view, ["Press Enter for the next hand."], f"Hand {view.hand_number}"
                )
                canvas.on_click(felt, table.skip)
            case _ if table.at_the_end:
                title = "This table" if table.setup.organised else "Final standing"
                evening = table.standings if table_actions.evening.is_listed(self.session) else ()
                draw_result(canvas, for_a_result, view, after_the_game(self.session), title, evening)
            case _:
                self._draw_play(canvas, layout)
        if self.stack.question and self.stack.question.is_chat and not has_sidebar:
            height = min(_MOST_REMARKS_WHILE_TYPING, layout.message.y - box.y)
            chat.draw_recent_remarks(canvas, box._replace(height=height), self.session.log.remarks)

    def _draw_top_line(self, canvas: Canvas, felt: Box) -> None:
        """Draw the rules in force, and the cards that were passed."""
        table = self.table
        view = table.view
        board = self.session.tournament.board if table.setup.organised else None
        terms = [tournaments.progress(board.bill), tournaments.place(board)] if board else []
        terms = [each for each in (*terms, "rated" if table.frame.update.setup.rated else "") if each]
        if canvas.small and table.seconds_left is not None:
            felt = felt._replace(
                width=felt.width - _draw_clock(canvas, felt.right - 7, felt.y, table.seconds_left)
            )
        if self._is_tracking and canvas.box.width < 70:
            # The line under the table has room for only two suits, so the others go here.
            draw_unseen(canvas, felt.inset(1, 0), view, slice(2))
            return
        rules = view.rules.in_brief()
        exchange = "" if view.winners else " · ".join(wording.exchange(view))
        if rules and view.tricks[1:] and width_of(exchange + " · ".join(rules)) + 4 > felt.width:
            exchange = ""  # By now the rules matter more.
        exchange = clip(exchange, felt.width - 2)
        canvas.text(felt.right - 1 - width_of(exchange), felt.y, exchange, "felt.dim")
        room = felt._replace(width=felt.width - width_of(exchange) - 1)
        draw_rules_line(canvas, room, [*terms, *(rules or (["standard rules"] if terms else []))])

    def _draw_play(self, canvas: Canvas, layout: TableLayout) -> None:
        session = self.session
        table = self.table
        view = table.view
        trick = view.tricks[-1] if table.frame.kind is FrameKind.TRICK_TAKEN else open_trick(view.tricks)
        draw_felt(canvas, layout, view, trick, view.seat or 0, table.low_clocks)
        draw_hand(canvas, layout, view, table.picker, table.click)
        draw_taken(canvas, layout, view)
        self._draw_message(canvas, layout.message)
        if self._is_tracking:
            draw_voids(canvas, layout, view)
        if table.seconds_left is not None and not canvas.small:
            own_plate = layout.places[0].plate
            _draw_clock(canvas, own_plate.right + 1, own_plate.y, table.seconds_left)
        options = self._keys.options
        if view.seat is None:
            watching = seating.watching(table.frame.update, session.welcome.name)
            canvas.paragraph(layout.hand._replace(y=layout.hand.y + 2, height=2), watching, "felt.strong")
        elif table.picker and not isinstance(options[0], Card):
            lit = [table.picker.cursor, *table.picker.marked]
            buttons = [
                (wording.option_label(view, each), each in lit, partial(table.pick, each)) for each in options
            ]
            draw_buttons(canvas, layout.hand, layout.hand.y + 1, buttons)
        chat.draw_bubbles(canvas, layout, view, chat.fresh(session.log, session.clock()))
        if hint := next((each for each in self.stack.dialogs if isinstance(each, HintDialog)), None):
            hint.draw_on_table(canvas, layout)
        elif (note := session.practice.lesson_note(table)) and not (canvas.small and session.notices.reply):
            draw_banner(canvas, f"{note.topic}: {note.text}")

    def _draw_message(self, canvas: Canvas, box: Box) -> None:
        picker = self.table.picker
        is_quiet = not (self.session.notices.reply or self._keys.typed or self.table.setup.paused_by)
        if picker and picker.complete and is_quiet:
            self._keys.draw_confirm_button(canvas, box)
        else:
            canvas.paragraph(box, *self._message())

    def _message(self) -> tuple[str, str]:
        """Return the most pressing thing to tell the player, and its style."""
        session = self.session
        table = self.table
        view = table.view
        if session.notices.reply:
            return session.notices.reply, "felt.bad"
        if self._keys.typed:
            return f"{self._keys.typed.upper()}_  Now its suit: c, d, h or s.", "felt.accent"
        if (paused_by := table.setup.paused_by) is not None:
            if game.resume.applies(session):
                return f"Paused by {paused_by}. {press(game.resume)} to resume.", "felt.accent"
            return f"{paused_by} has paused the game.", "felt.accent"
        if game.is_away(session):
            return f"A bot is playing for you. {press(game.back)} when you are back.", "felt.accent"
        if table.picker and table.picker.automatic:
            return "Playing for you…", "felt.dim"
        if table.picker and game.should_claim(session):
            return f"The rest are yours. {press(game.claim)} to claim them, or play on.", "felt.accent"
        if table.picker:
            return wording.request(view, table.picker.prompt), "felt.accent"
        if table.frame.kind is FrameKind.TRICK_TAKEN:
            return wording.taken(view, view.tricks[-1]), "felt.strong"
        if table.frame.kind is FrameKind.EXCHANGE:
            return wording.received(view), "felt.strong"
        if view.seat is not None and TimedOut(view.seat) in table.frame.update.events:
            return "You ran out of time, so a bot moved for you.", "felt.bad"
        can_hurry = (
            checks.is_host(session)
            and table_actions.awaited(session)
            and not checks.is_in_a_rated_game(session)
        )
        return wording.waiting_for(view) + (
            f"  ({MENU_KEYS[0]}: hurry them)" if can_hurry else ""
        ), "felt.dim"

    def bindings(self) -> list[Binding]:
        table = self.table
        if table.frame.kind in (FrameKind.MOON, FrameKind.SUMMARY):
            return [
                Binding(
                    "enter", "next hand" if table.frame.kind is FrameKind.SUMMARY else "go on", table.skip
                )
            ]
        for action, label in (
            (table_actions.take_over, "take a seat"),
            (table_actions.queue, "wait for a seat"),
        ):
            if action.applies(self.session):
                return [self.stack.binding(action, "enter", label)]
        return self._keys.bindings()

    def takes(self, key: str) -> bool:
        return not self.table.at_the_end and self._keys.takes(key.lower())

    def take_back_escape(self) -> None:
        self._keys.take_back_key()


def _draw_clock(canvas: Canvas, x: int, y: int, seconds: int) -> int:
    """Draw the player's own clock, and return its width."""
    return canvas.text(x, y, f" {wording.time_left(seconds)} ", "plate.bad" if seconds <= 10 else "plate") - x
