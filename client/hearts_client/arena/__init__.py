"""The arena, which measures bots against each other on duplicate deals, with no server."""
