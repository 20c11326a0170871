"""The player whose own server this is, under `hearts host`. Guests go where they are."""

from hearts_protocol.wire.commands import Secret
from hearts_server.config.settings import Config
from hearts_server.core.players import Player, Roster, digest
from hearts_server.core.router import Router
from hearts_server.core.tournaments.requests import Tournaments


class OwnHost:
    def __init__(self, config: Config, roster: Roster, router: Router, tournaments: Tournaments) -> None:
        self._config, self._roster, self._router, self._tournaments = config, roster, router, tournaments
        self._device: str | None = None

    def has_come(self, token: Secret) -> None:
        self._device = digest(token)

    @property
    def _player(self) -> str | None:
        return self._device and self._roster.owner(self._device)

    @property
    def table(self) -> str | None:
        """Where newcomers are pointed: their tournament, or their table unless that is private."""
        if not (host := self._player):
            return self._config.host_table
        if hosted := self._tournaments.run_by(host):
            return hosted
        table = self._router.directory.of(self._roster.find(host))
        if table is None or table.opening.tournament:
            return self._config.host_table
        return None if table.state.policy.code else table.state.name

    def note_move(self, player: Player) -> None:
        """Someone has sat down at a table."""
        own = self._router.directory.of(player)
        if own and player.id == self._player and not own.state.policy.code:
            for table in self._router.directory:  # A host's server has only a few.
                if table is not own:
                    news = f"{player.name} is now at {own.state.name}. Leave this table to join them."
                    self._router.announce(table, news)
