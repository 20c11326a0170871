"""How a table is run, as opposed to how its game is played. Whoever opens the table decides."""

from typing import Literal

from attrs import frozen

from hearts_protocol.wire.commands import SetDeal, TableOptions


@frozen(kw_only=True)
class Policy(TableOptions):
    """The options that a player chose, and what only the server can choose.

    It is saved with the table, so a new field needs a default.
    """

    clock: int = 0  # The server's default has been filled in.
    code: str | None = None  # A private table is found by this, in place of its name.

    # The table is run by the earliest arrival who is connected, by anyone seated, or only by its organiser.
    in_charge: Literal["first", "anyone", "nobody"] = "first"
    rematches: bool = True  # Without them, asking for one only shows that a player is ready for more.
    watchable: bool = True
    plays_on: bool = False  # Others depend on its game ending, so it does not wait for people who are gone.
    deals: str | None = None  # Its deals follow from this seed. Without one, each is a fresh shuffle.
    set_deal: SetDeal | None = None  # Each of its games is this one hand.
    among_friends: bool = False  # Games are then unrated by default, and nobody is hurried.

    @property
    def organised(self) -> bool:
        """Whether an organiser who is not at the table gives out its seats and calls its pauses."""
        return self.in_charge == "nobody"


@frozen
class AbsenceRules:
    """What is done about people who are not there. It follows the server's settings, so it is not saved."""

    stand_in: str  # This house bot plays for them.
    grace_seconds: float
    abandon_seconds: float
