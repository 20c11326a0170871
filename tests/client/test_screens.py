"""Every screen at 80 by 24, in everyone's terminal."""

import re

import pytest
from prompt_toolkit.output import ColorDepth

from hearts_client.session.preferences import THEMES
from hearts_client.tui.canvas import Box
from hearts_client.tui.layout import lay_out
from tests.support.scenes import SCENES, four_seats
from tests.support.terminal import solo


@pytest.mark.parametrize("name", SCENES)
def test_a_screen_has_its_words_and_keeps_them_in_ascii_without_colour(name):
    reach, words = SCENES[name]
    terminal = reach()
    questions = terminal.text.count("?")
    assert [word for word in words if word not in terminal.text] == []
    terminal.session.preferences.ascii, terminal.session.preferences.theme = True, "mono"
    assert [word for word in words if word not in terminal.text] == []
    assert terminal.text.isascii()
    assert terminal.text.count("?") == questions  # No symbol lacks a stand-in.


@pytest.mark.parametrize(
    ("depth", "banned"),
    [(ColorDepth.DEPTH_1_BIT, r"3\d|4\d|9\d|10\d"), (ColorDepth.DEPTH_4_BIT, "38|48")],
)
def test_no_more_colour_is_sent_than_the_terminal_has(depth, banned):
    terminal = solo(depth=depth)
    assert "Choose 3 cards" in terminal.text
    codes = {
        code for run in re.findall(r"\x1b\[([\d;]*)m", terminal.glass.written) for code in run.split(";")
    }
    assert [code for code in codes if re.fullmatch(banned, code)] == []


def contrast(cell):
    def luminance(colour):
        channels = [int(colour[at : at + 2], 16) / 255 for at in (0, 2, 4)]
        return sum(
            weight * level**2.2 for weight, level in zip((0.2126, 0.7152, 0.0722), channels, strict=True)
        )

    darker, lighter = sorted(map(luminance, (cell.fg, cell.bg)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", THEMES[:3])
def test_all_text_stands_out_from_a_background_of_its_own(theme):
    screen = four_seats(theme=theme, four_colours=True).screen
    cells = [cell for row in screen.buffer.values() for cell in row.values() if cell.data.isalnum()]
    assert {cell for cell in cells if contrast(cell) < 2.5} == set()


@pytest.mark.parametrize(("four", "colours"), [(False, 2), (True, 4)])
def test_a_four_colour_deck_has_a_colour_for_each_suit(four, colours):
    terminal = solo(rules={"players": 3}, four_colours=four)
    assert len({terminal.cell(f"│{card.label}", 1).fg for card in terminal.view.hand}) == colours


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_nothing_overlaps_or_leaves_the_felt_at_any_size(players):
    for felt in (Box(0, 2, w, h) for w in (80, 81, 94, 131, 250) for h in range(20, 70)):
        layout = lay_out(felt, players)
        boxes = [
            layout.message,
            layout.hand,
            *(box for place in layout.places for box in (place.card, place.plate)),
        ]
        cells = [(x, y) for box in boxes for x in range(box.x, box.right) for y in range(box.y, box.bottom)]
        assert len(cells) == len(set(cells))
        assert all(felt.holds(*cell) for cell in cells)
        fan = layout.fan(52 // players)
        assert fan[1].x - fan[0].x >= 4
        assert felt.x <= fan[0].x < fan[-1].right <= felt.right


def test_a_wide_name_keeps_the_table_in_line():
    plain, wide = (solo(name=name).screen for name in ("Ada", "李小龙" * 8))
    assert [cell.data for cell in wide.buffer[13].values()][40:] == [
        cell.data for cell in plain.buffer[13].values()
    ][40:]
    assert "李小龙" in wide.display[13]
