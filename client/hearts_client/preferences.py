"""How one person likes to play."""

from attrs import define

# What each speed multiplies the pauses by.
SPEEDS = {"slow": 1.6, "normal": 1.0, "fast": 0.5, "instant": 0.0}


@define
class Preferences:
    speed: str = "normal"
