"""A table that someone is about to open: every choice as a setting, for a form or a typed line."""

from typing import Any

from hearts_protocol.game.rules import OPTIONS, Presets, resolve_rules, spelled_out
from hearts_protocol.game.rules.presets import Preset, all_presets
from hearts_protocol.settings.declaring import Setting, Settings
from hearts_protocol.settings.values import Flag, Number, OneOf, Text
from hearts_protocol.text import MAX_NAME
from hearts_protocol.wire.commands import CLOCK, Create
from hearts_protocol.wire.messages import Welcome

_HINTS = {"alone": None, "yes": True, "no": False}


class Draft:
    def __init__(self, welcome: Welcome, players_own: Presets) -> None:
        offered = {each.name: Preset(each.summary, each.options) for each in welcome.presets}
        self.presets = all_presets(offered, players_own)
        table, levels = f"{welcome.name[: MAX_NAME - 8]}'s table", welcome.bots
        own = (
            Setting("name", table, Text(MAX_NAME), "What the lobby calls the table."),
            Setting("preset", "standard", OneOf(tuple(self.presets)), "A set of rules to start from."),
            OPTIONS["players"],
            Setting("bots", 0, Number(0, 5), "House bots to seat now. You can fill up with more later."),
            Setting("level", levels[0], OneOf(tuple(levels)), "Which house bot."),
            Setting("private", False, Flag(), "Keep it out of the lobby. Friends join with a short code."),
            Setting("latecomers", True, Flag(), "Let someone take a house bot's seat from the next deal."),
            CLOCK,
            Setting(
                "hints", "alone", OneOf(tuple(_HINTS)), "Whether the coach helps; alone is for a lone person."
            ),
        )
        self.settings: Settings = {each.name: each for each in (*own, *OPTIONS.values())}
        self._chosen: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        preset = self.presets[self._chosen.get("preset", "standard")].options
        return self.settings[name].check(
            self._chosen.get(name, preset.get(name, self.settings[name].default))
        )

    def __setitem__(self, name: str, value: Any) -> None:
        """A value that is put back is forgotten, so that it does not override the next preset."""
        self._chosen.pop(name, None)
        if value != self[name]:
            self._chosen[name] = value

    def command(self) -> Create:
        """Raises `Refusal` if the rules contradict each other."""
        rules = {name: value for name, value in self._chosen.items() if name in ("preset", *OPTIONS)}
        rules = spelled_out(rules, self.presets)
        resolve_rules(rules)
        bots = (self["level"],) * self["bots"]
        return Create(
            self["name"] or None,
            rules,
            bots,
            private=self["private"],
            latecomers=self["latecomers"],
            clock=self["clock"],
            hints=_HINTS[self["hints"]],
        )
