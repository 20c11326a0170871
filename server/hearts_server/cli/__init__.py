"""`hearts serve` and `hearts admin`."""
