"""Looking back: past games, their records and the standings. A hand still in play is never read here."""

import logging
import sqlite3
import zlib

import orjson

from hearts_protocol.converter import structure
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.messages import PastGame, Standing

_STANDING = "SELECT name, kind, games, wins, hands, points, queens, moons, mu - 3 * sigma FROM players"

log = logging.getLogger(__name__)


class Archive:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def games(self, player: str | None, count: int, skip: int = 0) -> list[PastGame]:
        """The player's, or everyone's, newest first."""
        source = "games" if player is None else "played JOIN games ON number = game WHERE player = :player"
        query = f"SELECT number, summary FROM {source} ORDER BY number DESC LIMIT :count OFFSET :skip"
        found = []
        for number, summary in self._db.execute(query, {"player": player, "count": count, "skip": skip}):
            try:
                found.append(structure(orjson.loads(summary), PastGame))
            except (Failure, ValueError):
                log.warning("game %d cannot be read", number)
        return found

    def record(self, game: int, player: str | None, hands: range = range(1, 1 << 30)) -> tuple[bytes, int]:
        """The lines of those hands, with the header before the first; and how many hands have been scored."""
        mine = "SELECT 1 FROM played WHERE player = :player AND game = number"
        query = f"SELECT header FROM games WHERE number = :game AND (:player IS NULL OR EXISTS ({mine}))"
        header = 0 < game < 1 << 63 and self._db.execute(query, {"game": game, "player": player}).fetchone()
        if not header:
            raise Refusal(Code.NO_SUCH_GAME, f"You have no game {game} here.")
        query = "SELECT lines FROM hands WHERE game = ? AND number >= ? AND number < ? ORDER BY number"
        try:
            lines = [
                zlib.decompress(blob) for (blob,) in self._db.execute(query, (game, hands.start, hands.stop))
            ]
        except zlib.error:
            raise Refusal(Code.NO_SUCH_GAME, f"The record of game {game} is damaged.", "damaged") from None
        (scored,) = self._db.execute("SELECT count(*) FROM hands WHERE game = ?", (game,)).fetchone()
        return b"".join(([header[0]] if hands.start == 1 else []) + lines), scored

    def leaders(self, count: int) -> list[Standing]:
        query = f"{_STANDING} WHERE mu IS NOT NULL ORDER BY mu - 3 * sigma DESC LIMIT ?"
        return [_standing(*row) for row in self._db.execute(query, (count,))]

    def standing(self, player: str) -> Standing | None:
        row = self._db.execute(f"{_STANDING} WHERE id = ? AND hands > 0", (player,)).fetchone()
        return _standing(*row) if row else None


def _standing(name: str, kind: str, *figures: float) -> Standing:
    *counts, skill = figures
    games, wins, hands, points, queens, moons = map(int, counts)
    rating = None if skill is None else round(1000 + 40 * skill)
    return Standing(name, kind, games, wins, hands, points, queens, moons, rating)
