"""The arena on a Dask cluster, whose machines are processes on loopback."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.entries import entry, results
from tests.support.processes import HEARTS, PATIENCE, ROOT, hearts

pytestmark = [
    pytest.mark.timeout(180),
    pytest.mark.skipif(sys.platform == "win32", reason="a cluster takes many minutes under Wine"),
]


def wait_for(condition, process):
    while not condition():
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.01)


class Cluster:
    def __init__(self, processes, folder):
        self._processes, self._file = processes, folder / "scheduler.json"
        scheduler = self._start("dask_scheduler", "--port", 0)
        wait_for(lambda: self._file.exists() and self._file.read_text().endswith("}"), scheduler)
        self.address = json.loads(self._file.read_text())["address"]

    def worker(self, **variables):
        return self._start("dask_worker", "--no-nanny", "--nthreads", 1, env=os.environ | variables)

    def _start(self, program, *words, **popen):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = sys.executable, "-m", f"distributed.cli.{program}", "--scheduler-file", self._file
        return self._processes.start(*command, *words, *local, **quiet, **popen)


def test_a_cluster_gives_the_same_result_though_it_loses_every_worker_for_a_while(processes, tmp_path):
    cluster, records = Cluster(processes, tmp_path), tmp_path / "records"
    worker, match = (
        cluster.worker(),
        [entry(tmp_path, "dice"), "casual", "--deals", 30, "--preset", "partners"],
    )
    here = results(*match)
    run = processes.start(
        *HEARTS, "arena", *match, "--cluster", cluster.address, "--json", "--records", records
    )
    wait_for((records / "2-1.jsonl").exists, run)
    worker.kill()
    assert any("nothing is running" in line for line in iter(run.stderr.readline, ""))
    cluster.worker()
    there = json.loads(run.communicate(timeout=3 * PATIENCE)[0])
    assert (there["deals"], there["difference"]) == (30, here["difference"])


@pytest.mark.parametrize(
    ("last_line", "words"), [("# Changed.", "has another release"), ("raise ImportError", "has no Hearts")]
)
def test_a_worker_without_this_release_is_refused_and_lives(processes, tmp_path, last_line, words):
    package = shutil.copytree(ROOT / "client/hearts_client", tmp_path / "other/hearts_client")
    with (package / "__init__.py").open("a") as opened:
        opened.write(f"{last_line}\n")
    cluster = Cluster(processes, tmp_path)
    worker = cluster.worker(PYTHONPATH=str(package.parent))
    refused = hearts("arena", "casual", "random", "--cluster", cluster.address)
    assert (refused.returncode, words in refused.stderr, worker.poll()) == (1, True, None)
