"""Tournaments. They open ordinary tables, hear how the games go, and send them ordinary inputs."""
