"""The line-by-line client, for screen readers, pipes and terminals where full screen cannot work."""
