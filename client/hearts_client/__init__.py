"""Everything that sits in a seat: the terminal client and the bots."""
