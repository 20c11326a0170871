"""The real full-screen client against the real core: key and mouse bytes in, a pyte screen out.

Everything is synchronous and the clock is ours, so no test waits.
"""

import asyncio
import math

import pyte
from attrs import evolve
from prompt_toolkit.application.current import set_app
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from hearts_client.net.seat_request import SeatRequest
from hearts_client.session.practising import Practising
from hearts_client.session.preferences import Preferences
from hearts_client.session.session import Session
from hearts_client.tui.app import FullScreen
from hearts_client.tui.key_reader import KeyReader
from hearts_client.tui.window import GameWindow
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Create
from tests.support.venue import Venue

ENTER, ESC, LEFT, RIGHT, UP, DOWN = "\r", "\x1b", "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"


class Glass:
    """Stands for standard output."""

    encoding = "utf-8"

    def __init__(self, width, height):
        self.screen = pyte.Screen(width, height)
        self._stream = pyte.Stream(self.screen)
        self.written = ""

    def write(self, text):
        self.written += text
        self._stream.feed(text)

    def flush(self):
        pass


class Terminal:
    def __init__(
        self,
        venue,
        seating,
        name="Ada",
        solo=False,
        away=None,
        notebook=None,
        size=(80, 24),
        depth=ColorDepth.DEPTH_8_BIT,
        **preferences,
    ):
        self.venue, self.now = venue, 0.0
        self.glass = Glass(*size)
        self.session = Session(seating, Preferences(**preferences), lambda: self.now, solo, notebook=notebook)
        self.session.practising.offered = solo
        screen = self.glass.screen
        output = Vt100_Output(
            self.glass, lambda: Size(screen.lines, screen.columns), "xterm", depth, enable_cpr=False
        )
        self.window = GameWindow(self.session, away)
        self.display = FullScreen(self.window, DummyInput(), output)
        self.app = self.display.app
        self._reader = KeyReader(self.app.key_processor.feed)
        self._connect(name=name)

    def _connect(self, **hello):
        self.client = self.venue.connect()
        self.client.on_line = lambda line: self.session.hear(decode_message(line))
        self.client.say("hello", versions=[1], **hello)
        self._send()

    def reconnect(self):
        self._connect(token=self.client.token)

    def _send(self):
        self.session.tick()
        self.display.refresh()
        while self.session.outbox and not self.session.offline:
            self.client.send_line(encode(self.session.outbox.pop(0)))
        while chores := self.session.coaching.hints_to_find or self.session.coaching.chores:
            chores.pop(0)()

    def _in_app(self, work):
        async def with_a_loop():
            with set_app(self.app):
                work()

        asyncio.run(with_a_loop())

    def type(self, *keys, unawares=False):
        """There is a pause after each. Unless `unawares`, we have first taken in any new screen."""

        def feed():
            self._send()
            self.now = self.now if unawares else max(self.now, self.window.deaf_until)
            for key in keys:
                self._reader.feed(key)
                self._reader.flush()
                self.app.key_processor.process_keys()
                self._send()

        self._in_app(feed)

    def click(self, text):
        x, y = self.find(text)
        self.type(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def resize(self, width, height):
        self.glass.screen.resize(height, width)

    def wait(self, seconds):
        self.now += seconds
        self.venue.wait(seconds)
        self._send()

    def wait_until(self, done):
        while not done():
            assert self.session.next_tick < math.inf, f"Nothing more will happen:\n{self.text}"
            self.now = max(self.now, self.session.next_tick)
            self._send()

    def catch_up(self):
        self.wait_until(lambda: self.session.next_tick == math.inf)

    def answer(self):
        """Take the first options of the next prompt, by arrows and Enter."""
        self.catch_up()
        picker = self.picker
        self.type(*[RIGHT, ENTER] * picker.prompt.count, *[ENTER] * picker.marks)

    def play_until(self, done):
        while not done():
            if self.picker:
                self.answer()
            elif self.session.next_tick == math.inf:
                assert "next hand" in self.text
                self.type(ENTER)
            else:
                self.wait(max(0, self.session.next_tick - self.now))

    @property
    def view(self):
        return self.sitting.view

    @property
    def sitting(self):
        return self.session.sitting

    @property
    def picker(self):
        return self.sitting.picker

    @property
    def screen(self):
        self._in_app(lambda: self.app.renderer.render(self.app, self.app.layout))
        return self.glass.screen

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def find(self, text):
        """Where the text last appears."""
        for y, line in reversed(list(enumerate(self.screen.display))):
            if text in line:
                return line.index(text), y
        raise AssertionError(f"{text!r} is not on the screen:\n{self.text}")

    def cell(self, text, offset=0):
        x, y = self.find(text)
        return self.glass.screen.buffer[y][x + offset]


def solo(seed=0, rules=None, rated=None, dealer=shuffle_and_deal, **terminal):
    rules = rules or {}
    create = Create("kitchen", rules, ("casual",) * (rules.get("players", 4) - 1), rated=rated)
    return Terminal(Venue(seed, dealer=dealer), SeatRequest(create=create), solo=True, **terminal)


def practice(hand, **terminal):
    """As the shell seats it."""
    me = Terminal(
        Venue(),
        SeatRequest(create=evolve(hand.request, bots=("casual",) * len(hand.bots))),
        solo=True,
        **terminal,
    )
    me.session.practising = Practising(hand, may_go_back=True)
    return me


def visitor(venue, name="Ada", table=None, watch=False, **terminal):
    return Terminal(venue, SeatRequest(table, watch=watch), name, **terminal)
