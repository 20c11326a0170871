"""What can be typed to find a table, to run it, and to talk at it."""

from hearts_client.plain.order_group import Lines, OrderGroup
from hearts_client.plain.typed import described, filled, number_from_one
from hearts_client.session import costs
from hearts_client.session.draft import Draft
from hearts_client.text import seating
from hearts_protocol.errors import Failure
from hearts_protocol.wire import commands


class TableOrders(OrderGroup):
    def do_tables(self, page: str) -> None:
        """tables [PAGE]: the lobby"""
        self._session.send(commands.List(number_from_one(page or "1"), follow=self._session.sitting is None))

    def do_create(self, line: str) -> Lines:
        """create [NAME=VALUE ...]: open a table; create help lists what you can set"""
        draft = Draft(self._session.welcome, self._session.preferences.presets)
        if line == "help":
            return described(draft.settings, draft.__getitem__)
        self._session.send(filled(draft, line).command())
        return None

    def do_configure(self, line: str) -> Lines:
        """configure [NAME=VALUE ...]: between games, change the table; alone, it lists what you can set"""
        draft = Draft.of(self._sitting.latest, self._session.welcome, self._session.preferences.presets)
        if line in ("", "help"):
            return described(draft.settings, draft.__getitem__)
        self._session.send(filled(draft, line).changes())
        return None

    def do_join(self, table: str) -> None:
        """join [TABLE or CODE]: sit down there or enter that tournament; alone, a quick-play table"""
        self._session.send(commands.Join(table or None))

    def do_watch(self, table: str) -> None:
        """watch TABLE: watch it; in a tournament, the first that is still playing if you name none"""
        board = self._session.following.board
        table = table or next(iter(board.waiting_for if board else ()), "")
        self._session.send(commands.Watch(table))

    def do_sit(self, seat: str) -> None:
        """sit SEAT: change seats before the game"""
        if (number := number_from_one(seat)) >= (seats := self._sitting.view.rules.players):
            raise Failure(f"The seats here are 1 to {seats}.")
        self._session.send(commands.Sit(number))

    def do_start(self, bot: str) -> None:
        """start [BOT]: begin, with bots in the empty seats"""
        self._session.send(commands.Start(bot or None))

    def do_pause(self, _: str) -> None:
        """pause: stop the clocks and the bots"""
        self._session.send(commands.Pause())

    def do_resume(self, _: str) -> None:
        """resume: end a pause"""
        self._session.send(commands.Resume())

    def do_queue(self, table: str) -> None:
        """queue [TABLE]: watch, and wait for a seat"""
        here = None if table else self._sitting.latest
        self._session.send(commands.Queue(here.setup.code or here.table if here else table))

    def do_evening(self, _: str) -> Lines:
        """evening: the standings over this table's games"""
        return seating.evening(self._sitting.latest.setup) or ["The standings come after each game."]

    def do_rotate(self, out: str) -> None:
        """rotate [loser or turn]: as host, bring in the next in the queue for the loser, or each in turn"""
        if out.casefold() not in ("", "loser", "turn"):
            raise Failure("Type rotate loser or rotate turn.")
        self._session.send(commands.Rotate("turn" if out.casefold() == "turn" else "loser"))

    def do_grow(self, _: str) -> None:
        """grow: as host, add a seat between games"""
        self._session.send(self._session.table_actions.grown())

    def do_move_for(self, name: str) -> None:
        """move-for [NAME]: as host, have a bot make one move for whoever is holding things up"""
        if not (names := [name] if name else self._session.table_actions.awaited):
            raise Failure("Nobody else is being waited for.")
        for each in names:
            self._session.send(commands.MoveFor(each))

    def do_remove(self, name: str) -> None:
        """remove NAME: as host, send someone from the table"""
        self._session.send(commands.Remove(name))

    def do_hand_over(self, name: str) -> None:
        """hand-over NAME: make someone else the host"""
        self._session.send(commands.HandOver(name))

    def do_end(self, _: str) -> Lines:
        """end: as host, stop the game early"""
        warning = costs.of_ending(self._sitting.latest)
        return self._talk.confirm(warning, lambda: self._session.send(commands.End()))

    def do_invite(self, _: str) -> Lines:
        """invite: as the server's host, what the others type, and every address of this machine"""
        if not self._session.invitation:
            raise Failure("That is for the machine that runs hearts host.")
        return [*self._session.invitation.in_short, *self._session.invitation.further_ways]

    def do_say(self, text: str) -> None:
        """say TEXT: talk to your table, or to the lobby"""
        self._session.say(text)

    def do_mute(self, name: str) -> Lines:
        """mute [NAME]: silence one person, or everyone"""
        return [self._session.journal.mute(name, True)]

    def do_unmute(self, name: str) -> Lines:
        """unmute [NAME]: hear them again"""
        return [self._session.journal.mute(name, False)]
