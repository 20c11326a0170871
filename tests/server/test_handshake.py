import pytest

from tests.support.venue import Venue


def test_only_info_may_precede_hello():
    client = Venue(name="Attic").connect()
    (info,) = client.say("info")
    assert (info["name"], info["versions"]) == ("Attic", [1])
    assert client.refused("join")["code"] == "hello_first"
    assert client.say("hello", versions=[3, 1, 2])[0]["version"] == 1
    assert client.refused("hello", versions=[1])["code"] == "already_welcomed"


def test_an_unsupported_version_is_fatal_and_lists_the_supported():
    client = Venue().connect()
    error = client.refused("hello", versions=[2])
    assert (error["code"], error["fatal"], error["versions"]) == ("unsupported_version", True, [1])
    assert client.hung_up
    assert client.say("hello", versions=[1]) == []


@pytest.mark.parametrize("password", [None, "", "sésame "])
def test_a_wrong_password_is_fatal(password):
    venue = Venue(password="sésame")
    assert venue.enter(password=password).last("error")["code"] == "bad_password"
    assert venue.enter(password="sésame").token


def test_a_name_in_use_gets_a_number_and_is_free_again_when_its_holder_goes():
    venue = Venue()
    first, second, long = venue.enter("Ada"), venue.enter("ADA"), [venue.enter("x" * 24) for _ in range(2)]
    assert second.last("welcome")["name"] == "ADA 2"
    assert long[1].last("welcome")["name"] == "x" * 22 + " 2"
    first.drop()
    assert venue.enter("Ada").last("welcome")["name"] == "Ada"


def test_names_carry_no_control_or_bidi_characters(caplog):
    caplog.set_level("INFO")
    ada = Venue().enter("A\x1b[31m\u202eda\n")
    ada.say("create", table="kit\x07chen\r", bots=["casual"] * 3)
    assert (ada.view["players"][0]["name"], ada.last("update")["table"]) == ("A[31mda", "kitchen")
    assert "kitchen: A[31mda," in caplog.text


def test_a_bad_token_disturbs_nobody_and_hello_can_be_said_again():
    client = Venue().connect()
    error = client.refused("hello", versions=[1], token="nonsense")
    assert (error["code"], error["fatal"]) == ("bad_token", False)
    assert client.say("hello", versions=[1])[0]["type"] == "welcome"


@pytest.mark.parametrize("updates", ["all", "turns"])
def test_a_token_resumes_the_seat_with_its_open_prompt(updates):
    venue = Venue()
    ada, bo = venue.table(2)
    prompt = ada.prompt
    ada.drop()
    assert bo.view["players"][0]["connected"] is False
    welcome, update = venue.connect().say("hello", versions=[1], token=ada.token, updates=updates)
    assert (welcome["name"], welcome["table"], update["prompt"]) == ("Ada", "kitchen", prompt)
    assert bo.view["players"][0]["connected"] is True


def test_the_newest_connection_wins():
    venue = Venue()
    ada, bo = venue.table(2)
    again = venue.enter(token=ada.token)
    assert (ada.last("error")["code"], ada.hung_up) == ("superseded", True)
    ada.drop()
    assert bo.view["players"][0]["connected"] is True
    assert again.answer()[0]["type"] == "update"


def test_a_command_with_an_id_gets_one_ok_before_its_updates_or_one_error():
    ada = Venue().enter()
    assert [m["type"] for m in ada.say("create", id=4)] == ["ok", "update"]
    assert ada.last("ok") == {"type": "ok", "id": 4}
    assert ada.refused("create", id="five")["id"] == "five"
    assert ada.refused("move", id=0)["id"] == 0
