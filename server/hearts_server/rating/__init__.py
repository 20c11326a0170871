"""What is rated, and by how much a game moves a rating. It has no I/O."""
