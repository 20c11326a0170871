"""Declaring, reading and checking what people configure, on either side."""
