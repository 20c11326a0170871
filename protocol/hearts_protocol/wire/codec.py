"""Commands and messages to and from lines of JSON."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, get_args

import orjson

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.cards import BY_TEXT, Card
from hearts_protocol.game.events import Event, Played
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Kind, read_choice
from hearts_protocol.game.tricks import Tricks
from hearts_protocol.text import quote, suggest
from hearts_protocol.wire.admin import ADMIN_COMMANDS
from hearts_protocol.wire.commands import COMMANDS, Command, CommandId, Move
from hearts_protocol.wire.converter import converter, structure, tag, to_json
from hearts_protocol.wire.messages import Error, Message, Prompt, Update

_NEWLINE = orjson.OPT_APPEND_NEWLINE
_COMMANDS = {tag(cls): cls for cls in (*COMMANDS, *ADMIN_COMMANDS)}
_MESSAGES: dict[str, type[Message]] = {tag(cls): cls for cls in get_args(Message)}
_TAGS: dict[type, str] = {
    cls: tag(cls) for cls in (*_COMMANDS.values(), *get_args(Message), *get_args(Event))
}


def encode(message: Command | Message) -> bytes:
    """Return a command or message as one line of JSON, with its newline."""
    if type(message) is Update:
        return UpdateEncoder().encode(message)
    fields = converter.unstructure(message)
    if isinstance(message, Command | Error):
        fields = {name: value for name, value in fields.items() if value is not None}
        if not fields.get("versions"):
            fields.pop("versions", None)
    return orjson.dumps({"type": _TAGS[type(message)], **fields}, option=_NEWLINE)


def _fragment(value: object) -> orjson.Fragment:
    # Cutting off a newline makes a copy without the kilobytes that orjson reserves.
    return orjson.Fragment(orjson.dumps(value, vars, _NEWLINE)[:-1])


class UpdateEncoder:
    """Writes updates as the converter would, in a fraction of the time, from the `vars` of their parts.

    A table's updates repeat most of their parts, as the same objects, so it keeps the JSON of the last ones.
    """

    __slots__ = ("_lasting", "_lasting_json", "_tricks", "_tricks_json")

    def __init__(self) -> None:
        self._lasting: tuple[object, ...] = ()
        self._lasting_json: list[orjson.Fragment] = []
        self._tricks: Tricks = ()
        self._tricks_json: list[orjson.Fragment] = []

    def encode(self, update: Update) -> bytes:
        view = update.view
        if (lasting := (view.rules, view.players, view.sheet, update.setup)) != self._lasting:
            self._lasting_json = [_rules_as_json(view.rules), *map(_fragment, lasting[1:])]
        self._lasting = lasting
        if (tricks := view.tricks) is not self._tricks:
            # Usually only the last trick is new, or has a new card.
            earlier = tricks[:-1]
            kept = len(earlier) if earlier == self._tricks[: len(earlier)] else 0
            self._tricks_json[kept:] = map(_fragment, tricks[kept:])
            self._tricks = tricks
        parts = vars(view).copy()
        parts["rules"], parts["players"], parts["sheet"], setup = self._lasting_json
        parts["tricks"] = self._tricks_json
        fields = {
            "type": "update",
            "table": update.table,
            "events": [
                _played_as_json(event.seat, event.card) if type(event) is Played else _tagged(event)
                for event in update.events
            ],
            "view": parts,
            "prompt": update.prompt,
            "setup": setup,
            "clocks": update.clocks,
        }
        return orjson.dumps(fields, vars, _NEWLINE)


def _tagged(event: Event) -> dict[str, Any]:
    return {"type": _TAGS[type(event)], **vars(event)}


@cache
def _played_as_json(seat: int, card: Card) -> orjson.Fragment:
    return _fragment(_tagged(Played(seat, card)))


@lru_cache(maxsize=256)
def _rules_as_json(rules: Rules) -> orjson.Fragment:
    return orjson.Fragment(to_json(rules))


def decode_command(line: bytes) -> Command | Error:
    """Return the command on a client's line, or the error to answer it with."""
    command_id: CommandId = None
    try:
        fields = _read_object(line)
        if move := _plain_move(fields):
            return move
        if "id" in fields:
            command_id = structure(fields, Command).id
        name = _read_type(fields)
        if name not in _COMMANDS:
            meant = suggest("move" if name in list(Kind) else name, map(tag, COMMANDS))
            raise Refusal(Code.UNKNOWN_TYPE, f"There is no command {quote(name)}. {meant}")
        return structure(fields, _COMMANDS[name])
    except Refusal as refusal:
        return Error.of(refusal, command_id)


def _plain_move(fields: dict[str, Any]) -> Move | None:
    """Return the move if the line is just one card for one prompt, and otherwise None.

    Most lines are, and the converter would take as long over one as the rules do.
    """
    if len(fields) == 3 and fields.get("type") == "move":
        prompt, choice = fields.get("prompt"), fields.get("choice")
        if type(prompt) is int and type(choice) is list and len(choice) == 1 and type(choice[0]) is str:
            card = BY_TEXT.get(choice[0])
            return Move(prompt, (card,)) if card else None
    return None


def decode_message(line: bytes) -> Message | None:
    """Return the message on a line, or None if its type is unknown. Raises `Refusal` if it is malformed."""
    fields = _read_object(line)
    cls = _MESSAGES.get(_read_type(fields))
    return structure(fields, cls) if cls else None


def decode_answer(line: bytes, prompt: Prompt) -> tuple[str, ...]:
    """Return an engine's choice. Raises `Refusal` unless the line is a legal answer to `prompt`."""
    answer = decode_command(line)
    if isinstance(answer, Error):
        raise answer.refusal()
    if not isinstance(answer, Move) or answer.prompt != prompt.id:
        raise Refusal(Code.STALE_PROMPT, f"The answer must be a move for prompt {prompt.id}.")
    return check_choice(answer.choice, prompt)


def check_choice(picks: Sequence[str], prompt: Prompt) -> tuple[str, ...]:
    choice = read_choice(picks)
    # Nearly every move takes this short cut.
    if len(choice) == prompt.count == 1 and choice[0] in prompt.options:
        return choice
    if not len(choice) == len(set(choice).intersection(prompt.options)) == prompt.count:
        wanted = f"{prompt.count} of {' '.join(prompt.options)}"
        raise Refusal(Code.ILLEGAL_MOVE, f"The choice must be {wanted}, not {quote(' '.join(choice))}.")
    return choice


def _read_object(line: bytes) -> dict[str, Any]:
    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise Refusal(
            Code.MALFORMED, f"The line is not JSON in UTF-8: {error.msg.partition(':')[0]}.", "bad_json"
        ) from None
    if not isinstance(fields, dict):
        raise Refusal(Code.MALFORMED, f"A line must be a JSON object, not {quote(fields)}.", "bad_json")
    return fields


def _read_type(fields: dict[str, Any]) -> str:
    name = fields.get("type")
    if not isinstance(name, str):
        problem = f"must be a string, not {quote(name)}" if "type" in fields else "is missing"
        raise Refusal(Code.MALFORMED, f"type {problem}.", "bad_field")
    return name
