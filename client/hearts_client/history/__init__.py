"""Past games: where they are kept, how to step through one, and the deals that can be played again."""
