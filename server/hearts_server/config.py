"""What an operator decides."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Config:
    # The command that runs each house bot as an engine. The first bot fills empty seats.
    house: Mapping[str, tuple[str, ...]]
    name: str = "Hearts"
    password: str | None = field(default=None, repr=False)
    grace: float = 30
    host_table: str | None = None  # where newcomers are pointed

    @property
    def default_bot(self) -> str:
        return next(iter(self.house))
