"""The game in words, and fitting words to a terminal."""
