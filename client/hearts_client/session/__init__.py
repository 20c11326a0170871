"""A person's visit to a server, whatever it is shown on. Synchronous, apart from `shell`."""
