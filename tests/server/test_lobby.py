import pytest

from tests.support.venue import Venue, play_out


def kinds(client):
    return [player and player["kind"] for player in client.view["players"]]


def tables(client, **fields):
    return [listing["table"] for listing in client.say("list", **fields)[0]["tables"]]


def test_a_table_starts_when_it_is_full():
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo", kind="bot")
    ada.say("create", table="Kitchen", rules={"preset": "omnibus", "players": 3}, bots=["Random"])
    assert (ada.view["phase"], kinds(ada)) == ("waiting", ["human", None, "house"])
    bo.say("join", table="kitchen")
    assert (bo.view["phase"], kinds(bo)) == ("passing", ["human", "bot", "house"])
    assert bo.view["rules"]["jack_of_diamonds"] == -10


def test_without_autostart_it_waits_for_its_creator():
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo")
    ada.say("create", table="k", bots=["casual"] * 2, autostart=False)
    bo.say("join", table="k")
    assert bo.refused("start")["code"] == "not_allowed"
    assert bo.view["phase"] == "waiting"
    ada.say("start")
    assert bo.view["phase"] == "passing"
    assert ada.refused("start")["code"] == "wrong_phase"


def test_when_the_creator_leaves_the_next_to_arrive_may_start():
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo")
    ada.say("create", table="k")
    bo.say("join", table="k", seat=2)
    assert ada.say("leave") == [{"type": "left", "table": "k", "reason": "left"}]
    bo.say("start")
    assert kinds(bo) == ["house", "house", "human", "house"]


def test_a_creator_who_has_dropped_stays_the_host_only_for_the_grace_period():
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo")
    ada.say("create", table="k")
    bo.say("join", table="k")
    ada.drop()
    assert (bo.last("update")["setup"]["host"], bo.view["players"][1]["may_start"]) == ("Ada", False)
    assert "may be back in a moment" in bo.refused("start")["message"]
    venue.wait(30)
    assert bo.say("start")[0]["view"]["phase"] == "passing"


def test_quick_play_gathers_players_and_any_of_them_may_start():
    venue = Venue()
    ada, bo, cy = (venue.enter(name) for name in ("Ada", "Bo", "Cy"))
    ada.say("join")
    bo.say("join")
    bo.say("start")
    cy.say("join")
    assert kinds(ada) == ["human", "human", "house", "house"]
    assert tables(cy) == ["quick-2", "quick-1"]


@pytest.mark.parametrize(
    ("command", "fields", "code"),
    [
        ("create", {"table": "OPEN"}, "table_exists"),
        ("create", {"table": "x" * 25}, "malformed"),
        ("create", {"rules": {"jokers": 2}}, "invalid_rules"),
        ("create", {"bots": ["exec:true"]}, "no_such_bot"),
        ("create", {"bots": ["casual"] * 4}, "table_full"),
        ("join", {"table": "attic"}, "no_such_table"),
        ("join", {"table": "kitchen"}, "table_full"),
        ("join", {"table": "open", "seat": 0}, "seat_taken"),
        ("join", {"table": "open", "seat": -1}, "no_such_seat"),
        ("join", {"seat": 4}, "no_such_seat"),
        ("start", {}, "not_seated"),
        ("leave", {}, "not_seated"),
        ("rematch", {}, "not_seated"),
        ("move", {"prompt": 1, "choice": ["2C"]}, "not_seated"),
    ],
)
def test_a_refused_command_gets_one_error_and_changes_nothing(command, fields, code):
    venue = Venue()
    venue.table(1)
    venue.enter("Bo").say("create", table="open")
    cy = venue.enter("Cy")
    before = cy.say("list")
    assert cy.refused(command, **fields)["code"] == code
    assert cy.say("list") == before


def test_a_player_sits_at_one_table_at_a_time():
    (ada,) = Venue().table(1, hands=1)
    assert ada.refused("join")["code"] == "already_seated"
    play_out([ada])
    assert [message["type"] for message in ada.say("join")] == ["left", "update"]


def test_leaving_a_running_game_hands_the_seat_to_a_house_bot():
    ada, bo = Venue().table(2, hands=1)
    bo.say("leave")
    play_out([ada])
    assert kinds(ada) == ["human", "house", "house", "house"]


def test_a_table_closes_when_its_last_player_leaves():
    (ada,) = Venue().table(1)
    ada.say("leave")
    assert tables(ada) == []


def test_a_rematch_starts_when_everyone_still_seated_has_asked():
    ada, bo, cy = people = Venue().table(3, hands=1)
    assert ada.refused("rematch")["code"] == "wrong_phase"
    play_out(people)
    ada.say("rematch")
    bo.say("rematch")
    assert ada.view["phase"] == "over"
    cy.say("leave")
    assert (ada.view["phase"], ada.view["totals"]) == ("passing", [0, 0, 0, 0])


def test_a_large_lobby_is_paged():
    venue = Venue()
    for _ in range(45):
        venue.enter().say("create")
    ada = venue.enter()
    assert [len(tables(ada, page=page)) for page in (0, 1, 2, 9)] == [20, 20, 5, 5]


def test_a_paused_table_is_listed_after_those_in_play():
    venue = Venue()
    ada, bo, cy = venue.enter(), venue.enter(), venue.enter()
    for person, table in ((ada, "first"), (bo, "second")):
        person.say("create", table=table, bots=["random"] * 3)
    assert tables(cy) == ["first", "second"]
    ada.drop()
    assert tables(cy) == ["second", "first"]


def test_a_rematch_waits_for_someone_who_dropped_but_not_for_ever():
    venue = Venue()
    ada, bo = people = venue.table(2, hands=1)
    play_out(people)
    ada.say("rematch")
    bo.drop()
    venue.wait(29)
    assert ada.view["phase"] == "over"
    venue.wait(1)
    assert (ada.view["phase"], kinds(ada)) == ("passing", ["human", "house", "house", "house"])


def test_a_blip_at_the_end_loses_neither_the_result_nor_the_seat():
    venue = Venue()
    (ada,) = venue.table(1, hands=1)
    play_out([ada])
    ada.drop()
    assert venue.enter(token=ada.token).view["phase"] == "over"


def test_the_final_standing_keeps_the_names_of_those_who_played():
    ada, bo = people = Venue().table(2, hands=1)
    play_out(people)
    bo.say("leave")
    assert ada.view["players"][1]["name"] == "Bo"
