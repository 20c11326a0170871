"""The real `--plain` client at a venue, with no terminal."""

from hearts_client.net.route import SeatRequest
from hearts_client.plain.display import Plain
from hearts_client.session.preferences import Preferences
from hearts_client.session.session import Session
from tests.support.driver import Driver


class Teletype(Driver):
    def __init__(self, venue, name="Ada", scripted=False, keep=None, **preferences):
        super().__init__(venue)
        self._output = ""
        session = Session(SeatRequest(), Preferences(speed="instant", **preferences), self.clock, keep=keep)
        self.start(session, Plain(session, self._write, scripted), name)
        self.greeting = self.type()

    def _write(self, text):
        self._output += text

    def type(self, *lines):
        """Type these lines, and return what has been printed since last time."""
        self.settle()
        self.display.take(lines)
        self.settle()
        said = self._output
        self._output = ""
        return said
