import pytest
import trio
import trio.testing

from hearts_client.net.connection import Connection, Disconnected
from hearts_client.net.keyring import Keyring
from hearts_client.net.known_servers import Peer
from hearts_protocol.wire.address import Address
from tests.support.systems import is_private

ATTIC = Address("attic")


async def test_a_silent_server_is_pinged_and_then_given_up_on(autojump_clock):
    ours, theirs = trio.testing.memory_stream_pair()
    with pytest.raises(Disconnected, match="was lost"):
        await Connection(ours, Peer(ATTIC)).receive()
    assert (trio.current_time(), await theirs.receive_some()) == (30, b'{"type":"ping","id":"ping"}\n')


def test_two_clients_get_two_identities_and_each_is_found_again():
    keyring = Keyring.own("id")
    with keyring.identity("Ada") as one, keyring.identity("Ada") as other:
        one.keep("first")
        other.keep("second")
    with keyring.identity("ada") as again:
        assert (again.value, is_private(again.file)) == ("first", True)
    assert (keyring.tokens(), Keyring.own("another").tokens()) == (["first", "second"], [])
