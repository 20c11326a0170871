"""The rules of Hearts: the options a table can set, and what follows from them."""

from hearts_protocol.rules.options import OPTIONS, Rules
from hearts_protocol.rules.presets import PRESETS, resolve_rules, typed_options

__all__ = ["OPTIONS", "PRESETS", "Rules", "resolve_rules", "typed_options"]
