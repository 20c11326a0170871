"""What happened, a sentence an event."""

from hearts_client.text import wording
from hearts_client.text.wording import name_of, subject
from hearts_protocol.game import events
from hearts_protocol.game.events import Event
from hearts_protocol.game.view import View
from hearts_protocol.text import counted


def narrate(event: Event, view: View, organised: bool = False) -> str | None:
    match event:
        case events.Seated(seat, name):
            return f"{'You sit' if seat == view.seat else f'{name} sits'} down in seat {seat + 1}."
        case events.Unseated(_, name):
            return f"{name} leaves{', and a bot takes the seat' if view.turn else ''}."
        case events.Dropped(seat):
            return f"{name_of(view, seat)} has lost the connection."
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
            return f"{wording.goal(view)}: {wording.pass_direction(view)}."
        case events.CardsExchanged():
            return wording.received(view)
        case events.Played(seat, card):
            return subject(view, seat, f"play the {card.label}.")
        case events.HeartsBroken() if view.rules.must_break_hearts:
            return "Hearts are broken."
        case events.TrickTaken(seat, points):
            return wording.trick_result(view, seat, points)
        case events.KittyTaken(seat):
            seen = f": {wording.labels(view.kitty)}" if view.kitty else ""
            return subject(view, seat, f"pick up the kitty{seen}.")
        case events.Buried(seat):
            return subject(view, seat, f"bury {counted(view.rules.kitty_size, 'card')}.")
        case events.HandScored():
            return _score(event, view)
        case events.GameOver():
            return f"{wording.result(view)} {wording.stand_ins(view)}".rstrip()
    return None


def _score(scored: events.HandScored, view: View) -> str:
    current = bool(view.sheet) and view.sheet[-1].totals == scored.totals
    buried = f"Buried: {wording.labels(scored.buried)}." if scored.buried else ""
    lines = [f"{name} {scored.scores[seat]} ({scored.totals[seat]})" for seat, name in wording.sides(view)]
    score = f"Hand {scored.hand_number} (and totals): {', '.join(lines)}."
    parts = [wording.moon(view), buried, score, wording.halved(view)] if current else [buried, score]
    return " ".join(filter(None, parts))
