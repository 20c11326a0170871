"""Declaring a setting once. Its parsing, checking, help and form field all follow from the declaration."""

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import field, fields, frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.settings.values import Flag, Values
from hearts_protocol.text import keyword, quote, suggest

T = TypeVar("T")


def invalid(message: str, reason: str) -> Refusal:
    return Refusal(Code.INVALID_RULES, message, reason)


@frozen
class Setting:
    name: str
    default: Any
    values: Values
    help: str
    brief: str = ""  # a few words for a value other than the default, which goes in at `{}`

    def check(self, value: object) -> Any:
        try:
            return self.values.check(value)
        except ValueError as error:
            raise invalid(f"{self.name} {error}", "bad_value") from None

    def parse(self, text: str) -> Any:
        try:
            return self.values.parse(text)
        except ValueError as error:
            raise invalid(f"{self.name} {error}", "bad_value") from None

    def read(self, value: object) -> Any:
        """A value from a file that a person wrote, where `"50"` means 50."""
        return self.parse(value) if isinstance(value, str) else self.check(value)


Settings = Mapping[str, Setting]


def setting(default: T, values: Values, help: str, brief: str = "") -> T:
    """An attrs field."""
    return field(default=default, metadata={"values": values, "help": help, "brief": brief})


def declared(cls: Any) -> Settings:
    return {
        each.name: Setting(each.name, each.default, **each.metadata) for each in fields(cls) if each.metadata
    }


def find_setting(name: str, among: Settings) -> Setting:
    if found := among.get(keyword(name)):
        return found
    shown_as = [
        each.name for each in among.values() if keyword(each.brief.replace("{}", "")) == keyword(name) != ""
    ]
    hint = suggest(shown_as[0] if shown_as else name, among)
    raise invalid(f"There is no option {quote(name)}. {hint}", "unknown_option")


def read_setting(text: str, among: Settings) -> tuple[str, Any]:
    """Read `NAME=VALUE` as people type it. The bare name of a yes-or-no setting switches it on."""
    name, equals, value = text.partition("=")
    found = find_setting(name, among)
    if not equals and not isinstance(found.values, Flag):
        raise invalid(f"Write {found.name}=VALUE, with {found.values.expected}.", "bad_value")
    return found.name, found.parse(value) if equals else True
