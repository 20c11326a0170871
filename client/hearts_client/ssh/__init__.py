"""The SSH gateway: a process that runs the terminal client for people who have installed nothing."""
