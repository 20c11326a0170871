"""This package holds the `hearts serve` and `hearts admin` commands."""
