"""Playing for someone who has asked not to be bothered with choices that are none."""

from random import Random

from hearts_client.session.preferences import SPEEDS, Preferences
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Kind
from hearts_protocol.game.view import View
from hearts_protocol.wire.messages import Prompt


def autoplay_pause(
    view: View, prompt: Prompt, preferences: Preferences, alone: bool, chance: Random
) -> float | None:
    """The seconds to wait before playing the first option; None if the player must choose."""
    if prompt.kind != Kind.PLAY:
        return None
    speed = SPEEDS[preferences.speed]
    # In company only what everyone can see counts, or sudden speed would show what is buried.
    if preferences.autoplay_rest and is_settled(view.rules, view.tricks, view.buried if alone else ()):
        return 0.3 * speed
    if preferences.autoplay_forced and len(prompt.options) == 1:
        # In company it takes a thought's time at any speed, since a quick card betrays a singleton.
        return 0.6 * speed if alone else chance.triangular(0.8, 3.5, 1.5)
    return None
