"""The screens and dialogs, with a module for each, or for a few that belong together."""
