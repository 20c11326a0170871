"""What the coach puts in the notebook after a game: its result, its mistakes, and puzzles made from them."""

import zlib

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, candidates
from hearts_client.coach.explanations import explain
from hearts_client.coach.notebook import GameResult, Notebook, Puzzle, StudiedHand, position_id
from hearts_client.coach.review import Review, Slip, decisions
from hearts_client.history.replay import Replay
from hearts_client.reasoning.situation import Situation, alike
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards, in_order
from hearts_protocol.game.state import Deal
from hearts_protocol.results import owners

_WORTH_A_PUZZLE = 2 / 26  # in moons


def _ids(replay: Replay) -> dict[int, int]:
    """Return an id for each hand, by its number. The id is a hash of the cards that were dealt."""
    deals = [each.game for each in replay.moments if isinstance(each.entry, Deal)]
    return {game.hand_number: zlib.crc32(" ".join(sum(game.hands, ())).encode()) for game in deals}


def note_result(notebook: Notebook, replay: Replay, seat: int) -> None:
    """Note how the game ended, if it was a whole game against one level of bot.

    No other game says anything about how that level suits the player.
    """
    game = replay.moments[-1].game
    header = replay.header
    levels = {bot for other, bot in enumerate(header.bots) if other != seat}
    own = owners(replay.results)[seat]
    whole = own.began and own.place and len(game.sheet) > 1 and not header.undone
    if whole and len(levels) == 1 and (level := levels.pop()):
        result = GameResult(_ids(replay)[1], level, own.won, own.total == max(game.sheet[-1].totals))
        with notebook.changing() as notes:
            if result not in notes.results:
                notes.results.append(result)


def note_mistakes(notebook: Notebook, review: Review) -> list[Slip]:
    """Note the mistakes in the hands that the notebook lacks, and return those that might make puzzles."""
    ids = _ids(review.replay)
    positions = [position for position, _ in decisions(review.replay, review.seat)]
    found = []
    with notebook.changing() as notes:
        known = {each.id for each in notes.hands}
        helped = {each.view.hand_number for each in positions if position_id(each) in notes.helped}
        for number in (each for each in review.hands if ids[each] not in known):
            slips = [each for each in review.every_slip if each.position.view.hand_number == number]
            scale = 26 / review.replay.moments[0].game.rules.moon_points
            lost = {
                area: round(scale * sum(each.gain for each in slips if each.area == area), 1)
                for area in dict.fromkeys(each.area for each in slips)
            }
            notes.hands.append(StudiedHand(ids[number], review.replay.header.started, lost, number in helped))
            found += slips
    return [each for each in found if each.gain >= _WORTH_A_PUZZLE * each.position.rules.moon_points]


def note_puzzle(notebook: Notebook, slip: Slip) -> None:
    """Keep the mistake as a puzzle, if it makes one. In a pass, all but one of the better cards are given."""
    changed = next((card for card in slip.better if card not in slip.made), None)
    puzzle = set_puzzle(slip.position, tuple(card for card in slip.better if card != changed))
    if puzzle and not set(puzzle.answers) & set(slip.made):
        with notebook.changing() as notes:
            notes.puzzles.append(puzzle)


_FIRST_DEALS = 48
_DEEP_DEALS = 500
_ERRORS = 3  # An answer's gain must be this many standard errors.
# A puzzle's answer must beat every other choice by this much, in moons.
_MARGIN = 1.5 / 26
_MARGIN_OF_A_PASS = 0.8 / 26


def set_puzzle(position: Situation, given: Cards = (), purpose: str = "puzzle") -> Puzzle | None:
    """Return the position as a puzzle, if a deep search finds one answer clearly best.

    The answer is picked in a few deals, and then has to hold up in many fresh ones.
    """
    policy = load_policy()
    choices = [in_order([*given, card]) for card in position.options if card not in given]
    if position.count == 1:
        choices = list(candidates(position, policy, len(choices)))
    margin = position.rules.moon_points * (_MARGIN if position.count == 1 else _MARGIN_OF_A_PASS)
    if len(choices) < 2:
        return None
    glance = Judgement(position, policy, dict.fromkeys(choices, 0.0), purpose).weigh(_FIRST_DEALS)
    ranked = [choices[n] for n in glance.playouts.cost.mean(1).argsort()]
    if glance.gain(*map(choices.index, ranked[:2]))[0] < margin:
        return None
    deep = Judgement(position, policy, dict.fromkeys(ranked, 0.0), f"deep {purpose}")
    for deals, errors in ((_DEEP_DEALS // 5, 0), (_DEEP_DEALS * 4 // 5, _ERRORS)):
        deep.weigh(deals)
        gains = [deep.gain(0, other) for other in range(1, len(ranked))]
        if any(gain < max(margin, errors * error) for gain, error in gains):
            return None
    answers = tuple(card for each in alike(position, ranked[0]) for card in each if card not in given)
    theme, why = _explained(position, deep, 1 + gains.index(min(gains)))
    return Puzzle(theme, position.view, position.prompt, given, answers, why)


def _explained(position: Situation, deep: Judgement, second: int) -> tuple[str, str]:
    """Return the puzzle's theme, and why its answer beats the `second` best choice."""
    stake = "game" if deep.is_for_the_game(0, second) else deep.at_stake(0, second)
    why = explain(position, deep, 0, second).text
    rival = labels(card for card in deep.choices[second] if card not in deep.choices[0])
    leads = deep.playouts.lead.mean(1)
    gain = "" if stake == "game" else f"about {leads[0] - leads[second]:.1f} points "
    return stake if position.count == 1 else "pass", f"It is {gain}better than the next best, {rival}: {why}."
