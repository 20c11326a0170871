"""What `strong` and `expert` think with: a batched simulator, a policy network, and its training."""
