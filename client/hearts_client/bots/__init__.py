"""The built-in opponents."""

# The arena sets this environment variable. Its prompt ids are then random numbers that follow from its seed,
# and a bot must not let the time affect its choice.
REPEATABLE = "HEARTS_SEED_FROM_PROMPT"

# Each bot's class is named and not imported, as some need numpy. The first is the house's default.
BUILT_IN = {
    "strong": "hearts_client.bots.neural:StrongBot",
    "expert": "hearts_client.bots.neural:ExpertBot",
    "keen": "hearts_client.bots.neural:KeenBot",
    "casual": "hearts_client.bots.simple:CasualBot",
    "random": "hearts_client.bots.simple:RandomBot",
}
