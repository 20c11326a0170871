"""A past game, with every hand open."""

import re
from functools import partial

from hearts_client.actions import practice
from hearts_client.actions.outcomes import Sharing
from hearts_client.history.deals import Practice, from_a_game
from hearts_client.history.replay import Replay, caption, view_of
from hearts_client.text import wording
from hearts_client.text.columns import pad, width_of
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.cards import arranged, draw_hand
from hearts_client.tui.felt import draw_felt
from hearts_client.tui.layout import lay_out
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.widgets import draw_room, draw_rules_line
from hearts_protocol.game.cards import Cards, of_suit

_CARDS_A_ROW = 10  # Where two plates are one above the other, no seat holds more than this.


class ReplayScreen(Screen):
    fades = False

    def __init__(self, replay: Replay, stack: DialogStack) -> None:
        super().__init__(stack)
        self._replay = replay
        players = replay.header.players
        name = stack.session.preferences.name
        self._bottom = players.index(name) if name in players else 0

    def draw(self, canvas: Canvas, box: Box) -> None:
        moment = self._replay.moment
        view = view_of(moment, self._bottom)
        players = moment.game.rules.players
        felt, foot = draw_room(canvas, box, self._replay.header.table, wording.state_of_play(view))
        draw_rules_line(canvas, felt, view.rules.in_brief())
        layout = lay_out(felt._replace(y=felt.y + 1, height=felt.height - 1), players)
        draw_felt(
            canvas, layout, view_of(moment, None), view.tricks[-1] if view.tricks else None, self._bottom
        )
        seats = [(self._bottom + step) % players for step in range(1, players + 1)]
        if not layout.in_a_row:
            draw_hand(canvas, layout, view, None, lambda card: None)
            for step, place in enumerate(layout.places[1:], 1):
                _draw_open_hand(canvas, place.plate, moment.game.hands[seats[step - 1]], 2 * step == players)
        elif any(moment.game.hands):
            _list_hands(
                canvas, layout.hand, [(moment.players[seat], moment.game.hands[seat]) for seat in seats]
            )
        # A hand's score needs several lines, and by then there are no cards below for them to cover.
        message = (
            layout.message if view.hand else layout.message._replace(height=felt.bottom - layout.message.y)
        )
        canvas.paragraph(message, " ".join(caption(moment)), "felt.strong")
        where = f"step {self._replay.at + 1} of {len(self._replay.moments)}"
        canvas.centre(foot, foot.y, self.session.notices.reply or where, "page.dim")

    def _turn_table(self) -> None:
        self._bottom = (self._bottom + 1) % len(self._replay.header.players)

    def _this_hand(self) -> Practice:
        return from_a_game(self._replay, self._replay.moment.game.hand_number, self._bottom)

    def _play_this_hand(self) -> None:
        self.session.practise(self._this_hand())

    def bindings(self) -> list[Binding]:
        go = self._replay.go
        own = [
            Binding("right", "card", partial(go, 1)),
            Binding("left", "", partial(go, -1)),
            *(Binding(key, "", partial(go, 1)) for key in ("enter", " ")),
            Binding("down", "trick", partial(go, 1, "trick")),
            Binding("up", "", partial(go, -1, "trick")),
            Binding("pagedown", "hand", partial(go, 1, "hand"), "Go to the next hand"),
            Binding("pageup", "", partial(go, -1, "hand"), "Go to the hand before"),
            Binding("f", "turn", self._turn_table, "Turn the table to face the next seat"),
            Binding(
                practice.share.keys[0],
                "share",
                lambda: self.stack.show(Sharing(self._this_hand())),
                "Share this hand with a friend",
            ),
        ]
        if self.session.practice.is_offered:
            own.append(Binding("", "", self._play_this_hand, "Play this hand myself, from the nearest seat"))
        return [*own, self.stack.way_out(self)]


def _by_suit(hand: Cards, room: int) -> list[Span]:
    """Write a hand suit by suit, with a space between the ranks if there is room."""
    suits = dict.fromkeys(card.suit for card in arranged(hand))
    ranks = {suit: " ".join(card.index_mark for card in of_suit(hand, suit)) for suit in suits}
    if sum(len(text) + 2 for text in ranks.values()) > room:
        ranks = {suit: re.sub(" (?!10)", "", text) for suit, text in ranks.items()}
    return [(f"card,suit-{suit.lower()}", f"{suit.symbol}{text} ") for suit, text in ranks.items()]


def _draw_open_hand(canvas: Canvas, plate: Box, hand: Cards, at_top: bool) -> None:
    """Write a seat's cards by its plate. A large hand takes two rows, of two suits each."""
    halves = [tuple(card for card in hand if card.suit in suits) for suits in ("CD", "SH")]
    rows = list(filter(None, halves)) if len(hand) > _CARDS_A_ROW else [hand]
    for down, cards in enumerate(rows):
        spans = _by_suit(cards, plate.width + 4)
        width = sum(width_of(text) for _, text in spans)
        x, y = (plate.right + 1, plate.y) if at_top else (plate.x + (plate.width - width) // 2, plate.bottom)
        canvas.spans(x, y + down, spans)


def _list_hands(canvas: Canvas, box: Box, hands: list[tuple[str, Cards]]) -> None:
    columns = -(-len(hands) // box.height)
    deep = -(-len(hands) // columns)
    across = box.width // columns
    names = 9 if across >= 44 else 5
    indent = max(0, across - 44) // 2
    for number, (name, hand) in enumerate(hands):
        spans = [("felt.strong", pad(name, names) + " "), *_by_suit(hand, across - indent - names)]
        canvas.spans(box.x + number // deep * across + indent, box.y + number % deep, spans)
