"""Training the networks by self-play. It needs torch, from the `train` extra."""
