"""Whose key counts, in whatever order an SSH library makes its calls; and what the gateway keeps."""

import asyncio
import os
from types import SimpleNamespace

import asyncssh
import pytest

from hearts_client.ssh import storage
from hearts_client.ssh.login import Login, LoginLimits
from hearts_client.ssh.visit import guest_proof, split_login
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
def test_a_login_is_the_key_whose_signature_was_verified_when_authentication_completed(steps, seated_as):
    async def call():
        login, offered = Login(LoginLimits(settings()), None), {}
        info = {"peername": ("127.0.0.1", 1), "username": "ada"}
        login.connection_made(SimpleNamespace(get_extra_info=info.get, abort=None))
        for step in steps.split(", "):
            match step.split():
                case ["offer", name]:
                    offered[name] = KEYS[name].convert_to_public()
                    login.validate_public_key("ada", offered[name])
                case ["sign", name, signer]:
                    offered[name].verify(b"session", KEYS[signer].sign(b"session", b"ssh-ed25519"))
                case ["guest"]:
                    login.get_kbdint_challenge("ada", "", "")
                case ["done"]:
                    login.auth_completed()
        return login.key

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


@pytest.mark.parametrize(
    ("login", "name", "code"),
    [("ada", "ada", ""), ("c++", "c++", ""), ("ada+acde-34 67", "ada", "ACDE3467"), ("c+++x", "c++", "X")],
)
def test_a_code_in_the_login_is_never_part_of_the_name(login, name, code):
    assert split_login(login) == (name, code)


def test_a_code_is_good_for_one_name_in_any_case_and_with_any_number():
    assert guest_proof("Ada", "ACDE3467") == guest_proof("ADA 2", "ACDE3467") != guest_proof("Bo", "ACDE3467")
