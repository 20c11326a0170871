"""A gateway's guests, whose tokens come from codes that are short enough to type."""

from hearts_protocol.limits import DAY
from tests.support.venue import Venue, play_out


def come(venue, guest, token, name="Ada", address="10.0.0.7"):
    return venue.enter(name, on_behalf_of=address, guest=guest, token=token * 32)


def seated(venue, guest, token):
    client = come(venue, guest, token)
    client.say("create", rules={"hands": 1}, bots=["casual"] * 3)
    return client


def refusal(client):
    return client.last("error")["code"]


def test_a_new_guest_is_stopped_only_by_the_seat_of_a_guest_who_asked_for_that_name():
    venue = Venue()
    venue.enter("Ada").say("create")
    assert seated(venue, "new", "a").name == "Ada 2"
    venue.restart()
    assert refusal(come(venue, "new", "b", "ADA")) == "name_taken"
    assert come(venue, "new", "c", "Ad").name == "Ad"
    assert come(venue, "namesake", "b").name == "Ada 3"
    back = come(venue, "returning", "a")
    back.say("leave")
    assert (back.name, come(venue, "new", "d").name) == ("Ada 2", "Ada 4")


def test_a_wrong_code_changes_nothing_and_guesses_are_limited_by_address_and_in_all():
    venue = Venue(guesses_per_minute=1)
    ada = seated(venue, "new", "a")
    heard = len(ada.lines)
    assert refusal(come(venue, "returning", "b")) == "bad_token"
    assert refusal(come(venue, "returning", "a")) == "limit_reached"
    for number in range(9):
        assert refusal(come(venue, "returning", "b", address=f"10.0.1.{number}")) == "bad_token"
    assert refusal(come(venue, "returning", "a", address="10.0.2.1")) == "limit_reached"
    assert (len(ada.lines), come(venue, "namesake", "c").name) == (heard, "Ada 2")
    venue.wait(61)
    assert (come(venue, "returning", "a").name, refusal(ada)) == ("Ada", "superseded")


def test_a_guest_reserves_no_name_even_after_a_restart_and_is_forgotten_in_time():
    venue = Venue(identity_days=2)
    seated(venue, "new", "a")
    venue.restart()
    play_out([ada := come(venue, "returning", "a")])
    ada.say("leave")
    ada.drop()
    assert venue.enter("Ada").name == "Ada"
    venue.wait(3 * DAY)
    assert refusal(come(venue, "returning", "a")) == "bad_token"
