"""By how much a game moves a rating. It has no I/O."""
