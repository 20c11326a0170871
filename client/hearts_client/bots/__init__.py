"""The built-in opponents."""
