"""Duplicate matches between bots, with no server."""
