"""The environments for reinforcement learning, which `sdk.environment` makes."""
