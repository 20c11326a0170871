"""Forms: for the options, and for a table, a tournament or a game alone.

A form is a list of settings with their values. The full screen draws it, and `--plain` fills it from a line.
"""

from abc import ABC, abstractmethod
from typing import Any

from attrs import asdict, evolve

from hearts_client.coach.notebook import LEVELS
from hearts_client.session.preferences import PREFERENCES, Preferences
from hearts_protocol.game.rules import (
    OPTIONS,
    Preset,
    Presets,
    Rules,
    all_presets,
    resolve_rules,
    spelled_out,
)
from hearts_protocol.settings import Flag, Number, OneOf, Setting, Settings, Text
from hearts_protocol.text import MAX_NAME
from hearts_protocol.wire.commands import FORMAT, TABLE_OPTIONS, Configure, Create, CreateTournament
from hearts_protocol.wire.messages import Update, Welcome

# Someone who fills in a form starts the game with Enter, so it has no `autostart`. They also expect that
# friends can drop in.
_TABLE_OPTIONS = {name: each for name, each in TABLE_OPTIONS.items() if name != "autostart"}
_TABLE_OPTIONS["latecomers"] = evolve(TABLE_OPTIONS["latecomers"], default=True)
_ABOUT_RATING = "A rated game has no hints or undo, and no host's powers."
_ABOUT_LEVELS = "casual is gentle; keen errs as people do; strong and expert are hard to beat."


class Form(ABC):
    settings: Settings
    saves_as_it_goes = False

    @abstractmethod
    def __getitem__(self, name: str) -> Any: ...

    @abstractmethod
    def __setitem__(self, name: str, value: Any) -> None: ...

    @property
    def rows(self) -> list[Setting]:
        """Those of its settings that apply, as it is now filled in."""
        return list(self.settings.values())

    def help(self, row: Setting) -> str:
        return row.help


class OptionsForm(Form):
    """The player's preferences."""

    saves_as_it_goes = True

    def __init__(self, preferences: Preferences) -> None:
        self.settings = PREFERENCES
        self._preferences = preferences

    def __getitem__(self, name: str) -> Any:
        return getattr(self._preferences, name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._preferences.remember(name, value)


class TableForm(Form):
    """A table to be opened or changed. A rule follows the preset until the player changes it."""

    def __init__(self, welcome: Welcome, players_own: Presets) -> None:
        offered = {each.name: Preset(each.summary, each.options) for each in welcome.presets}
        self.presets = all_presets(offered, players_own)
        table = f"{welcome.name[: MAX_NAME - 8]}'s table"
        levels = welcome.bots
        own = (
            Setting("name", table, Text(MAX_NAME), "What the lobby calls the table."),
            Setting("preset", "standard", OneOf(tuple(self.presets)), "A set of rules to start from."),
            OPTIONS["players"],
            Setting("bots", 0, Number(0, 5), "House bots to seat now. You can fill up with more later."),
            Setting("level", levels[0], OneOf(tuple(levels)), "Which house bot."),
            *_TABLE_OPTIONS.values(),
        )
        self._was = Create()
        self._kept: dict[str, Any] = {}  # Unless this is empty, a new preset replaces every rule but these.
        self.settings = {each.name: each for each in (*own, *OPTIONS.values())}
        self._chosen: dict[str, Any] = {}

    @classmethod
    def of(cls, update: Update, welcome: Welcome, players_own: Presets) -> "TableForm":
        """Return a form that is filled in with a table as it stands."""
        form = cls(welcome, players_own)
        view = update.view
        setup = update.setup
        bots = [each.bot for each in view.players if each and each.kind == "house" and each.connected]
        rules = {name: getattr(view.rules, name) for name in OPTIONS}
        if view.rules.remove == Rules(players=view.rules.players, odd_cards=view.rules.odd_cards).remove:
            del rules["remove"]  # The usual cards follow the table's size.
        # An update says whether hints and ratings apply just now, and not what was asked for.
        asked = {"hints": None, "rated": True if setup.rated else False if setup.friendly else None}
        options = {name: getattr(setup, name) for name in _TABLE_OPTIONS} | asked
        for name, value in ({"name": update.table, "bots": len(bots)} | options).items():
            form[name] = value
        form._start_from(rules)
        if bots and bots[0] in welcome.bots:
            form["level"] = bots[0]
        form._was = form.command()
        form._kept = {name: form[name] for name in ("players", "hands")}
        form._keep("target", form["target"])
        return form

    def _start_from(self, rules: dict[str, Any]) -> None:
        """Fill in these rules, under the preset that accounts for most of them."""
        fitting = {name: each.options for name, each in self.presets.items() if _has(rules, each.options)}
        self["preset"] = max(fitting, key=lambda name: len(fitting[name]))
        for name, value in rules.items():
            self[name] = value

    def help(self, row: Setting) -> str:
        return self.presets[self["preset"]].summary if row.name == "preset" else row.help

    def changes(self) -> Configure:
        """Return what has been changed in a form that was made by `of`."""
        now = self.command()
        was = self._was
        differing = {
            name: value for name, value in asdict(now, recurse=False).items() if value != getattr(was, name)
        }
        if "rules" in differing:
            differing["rules"] = now.rules | {"players": self["players"]}
        return Configure(**differing)

    def __getitem__(self, name: str) -> Any:
        preset = self.presets[self._chosen.get("preset", "standard")].options
        return self.settings[name].check(
            self._chosen.get(name, preset.get(name, self.settings[name].default))
        )

    def __setitem__(self, name: str, value: Any) -> None:
        self._keep(name, value)
        self._choose(name, value)
        if name == "preset" and self._kept:
            self._chosen = {each: chosen for each, chosen in self._chosen.items() if each not in OPTIONS}
            for each, kept in self._kept.items():
                if each not in self.presets[value].options:
                    self._choose(each, kept)

    def _keep(self, name: str, value: Any) -> None:
        """Note a value that must outlast a change of preset. A target does not, if its scoring is unusual."""
        if name == "target":
            if self._kept and self["scoring"] == "standard":
                self._kept[name] = value
        elif name in self._kept:
            self._kept[name] = value

    def _choose(self, name: str, value: Any) -> None:
        """Note a choice. One that only repeats the default is forgotten, so that the next preset applies."""
        self._chosen.pop(name, None)
        if value != self[name]:
            self._chosen[name] = value

    def rules(self) -> dict[str, Any]:
        """Return the rules that were chosen. Raises `Refusal` if they contradict each other."""
        rules = {name: value for name, value in self._chosen.items() if name in ("preset", *OPTIONS)}
        resolve_rules(rules := spelled_out(rules, self.presets))
        return rules

    def command(self) -> Create:
        bots = (self["level"],) * self["bots"]
        options = {name: self[name] for name in _TABLE_OPTIONS}
        return Create(self["name"] or None, self.rules(), bots, **options)


class TournamentForm(TableForm):
    def __init__(self, welcome: Welcome, players_own: Presets) -> None:
        super().__init__(welcome, players_own)
        table = self.settings
        own = (
            Setting("name", "cup", Text(MAX_NAME), "What its entrants join."),
            *(table[name] for name in ("preset", "players", "hands")),
            *FORMAT.values(),
            Setting("entrants", "", Text(2000), "If only some may enter: their names, with commas between."),
            evolve(table["level"], name="bot", help="The house bot that fills the gaps."),
        )
        self.settings = {each.name: each for each in (*own, *OPTIONS.values())}

    def tournament(self) -> CreateTournament:
        names = tuple(filter(None, map(str.strip, self["entrants"].split(","))))
        chosen = {name: self[name] for name in FORMAT}
        return CreateTournament(self["name"], self.rules(), **chosen, bot=self["bot"], names=names)


class SoloForm(TableForm):
    """The next game alone. Opponents are numbered clockwise from the player."""

    def __init__(self, now: Create, welcome: Welcome, players_own: Presets, suggestion: str = "") -> None:
        super().__init__(welcome, players_own)
        self._now = now
        table = self.settings
        levels = OneOf(tuple(sorted(welcome.bots, key=["random", *LEVELS, *welcome.bots].index)))
        self._seats = [f"opponent_{number}" for number in range(1, max(OPTIONS["players"].values.stops))]
        own = (
            Setting("opponents", now.bots[0], levels, suggestion or _ABOUT_LEVELS),
            *(Setting(name, now.bots[0], levels, _ABOUT_LEVELS) for name in self._seats),
            table["preset"],
            Setting("rated", bool(now.rated), Flag(), _ABOUT_RATING),
            *OPTIONS.values(),
        )
        self.settings = {each.name: each for each in own}
        for name, bot in zip(self._seats, now.bots, strict=False):
            self[name] = bot
        self._start_from(spelled_out(now.rules, self.presets))
        self._kept = {"players": self["players"]}

    @property
    def rows(self) -> list[Setting]:
        return [each for each in super().rows if each.name not in self._seats[self["players"] - 1 :]]

    def __setitem__(self, name: str, value: Any) -> None:
        for each in [name, *self._seats] if name == "opponents" else [name]:
            super().__setitem__(each, value)

    def command(self) -> Create:
        bots = tuple(self[name] for name in self._seats[: self["players"] - 1])
        return evolve(self._now, rules=self.rules(), bots=bots, rated=self["rated"] or None)


def _has(rules: dict[str, Any], options: dict[str, Any]) -> bool:
    return all(rules.get(name) == value for name, value in options.items())
