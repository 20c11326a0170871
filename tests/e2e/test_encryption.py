"""Servers' keys, as the commands meet them."""

import shutil
import socket
import sys
import threading

import pytest
import trustme

from tests.support.processes import HEARTS, PATIENCE, ROOT, hearts


def invitation_of(server):
    return next(line for line in server.stderr if "invitation:" in line).split()[-1]


def stop(server):
    server.kill()
    server.wait()


def test_an_operators_certificate_is_pinned_unless_an_authority_vouches_for_it(
    processes, tmp_path, monkeypatch
):
    authority, file = trustme.CA(), tmp_path / "tls.pem"

    def serve(port=0):
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(file)
        return processes.serve("--tls-cert", file, port=port)

    server = serve()
    address = f"localhost:{server.port}"
    assert "no tables yet" in hearts("join", f"tls://{address}", input="").stdout
    assert "uptime" in hearts("admin", "status").stdout
    stop(server)
    serve(server.port)
    assert "different key from before" in hearts("history", "--server", address).stderr
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    assert hearts("devices", "--server", address).returncode == 0


def test_a_server_that_has_lost_its_key_is_trusted_again_by_the_command_that_is_given(processes, tmp_path):
    server = processes.serve("--data", tmp_path / "s", "--password", "sesame")
    old = invitation_of(server)
    assert "no tables yet" in hearts("join", old, "--password", "sesame", input="").stdout
    stop(server)
    (tmp_path / "s/own-key.pem").unlink()
    server = processes.serve("--data", tmp_path / "s", "--password", "sesame", port=server.port)
    assert "not the one in the invitation" in hearts("join", old, input="").stderr
    visit = "devices", "--server", server.address, "--password", "sesame"
    command = hearts(*visit).stderr.partition("run: hearts ")[2].split()
    assert command == ["trust", invitation_of(server)]
    assert "Hearts that you first met at" in hearts(*command, input="n\n").stderr
    assert hearts(*visit).returncode == 1
    assert "You keep 1 player" in hearts(*command, input="y\n").stdout
    assert hearts(*visit).returncode == 0


def test_another_servers_password_is_kept_back_and_troubles_only_one_that_asks_for_it(processes, tmp_path):
    servers = [
        processes.serve("--data", tmp_path / str(number), "--password", password)
        for number, password in enumerate(("", "sesame", "sesame", ""))
    ]
    open_before, own, other, open_after = (
        hearts("join", f"tls://{each.address}", "--password", "sesame", input="") for each in servers
    )
    assert [each.returncode for each in (open_before, own, open_after)] == [0] * 3
    assert "whose password this is" in other.stderr


def test_a_server_that_does_not_encrypt_is_told_nothing_and_not_tried_again_without():
    heard = []

    def answer(listening):
        with listening.accept()[0] as client:
            heard.append(client.recv(1 << 16))
            client.sendall(b'{"type":"error","code":"malformed","message":"Not JSON."}\n')

    with socket.create_server(("127.0.0.1", 0)) as listening:
        (thread := threading.Thread(target=answer, args=[listening])).start()
        address = f"127.0.0.1:{listening.getsockname()[1]}"
        said = hearts("bot", "casual", "--server", f"tls://{address}", "--password", "sesame").stderr
        thread.join()
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()
    assert (f"write tcp://{address}" in said, b"sesame" in heard[0]) == (True, False)


@pytest.mark.parametrize("example", [[sys.executable, "-I", "-S", "client.py"], ["node", "client.js"]])
def test_an_example_client_plays_over_tls_only_with_the_right_key(processes, example, monkeypatch):
    if not shutil.which(example[0]):
        pytest.skip("needs Node.js")
    monkeypatch.setenv("HEARTS_PASSWORD", "sesame")
    server = processes.serve()
    key = invitation_of(server).rpartition("/")[2]
    command = *example[:-1], ROOT / "docs/examples" / example[-1], "127.0.0.1", server.port, "k"
    assert "different key" in processes.start(*command, "0" * 32).communicate(timeout=PATIENCE)[1]
    seats = "--table", "k", "--seats", "2", "--players", "3", "--rule", "hands=1"
    bots = processes.start(*HEARTS, "bot", "random", "--server", server.address, *seats)
    assert "sits at" in bots.stdout.readline()
    assert "Final totals" in processes.start(*command, key).communicate(timeout=PATIENCE)[0]
