"""What a client sends. A command's `type` on the wire is its class name in snake case."""

from typing import Any, Literal, NewType

from attrs import Factory, field, frozen

VERSIONS = (1,)

# Compared, never shown: the one kind of text that the codec leaves exactly as it came.
Secret = NewType("Secret", str)
CommandId = int | str | None
PlayerKind = Literal["human", "bot"]
Updates = Literal["all", "turns"]


@frozen(kw_only=True)
class Command:
    id: CommandId = None


@frozen
class Info(Command):
    pass


@frozen
class Hello(Command):
    versions: tuple[int, ...]
    name: str | None = None
    kind: PlayerKind = "human"
    token: Secret | None = field(default=None, repr=False)
    password: Secret | None = field(default=None, repr=False)
    updates: Updates = "all"


@frozen
class List(Command):
    page: int = 0
    follow: bool = False


@frozen
class Create(Command):
    table: str | None = None
    rules: dict[str, Any] = Factory(dict)
    bots: tuple[str, ...] = ()
    autostart: bool = True
    private: bool = False
    latecomers: bool = False


@frozen
class Join(Command):
    table: str | None = None
    seat: int | None = None


@frozen
class Leave(Command):
    pass


@frozen
class Watch(Command):
    table: str


@frozen
class Sit(Command):
    seat: int


@frozen
class Say(Command):
    text: str


@frozen
class Start(Command):
    bot: str | None = None


@frozen
class Rematch(Command):
    pass


@frozen
class Move(Command):
    prompt: int
    choice: tuple[str, ...]


COMMANDS: tuple[type[Command], ...] = (
    Info,
    Hello,
    List,
    Create,
    Join,
    Watch,
    Sit,
    Say,
    Leave,
    Start,
    Rematch,
    Move,
)
