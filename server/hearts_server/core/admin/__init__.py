"""What the operator can ask of a running server: `reports` only look, and `deeds` change it."""
