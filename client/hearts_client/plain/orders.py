"""Reading a line that is typed at the plain client, as an order or a move."""

import inspect
import re
from collections.abc import Callable, Iterable

from hearts_client.plain.game_orders import GameOrders
from hearts_client.plain.general_orders import GeneralOrders
from hearts_client.plain.member_orders import MemberOrders
from hearts_client.plain.order_group import Lines, Talk, sitting_of
from hearts_client.plain.practice_orders import PracticeOrders
from hearts_client.plain.table_orders import TableOrders
from hearts_client.plain.tournament_orders import TournamentOrders
from hearts_client.session.choosing import Choosing
from hearts_client.session.session import Session
from hearts_client.session.sitting import Doubt
from hearts_client.text.glyphs import unspoken
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.scoring import MOON_CHOICES
from hearts_protocol.game.state import read_choice
from hearts_protocol.text import counted, quote, suggest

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


class Orders:
    def __init__(self, session: Session, talk: Talk) -> None:
        self._session, self._talk, self.practice = session, talk, PracticeOrders(session, talk)
        self._for_one: dict[str, Callable[[str], Lines]] = {"help": self._help}
        for own in (GeneralOrders(session, talk, self.practice), GameOrders(session, talk), self.practice):
            self._for_one |= own.by_word
        self._all = dict(self._for_one)
        for group in (TableOrders, MemberOrders, *([] if session.solo else [TournamentOrders])):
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
        if word == "back" and (exercise or self._session.practising.may_go_back):
            word = "leave"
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
            _answer(sitting_of(self._session), choice)
        except Doubt as doubt:
            return self._talk.confirm(str(doubt), doubt.go_ahead)
        return None

    def _help(self, _: str) -> Lines:
        """help: this list"""
        offered = self._for_one if self._session.solo else self._all
        orders = (inspect.getdoc(order) or "" for order in offered.values())
        return ["qs, 10h, queen of spades: play that card. For a pass, put the cards on one line", *orders]


def _answer(choosing: Choosing, choice: tuple[str, ...]) -> None:
    for option in choice:
        count = choosing.check(option).prompt.count
    if len(choice) != count or len(set(choice)) != count:
        raise Failure(f"Type {counted(count, 'different card') if count > 1 else 'just one'}, on one line.")
    choosing.answer(*choice)
