"""For Wine 8 alone, which lacks the call by which Trio checks for layered socket providers."""

import trio._core._io_windows as windows

_underlying = windows._get_underlying_socket
windows._get_underlying_socket = lambda sock, which=None: _underlying(sock)
