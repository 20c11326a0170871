"""What can be typed about the game in play."""

from hearts_client.plain import reports
from hearts_client.plain.order_group import Lines, OrderGroup
from hearts_client.session import costs
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules
from hearts_protocol.wire import commands


class GameOrders(OrderGroup):
    def do_rules(self, _: str) -> Lines:
        """rules: this table's rules, the terms and some tips"""
        return reports.rules(self._sitting.view.rules if self._session.sitting else Rules())

    def do_hand(self, _: str) -> Lines:
        """hand: your cards, by suit"""
        return [f"{reports.hand(self._sitting.view.hand) or 'You hold no cards'}."]

    def do_last(self, _: str) -> Lines:
        """last: the last trick"""
        return reports.last_trick(self._sitting.view)

    def do_hint(self, _: str) -> None:
        """hint: the coach's advice on your turn"""
        self._session.coaching.ask_hint(self._sitting)

    def do_unseen(self, _: str) -> Lines:
        """unseen: the cards still out, and who is void in what"""
        if self._sitting.view.seat is None:
            raise Failure("You are watching.")
        return reports.unseen(self._sitting.view)

    def do_scores(self, _: str) -> Lines:
        """scores: the score sheet"""
        return reports.sheet(self._sitting.view)

    def do_claim(self, _: str) -> Lines:
        """claim: take the rest of the tricks, if you are sure to win them"""
        can = self._session.table_actions
        return self._talk.confirm(
            can.cost_of_claiming if can.may_claim else "", lambda: self._session.send(commands.Claim())
        )

    def do_rematch(self, _: str) -> None:
        """rematch: ask to play again; in a tournament, ready does the same"""
        self._session.send(commands.Rematch())

    def do_away(self, name: str) -> Lines:
        """away [NAME]: have a bot play for you; the host can name someone else"""
        risk = "" if name else costs.of_stepping_away(self._sitting.latest)
        return self._talk.confirm(risk, lambda: self._session.send(commands.Away(name or None)))

    def do_back(self, name: str) -> None:
        """back [NAME]: play again, after away"""
        self._session.send(commands.Back(name or None))
