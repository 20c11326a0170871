"""Linking and revoking a player's devices, and the operator's recovery, merging and erasure."""

import orjson
import pytest

from tests.support.damage import contents
from tests.support.venue import Venue, play_out

HOUR, FAR = 60 * 60, "192.0.2.7"


def gone(venue, *clients):
    for each in clients:
        each.drop()
    venue.wait(61)


FULL_WIDTH = {point: point + 0xFEE0 for point in range(0x21, 0x7F)}


PASTES = ["{}", " {}.\n", "“{}”", "`{}`", "Code: {}", "hearts join 10.0.0.7 --table {} --name Bo", "\u200b{}"]


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("spelling", [str.lower, " ".join, "–".join, lambda code: code.translate(FULL_WIDTH)])
def test_every_kind_of_code_is_taken_as_it_was_pasted(paste, spelling):
    def pasted(code):
        return paste.format(spelling(code))

    venue = Venue()
    ada, bo, cy, phone = map(venue.enter, ("Ada", "Bo", "Cy", "Phone"))
    table = ada.say("create", table="den", private=True)[0]["setup"]["code"]
    assert bo.say("join", table=pasted(table))[0]["table"] == "den"
    cup = ada.say("create_tournament", tournament="cup", private=True)[0]["code"]
    assert cy.say("join", table=pasted(cup))[0]["type"] == "ok"
    phone.say("link_device", code=pasted(code_for(cy)))
    assert phone.name == "Cy"


def test_another_login_on_one_device_does_not_rename_the_other():
    venue = Venue()
    laptop, key = venue.regular(), venue.enter("ada")
    key.say("link_device", code=code_for(laptop))
    gone(venue, key)
    gone(venue, venue.enter("root", token=key.token))
    assert venue.enter("Ada", token=laptop.token).name == "Ada"


def test_a_person_and_a_bot_are_not_made_one_and_a_look_alike_is_not_erased():
    venue = Venue()
    gone(venue, venue.regular("Eli"), venue.regular("Robot", kind="bot"))
    assert venue.order("merge", "Robot", "Eli")["code"] == "not_allowed"
    assert "Did you mean Eli?" in venue.order("erase", "E1l")["message"]


def code_for(client):
    return client.say("link_device")[0]["code"]


def test_a_linked_device_is_the_same_player_and_brings_its_own_games(short_games_are_rated):
    venue = Venue()
    laptop, phone = (
        venue.regular(games=2, rated=True, device="Linux"),
        venue.regular("ada", rated=True, device="phone"),
    )
    rating, code = laptop.standing["rating"], code_for(laptop)
    venue.restart()
    phone = venue.enter("ada", token=phone.token)
    assert (
        "become Ada for good, and give up the name ada 2"
        in phone.refused("link_device", code=code)["message"]
    )
    *_, devices = phone.say("link_device", code=f" {code.lower().replace('-', ' ')} ")
    assert [(each["label"], each["this"]) for each in devices["devices"]] == [
        ("Linux", False),
        ("phone", True),
    ]
    assert (phone.name, phone.standing["games"], phone.standing["rating"]) == ("Ada", 3, rating)
    assert [each["game"] for each in phone.say("profile")[0]["trend"]] == [1, 2]
    assert [game["game"] for game in phone.say("history")[0]["games"]] == [3, 2, 1]
    assert venue.enter("Eve").refused("link_device", code=code)["code"] == "bad_code"
    venue.restart()
    assert [venue.enter("ada", token=phone.token).name, venue.enter(token=laptop.token).name] == ["Ada"] * 2


def test_a_game_in_play_moves_to_the_new_device():
    (laptop,) = (venue := Venue()).table(1, hands=1)
    (phone := venue.enter("Phone")).say("link_device", code=code_for(laptop))
    assert (laptop.last("error")["code"], phone.view) == ("superseded", laptop.view)
    play_out([phone])


def test_a_code_lasts_ten_minutes_is_stored_hashed_and_cannot_be_guessed_at():
    venue = Venue(guesses_per_minute=3)
    ada, eve = venue.enter(), venue.enter("Eve", FAR)
    code = code_for(ada)
    assert code.replace("-", "") not in str(contents(venue.store.file))
    guesses = [eve.refused("link_device", code=each)["code"] for each in ("a", "b", "c", code)]
    assert guesses == ["bad_code"] * 3 + ["limit_reached"]
    assert ada.refused("link_device", code=code)["code"] == "not_allowed"
    venue.wait(601)
    assert eve.refused("link_device", code=code)["code"] == "bad_code"


def test_a_revoked_device_is_cut_off_at_once_and_cannot_use_its_code():
    venue = Venue()
    laptop, phone = venue.regular(), venue.enter("Phone")
    phone.say("link_device", code=code_for(laptop))
    looker, spare = venue.enter(token=phone.token, look_only=True), code_for(phone)
    laptop = venue.enter(token=laptop.token, look_only=True)
    assert laptop.refused("revoke_device", number=1)["code"] == "not_allowed"
    assert laptop.refused("revoke_device", number=3)["code"] == "no_such_device"
    assert len(laptop.say("revoke_device", number=2)[0]["devices"]) == 1
    assert (phone.last("error")["reason"], looker.say("history")[0]["games"]) == ("revoked", [])
    assert venue.enter(token=phone.token).last("error")["code"] == "bad_token"
    assert venue.enter("Eve").refused("link_device", code=spare)["code"] == "bad_code"


def test_a_revoked_ssh_key_comes_back_as_a_stranger():
    venue = Venue()
    key = {"token": "from the key", "on_behalf_of": FAR}
    (laptop := venue.enter("Laptop")).say("link_device", code=code_for(venue.regular(**key)))
    laptop.say("revoke_device", number=1)
    assert (venue.enter(**key).name, laptop.hung_up) == ("Ada 2", False)


def test_linking_sheds_no_mute_and_takes_nobody_from_a_table():
    venue = Venue()
    eve, clean = venue.enter("Eve"), venue.enter("Clean")
    venue.order("mute", "Eve")
    eve.say("create")
    code = code_for(clean)
    assert eve.refused("link_device", code=code)["code"] == "already_seated"
    eve.say("leave")
    eve.say("link_device", code=code)
    assert (eve.name, eve.refused("say", text="hi")["reason"]) == ("Clean", "muted")


def test_the_operator_lets_someone_back_in_and_takes_away_what_was_lost():
    venue = Venue()
    gone(venue, lost := venue.regular())
    code = venue.order("recover", "ada")["code"]
    venue.wait(12 * HOUR)
    (new := venue.enter()).say("link_device", code=code)
    venue.order("revoke", "Ada", 1)
    assert (new.name, new.standing["games"], code in str(venue.order("log"))) == ("Ada", 1, False)
    assert venue.enter(token=lost.token).last("error")["code"] == "bad_token"


def test_the_operator_renames_and_merges():
    venue = Venue()
    ada, other = venue.regular(), venue.regular("Adah")
    assert venue.order("rename", "Adah", "ADA")["code"] == "name_taken"
    venue.order("rename", "Ada", "Countess")
    venue.order("merge", "Adah", "Countess")
    assert (ada.name, other.name, other.standing["games"]) == ("Countess", "Countess", 2)
    venue.restart()
    assert (venue.enter("Ada", token=ada.token).name, venue.enter("Adah").name) == ("Countess", "Adah")


def test_an_erased_player_is_in_no_record_and_the_others_keep_their_games():
    venue = Venue(chat_log_days=1)
    ada, bo = people = venue.table(2, hands=1)
    bo.say("say", text="a secret")
    play_out(people)
    assert venue.order("erase", "Bo")["code"] == "already_seated"
    for each in people:
        each.say("leave")
    venue.order("erase", "Bo")
    assert (bo.hung_up, venue.enter(token=bo.token).last("error")["code"]) == (True, "bad_token")
    told = orjson.dumps(
        [
            ada.say(*each[:1], **each[1])
            for each in (("history", {}), ("replay", {"game": 1}), ("leaderboard", {}), ("profile", {}))
        ]
    )
    assert (b'"Bo"' in told, told.count(b"(erased)"), venue.order("chat")["rows"]) == (False, 2, [])
    assert venue.enter("Bo").name == "Bo"
