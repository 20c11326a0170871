"""From a finished review to the notebook."""

import zlib

from hearts_client.coach.notebook import Notebook, Result, StudiedHand
from hearts_client.coach.review import Review, Slip
from hearts_client.coach.setting_puzzles import set_puzzle
from hearts_client.history.replay import Replay
from hearts_protocol.game.state import Deal
from hearts_protocol.results import owners

_WORTH_A_PUZZLE = 2 / 26  # in moons


def _ids(replay: Replay) -> dict[int, int]:
    """By hand's number. Its cards tell it from every other."""
    deals = [each.game for each in replay.moments if isinstance(each.entry, Deal)]
    return {game.hand_number: zlib.crc32(" ".join(sum(game.hands, ())).encode()) for game in deals}


def note_result(notebook: Notebook, replay: Replay, seat: int) -> None:
    """Only a whole game against one level says anything of that level."""
    game, header = replay.moments[-1].game, replay.header
    levels = {bot for other, bot in enumerate(header.bots) if other != seat}
    own = owners(replay.results)[seat]
    whole = own.began and own.place and len(game.sheet) > 1 and not header.undone
    if whole and len(levels) == 1 and (level := levels.pop()):
        result = Result(_ids(replay)[1], level, own.won, own.total == max(game.sheet[-1].totals))
        with notebook.changing() as notes:
            if result not in notes.results:
                notes.results.append(result)


def note_mistakes(notebook: Notebook, review: Review) -> list[Slip]:
    """In the hands that it has not heard of. Returns those that might make puzzles."""
    ids, found = _ids(review.replay), []
    with notebook.changing() as notes:
        known = {each.id for each in notes.hands}
        for number in (each for each in review.hands if ids[each] not in known):
            slips = [each for each in review.every_slip if each.position.view.hand_number == number]
            scale = 26 / review.replay.moments[0].game.rules.moon_points
            lost = {
                area: round(scale * sum(each.gain for each in slips if each.area == area), 1)
                for area in dict.fromkeys(each.area for each in slips)
            }
            notes.hands.append(StudiedHand(ids[number], review.replay.header.started, lost))
            found += slips
    return [each for each in found if each.gain >= _WORTH_A_PUZZLE * each.position.rules.moon_points]


def note_puzzle(notebook: Notebook, slip: Slip) -> None:
    """Of a pass, all but one of the better cards are given."""
    changed = next((card for card in slip.better if card not in slip.made), None)
    puzzle = set_puzzle(slip.position, tuple(card for card in slip.better if card != changed))
    if puzzle and not set(puzzle.answers) & set(slip.made):
        with notebook.changing() as notes:
            notes.puzzles.append(puzzle)
