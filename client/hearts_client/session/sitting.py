"""One stay at one table, seated or watching: what is on show, and what there is to decide."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from hearts_client.coach.dangers import blunder_warning
from hearts_client.reasoning.situation import Situation
from hearts_client.session.autoplay import autoplay_pause
from hearts_client.session.choosing import Choosing
from hearts_client.session.journal import Journal, Line
from hearts_client.session.pacing import Frame, Pacer, Stage, is_an_undo, is_our_return
from hearts_client.session.picking import Picker
from hearts_client.session.preferences import SPEEDS, Preferences
from hearts_client.text.narration import narrate
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.events import (
    Dropped,
    HandScored,
    Returned,
    Seated,
    StoodIn,
    TimedOut,
    Unseated,
)
from hearts_protocol.game.state import Kind, Phase
from hearts_protocol.game.view import View
from hearts_protocol.wire.commands import Command, Move
from hearts_protocol.wire.messages import Update

_COMINGS_AND_GOINGS = Seated | Unseated | Dropped | Returned | StoodIn


class Doubt(Failure):
    """A move has been held back, until the player says that they mean it."""

    def __init__(self, warning: str, go_ahead: Callable[[], None]) -> None:
        super().__init__(f"{warning} Play it anyway?")
        self.go_ahead = go_ahead


class Sitting(Choosing):
    def __init__(
        self,
        first: Update,
        preferences: Preferences,
        journal: Journal,
        send: Callable[[Command], None],
        now: float,
        chance: Random,
    ) -> None:
        super().__init__(preferences)
        self._journal = journal
        self._send = send
        self._chance = chance
        self._pacer = Pacer()
        self._now = now
        self._deadline: float | None = None
        self._answered: int | None = None
        self._autoplay_at = math.inf
        self.hear(first, now)
        self._show_next(now)

    @property
    def view(self) -> View:
        return self.frame.update.view

    @property
    def alone(self) -> bool:
        """Whether we have a seat, and only house bots are waiting on it."""
        view = self.latest.view
        others = [each for seat, each in enumerate(view.players) if each and seat != view.seat]
        return (
            view.seat is not None
            and not self.latest.setup.queue
            and all(each.kind == "house" and not each.heir for each in others)
        )

    @property
    def in_a_game(self) -> bool:
        view = self.latest.view
        return view.seat is not None and view.phase not in (Phase.WAITING, Phase.OVER)

    @property
    def can_wait(self) -> bool:
        """Whether nothing is lost if we look away."""
        setup = self.latest.setup
        return not self.in_a_game or (self.alone and not setup.clock and not setup.organised)

    @property
    def at_the_end(self) -> bool:
        return bool(self.view.winners) and self.frame.stage is Stage.PLAY

    @property
    def next_tick(self) -> float:
        left = self.seconds_left
        countdown = self._deadline - left + 1 if self._deadline and left else math.inf
        return min(self._next_frame, self._autoplay_at, countdown)

    @property
    def seconds_left(self) -> int | None:
        """On the turn clock, while there is a prompt on offer."""
        if self.picker is None or self._deadline is None:
            return None
        return max(0, math.ceil(self._deadline - self._now - 1e-6))

    @property
    def _next_frame(self) -> float:
        return self._pacer.due(
            SPEEDS[self._preferences.speed], patient=self.alone and not self.latest.setup.clock
        )

    def hear(self, update: Update, now: float) -> None:
        self.latest, left = update, update.prompt.time_left_ms if update.prompt else None
        self._deadline = None if left is None else now + left / 1000
        self._pacer.add(update)

    def tick(self, now: float) -> None:
        """Show whatever has become due."""
        self._now = now
        while self._next_frame <= now:
            self._show_next(now)
        self._offer_prompt(now)
        if self.picker and self._autoplay_at <= now:
            self._move(self.picker.prompt.id, self.picker.prompt.first_options)

    def skip(self) -> None:
        self._pacer.skip()

    def skip_now(self, now: float) -> bool:
        """Whether there was anything to skip to."""
        before = self.frame
        self.skip()
        self.tick(now)
        return self.frame is not before

    def _show_next(self, now: float) -> None:
        self.frame: Frame = self._pacer.advance(now)
        # After an absence the events are many and old, and the view no longer fits them.
        events = self.frame.update.events if self.frame.fresh else ()
        organised = self.frame.update.setup.organised
        for event in events[-1:] if is_our_return(self.frame.update) else events:
            if isinstance(event, HandScored):
                self._journal.forget_notes()
            sentence = narrate(event, self.view, organised)
            others = isinstance(event, _COMINGS_AND_GOINGS) and event.seat != self.view.seat
            others &= not (isinstance(event, Seated) and organised)
            if sentence and (others or isinstance(event, TimedOut)):
                self._journal.note(sentence)
            elif sentence:
                self._journal.write(Line(sentence))

    def _offer_prompt(self, now: float) -> None:
        """A prompt is offered once the table on show has caught up with it, and while it is still open."""
        prompt = self.frame.update.prompt if self.frame.stage is Stage.PLAY else None
        still_open = self.latest.prompt
        if not prompt or not still_open or prompt.id != still_open.id or prompt.id == self._answered:
            self.picker, self._autoplay_at = None, math.inf
        elif self.picker is None or self.picker.prompt.id != prompt.id:
            pause = autoplay_pause(self.view, prompt, self._preferences, self.alone, self._chance)
            pause = None if is_an_undo(self.frame.update) else pause  # It would make the same move again.
            self.picker = Picker(prompt, automatic=pause is not None)
            self._autoplay_at = math.inf if pause is None else now + pause

    @property
    def why_no_choice(self) -> str:
        me = None if self.view.seat is None else self.view.players[self.view.seat]
        if me and me.bot:
            return "A bot is playing for you until you are back."
        return "You are watching." if self.view.seat is None else "It is not your turn."

    @property
    def position(self) -> Situation | None:
        """While there are cards to choose."""
        choosing = self.picker and self.picker.prompt.kind in (Kind.PASS, Kind.PLAY, Kind.BURY)
        return Situation(self.view, self.picker.prompt) if self.picker and choosing else None

    def answer(self, *choice: str) -> None:
        """Raises `Doubt` at a blunder, if the player has asked to be warned."""
        assert self.picker
        go_ahead, position = partial(self._move, self.picker.prompt.id, choice), self.position
        asked = self._preferences.warn_of_blunders and self.latest.setup.hints
        playing = self.picker.prompt.kind == Kind.PLAY
        if asked and playing and position and (warning := blunder_warning(position, Card(choice[0]))):
            raise Doubt(warning, go_ahead)
        go_ahead()

    def _move(self, prompt: int, choice: tuple[str, ...]) -> None:
        if self.picker and self.picker.prompt.id == prompt:
            self._answered, self.picker, self._autoplay_at = prompt, None, math.inf
            self._send(Move(prompt, choice))

    def offer_again(self) -> None:
        """Our answer did not count."""
        self._answered = None
