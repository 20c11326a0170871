"""The ways to find a bot by its name and run it: as an engine, at a server, or through the checks."""
