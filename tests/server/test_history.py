import orjson
import pytest

from hearts_protocol import record
from tests.support.positions import rigged_dealer
from tests.support.venue import Venue, play_out, play_until


def fetch(client, game):
    lines, page = [], {"more": True, "page": -1}
    while page["more"]:
        (page,) = client.say("replay", game=game, page=page["page"] + 1)
        lines += page["lines"]
    return lines


def test_a_long_game_comes_in_pages_and_replays_to_its_result():
    (ada,) = Venue().table(1, hands=21, players=6, passing="none")
    play_out([ada])
    _, moments = record.replay(b"\n".join(map(orjson.dumps, fetch(ada, 1))))
    (past,) = ada.say("history")[0]["games"]
    assert list(moments[-1].game.sheet[-1].totals) == past["totals"] == ada.view["totals"]
    assert (past["hands"], past["winners"]) == (21, ada.view["winners"])


def test_nothing_of_an_unfinished_hand_can_be_fetched():
    ada, bo = people = Venue().table(2)
    assert [line["type"] for line in fetch(ada, 1)] == ["header"]
    play_until(people, lambda: ada.view["hand_number"] == 2 and len(ada.view["tricks"]) == 11)
    bo.say("leave")
    ada.say("leave")
    kinds = [line["type"] for line in fetch(bo, 1)]
    assert (kinds.count("deal"), kinds[-3:]) == (1, ["hand_score", "seated", "seated"])


@pytest.mark.parametrize("game", [1, 2, -1, 2**63 + 5])
def test_a_game_is_only_for_those_who_played_it(game):
    venue = Venue()
    play_out(venue.table(1, hands=1))
    assert venue.enter("Eve").refused("replay", game=game)["code"] == "no_such_game"


def test_looking_back_from_a_second_connection_disturbs_nobody():
    venue = Venue()
    (ada,) = venue.table(1)
    looker = venue.enter(token=ada.token, look_only=True)
    assert len(looker.say("history")[0]["games"]) == 1
    assert (looker.refused("leave")["code"], ada.hung_up) == ("not_allowed", False)


def test_the_figures_count_games_wins_points_queens_and_moons():
    # Ada shoots the moon.
    ada, _ = people = Venue(dealer=rigged_dealer()).table(2, hands=2, passing="none")
    play_out(people)
    (standings,) = ada.say("leaderboard", who="all")
    counts = "kind", "games", "wins", "hands", "points", "queens", "moons"
    assert {row["name"]: [row[each] for each in counts] for row in standings["leaders"]} == {
        "Ada": ["human", 1, 1, 2, 0, 0, 2],
        "Bo": ["human", 1, 0, 2, 52, 0, 0],
        "casual": ["house", 1, 0, 4, 104, 0, 0],
    }


def test_partners_win_together():
    people = Venue().table(4, hands=1, teams=True, scoring="spot")
    play_out(people)
    figures = [(each.standing["wins"], each.standing["points"]) for each in people]
    assert figures[:2] == figures[2:]
    assert figures[0] != figures[1]
