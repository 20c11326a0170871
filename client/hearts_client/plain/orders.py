"""What can be typed at the plain client. Each order's docstring is its line of help."""

import inspect
import re
from collections.abc import Callable, Iterable

from hearts_client.plain import reports
from hearts_client.plain.member_orders import MemberOrders
from hearts_client.plain.practice_orders import PracticeOrders
from hearts_client.plain.tournament_orders import TournamentOrders
from hearts_client.plain.typed import Lines, described, filled, number_from_one
from hearts_client.session.choosing import Choosing
from hearts_client.session.draft import Draft
from hearts_client.session.preferences import PREFERENCES
from hearts_client.session.session import Session
from hearts_client.session.sitting import Doubt, Sitting
from hearts_client.text import wording
from hearts_client.text.glyphs import unspoken
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.rules import Rules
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
}
_ALONE = (
    *(
        "help",
        "rules",
        "status",
        "hand",
        "repeat",
        "last",
        "hint",
        "unseen",
        "scores",
        "rematch",
        "claim",
        "away",
        "back",
    ),
    *(
        "undo",
        "review",
        "retry",
        "puzzle",
        "answer",
        "play-on",
        "learn",
        "deal",
        "share",
        "progress",
        "new",
        "set",
    ),
    *("leave", "quit"),
)


def read_move(line: str) -> tuple[str, ...] | None:
    """The options that a line names, if it is a move at all."""
    words = re.findall(r"[^\s,]+", unspoken(line))
    choice = read_choice(words[1:] if words and words[0].casefold() in ("play", "pass", "bury") else words)
    return choice if choice and (isinstance(choice[0], Card) or choice[0] in MOON_CHOICES) else None


class Orders:
    def __init__(self, session: Session, say: Callable[[Iterable[str]], None]) -> None:
        """`say` is for answers that come later."""
        self._session = session
        self.last_said: list[str] = []  # The display keeps it.
        self._unconfirmed: Callable[[], None] | None = None
        self.practice = PracticeOrders(session, self._confirm)
        self._by_word: dict[str, Callable[[str], Lines]] = {
            name.removeprefix("do_").replace("_", "-"): getattr(orders, name)
            for orders in (
                self,
                self.practice,
                MemberOrders(session, self._confirm),
                TournamentOrders(session, self._confirm, say),
            )
            for name in vars(type(orders))
            if name.startswith("do_")
        }

    def obey(self, line: str) -> Iterable[str]:
        """Returns what to say back. Raises `Failure` at a mistake."""
        word, _, rest = line.strip().lstrip("/").partition(" ")
        word = _OTHER_WORDS.get(word.casefold(), word.casefold())
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        if word == "standings" and not rest and not self._session.following.board:
            word = "evening"
        if unconfirmed and word in ("y", "yes", "n", "no"):
            return (self._confirm("", unconfirmed) if word[0] == "y" else None) or ()
        if word in ("y", "yes", "n", "no"):
            raise Failure("Nothing is waiting for a yes or a no.")
        if (exercise := self.practice.exercise) and (
            word == "leave" or (exercise.picker and word in ("hint", "undo"))
        ):
            if word != "leave":
                raise Failure("Type your choice, answer to be shown, or leave for your game.")
            word = "status"
        if word in self._by_word:
            return self._by_word[word](rest.strip()) or ()
        choice = read_move(line)
        if choice is None and self._session.sitting and (picker := self._session.sitting.picker):
            choice = (word,) if word in picker.prompt.options else None
        if choice is None:
            raise Failure(f"{quote(word)} is not a card or a command. {suggest(word, self._by_word)}")
        if (exercise := self.practice.exercise) and exercise.picker:
            self._move(exercise, choice)
            return self.practice.verdict()
        try:
            self._move(self._sitting, choice)
        except Doubt as doubt:
            return self._confirm(str(doubt), doubt.go_ahead) or ()
        return ()

    @property
    def _sitting(self) -> Sitting:
        if self._session.sitting is None:
            raise Failure("You are not at a table.")
        return self._session.sitting

    def _move(self, choosing: Choosing, choice: tuple[str, ...]) -> None:
        for option in choice:
            count = choosing.check(option).prompt.count
        if len(choice) != count or len(set(choice)) != count:
            raise Failure(
                f"Type {counted(count, 'different card') if count > 1 else 'just one'}, on one line."
            )
        choosing.answer(*choice)

    def _confirm(self, warning: str, act: Callable[[], None]) -> Lines:
        if not warning:
            act()
            return None
        self._unconfirmed = act
        return [f"{warning} Type yes to go ahead."]

    def do_help(self, _: str) -> Lines:
        """help: this list"""
        words = [word for word in self._by_word if word in _ALONE or not self._session.solo]
        orders = (inspect.getdoc(self._by_word[word]) or "" for word in words)
        return ["qs, 10h, queen of spades: play that card. For a pass, put the cards on one line", *orders]

    def do_rules(self, _: str) -> Lines:
        """rules: this table's rules, the terms and some tips"""
        return reports.rules(self._sitting.view.rules if self._session.sitting else Rules())

    def do_status(self, _: str) -> Lines:
        """status: the seats, the points, the trick and your hand"""
        sitting, view, self.practice.exercise = self._sitting, self._sitting.view, None
        if sitting.picker:
            return [*reports.status(sitting.frame.update), *reports.request(sitting)]
        own = wording.watching(sitting.frame.update, self._session.welcome.name) if view.seat is None else ""
        held = f"Your hand: {reports.hand(view.hand)}." if view.hand else ""
        return [*reports.status(sitting.frame.update), held, own, wording.waiting_for(view)]

    def do_hand(self, _: str) -> Lines:
        """hand: your cards, by suit"""
        return [f"{reports.hand(self._sitting.view.hand) or 'You hold no cards'}."]

    def do_repeat(self, _: str) -> Lines:
        """repeat: the last thing again"""
        return list(self.last_said)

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

    def do_rematch(self, _: str) -> None:
        """rematch: ask to play again; in a tournament, ready does the same"""
        self._session.send(commands.Rematch())

    def do_pause(self, _: str) -> None:
        """pause: stop the clocks and the bots"""
        self._session.send(commands.Pause())

    def do_resume(self, _: str) -> None:
        """resume: end a pause"""
        self._session.send(commands.Resume())

    def do_away(self, name: str) -> None:
        """away [NAME]: have a bot play for you; the host can name someone else"""
        self._session.send(commands.Away(name or None))

    def do_back(self, name: str) -> None:
        """back [NAME]: play again, after away"""
        self._session.send(commands.Back(name or None))

    def do_claim(self, _: str) -> Lines:
        """claim: take the rest of the tricks, if you are sure to win them"""
        can = self._session.table_actions
        return self._confirm(
            can.cost_of_claiming * can.may_claim, lambda: self._session.send(commands.Claim())
        )

    def do_queue(self, table: str) -> None:
        """queue [TABLE]: watch, and wait for a seat"""
        here = None if table else self._sitting.latest
        self._session.send(commands.Queue(here.setup.code or here.table if here else table))

    def do_evening(self, _: str) -> Lines:
        """evening: the standings over this table's games"""
        return wording.evening(self._sitting.latest.setup) or ["The standings come after each game."]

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
        warning = wording.forfeiting(wording.ENDING, self._sitting.latest)
        return self._confirm(warning, lambda: self._session.send(commands.End()))

    def do_invite(self, _: str) -> Lines:
        """invite: as the server's host, what the others type, and every address of this machine"""
        if not self._session.invitation:
            raise Failure("That is for the machine that runs hearts host.")
        return self._session.invitation.in_full

    def do_say(self, text: str) -> None:
        """say TEXT: talk to your table, or to the lobby"""
        self._session.say(text)

    def do_mute(self, name: str) -> Lines:
        """mute [NAME]: silence one person, or everyone"""
        return [self._session.journal.mute(name, True)]

    def do_unmute(self, name: str) -> Lines:
        """unmute [NAME]: hear them again"""
        return [self._session.journal.mute(name, False)]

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
            return self._confirm("", self._session.go_back)
        if self._session.solo:
            return self.do_quit(line)
        return self._confirm(self._session.cost_of_leaving, lambda: self._session.send(commands.Leave()))

    def do_quit(self, _: str) -> Lines:
        """quit: leave the program"""
        return self._confirm(self._session.cost_of_quitting, self._session.quit)
