"""Reaching a server and staying with it."""
