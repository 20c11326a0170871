import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_protocol.wire.address import MAX_INVITATION, Address

KEY = "5f0c9a7e41d2b8360a9e7c15d4f8b203"
INVITED = Address("203.0.113.7", 26014, key=KEY, secret="k7mq2xw9hd")
LINK = f"hearts://203.0.113.7:26014/k7mq2xw9hd/{KEY}"


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("attic", ("attic", 26013)),
        (" attic.local:9 ", ("attic.local", 9)),
        (":9", ("127.0.0.1", 9)),
        ("::1", ("::1", 26013)),
        ("[fe80::1%eth0]:9", ("fe80::1%eth0", 9)),
        ("TLS://attic", ("attic", 26013, "tls")),
        ("tcp://attic:9/", ("attic", 9, "tcp")),
    ],
)
def test_addresses_are_read_as_people_type_them(typed, address):
    assert Address.parse(typed) == Address(*address)
    assert Address.parse(str(Address(*address))) == Address(*address)


@pytest.mark.parametrize("typed", ["", "attic:http", "attic:0", "attic:65536", "two words", "[00:0]"])
def test_anything_else_is_not_an_address(typed):
    with pytest.raises(ValueError, match=r"address|port"):
        Address.parse(typed)


@pytest.mark.parametrize(
    "pasted",
    [
        LINK,
        f"hearts join {LINK}",
        f"[20:14] Ada: come and play! hearts join {LINK} be there at 8",
        f"“{LINK}”.",
        f"`{LINK}`",
        f"<{LINK}|{LINK}>",
        f"[{LINK}]({LINK})",
        f"{LINK}/\r\n",
        f"> {LINK[:30]}\n> {LINK[30:]}",
        f"│ {LINK[:4]} │\n│ {LINK[4:]} │",
        f"\u200e{LINK[:20]}\u200b{LINK[20:]}\u00a0",
        LINK.replace("hearts", "Hearts").replace(KEY, KEY.upper()),
        LINK.replace(":", "\\:").replace("/", "／"),
        LINK.removeprefix("hearts://"),
    ],
)
def test_an_invitation_is_read_however_it_was_pasted(pasted):
    assert Address.parse(pasted) == INVITED


@given(st.sampled_from(["attic.example", "10.0.0.1", "fd00::1"]), st.integers(1, 65535), st.text(max_size=40))
def test_any_password_survives_an_invitation(host, port, secret):
    address = Address(host, port, key=KEY, secret=secret)
    assert Address.parse(f"({address.invitation}).") == address


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        (LINK[:-1], "cut short"),
        (LINK[:40] + "…", "cut short"),
        (f"{LINK} or {LINK.replace('.7', '.8')}", "2 different invitations"),
        (LINK + " " * MAX_INVITATION, "at most"),
    ],
    ids=["one short", "shortened", "two", "long"],
)
def test_a_damaged_invitation_is_refused_without_showing_its_secret(pasted, cause):
    with pytest.raises(ValueError, match=cause) as refused:
        Address.parse(pasted)
    assert INVITED.secret not in str(refused.value)


def test_an_address_never_shows_its_secret_by_accident():
    assert INVITED.secret not in f"{INVITED} {INVITED!r} {INVITED.short}"
