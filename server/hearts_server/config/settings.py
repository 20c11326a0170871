"""What an operator decides. Each setting is a key in the config file, a flag, and a `HEARTS_` variable."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import Factory, define, field

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.rules import Presets
from hearts_protocol.limits import DAY, MAX_CLIENT_LINE, MAX_SERVER_LINE
from hearts_protocol.settings import Flag, Number, OneOf, Text, declared, setting
from hearts_protocol.text import MAX_REMARK, counted, find_keyword, quote, suggest
from hearts_protocol.wire.address import DEFAULT_PORT, SSH_PORT
from hearts_protocol.wire.commands import MAX_CLOCK

_PATH = Text(4096)
_COUNT = Number(1, 1_000_000)


@define(kw_only=True, repr=False)
class Config:
    """A running server's is changed in place by a reload, so read a setting when it is needed."""

    # The command that runs each house bot as an engine. The first bot fills empty seats.
    house: Mapping[str, tuple[str, ...]]
    presets: Presets = Factory(dict)  # the operator's own
    host_table: str | None = None  # where newcomers are pointed
    internet: bool = False  # A host has asked their router to let friends in.
    files_for: int = 1 << 30  # how many connections the system's limit on open files allows
    as_read: Mapping[str, Any] = Factory(dict)  # from the file, the variables and the flags
    read_again: Callable[[], Mapping[str, Any]] = field(default=dict, eq=False)

    bind: str = setting("", Text(255), "The address to listen on; loopback if not given.")
    lan: bool = setting(False, Flag(), "Listen on every address, and announce the server to the LAN.")
    port: int = setting(DEFAULT_PORT, Number(0, 65535), "The TCP port; 0 picks a free one.")
    ssh: int | None = setting(
        None,
        Number(0, 65535, optional=True, bare=SSH_PORT),
        f"Let people play with ssh alone, on port {SSH_PORT} or this one.",
    )
    name: str = setting("Hearts", Text(40), "What players see the server as.")
    data: str = setting("", _PATH, "The folder for its games; one in your data folder if not given.")
    password: str = setting("", Text(200, secret=True), "What players must give to come in.")
    tls_cert: str = setting("", _PATH, "A PEM certificate chain, in place of the one that the server makes.")
    tls_key: str = setting("", _PATH, "Its private key, unless that is in the same file.")
    require_tls: bool | None = setting(
        None, Flag(), "Refuse plain connections from other machines. If not given, only with tls_cert."
    )
    durability: str = setting(
        "full", OneOf(("normal", "full")), "With normal, a power cut can take back the last second of play."
    )

    motd: str = setting("", Text(MAX_REMARK), "A message of the day, which everyone sees on arriving.")
    chat_log_days: int = setting(0, Number(0, 3650), "How long chat is kept for the operator; 0 keeps none.")
    backup_hours: int = setting(24, Number(0, 24 * 365), "The time between backups; 0 makes none.")
    backups_kept: int = setting(7, Number(1, 10_000), "How many of those are kept.")
    backup_folder: str = setting("", _PATH, "Where; backups in the data folder if not given.")
    metrics_port: int | None = setting(
        None, Number(0, 65535, optional=True), "A port on loopback for Prometheus metrics."
    )

    turn_seconds: int = setting(
        120, Number(0, MAX_CLOCK), "The turn clock where a table sets none; 0 is off."
    )
    grace_seconds: int = setting(30, Number(0, DAY), "How long a dropped player is waited for.")
    abandon_seconds: int = setting(DAY, Number(1, 3650 * DAY), "How long a table lasts with nobody there.")
    identity_days: int = setting(
        365, Number(1, 36500), "How long an unused identity that has played is kept."
    )
    name_hours: int = setting(
        192, Number(0, 24 * 3650), "How long a name is kept for one who has never come back; 0 reserves none."
    )

    max_line: int = setting(MAX_CLIENT_LINE, Number(1024, MAX_SERVER_LINE), "Bytes in a client's line.")
    max_unsent: int = setting(MAX_SERVER_LINE, Number(1 << 17, 1 << 30), "Bytes waiting for a slow reader.")
    handshake_seconds: int = setting(30, Number(1, DAY), "Time from connecting to hello.")
    max_connections: int = setting(20_000, _COUNT, "Connections in all.")
    ssh_sessions: int = setting(200, _COUNT, "SSH connections in all.")
    max_tables: int = setting(10_000, _COUNT, "Tables in all.")
    connections_per_address: int = setting(100, _COUNT, "Connections at once from one address.")
    connections_per_minute: int = setting(300, _COUNT, "New connections from one address.")
    guesses_per_minute: int = setting(10, _COUNT, "Wrong passwords, or codes, from one address.")
    tables_per_address: int = setting(50, _COUNT, "Open tables created from one address.")
    tables_per_player: int = setting(5, _COUNT, "Open tables created by one player.")
    bots_per_player: int = setting(15, Number(0, 1_000_000), "House bots seated at one player's tables.")
    max_tournaments: int = setting(100, Number(0, 1_000_000), "Unfinished tournaments in all.")
    tournaments_per_address: int = setting(10, _COUNT, "Unfinished tournaments created from one address.")
    tournaments_per_player: int = setting(3, Number(0, 1_000_000), "Those created by one player.")
    watchers_per_table: int = setting(50, Number(0, 1_000_000), "People watching one table.")
    commands_per_second: int = setting(50, _COUNT, "Commands on one connection, apart from legal moves.")
    chats_per_minute: int = setting(30, _COUNT, "Remarks on one connection.")

    @property
    def greeting(self) -> str:
        kept = f"Chat here is kept for {counted(self.chat_log_days, 'day')}." if self.chat_log_days else ""
        return " · ".join(filter(None, (self.motd, kept)))

    @property
    def refuses_plain(self) -> bool:
        return bool(self.tls_cert or self.internet) if self.require_tls is None else self.require_tls

    @property
    def default_bot(self) -> str:
        return next(iter(self.house))

    def house_bot(self, name: str | None) -> str:
        """The one that a player has named, or else the default."""
        if bot := self.default_bot if name is None else find_keyword(name, self.house):
            return bot
        hint = suggest(name or "", self.house)
        raise Refusal(Code.NO_SUCH_BOT, f"There is no house bot {quote(name)}. {hint}")


SETTINGS = declared(Config)
