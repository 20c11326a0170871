"""How an action is declared, and how a key or a typed line finds one."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from attrs import frozen

from hearts_client.actions.outcomes import Confirmation, Outcome
from hearts_client.session.session import Session
from hearts_protocol.errors import Failure
from hearts_protocol.text import MAX_PASTE, keyword, quote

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
    where: Sequence[Check]
    when: Sequence[Check]
    listed: Test
    argument: Argument | None
    confirm: Words
    verb: str
    instant: bool | Test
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
        return not any(check(session) for check in self.where)

    def is_listed(self, session: Session) -> bool:
        return self.applies(session) and bool(self.listed(session))

    def why_not(self, session: Session, name: str = "") -> str:
        """Return why it cannot be done now, or the empty string if it can."""
        why = next(filter(None, (check(session) for check in (*self.where, *self.when))), "")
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
    where: Sequence[Check] = (),
    when: Sequence[Check] = (),
    listed: Test = lambda session: True,
    argument: Argument | None = None,
    confirm: Words = "",
    verb: str = "",
    instant: bool | Test = False,
    only: Literal["typed", "screen", None] = None,
) -> Callable[[Callable[..., Outcome]], Action]:
    """Declare an action. Its handler is given the session and, if there is an `argument`, the text of that.

    Args:
        word: What is typed in `--plain`. Actions may share one if they differ in `where` or in `argument`.
        label: Its line in the menu and in the help. `{name}` stands for the person whom it is about.
        label_now: A label that fits the moment better. If it gives the empty string, `label` is used.
        also: Other words for it.
        keys: Its keys on the full screen. Actions may share one only if they mean the same.
        footer: Its label at the foot of the screen, where it is shown while it can be done.
        where: If one of these fails, the action makes no sense here, and is left out of the menu.
        when: If one of these fails, the menu shows the action dimmed, with the reason.
        listed: If this is false, the action is not offered, though its word still works.
        argument: What else it has to be told.
        confirm: A warning, to which the player must agree first. It may have `{name}`, or be empty.
        verb: The label of the button that agrees. By default it is the word.
        instant: It costs nothing, so its key works alone. Any other key has to be followed by Enter.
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
            where=where,
            when=when,
            listed=listed,
            argument=argument,
            confirm=confirm,
            verb=verb or word.capitalize(),
            instant=instant,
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

    The longest word wins. Among actions that share it, one that takes what was typed comes first, and then
    one that applies here. Raises `Failure` if the action needs more than was typed.
    """
    matches = [
        (each, rest)
        for each in actions
        for word in (each.word, *each.also)
        if each.only != "screen" and (rest := _after(word, line)) is not None
    ]
    if not matches:
        return None
    found, rest = min(
        matches, key=lambda match: (len(match[1]), not _takes(*match), not match[0].applies(session))
    )
    if found.argument and not _takes(found, rest):
        raise Failure(found.why_not(session) or f"Type {found.usage}.")
    return found, rest


def _after(word: str, line: str) -> str | None:
    """Return what follows the word in the line, or None if the line does not begin with it."""
    count = len(word.split())
    parts = line.split(maxsplit=count)
    if keyword(" ".join(parts[:count])) != keyword(word):
        return None
    return "".join(parts[count:]).strip()


def _takes(action: Action, text: str) -> bool:
    return bool(text) == bool(action.argument) or bool(action.argument and action.argument.is_optional)


def number_from_one(text: str) -> int:
    """Read a number as people count, from 1, and return it as the protocol counts, from 0."""
    if not re.fullmatch(r"[1-9]\d{0,5}", text):
        raise Failure(f"That needs a number from 1, not {quote(text)}.")
    return int(text) - 1
