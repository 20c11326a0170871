"""The rules of Hearts: the options a table can set, and what follows from them."""

from hearts_protocol.game.rules.options import OPTIONS, Rules
from hearts_protocol.game.rules.presets import PRESETS, Presets, resolve_rules, spelled_out, typed_options

__all__ = ["OPTIONS", "PRESETS", "Presets", "Rules", "resolve_rules", "spelled_out", "typed_options"]
