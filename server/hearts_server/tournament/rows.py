"""Tournaments in the store. Each entrant and each game has a row, so a change writes only what it touches."""

from hearts_server.store.rows import Rows


class TournamentRows(Rows):
    def last_number(self) -> int:
        return int(self._read("SELECT coalesce(max(number), 0) FROM tournaments")[0][0])

    def unfinished(self) -> list[int]:
        return [
            row[0] for row in self._read("SELECT number FROM tournaments WHERE NOT ended ORDER BY number")
        ]

    def latest(self, count: int, skip: int) -> list[bytes]:
        query = "SELECT body FROM tournaments WHERE number <= ? ORDER BY number DESC LIMIT ?"
        return [row[0] for row in self._read(query, self.last_number() - skip, count)]

    def latest_called(self, key: str) -> int:
        """0 if there is none."""
        return int(self._read("SELECT coalesce(max(number), 0) FROM tournaments WHERE key = ?", key)[0][0])

    def of_game(self, game: int) -> int:
        rows = 0 < game < 1 << 63 and self._read("SELECT tournament FROM fixtures WHERE game = ?", game)
        return int(rows[0][0]) if rows else 0

    def load(self, number: int) -> tuple[list[bytes], ...]:
        """The bodies: its own if it is there, its entrants' in order of entry, and its fixtures'."""
        queries = (
            "SELECT body FROM tournaments WHERE number = ?",
            "SELECT body FROM entrants WHERE tournament = ? ORDER BY rowid",
            "SELECT body FROM fixtures WHERE tournament = ? ORDER BY game",
        )
        return tuple([row[0] for row in self._read(query, number)] for query in queries)

    def save(self, number: int, key: str, ended: bool, body: bytes, organiser: str) -> None:
        insert = "INSERT OR REPLACE INTO tournaments VALUES (?, ?, ?, ?, ?)"
        self._write(insert, number, key, ended, body, organiser)

    def save_entrant(self, number: int, player: str, body: bytes) -> None:
        update = "ON CONFLICT (tournament, player) DO UPDATE SET body = ?3"
        self._write(f"INSERT INTO entrants VALUES (?1, ?2, ?3) {update}", number, player, body)

    def drop_entrant(self, number: int, player: str) -> None:
        self._write("DELETE FROM entrants WHERE tournament = ? AND player = ?", number, player)

    def save_fixture(self, number: int, game: int, body: bytes) -> None:
        self._write("INSERT OR REPLACE INTO fixtures VALUES (?, ?, ?)", game, number, body)
