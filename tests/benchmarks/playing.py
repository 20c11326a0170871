"""Whole games between bots, in this process."""

from hearts_client.runners.catalog import find_bot
from hearts_client.runners.python_bots import load_bot
from hearts_client.sdk import Position
from hearts_protocol.game import state as engine
from hearts_protocol.game.view import project
from hearts_protocol.wire.messages import Prompt


def bot_called(name):
    return load_bot(find_bot(name))


def play_game(rules, bots, deals):
    game = engine.Game(rules)
    for deal in deals:
        game = engine.deal(game, deal)[0]
        while game.turn:
            asked = engine.decision(game, seat := game.turn[0])
            position = Position(project(game, seat, ()), Prompt(0, asked.kind, asked.count, asked.options))
            game = engine.move(game, seat, bots[seat].decide(position))[0]
        if game.winners:
            break
    return game
