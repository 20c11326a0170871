"""The gateway's process. A server starts it, and it takes new players until its standard input ends."""

import gc
import io
import json
import logging
import os
import socket
import sys
import time
from contextlib import suppress
from functools import partial

import asyncssh
import trio

from hearts_client.ssh.login import Login, LoginLimits
from hearts_client.ssh.storage import ServerFinder, Storage
from hearts_client.ssh.terminal import SshTerminal
from hearts_client.ssh.visit import Visit
from hearts_client.tui.trio_on_asyncio import await_on_host, run_as_guest
from hearts_io.signals import until_signalled
from hearts_io.system import claim_stdin, socket_from
from hearts_protocol.errors import Failure
from hearts_protocol.limits import Allowance
from hearts_protocol.wire.admin import LINGERING, READY, GatewaySettings

_BUFFER = 16 * 1024  # This is small because everyone else waits while one read is dealt with.


async def serve(settings: GatewaySettings, storage: Storage, orders: io.FileIO) -> None:
    # The coach thinks for one player at a time, since its thread takes time from all their screens.
    trio.to_thread.current_default_thread_limiter().total_tokens = 1
    listening = socket_from(settings.listening)
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER)
    finder = ServerFinder(settings, listening.getsockname()[1])
    async with trio.open_nursery() as visits:

        def seat(login: Login, terminal: SshTerminal) -> None:
            visits.start_soon(Visit(finder, settings.linger_seconds, storage, login, terminal).run)

        async def listen() -> asyncssh.SSHAcceptor:
            return await asyncssh.listen(
                sock=listening,
                server_factory=partial(Login, limits, seat),
                server_host_keys=[storage.host_key],
                config=None,
                login_timeout=settings.handshake_seconds,
                keepalive_interval=10,
                keepalive_count_max=2,
                compression_algs=["none"],
                gss_host=None,
                agent_forwarding=False,
                line_editor=False,
                errors="replace",
                window=_BUFFER,
                max_pktsize=_BUFFER,
            )

        limits = LoginLimits(settings)
        acceptor = await await_on_host(listen())
        os.write(sys.stdout.fileno(), READY)
        try:
            await trio.to_thread.run_sync(
                orders.read, 1, abandon_on_cancel=True, limiter=trio.CapacityLimiter(1)
            )
        finally:
            finder.server_has_gone()
        acceptor.close()
        if settings.linger_seconds and visits.child_tasks:
            with suppress(OSError):  # The server may have been killed.
                os.write(sys.stdout.fileno(), LINGERING)
        else:
            visits.cancel_scope.cancel()


def main() -> None:
    logging.basicConfig(format="%(message)s")
    complaints = Allowance.per_minute(time.monotonic, 10)  # Anyone can make prompt_toolkit complain.
    logging.root.handlers[0].addFilter(lambda _: complaints.take())
    # A full garbage collection holds up every screen, so make it rare and leave the libraries out of it.
    gc.freeze()
    gc.set_threshold(20_000, 5, 10)
    orders = claim_stdin()
    os.write(sys.stdout.fileno(), b"%d\n" % os.getpid())
    settings = GatewaySettings(**json.loads(orders.readline()))
    try:
        # A signal ends each visit in good order, which gives the guests their terminals back.
        run_as_guest(partial(until_signalled, partial(serve, settings, Storage(settings), orders)))
    except Failure as failure:
        print(failure)


if __name__ == "__main__":
    main()
