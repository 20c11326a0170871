"""A club's server, with real processes."""

import json
import re
import ssl
import urllib.request

import pytest
import trustme

from hearts_io.files import FOLDERS
from tests.support.processes import HEARTS, PATIENCE, Pty, hearts
from tests.support.ssh import needs_ssh, serve_ssh, ssh
from tests.support.venue import Venue


@pytest.fixture
def club(tmp_path, short_games_are_rated):
    """A stopped server's folder."""
    venue = Venue(folder=tmp_path / "club")
    venue.regular(games=2, rated=True)
    venue.regular("=Bo", rated=True)
    venue.store.close()
    return venue.folder


@needs_ssh
def test_a_player_moves_from_a_laptop_to_ssh_with_their_rating(processes, tmp_path, club):
    server = serve_ssh(processes, "--data", club)
    there = "--server", server.address
    rating = json.loads(hearts("stats", "Ada", "--json", *there).stdout)["standing"]["rating"]
    assert "no player" in hearts("devices", *there).stderr
    recovery = hearts("admin", "recover", "ada", "--data", club).stdout.splitlines()[1].split()[3]
    assert "You are Ada, and the name is kept" in hearts("devices", "link", recovery, *there).stdout
    assert "Ada 2" not in hearts("join", server.address, "--name", "Ada", input="quit\n").stdout
    code = hearts("devices", "link", *there).stdout.split()[-1]
    with Pty("ada@127.0.0.1", command=ssh(tmp_path, server.ssh_port, "key")) as pty:
        pty.wait_for("so you are Ada 2")
        pty.type("g")
        pty.wait_for("Link this device")
        pty.type("link this\r")
        while not pty.shows("The code:"):
            pty.read()
        pty.type(f"{code}\r")
        pty.wait_for("3. SSH key SHA256:")
    with Pty("ada@127.0.0.1", command=ssh(tmp_path, server.ssh_port, "key")) as pty:
        pty.wait_for("no tables yet")
        pty.type("b")
        pty.wait_for("People, all time")
        assert (re.search(rf"Ada +{rating}\?", pty.text) is not None, "Ada 2" in pty.text) == (True, False)
        assert "3." not in hearts("devices", "revoke", 3, *there).stdout
        pty.child.expect("revoked")


def test_stats_reads_a_stopped_servers_folder(club):
    def stats(*words):
        return hearts("stats", "--data", club, *words).stdout

    assert {each["name"] for each in json.loads(stats("--json"))["leaders"]} == {"Ada", "=Bo"}
    assert re.search(r"casual \(house\) +\d+ +3 ", stats("--bots"))
    assert ("December 2026" in stats("--period", "2026-12"), stats("--page", 2)) == (
        True,
        "There is no page 2.\n",
    )
    assert "Against casual: 2 games" in stats("ada", "--against", "casual")


def test_a_certificate_is_renewed_in_the_middle_of_a_game(processes, tmp_path, monkeypatch):
    authority, file = trustme.CA(), tmp_path / "tls.pem"
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def renew():
        (issued := authority.issue_cert("127.0.0.1")).private_key_and_cert_chain_pem.write_to_path(file)
        return issued.cert_chain_pems[0].bytes().decode()

    renew()
    server = processes.serve("--tls-cert", file)
    with Pty("join", f"tls://{server.address}", "--rule", "hands=1", "--speed", "instant") as pty:
        pty.wait_for("Enter: start")
        pty.type("\r")
        pty.wait_for("Choose 3 cards")
        assert renew() == ssl.get_server_certificate(("127.0.0.1", server.port))
        pty.play_to_the_end()
        assert b"Reconnecting" not in pty.output


def test_metrics_are_served_on_loopback(processes, club):
    server = processes.serve("--metrics-port", 0, "--data", club)
    address = server.stdout.readline().split()[-1]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://{address}/metrics", timeout=PATIENCE) as page:
        lines = page.read().decode().splitlines()
    assert address.startswith("127.0.0.1:")
    assert {"hearts_games_started_total 3.0", "hearts_players 0.0", "hearts_backup_failing 0.0"} <= set(lines)


def test_admin_finds_a_running_host(processes):
    host = processes.start(
        *HEARTS, "host", "--bind", "127.0.0.1", "--port", 0, "--name", "Ada", "--bot", "casual"
    )
    host.stdout.readline()
    assert re.fullmatch(
        r"home: waiting, hand 0: Ada .*house bot casual\)\n", hearts("admin", "tables").stdout
    )
    hearts("admin", "announce", "Supper")
    assert "Supper" in host.communicate("", PATIENCE)[0]


def test_a_token_that_cannot_be_kept_is_said_to_be_lost(processes, tmp_path, club):
    address = processes.serve("--data", club).address
    FOLDERS.user_data_path.mkdir(parents=True, exist_ok=True)
    (FOLDERS.user_data_path / "keys").touch()  # Nothing can be written there, even by root.
    assert "will not know you next time" in hearts("join", address, input="quit\n").stdout
    assert "will not know you next time" in hearts("bot", "random", "--start", "--server", address).stderr


def test_status_and_backup_go_on_past_an_unrelated_fault_in_the_config_file(processes, tmp_path):
    processes.serve()
    for fault in ("max_tabels = 5", "name = The attic"):
        (config := tmp_path / "hearts.toml").write_text(fault)
        for words in (["status"], ["backup", tmp_path / "copy", "--replace"]):
            done = hearts("admin", *words, "--config", config)
            assert (done.returncode, "warning" in done.stderr) == (0, True)
