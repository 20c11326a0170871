"""Sockets: listening, each connection, mDNS, and the SSH gateway's process."""
