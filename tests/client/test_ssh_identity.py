"""Whose key counts, in whatever order an SSH library makes its calls; and what the gateway keeps."""

import asyncio
import os
from types import SimpleNamespace

import asyncssh
import pytest

from hearts_client.ssh import storage
from hearts_client.ssh.login import Admission, Caller
from hearts_protocol.wire.admin import GatewaySettings

KEYS = {name: asyncssh.generate_private_key("ssh-ed25519") for name in ("ada", "eve")}


def settings(folder=""):
    limits = dict.fromkeys(("sessions", "connections_per_address", "connections_per_minute"), 9)
    return GatewaySettings(
        listening="", linger_seconds=0, server_port=0, folder=str(folder), handshake_seconds=9, **limits
    )


@pytest.mark.parametrize(
    ("steps", "seated_as"),
    [
        ("offer eve, sign eve eve, done", "eve"),
        ("offer eve, offer ada, sign eve eve, done", "eve"),
        ("offer eve, sign eve eve, offer ada, done", "eve"),
        ("offer eve, sign eve eve, done, offer ada", "eve"),
        ("offer eve, sign eve eve, done, offer ada, sign ada ada, done", "eve"),
        ("offer ada, sign ada eve, guest, done", None),
        ("guest, offer ada, done", None),
        ("guest, done, offer ada", None),
    ],
)
def test_a_caller_is_the_key_whose_signature_was_verified_when_authentication_completed(steps, seated_as):
    async def call():
        caller, offered = Caller(Admission(settings()), None), {}
        info = {"peername": ("127.0.0.1", 1), "username": "ada"}
        caller.connection_made(SimpleNamespace(get_extra_info=info.get, abort=None))
        for step in steps.split(", "):
            match step.split():
                case ["offer", name]:
                    offered[name] = KEYS[name].convert_to_public()
                    caller.validate_public_key("ada", offered[name])
                case ["sign", name, signer]:
                    offered[name].verify(b"session", KEYS[signer].sign(b"session", b"ssh-ed25519"))
                case ["guest"]:
                    caller.get_kbdint_challenge("ada", "", "")
                case ["done"]:
                    caller.auth_completed()
        return caller.key

    assert asyncio.run(call()) == (seated_as and KEYS[seated_as].public_data)


def test_options_go_only_when_there_are_too_many_and_never_for_their_date(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_MOST_FILES", 10)
    kept = storage.Storage(settings(tmp_path / "ssh"))
    for number in range(1, 11):
        (mine := kept.preferences(b"%d" % number)).remember("theme", "paper")
        os.utime(mine.file, (number, number))
    kept = storage.Storage(settings(tmp_path / "ssh"))
    assert kept.preferences(b"1").theme == "paper"
    kept.preferences(b"new").remember("theme", "night")
    assert [kept.preferences(key).theme for key in (b"1", b"3", b"new", b"2")] == [
        "paper",
        "paper",
        "night",
        "green",
    ]
