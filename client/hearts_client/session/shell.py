"""The Trio shell of a session: its connection and its clock."""

from collections.abc import Awaitable, Callable
from typing import Protocol

import trio

from hearts_client.connection import Connection, connect
from hearts_client.session.session import Session
from hearts_protocol.address import Address
from hearts_protocol.commands import Hello


class Display(Protocol):
    async def run(self) -> None:
        """Take the player's input until cancelled, then give the terminal back as it was."""

    def refresh(self) -> None: ...


async def visit(address: Address, hello: Hello, session: Session, display: Display) -> None:
    """Until the player quits. Raises `Disconnected` or `Refusal`, perhaps in a group, if the visit fails."""
    async with connect(address, hello) as (connection, welcome), trio.open_nursery() as nursery:
        session.hear(welcome)
        session.remember_server(address)
        nursery.start_soon(_listen, connection, session)
        nursery.start_soon(display.run)
        await _keep_up(session, connection.send, display)
        nursery.cancel_scope.cancel()


async def _listen(connection: Connection, session: Session) -> None:
    while True:
        session.hear(await connection.receive())
        session.changed()


async def _keep_up(session: Session, send: Callable[..., Awaitable[None]], display: Display) -> None:
    """Sleeps until something changes or falls due, so an idle client uses no processor time."""
    while True:
        changed = trio.Event()
        session.changed = changed.set
        session.tick()
        display.refresh()
        while session.outbox:
            await send(session.outbox.pop(0))
        if session.finished:
            return
        with trio.move_on_after(max(0, session.next_tick - session.clock())):
            await changed.wait()
