"""The built-in bots, and the ways to run a bot."""
