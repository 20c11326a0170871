"""Finding a server, connecting to it, and staying connected."""
