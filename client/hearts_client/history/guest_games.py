"""Games that this user has played on other people's servers, kept here as records."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hearts_io.files import private_folder, read_start, replace_bytes, write_new, writing
from hearts_io.folders import FOLDERS
from hearts_protocol import record
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.game.cards import QUEEN_OF_SPADES
from hearts_protocol.game.events import Seated
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.game.rules.scoring import HandScore, totals_of, winners_of
from hearts_protocol.text import printable
from hearts_protocol.wire import commands
from hearts_protocol.wire.converter import from_json
from hearts_protocol.wire.messages import PastGame
from hearts_protocol.wire.players import Profile, Standing, Standings

_RECENT = 50  # A game that is still going on is among these.


def _folder() -> Path:
    return FOLDERS.user_data_path / "guest"


def _numbered() -> list[tuple[int, Path]]:
    """Newest first."""
    return sorted(((int(f.stem), f) for f in _folder().glob("*.jsonl") if f.stem.isdecimal()), reverse=True)


def keep(lines: bytes) -> None:
    """In place of what was kept of that game before. Raises `Failure`."""
    header, kept = lines[: lines.find(b"\n") + 1], _numbered()
    with writing(_folder()):
        private_folder(_folder())
        for _, file in kept[:_RECENT]:
            with file.open("rb") as opened:
                same = _without_undo(opened.readline(len(header) + 1)) == _without_undo(header)
            if same:
                return replace_bytes(file, lines)
    return write_new(_folder() / f"{kept[0][0] + 1 if kept else 1}.jsonl", lines)


def _without_undo(header: bytes) -> bytes:
    """It is all that can change in a header while its game goes on."""
    return header.replace(b',"undone":true', b"")


class GuestGames:
    """A `Source`. A file that cannot be read is passed over."""

    prefix = "guest-"

    def games(self, count: int) -> list[PastGame]:
        found = []
        for number, _ in _numbered()[:count]:
            with suppress(Failure, ValueError):
                found.append(_summary(number, self.record(number)))
        return found

    def record(self, game: int) -> bytes:
        try:
            return read_start(_folder() / f"{game}.jsonl", record.MAX_BYTES)
        except OSError:
            raise Failure(f"There is no game {self.prefix}{game}.") from None

    def profile(self, asked: commands.Profile) -> Profile:
        raise Refusal(Code.NO_SUCH_PLAYER, "Profiles are each server's own. Add --server HOST.")

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        """One page for all time, by name, and with no ratings: the rest is each server's own."""
        if asked.page or asked.period or asked.who == "bots":
            return Standings((), None)
        shares: defaultdict[tuple[str, str], list[tuple[int, ...]]] = defaultdict(list)
        for number, _ in _numbered():
            with suppress(Failure, ValueError):
                for who, share in _shares(self.record(number)):
                    shares[who].append(share)
        rows = []
        for (name, kind), own in shares.items():
            games, wins, hands, points, queens, moons = map(sum, zip(*own, strict=True))
            rows.append(Standing(name, kind, games, wins, hands, points, queens, moons, None))
        return Standings(tuple(sorted(rows, key=lambda row: (-row.wins, row.points / row.hands))), None)


def _summary(number: int, lines: bytes) -> PastGame:
    """From its scores alone, since playing every game through would make the history slow."""
    first, *rest = lines.splitlines()
    header = from_json(first, record.Header)
    entries = [record.read_entry(line) for line in rest if b'"hand_score"' in line or b'"seated"' in line]
    rules, names = resolve_rules(header.rules), dict(enumerate(header.players))
    names |= {each.seat: printable(each.name) for each in entries if isinstance(each, Seated)}
    sheet = tuple(each for each in entries if isinstance(each, HandScore))
    players = tuple(names.values())
    result = len(sheet), totals_of(rules, sheet), winners_of(rules, sheet), header.undone
    return PastGame(number, header.table, header.started, rules, players, *result)


def _shares(lines: bytes) -> Iterator[tuple[tuple[str, str], tuple[int, ...]]]:
    """For each hand and seat: its name and kind; its games, wins, hands, points, queens and moons."""
    header, moments = record.replay(lines)
    house = {name for name, bot in zip(header.players, header.bots, strict=False) if bot}
    for moment in moments:
        if isinstance(score := moment.entry, HandScore):
            winners = moment.game.winners
            for seat, (name, pile) in enumerate(zip(moment.players, moment.game.piles, strict=True)):
                moon = seat == score.moon
                queen = QUEEN_OF_SPADES in pile and not moon
                who = name, "house" if name in house else "human"
                yield who, (bool(winners), seat in winners, 1, score.scores[seat], queen, moon)
