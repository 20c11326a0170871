"""One stay at one table, seated or watching: what is on show, and what there is to decide."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from hearts_client.coach.dangers import blunder_warning
from hearts_client.net.requests import Requests
from hearts_client.reasoning.situation import Situation
from hearts_client.session.choices import Chooser, Picker
from hearts_client.session.notices import Log, Notices
from hearts_client.session.pacing import Frame, FrameKind, Pacer, is_an_undo, is_our_return
from hearts_client.session.preferences import SPEEDS, Preferences
from hearts_client.text import players
from hearts_client.text.wording import narrate
from hearts_protocol.errors import Code, Failure
from hearts_protocol.game import events
from hearts_protocol.game.cards import Card
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Kind, Phase
from hearts_protocol.game.view import Occupant, View
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Error, Prompt, Setup, Tally, Update
from hearts_protocol.wire.players import Profile

_LOW_SECONDS = 15  # A clock is low from here, or from half of a short one.
_COMINGS_AND_GOINGS = events.Seated | events.Unseated | events.Dropped | events.Returned | events.StoodIn


class BlunderWarning(Failure):
    """A move has been held back until the player says that they mean it."""

    def __init__(self, warning: str, go_ahead: Callable[[], None]) -> None:
        super().__init__(f"{warning} Play it anyway?")
        self.go_ahead = go_ahead


class TableSession(Chooser):
    """The client's state at one table.

    Updates are shown at a pace that people can follow, so `frame` may lag behind `latest`.
    """

    def __init__(
        self,
        first: Update,
        preferences: Preferences,
        requests: Requests,
        notices: Notices,
        log: Log,
        now: float,
    ) -> None:
        super().__init__(preferences)
        self._requests = requests
        self._notices = notices
        self._log = log
        self._chance = Random()
        self._pacer = Pacer()
        self._now = now
        self._answered: int | None = None  # This is the id of the last prompt that we answered.
        self._rung_for: int | None = None
        self._autoplay_at = math.inf
        self._rating_news: dict[int, str] = {}  # The keys are the numbers of finished games.
        self.standings: tuple[Tally, ...] = ()  # Updates have these only between games, so they are kept.
        self.hear(first, now)
        self._show_next(now)

    @property
    def view(self) -> View:
        return self.frame.update.view

    @property
    def setup(self) -> Setup:
        return self.latest.setup

    @property
    def key(self) -> str:
        """The name or code by which commands reach this table."""
        return self.setup.code or self.latest.table

    @property
    def me(self) -> Occupant | None:
        """Our seat's occupant, or None if we are watching."""
        view = self.latest.view
        return None if view.seat is None else view.players[view.seat]

    @property
    def others(self) -> list[Occupant]:
        """The other people and outside bots who have seats."""
        view = self.latest.view
        return [each for each in view.players if each and each.kind != "house" and each is not self.me]

    @property
    def alone(self) -> bool:
        """Whether we have a seat, and only house bots are waiting on it."""
        has_heirs = any(each and each.heir for each in self.latest.view.players)
        return self.me is not None and not (self.others or self.setup.queue or has_heirs)

    @property
    def in_play(self) -> bool:
        return self.latest.view.phase not in (Phase.WAITING, Phase.OVER)

    @property
    def in_a_game(self) -> bool:
        return self.in_play and self.me is not None

    @property
    def has_moved(self) -> bool:
        """Whether we have passed or played in the hand that is being played."""
        view = self.latest.view
        seats = {seat for trick in view.tricks for seat, _ in trick.plays(view.rules.players)}
        return self.in_play and (bool(view.passed) or view.seat in seats)

    @property
    def can_wait(self) -> bool:
        """Whether nothing is lost if we look away."""
        return not self.in_a_game or (self.alone and not self.setup.clock and not self.setup.organised)

    @property
    def at_the_end(self) -> bool:
        """Whether the game's final standing is on show."""
        return bool(self.view.winners) and self.frame.kind is FrameKind.PLAY

    @property
    def rating_news(self) -> str:
        """What the finished game on show has done to our rating, once the server has said."""
        return self._rating_news.get(self.frame.update.setup.game, "")

    @property
    def seconds_left(self) -> int | None:
        """The time on our turn clock, while there is a prompt on offer."""
        return None if self.picker is None or self._deadline is None else self._seconds_until(self._deadline)

    @property
    def low_clocks(self) -> dict[int, int]:
        """The seconds that are left, by seat, on those of the others' clocks that are running low."""
        left = {seat: self._seconds_until(deadline) for seat, deadline in self._others_deadlines.items()}
        return {seat: seconds for seat, seconds in left.items() if seconds <= self._low_seconds}

    @property
    def next_tick(self) -> float:
        """When the next frame, automatic move, or second on a visible clock falls due."""
        # Each clock comes with the most seconds at which it is shown.
        clocks: list[tuple[float, float]] = [
            (each, self._low_seconds) for each in self._others_deadlines.values()
        ]
        if self.picker and self._deadline is not None:
            clocks.append((self._deadline, math.inf))
        counts = [end - min(left - 1, most) for end, most in clocks if (left := self._seconds_until(end))]
        return min(self._next_frame, self._autoplay_at, *counts)

    @property
    def _low_seconds(self) -> int:
        return min(_LOW_SECONDS, self.setup.clock // 2)

    def _seconds_until(self, deadline: float) -> int:
        return max(0, math.ceil(deadline - self._now - 1e-6))

    @property
    def _next_frame(self) -> float:
        return self._pacer.due(SPEEDS[self._preferences.speed], patient=self.alone and not self.setup.clock)

    def hear(self, update: Update, now: float) -> None:
        self.latest = update
        self.standings = update.setup.standings or self.standings
        left = update.prompt.time_left_ms if update.prompt else None
        self._deadline = None if left is None else now + left / 1000
        self._others_deadlines = {
            seat: now + each / 1000
            for seat, each in enumerate(update.clocks)
            if each is not None and seat != update.view.seat
        }
        self._pacer.add(update)
        is_over = any(isinstance(event, events.GameOver) for event in update.events)
        if is_over and update.setup.rated and self.me:
            self._requests.ask(commands.Profile(), Profile, partial(self._note_rating, update.setup.game))

    def _note_rating(self, game: int, profile: Profile) -> None:
        if profile.trend and profile.trend[-1].game == game:
            self._rating_news = {game: players.after_a_game(profile)}

    def tick(self, now: float) -> None:
        """Show whatever has become due, and make any automatic move."""
        self._now = now
        while self._next_frame <= now:
            self._show_next(now)
        self._offer_prompt(now)
        if self.picker and self._autoplay_at <= now:
            self._move(self.picker.prompt.id, self.picker.prompt.first_options)

    def skip(self) -> None:
        """Stop waiting on the frame that is shown."""
        self._pacer.skip()

    def skip_now(self, now: float) -> bool:
        """Show the next frame at once, and return whether there was one."""
        before = self.frame
        self.skip()
        self.tick(now)
        return self.frame is not before

    def take_bell(self) -> bool:
        """Return True once for each turn that deserves the bell. Against bots alone, a turn is no news."""
        if self.picker is None or self.picker.prompt.id == self._rung_for:
            return False
        self._rung_for = self.picker.prompt.id
        return self._preferences.bell and not self.picker.automatic and not self.alone

    def _show_next(self, now: float) -> None:
        self.frame: Frame = self._pacer.advance(now)
        update = self.frame.update
        if self.frame.is_first:
            # After an absence the events are many and old, and the view no longer fits them.
            for event in update.events[-1:] if is_our_return(update) else update.events:
                self._narrate(event, update.setup.organised)

    def _narrate(self, event: events.Event, organised: bool) -> None:
        if isinstance(event, events.HandScored):
            self._log.forget_notes()
        if sentence := narrate(event, self.view, organised):
            is_about_others = isinstance(event, _COMINGS_AND_GOINGS) and event.seat != self.view.seat
            is_routine = isinstance(event, events.Seated) and organised
            if (is_about_others and not is_routine) or isinstance(event, events.TimedOut):
                self._log.note(sentence)
            else:
                self._log.narrate(sentence)

    def _offer_prompt(self, now: float) -> None:
        """Offer a prompt once the table on show has caught up with it, for as long as it is still open."""
        prompt = self.frame.update.prompt if self.frame.kind is FrameKind.PLAY else None
        still_open = self.latest.prompt
        if not prompt or not still_open or prompt.id != still_open.id or prompt.id == self._answered:
            self._set_picker(None)
        elif self.picker is None or self.picker.prompt.id != prompt.id:
            pause = self._autoplay_pause(prompt)
            self._set_picker(
                Picker(prompt, automatic=pause is not None), now + (math.inf if pause is None else pause)
            )

    def _set_picker(self, picker: Picker | None, autoplay_at: float = math.inf) -> None:
        """Change the picker. Any reply to the player was about the turn before, so that is cleared."""
        if picker is not self.picker:
            self._notices.tell("")
        self.picker = picker
        self._autoplay_at = autoplay_at

    def _autoplay_pause(self, prompt: Prompt) -> float | None:
        """Return the seconds to wait before playing the first option, or None if the player must choose."""
        if prompt.kind != Kind.PLAY or is_an_undo(self.frame.update):  # It would make the same move again.
            return None
        view = self.view
        speed = SPEEDS[self._preferences.speed]
        # In company only what everyone can see counts, or sudden speed would show what is buried.
        buried = view.buried if self.alone else ()
        if self._preferences.autoplay_rest and is_settled(view.rules, view.tricks, buried):
            return 0.3 * speed
        if self._preferences.autoplay_forced and len(prompt.options) == 1:
            # In company it takes a thought's time at any speed, since a quick card betrays a singleton.
            return 0.6 * speed if self.alone else self._chance.triangular(0.8, 3.5, 1.5)
        return None

    @property
    def why_no_choice(self) -> str:
        if self.me and self.me.bot:
            return "A bot is playing for you until you are back."
        return "It is not your turn." if self.me else "You are watching."

    @property
    def position(self) -> Situation | None:
        """The position on show, while there are cards to choose."""
        if self.picker and self.picker.prompt.kind in (Kind.PASS, Kind.PLAY, Kind.BURY):
            return Situation(self.view, self.picker.prompt)
        return None

    def answer(self, *choice: str) -> None:
        """Make a move. Raises `BlunderWarning` at a blunder, if the player has asked to be warned."""
        assert self.picker
        go_ahead = partial(self._move, self.picker.prompt.id, choice)
        wants_warning = self._preferences.warn_of_blunders and self.setup.hints
        position = self.position if wants_warning and self.picker.prompt.kind == Kind.PLAY else None
        if position and (warning := blunder_warning(position, Card(choice[0]))):
            raise BlunderWarning(warning, go_ahead)
        go_ahead()

    def offer_again(self) -> None:
        """Offer the open prompt again, because our answer to it did not count."""
        self._answered = None
        self._offer_prompt(self._now)

    def _move(self, prompt: int, choice: tuple[str, ...]) -> None:
        if self.picker and self.picker.prompt.id == prompt:
            self._answered = prompt
            self._set_picker(None)
            self._requests.send(commands.Move(prompt, choice), self._move_refused)

    def _move_refused(self, error: Error) -> None:
        if error.code != Code.STALE_PROMPT:
            self.offer_again()
        self._notices.tell(error.message)
