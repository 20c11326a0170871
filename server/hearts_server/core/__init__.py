"""The server without its I/O. Inputs go into a `Club`; what must happen next comes out as effects."""
