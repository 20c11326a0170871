"""Running a bot: finding it by name, as an engine, at a server, or through the checks."""
