"""Named sets of options, and the way from what someone asked for to a table's rules."""

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import frozen

from hearts_protocol.errors import Failure
from hearts_protocol.game.rules.options import OPTIONS, Rules
from hearts_protocol.settings.declaring import Setting, find_setting, invalid, read_setting
from hearts_protocol.settings.values import Text
from hearts_protocol.text import MAX_NAME, find_keyword, keyword, quote, suggest, tidy

MAX_PRESETS = 50


@frozen
class Preset:
    summary: str
    options: dict[str, Any]


Presets = Mapping[str, Preset]

PRESETS: Presets = {
    "standard": Preset("The usual game.", {}),
    "beginner": Preset("No passing.", {"passing": "none"}),
    "kitty": Preset(
        "Leftover cards go to the first trick's winner, and the Q♠ breaks hearts.",
        {"odd_cards": "kitty", "queen_breaks_hearts": True},
    ),
    "omnibus": Preset("The J♦ scores -10.", {"jack_of_diamonds": -10}),
    "black-maria": Preset(
        "The Q♠ must be discarded at the first chance. For the British game of that name, see british.",
        {"forced_queen": True},
    ),
    "spot": Preset(
        "Hearts cost their rank and the Q♠ 25, in a game to 500.", {"scoring": "spot", "target": 500}
    ),
    "british": Preset(
        "Britain's Black Maria (not the preset black-maria): the K♠ and A♠ cost too, and play is freer.",
        {"scoring": "british", "passing": "right", "must_break_hearts": False, "first_trick_points": True},
    ),
    "partners": Preset("Opposite seats score together.", {"teams": True}),
}
_TYPED = {"preset": Setting("preset", "standard", Text(MAX_NAME), "A set of rules."), **OPTIONS}


def all_presets(*own: Presets) -> Presets:
    """The built-in ones and then each set of someone's own. Of two with one name, the later counts."""
    return dict(
        {keyword(name): (name, each) for some in (PRESETS, *own) for name, each in some.items()}.values()
    )


def resolve_rules(asked: Mapping[str, Any], own: Presets | None = None) -> Rules:
    """The rules for an optional `preset` and options on top of it, with values as JSON has them."""
    return Rules(**spelled_out(asked, own))


def spelled_out(asked: Mapping[str, Any], own: Presets | None = None) -> dict[str, Any]:
    """The same request with no preset in it. It may name one of someone's `own`."""
    preset: Mapping[str, Any] = {}
    options: dict[str, Any] = {}
    for name, value in asked.items():
        if keyword(name) == "preset":
            preset = _find_preset(value, all_presets(own or {})).options
        else:
            options[find_setting(name, OPTIONS).name] = value
    return {**preset, **options}


def typed_options(settings: Iterable[str]) -> dict[str, Any]:
    """Options, and perhaps a preset, from `NAME=VALUE` as people type it."""
    options: dict[str, Any] = {}
    for name, value in (read_setting(text, _TYPED) for text in settings):
        both = [_TYPED[name].values.show(each) for each in (options.setdefault(name, value), value)]
        if keyword(both[0]) != keyword(both[1]) or (name != "preset" and options[name] != value):
            more = " To mix presets, name one and add options with --rule." if name == "preset" else ""
            raise invalid(f"{name}={both[0]} contradicts {name}={both[1]}.{more}", "contradiction")
    return options


def read_presets(written: object) -> Presets:
    """The `presets` table of a config file. Each may start from a `preset` that is built in or above it."""
    if not isinstance(written, dict) or not all(isinstance(each, dict) for each in written.values()):
        raise Failure("Write each preset as a heading, [presets.NAME], with its options under it.")
    if len(written) > MAX_PRESETS:
        raise Failure(f"There can be at most {MAX_PRESETS} presets.")
    presets: dict[str, Preset] = {}
    for name, table in written.items():
        try:
            if find_keyword(name, {**PRESETS, **presets}):
                raise Failure("That name is taken.")
            asked = {
                (found := find_setting(key, _TYPED)).name: found.read(value) for key, value in table.items()
            }
            if (base := find_keyword(asked.get("preset", ""), written)) and base not in presets:
                raise Failure(f"Move {quote(base)} above it.")
            options = spelled_out(asked, presets)
            presets[tidy(name, "Its name")] = Preset(Rules(**options).summary(), options)
        except Failure as failure:
            raise Failure(f"In the preset {quote(name)}: {failure}") from None
    return presets


def _find_preset(name: object, presets: Presets) -> Preset:
    if isinstance(name, str) and (found := find_keyword(name, presets)):
        return presets[found]
    hint = suggest(name if isinstance(name, str) else "", presets)
    raise invalid(f"There is no preset {quote(name)}. {hint}", "unknown_preset")
