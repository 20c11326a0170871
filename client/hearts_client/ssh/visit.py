"""One person's visit: who they are, the questions at the door, and then the same client as anywhere else.

A player with a key has a token that is derived from the key. A guest, who has no key, is given a short code
to come back with, and their token is derived from that and their name. So the gateway keeps no list of
guests, and a guess at a code is a guess at one name's, however many guests the server has had.
"""

import base64
import hashlib
import logging
import re
import secrets
import time
from functools import partial

from attrs import evolve
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input.typeahead import clear_typeahead

from hearts_client.net.connection import Disconnected
from hearts_client.net.reconnection import stay
from hearts_client.net.route import Route, SeatRequest
from hearts_client.session.preferences import Preferences, name_for
from hearts_client.session.session import Session
from hearts_client.session.shell import Shell
from hearts_client.ssh.login import Login
from hearts_client.ssh.storage import ServerFinder, Storage
from hearts_client.ssh.terminal import BURST, SshTerminal
from hearts_client.tui.app import FullScreen
from hearts_client.tui.window import GameWindow
from hearts_protocol.errors import Code, Failure, Refusal, first_of
from hearts_protocol.text import CODE_LETTERS, bare_code, printable
from hearts_protocol.wire.commands import VERSIONS, Guest, Hello, Secret
from hearts_protocol.wire.messages import Welcome

_CODE_LENGTH = 8  # That makes 36 bits.
_MOST_PASSWORDS = 3
_MOST_CODES = 5

log = logging.getLogger(__name__)


def split_login(login: str) -> tuple[str, str]:
    """Return the name and the code in `NAME+CODE`. The code is empty if there is none."""
    name, plus, code = login.rpartition("+")
    return (name, bare_code(code)) if plus and bare_code(code) else (login, "")


def guest_proof(name: str, code: str) -> bytes:
    """Return what a guest's token is derived from. No SSH public key begins as this does.

    The name's case does not count, nor does the number that the server gives to a namesake.
    """
    stem = re.sub(r" [0-9]+$", "", name)
    return f"guest {code} {stem.casefold()}".encode()


class Visit:
    def __init__(
        self, finder: ServerFinder, linger_seconds: int, storage: Storage, login: Login, terminal: SshTerminal
    ) -> None:
        self._finder = finder
        self._linger_seconds = linger_seconds
        self._storage = storage
        self._login = login
        self._terminal = terminal
        login_name, self._code = split_login(login.name)
        self._name = name_for(login_name)
        self._password: Secret | None = None
        self._guest: Guest | None = None  # This is None for a player who has come with a key.
        self._was_welcomed = False

    async def run(self) -> None:
        """See the visit through, and close its terminal. Whatever goes wrong ends this visit alone."""
        terminal = self._terminal
        complaint = "The server has stopped."
        if self._login.key:
            complaint += " Once it is back, the same command resumes your game."
        may_come_back = True
        try:
            with terminal.connected, create_app_session(terminal.keyboard, terminal.screen):
                await self._get_in()
                complaint = ""
        except* Failure as failures:
            failure = first_of(failures)
            may_come_back = failure.code not in (Code.BANNED, Code.KICKED)
            # The text of a lost connection names our loopback port, which would mean nothing to the player.
            is_lost = isinstance(failure, Disconnected) and not failure.code
            if not is_lost and failure.code != Code.SERVER_STOPPING:
                complaint = printable(str(failure))
        except* Exception:
            log.exception("fault in the visit from %s", self._login.address)
            complaint = "Something went wrong here. The fault is in the server's log."
        finally:
            clear_typeahead(terminal.keyboard)
            if complaint and may_come_back and self._was_welcomed and self._guest:
                terminal.say(complaint)
                complaint = self._way_back
            terminal.close(complaint)

    async def _get_in(self) -> None:
        """Play, after asking for the server's password and a guest's code if either is needed."""
        self._come_with(self._code, otherwise="new")
        passwords = 0
        codes = 0
        while True:
            try:
                return await self._play()
            except* Refusal as refusals:
                refusal = first_of(refusals)
            if self._was_welcomed:
                raise refusal
            if refusal.code == Code.BAD_PASSWORD and passwords < _MOST_PASSWORDS:
                prompt = ("That was not it. " if passwords else "") + "The server's password: "
                self._password = Secret(await self._terminal.ask(prompt, echo=False))
                passwords += 1
            elif self._guest and refusal.code in (Code.NAME_TAKEN, Code.BAD_TOKEN, Code.LIMIT_REACHED):
                await self._ask_for_code(refusal, is_too_late=codes == _MOST_CODES)
                codes += 1
            else:
                raise refusal

    async def _ask_for_code(self, refusal: Refusal, is_too_late: bool) -> None:
        why = refusal.message
        if refusal.code == Code.BAD_TOKEN:
            why = f"That is not the code of any {self._name} here."
        if is_too_late:
            raise Failure(why)
        request = "Type it again"
        if refusal.code == Code.NAME_TAKEN:
            request = "If that is you, type your code, which was at the bottom right of your screen"
        self._terminal.say(f"{why} {request}; or press Enter to come in as someone else.")
        self._come_with(bare_code(await self._terminal.ask("Code: ", echo=True)), otherwise="namesake")

    def _come_with(self, code: str, otherwise: Guest) -> None:
        """Be the guest who has this code. With no code, be the key's player, or else a new guest."""
        if code:
            self._guest = "returning"
            self._code = code
        elif self._login.key:
            self._guest = None
        else:
            self._guest = otherwise
            self._code = "".join(secrets.choice(CODE_LETTERS) for _ in range(_CODE_LENGTH))

    @property
    def _shown_code(self) -> str:
        return f"{self._code[:4]}-{self._code[4:]}"

    @property
    def _way_back(self) -> str:
        code = self._shown_code
        return f"Your code is {code}. To come back, run the same command, or log in as {self._name}+{code}."

    def _hello(self, key: bytes | None, preferences: Preferences) -> Hello:
        name = preferences.name.strip() or self._name
        hello = Hello(VERSIONS, name, password=self._password, on_behalf_of=self._login.address)
        if key:
            return evolve(hello, token=self._storage.token(key), device=_label(key))
        return evolve(hello, token=self._storage.token(guest_proof(name, self._code)), guest=self._guest)

    async def _play(self) -> None:
        terminal = self._terminal
        key = None if self._guest else self._login.key
        preferences = self._storage.preferences(key)
        preferences.encoding = "utf-8" if terminal.has_utf_8 else "ascii"
        hello = self._hello(key, preferences)
        route = Route(self._finder, hello, own=True, uses_keyring=False, patience=self._linger_seconds)
        session = Session(SeatRequest(), preferences, time.monotonic)
        code = self._shown_code if self._guest else ""
        about_the_code = code and f"You are a guest. If you drop, the code {code} brings you back."
        window = GameWindow(session, may_go_plain=False, tag=code, about_the_tag=about_the_code)
        display = FullScreen(window, terminal.keyboard, terminal.screen, shared=True)

        def flooded() -> None:
            session.notices.tell(f"That was over {BURST:,} characters at once, so it was ignored.")
            session.changed()

        def arrived(_: Welcome) -> None:
            self._was_welcomed = True
            if self._guest:
                terminal.say(self._way_back)

        if self._guest in ("new", "namesake"):
            session.notices.announce(f"{about_the_code} It stays in the corner.")
        terminal.resized = display.app.invalidate
        terminal.keyboard.flooded = flooded
        await Shell(session, display).visit(partial(stay, route), arrived)


def _label(key: bytes) -> str:
    """Name a device after the start of the fingerprint that `ssh-keygen -l` prints for its key."""
    return f"SSH key SHA256:{base64.b64encode(hashlib.sha256(key).digest()).decode()[:10]}"
