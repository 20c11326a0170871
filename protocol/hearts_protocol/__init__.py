"""What server and client agree on: cards, rules, views and messages. No I/O, clock or global randomness."""
