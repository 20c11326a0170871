"""The game itself: cards, rules, its state machine, and what a seat may see of it."""
