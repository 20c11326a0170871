"""The real full-screen client against the real core: key and mouse bytes in, a pyte screen out."""

import asyncio
import math
from functools import partial

import pyte
from attrs import evolve
from prompt_toolkit.application.current import set_app
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from hearts_client.net.route import SeatRequest
from hearts_client.session.practice import PracticeState
from hearts_client.session.preferences import Preferences
from hearts_client.session.session import Session
from hearts_client.tui.app import FullScreen
from hearts_client.tui.key_reader import KeyReader
from hearts_client.tui.window import GameWindow
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.wire.commands import Create
from tests.support.driver import Driver
from tests.support.venue import Venue

ENTER, ESC, LEFT, RIGHT, UP, DOWN = "\r", "\x1b", "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"
TAB = "\t"


class Glass:
    """A stand-in for standard output."""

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


class Terminal(Driver):
    def __init__(
        self,
        venue,
        seating,
        name="Ada",
        solo=False,
        away=None,
        notebook=None,
        keep=None,
        practice=None,
        size=(80, 24),
        depth=ColorDepth.DEPTH_8_BIT,
        **preferences,
    ):
        super().__init__(venue)
        self.glass = Glass(*size)
        practice = practice or PracticeState(is_offered=solo)
        session = Session(
            seating,
            Preferences(**preferences),
            self.clock,
            solo=solo,
            keep=keep,
            notebook=notebook,
            practice=practice,
        )
        screen = self.glass.screen
        output = Vt100_Output(
            self.glass, lambda: Size(screen.lines, screen.columns), "xterm", depth, enable_cpr=False
        )
        display = FullScreen(GameWindow(session, away), DummyInput(), output)
        self.app = display.app
        self._reader = KeyReader(self.app.key_processor.feed)
        self.start(session, display, name)

    @property
    def window(self):
        """The window that is on show, which may be a practice hand's."""
        self.hear()
        return self.display._window

    def _in_app(self, work):
        async def with_a_loop():
            with set_app(self.app):
                work()

        asyncio.run(with_a_loop())

    def type(self, *keys, unawares=False):
        """Type each of these in a burst. Unless we are `unawares`, we first look at the screen."""

        def feed(key):
            self._reader.feed(key)
            self._reader.flush()
            self.app.key_processor.process_keys()

        for key in keys:
            self.settle()
            if not unawares:
                self.advance_to(self.window.calm_at)
                self.settle()
            self._in_app(partial(feed, key))
        self.settle()

    def choose(self, *searches):
        """Open the menu, and take the first item that each search finds."""
        self.type("g")
        for search in searches:
            self.type(search, ENTER)

    def click(self, text):
        x, y = self.find(text)
        self.type(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def resize(self, width, height):
        self.glass.screen.resize(height, width)

    def wait(self, seconds):
        self.advance_to(self.now + seconds)
        self.venue.wait(seconds)
        self.settle()

    def wait_until(self, done):
        self.settle()
        while not done():
            due = self.window.session.next_tick
            assert due < math.inf, f"Nothing more will happen:\n{self.text}"
            self.advance_to(due)
            self.settle()

    def catch_up(self):
        self.wait_until(lambda: self.window.session.next_tick == math.inf)

    def answer(self):
        """Take the first options of the next prompt, by arrows and Enter."""
        self.catch_up()
        picker = self.picker
        self.type(*[RIGHT, ENTER] * picker.prompt.count, *[ENTER] * picker.marks)

    def play_until(self, done):
        while not done():
            if self.picker:
                self.answer()
            elif self.window.session.next_tick == math.inf:
                assert "next hand" in self.text
                self.type(ENTER)
            else:
                self.wait(max(0, self.window.session.next_tick - self.now))

    @property
    def view(self):
        return self.table.view

    @property
    def table(self):
        return self.window.session.table

    @property
    def picker(self):
        return self.table.picker

    @property
    def screen(self):
        self.hear()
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
    """Seat a player at a practice hand as the shell does, but with no expert's score to wait for."""
    wanted = SeatRequest(create=evolve(hand.request, bots=("casual",) * len(hand.bots)))
    return Terminal(
        Venue(), wanted, solo=True, practice=PracticeState(True, hand, may_go_back=True), **terminal
    )


def visitor(venue, name="Ada", table=None, watch=False, **terminal):
    return Terminal(venue, SeatRequest(table, watch=watch), name, **terminal)
