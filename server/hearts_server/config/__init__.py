"""What an operator decides, and reading it from the file, the environment and the command line."""
