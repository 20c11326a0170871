"""The protocol's JSON Schema, from the message classes: `python -m tests.schema` writes it to the docs."""

import json
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from hearts_protocol.game import events
from hearts_protocol.game.cards import Card
from hearts_protocol.game.rules import Rules
from hearts_protocol.settings import MAX_EXACT
from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.converter import MAX_ID_LENGTH, tag

FILE = Path(__file__).parents[1] / "docs/protocol.schema.json"
UNSTABLE = (messages.Report,)
_SIMPLE = {bool: "boolean", float: "number", str: "string", commands.Secret: "string", NoneType: "null"}
_TAGGED = {*commands.COMMANDS, *get_args(messages.Message), *get_args(events.Event)}


def schema():
    definitions = {"whole_number": {"type": "integer", "minimum": -MAX_EXACT, "maximum": MAX_EXACT}}

    def of(kind):
        origin, parts = get_origin(kind), get_args(kind)
        if kind is Card:
            return {"type": "string", "pattern": "^[2-9TJQKA][CDHS]$"}
        if kind is int:
            return {"$ref": "#/$defs/whole_number"}
        if kind == commands.CommandId:
            return {"anyOf": [of(int), of(str) | {"maxLength": MAX_ID_LENGTH}, of(NoneType)]}
        if kind in _SIMPLE:
            return {"type": _SIMPLE[kind]}
        if origin in (Union, UnionType):
            return {"anyOf": [of(part) for part in parts if part not in (events.UnknownEvent, *UNSTABLE)]}
        if origin is Literal:
            return {"enum": list(parts)}
        if origin is tuple:
            return {"type": "array", "items": of(parts[0])}
        if kind == dict[str, Any]:
            return {"type": "object"}
        name = ("command_" if issubclass(kind, commands.Command) else "") + tag(kind)
        if name not in definitions:
            fields, typed = attrs.fields(kind), {"type": {"const": tag(kind)}} if kind in _TAGGED else {}
            required = [field.name for field in fields if field.default is attrs.NOTHING]
            properties = {field.name: of(field.type) for field in fields}
            if kind is Rules:
                properties = {
                    f.name: properties[f.name] | {"description": f.metadata["help"]} for f in fields
                }
            definitions[name] = {
                "type": "object",
                "required": [*typed, *required],
                "properties": typed | properties,
            }
        return {"$ref": f"#/$defs/{name}"}

    sides = {
        "client_line": {"anyOf": [of(each) for each in commands.COMMANDS]},
        "server_line": of(messages.Message),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of the Hearts protocol, version 1",
        "description": "A client must also accept types, events and values that are not here yet.",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in sides],
        "$defs": sides | dict(sorted(definitions.items())),
    }


if __name__ == "__main__":
    FILE.write_text(json.dumps(schema(), indent=1, ensure_ascii=False) + "\n", "utf-8")
