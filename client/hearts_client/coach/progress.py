"""What the notebook says of a player's progress."""

from collections import Counter
from statistics import fmean, stdev

from hearts_client.coach.notebook import Notes, StudiedHand
from hearts_protocol.text import counted

LEVELS = ("casual", "keen", "strong", "expert")
# Release 0.2.0 put the mistakes that it had no topic for under this name, which notebooks still have.
_RENAMED = {"the rest": "other cards played"}
_LATELY = 50  # At most this many hands count as recent.
_A_BAR = 10  # Each bar of the trend stands for this many hands.
# Another level is suggested to a player who won, or was last in, `_TELLING` of their latest `_GAMES`.
_GAMES = 4
_TELLING = 3


def _span(notes: Notes) -> int:
    """Return how many of the latest hands count as recent."""
    return min(_LATELY, max(len(notes.hands) // 2, _A_BAR))


def _lost(hands: list[StudiedHand]) -> list[float]:
    return [sum(each.lost.values()) for each in hands]


def summary(notes: Notes) -> list[str]:
    if not notes.hands:
        return ["Nothing yet. Each hand that you finish is reviewed, and its mistakes are counted here."]
    span = _span(notes)
    now = _lost(notes.hands[-span:])
    before = _lost(notes.hands[-2 * span : -span])
    hands = counted(len(now), "hand")
    lines = [f"Mistakes cost you {fmean(now):.1f} points a hand against your rivals, over {hands}."]
    if len(before) >= _A_BAR:
        gain = fmean(before) - fmean(now)
        error = sum(stdev(x) ** 2 / len(x) for x in (before, now)) ** 0.5
        verdict = (
            "too close to tell apart"
            if abs(gain) <= 2 * error
            else "clearly " + ("more" if gain > 0 else "less")
        )
        lines.append(f"In the {len(before)} before, it was {fmean(before):.1f}, which is {verdict}.")
    return lines


def trend(notes: Notes) -> list[float]:
    """Return the mean points lost a hand in each run of ten hands, with the latest last."""
    lost = _lost(notes.hands)
    return [fmean(lost[at : at + _A_BAR]) for at in range(len(lost) % _A_BAR, len(lost), _A_BAR)]


def by_area(notes: Notes) -> list[tuple[str, float]]:
    """Return the mean points lost in each area of the game over the recent hands, with the worst first."""
    hands = notes.hands[-_span(notes) :]
    lost = Counter[str]()
    for each in hands:
        lost.update(each.lost)
    return [(_RENAMED.get(area, area), points / len(hands)) for area, points in lost.most_common()]


def puzzles(notes: Notes) -> str:
    solved = sum(each.solved for each in notes.attempts)
    tried = {each.puzzle for each in notes.attempts}
    more = {
        "to come back": len(tried) - solved,
        "new from your own games": sum(p.id not in tried for p in notes.puzzles),
    }
    return f"Puzzles: {solved} solved{''.join(f', {n} {what}' for what, n in more.items() if n)}."


def suggestion(notes: Notes) -> str:
    """Suggest harder or easier opponents, or return "" if the level last played suits the player."""
    if not notes.results or (level := notes.results[-1].level) not in LEVELS:
        return ""
    games = [each for each in notes.results if each.level == level][-_GAMES:]
    at = LEVELS.index(level)
    won, last = sum(each.won for each in games), sum(each.last for each in games)
    against = f"of your last {len(games)} against {level}"
    if won >= _TELLING and LEVELS[at + 1 :]:
        return f"You have won {won} {against}. Try {LEVELS[at + 1]}."
    return f"You were last in {last} {against}. Try {LEVELS[at - 1]}." if last >= _TELLING and at else ""
