"""The coach, which teaches with hints during a game, a review after it, puzzles and a guided hand."""
