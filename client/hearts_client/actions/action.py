"""How an action is declared, and how a key or a typed line finds one."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Literal

from attrs import frozen

from hearts_client.actions.outcomes import Confirmation, Outcome
from hearts_client.session.session import Session
from hearts_protocol.errors import Failure
from hearts_protocol.text import MAX_PASTE, keyword, listed, quote

# A check returns the empty string if it passes, and otherwise a sentence that tells the player why not.
Check = Callable[[Session], str]
Test = Callable[[Session], object]
Words = str | Callable[[Session], str]


@frozen
class Argument:
    """What follows an action's word in `--plain`, and how the full screen asks for the same.

    If the full screen has no `prompt`, `choices` or `person` to ask with, the handler gets the empty string.
    """

    usage: str  # This is how the help writes it. Square brackets make it optional.
    prompt: str = ""  # This labels a line on which it is typed.
    limit: int = MAX_PASTE
    is_remark: bool = False  # The recent chat is shown while it is typed.
    start: Words = ""  # That line begins with this text in it.
    choices: Callable[[Session], Sequence[str]] | None = None
    # It is the name of someone at the table. Given their name, this says why not, as a `Check` does.
    person: Callable[[Session, str], str] | None = None

    @property
    def is_optional(self) -> bool:
        return self.usage.startswith("[")


@frozen(kw_only=True, eq=False)
class Action:
    """Something that a player can do. `action` describes the fields."""

    word: str
    label: str
    label_now: Callable[[Session], str] | None
    handler: Callable[..., Outcome]
    also: Sequence[str]
    keys: Sequence[str]
    footer: Words
    hidden_unless: Sequence[Check]
    dimmed_unless: Sequence[Check]
    listed_if: Test
    argument: Argument | None
    confirm: Words
    verb: str
    instant: bool | Test
    held: bool
    only: Literal["typed", "screen", None]

    @property
    def usage(self) -> str:
        return f"{self.word} {self.argument.usage}" if self.argument else self.word

    def describe(self, session: Session, name: str = "NAME") -> str:
        """Return its label as it should read just now, about the person of that name."""
        now = self.label_now(session) if self.label_now and self.applies(session) else ""
        return now or self.label.replace("{name}", name)

    def applies(self, session: Session) -> bool:
        """Whether it makes sense where the player is, even if they cannot do it just now."""
        return not any(check(session) for check in self.hidden_unless)

    def is_listed(self, session: Session) -> bool:
        return self.applies(session) and bool(self.listed_if(session))

    def why_not(self, session: Session, name: str = "") -> str:
        """Return why it cannot be done now, or the empty string if it can."""
        why = next(filter(None, (check(session) for check in (*self.hidden_unless, *self.dimmed_unless))), "")
        if name and self.argument and self.argument.person and not why:
            return self.argument.person(session, name)
        return why

    def is_instant(self, session: Session) -> bool:
        return bool(self.instant(session)) if callable(self.instant) else self.instant

    def perform(self, session: Session, text: str = "") -> Outcome:
        """Do it, or return the question that comes first. Raises `Failure` if it cannot be done."""

        def go_ahead() -> Outcome:
            self._check(session, text)  # The table may have changed while the question was open.
            return self.handler(session, text) if self.argument else self.handler(session)

        self._check(session, text)
        warning = in_words(self.confirm, session, text)
        return Confirmation(self.verb, warning, go_ahead) if warning else go_ahead()

    def _check(self, session: Session, text: str) -> None:
        if why := self.why_not(session, text):
            raise Failure(why)


def action(
    word: str,
    label: str,
    *,
    label_now: Callable[[Session], str] | None = None,
    also: Sequence[str] = (),
    keys: Sequence[str] = (),
    footer: Words = "",
    hidden_unless: Sequence[Check] = (),
    dimmed_unless: Sequence[Check] = (),
    listed_if: Test = lambda session: True,
    argument: Argument | None = None,
    confirm: Words = "",
    verb: str = "",
    instant: bool | Test = False,
    held: bool = False,
    only: Literal["typed", "screen", None] = None,
) -> Callable[[Callable[..., Outcome]], Action]:
    """Declare an action. Its handler is given the session and, if there is an `argument`, the text of that.

    Args:
        word: What is typed in `--plain`. Actions may share one if they differ in place or in `argument`.
        label: Its line in the menu and in the help. `{name}` stands for the person whom it is about.
        label_now: A label that fits the moment better. If it gives the empty string, `label` is used.
        also: Other words for it.
        keys: Its keys on the full screen. Actions may share one only if they mean the same.
        footer: Its label at the foot of the screen, where it is shown while it can be done.
        hidden_unless: If one of these fails, the action makes no sense here, and is left out.
        dimmed_unless: If one of these fails, the menu shows it dimmed, with the reason.
        listed_if: If this is false, the action is not offered, though its word still works.
        argument: What else it has to be told.
        confirm: A warning, to which the player must agree first. It may have `{name}`, or be empty.
        verb: The label of the button that agrees. By default it is the word.
        instant: It costs nothing, so its key works alone. Any other key has to be followed by Enter.
        held: Though instant, it cannot be taken back. So its key waits a moment, in case more is coming.
        only: It is for `--plain` alone, or for the full screen alone.
    """

    def declare(handler: Callable[..., Outcome]) -> Action:
        return Action(
            word=word,
            label=label,
            label_now=label_now,
            handler=handler,
            also=also,
            keys=keys,
            footer=footer,
            hidden_unless=hidden_unless,
            dimmed_unless=dimmed_unless,
            listed_if=listed_if,
            argument=argument,
            confirm=confirm,
            verb=verb or word.capitalize(),
            instant=instant,
            held=held,
            only=only,
        )

    return declare


def in_words(words: Words, session: Session, name: str = "") -> str:
    return words(session) if callable(words) else words.replace("{name}", name)


def on_screen(actions: Iterable[Action], session: Session) -> list[Action]:
    """Return the actions that the full screen offers now, whether or not they can be done."""
    return [each for each in actions if each.only != "typed" and each.is_listed(session)]


def find_typed(actions: Iterable[Action], session: Session, line: str) -> tuple[Action, str] | None:
    """Return the action that a line begins with, and the rest of the line.

    The longest word wins. Among actions that share it, the first that takes what was typed and applies here
    is chosen. Raises `Failure` if none does.
    """
    matches = [
        (each, word, rest)
        for each in actions
        for word in (each.word, *each.also)
        if each.only != "screen" and (rest := _after(word, line)) is not None
    ]
    if not matches:
        return None
    shortest = min(len(rest) for _, _, rest in matches)
    matches = [each for each in matches if len(each[2]) == shortest]
    fitting = [each for each in matches if _takes(each[0], each[2])]
    for found, _, rest in fitting:
        if found.applies(session):
            return found, rest
    if not fitting:
        raise Failure(f"Type {listed(dict.fromkeys(each.usage for each, _, _ in matches), 'or')}.")

    def nearness(match: tuple[Action, str, str]) -> tuple[bool, int]:
        passed = takewhile(lambda check: not check(session), match[0].hidden_unless)
        return match[1] == match[0].word, len(list(passed))

    raise Failure(max(reversed(fitting), key=nearness)[0].why_not(session))


def _after(word: str, line: str) -> str | None:
    """Return what follows the word in the line, or None if the line does not begin with it."""
    for count in range(1, 2 + keyword(word).count("_")):  # A hyphen may be typed as a space.
        parts = line.split(maxsplit=count)
        if keyword(" ".join(parts[:count])) == keyword(word):
            return "".join(parts[count:]).strip()
    return None


def _takes(action: Action, text: str) -> bool:
    return bool(text) == bool(action.argument) or bool(action.argument and action.argument.is_optional)


def number_from_one(text: str) -> int:
    """Read a number as people count, from 1, and return it as the protocol counts, from 0."""
    if not re.fullmatch(r"[1-9]\d{0,5}", text):
        raise Failure(f"That needs a number from 1, not {quote(text)}.")
    return int(text) - 1
