"""Bringing a running server's settings up to date with its config file."""

from attrs import evolve

from hearts_server.config.certificate import load_operators_certificate
from hearts_server.config.settings import SETTINGS, Config

NEED_A_RESTART = (
    *("bind", "lan", "port", "ssh", "ssh_sessions", "metrics_port", "name", "data", "durability"),
    *("house", "grace_seconds", "abandon_seconds"),
)
# A host's invitation has their own key and the password in it.
_NOT_FOR_A_HOST = ("tls_cert", "tls_key", "password")


def reload(config: Config) -> tuple[list[str], list[str]]:
    """Returns the settings that it has changed, and those that wait. After a `Failure`, none has changed.

    The file is compared with what it said before, so what the program has set for itself is left alone.
    """
    was, now = Config(**config.as_read), Config(**config.read_again())
    differing = [name for name in (*SETTINGS, "house", "presets") if getattr(was, name) != getattr(now, name)]
    fixed = NEED_A_RESTART + (_NOT_FOR_A_HOST if config.host_table else ())
    changes = {name: getattr(now, name) for name in differing if name not in fixed}
    load_operators_certificate(evolve(config, **changes))
    for name, value in changes.items():
        setattr(config, name, value)
    config.as_read = {**config.as_read, **changes}
    return list(changes), [name for name in differing if name in fixed]
