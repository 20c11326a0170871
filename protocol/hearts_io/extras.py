"""Telling a user which optional part of Hearts to install."""

from importlib.util import find_spec

from hearts_protocol.errors import Failure

_MODULES = {
    "ssh": ("asyncssh", "segno"),
    "metrics": ("prometheus_client",),
    "cluster": ("distributed",),
    "train": ("torch",),
}


def require(extra: str, what: str) -> None:
    """Raises `Failure` unless it is installed. Nothing is imported."""
    if not all(map(find_spec, _MODULES[extra])):
        raise Failure(f"{what} needs the {extra} extra. In a clone of Hearts, run: pip install '.[{extra}]'")
