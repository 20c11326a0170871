"""The table of commands: for each, who may send it, what it costs, and its handler.

A handler declares itself with `@handles`, in whichever module or class does the work. A `CommandTable` then
gathers the handlers of the modules and objects that it is given.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from types import ModuleType
from typing import Any, TypeVar

from attrs import Factory, define, evolve

from hearts_protocol.wire.commands import Command

F = TypeVar("F", bound=Callable[..., object])


class Role(Enum):
    """Who may send a command. The role also decides what its handler is given before the command."""

    # These handlers are given the connection. They may return a message, which is sent as the answer.
    ANYONE = auto()  # The client need not have said hello.
    READER = auto()  # The client has said hello, perhaps only to look, or is the operator.
    OPERATOR = auto()  # The command has the operator's secret.

    # This handler is given the player.
    PLAYER = auto()

    # These handlers are given the state of the player's table, and the person whom the player is there.
    AT_TABLE = auto()  # The player may be only watching.
    MEMBER = auto()  # The player is seated, or is in the queue for a seat.
    SEATED = auto()
    HOST = auto()


TABLE_ROLES = frozenset({Role.AT_TABLE, Role.MEMBER, Role.SEATED, Role.HOST})


@define
class Handler:
    command: type[Command]
    function: Callable[..., Any]
    who: Role
    cost: int
    is_remark: bool
    verb: str
    unrated_only: bool
    # Each is given the connection and the command first, and returns whether it has dealt with it.
    interceptors: list[Callable[..., bool]] = Factory(list)


def handles(
    *commands: type[Command],
    who: Role,
    cost: int = 1,
    is_remark: bool = False,
    verb: str = "",
    unrated_only: bool = False,
) -> Callable[[F], F]:
    """Declare a function to be the handler of these commands.

    Args:
        who: Who may send them.
        cost: How many commands each counts as against the rate limit, roughly by the work that it makes.
        is_remark: It puts words on other people's screens, so it also counts against the rate of chat.
        verb: What the command does, to end a refusal such as "Only Ada can ...".
        unrated_only: It would give someone power over a rated game, so it is refused during one.
    """

    def declare(function: F) -> F:
        vars(function)["handlers"] = [
            Handler(each, function, who, cost, is_remark, verb, unrated_only) for each in commands
        ]
        return function

    return declare


def intercepts(*commands: type[Command]) -> Callable[[F], F]:
    """Declare a method that is offered these commands before their own handlers are."""

    def declare(function: F) -> F:
        vars(function)["intercepted"] = commands
        return function

    return declare


class CommandTable(dict[type[Command], Handler]):
    def __init__(self, *owners: object) -> None:
        super().__init__()
        self.add(*owners)

    def add(self, *owners: object) -> None:
        """Add the handlers and interceptors that these modules and objects declare."""
        for function in (each for owner in owners for each in _functions_of(owner)):
            for handler in getattr(function, "handlers", ()):
                if handler.command in self:
                    raise RuntimeError(f"{handler.command.__name__} has two handlers.")
                self[handler.command] = evolve(handler, function=function, interceptors=[])
            for command in getattr(function, "intercepted", ()):
                if command not in self:
                    raise RuntimeError(f"{command.__name__} is intercepted, but has no handler yet.")
                self[command].interceptors.append(function)


def _functions_of(owner: object) -> Iterator[Callable[..., Any]]:
    """Yield the functions that a module defines, or an object's bound methods."""
    home = owner if isinstance(owner, ModuleType) else type(owner)
    for name, value in vars(home).items():
        if callable(value) and (home is not owner or getattr(value, "__module__", "") == home.__name__):
            yield getattr(owner, name)
