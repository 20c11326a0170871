"""The `hearts` program. Commands import Trio and the interface only when they run, to start quickly."""

from hearts_client.cli.program import main

__all__ = ["main"]
