"""One person's stay: the same client as anywhere else, on a terminal that is somewhere else."""

import base64
import hashlib
import logging
import time
from functools import partial

import trio
from attrs import evolve
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.keys import Keys

from hearts_client.net.dialing import Disconnected
from hearts_client.net.reconnecting import Route, stay
from hearts_client.net.seat_request import SeatRequest
from hearts_client.session.preferences import Preferences, name_for
from hearts_client.session.session import Session
from hearts_client.session.shell import Shell
from hearts_client.ssh.finding import ServerFinder
from hearts_client.ssh.keyboard import BURST
from hearts_client.ssh.login import Caller
from hearts_client.ssh.storage import Storage
from hearts_client.ssh.terminal import Terminal
from hearts_client.tui.app import FullScreen
from hearts_client.tui.window import GameWindow
from hearts_protocol.errors import Code, Failure, Refusal, first_of
from hearts_protocol.text import printable
from hearts_protocol.wire.commands import VERSIONS, Hello, Secret

_GUESSES, _TYPING_SECONDS = 3, 60

log = logging.getLogger(__name__)


async def visit(
    finder: ServerFinder, linger_seconds: int, storage: Storage, caller: Caller, terminal: Terminal
) -> None:
    """Whatever goes wrong ends this visit alone."""
    complaint = "The server has stopped."
    if caller.key:
        complaint += " Once it is back, the same command resumes your game."
    try:
        with terminal.connected, create_app_session(terminal.keyboard, terminal.screen):
            preferences = storage.preferences(caller.key)
            preferences.encoding = "utf-8" if terminal.has_utf_8 else "ascii"
            token = storage.token(caller.key) if caller.key else None
            name = preferences.name.strip() or name_for(caller.name)
            hello = Hello(VERSIONS, name, token=token, on_behalf_of=caller.address, device=_label(caller.key))
            route = Route(
                finder, hello, own=True, uses_keyring=False, one_way=not token, patience=linger_seconds
            )
            await _get_in(route, preferences, terminal)
            complaint = ""
    except* Failure as failures:
        failure = first_of(failures)
        lost = isinstance(failure, Disconnected) and not failure.code  # Its words name a port of our own.
        if not lost and failure.code != Code.SERVER_STOPPING:
            complaint = printable(str(failure))
    except* Exception:
        log.exception("fault in the visit from %s", caller.address)
        complaint = "Something went wrong here. The fault is in the server's log."
    finally:
        clear_typeahead(terminal.keyboard)
        terminal.close(complaint)


def _label(key: bytes | None) -> str:
    """The start of the fingerprint that `ssh-keygen -l` prints."""
    if key is None:
        return "SSH guest"
    return f"SSH key SHA256:{base64.b64encode(hashlib.sha256(key).digest()).decode()[:10]}"


async def _get_in(route: Route, preferences: Preferences, terminal: Terminal) -> None:
    for guesses in range(_GUESSES + 1):
        try:
            return await _play(route, preferences, terminal)
        except* Refusal as refusals:
            if first_of(refusals).code != Code.BAD_PASSWORD or guesses == _GUESSES:
                raise
        terminal.write(("That was not it. " if guesses else "") + "The server's password: ")
        route = evolve(route, hello=evolve(route.hello, password=Secret(await _typed_unseen(terminal))))
    return None


async def _typed_unseen(terminal: Terminal) -> str:
    text, typed = "", trio.Event()
    with trio.move_on_after(_TYPING_SECONDS), terminal.keyboard.attach(lambda: typed.set()):
        while True:
            await typed.wait()
            typed = trio.Event()
            for press in terminal.keyboard.read_keys():
                if press.key in (Keys.Enter, Keys.ControlJ):
                    terminal.write("\r\n")
                    return text
                if press.key in (Keys.ControlC, Keys.ControlD):
                    terminal.write("\r\n")
                    raise Failure("Goodbye.")
                if press.key is Keys.Backspace:
                    text = text[:-1]
                elif press.key is Keys.BracketedPaste or not isinstance(press.key, Keys):
                    text = (text + press.data)[:BURST]
    raise Failure("No password was given.")


async def _play(route: Route, preferences: Preferences, terminal: Terminal) -> None:
    session = Session(SeatRequest(), preferences, time.monotonic)
    if route.one_way:
        session.notices.tell("You are a guest: with no SSH key, a drop loses your seat.")
    display = FullScreen(
        GameWindow(session, may_go_plain=False), terminal.keyboard, terminal.screen, shared=True
    )

    def flooded() -> None:
        session.notices.tell(f"That was over {BURST:,} characters at once, so it was ignored.")
        session.changed()

    terminal.resized, terminal.keyboard.flooded = display.app.invalidate, flooded
    await Shell(session, display).visit(partial(stay, route))
