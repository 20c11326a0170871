"""Where this user's data, settings, caches and logs go, as their system would have it."""

import platformdirs

FOLDERS = platformdirs.PlatformDirs("hearts", appauthor=False)
