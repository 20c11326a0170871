"""What some tests need that Windows, or Wine, does not have."""

import sys

import pytest

WINDOWS = sys.platform == "win32"
SHELL = "cmd" if WINDOWS else "sh"
needs_signals = pytest.mark.skipif(WINDOWS, reason="Windows has no POSIX signals")
needs_links = pytest.mark.skipif(WINDOWS, reason="Windows needs a privilege for links, and Wine makes none")
needs_fifos = pytest.mark.skipif(WINDOWS, reason="Windows has no FIFOs")
deletes_open_files = pytest.mark.skipif(WINDOWS, reason="Windows lets nobody delete or move an open file")


def is_private(file):
    """Windows keeps that in an access list, which `test_operating_systems.py` looks at."""
    return WINDOWS or file.stat().st_mode & 0o077 == 0
