"""Names that look alike, and names that are reserved."""

import string

import pytest

from hearts_server.names import likeness
from tests.support.venue import Venue

HOUR, FAR = 60 * 60, "192.0.2.7"


def gone(venue, *clients):
    for each in clients:
        each.drop()
    venue.wait(61)


@pytest.mark.parametrize(
    ("name", "alike"),
    [
        ("Ada", "ADA"),
        ("Ada", "Аdа"),
        ("Zoë", "Zoe"),
        ("Ali", "AIi"),
        ("Bob", "B0b"),
        ("Tom", "Torn"),
        ("Ann Lee", "AnnLee"),
        ("Ada", "Ａｄａ"),
        ("Nina", "Νina"),
        ("Ada", "A\u200dda"),
        ("ANNA", "AΝΝA"),
        ("anna", "ΑΝΝΑ"),
        ("O'Neil", "O’Neil"),
        ("O'Neil", "O´Neil"),
        ("Bill 10", "ΒiΙI 1О"),
        *(("Ada", f"Ada{chr(each)}") for each in (0xE0100, 0xE0FFF, 0x180B, 0x17B4, 0x2065, 0x2800, 0x3164)),
    ],
)
def test_look_alikes_are_one_name(name, alike):
    assert likeness(name) == likeness(alike)


def test_plain_names_skip_the_library_and_get_the_same_keys():
    for letter in string.ascii_letters + string.digits:
        assert likeness(f"x{letter}") == likeness(f"x{letter}\U000e0100")


def test_a_name_is_reserved_in_any_letter_case_of_any_script():
    gone(venue := Venue(), venue.regular("Νίκος"))
    assert venue.enter("νίκος").name == "νίκος 2"


@pytest.mark.parametrize("name", ["casual", "Random", "Wren", "0tter"])
def test_nobody_is_called_after_a_house_bot(name):
    person = (venue := Venue()).enter(name)
    assert (person.name, "is a house bot's name" in person.last("chat")["text"]) == (f"{name} 2", True)
    assert venue.order("rename", person.name, name)["code"] == "name_taken"


def test_but_a_program_may_be_called_after_the_bot_that_it_runs():
    assert [Venue().enter(name, kind="bot").name for name in ("casual", "Wren")] == ["casual", "Wren 2"]


def test_stored_keys_follow_a_change_in_what_looks_alike():
    gone(venue := Venue(), venue.regular("Zoë"))
    with venue.store.db:
        venue.store.db.execute("UPDATE players SET reserved = 'an older key' WHERE name = 'Zoë'")
    venue.restart()
    assert venue.enter("Zoe").name == "Zoe 2"


def test_other_names_stay_apart():
    names = "Ada", "Ida", "Ada 2", "Bo", "Bob", "李明", "李朋", "Юля", "Яна", "はな", "ばな", "🙂", "🙃"
    assert len(set(map(likeness, names))) == len(names)


@pytest.mark.parametrize("restart", [False, True])
def test_a_finished_game_reserves_a_name_and_the_stranger_is_told_why(restart):
    venue = Venue()
    gone(venue, ada := venue.regular(), venue.enter("Bo"))
    if restart:
        venue.restart()
    stranger = venue.enter("аda")
    assert (stranger.name, venue.enter("Bo").name) == ("аda 2", "Bo")
    assert "link this device" in stranger.last("chat")["text"]
    assert venue.enter(token=ada.token).name == "Ada"


def test_a_name_lapses_unless_its_holder_has_come_back_and_a_guest_reserves_none():
    venue = Venue(name_hours=3)
    gone(venue, ada := venue.regular(), bo := venue.regular("Bo"), venue.regular("Cy", on_behalf_of=FAR))
    assert venue.enter("Cy").name == "Cy"
    venue.wait(2 * HOUR)
    gone(venue, venue.enter("Bo", token=bo.token))
    venue.wait(4 * HOUR)
    assert (venue.enter("Ada").name, venue.enter("Bo").name) == ("Ada", "Bo 2")
    back = venue.enter("Ada", token=ada.token)
    assert (back.name, back.standing["games"]) == ("Ada 2", 1)


def test_a_new_name_takes_the_old_ones_place_only_after_a_game():
    venue = Venue()
    gone(venue, ada := venue.regular())
    gone(venue, venue.enter("Typo", token=ada.token))
    gone(venue, stranger := venue.enter("Ada"))
    gone(venue, venue.regular("Countess", token=ada.token))
    assert (stranger.name, venue.enter("Ada").name, venue.enter("Countess").name) == (
        "Ada 2",
        "Ada",
        "Countess 2",
    )


def test_with_no_hours_no_name_is_kept():
    venue = Venue(name_hours=0)
    gone(venue, venue.regular())
    assert venue.enter().name == "Ada"
