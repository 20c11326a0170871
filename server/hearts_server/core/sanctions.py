"""Bans and mutes. They expire by the store's age."""

from collections.abc import Iterator

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Clock
from hearts_protocol.text import duration
from hearts_server.store.moderation import ModerationRows, Sanction

BAN, MUTE = "ban", "mute"


class Sanctions:
    def __init__(self, rows: ModerationRows, clock: Clock) -> None:
        self._rows, self._clock = rows, clock
        self._all = {(each.kind, each.target): each for each in rows.sanctions()}

    def __iter__(self) -> Iterator[Sanction]:
        return iter([each for each in self._all.values() if self.seconds_left(each) != 0])

    def seconds_left(self, sanction: Sanction) -> float | None:
        return None if sanction.until is None else max(0, sanction.until - self._clock())

    def impose(self, kind: str, target: str, name: str, reason: str, seconds: int) -> Sanction:
        """For ever, if there are no `seconds`."""
        sanction = Sanction(kind, target, name, reason, self._clock() + seconds if seconds else None)
        self._put(sanction)
        return sanction

    def lift(self, sanction: Sanction) -> None:
        del self._all[sanction.kind, sanction.target]
        self._rows.drop_sanction(sanction)

    def pass_on(self, gone: str, kept: str, name: str) -> None:
        """To the player that another is merged into. Of two, the longer stays."""
        for kind in (BAN, MUTE):
            if old := self._all.get((kind, gone)):
                self.lift(old)
                own = self._all.get((kind, kept))
                if own is None or (own.until is not None and (old.until is None or old.until > own.until)):
                    self._put(old._replace(target=kept, name=name))

    def check(self, kind: str, target: str | None) -> None:
        if (sanction := self._all.get((kind, target or ""))) and self.seconds_left(sanction) != 0:
            raise self.refusal(sanction)

    def refusal(self, sanction: Sanction) -> Refusal:
        if sanction.kind == BAN:
            return Refusal(Code.BANNED, f"The operator has banned you from this server{self.terms(sanction)}")
        return Refusal(Code.NOT_ALLOWED, f"The operator has muted you{self.terms(sanction)}", "muted")

    def terms(self, sanction: Sanction) -> str:
        """The end of a sentence."""
        left, reason = self.seconds_left(sanction), sanction.reason.rstrip(".")
        return f"{'' if left is None else f' for {duration(left)}'}{f': {reason}' if reason else ''}."

    def sweep(self) -> None:
        for sanction in [each for each in self._all.values() if self.seconds_left(each) == 0]:
            self.lift(sanction)

    def _put(self, sanction: Sanction) -> None:
        self._all[sanction.kind, sanction.target] = sanction
        self._rows.save_sanction(sanction)
