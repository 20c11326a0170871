"""Keeping the SSH gateway running. It is a process of its own, and to us an ordinary client."""

import json
import logging
import socket
import subprocess
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial

import trio
from attrs import asdict, evolve

from hearts_io.processes import pass_on_stderr
from hearts_io.system import APART, inherited, require, socket_for
from hearts_protocol.errors import Failure
from hearts_protocol.wire.admin import LINGERING, READY, GatewaySettings
from hearts_server.config.settings import Config, data_folder
from hearts_server.net.listener import LOOPBACK, listen, notice_dead_peers

_RESTART_SECONDS, _FAREWELL_SECONDS = 1, 3
_LINGER_SECONDS = 300

log = logging.getLogger(__name__)


class Gateway:
    """The gateway's process. We hold both of its ports, so they outlast a restart. The caller closes it."""

    def __init__(self, command: Sequence[str], config: Config, host: str, port: int) -> None:
        require("ssh", "--ssh")
        self._command = command
        self.listening = listen(host, port, "--ssh")
        notice_dead_peers(self.listening.setsockopt)
        # The gateway comes in here, whatever our own address and TLS.
        self.loopback_port: socket.socket = listen(LOOPBACK, 0)
        self._settings = GatewaySettings(
            listening="",
            server_port=self.loopback_port.getsockname()[1],
            folder=str(data_folder(config) / "ssh"),
            sessions=config.ssh_sessions,
            connections_per_address=config.connections_per_address,
            connections_per_minute=config.connections_per_minute,
            handshake_seconds=config.handshake_seconds,
            # A service manager kills whatever a dedicated server leaves behind.
            linger_seconds=_LINGER_SECONDS if config.host_table else 0,
        )

    def close(self) -> None:
        self.listening.close()
        self.loopback_port.close()

    async def run(self) -> None:
        """Run the gateway until cancelled, restarting it if it ends.

        Raises `Failure` if it cannot start at all.
        """
        if trouble := await self._run_once():
            raise Failure(trouble)
        while True:
            log.warning("the SSH gateway has ended, and will be restarted")
            await trio.sleep(_RESTART_SECONDS)
            try:
                trouble = await self._run_once()
            # The system may be out of memory, say. The games go on.
            except (OSError, trio.BrokenResourceError) as error:
                trouble = repr(error)
            if trouble:
                log.error("the SSH gateway cannot start: %s", trouble)

    async def _run_once(self) -> str:
        """Run the gateway's process until it ends. Return why it did not start, if it did not."""
        pipe = subprocess.PIPE
        process = await trio.lowlevel.open_process(
            self._command, stdin=pipe, stdout=pipe, stderr=pipe, **APART, **inherited(self.listening)
        )
        assert process.stdio
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(pass_on_stderr, process, partial(log.info, "ssh: %s"))
                # It names its own process, since in a Windows venv the one that we started is a launcher.
                if (answer := await process.stdio.receive_some()).strip().isdigit():
                    settings = evolve(self._settings, listening=socket_for(int(answer), self.listening))
                    # We use json here because orjson refuses a folder whose name is not UTF-8.
                    await process.stdio.send_all(json.dumps(asdict(settings)).encode() + b"\n")
                    answer = await process.stdio.receive_some()
        finally:
            # The end of its input is its cue to stop, which it gets even if we are killed.
            with trio.move_on_after(_FAREWELL_SECONDS, shield=True) as farewell:
                await process.stdio.send_eof()
                if await process.stdio.receive_some() != LINGERING:
                    await process.wait()
            if farewell.cancelled_caught:
                process.kill()
        if answer == READY:
            return ""
        return answer.decode(errors="replace").strip() or "The SSH gateway could not start. The log says why."


def open_gateway(command: Sequence[str], config: Config, host: str) -> AbstractContextManager[Gateway | None]:
    """Return a context manager that gives a `Gateway`, or None if the config asks for none."""
    return nullcontext() if config.ssh is None else closing(Gateway(command, config, host, config.ssh))
