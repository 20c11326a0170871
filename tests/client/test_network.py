import pytest
import trio
import trio.testing

from hearts_client.net import keyring
from hearts_client.net.connection import Connection
from hearts_client.net.dialing import Disconnected
from hearts_protocol.wire.address import Address
from tests.support.systems import is_private

ATTIC = Address("attic")


async def test_a_silent_server_is_pinged_and_then_given_up_on(autojump_clock):
    ours, theirs = trio.testing.memory_stream_pair()
    with pytest.raises(Disconnected, match="was lost"):
        await Connection(ours, ATTIC).receive()
    assert (trio.current_time(), await theirs.receive_some()) == (30, b'{"type":"ping","id":"ping"}\n')


def test_two_clients_get_two_identities_and_each_is_found_again():
    with keyring.identity(ATTIC, "id", "Ada") as one, keyring.identity(ATTIC, "id", "Ada") as other:
        one.keep("first")
        other.keep("second")
    with keyring.identity(ATTIC, "id", "ada") as again:
        assert (again.value, is_private(again.file)) == ("first", True)
    assert keyring.tokens(ATTIC, "id") == ["first", "second"]


@pytest.mark.parametrize(("address", "server_id"), [(Address("cellar"), "id"), (ATTIC, "another")])
def test_a_token_goes_only_to_the_server_that_gave_it(address, server_id):
    with keyring.identity(ATTIC, "id", "Ada") as key:
        key.keep("secret")
    with keyring.identity(address, server_id, "Ada") as key:
        assert key.value is None
