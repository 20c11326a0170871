"""What a player can do about the game in front of them."""

from hearts_client.actions.action import action
from hearts_client.actions.checks import (
    at_a_table,
    dealt,
    in_company,
    in_play,
    is_host,
    not_organised,
    seated,
    unless,
    unrated,
)
from hearts_client.actions.outcomes import Page
from hearts_client.session.pacing import FrameKind
from hearts_client.session.session import Session
from hearts_protocol.game.cards import of_suit, without
from hearts_protocol.game.scoring import piles
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import sure_card
from hearts_protocol.text import counted
from hearts_protocol.wire import commands


def _not_yet_asked(session: Session) -> str:
    me = session.here.me
    return unless(me and not me.wants_rematch, "You have asked to play again already.")


@action(
    "rematch",
    "Play again",
    label_now=lambda session: "Play this hand again" if session.practice.hand else "",
    also=["ready"],
    keys="r",
    footer=lambda session: "again" if session.practice.hand else "rematch",
    hidden_unless=[
        seated,
        not_organised,
        lambda session: unless(not session.here.in_play, "The game is not over."),
    ],
    dimmed_unless=[_not_yet_asked],
    listed_if=lambda session: session.here.at_the_end,
    verb="Play again",
)
def rematch(session: Session) -> None:
    session.send(commands.Rematch())


def _hand_to_review(session: Session) -> str:
    table = session.here
    may_look = table.latest.view.sheet and (table.at_the_end or table.setup.hints)
    return unless(may_look, "A review comes after a game that you have played.")


@action(
    "review",
    "Review my play, and try my mistakes again",
    keys="v",
    footer=lambda session: (
        "review" if session.here.at_the_end or session.here.frame.kind is FrameKind.SUMMARY else ""
    ),
    hidden_unless=[seated],
    dimmed_unless=[_hand_to_review],
    listed_if=lambda session: session.here.view.sheet,
    instant=True,
)
def review(session: Session) -> Page:
    table = session.here
    assert table.latest.view.seat is not None
    session.coach.ask_review(table.setup.game, table.latest.view.seat)
    return Page.REVIEW


def _hints_are_on(session: Session) -> str:
    setup = session.here.setup
    if session.practice.hand and session.practice.hand.guided:
        return "In this hand the coach advises every card, without being asked."
    return unless(setup.hints, f"Hints are off {'in a rated game' if setup.rated else 'at this table'}.")


def _cards_to_choose(session: Session) -> str:
    return unless(session.here.position, "There is a hint only when you have cards to choose.")


@action(
    "hint",
    "Ask the coach for a hint",
    also=["h"],
    keys="h",
    footer="hint",
    hidden_unless=[seated],
    dimmed_unless=[_hints_are_on, _cards_to_choose],
    listed_if=lambda session: session.here.in_play,
    instant=True,
)
def hint(session: Session) -> Page:
    assert session.here.position
    session.coach.ask_hint(session.here.position)
    return Page.HINT


def _move_to_take_back(session: Session) -> str:
    table = session.here
    if table.others or table.setup.watchers:
        return "A move can be taken back only when you are alone with bots."
    return _present(session) or unless(table.has_moved, "You have not moved in this hand.")


@action(
    "undo",
    "Take back my last move",
    also=["z"],
    keys="z",
    footer="undo",
    hidden_unless=[seated, in_play],
    dimmed_unless=[unrated, _move_to_take_back],
    listed_if=lambda session: not session.here.others,
)
def undo(session: Session) -> None:
    session.send(commands.Undo())


def _sure_of_the_rest(session: Session) -> str:
    view = session.here.latest.view
    is_sure = len(view.hand) > 1 and sure_card(view) is not None
    return _present(session) or unless(is_sure, "You can claim on your turn, when every trick left is yours.")


def _cost_of_claiming(session: Session) -> str:
    """Return a warning, if playing on might spare the player some of the points."""
    view = session.here.latest.view
    rules = view.rules
    taken = piles(rules, view.tricks, view.buried)
    gone = [card for pile in taken for card in pile]
    points = sum(cost for card, cost in rules.penalties.items() if card not in gone)
    would_shoot = rules.moon != "off" and set(gone) & rules.penalties.keys() <= set(taken[view.seat or 0])
    unseen = without(rules.deck, [*gone, *view.hand])
    can_be_beaten = any(other > card for card in view.hand for other in of_suit(unseen, card.suit))
    trick = open_trick(view.tricks)
    can_discard = trick is not None and not of_suit(view.hand, trick.cards[0].suit)
    if points and not would_shoot and (can_be_beaten or can_discard):
        return f"The tricks that are left have {counted(points, 'point')}."
    return ""


@action(
    "claim",
    "Claim the rest of the tricks",
    keys="x",
    hidden_unless=[seated, in_play],
    dimmed_unless=[_sure_of_the_rest],
    listed_if=lambda session: session.here.view.phase == Phase.PLAYING,
    confirm=_cost_of_claiming,
)
def claim(session: Session) -> None:
    session.send(commands.Claim())


def should_claim(session: Session) -> bool:
    """Whether the player can claim, and would gain nothing by playing on."""
    return not claim.why_not(session) and not _cost_of_claiming(session)


def _a_trick_is_finished(session: Session) -> str:
    tricks = session.here.view.tricks
    return unless(tricks and tricks[0].winner is not None, "No trick has been finished in this hand.")


@action(
    "last",
    "See the last trick",
    keys="l",
    footer="last",
    hidden_unless=[dealt],
    dimmed_unless=[_a_trick_is_finished],
    instant=True,
)
def last(session: Session) -> Page:
    return Page.LAST_TRICK


@action("scores", "See the score sheet", keys="s", footer="scores", hidden_unless=[dealt], instant=True)
def scores(session: Session) -> Page:
    return Page.SCORES


@action(
    "unseen",
    "Track the cards still out, and who is void in what",
    also=["u", "tracker"],
    keys="u",
    footer=lambda session: "unseen" if session.here.view.phase == Phase.PLAYING else "",
    hidden_unless=[seated, dealt],
    listed_if=lambda session: session.here.in_play,
    instant=True,
)
def unseen(session: Session) -> Page:
    return Page.UNSEEN


def _may_pause(session: Session) -> str:
    return "" if is_host(session) else seated(session)


def _is_paused(session: Session) -> bool:
    return session.here.setup.paused_by is not None


@action(
    "pause",
    "Pause the clocks and the bots",
    keys="p",
    hidden_unless=[
        _may_pause,
        not_organised,
        in_play,
        lambda session: unless(not _is_paused(session), "The game is paused."),
    ],
    listed_if=in_company,
)
def pause(session: Session) -> None:
    session.send(commands.Pause())


@action(
    "resume",
    "Resume the game",
    keys="p",
    footer="resume",
    hidden_unless=[
        _may_pause,
        not_organised,
        lambda session: unless(_is_paused(session), "The game is not paused."),
    ],
)
def resume(session: Session) -> None:
    session.send(commands.Resume())


def is_away(session: Session) -> bool:
    return bool(session.table and session.table.me and session.table.me.bot)


def _present(session: Session) -> str:
    return session.here.why_no_choice if is_away(session) else ""


def _cost_of_stepping_away(session: Session) -> str:
    is_at_stake = session.here.setup.rated and session.here.latest.view.turn
    warning = "If the bot makes over a tenth of your moves, or most of the last hand, you are rated last."
    return warning if is_at_stake else ""


@action(
    "away",
    "Step away: a bot plays for me",
    keys="w",
    hidden_unless=[seated, _present],
    listed_if=lambda session: (
        not session.here.alone and (session.here.in_play or not session.here.setup.organised)
    ),
    confirm=_cost_of_stepping_away,
    verb="Step away",
)
def away(session: Session) -> None:
    session.send(commands.Away())


@action(
    "back",
    "I am back: take my seat from the bot",
    keys="w",
    footer="I am back",
    hidden_unless=[at_a_table, lambda session: unless(is_away(session), "You have not stepped away.")],
    instant=True,
    held=True,
)
def back(session: Session) -> None:
    session.send(commands.Back())
