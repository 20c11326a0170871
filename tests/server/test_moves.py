from hearts_protocol.game import state as game
from hearts_server.table.state import TableState
from tests.support.venue import Venue, play_out, play_until


def events_of(client):
    return [event for update in client.heard("update") for event in update["events"]]


def at_first_follow(people):
    play_until(people, lambda: people[0].view["tricks"])
    return people[people[0].view["turn"][0]]


def test_an_illegal_move_gets_its_reason_and_the_prompt_stays_open():
    people = Venue().table()
    mover = at_first_follow(people)
    heard = [len(person.lines) for person in people if person is not mover]
    error = mover.refused("move", prompt=mover.prompt["id"], choice=[mover.view["hand"][-1]])
    assert (error["code"], error["reason"]) == ("illegal_move", "must_follow_suit")
    assert [len(person.lines) for person in people if person is not mover] == heard
    assert mover.answer()[0]["events"][0]["type"] == "played"


def test_a_stale_or_out_of_turn_move_is_refused():
    people = Venue().table()
    mover = at_first_follow(people)
    other, prompt = people[people.index(mover) - 2], mover.prompt
    assert (
        mover.refused("move", prompt=prompt["id"] - 1, choice=prompt["options"][:1])["code"] == "stale_prompt"
    )
    assert (
        other.refused("move", prompt=prompt["id"], choice=prompt["options"][:1])["reason"] == "not_your_turn"
    )


def test_the_last_move_sent_again_in_any_order_succeeds_and_does_nothing():
    (ada,) = Venue().table(1)
    prompt, cards = ada.prompt["id"], ada.view["hand"][:3]
    ada.say("move", prompt=prompt, choice=cards)
    again = [card.lower() for card in reversed(cards)]
    assert ada.say("move", prompt=prompt, choice=again, id=1) == [{"type": "ok", "id": 1}]
    assert ada.refused("move", prompt=prompt, choice=ada.view["hand"][-3:])["code"] == "stale_prompt"


def test_no_prompt_id_stands_for_two_decisions_across_tables_and_rematches():
    venue, decisions = Venue(), {}
    for name in ("kitchen", "attic"):
        people = venue.table(3, name, players=3, hands=2, odd_cards="kitty")
        for _ in range(2):
            play_out(people)
            for person in people:
                person.say("rematch")
        for update in (update for person in people for update in person.heard("update") if update["prompt"]):
            about = name, update["view"]["seat"], update["prompt"]
            assert decisions.setdefault(update["prompt"]["id"], about) == about
    assert len(decisions) == 2 * (4 * (3 + 51 + 1) + 3)


def test_every_seat_gets_the_scored_update_with_the_last_trick_before_the_next_deal():
    people = Venue().table(hands=2)
    play_out(people)
    for person in people:
        views = [update["view"] for update in person.heard("update")]
        at = [view["phase"] for view in views].index("scored")
        assert len(views[at]["tricks"]) == 13
        assert views[at]["tricks"][-1]["winner"] is not None
        assert (views[at + 1]["hand_number"], views[at + 1]["tricks"]) == (2, [])


def test_turns_hears_once_a_prompt_and_at_each_hands_end_and_misses_no_event():
    (everything,), (turns,) = (Venue().table(1, hello={"updates": u}, hands=2) for u in ("all", "turns"))
    play_out([everything])
    play_out([turns])
    assert len(turns.heard("update")) == 1 + 2 * (1 + 13 + 1)
    assert events_of(turns) == events_of(everything)


def test_a_fault_closes_its_own_table_and_no_other(monkeypatch, caplog):
    venue = Venue()
    ada, bo = venue.table(2)
    others = venue.table(2, "attic", hands=1)
    with monkeypatch.context() as patch:
        patch.setattr(game, "advance", lambda *_: 1 / 0)
        ada.answer()
    assert (ada.last("error")["code"], bo.last("left")["reason"]) == ("server_fault", "fault")
    assert "ZeroDivisionError" in caplog.text
    play_out(others)
    assert bo.say("create", table="kitchen")[0]["type"] == "update"


def test_a_fault_outside_a_table_costs_only_the_command(monkeypatch):
    (ada,) = Venue().table(1, hands=1)
    monkeypatch.setattr(TableState, "listing", lambda _: 1 / 0)
    assert ada.refused("list")["code"] == "server_fault"
    play_out([ada])


def test_the_house_is_not_kept_busy_by_tables_that_have_closed():
    venue = Venue()
    venue.house_awake = False
    (ada,) = venue.table(1)
    assert all(map(venue.hub.still_wanted, venue.asks))
    ada.say("leave")
    venue.table(1)
    assert list(map(venue.hub.still_wanted, venue.asks)) == [False] * 3 + [True] * 3


def test_events_do_not_pile_up_without_end_for_a_seat_that_hears_only_turns():
    venue = Venue()
    ada, bo = venue.enter(updates="turns"), venue.enter()
    ada.say("create", table="k")
    for _ in range(400):
        bo.say("join", table="k")
        bo.say("leave")
    assert len(ada.say("start")[0]["events"]) == 500
