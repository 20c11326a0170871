"""The built-in opponents."""

# A variable that the arena sets. Its prompt ids are then random numbers that follow from its seed, and a bot
# must not let the time affect its choice.
REPEATABLE = "HEARTS_SEED_FROM_PROMPT"
