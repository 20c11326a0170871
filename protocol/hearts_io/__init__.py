"""The I/O that the server and the client both need. `hearts_protocol` does none, so it cannot live there."""
