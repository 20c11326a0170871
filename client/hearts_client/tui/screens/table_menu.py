"""Running the table: pausing, stepping away, and what its host can do. The keys work with no menu too."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from hearts_client.text import wording
from hearts_client.text.columns import clip, pad
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.form import ChangeForm
from hearts_client.tui.widgets import draw_panel
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command

_WIDTH = 56


class Menu(Screen):
    def __init__(
        self, desk: Desk, title: str, choices: Callable[[], Sequence[Action]], notes: Sequence[str] = ()
    ) -> None:
        super().__init__(desk)
        self._title, self._choices, self._note = (
            title,
            choices,
            [clip(each, _WIDTH) for each in notes if each][:5],
        )

    def draw(self, canvas: Canvas, box: Box) -> None:
        choices = self._choices()
        inside = draw_panel(
            canvas, box, _WIDTH, len(choices) + len(self._note) + bool(self._note), self._title
        )
        for y, choice in enumerate(choices, inside.y):
            canvas.spans(
                inside.x, y, [("panel.accent", f"{choice.key}  "), ("panel", pad(choice.label, _WIDTH - 3))]
            )
            canvas.on_click(Box(inside.x, y, inside.width, 1), partial(self._choose, choice))
        for y, line in enumerate(self._note, inside.y + len(choices) + 1):
            canvas.text(inside.x, y, line, "panel.dim")

    def actions(self) -> list[Action]:
        own = [Action(each.key, "", partial(self._choose, each)) for each in self._choices()]
        return [*own, Action("g", "", self.desk.close), Action("escape", "close", self.desk.close)]

    def _choose(self, choice: Action) -> None:
        self.desk.close()
        choice.act()


def table_keys(desk: Desk) -> list[Action]:
    """For a screen: the menu's key in the footer, and those in the menu unlisted."""
    session = desk.session
    assert session.sitting
    setup = session.sitting.latest.setup
    notes = [
        f"The host is {setup.host}." if setup.host else "",
        wording.queue(setup),
        *wording.evening(setup, _WIDTH),
    ]
    menu = Menu(desk, "This table", lambda: list(_choices(desk)), [] if session.solo else notes)
    listed = Action("g", "" if session.solo else "table", partial(desk.open, menu))
    return [listed, *(Action(each.key, "", each.act) for each in _choices(desk))]


def _choices(desk: Desk) -> Iterator[Action]:
    session, can = desk.session, desk.session.table_actions
    assert session.sitting
    update = session.sitting.latest

    def send(key: str, label: str, command: Command) -> Action:
        return Action(key, label, partial(session.send, command))

    if can.may_pause:
        paused = update.setup.paused_by is not None
        yield (
            send("p", "Resume", commands.Resume())
            if paused
            else send("p", "Pause the clocks and the bots", commands.Pause())
        )
    if can.away:
        yield send("w", "I am back", commands.Back())
    elif can.seated and (can.in_play or not can.organised):
        yield send("w", "Step away: a bot plays for me", commands.Away())
    elif can.may_queue:
        yield send("w", "Wait for a seat", commands.Queue(update.setup.code or update.table))
    if can.may_claim:
        yield send("x", "Claim the rest of the tricks", commands.Claim())
    if can.may_start:
        yield Action("e", "Change the rules, bots or clock", lambda: desk.open(ChangeForm(desk)))
    if can.may_rotate:
        coming = update.setup.queue[0]
        yield send("x", f"{coming} comes in for the loser", commands.Rotate("loser"))
        yield send("y", f"{coming} comes in for whoever has played longest", commands.Rotate("turn"))
    if can.may_grow:
        yield send("+", f"Grow to {update.view.rules.players + 1} seats", can.grown())
    if can.is_host:
        yield from _hosts_choices(desk)


def _order(desk: Desk, command: Command) -> None:
    send = partial(desk.session.send, command)
    if isinstance(command, commands.Remove):
        desk.open(Confirm(desk, "Remove", f"{command.name} cannot come back until this game is over.", send))
    else:
        send()


def _hosts_choices(desk: Desk) -> Iterator[Action]:
    session, can = desk.session, desk.session.table_actions

    def about(key: str, label: str, people: dict[str, Command]) -> Iterator[Action]:
        """Always by way of a list of names, so that a stray key does nothing to anyone."""
        names = [
            Action(str(n), name, partial(_order, desk, each))
            for n, (name, each) in enumerate(people.items(), 1)
        ]
        if names:
            yield Action(key, f"{label}…", partial(desk.open, Menu(desk, label, lambda: names[:9])))

    yield from about(
        "f", "Have a bot make one move for", {name: commands.MoveFor(name) for name in can.awaited}
    )
    yield from about(
        "z", "Put a bot in the seat of", {p.name: commands.Away(p.name) for p in can.others if not p.bot}
    )
    benched = [each.name for each in can.others if each.bot and each.connected]
    yield from about("=", "Give their seat back to", {name: commands.Back(name) for name in benched})
    yield from about("-", "Remove from the table", {name: commands.Remove(name) for name in can.other_names})
    yield from about("i", "Hand the table on to", {name: commands.HandOver(name) for name in can.other_names})
    if can.in_play:
        ask = Confirm(desk, "End", wording.ENDING, partial(session.send, commands.End()))
        yield Action("!", "End this game early…", partial(desk.open, ask))
