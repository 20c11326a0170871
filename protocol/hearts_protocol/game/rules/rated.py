"""Which rules a rated game may have: those that take the same skill as the standard game."""

from hearts_protocol.game.rules.options import OPTIONS, Rules

_LEAST_TARGET, _LEAST_HANDS = 100, 8
_LENGTH = ("target", "hands")
# What an option may be besides its default. One that is not listed is rated only at its default.
_ALSO_RATED: dict[str, tuple[object, ...]] = {
    "odd_cards": ("kitty",),  # Four players leave no odd cards.
    "remove": ((),),
    "queen_breaks_hearts": (True,),
    "moon": ("subtract", "choose", "auto"),
    "ties": ("shared",),
    "first_trick_points": (True,),
    "must_break_hearts": (False,),
}


def why_unrated(rules: Rules) -> str:
    """Return a clause that says why a game by these rules cannot be rated, or nothing if it can."""
    if rules.players != 4:
        return "it is not for four"
    for name, option in OPTIONS.items():
        if name not in _LENGTH and getattr(rules, name) not in (option.default, *_ALSO_RATED.get(name, ())):
            return "its rules are not standard"
    if rules.hands < _LEAST_HANDS if rules.hands else rules.target < _LEAST_TARGET:
        return f"it is shorter than {_LEAST_TARGET} points or {_LEAST_HANDS} hands"
    return ""
