"""A player's devices, in words."""

from hearts_protocol.text import duration, when
from hearts_protocol.wire.players import Device, Devices

REVOKING = "That device will be disconnected, and will come back as a stranger."


def whose(found: Devices) -> str:
    return f"You are {found.name}{', and the name is kept for you' if found.reserved else ''}."


def device(each: Device) -> str:
    seen = f"last seen {when(each.seen)}"
    return f"{each.label or 'A device'}, {'this one' if each.this else seen}"


def code(found: Devices) -> str:
    return f"Your code is {found.code}. It works once, for {duration(found.code_seconds)}."


def in_full(found: Devices, command: str) -> list[str]:
    """`command` is what the other device types before the code."""
    if found.code:
        return [
            code(found),
            f"On the other device, press d in the lobby and enter it, or type: {command} {found.code}",
        ]
    return [whose(found), *(f"{each.number}. {device(each)}" for each in found.devices)]
