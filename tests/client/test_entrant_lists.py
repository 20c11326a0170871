"""Lists of entrants, as people and their spreadsheets save them."""

import pytest

from hearts_client.cli.entrant_lists import names_in
from hearts_protocol.errors import Failure


@pytest.mark.parametrize(
    "text",
    [
        "Zoë\nBo, Jr\n",
        "\ufeff Zoe\u0308 \r\n\r\nBo, Jr\r\nZoë",
        'Name,mail\r\nZoë,z@x\r\n"Bo, Jr",b@x\r\n,\r\n',
        "class;name\n1;Zoë\n2;Bo, Jr\n",
        "name\tclass\rZoë\t1\rBo, Jr\t2\r",
        'Timestamp,Your name\n2026-03-01 18:00,Zoë\n2026-03-01 18:02,"Bo, Jr"\n',
        'Timestamp,What is your name?,Team name\n1,Zoë,Owls\n2,"Bo, Jr",Owls\n',
        "Student;Group\nZoë;A\nBo, Jr;B\n",
        "sep=;\nStudent ID;Student name\n1;Zoë\n2;Bo, Jr\n",
        "Players;;\n;;\nNo.;Player;Paid\n1;Zoë;yes\n2;Bo, Jr;no\n",
        "Name;Your name\n;Zoë\n;Bo, Jr\n",
        "1. Zoë\n• Bo, Jr\n",
        "Names:\nZoë\nBo, Jr\n",
        "Zoë;;\nBo, Jr;;\n",
    ],
)
def test_the_same_names_come_from_every_shape(text):
    assert names_in(text.encode()) == ("Zoë", "Bo, Jr")


@pytest.mark.parametrize(
    "headings", ["First name,Last name", "Given Name,Surname", "first_name,family_name", "Name,Surname"]
)
def test_a_first_and_a_last_name_are_joined(headings):
    assert names_in(f"{headings}\nAda,Lovelace\nBo,\n".encode()) == ("Ada Lovelace", "Bo")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("Zoë", "O’Neil", "José")),
        ("cp1252", ("Søren", "Müller", "François")),
        ("cp1252", ("Ada", "Hélène", "Niccolò")),
        ("cp1252", ("Zoë O’Neil",)),
        ("utf-16", ("Zoë", "李明", "Bo")),
    ],
)
def test_a_spreadsheets_own_encodings_are_read(encoding, names):
    assert names_in("".join(f"{each};A\r\n" for each in ("Name", *names)).encode(encoding)) == names


def test_a_first_name_that_only_resembles_a_heading_is_kept():
    assert names_in(b"Player 1\nPlayer\nLast\nNamek") == ("Player 1", "Player", "Last", "Namek")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no names"),
        (b"Timestamp,Your name\n", "no names"),
        (b"Ada\n" + b"x" * 99, "on line 2 can have at most 24"),
        (b"Player,Nickname\nAda,Ace\n", 'could be under "Player" or "Nickname"'),
        ("Name\nŁukasz\nPaweł\n".encode("cp1250"), "as CSV UTF-8"),
        ("Name\nДаша\nИван\n".encode("cp1251"), "as CSV UTF-8"),
        (b"Ada,7B\nBo,7C\n", 'several columns, and line 1 has "Ada" and "7B"'),
        (b"Who,Mail\nAda,a@x\n", "several columns"),
        (b"PK\x03\x04" + bytes(99), "save it as CSV"),
        (b"\n".join(b"P%d" % n for n in range(1001)), "1,001 names"),
        (b"a\n" * (1 << 20), "at most 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_unclear_or_too_much_is_refused_with_its_cause(data, cause):
    with pytest.raises(Failure, match=cause):
        names_in(data)
