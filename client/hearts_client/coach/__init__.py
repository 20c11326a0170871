"""Teaching with the expert's search: hints during a game, and a review after it."""
