"""What `expert` makes of a practice hand, from the player's seat and against the same bots."""

from pkgutil import resolve_name

from hearts_client.bots import BUILT_IN
from hearts_client.bots.expert import ExpertBot
from hearts_client.history.deals import Practice
from hearts_client.sdk.position import World
from hearts_protocol.game import state as hearts


def experts_score(practice: Practice) -> int:
    bots = [resolve_name(BUILT_IN[name])() for name in ("expert", *practice.bots)]
    for bot in bots:
        if isinstance(bot, ExpertBot):
            bot.repeatable = True
    game, _ = hearts.deal(hearts.Game(practice.rules), practice.cards)
    for made in practice.moves:
        game, _ = hearts.move(game, made.seat, made.choice)
    while game.turn:
        game, _ = hearts.move(game, seat := game.turn[0], bots[seat].decide(World(game).position()))
    return game.sheet[-1].scores[0]
