"""What each group of orders has in common."""

from collections.abc import Callable, Iterable

from hearts_client.session.session import Session
from hearts_client.session.sitting import Sitting
from hearts_protocol.errors import Failure

Lines = Iterable[str] | None  # what an order says back


class Talk:
    """The exchange with the player, which all the groups share."""

    def __init__(self, say: Callable[[Iterable[str]], None]) -> None:
        self.say = say  # for answers that come later
        self.last_said: list[str] = []  # The display keeps it.
        self.unconfirmed: Callable[[], None] | None = None

    def confirm(self, warning: str, act: Callable[[], None]) -> Lines:
        """With no warning it is done at once."""
        if not warning:
            act()
            return None
        self.unconfirmed = act
        return [f"{warning} Type yes to go ahead."]


class OrderGroup:
    """The method `do_move_for` is the order `move-for`, and its docstring is that order's line of help."""

    def __init__(self, session: Session, talk: Talk) -> None:
        self._session, self._talk = session, talk

    @property
    def by_word(self) -> dict[str, Callable[[str], Lines]]:
        names = [name for name in vars(type(self)) if name.startswith("do_")]
        return {name.removeprefix("do_").replace("_", "-"): getattr(self, name) for name in names}

    @property
    def _sitting(self) -> Sitting:
        return sitting_of(self._session)


def sitting_of(session: Session) -> Sitting:
    if session.sitting is None:
        raise Failure("You are not at a table.")
    return session.sitting
