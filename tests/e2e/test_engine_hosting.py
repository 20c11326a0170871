"""Authors' bots under `hearts arena`, `check`, `bot` and `play`."""

import json
import os
import shlex
import socket
import sys

import pytest
import trio

from hearts_io.processes import Child
from tests.support.engines import engine, until_written
from tests.support.processes import HEARTS, PATIENCE, hearts
from tests.support.systems import needs_fifos
from tests.support.venue import Venue

BOT = """from hearts_client.sdk import Bot
{top}
class B(Bot):
    def play(self, p):
        {body}
        return p.options[0]
"""


def bot(file, top="", body=""):
    file.parent.mkdir(exist_ok=True)
    file.write_text(BOT.format(top=top, body=body))
    return str(file)


def faults(*args):
    done = hearts("arena", *args, "--deals", "1", "--workers", "1", "--json")
    return [each["faults"] for each in json.loads(done.stdout)["bots"]]


def test_two_bots_each_get_the_helper_beside_them_and_their_own_descriptor_1(tmp_path):
    noisy = "import os; os.write(1, b'[lib] loaded\\n')"
    bots = [bot(tmp_path / name / "bot.py", f"from tactics import {name}", noisy) for name in ("old", "new")]
    for name in ("old", "new"):
        (tmp_path / name / "tactics.py").write_text(f"{name} = 1; {noisy}")
    assert faults(*bots, "--players", "3") == [{}, {}]


def test_a_crash_behind_exec_is_a_crash(tmp_path):
    command = shlex.join([*HEARTS, "engine", bot(tmp_path / "crash.py", body="1 / 0")])
    assert set(faults(f"exec:{command}", "random", "--players", "3")[0]) == {"crash", "not asked"}


@pytest.mark.parametrize("command", [["arena", "BOT", "random", "--deals", "1", "--trace"], ["check", "BOT"]])
def test_time_left_is_the_timeout(command):
    telling = "exec:" + shlex.join(engine(each="print(p['time_left_ms'], file=sys.stderr)"))
    done = hearts(*(telling if word == "BOT" else word for word in command), "--timeout", "7.5")
    assert (done.returncode, set(done.stderr.split())) == (0, {"7500"})


def test_hearts_engine_relays_an_exec_engine():
    (ada,) = Venue().table(1)
    done = hearts("engine", "exec:" + shlex.join(engine()), input=ada.lines[-1].decode())
    assert (done.returncode, json.loads(done.stdout)["choice"]) == (0, ada.view["hand"][-3:])


@needs_fifos
def test_a_bot_reads_its_socket_while_it_thinks(processes, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    (ada,) = Venue(turn_seconds=2).table(1)
    slow = "exec:" + shlex.join(
        engine(each=f"print(p['time_left_ms'], file=sys.stderr); {until_written(gate)}")
    )
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = processes.start(*HEARTS, "bot", slow, "--server", f"127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as line:
            info = b'{"type":"info","name":"x","server_id":"x","versions":[1]}\n'
            ok = b'{"type":"ok","id":%d}\n'
            line.sendall(ok % 1 + info + ok % 2 + ada.lines[0] + ada.lines[-1])
            assert [client.stderr.readline() for _ in range(2)] == ["2000\n", "waiting\n"]
            line.sendall(b'{"type":"error","code":"kicked","message":"Out you go.","fatal":true}\n')
            assert "Out you go." in client.communicate(timeout=PATIENCE)[1]


async def test_every_child_is_ended_even_after_a_cancellation():
    async with trio.open_nursery() as nursery:
        spin = sys.executable, "-c", "while True: pass"
        children = [await Child.start(spin, {}, nursery, print) for _ in range(2)]
        try:
            nursery.cancel_scope.cancel()
            for child in children:
                await child.end()
        finally:
            ended = [child.process.returncode is not None for child in children]
            for child in children:
                child.process.kill()
    assert ended == [True, True]


def test_a_check_is_not_buried_by_what_a_bot_prints():
    done = hearts("check", "exec:" + shlex.join(engine(each="print('x\\n' * 20, file=sys.stderr)")))
    assert (done.returncode, done.stderr.count("\n"), "no more are shown" in done.stderr) == (0, 5001, True)
