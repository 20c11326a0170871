"""Every screen, at each least size, in everyone's terminal."""

import re

import pytest
from attrs import evolve
from prompt_toolkit.output import ColorDepth

from hearts_client.session.preferences import THEMES
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import arranged
from hearts_client.tui.layout import lay_out
from hearts_client.tui.window import LEAST_SIZES
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.view import Occupant
from tests.support.scenes import SCENES, four_seats
from tests.support.terminal import solo, visitor
from tests.support.venue import Venue

# What a small window has no room for.
LEFT_OUT = {"done", "seat on offer", "partner", "void in", "queens", "The others type", "f turn", "partners"}
LEFT_OUT |= {"hearts://100.101.102.103/", "best"}


def check_small(terminal, words, monkeypatch):
    """Nothing is written off the edge or over a panel's side, and the words are still there."""
    write, strays = Canvas.text, []

    def text(canvas, x, y, words, style):
        end = write(canvas, x, y, words, style)
        if (
            canvas.box[2:] in LEAST_SIZES
            and words.strip()
            and not (canvas.box.holds(x, y) and end <= canvas.box.width)
        ):
            strays.append(words)
        return end

    monkeypatch.setattr(Canvas, "text", text)
    for size in LEAST_SIZES:
        terminal.resize(*size)
        prose = " ".join(terminal.text.replace("│", " ").split())
        assert ([word for word in words if word not in prose and word not in LEFT_OUT], strays) == ([], [])
        rows = terminal.window.draw(*size).rows
        for row in (
            [cell for cell in row if cell.style.startswith(("class:panel", "class:lit"))] for row in rows
        ):
            if any(cell.style.startswith("class:panel") for cell in row):
                assert {row[0].char, row[-1].char} <= set("│╭╮╰╯"), terminal.text
    terminal.resize(80, 24)


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.slow
def test_a_screen_has_its_words_and_keeps_them_when_small_or_in_ascii_without_colour(name, monkeypatch):
    reach, words = SCENES[name]
    terminal = reach()
    assert [word for word in words if word not in terminal.text] == []
    check_small(terminal, words, monkeypatch)
    questions = terminal.text.count("?")
    terminal.session.preferences.ascii, terminal.session.preferences.theme = True, "mono"
    assert [word for word in words if word not in terminal.text] == []
    assert terminal.text.isascii()
    assert terminal.text.count("?") == questions  # No symbol lacks a stand-in.


@pytest.mark.parametrize(
    ("depth", "banned"), [(ColorDepth.DEPTH_1_BIT, r"3\d|4\d|9\d|10\d"), (ColorDepth.DEPTH_4_BIT, "38|48")]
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


def count_patches(cells):
    count = 0
    while cells:
        count += 1
        edge = {cells.pop()}
        while edge:
            edge = cells & {(x + dx, y + dy) for x, y in edge for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
            cells -= edge
    return count


@pytest.mark.parametrize("size", [(40, 20), (50, 30), (80, 15), (80, 24), (120, 36)])
@pytest.mark.parametrize("theme", THEMES[:3])
def test_each_card_in_the_hand_is_a_patch_of_its_own(size, theme):
    terminal = solo(theme=theme, size=size)
    first = next(card for card in terminal.view.hand if card != terminal.picker.cursor)
    colour = terminal.cell(f"│{first.label}", 1).bg
    rows = terminal.screen.buffer
    lower_half = [(x, y) for y in range(size[1] // 2, size[1] - 1) for x in range(size[0])]
    assert count_patches({(x, y) for x, y in lower_half if rows[y][x].bg == colour}) == 13


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.slow
def test_nothing_overlaps_or_leaves_the_felt_at_any_size(players):
    sizes = [(w, h) for w in (40, 41, 57, 79, 80, 81, 94, 131, 250) for h in range(15 if w < 80 else 11, 50)]
    for felt in (Box(0, 2, *size) for size in sizes):
        layout = lay_out(felt, players)
        boxes = [
            layout.message,
            layout.hand,
            *(box for place in layout.places for box in (place.card, place.plate)),
        ]
        cells = [(x, y) for box in boxes for x in range(box.x, box.right) for y in range(box.y, box.bottom)]
        assert len(cells) == len(set(cells))
        assert all(felt.holds(*cell) for cell in cells)
        fan = layout.fan(arranged(DECK[::players][: -(-52 // players)]))
        assert fan[1].x - fan[0].x >= 4
        assert all(felt.holds(card.x, card.y) and felt.holds(card.right - 1, card.bottom - 1) for card in fan)


@pytest.mark.parametrize("glyph", ["李", "🇳🇴", "👩\u200d👩\u200d👧", "❤\ufe0f", "👍🏽"])
def test_a_name_of_wide_or_joined_characters_keeps_the_table_in_line(glyph):
    """Even in a terminal, such as this one, that has its own idea of their width."""
    plain, wide = (solo(name=name) for name in ("Ada", glyph * 4))
    assert plain.text
    assert wide.text
    columns = [[each.screen.buffer[13][x].data for x in range(40, 80)] for each in (plain, wide)]
    assert (columns[0], "total" in "".join(columns[0])) == (columns[1], True)
    assert [cell.char for cell in wide.window.draw(80, 24).rows[13]].count(glyph) == 4


def test_a_terminal_that_draws_an_emoji_narrow_is_left_with_nothing_stale_beside_it():
    """This one gives the heart one column, and we give it two."""
    me = solo(name="Adelaide")
    x, y = me.find("Adelaide")
    me.session.table.frame = evolve(
        frame := me.table.frame,
        update=evolve(
            frame.update, view=evolve(me.view, players=(Occupant("❤\ufe0f"), *me.view.players[1:]))
        ),
    )
    assert me.screen.buffer[y][x + 1].data == " "


def test_a_name_that_is_too_long_for_a_narrow_window_ends_in_an_ellipsis():
    venue = Venue()
    venue.enter("Bartholomew").say("create", table="kitchen", bots=["casual"] * 2)
    assert "►Barthol…" in visitor(venue, table="kitchen", size=(40, 20)).text


@pytest.mark.parametrize(("encoding", "shown"), [("koi8-r", "Яна Zoe ?"), ("iso8859-1", "??? Zoë ?")])
def test_a_terminal_that_cannot_carry_the_symbols_gets_the_ascii_look_and_keeps_its_own_letters(
    encoding, shown
):
    me = solo(name="Яна Zoë 李", encoding=encoding)
    assert (shown in me.text, "QS to come" in me.text, bool(me.text.encode(encoding))) == (True, True, True)


@pytest.mark.parametrize("size", LEAST_SIZES)
def test_a_whole_game_by_touch_alone(size):
    me = visitor(Venue(5), size=size)

    def touch(text, offset=0):
        me.wait(1)
        x, y = me.find(text)
        me.type(f"\x1b[<0;{x + 1 + offset};{y + 1}M")

    touch("new table")
    while "► Number of hands" not in me.text:
        touch("↑↓", 1)
    touch("↑↓", 0)
    assert "► Target" in me.text
    touch("none")
    touch("open the table")
    touch("start with")
    while me.catch_up() or not me.table.at_the_end:
        picker = me.picker
        for card in picker.prompt.first_options:
            touch(card.label)
        if picker.marks:
            touch("► Pass")
    touch("g menu")
    while "Options" not in me.text:
        touch("▼")
    touch("Options")
    touch("Enter: done")
    touch("Esc")
    assert "no tables yet" in me.text
