"""The one converter between JSON values and our classes.

Left alone, cattrs coerces: null to "None", 3.7 to 3, "QS" to ["Q", "S"]. These hooks refuse instead. Text
loses its control characters here, in both directions, so nothing downstream has to remember to do it.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
import orjson
from cattrs.gen import make_dict_structure_fn
from cattrs.strategies import configure_tagged_union

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.cards import Card, Cards, read_card
from hearts_protocol.game.events import Event, UnknownEvent
from hearts_protocol.game.rules import OPTIONS, Rules
from hearts_protocol.game.scoring import BySeat
from hearts_protocol.settings import whole_number
from hearts_protocol.text import listed, printable, quote
from hearts_protocol.wire.commands import CommandId, Secret

MAX_ID_LENGTH = 64

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]


class Mismatch(ValueError):
    def __init__(self, expected: str, value: object) -> None:
        super().__init__(f"must be {expected}, not {quote(value)}")


def tag(cls: type) -> str:
    """Return a class's `type` on the wire, which is its name in snake case."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()


def structure(value: object, cls: type[T]) -> T:
    """Build a `cls` from a JSON value. Raises a `malformed` refusal that names the first field at fault."""
    try:
        return converter.structure(value, cls)
    except (cattrs.BaseValidationError, ValueError) as error:
        problem = cattrs.transform_error(error, format_exception=_describe)[0]
        complaint, _, path = problem.rpartition(" @ $")
        raise Refusal(Code.MALFORMED, f"{path.lstrip('.') or tag(cls)} {complaint}.", "bad_field") from None


def from_json(data: bytes | str, cls: type[T]) -> T:
    """Build a `cls` from JSON text. Raises ValueError if it is not JSON, or as `structure` does."""
    return structure(orjson.loads(data), cls)


def to_json(value: object) -> bytes:
    return orjson.dumps(converter.unstructure(value))


def _describe(error: BaseException, _: type | None) -> str:
    return "is missing" if isinstance(error, KeyError) else str(error).rstrip(".")


def _exactly(cls: type[T], expected: str) -> Callable[[Any, Any], T]:
    def hook(value: Any, _: Any) -> T:
        if type(value) is not cls:
            raise Mismatch(expected, value)
        return value

    return hook


_string = _exactly(str, "a string")
_array = _exactly(list, "a list")
_object = _exactly(dict, "an object")


def _card(value: object, _: Any) -> Card:
    if type(value) is str and (card := read_card(value)):
        return card
    raise Mismatch("a card", value)


def _integer(value: object, _: Any) -> int:
    number = value if type(value) is int else whole_number(value)
    if number is None:
        raise Mismatch("a whole number", value)
    return number


def _number(value: object, _: Any) -> float:
    if type(value) is not int and type(value) is not float:
        raise Mismatch("a number", value)
    return float(value)


def _command_id(value: object, _: Any) -> CommandId:
    if value is None or (type(value) is str and len(value) <= MAX_ID_LENGTH):
        return value
    if (number := whole_number(value)) is not None:
        return number
    raise Mismatch(f"a whole number or a string of up to {MAX_ID_LENGTH} characters", value)


def _literal(value: object, cls: Any) -> object:
    if value not in get_args(cls):
        raise Mismatch(listed(map(quote, get_args(cls)), "or"), value)
    return value


def _generic(origin: object) -> Callable[[Any], bool]:
    return lambda cls: get_origin(cls) is origin


def _sequence(cls: Any) -> Hook:
    item_type = get_args(cls)[0]
    item = converter.get_structure_hook(item_type)

    def hook(value: object, _: Any) -> tuple[Any, ...]:
        items = _array(value, list)
        try:
            return tuple([item(each, item_type) for each in items])
        except Mismatch as mismatch:
            raise ValueError(f"has an item that {mismatch}") from None

    return hook


def _class(cls: Any) -> Hook:
    fields = make_dict_structure_fn(cls, converter)
    return lambda value, _: fields(_object(value, dict), cls)


@lru_cache(maxsize=64)  # Every update repeats its table's rules.
def _rules_from(text: bytes) -> Rules:
    """Read a table's rules, leaving at its default any option or value that only a newer server knows."""
    sent = orjson.loads(text)
    known: dict[str, Any] = {}
    for name in (name for name in OPTIONS if name in sent):
        with suppress(Refusal):  # That includes one which makes sense only beside an unknown one.
            Rules(**known, **{name: sent[name]})
            known[name] = sent[name]
    return Rules(**known)


converter = cattrs.Converter()
converter.register_structure_hook(bool, _exactly(bool, "true or false"))
converter.register_structure_hook(int, _integer)
converter.register_structure_hook(float, _number)
converter.register_structure_hook(str, lambda value, cls: printable(_string(value, cls)))
converter.register_structure_hook(Secret, _string)
converter.register_structure_hook(Card, _card)
converter.register_structure_hook(CommandId, _command_id)
converter.register_structure_hook(Rules, lambda value, cls: _rules_from(orjson.dumps(_object(value, cls))))
converter.register_structure_hook_func(_generic(dict), _object)
converter.register_structure_hook_func(_generic(Literal), _literal)
converter.register_structure_hook_factory(_generic(tuple), _sequence)
converter.register_structure_hook_factory(attrs.has, _class)
# orjson writes these as they are.
converter.register_unstructure_hook_func(lambda cls: cls in (Cards, BySeat, tuple[str, ...]), lambda v: v)
configure_tagged_union(Event, converter, tag_name="type", tag_generator=tag, default=UnknownEvent)
