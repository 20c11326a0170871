"""Named sets of options, and the way from what someone asked for to a table's rules."""

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import frozen

from hearts_protocol.rules.options import OPTIONS, Rules
from hearts_protocol.settings import Setting, find_setting, invalid, read_setting
from hearts_protocol.text import find_keyword, keyword, quote, suggest
from hearts_protocol.values import OneOf


@frozen
class Preset:
    summary: str
    options: Mapping[str, Any]


PRESETS: Mapping[str, Preset] = {
    "standard": Preset("The usual game.", {}),
    "beginner": Preset("No passing.", {"passing": "none"}),
    "kitty": Preset(
        "Leftover cards go to the first trick's winner, and the Q♠ breaks hearts.",
        {"odd_cards": "kitty", "queen_breaks_hearts": True},
    ),
    "omnibus": Preset("The J♦ scores -10.", {"jack_of_diamonds": -10}),
    "black-maria": Preset(
        "The Q♠ must be discarded at the first chance. Not the British game of that name.",
        {"forced_queen": True},
    ),
}


def resolve_rules(asked: Mapping[str, Any]) -> Rules:
    """The rules for an optional `preset` and options on top of it, with values as JSON has them."""
    preset: Mapping[str, Any] = {}
    options: dict[str, Any] = {}
    for name, value in asked.items():
        if keyword(name) == "preset":
            preset = _find_preset(value).options
        else:
            options[find_setting(name, OPTIONS).name] = value
    return Rules(**{**preset, **options})


def typed_options(settings: Iterable[str]) -> dict[str, Any]:
    """Options, and perhaps a preset, from `NAME=VALUE` as people type it."""
    preset = Setting("preset", "standard", OneOf(tuple(PRESETS)), "A set of rules.")
    return dict(read_setting(text, {"preset": preset, **OPTIONS}) for text in settings)


def _find_preset(name: object) -> Preset:
    if isinstance(name, str) and (found := find_keyword(name, PRESETS)):
        return PRESETS[found]
    hint = suggest(name if isinstance(name, str) else "", PRESETS)
    raise invalid(f"There is no preset {quote(name)}. {hint}", "unknown_preset")
