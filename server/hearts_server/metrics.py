"""The server's figures for Prometheus, on loopback. It needs the `metrics` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import trio
from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hearts_protocol.errors import Failure
from hearts_server.net.listener import LOOPBACK
from hearts_server.server import Server

_GAUGES = {
    "uptime_seconds": "Since the server started.",
    "connections": "Open connections.",
    "players": "Players who are connected.",
    "tables": "Open tables.",
    "games_in_play": "Tables with a game in play.",
    "store_bytes": "The size of the store's files.",
}


class _Figures(Collector):
    def __init__(self, server: Server) -> None:
        self._server = server
        self._trio = trio.lowlevel.current_trio_token()

    def _look(self) -> tuple[dict[str, Any], dict[str, int]]:
        return self._server.hub.reports.status(), dict(self._server.house.faults)

    def collect(self) -> Iterator[Metric]:
        """Yield the metrics. Prometheus calls this in a thread, so the core is read by way of Trio's."""
        status, faults = trio.from_thread.run_sync(self._look, trio_token=self._trio)
        for name, meaning in _GAUGES.items():
            yield GaugeMetricFamily(f"hearts_{name}", meaning, status[name])
        yield CounterMetricFamily(
            "hearts_games_started", "Games begun in this store.", status["games_started"]
        )
        backed_up = datetime.fromisoformat(status["last_backup"]).timestamp() if status["last_backup"] else 0
        yield GaugeMetricFamily("hearts_last_backup_timestamp_seconds", "The last good one, or 0.", backed_up)
        yield GaugeMetricFamily(
            "hearts_backup_failing", "1 if the latest failed.", bool(status["backup_trouble"])
        )
        by_bot = CounterMetricFamily(
            "hearts_house_bot_faults", "Crashes, hangs and bad moves.", labels=["bot"]
        )
        for bot in self._server.config.house:
            by_bot.add_metric([bot], faults.get(bot, 0))
        yield by_bot


@contextmanager
def serving_metrics(server: Server, port: int) -> Iterator[int]:
    """Serve metrics while the block runs, and yield their port. Trio must be running."""
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_Figures(server))
    ProcessCollector(registry=registry)
    try:
        web, _ = start_http_server(port, LOOPBACK, registry)
    except OSError as error:
        raise Failure(
            f"Cannot serve metrics on port {port}: {error.strerror}. Try another --metrics-port."
        ) from None
    try:
        yield web.server_port
    finally:
        web.shutdown()
        web.server_close()
