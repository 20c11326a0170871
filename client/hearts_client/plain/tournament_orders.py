"""What can be typed about tournaments."""

from functools import partial
from typing import get_args

from hearts_client.history.replay import Replay
from hearts_client.plain import reports
from hearts_client.plain.order_group import Lines, OrderGroup, Talk
from hearts_client.plain.typed import described, filled, number_from_one
from hearts_client.session.draft import TournamentDraft
from hearts_client.session.session import Session
from hearts_client.text import tournaments
from hearts_protocol.errors import Failure
from hearts_protocol.text import keyword, listed
from hearts_protocol.wire.commands import OrganiserAction


class TournamentOrders(OrderGroup):
    def __init__(self, session: Session, talk: Talk) -> None:
        super().__init__(session, talk)
        self._following = session.following

    def do_tournament(self, line: str) -> Lines:
        """tournament [NAME=VALUE ...]: create one; tournament help lists what you can set"""
        draft = TournamentDraft(self._session.welcome, self._session.preferences.presets)
        if line == "help":
            return described(draft.settings, draft.__getitem__)
        self._session.send(filled(draft, line).request())
        return None

    def do_standings(self, name: str) -> Lines:
        """standings [TOURNAMENT]: the tournament's places, and what it is waiting for"""
        if name and not (self._following.board and name == self._following.board.bill.tournament):
            self._following.look_at(name)
            return None
        return reports.board(self._following.shown, whole=True)

    def do_results(self, round: str) -> None:
        """results [ROUND]: how every table of a round scored, hand by hand"""
        self._following.ask_results(number_from_one(round) + 1 if round else None)

    def do_replay(self, line: str) -> None:
        """replay TABLE HAND: after results, how that table played that hand; give their numbers"""
        tables, numbers = self._following.results, [number_from_one(word) for word in line.split()]
        if not tables or len(numbers) != 2 or numbers[0] >= len(tables):
            raise Failure("Type results first, and then the numbers of a table and a hand: replay 2 1.")

        def tell(replay: Replay) -> None:
            hand = [each for each in replay.moments if each.game.hand_number == numbers[1] + 1]
            self._talk.say(reports.moments_in_words(hand))

        self._following.ask_replay(tables[numbers[0]], numbers[1] + 1, tell)

    def do_organise(self, line: str) -> Lines:
        """organise start, next, call-time, pause, resume, admit, withdraw, correct, rounds, cancel: run it"""
        word, _, rest = line.partition(" ")
        for deed in get_args(OrganiserAction):
            if deed == keyword(word):
                return self._talk.confirm(
                    tournaments.WARNINGS.get(deed, ""), partial(self._following.organise, deed, rest)
                )
        deeds = [deed.replace("_", "-") for deed in self._following.deeds()]
        raise Failure(f"You can organise {listed(deeds, 'or')}.")
