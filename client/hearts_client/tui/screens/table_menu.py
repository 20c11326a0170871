"""Running the table: pausing, stepping away, and what its host can do. The keys work with no menu too."""

from collections.abc import Callable, Iterator
from functools import partial

from hearts_client.session import costs
from hearts_client.text import seating
from hearts_client.tui.screen import Action, Desk
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.forms import ChangeForm
from hearts_client.tui.screens.menu import WIDTH, Menu
from hearts_client.tui.screens.solo_menu import solo_choices
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command


def table_keys(desk: Desk) -> list[Action]:
    """For a screen: the menu's key in the footer, and those in the menu unlisted."""
    session = desk.session
    assert session.sitting
    setup = session.sitting.latest.setup
    notes = [
        f"The host is {setup.host}." if setup.host else "",
        "This game is rated, so nobody can end it or act for anyone else."
        if session.table_actions.rated
        else "",
        seating.queue(setup),
        *seating.evening(setup, WIDTH),
    ]
    title, label = ("Menu", "menu") if session.solo else ("This table", "table")
    menu = Menu(desk, title, lambda: list(_choices(desk)), [] if session.solo else notes)
    unlisted = (Action(each.key, "", each.act) for each in _choices(desk))
    return [Action("g", label, partial(desk.open, menu)), *unlisted]


def _choices(desk: Desk) -> Iterator[Action]:
    session, can = desk.session, desk.session.table_actions
    assert session.sitting
    update = session.sitting.latest

    def send(key: str, label: str, command: Command) -> Action:
        return Action(key, label, partial(session.send, command))

    paused = update.setup.paused_by is not None
    if can.may_undo:
        yield send("z", "Take back my last move", commands.Undo())
    if can.may_pause and paused:
        yield send("p", "Resume", commands.Resume())
    elif can.may_pause and not session.solo:
        yield send("p", "Pause the clocks and the bots", commands.Pause())
    if can.away:
        yield send("w", "I am back", commands.Back())
    elif can.seated and (can.in_play or not (can.organised or session.solo)):
        step_away: Callable[[], None] = partial(session.send, commands.Away())
        if risk := costs.of_stepping_away(update):
            step_away = partial(desk.open, Confirm(desk, "Step away", risk, step_away))
        yield Action("w", "Step away: a bot plays for me", step_away)
    elif can.may_queue:
        yield send("w", "Wait for a seat", commands.Queue(update.setup.code or update.table))
    if can.may_claim:
        claim: Callable[[], None] = partial(session.send, commands.Claim())
        if cost := can.cost_of_claiming:
            claim = partial(desk.open, Confirm(desk, "Claim", cost, claim))
        yield Action("x", "Claim the rest of the tricks", claim)
    if session.solo:
        yield from solo_choices(desk)
        return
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

    hand_over = about(
        "i", "Hand the table on to", {name: commands.HandOver(name) for name in can.other_names}
    )
    if not can.may_steer:
        yield from hand_over
        return
    yield from about(
        "f", "Have a bot make one move for", {name: commands.MoveFor(name) for name in can.awaited}
    )
    yield from about(
        "z", "Put a bot in the seat of", {p.name: commands.Away(p.name) for p in can.others if not p.bot}
    )
    benched = [each.name for each in can.others if each.bot and each.connected]
    yield from about("=", "Give their seat back to", {name: commands.Back(name) for name in benched})
    yield from about("-", "Remove from the table", {name: commands.Remove(name) for name in can.other_names})
    yield from hand_over
    if can.in_play:
        assert session.sitting
        ask = Confirm(
            desk, "End", costs.of_ending(session.sitting.latest), partial(session.send, commands.End())
        )
        yield Action("!", "End this game early…", partial(desk.open, ask))
