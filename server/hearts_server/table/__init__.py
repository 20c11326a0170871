"""One table, as a state machine. It knows nothing of the lobby, the store or connections."""
