"""The server without its I/O. Lines and time go into the `Hub`, and what to send comes out."""
