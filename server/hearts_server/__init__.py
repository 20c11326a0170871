"""The Hearts server: a synchronous `core` that holds every live game, inside a thin Trio shell."""
