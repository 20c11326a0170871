"""Practice hands. Each is played in a session and on a server of its own, while the real game waits."""

from collections.abc import Callable

from hearts_client.coach import lesson
from hearts_client.history.deals import Practice, code_of
from hearts_client.session.sitting import Sitting
from hearts_protocol.errors import Failure


class Practising:
    def __init__(self, now: Practice | None = None, may_go_back: bool = False) -> None:
        self.now, self.may_go_back = now, may_go_back
        self.offered = False  # The shell says whether it can.
        self.wanted: Practice | None = None
        self.for_good = False  # There is nothing to come back to after it.
        self.gone_back = False
        self.has_practised = False
        self.experts_score: int | None = None
        self.shared = ""  # the last code that was shown

    def ask(self, practice: Practice, sitting: Sitting | None) -> None:
        if not self.offered:
            raise Failure("Practice needs Hearts on your own machine.")
        if sitting and not sitting.can_wait:
            raise Failure("This game will not wait for you. Practise after it.")
        self.wanted, self.has_practised = practice, True

    @property
    def awaits_expert(self) -> bool:
        return bool(self.now and not self.now.guided) and self.experts_score is None

    def find_experts_score(self, chores: list[Callable[[], None]]) -> None:
        def play() -> None:
            from hearts_client.coach.review import experts_score

            assert self.now
            self.experts_score = experts_score(self.now)

        if self.awaits_expert:
            chores.append(play)

    def note(self, sitting: Sitting) -> lesson.LessonNote | None:
        guided = self.now and self.now.guided
        return lesson.note_on(position) if guided and (position := sitting.position) else None

    def share(self, practice: Practice) -> str:
        """What a friend types."""
        self.shared = f"hearts deal {code_of(practice)}"
        return self.shared

    def outcome(self, sitting: Sitting) -> list[str]:
        """For the end of the hand."""
        if not self.now:
            return []
        if self.now.guided:
            return list(lesson.CLOSING)
        scores = [f"You scored {sitting.view.sheet[-1].scores[0]}."]
        if self.now.first_time:
            name, score = self.now.first_time
            me = sitting.view.players[0]
            scores.append(f"The first time, {'you' if me and me.name == name else name} scored {score}.")
        expert = "is still playing it" if self.experts_score is None else f"scores {self.experts_score}"
        return [" ".join(scores), f"In your seat, expert {expert}."]
