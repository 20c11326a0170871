"""What a player can do about the table just now. The full screen and `--plain` offer the same."""

from hearts_client.text.seating import is_heir, undecided
from hearts_protocol.game.cards import of_suit, without
from hearts_protocol.game.rules import OPTIONS, Rules
from hearts_protocol.game.scoring import piles
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import Occupant, View, sure_card
from hearts_protocol.text import counted
from hearts_protocol.wire.commands import Configure
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import Update


class TableActions:
    def __init__(self, update: Update, name: str) -> None:
        self._update, self._name = update, name
        view, setup = update.view, update.setup
        me = None if view.seat is None else view.players[view.seat]
        self.in_play = view.phase not in (Phase.WAITING, Phase.OVER)
        self.seated, self.away = me is not None, bool(me and me.bot)
        self.organised = setup.organised
        self.queued = name in setup.queue
        self.is_host = setup.host == name
        self.rated = self.in_play and setup.rated
        self.may_steer = self.is_host and not self.rated  # move for, bench or remove someone, or end the game
        self.may_start = not self.in_play and (self.is_host or bool(me and me.may_start))
        self.may_pause = self.in_play and not self.organised and (self.seated or self.is_host)
        self.may_queue = not (self.seated or self.queued or self.organised or is_heir(view, name))
        self.may_rotate = self.may_start and bool(setup.queue)
        self.may_hurry = self.is_host and bool(me and me.wants_rematch and undecided(view))
        self.may_grow = self.may_rotate and view.rules.players + 1 in OPTIONS["players"].values.stops
        self.has_moved = self.in_play and _has_moved(view)
        self.may_undo = self.has_moved and not (self.rated or self.others or setup.watchers or self.away)
        self.may_claim = self.seated and not self.away and len(view.hand) > 1 and sure_card(view) is not None

    @property
    def cost_of_claiming(self) -> str:
        """Nothing, unless playing on might spare us some of the points."""
        view = self._update.view
        rules, trick, taken = view.rules, open_trick(view.tricks), piles(view.rules, view.tricks, view.buried)
        gone = [card for pile in taken for card in pile]
        points = sum(cost for card, cost in rules.penalties.items() if card not in gone)
        ours = rules.moon != "off" and set(gone) & rules.penalties.keys() <= set(taken[view.seat or 0])
        rivals = without(rules.deck, [*gone, *view.hand])
        beaten = any(other > card for card in view.hand for other in of_suit(rivals, card.suit))
        forced = not beaten and (trick is None or bool(of_suit(view.hand, trick.cards[0].suit)))
        return (
            ""
            if ours or forced or not points
            else f"The tricks that are left have {counted(points, 'point')}."
        )

    @property
    def others(self) -> list[Occupant]:
        """The other people in seats."""
        return [
            each
            for each in self._update.view.players
            if each and each.kind != "house" and each.name != self._name
        ]

    @property
    def other_names(self) -> list[str]:
        return [each.name for each in self.others] + [n for n in self._update.setup.queue if n != self._name]

    @property
    def awaited(self) -> list[str]:
        view = self._update.view
        return [each.name for each in self.others if not each.bot and view.players.index(each) in view.turn]

    def grown(self) -> Configure:
        """With one more seat. Which cards are left out has to follow from the new size."""
        rules: Rules = self._update.view.rules
        return Configure(rules=converter.unstructure(rules) | {"players": rules.players + 1, "remove": None})


def _has_moved(view: View) -> bool:
    players = view.rules.players
    return bool(view.passed) or any(
        seat == view.seat for each in view.tricks for seat, _ in each.plays(players)
    )
