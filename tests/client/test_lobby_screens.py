"""The lobby, the form, the waiting room and chat, on screen."""

import pytest

from hearts_client.net.route import SeatRequest
from hearts_client.session.forms import SoloForm, TableForm
from hearts_client.text.invitation import Invitation
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import OPTIONS, Preset, Rules, read_presets
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import Configure
from hearts_protocol.wire.messages import Chat
from hearts_server.table.table import Table
from tests.support import scenes
from tests.support.terminal import DOWN, ENTER, ESC, LEFT, RIGHT, Terminal, solo, visitor
from tests.support.venue import Venue, play_until


def test_the_lobby_is_live():
    venue = Venue()
    me = visitor(venue)
    venue.enter("Bo").say("create", table="attic")
    me.wait(0.5)
    assert "3 seats free" in me.text
    me.click("attic")
    assert "Waiting for the game to start" in me.text


def test_the_lobby_tells_a_paused_game_from_one_in_play():
    venue = Venue()
    me, bo = visitor(venue), venue.enter("Bo")
    bo.say("create", bots=["random"] * 3)
    me.wait(0.5)
    assert "playing hand 1" in me.text
    bo.drop()
    me.wait(0.5)
    assert "paused in hand 1" in me.text


@pytest.mark.parametrize("key", [RIGHT, "\x1b[6~"])
def test_the_lobby_offers_its_pages_and_keeps_the_place_through_a_restart(key):
    venue = Venue()
    for _ in range(21):
        venue.enter().say("create")
    me = visitor(venue)
    assert "←→ page" in me.text
    me.type(key)
    assert "page 2 of 2" in me.text
    me.lose_connection()
    venue.restart()
    me.reconnect()
    assert "page 2 of 2" in me.text


def test_the_form_opens_a_table_with_a_preset_bots_and_a_typed_option():
    me = visitor(Venue())
    me.type("n", "Den", ENTER, DOWN, RIGHT, RIGHT, DOWN, LEFT, DOWN, RIGHT, DOWN, RIGHT)
    me.click("Target")
    me.type("61", ENTER, ENTER)
    rules = me.view.rules
    assert (me.table.latest.table, rules.players, rules.odd_cards, rules.target) == ("Den", 3, "kitty", 61)
    assert [each and each.bot for each in me.view.players] == [None, None, "random"]


def test_a_refused_form_says_why_and_keeps_what_was_filled_in():
    me = visitor(Venue())
    me.type("n", DOWN, DOWN, RIGHT)
    me.click("rotate")
    me.type(LEFT, LEFT, ENTER)
    assert "passing=across needs an even table" in me.text
    me.type(LEFT, ENTER)
    assert (me.view.rules.players, me.view.rules.passing) == (5, "right")


def test_a_seat_is_chosen_and_the_table_started_with_bots_of_a_level():
    me = visitor(Venue())
    me.choose("quick")
    me.type(DOWN, DOWN, RIGHT, ENTER)
    assert (me.view.seat, me.view.phase, me.view.players[0].bot) == (2, "passing", "random")


def test_a_private_table_is_joined_by_its_code_in_any_case():
    host = scenes.waiting_room()
    me = visitor(host.venue, "Pat")
    assert "Sam's table" not in me.text
    me.choose("code", f" {host.table.latest.setup.code.lower()} ")
    assert "Sam's table" in me.text


def test_chat_reaches_the_table_and_can_be_muted_for_one_or_all():
    me = scenes.chatting()
    bo = next(iter(me.venue.clients.values()))
    me.type(ENTER)
    assert bo.last("chat").items() >= {"name": "Ada", "text": "on my way", "table": "kitchen"}.items()
    for mute, unmute in (
        (("c", "/mute bo", ENTER), ("c", "/unmute Bo", ENTER)),
        (("g", "mute all", ENTER), ("g", "unmute", ENTER)),
    ):
        me.type(*mute)
        bo.say("say", text="hush")
        assert "hush" not in me.text
        me.type(*unmute)
        bo.say("say", text=f"back {len(mute)}")
        assert f"Bo: back {len(mute)}" in me.text


def test_a_huge_paste_is_cut_short_and_plays_no_card():
    me = scenes.chatting()
    me.type("\x1b[200~" + "qs\r\u202e" * 5000 + "\x1b[201~", ENTER)
    assert len(me.client.last("chat")["text"]) <= 200
    me.type("\x1b[200~2c 3d 6d\r\x1b[201~")
    assert me.picker.marked == []


def test_a_latecomer_watches_until_the_next_deal_and_then_has_the_seat():
    me = scenes.watching(speed="instant")
    lee = next(client for client in me.venue.clients.values() if client.last("welcome")["name"] == "Lee")
    me.type(ENTER, ENTER)
    assert "You take over from Otter at the next deal" in me.text
    play_until([lee], lambda: lee.view["hand_number"] == 2)
    me.wait(10)
    assert "Choose 3 cards to pass right" in me.text


def test_leaving_a_game_asks_first_and_leads_to_the_lobby():
    me = scenes.chatting()
    me.type(ESC, ESC)
    assert "a bot will take" in me.text
    me.type("y", ENTER)
    assert "playing hand 1" in me.text


def test_a_guest_goes_to_the_hosts_table_or_if_it_is_full_waits_there_for_a_seat():
    venue = Venue(host_table="home")
    venue.enter("Bo").say("create", table="home", bots=["casual"] * 2)
    assert "Choose 3 cards" in visitor(venue).text
    assert "watching, and next for a seat" in visitor(venue, "Cy").text


def test_a_table_asked_for_by_name_is_that_or_nothing():
    with pytest.raises(Failure, match="no table"):
        Terminal(Venue(), SeatRequest("attic"))


def test_the_host_is_asked_before_ending_everyones_games():
    me = visitor(Venue())
    me.session.invite_with(Invitation(Address("127.0.0.1")))
    me.type(ESC)
    assert "run on your machine" in me.text


def test_a_solo_game_that_the_server_closes_says_so(monkeypatch):
    me = solo()
    monkeypatch.setattr(Table, "handle", lambda *_: 1 / 0)
    with pytest.raises(Failure, match="A fault in the server has closed kitchen"):
        me.answer()


def test_a_half_typed_remark_does_not_follow_you_to_the_lobby():
    venue = Venue()
    (bo,) = venue.table(1)
    me = visitor(venue, table="kitchen", watch=True)
    me.type("c", "just between us")
    bo.say("leave")
    me.wait(0)
    me.type(ENTER)
    assert me.client.heard("chat") == []


def test_a_lost_connection_is_shown_and_the_move_made_meanwhile_is_kept():
    me = scenes.chatting()
    me.type(ESC)
    me.lose_connection()
    me.venue.restart()
    assert "Reconnecting" in me.text
    cards = me.view.hand[:3]
    me.type(*cards, ENTER)
    me.reconnect()
    assert (me.view.passed, "Reconnecting" in me.text) == (cards, False)


def test_the_form_offers_the_operators_presets_and_the_players_own():
    venue = Venue(presets=read_presets({"club": {"sun": 52}}))
    for steps, rules in ((1, Rules(pass_count=2)), (2, Rules(sun=52))):
        me = visitor(venue, f"P{steps}", presets=read_presets({"ours": {"pass_count": 2}}))
        me.type("n", DOWN, *[LEFT] * steps, ENTER)
        assert me.view.rules == rules
    assert venue.enter().say("create", rules={"preset": "Club"})[0]["view"]["rules"]["sun"] == 52


def test_every_option_has_a_row_in_the_form():
    me, seen = visitor(Venue()), ""
    me.type("n")
    for _ in TableForm(me.session.welcome, {}).settings:
        seen += " ".join(me.text.replace("│", "").split())
        me.type(DOWN)
    assert [name for name, option in OPTIONS.items() if option.help[:40] not in seen] == []


def test_a_preset_that_is_passed_on_the_way_to_another_leaves_nothing_behind():
    me, own = solo(rules={"players": 3, "target": 50}), {"short": Preset("", {"players": 5, "hands": 2})}
    table = TableForm.of(me.table.latest, me.session.welcome, own)
    for draft in (table, SoloForm(me.session.lobby.wanted.create, me.session.welcome, own)):
        for preset in [*draft.presets, "standard"]:
            draft["preset"] = preset
        assert (draft["players"], draft["hands"]) == (3, Rules().hands)
    assert table.changes() == Configure()
    table["target"], table["preset"] = 60, "omnibus"
    assert table["target"] == 60
    table["preset"], table["target"], table["preset"] = "spot", 400, "standard"
    assert table["target"] == 60


def test_a_remark_on_a_choice_goes_when_the_clock_has_made_it():
    venue = Venue()
    venue.enter("Bo").say("create", table="k", bots=["casual"] * 2, clock=30)
    me = visitor(venue, table="k")
    me.type(ENTER)
    assert "Choose first" in me.text
    me.wait(31)
    assert "Choose first" not in me.text


def test_a_notice_from_the_server_stays_on_screen_until_a_key_and_cannot_be_muted():
    me = solo()
    me.session.log.mute("", True)
    me.session.hear(
        Chat("Hearts", "This server has gone back to a backup. " + "It is lost. " * 4, None, notice=True)
    )
    me.wait(60)
    assert "gone back to a backup" in me.screen.display[0]
    me.type(RIGHT)
    assert "gone back" not in me.screen.display[0]
