"""What `expert` makes of a practice hand, from the player's seat and against the same bots."""

from hearts_client.bots.casual import CasualBot
from hearts_client.bots.expert import ExpertBot
from hearts_client.bots.keen import KeenBot
from hearts_client.bots.random import RandomBot
from hearts_client.bots.strong import StrongBot
from hearts_client.history.deals import Practice
from hearts_client.sdk.position import World
from hearts_protocol.game import state as hearts


def experts_score(practice: Practice) -> int:
    expert = ExpertBot()
    expert.repeatable = True
    house = {
        "strong": StrongBot(),
        "expert": expert,
        "keen": KeenBot(),
        "casual": CasualBot(),
        "random": RandomBot(),
    }
    bots = [expert, *(house[name] for name in practice.bots)]
    game, _ = hearts.deal(hearts.Game(practice.rules), practice.cards)
    for made in practice.moves:
        game, _ = hearts.move(game, made.seat, made.choice)
    while game.turn:
        game, _ = hearts.move(game, seat := game.turn[0], bots[seat].decide(World(game).position()))
    return game.sheet[-1].scores[0]
