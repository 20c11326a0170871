import pytest

from hearts_protocol.wire import commands
from hearts_protocol.wire.admin import ADMIN_COMMANDS
from hearts_protocol.wire.converter import tag
from hearts_server.dispatch import CommandTable, Role, handles
from tests.support.venue import Venue


def test_every_command_has_a_handler():
    assert set(Venue().hub.commands) == {*commands.COMMANDS, *ADMIN_COMMANDS}


def test_no_command_can_have_two():
    class Pinger:
        @handles(commands.Ping, who=Role.ANYONE)
        def ping(self, connection, command): ...

    with pytest.raises(RuntimeError, match="Ping has two handlers"):
        CommandTable(Pinger(), Pinger())


@pytest.mark.parametrize("command", ADMIN_COMMANDS, ids=tag)
def test_no_command_of_the_operators_is_obeyed_without_the_secret(command):
    venue = Venue()
    fields = dict.fromkeys(("name", "target", "text", "table", "new_name", "into"), "Ada") | {"number": 1}
    for client in (venue.enter(), venue.connect()):
        assert client.refused(tag(command), **fields)["code"] == "bad_password"
