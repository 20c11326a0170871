"""How a table is run, as opposed to how its game is played. Whoever makes the table decides."""

from typing import Literal

from attrs import frozen

from hearts_protocol.wire.commands import SetDeal


@frozen(kw_only=True)
class Policy:
    """It is saved with the table, so a new field needs a default."""

    # Who runs it: the earliest arrival still connected, anyone seated, or nobody but its maker.
    in_charge: Literal["first", "anyone", "nobody"] = "first"
    autostart: bool = True
    rematches: bool = True  # Without them, asking for one only shows that a player is ready for more.
    watchable: bool = True
    plays_on: bool = False  # Others depend on its game ending, so it does not wait for people who are gone.
    latecomers: bool = False
    deals: str | None = None  # handed back in each `NeedDeal`; None asks for a fresh shuffle
    set_deal: SetDeal | None = None  # the one hand of each of its games
    code: str | None = None  # makes it private
    clock: int = 0  # seconds a turn
    hints: bool | None = None
    rated: bool | None = None  # as it was asked for; `TableState.why_unrated` has the last word
    among_friends: bool = False  # Games are then unrated by default, and nobody is hurried.

    @property
    def organised(self) -> bool:
        """Its maker gives out the seats and calls the pauses."""
        return self.in_charge == "nobody"


@frozen
class AbsenceRules:
    """What is done about people who are not there. It follows the server's settings, so it is not saved."""

    stand_in: str  # the house bot that plays for them
    grace_seconds: float
    abandon_seconds: float
