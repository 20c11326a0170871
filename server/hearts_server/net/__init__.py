"""Sockets: listening, each connection, our addresses, mDNS, UPnP, and the SSH gateway's process."""
