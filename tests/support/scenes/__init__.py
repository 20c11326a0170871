"""Every screen, reached by real play. The screen tests check them, and `tests.pictures` draws them."""

from tests.support.scenes.lobby import waiting_room
from tests.support.scenes.practice import hint, judge_once, retry, review
from tests.support.scenes.registry import SCENES
from tests.support.scenes.table import burying, chatting, four_seats, moon_choice, watching, with_friends
from tests.support.scenes.tournament import entered, round_results

__all__ = [
    "SCENES",
    "burying",
    "chatting",
    "entered",
    "four_seats",
    "hint",
    "judge_once",
    "moon_choice",
    "retry",
    "review",
    "round_results",
    "waiting_room",
    "watching",
    "with_friends",
]
