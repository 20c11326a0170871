"""Which games are rated, and what a game came to for each seat."""

from typing import Literal

from attrs import frozen

from hearts_protocol.game.rules import Rules

HOUSE = "house:"  # begins a house bot's id
_LEAST_TARGET, _LEAST_HANDS = 100, 8

# A forfeit is a last place. Someone who is excused keeps their seat's place, and gains nothing by it.
Conduct = Literal["played", "excused", "forfeit"]


@frozen
class Finish:
    """It is saved with a tournament's games, so a new field needs a default."""

    player: str  # who had the seat at the end
    starter: str  # who had it at the first deal, and so whose rating is at stake
    kind: str
    total: int
    won: bool
    conduct: Conduct = "played"


@frozen
class Outcome:
    game: int
    seats: tuple[Finish, ...]
    rated: bool
    finished: bool  # If not, only a forfeit counts,
    cut_short: bool = False  # unless its host ended it: then the places so far count, and nobody gains.

    @property
    def has_places(self) -> bool:
        return self.finished or self.cut_short


def why_unrated(rules: Rules) -> str:
    """Nothing, if a game by these rules takes the same skill as the standard one and is long enough."""
    if rules.players != 4:
        return "it is not for four"
    if rules.teams:
        return "it has partners"
    extras = rules.jack_of_diamonds or rules.no_trick_bonus or rules.sun or rules.exact_reset
    if rules.scoring != "standard" or rules.moon == "off" or extras:
        return "its scoring is not standard"
    if rules.passing != "rotate" or rules.pass_count != 3 or rules.forced_queen:
        return "its play is not standard"
    if rules.hands < _LEAST_HANDS if rules.hands else rules.target < _LEAST_TARGET:
        return "it is too short"
    return ""
