"""The coach, and all that there is to do alone."""

import os
import tempfile
from datetime import date
from pathlib import Path

import pytest

from hearts_client.coach import review as coach_review
from hearts_client.coach.lesson import LESSON
from hearts_client.coach.notebook import Notebook, StudiedHand
from hearts_client.history.deals import deal_of_the_day
from tests.support.scenes.registry import scene
from tests.support.scenes.table import four_seats
from tests.support.terminal import ENTER, TAB, practice, solo

_JUDGED = {}


@scene("Hint", "Expected points")
def hint(**terminal):
    me = four_seats(**terminal)
    me.type("h")
    return me


@scene("Review", "Points lost to mistakes", "try it again")
def review(**terminal):
    me = solo(4, {"hands": 1, "players": 6}, **terminal)
    me.play_until(lambda: me.table.at_the_end)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coach_review, "judge", judge_once)
        me.type("v")
    return me


def judge_once(position, made, judge=coach_review.judge):
    """It is the same game each time, and judging it takes seconds."""
    if (key := (position.view, made)) not in _JUDGED:
        _JUDGED[key] = judge(position, made)
    return _JUDGED[key]


@scene("Mistake 1 of", "Try again")
def retry(**terminal):
    me = review(**terminal)
    me.type(ENTER)
    return me


@scene("points", "best")
def review_slip(**terminal):
    me = retry(**terminal)
    me.type(TAB)
    return me


def with_a_notebook(**terminal):
    return solo(
        notebook=Notebook(Path(tempfile.mkdtemp(dir=os.environ["HOME"]), "notebook.json")), **terminal
    )


@scene("Menu", "Solve a puzzle", "See my progress")
def solo_menu(**terminal):
    me = with_a_notebook(**terminal)
    me.type("g")
    return me


@scene("Opponents and rules", "Opponent 3")
def solo_form(**terminal):
    me = solo(**terminal)
    me.type("e")
    return me


@scene("Puzzle", "Stop the moon.")
def puzzle(**terminal):
    me = with_a_notebook(**terminal)
    me.choose("puzzle")
    return me


@scene("Your progress", "points a hand", "oldest first")
def progress(**terminal):
    me = with_a_notebook(**terminal)
    with me.session.coach.notebook.changing() as notes:
        notes.hands = [StudiedHand(n, "", {"moons": n % 3, "the queen": (120 - n) / 20}) for n in range(120)]
    me.choose("progress")
    return me


@scene("Take as few points", "pass three")
def guided_hand(**terminal):
    me = practice(LESSON, **terminal)
    me.catch_up()
    return me


@scene("You scored", "expert scores 3")
def practice_over(**terminal):
    me = practice(deal_of_the_day(date(2026, 12, 25)), **terminal)
    me.session.practice.experts_score = 3
    me.play_until(lambda: me.table.at_the_end)
    return me


@scene("Share this deal", "hearts deal")
def sharing(**terminal):
    me = practice(deal_of_the_day(date(2026, 12, 25)), **terminal)
    me.type("d")
    return me
