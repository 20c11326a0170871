"""The state of play, and each thing that happens in it, in words."""

from collections.abc import Iterable

from hearts_protocol.game import events
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Card, Suit, in_order, of_suit
from hearts_protocol.game.events import Event
from hearts_protocol.game.scoring import HandScore, moon_worth, piles, points_in
from hearts_protocol.game.state import Kind, Phase
from hearts_protocol.game.tricks import Trick, open_trick, playable
from hearts_protocol.game.view import Occupant, View
from hearts_protocol.text import counted, listed
from hearts_protocol.wire.messages import PastGame, Prompt

_DEPARTURES = {
    "away": "was away",
    "removed": "was removed",
    "kicked": "was sent away",
    "withdrawn": "was withdrawn",
    "abandoned": "did not come back",
}


def name_of(view: View, seat: int) -> str:
    occupant = view.players[seat]
    return occupant.name if occupant else f"Seat {seat + 1}"


def owner_of(view: View, seat: int) -> str:
    """Name whoever has the seat's result. After a game, that may be the house bot that stood in there."""
    return _credited(view, seat) or name_of(view, seat)


def _credited(view: View, seat: int) -> str | None:
    occupant = view.players[seat]
    return occupant.credited if occupant else None


def stand_ins(view: View) -> str:
    """Say whose results have gone to the bots that stood in for them, if any have."""
    players = range(view.rules.players)
    away = {seat: "you" if seat == view.seat else name_of(view, seat) for seat in players}
    return " ".join(
        f"{bot} played for {away[seat]}, and has that result."
        for seat in players
        if (bot := _credited(view, seat))
    )


def subject(view: View, seat: int, verb: str) -> str:
    """Put a seat before a verb, as in `You take` or `Wren takes`."""
    if seat == view.seat:
        return f"You {verb}"
    first, space, rest = verb.partition(" ")
    third_person = {"have": "has", "are": "is", "bury": "buries", "pass": "passes"}.get(first, first + "s")
    return f"{name_of(view, seat)} {third_person}{space}{rest}"


def labels(options: Iterable[str]) -> str:
    return " ".join(option.label if isinstance(option, Card) else option for option in options)


def pass_direction(view: View) -> str:
    return f"pass {view.rules.direction(view.pass_offset)}" if view.pass_offset else "no pass"


def goal(view: View) -> str:
    rules = view.rules
    if rules.hands:
        return f"Hand {view.hand_number} of {rules.hands}"
    playing_off = not view.winners and any(max(line.totals) >= rules.target for line in view.sheet)
    return f"Hand {view.hand_number}, {'tie-break' if playing_off else f'to {rules.target}'}"


def state_of_play(view: View) -> list[str]:
    gone = QUEEN_OF_SPADES in view.buried or any(QUEEN_OF_SPADES in trick.cards for trick in view.tricks)
    hearts = "♥ broken" if view.hearts_broken else "♥ unbroken"
    return [
        goal(view),
        pass_direction(view),
        *([hearts] if view.rules.must_break_hearts else []),
        "Q♠ gone" if gone else "Q♠ to come",
    ]


def sides(view: View) -> list[tuple[int, str]]:
    """Return each side's first seat, and its name."""
    return [(side[0], " & ".join(owner_of(view, seat) for seat in side)) for side in view.rules.sides]


def is_ours(view: View, seat: int) -> bool:
    return view.seat in view.rules.side_of(seat)


def role(view: View, seat: int) -> str:
    """Return a word for a seat, which says whose it is to us or else what is in it."""
    occupant = view.players[seat]
    if seat == view.seat:
        return "away" if occupant and occupant.bot else "you"
    if occupant and not occupant.connected:
        return describe(occupant)
    return "partner" if is_ours(view, seat) else describe(occupant) if occupant else "empty"


def team(view: View, seat: int) -> str:
    """Return the letter that partners share, if there are partners."""
    return "ABC"[view.rules.side_of(seat)[0]] if view.rules.teams else ""


def describe(occupant: Occupant) -> str:
    """Return a word for who or what is in a seat. A person who is there needs none."""
    if not occupant.connected:
        return "left" if occupant.kind == "house" else "away"
    if occupant.bot and occupant.kind != "house":
        return "away"
    return occupant.bot or ("bot" if occupant.kind == "bot" else "")


def numbered_sheet(view: View) -> Iterable[tuple[int, HandScore]]:
    return enumerate(view.sheet, view.lines_dropped + 1)


def last_trick(view: View) -> Trick:
    """Return the last trick to be taken in this hand. There must be one."""
    return [trick for trick in view.tricks if trick.winner is not None][-1]


def plays(view: View, trick: Trick) -> str:
    return ", ".join(f"{name_of(view, seat)} {card.label}" for seat, card in trick.plays(view.rules.players))


def play_so_far(view: View) -> list[str]:
    return [f"{n}. {plays(view, each)}." for n, each in enumerate(view.tricks, 1)] or [
        "No card has been played."
    ]


def request(view: View, prompt: Prompt) -> str:
    """Say what the prompt asks of the player."""
    cards = counted(prompt.count, "card")
    match prompt.kind:
        case Kind.PASS:
            taker = name_of(view, ((view.seat or 0) + view.pass_offset) % view.rules.players)
            return f"Choose {cards} to {pass_direction(view)}, to {taker}."
        case Kind.BURY:
            return f"You won the kitty. Bury {cards}: what you bury scores for you."
        case Kind.MOON:
            return "You shot the moon! How will you score it?"
        case Kind.PLAY:
            turn = "Your turn." if open_trick(view.tricks) else "Your lead."
            if len(prompt.options) < len(view.hand):
                return f"{turn} {restriction(view)}"
            return f"{turn} You may play any card."
    return f"Choose {prompt.count} ({prompt.kind})."


def restriction(view: View) -> str:
    """Say why some of the hand cannot be played."""
    return playable(view.rules, view.hand, view.tricks, view.hearts_broken).message or "That is not allowed."


def option_label(view: View, option: str) -> str:
    points = moon_worth(view.rules, every_trick=len({trick.winner for trick in view.tricks}) == 1)
    moons = {
        "add": f"Add {points} to the {'other teams' if view.rules.teams else 'others'}",
        "subtract": f"Subtract {points} from yours",
    }
    return moons.get(option, option)


def waiting_for(view: View) -> str:
    names = listed(name_of(view, seat) for seat in view.turn if seat != view.seat)
    doing: dict[str, str] = {Phase.PASSING: "pass", Phase.BURYING: "bury", Phase.MOON: "score the moon"}
    if not set(view.turn) - {view.seat}:
        return ""
    return f"Waiting for {names} to {doing.get(view.phase, 'play')}."


def trick_result(view: View, winner: int, points: int) -> str:
    return subject(view, winner, "take the trick") + (f": {counted(points, 'point')}." if points else ".")


def taken(view: View, trick: Trick) -> str:
    assert trick.winner is not None
    return trick_result(view, trick.winner, points_in(view.rules, trick.cards))


def moon(view: View) -> str:
    shooter = view.sheet[-1].moon
    sun = view.rules.sun and all(trick.winner == shooter for trick in view.tricks)
    return "" if shooter is None else subject(view, shooter, f"shoot the {'sun' if sun else 'moon'}!")


def halved(view: View) -> str:
    """Say who has just landed exactly on the target, if that halves a total."""
    line = view.sheet[-1]
    before = view.sheet[-2].totals if view.sheet[1:] else (0,) * view.rules.players
    names = [name for seat, name in sides(view) if before[seat] + line.scores[seat] != line.totals[seat]]
    return f"Exactly {view.rules.target}, so halved: {listed(names)}." if names else ""


def taken_by(view: View, seat: int, in_words: bool = False) -> list[str]:
    """Return the scoring cards that we have seen a seat take. Hearts are only counted."""
    pile = piles(view.rules, view.tricks, view.buried)[seat]
    great = [
        card.label
        for card in in_order(pile)
        if card in view.rules.card_points and card.suit is not Suit.HEARTS
    ]
    hearts = len(of_suit(pile, Suit.HEARTS))
    return [*great[::-1], *([counted(hearts, "heart") if in_words else f"♥×{hearts}"] if hearts else [])]


def exchange(view: View) -> list[str]:
    return [
        f"{verb} {labels(cards)}"
        for verb, cards in (("passed", view.passed), ("got", view.received))
        if cards
    ]


def received(view: View) -> str:
    if view.seat is None:
        return "The cards have been passed."
    giver = name_of(view, (view.seat - view.pass_offset) % view.rules.players)
    return f"{giver} passed you {labels(view.received)}."


def result(view: View) -> str:
    if len(view.winners) > 1:
        yours = {view.seat} if view.seat is not None and not _credited(view, view.seat) else set()
        names = listed("you" if seat in yours else owner_of(view, seat) for seat in view.winners)
        return f"A win for {names}!"
    (seat,) = view.winners
    return f"{owner_of(view, seat)} wins!" if _credited(view, seat) else subject(view, seat, "win") + "!"


def past_game(game: PastGame) -> str:
    result = f"{listed(game.players[seat] for seat in game.winners)} won" if game.winners else "unfinished"
    scores = ", ".join(
        f"{' & '.join(game.players[seat] for seat in side)} {game.totals[side[0]]}"
        for side in game.rules.sides
    )
    notes = [f"{each.name} {_DEPARTURES.get(each.reason, 'left')}" for each in game.departures]
    notes += ["with undo"] if game.undone else ["rated"] if game.rated else []
    return f"{counted(game.hands, 'hand')}, {result}: {scores}" + (f" ({'; '.join(notes)})" if notes else "")


def time_left(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"


def narrate(event: Event, view: View, organised: bool = False) -> str | None:
    """Return a sentence on an event, or None if it needs none."""
    match event:
        case events.Seated(seat, name):
            return f"{'You sit' if seat == view.seat else f'{name} sits'} down in seat {seat + 1}."
        case events.Unseated(_, name):
            return f"{name} leaves{', and a bot takes the seat' if view.turn else ''}."
        case events.Dropped(seat):
            return f"{name_of(view, seat)} is no longer connected."
        case events.Returned(seat) if (back := view.players[seat]) and back.bot:
            return subject(view, seat, "are connected again, and still away.")
        case events.Returned(seat):
            return subject(view, seat, "are back.")
        case events.StoodIn(seat) if seat == view.seat:
            return "A bot plays for you until you say that you are back."
        case events.StoodIn(seat):
            return f"A bot plays for {name_of(view, seat)} until they are back."
        case events.TimedOut(seat):
            return subject(view, seat, "are out of time, so a bot moves.")
        case events.RematchAsked(seat):
            return subject(view, seat, "are ready." if organised else "ask for a rematch.")
        case events.Undone(seat):
            return subject(view, seat, "take back a move.")
        case events.Dealt():
            return f"{goal(view)}: {pass_direction(view)}."
        case events.CardsExchanged():
            return received(view)
        case events.Played(seat, card):
            return subject(view, seat, f"play the {card.label}.")
        case events.HeartsBroken() if view.rules.must_break_hearts:
            return "Hearts are broken."
        case events.TrickTaken(seat, points):
            return trick_result(view, seat, points)
        case events.KittyTaken(seat):
            seen = f": {labels(view.kitty)}" if view.kitty else ""
            return subject(view, seat, f"pick up the kitty{seen}.")
        case events.Buried(seat):
            return subject(view, seat, f"bury {counted(view.rules.kitty_size, 'card')}.")
        case events.HandScored():
            return _score(event, view)
        case events.GameOver():
            return f"{result(view)} {stand_ins(view)}".rstrip()
    return None


def _score(scored: events.HandScored, view: View) -> str:
    current = bool(view.sheet) and view.sheet[-1].totals == scored.totals
    buried = f"Buried: {labels(scored.buried)}." if scored.buried else ""
    lines = [f"{name} {scored.scores[seat]} ({scored.totals[seat]})" for seat, name in sides(view)]
    score = f"Hand {scored.hand_number} (and totals): {', '.join(lines)}."
    parts = [moon(view), buried, score, halved(view)] if current else [buried, score]
    return " ".join(filter(None, parts))
