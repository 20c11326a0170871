"""Write the reference pages that are made from declarations: `python -m tests.reference`."""

from pathlib import Path

from hearts_client.actions import chat, game, general, lobby, practice, table, tournament
from hearts_client.actions.action import Action
from hearts_client.tui.screen import key_name

KEYS_PAGE = Path(__file__).parents[1] / "docs" / "keys.md"
_SECTIONS = {
    "The game": game,
    "The table": table,
    "Chat": chat,
    "Practice": practice,
    "The lobby": lobby,
    "Tournaments": tournament,
    "Anywhere": general,
}
_INTRODUCTION = """\
# Keys and words

The menu (`g` or `.`) lists those of these actions that apply, and so does `help` in `--plain`.
A key that is followed here by Enter asks before it acts. `--plain` also has `status`, `hand`, `repeat`,
`retry [N]`, `answer`, `play-on`, and `replay TABLE HAND` after `results`.
"""


def _row(action):
    keys = " or ".join(f"`{key_name(key)}`" for key in action.keys)
    keys += ", Enter" if keys and action.instant is False else ""
    word = "" if action.only == "screen" else f"`{action.usage}`"
    return f"| {action.label.replace('{name}', 'NAME')} | {keys} | {word} |"


def keys_page():
    lines = [_INTRODUCTION]
    for title, module in _SECTIONS.items():
        rows = [_row(each) for each in vars(module).values() if isinstance(each, Action)]
        lines += [f"## {title}\n", "| action | key | in `--plain` |", "| --- | --- | --- |", *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    KEYS_PAGE.write_text(keys_page(), encoding="utf-8")
