"""The real `--plain` client at a venue, with no terminal."""

from hearts_client.net.seat_request import SeatRequest
from hearts_client.plain.display import Plain
from hearts_client.session.preferences import Preferences
from hearts_client.session.session import Session
from hearts_protocol.wire.codec import decode_message, encode


class Teletype:
    def __init__(self, venue, name="Ada", scripted=False, **preferences):
        self.output = ""
        self.session = Session(SeatRequest(), Preferences(speed="instant", **preferences), lambda: 0)
        self.display = Plain(self.session, self._write, scripted)
        self.client = venue.connect()
        self.client.on_line = lambda line: self.session.hear(decode_message(line))
        self.client.say("hello", versions=[1], name=name)
        self.greeting = self.type()

    def _write(self, text):
        self.output += text

    def type(self, *lines):
        """Returns what has been printed since last time."""
        coaching = self.session.coaching
        self.display.take(lines)
        self.display.refresh()
        while self.session.outbox or (chores := coaching.hints_to_find or coaching.chores):
            if self.session.outbox:
                self.client.send_line(encode(self.session.outbox.pop(0)))
            else:
                chores.pop(0)()
            self.display.refresh()
        said, self.output = self.output, ""
        return said
