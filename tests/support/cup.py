"""A tournament on the real core, whose entrants know only protocol 1."""

from tests.support.venue import Venue

NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lee")


class Cup:
    def __init__(self, entrants=6, venue=None, start=True, rules=None, hello=None, **plan):
        self.venue = venue or Venue()
        self.organiser = self.venue.enter("Olga")
        rules = {"hands": 1} | (rules or {})
        (self.created,) = self.organiser.say(
            "create_tournament", tournament="cup", rules=rules, **{"rounds": 2} | plan
        )
        names = [*NAMES, *map(str, range(entrants))][:entrants]
        self.clients = [self.venue.enter(name, **hello or {}) for name in names]
        for client in self.clients:
            assert client.say("join", table=self.created["code"] or "cup")[0]["type"] == "ok"
        if start:
            self.organise("start")

    def organise(self, action, **fields):
        answer = self.organiser.say("organise", id=1, tournament="cup", action=action, **fields)[0]
        assert answer["type"] == "ok", answer

    def refuses(self, action, **fields):
        return self.organiser.refused("organise", tournament="cup", action=action, **fields)

    @property
    def board(self):
        return self.organiser.say("board", tournament="cup", count=1000)[-1]

    @property
    def stage(self):
        return (bill := self.board["bill"])["stage"], bill["round"]

    @property
    def standings(self):
        return {each["name"]: each for each in self.board["standings"]}

    def at_the_table_of(self, client):
        table = client.last("update")["table"]
        return [
            each for each in self.clients if each.heard("update") and each.last("update")["table"] == table
        ]

    def play(self, clients=None):
        """Until none of them has anything to answer."""
        clients = self.clients if clients is None else clients
        while asked := next(filter(self._is_asked, clients), None):
            asked.answer()

    def _is_asked(self, client):
        table = client.connection.open and self.venue.hub.tables.directory.of(client.connection.player)
        player = table and client.connection.player.id
        return (
            table
            and table.state.is_seated(player)
            and (seat := table.state.seat_of(player)).prompted
            and not seat.bot
        )

    def ready(self, clients=None):
        for client in self.clients if clients is None else clients:
            client.say("rematch")

    def play_to_the_end(self):
        while self.play() or self.stage[0] != "over":
            self.organise("next")

    def kill_and_come_back(self):
        self.venue.kill()
        self.venue.start()
        self.organiser = self.venue.enter("Olga", token=self.organiser.token)
        self.clients = [self.venue.enter("Whoever", token=each.token) for each in self.clients]
