"""Reading a line that is typed at the plain client, as an order or a move."""

import inspect
import re
from collections.abc import Iterable

from hearts_client.plain import reports
from hearts_client.plain.game_orders import GameOrders
from hearts_client.plain.member_orders import MemberOrders
from hearts_client.plain.order_group import Lines, OrderGroup, Talk
from hearts_client.plain.practice_orders import PracticeOrders
from hearts_client.plain.table_orders import TableOrders
from hearts_client.plain.tournament_orders import TournamentOrders
from hearts_client.plain.typed import described
from hearts_client.session import costs
from hearts_client.session.choosing import Choosing
from hearts_client.session.preferences import PREFERENCES
from hearts_client.session.session import Session
from hearts_client.session.sitting import Doubt
from hearts_client.text import seating, wording
from hearts_client.text.glyphs import unspoken
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.rules.scoring import MOON_CHOICES
from hearts_protocol.game.state import read_choice
from hearts_protocol.settings.declaring import read_setting
from hearts_protocol.text import counted, quote, suggest
from hearts_protocol.wire import commands

_OTHER_WORDS = {
    "?": "help",
    "h": "hint",
    "u": "unseen",
    "exit": "quit",
    "change": "configure",
    "ready": "rematch",
    "organize": "organise",
    "again": "repeat",
    "options": "set",
    "stats": "leaders",
    "puzzles": "puzzle",
    "z": "undo",
    "tracker": "unseen",
    "chat": "say",
}


def read_move(line: str) -> tuple[str, ...] | None:
    """The options that a line names, if it is a move at all."""
    words = re.findall(r"[^\s,]+", unspoken(line))
    choice = read_choice(words[1:] if words and words[0].casefold() in ("play", "pass", "bury") else words)
    return choice if choice and (isinstance(choice[0], Card) or choice[0] in MOON_CHOICES) else None


class Orders(OrderGroup):
    def __init__(self, session: Session, talk: Talk) -> None:
        super().__init__(session, talk)
        self.practice = PracticeOrders(session, talk)
        self._for_one = self.by_word | GameOrders(session, talk).by_word | self.practice.by_word
        self._all = dict(self._for_one)
        for group in (TableOrders, MemberOrders, TournamentOrders):
            self._all |= group(session, talk).by_word

    def obey(self, line: str) -> Iterable[str]:
        """Returns what to say back. Raises `Failure` at a mistake."""
        word, _, rest = line.strip().lstrip("/").partition(" ")
        word = _OTHER_WORDS.get(word.casefold(), word.casefold())
        unconfirmed, self._talk.unconfirmed = self._talk.unconfirmed, None
        if word in ("y", "yes", "n", "no"):
            if not unconfirmed:
                raise Failure("Nothing is waiting for a yes or a no.")
            if word.startswith("y"):
                unconfirmed()
            return ()
        exercise = self.practice.exercise
        if exercise and exercise.picker and word in ("hint", "undo"):
            raise Failure("Type your choice, answer to be shown, or leave for your game.")
        if exercise and word == "leave":
            word = "status"
        if word == "standings" and not rest and not self._session.following.board:
            word = "evening"
        if word in self._all:
            return self._all[word](rest.strip()) or ()
        return self._choose(line, word) or ()

    def _choose(self, line: str, word: str) -> Lines:
        choice, sitting, exercise = read_move(line), self._session.sitting, self.practice.exercise
        if choice is None and sitting and sitting.picker and word in sitting.picker.prompt.options:
            choice = (word,)
        if choice is None:
            raise Failure(f"{quote(word)} is not a card or a command. {suggest(word, self._all)}")
        if exercise and exercise.picker:
            _answer(exercise, choice)
            return self.practice.verdict()
        try:
            _answer(self._sitting, choice)
        except Doubt as doubt:
            return self._talk.confirm(str(doubt), doubt.go_ahead)
        return None

    def do_help(self, _: str) -> Lines:
        """help: this list"""
        offered = self._for_one if self._session.solo else self._all
        orders = (inspect.getdoc(order) or "" for order in offered.values())
        return ["qs, 10h, queen of spades: play that card. For a pass, put the cards on one line", *orders]

    def do_status(self, _: str) -> Lines:
        """status: the seats, the points, the trick and your hand"""
        sitting, view, self.practice.exercise = self._sitting, self._sitting.view, None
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
            return self._talk.confirm("", self._session.go_back)
        if self._session.solo:
            return self.do_quit(line)
        return self._talk.confirm(
            costs.of_leaving(self._session), lambda: self._session.send(commands.Leave())
        )

    def do_quit(self, _: str) -> Lines:
        """quit: leave the program"""
        return self._talk.confirm(costs.of_quitting(self._session), self._session.quit)


def _answer(choosing: Choosing, choice: tuple[str, ...]) -> None:
    for option in choice:
        count = choosing.check(option).prompt.count
    if len(choice) != count or len(set(choice)) != count:
        raise Failure(f"Type {counted(count, 'different card') if count > 1 else 'just one'}, on one line.")
    choosing.answer(*choice)
