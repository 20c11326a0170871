"""Everything that a player can do, each thing declared once with `@action`.

The full screen's menu, keys and footer are made from these declarations, and so are the words and the help of
`--plain`. The order here is the menu's order.
"""

from hearts_client.actions import chat, game, general, lobby, practice, table, tournament
from hearts_client.actions.action import Action

ACTIONS: list[Action] = [
    each
    for module in (game, tournament, table, lobby, chat, practice, general)
    for each in vars(module).values()
    if isinstance(each, Action)
]
