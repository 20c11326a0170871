"""A server of any size and age, and each request that can be made of it."""

import orjson

from hearts_protocol.wire.codec import decode_command
from tests.support.venue import Client, Venue, play_out


def crowded(folder, games, tables):
    """Ada has played all the games. Four namesakes sit at each table, and one more waits at a quick one."""
    venue = Venue(
        folder=folder,
        max_tables=10**6,
        max_connections=10**6,
        commands_per_second=10**6,
        chats_per_minute=10**6,
    )
    (ada,) = venue.table(1, hands=1)
    play_out([ada])
    ada.say("leave")
    venue.store.db.executescript(f"""
        BEGIN;
        CREATE TEMP TABLE copies AS WITH RECURSIVE c(n) AS
            (SELECT 2 UNION ALL SELECT n + 1 FROM c WHERE n < {games}) SELECT n FROM c;
        INSERT INTO games SELECT n, header, summary FROM copies CROSS JOIN games ON number = 1;
        INSERT INTO hands SELECT n, number, score, lines FROM copies CROSS JOIN hands ON game = 1;
        INSERT INTO played SELECT '{ada.connection.player.id}', n, n, 'Ada' FROM copies;
        INSERT INTO results SELECT player, n, date, place, 1500, 1 FROM copies CROSS JOIN results ON game = 1;
        INSERT INTO players (id, name, kind, seen, seen_at_age, has_played, reserved)
            SELECT 'old' || n, 'Old ' || n, 'human', 0, 0, 1, 'old' || n FROM copies;
        INSERT INTO figures (player, period, games, hands, board, tier, mu, sigma)
            SELECT 'old' || n, period, 1, 1, 'people', 2, n % 50, 3 FROM copies
            CROSS JOIN (SELECT DISTINCT period FROM figures);
        COMMIT;
    """)
    venue.store.last_game = games
    for number in range(tables):
        for seat in range(4):
            _unheard(venue, {"type": "join" if seat else "create", "table": f"t{number}"})
        _unheard(venue, {"type": "join", "seat": 0})
    venue.hub.take_output()
    return venue, ada


def _unheard(venue, command):
    """With no commit. Wine keeps a file open for each look at a locked store, and would run out of them."""
    client = Client(venue, "127.0.0.1")
    venue.clients[client.connection], client.lines = client, _Sink()
    for each in ({"type": "hello", "versions": [1], "updates": "turns"}, command):
        venue.hub.received(client.connection, decode_command(orjson.dumps(each)))


class _Sink(list):
    def append(self, line):
        pass


def requests(venue, ada, games):
    """By name, a few commands that leave the server as they found it."""

    def says(*commands):
        def say():
            for kind, fields in commands:
                assert all(reply["type"] != "error" for reply in ada.say(kind, **fields)), kind

        return say

    def admin(*orders):
        secret = venue.hub.operator_secret
        return [(f"admin_{action}", {"secret": secret, "target": target}) for action, target in orders]

    leave = ("leave", {})
    return {
        "hello": lambda: venue.enter("Player").drop(),
        "history": says(("history", {})),
        "history, last page": says(("history", {"page": games // 50 - 1})),
        "replay": says(("replay", {"game": games // 2})),
        "leaderboard": says(("leaderboard", {})),
        "leaderboard, this month": says(("leaderboard", {"period": "month", "who": "all"})),
        "profile": says(("profile", {})),
        "devices": says(("devices", {}), ("link_device", {})),
        "list": says(("list", {})),
        "list, last page": says(("list", {"page": 10**6})),
        "create, say, start": says(
            ("create", {}), ("say", {"text": "hi"}), ("sit", {"seat": 1}), ("start", {}), leave
        ),
        "join": says(("join", {}), leave, ("join", {"seat": 0}), leave),
        "watch": says(("watch", {"table": "t1"}), leave),
        "admin status": says(*admin(("status", ""))),
        "admin tables": says(*admin(("tables", "0"))),
        "admin ban": says(
            *admin(("ban", "old 9"), ("unban", "old 9"), ("ban", "192.0.2.1"), ("unban", "192.0.2.1"))
        ),
    }
