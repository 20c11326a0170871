"""What the lobby shows and hears: private tables, chat, and the live list of tables."""

from tests.support.venue import Venue


def test_a_private_table_is_unlisted_and_found_by_its_code_alone():
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo")
    code = ada.say("create", table="den", private=True)[0]["setup"]["code"]
    assert bo.say("list")[0]["tables"] == []
    assert {bo.refused(command, table="den")["code"] for command in ("join", "watch")} == {"no_such_table"}
    assert bo.say("join", table=code.lower())[0]["table"] == "den"


def test_chat_stays_where_it_was_said():
    venue = Venue()
    ada, bo = venue.table(2)
    cy, di, idle_bot = venue.enter("Cy"), venue.enter("Di"), venue.enter("Bot")
    di.say("list", follow=True)
    ada.say("say", text=" nice\x1b[2J\u202e card ")
    cy.say("say", text="anyone?")
    heard = [[chat["text"] for chat in each.heard("chat")] for each in (ada, bo, cy, di, idle_bot)]
    assert heard == [["nice[2J card"], ["nice[2J card"], ["anyone?"], ["anyone?"], []]
    assert ada.refused("say", text="x" * 201)["reason"] == "text_too_long"


def test_a_follower_gets_at_most_two_pages_a_second_and_only_if_they_changed():
    venue = Venue()
    ada = venue.enter()
    ada.say("list", follow=True)
    for number in range(30):
        venue.table(1, f"t{number}")
    venue.wait(0.5)
    assert [len(page["tables"]) for page in ada.heard("tables")] == [0, 20]
    venue.table(1, "one more on page two")
    venue.wait(5)
    assert len(ada.heard("tables")) == 2
