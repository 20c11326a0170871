"""The scenes, by name."""

SCENES = {}


def scene(*words):
    """The words are on that screen in every theme and character set."""

    def register(reach):
        SCENES[reach.__name__] = reach, words
        return reach

    return register
