"""Which server is given which token and password."""

import hashlib

import pytest

from hearts_client.net.keyring import PrivateFile, keys_folder
from hearts_client.net.known_servers import (
    Peer,
    check_password_may_go,
    note_password,
    recognise,
    trust,
    wants_tls,
)
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import Info

ADAS, BOS = "a" * 32, "b" * 32
HERE, THERE, NAMED = Address("192.168.1.5"), Address("192.168.1.9"), Address("attic.example")


def info(server_id):
    return Info("Ada's game", server_id, (1,))


def why_not_password(peer, password):
    try:
        return check_password_may_go(peer, password)
    except Failure as failure:
        return str(failure)


def visit(peer, server_id="id", password=None):
    """Return the token that the server was given, if any. It issues one that names its key."""
    with recognise(peer, info(server_id)).identity("Cy") as token:
        given = token.value
        token.keep(given or f"from {peer.key[:1] or 'plain'}")
    if password:
        note_password(peer, password)
    return given


def as_0_2_0_kept(address, pin=None):
    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    folder = keys_folder() / digest(f"{address.host} {address.port}")
    for server_id in ("id", "bo"):
        PrivateFile(folder / f"{digest(server_id)}-{digest('cy')}-1.token").keep(f"old for {server_id}")
    if pin:
        PrivateFile(folder / "certificate.pin").keep(pin)


def test_a_token_follows_the_key_to_a_new_address():
    assert (visit(Peer(HERE, ADAS)), visit(Peer(THERE, ADAS)), visit(Peer(NAMED, ADAS))) == (
        None,
        "from a",
        "from a",
    )


def test_another_laptop_at_the_same_address_gets_no_token_and_raises_no_alarm():
    visits = [visit(Peer(HERE, key), server_id) for key, server_id in [(ADAS, "id"), (BOS, "bo")] * 2]
    assert visits == [None, None, "from a", "from b"]


@pytest.mark.parametrize(
    ("first", "then", "server_id"),
    [
        (Peer(NAMED, ADAS), Peer(NAMED, BOS), "another"),
        (Peer(NAMED, ADAS, vouched=True), Peer(NAMED, BOS), "another"),
        (Peer(HERE, ADAS), Peer(THERE, BOS), "id"),
        (Peer(HERE, ADAS), Peer(Address(HERE.host, key=BOS), BOS), "id"),
        (Peer(HERE, ADAS), Peer(NAMED, BOS, vouched=True), "id"),
    ],
    ids=["a name", "no longer vouched for", "a known id", "invited by an impostor", "vouched for elsewhere"],
)
def test_a_changed_key_stops_the_visit_until_it_is_trusted(first, then, server_id):
    visit(first)
    for _ in range(2):
        with pytest.raises(Failure, match=f"hearts trust hearts://{then.address.host}/{BOS}"):
            visit(then, server_id)
    assert len(trust(then, info(server_id)).files()) == (server_id == "id")
    assert visit(then, server_id) == ("from a" if server_id == "id" else None)


def test_a_new_key_that_is_trusted_by_number_is_trusted_by_name_too():
    visit(Peer(NAMED, ADAS))
    trust(Peer(HERE, BOS), info("id"))
    assert visit(Peer(NAMED, BOS)) == "from a"


def test_an_invitation_settles_which_key_a_name_has():
    visit(Peer(NAMED, ADAS))
    assert visit(Peer(Address(NAMED.host, key=BOS), BOS), "bo") is None
    assert visit(Peer(NAMED, BOS), "bo") == "from b"


def test_a_server_may_go_on_to_an_authoritys_certificates_and_renew_them():
    peers = Peer(NAMED, ADAS), Peer(NAMED, BOS, vouched=True), Peer(NAMED, "c" * 32, vouched=True)
    for peer, token in zip(peers, (None, "from a", "from a"), strict=True):
        assert (visit(peer), why_not_password(peer, "sesame")) == (token, None)
        note_password(peer, "sesame")


def test_a_key_that_is_vouched_for_by_one_name_is_the_same_server_by_any_other():
    visit(Peer(NAMED, ADAS, vouched=True), password="sesame")
    for peer in (Peer(HERE, ADAS), Peer(Address("www.attic.example"), ADAS, vouched=True)):
        assert (visit(peer), why_not_password(peer, "sesame")) == ("from a", None)


def test_a_token_that_came_by_tls_is_never_sent_without():
    visit(Peer(HERE, ADAS))
    assert visit(Peer(Address(HERE.host, scheme="tcp"))) is None
    assert visit(Peer(HERE, ADAS)) == "from a"


def test_a_password_goes_only_to_the_key_that_had_it_or_to_one_that_was_checked():
    visit(Peer(HERE, ADAS), password="sesame")
    other, invited = Peer(THERE, BOS), Peer(Address(THERE.host, key=BOS, secret="sesame"), BOS)
    assert "Ada's game that you first met at 192.168.1.5" in why_not_password(other, "sesame")
    allowed = (Peer(THERE, ADAS), "sesame"), (Peer(HERE, BOS), "his own"), (invited, "sesame")
    assert [why_not_password(*each) for each in allowed] == [None] * 3
    trust(other, info("bo"))
    assert why_not_password(other, "sesame") is None
    note_password(other, "his own")
    assert why_not_password(other, "sesame")
    assert why_not_password(Peer(NAMED, "c" * 32, vouched=True), "sesame")
    assert not any(b"sesame" in file.read_bytes() for file in keys_folder().rglob("*") if file.is_file())


def test_the_tokens_of_0_2_0_go_each_to_its_own_server_and_then_follow_it():
    as_0_2_0_kept(HERE)
    assert (visit(Peer(HERE, ADAS)), visit(Peer(HERE, BOS), "bo")) == ("old for id", "old for bo")
    assert (visit(Peer(THERE, ADAS)), visit(Peer(HERE))) == ("old for id", None)


@pytest.mark.parametrize("address", [HERE, NAMED])
def test_a_pin_of_0_2_0_keeps_its_tokens_and_passwords_from_any_other_key(address):
    as_0_2_0_kept(address, pin=ADAS + "0" * 32)
    with pytest.raises(Failure, match="hearts trust"):
        visit(Peer(address, BOS))
    assert why_not_password(Peer(address, BOS), "sesame")
    assert (visit(Peer(address)), visit(Peer(address))) == (None, "from plain")
    assert (visit(Peer(address, ADAS)), why_not_password(Peer(address, ADAS), "sesame")) == (
        "old for id",
        None,
    )


def test_a_name_that_0_2_0_saw_vouched_for_keeps_its_tokens():
    as_0_2_0_kept(NAMED, pin="signed by an authority")
    assert visit(Peer(NAMED, ADAS, vouched=True)) == "old for id"


def test_only_this_machine_is_reached_without_tls_unasked():
    typed = "localhost", ":9", "tcp://attic", "tls://localhost", "attic", "10.0.0.1", f"hearts://:9/{ADAS}"
    assert [wants_tls(Address.parse(each)) for each in typed] == [False] * 3 + [True] * 4
    visit(Peer(Address("127.0.0.1", 9), ADAS))
    assert wants_tls(Address("localhost", 9))
