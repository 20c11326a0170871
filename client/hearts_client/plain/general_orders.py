"""What can be typed anywhere: where things stand, the options, and the ways out."""

from hearts_client.plain import reports
from hearts_client.plain.order_group import Lines, OrderGroup, Talk
from hearts_client.plain.practice_orders import PracticeOrders
from hearts_client.plain.typed import described
from hearts_client.session import costs
from hearts_client.session.preferences import PREFERENCES
from hearts_client.session.session import Session
from hearts_client.text import seating, wording
from hearts_protocol.settings import read_setting
from hearts_protocol.wire import commands


class GeneralOrders(OrderGroup):
    def __init__(self, session: Session, talk: Talk, practice: PracticeOrders) -> None:
        super().__init__(session, talk)
        self._practice = practice

    def do_status(self, _: str) -> Lines:
        """status: the seats, the points, the trick and your hand"""
        sitting, view, self._practice.exercise = self._sitting, self._sitting.view, None
        if sitting.picker:
            return [*reports.status(sitting.frame.update), *reports.request(sitting)]
        own = seating.watching(sitting.frame.update, self._session.welcome.name) if view.seat is None else ""
        held = f"Your hand: {reports.hand(view.hand)}." if view.hand else ""
        return [*reports.status(sitting.frame.update), held, own, wording.waiting_for(view)]

    def do_repeat(self, _: str) -> Lines:
        """repeat: the last thing again"""
        return list(self._talk.last_said)

    def do_set(self, line: str) -> Lines:
        """set [NAME=VALUE]: change an option, or list them"""
        preferences = self._session.preferences
        if not line:
            return described(PREFERENCES, lambda name: getattr(preferences, name))
        name, value = read_setting(line if "=" in line else line.replace(" ", "=", 1), PREFERENCES)
        preferences.remember(name, value)
        return [f"{name} is now {PREFERENCES[name].values.show(value)}."]

    def do_leave(self, line: str) -> Lines:
        """leave: go back to the lobby, withdrawing from any tournament; or end a practice hand"""
        if self._session.practising.may_go_back:
            self._session.go_back()
            return None
        if self._session.solo:
            return self.do_quit(line)
        return self._talk.confirm(
            costs.of_leaving(self._session), lambda: self._session.send(commands.Leave())
        )

    def do_quit(self, _: str) -> Lines:
        """quit: leave the program"""
        return self._talk.confirm(costs.of_quitting(self._session), self._session.quit)
