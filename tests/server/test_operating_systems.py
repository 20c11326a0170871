"""What differs between systems. macOS is played by a stand-in that behaves as its manual says."""

import os
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from hearts_io import system
from hearts_io.files import private_folder, replace_bytes
from hearts_protocol.settings import engine_command
from hearts_server.store.store import Store

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit or call")


@posix
def test_open_files_are_raised_as_far_as_macos_allows(monkeypatch):
    def set_limit(_, limits):
        if limits[0] > 10_240:
            raise ValueError("current limit exceeds maximum limit")

    monkeypatch.setattr(system.resource, "getrlimit", lambda _: (256, system.resource.RLIM_INFINITY))
    monkeypatch.setattr(system.resource, "setrlimit", set_limit)
    assert 9000 < system.raise_open_files(20_128) <= 10_240


@posix
def test_on_macos_a_sync_asks_for_the_whole_way_to_the_disk(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(
        system, "fcntl", SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, call: asked.append(call))
    )
    replace_bytes(tmp_path / "file", b"")
    assert asked == [51, 51]  # The file, and its folder.
    with closing(Store(tmp_path)) as store:
        assert store.db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_private_things_are_for_their_owner_alone(tmp_path):
    private_folder(tmp_path / "keys")
    replace_bytes(tmp_path / "token", b"x", private=True)
    for path in (tmp_path / "keys", tmp_path / "token"):
        if sys.platform == "win32":
            assert (";WD)" in rights_of(path), ";BU)" in rights_of(path), ";SY)" in rights_of(path)) == (
                False,
                False,
                True,
            )
        else:
            assert path.stat().st_mode & 0o077 == 0


def rights_of(path):
    """As SDDL, in which WD is everyone, BU the users, and SY the system."""
    import ctypes

    rights, text, size = ctypes.create_string_buffer(4096), ctypes.c_wchar_p(), ctypes.c_ulong()
    assert ctypes.windll.advapi32.GetFileSecurityW(os.fspath(path), 4, rights, 4096, ctypes.byref(size))
    ctypes.windll.advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        rights, 1, 4, ctypes.byref(text), None
    )
    return text.value


def test_a_backslash_in_a_command_is_part_of_a_path_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert engine_command(r"""exec:"C:\O'Neil\my bot.exe" .\bot.js #1""") == (
        r"C:\O'Neil\my bot.exe",
        r".\bot.js",
        "#1",
    )


def test_a_store_that_is_closed_leaves_no_log(tmp_path):
    Store(tmp_path).close()
    assert not list(tmp_path.glob("*-wal"))
