"""A table's terms, and who is at it or waiting for it, in words."""

from collections.abc import Sequence

from hearts_client.text.columns import as_lines, tabulate
from hearts_protocol.game.state import Phase
from hearts_protocol.game.view import View
from hearts_protocol.text import counted, listed
from hearts_protocol.wire.messages import Left, Listing, Setup, Tally, Update

_WHY_WE_LEFT = {
    "left": "",
    "deserted": "Everyone has left {}.",
    "idle": "The others at {} have played on without you.",
    "removed": "The host has removed you from {}.",
    "kicked": "The server's operator has sent you away from {}.",
    "closed": "The server's operator has closed {}.",
    "abandoned": "Nobody came back to {}, so it has closed.",
    "round_over": "",
    "tournament_over": "",
    "cancelled": "The tournament has been cancelled.",
    "withdrawn": "The organiser has withdrawn you.",
    "fault": "A fault in the server has closed {}.",
}


def rating(setup: Setup, why: bool = True) -> str:
    """Say whether the game is rated and, if `why` is wanted, why not."""
    if setup.rated or not setup.why_unrated:
        return "rated" if setup.rated else ""
    return f"unrated, as {setup.why_unrated}" if why else "unrated"


def clock(seconds: int) -> str:
    return f"{seconds} s a turn" if seconds else "no clock"


def listing_rules(listing: Listing) -> str:
    return ("rated · " if listing.rated else "") + listing.rules.summary()


def listing_state(listing: Listing) -> str:
    if listing.phase == Phase.WAITING:
        free = listing.players.count(None)
        return f"{counted(free, 'seat')} free" + f", {clock(listing.clock)}" if free else "about to start"
    attended = any(each and each.kind != "house" and each.connected for each in listing.players)
    going = "playing" if attended else "paused in"
    state = "game over" if listing.phase == Phase.OVER else f"{going} hand {listing.hand_number}"
    return state + (", a bot's seat on offer" if listing.open_seats else "")


def watching(update: Update, name: str) -> str:
    """Tell someone who has no seat when they will have one."""
    if name in (queue := update.setup.queue):
        heirs = [each.heir for each in update.view.players if each and each.heir]
        if update.setup.latecomers and queue.index(name) < _unclaimed_bots(update.view) and update.view.turn:
            return "You are watching, and have a bot's seat from the next deal."
        ahead = [*heirs, *queue[: queue.index(name)]]
        return (
            f"You are watching, and {f'have a seat after {listed(ahead)}' if ahead else 'next for a seat'}."
        )
    for occupant in update.view.players:
        if occupant and occupant.heir == name:
            last_hand = update.view.winners or update.view.hand_number == update.view.rules.hands
            later = "You have a seat in the next game."
            return later if last_hand else f"You take over from {occupant.name} at the next deal."
    return "You are watching."


def rematch_state(view: View, offer: str) -> str:
    """Say who would play again, and make the `offer` if the player has not answered."""
    people = {seat: each for seat, each in enumerate(view.players) if each and each.kind != "house"}
    keen = [each.name for each in people.values() if each.wants_rematch]
    if view.seat in people and not people[view.seat].wants_rematch:
        return f"{listed(keen)} would play again. {offer}" if keen else offer
    return f"Waiting for {listed(undecided(view))}." if keen else ""


def undecided(view: View) -> list[str]:
    """Return the names of those whom a rematch would wait for."""
    return [each.name for each in view.players if each and not (each.wants_rematch or each.bot)]


def evening(standings: Sequence[Tally], width: int = 80) -> list[str]:
    """Return the standings over one table's games, as a heading and a line for each player."""
    marks = [(each.wins, each.points / each.games) for each in standings]
    rows = [
        [1 + marks.index(mark), each.name, each.wins, each.games, each.points]
        for each, mark in zip(standings, marks, strict=True)
    ]
    return as_lines(tabulate([["", "So far", "wins", "games", "points"], *rows], 1, width)) if rows else []


def queue(setup: Setup) -> str:
    return f"Waiting for a seat: {listed(setup.queue)}." if setup.queue else ""


def waiting_to_start(update: Update) -> str:
    host = update.setup.host
    return f"Waiting for the game to start{f' ({host} can start it)' if host else ''}."


def awaits_a_seat(update: Update, name: str) -> bool:
    """Return whether this person is in the queue, or is to take over a bot's seat at the next deal."""
    return name in update.setup.queue or any(each and each.heir == name for each in update.view.players)


def may_claim_seat(update: Update, name: str) -> bool:
    """Return whether someone who is watching could take a house bot's seat."""
    return update.setup.latecomers and _unclaimed_bots(update.view) > 0 and not awaits_a_seat(update, name)


def _unclaimed_bots(view: View) -> int:
    """Count the house bots whose seats nobody is due to take over."""
    return sum(each.kind == "house" and not each.heir for each in view.players if each)


def why_we_left(left: Left) -> str:
    """Say why we are no longer at a table, unless the player must know already."""
    if left.reason not in _WHY_WE_LEFT:
        return f"The server closed {left.table}: {left.reason}."
    return _WHY_WE_LEFT[left.reason].format(left.table)
