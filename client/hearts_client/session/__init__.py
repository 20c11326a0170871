"""What a player's client knows, whichever front end shows it. All is synchronous but `shell.py`."""
