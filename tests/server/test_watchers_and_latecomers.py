"""Watching a table, coming late to one, and changing seats."""

from tests.support.venue import Venue, play_out, play_until


def open_to_latecomers(venue, people=1):
    ada = venue.enter("Ada")
    ada.say("create", table="k", bots=["casual"] * (4 - people), latecomers=True, rules={"hands": 2})
    return ada


def test_a_watcher_gets_public_information_only_and_cannot_act():
    venue = Venue()
    (ada,), eve = venue.table(1, players=3, odd_cards="kitty", hands=1), venue.enter("Eve")
    eve.say("watch", table="kitchen")
    assert eve.refused("move", prompt=ada.prompt["id"], choice=ada.view["hand"][:3])["code"] == "not_seated"
    play_out([ada])
    assert (eve.view["phase"], ada.last("update")["setup"]["watchers"]) == ("over", 1)
    for update in eve.heard("update"):
        assert [update["view"][field] for field in ("hand", "passed", "received", "kitty", "buried")] == [
            []
        ] * 5
        assert (update["view"]["seat"], update["prompt"]) == (None, None)
    ada.say("leave")
    assert eve.last("left")["reason"] == "deserted"


def test_a_latecomer_never_sees_the_bots_hand_and_plays_from_the_next_deal():
    venue = Venue()
    ada, bo = open_to_latecomers(venue), venue.enter("Bo")
    bo.say("join", table="k", seat=2)
    assert ada.view["players"][2]["heir"] == "Bo"
    assert venue.enter("Cy").refused("join", table="k", seat=2)["code"] == "seat_taken"
    play_until([ada], lambda: ada.view["hand_number"] == 2)
    assert all(not u["view"]["hand"] for u in bo.heard("update") if u["view"]["hand_number"] == 1)
    assert (bo.view["seat"], bo.view["totals"], bo.prompt["kind"]) == (2, ada.view["totals"], "pass")
    play_out([ada, bo])


def test_a_latecomer_who_goes_away_gives_up_the_claim():
    venue = Venue()
    ada, bo = open_to_latecomers(venue), venue.enter("Bo")
    bo.say("join", table="k")
    bo.drop()
    play_out([ada])
    assert ada.view["players"][1]["kind"] == "house"


def test_a_seat_kept_for_someone_absent_is_not_on_offer():
    venue = Venue()
    open_to_latecomers(venue, people=2)
    bo = venue.enter("Bo")
    bo.say("join", table="k")
    bo.drop()
    venue.wait(120)
    cy = venue.enter("Cy")
    assert cy.say("list")[0]["tables"][0]["open_seats"] == [2, 3]
    assert cy.refused("join", table="k", seat=1)["code"] == "seat_taken"


def test_seats_are_changed_before_the_game_but_not_taken_from_people():
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo")
    ada.say("create", table="k", bots=["random"])
    bo.say("join", table="k")
    assert bo.refused("sit", seat=0)["code"] == "seat_taken"
    bo.say("sit", seat=3)
    assert [each and each["kind"] for each in ada.view["players"]] == ["human", "house", None, "human"]
    ada.say("start")
    assert bo.refused("sit", seat=1)["code"] == "wrong_phase"
