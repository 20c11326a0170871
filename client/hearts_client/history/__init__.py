"""Past games: where they are kept, and stepping through one."""
