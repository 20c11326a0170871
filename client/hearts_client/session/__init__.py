"""A person's visit to a server, whatever it is shown on. Only `shell` and `coach_threads` are async."""
