"""Practice hands. Each is played in a session and on a server of its own, while the real game waits."""

from hearts_client.coach import lesson
from hearts_client.history.deals import Practice, code_of
from hearts_client.session.table import TableSession


class PracticeState:
    """The practice hand that a session is playing, if any, and the one that the player has asked for next."""

    def __init__(self, is_offered: bool, hand: Practice | None = None, may_go_back: bool = False) -> None:
        self.is_offered = is_offered  # It takes a server on this machine, so it is not offered over SSH.
        self.hand = hand
        self.may_go_back = may_go_back  # There is a game or a screen behind this hand.
        self.wanted: Practice | None = None
        self.has_practised = False
        self.has_gone_back = False
        self.experts_score: int | None = None
        self.shared = ""  # This is the last code that was shown, which is printed again on quitting.

    @property
    def awaits_expert(self) -> bool:
        """Whether the expert has yet to play this hand, for comparison."""
        return self.hand is not None and not self.hand.guided and self.experts_score is None

    def find_experts_score(self) -> None:
        """Have the expert play this hand. It is slow, so it is run as one of the coach's jobs."""
        from hearts_client.coach.review import experts_score

        assert self.hand
        self.experts_score = experts_score(self.hand)

    def lesson_note(self, table: TableSession) -> lesson.LessonNote | None:
        position = table.position if self.hand and self.hand.guided else None
        return lesson.note_on(position) if position else None

    def share(self, hand: Practice) -> str:
        """Return the command with which a friend can play this hand."""
        self.shared = f"hearts deal {code_of(hand)}"
        return self.shared

    def outcome(self, table: TableSession) -> list[str]:
        """Return what to say at the end of a practice hand."""
        if not self.hand:
            return []
        if self.hand.guided:
            return list(lesson.CLOSING)
        scores = [f"You scored {table.view.sheet[-1].scores[0]}."]
        if self.hand.first_time:
            name, score = self.hand.first_time
            who = "you" if table.me and table.me.name == name else name
            scores.append(f"The first time, {who} scored {score}.")
        expert = "is still playing it" if self.experts_score is None else f"scores {self.experts_score}"
        return [" ".join(scores), f"In your seat, expert {expert}."]
