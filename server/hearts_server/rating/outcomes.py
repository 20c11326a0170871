"""A game's results, with the players that they belong to on this server."""

from attrs import frozen

from hearts_protocol.results import Figures, Result, Results, figures_by

HOUSE = "house:"  # begins a house bot's id


@frozen
class Outcome:
    """It is saved with tables and tournaments, so a new field needs a default."""

    game: int = 0
    results: Results = ()
    people: tuple[str, ...] = ()  # players' ids, by their numbers in the record; empty for a house bot's seat

    def player_of(self, result: Result) -> str:
        return f"{HOUSE}{result.bot}" if result.person is None else self.people[result.person]

    @property
    def figures(self) -> dict[str, Figures]:
        return figures_by(self.results, self.player_of)
