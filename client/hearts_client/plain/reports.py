"""What the full screen shows, as sentences."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, assert_never

from hearts_client.actions import game
from hearts_client.actions import table as table_actions
from hearts_client.actions.outcomes import Page
from hearts_client.coach.notebook import (
    Notes,
    losses_by_area,
    losses_over_time,
    progress_in_words,
    puzzles_in_words,
    suggested_level,
)
from hearts_client.history.replay import Replay, caption
from hearts_client.reasoning.situation import unseen_ranks, void_symbols
from hearts_client.session.forms import Form
from hearts_client.session.notices import Line
from hearts_client.session.practice import Exercise, Retry
from hearts_client.session.session import Session
from hearts_client.text import explain, players, seating, tournaments, wording
from hearts_client.text.glyphs import in_ascii, spoken
from hearts_client.text.invitation import ways_to
from hearts_protocol.game.cards import Card, Cards, Suit, of_suit
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal, Kind
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import View
from hearts_protocol.record import Moment
from hearts_protocol.settings import typed_as
from hearts_protocol.text import counted, listed
from hearts_protocol.wire.messages import Tables, Update
from hearts_protocol.wire.players import Standings
from hearts_protocol.wire.tournaments import Board, Stage, TableResult

if TYPE_CHECKING:
    from hearts_client.coach.hints import Hint  # It brings numpy, which is slow to import.


def page(which: Page, session: Session) -> Iterable[str]:
    match which:
        case Page.RULES:
            return rules(session.table.view.rules if session.table else Rules())
        case Page.SCORES:
            return sheet(session.here.view)
        case Page.LAST_TRICK:
            return last_trick(session.here.view)
        case Page.UNSEEN:
            return unseen(session.here.view)
        case Page.HINT | Page.REVIEW:
            return ()  # These are said when the coach has finished.
        case Page.PROGRESS:
            assert session.coach.notebook
            return progress_made(session.coach.notebook.read())
        case Page.CHAT:
            return map(remark, session.log.remarks)
        case Page.EVENING:
            return seating.evening(session.here.standings)
        case Page.INVITATION:
            assert session.invitation
            return [*session.invitation.in_short, *session.invitation.further_ways]
        case Page.BOARD:
            return board(session.tournament.shown, whole=True)
        case _:
            assert_never(which)


def remark(line: Line) -> str:
    return f"{line.speaker} says: {line.text}" if line.speaker else line.text


def settings(form: Form) -> Iterator[str]:
    for each in form.rows:
        yield f"{each.name}={each.values.show(form[each.name])}: {each.help} ({typed_as(each.values)})"


def hand(cards: Cards) -> str:
    suits = [(suit, of_suit(cards, suit)) for suit in Suit]
    return "; ".join(f"{suit.plural} {' '.join(c.index_mark for c in held)}" for suit, held in suits if held)


def own_hand(view: View) -> str:
    return f"Your hand: {hand(view.hand)}." if view.hand else ""


def request(session: Session) -> Iterator[str]:
    """Say what the open prompt asks for, and how to answer it."""
    table = session.here
    assert table.picker
    view = table.view
    prompt = table.picker.prompt
    if table.seconds_left is not None:
        yield f"You have {counted(table.seconds_left, 'second')}."
    yield own_hand(view)
    yield wording.request(view, prompt)
    if not isinstance(prompt.options[0], Card):
        yield from (f"Type {option}: {wording.option_label(view, option)}." for option in prompt.options)
    elif prompt.kind != Kind.PLAY:
        example = " ".join(prompt.first_options).lower().replace("t", "10")
        yield f"Type {'them on one line' if prompt.count > 1 else 'it'}, like: {example}"
    elif len(prompt.options) < len(view.hand):
        yield f"You can play: {' '.join(prompt.options).lower().replace('t', '10')}"
    if game.should_claim(session):
        yield "The rest are yours: you can type claim."


def terms(update: Update) -> str:
    return "; ".join(filter(None, [update.view.rules.summary(), seating.rating(update.setup)]))


def seats(view: View) -> Iterator[str]:
    for seat, occupant in enumerate(view.players):
        side = f"team {wording.team(view, seat)}" if view.rules.teams else ""
        note = ", ".join(filter(None, [wording.role(view, seat), side]))
        who = occupant.name if occupant else "nobody"
        if note not in ("", who.casefold()):
            who += f" ({note})"
        score = f", {view.points[seat]} this hand, {view.totals[seat]} in all" if view.hand_number else ""
        taken = wording.taken_by(view, seat, in_words=True)
        yield f"Seat {seat + 1}: {who}{score}{f', has taken {listed(taken)}' if taken else ''}."


def exchange(view: View) -> list[str]:
    return [f"You {listed(wording.exchange(view))}."] if wording.exchange(view) else []


def status(update: Update) -> Iterator[str]:
    view = update.view
    yield f"Table {update.table}: {terms(update)}."
    if view.hand_number:
        yield ", ".join(wording.state_of_play(view)) + "."
    yield from (*seats(view), *exchange(view))
    yield seating.queue(update.setup)
    if update.setup.paused_by is not None:
        way_on = "" if update.setup.organised else " Type resume to go on."
        yield f"{update.setup.paused_by} has paused the game.{way_on}"
    if trick := open_trick(view.tricks):
        yield f"On the table: {wording.plays(view, trick)}."


def arrival(session: Session) -> Iterator[str]:
    update = session.here.frame.update
    if session.solo and not update.view.rules.teams:
        yield f"Hearts: {terms(update)}."
    else:
        yield from status(update)
    yield from ways_to(None if session.solo else update.setup.code, None)
    yield from session.invitation.in_short if session.invitation else ()
    if hand := session.practice.hand:
        yield f"{hand.title}." + (" Type leave to go back." if session.practice.may_go_back else "")
    elif session.solo and session.practice.is_offered:
        yield "Type help for the commands, learn for one guided hand, or rules to read them."
    else:
        yield "Type help for the commands, or rules to learn the game."


def ending(session: Session) -> Iterator[str]:
    table = session.here
    yield from session.practice.outcome(table)
    if table_actions.evening.is_listed(session):
        yield from seating.evening(table.standings)
    yield next_step(session)


def next_step(session: Session) -> str:
    """Say what a table that is not playing waits for."""
    table = session.here
    update = table.frame.update
    if table.setup.organised:
        is_awaited = session.tournament.is_awaited and table.me
        return "Type ready for the next round, or standings." if is_awaited else "Type standings."
    changes = [
        table_actions.configure,
        *([table_actions.rotate_loser, table_actions.grow] if table.setup.queue else []),
    ]
    words = [
        each.word.split()[0] for each in changes if each.is_listed(session) and not each.why_not(session)
    ]
    more = f" You can also {listed(words, 'or')}." if words else ""
    if update.view.winners:
        offer = "Type rematch to play again, or review." if table.me else ""
        if session.practice.hand:
            more = " You can also share" + (", or leave." if session.practice.may_go_back else " it.")
        elif session.solo:
            more = " Or retry your worst mistake, try a puzzle, share a deal, or see your progress."
        return seating.rematch_state(update.view, offer) + more
    if not table_actions.start.why_not(session):
        bots = " with bots in the empty seats" if None in update.view.players else ""
        return f"Type start to begin{bots}.{more}"
    return seating.waiting_to_start(update)


def exercise(given: Exercise) -> Iterator[str]:
    view = given.view
    yield f"{given.title}. {', '.join([*wording.state_of_play(view), *view.rules.in_brief()])}."
    yield from (*seats(view), *exchange(view))
    yield from wording.play_so_far(view) if view.tricks else ()
    yield own_hand(view)
    yield f"{given.task} Type your choice, or answer to be shown."


def verdict(answered: Exercise) -> list[str]:
    again = "Type puzzle for another"
    if isinstance(answered, Retry):
        again = "Type play-on to play on from there, or retry N for another"
    return [answered.verdict, f"{again}. Type leave for your game."]


def progress_made(notes: Notes) -> Iterator[str]:
    yield from progress_in_words(notes)
    trend = losses_over_time(notes)[-10:]
    if len(trend) > 1:
        yield f"In each ten hands, oldest first: {', '.join(f'{each:.1f}' for each in trend)}."
    if areas := losses_by_area(notes):
        yield f"Where they go: {', '.join(f'{area} {lost:.1f}' for area, lost in areas)}."
    yield from (puzzles_in_words(notes), suggested_level(notes))


def last_trick(view: View) -> Iterator[str]:
    trick = wording.last_trick(view)
    yield f"{wording.plays(view, trick)}. {wording.taken(view, trick)}"


def sheet(view: View) -> Iterator[str]:
    def by_name(numbers: tuple[int, ...]) -> str:
        return ", ".join(f"{name} {numbers[seat]}" for seat, name in wording.sides(view))

    for number, line in wording.numbered_sheet(view):
        moon = "" if line.moon is None else f" {wording.name_of(view, line.moon)} shot the moon."
        yield f"Hand {number}: {by_name(line.scores)}.{moon}"
    yield f"Totals: {by_name(view.totals)}."


def hint(found: "Hint", table: Rules) -> Iterator[str]:
    yield from (found.warning, found.plan and f"Plan: {found.plan}", found.advice)
    we, they = ("your side", "the other") if table.teams else ("you", "each rival")
    for cards, ours, theirs, winning in found.short_table:
        chance = "" if winning is None else f", and {we} to win the game {winning:.0%} of the time"
        yield f"{wording.labels(cards)}: {we} can expect {ours:.1f} points, {they} {theirs:.1f}{chance}."


def tables(page: Tables) -> Iterator[str]:
    for bill in page.tournaments:
        yield f"{bill.tournament}: a tournament, {tournaments.progress(bill)}; {tournaments.format_of(bill)}."
    for listing in page.tables:
        who = ", ".join(each.name for each in listing.players if each)
        yield f"{listing.table}: {seating.listing_state(listing)}; {seating.listing_rules(listing)}; {who}."
    if not page.tables and not page.tournaments:
        yield "There are no tables yet."
    if page.pages > 1:
        yield f"Page {page.page + 1} of {page.pages}."


def leaders(board: Standings) -> Iterator[str]:
    if not players.shown(board):
        yield players.nobody(board)
        return
    yield f"{players.title(board)}:"
    yield from (*players.leaderboard(board), *players.notes(board))
    yield f"There are more on page {board.page + 2}." if board.more else ""


def rules(table: Rules) -> Iterator[str]:
    for entries in explain.pages(table).values():
        yield from (f"{heading}: {text}" for heading, text in entries)


def replay_in_words(replay: Replay, ascii: bool) -> Iterator[str]:
    for line in map(spoken, moments_in_words(replay.moments)):
        yield in_ascii(line) if ascii else line


def moments_in_words(moments: Iterable[Moment]) -> Iterator[str]:
    for moment in moments:
        yield from caption(moment)
        if isinstance(moment.entry, Deal):
            hands = zip(moment.players, moment.game.hands, strict=True)
            yield from (f"{name} holds {hand(cards)}." for name, cards in hands)


def board(now: Board, whole: bool) -> Iterator[str]:
    bill = now.bill
    yield f"{bill.tournament}: {tournaments.progress(bill)}."
    if bill.stage == Stage.OPEN:
        yield f"{tournaments.format_of(bill)}."
        yield f"Entrants join with the code {now.code}." if now.code else ""
    if bill.rounds_finished and (whole or bill.stage != Stage.PLAYING):
        yield from map(tournaments.line_of, now.standings if whole else now.standings[:3])
    elif whole and now.standings:
        yield f"Entered: {listed(each.name for each in now.standings)}."
    if whole or bill.stage != Stage.PLAYING:
        yield from (tournaments.own_state(now), tournaments.waiting(now))
    if now.organising and bill.stage == Stage.OPEN:
        yield f"Type organise start to begin{'' if now.you else f', or join {bill.tournament} to play too'}."


def round_results(tables: Sequence[TableResult]) -> Iterator[str]:
    for number in range(1 + max(len(table.hands) for table in tables)):
        yield f"Points in hand {number}:" if number else "Scores for the round:"
        yield from (tournaments.result_line(table, number) for table in tables)


def unseen(view: View) -> Iterator[str]:
    out = [f"{suit.plural} {' '.join(ranks) or 'none'}" for suit, ranks in unseen_ranks(view).items()]
    yield f"Still out: {'; '.join(out)}."
    for seat, suits in enumerate(void_symbols(view)):
        if suits and seat != view.seat:
            yield f"{wording.name_of(view, seat)} is void in {listed(suits)}."
