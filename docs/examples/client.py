"""A whole Hearts client, with only the standard library: python client.py [HOST [PORT [TABLE [KEY]]]]"""

import hashlib
import json
import os
import random
import socket
import ssl
import sys
import time

host, port, table, key = [*sys.argv[1:], *["localhost", 26013, None, None][len(sys.argv) - 1 :]]
hello = {"versions": [1], "name": "Example", "kind": "bot", "password": os.environ.get("HEARTS_PASSWORD")}
RECONNECT_AFTER = "server_stopping", "too_many_connections", "handshake_timeout", "too_slow"


def connect():
    server = socket.create_connection((host, int(port)))
    if key:  # It is the last part of the server's invitation. With it, the connection is encrypted.
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE  # The key is checked instead.
        server = tls.wrap_socket(server)
        if hashlib.sha256(server.getpeercert(binary_form=True)).hexdigest()[:32] != key:
            sys.exit("That server has a different key.")
    return server


def play(server):
    """Play until the connection drops. This exits the program when there is nothing left to play."""

    def send(**message):
        server.sendall(json.dumps(message).encode() + b"\n")

    send(type="hello", id="hello", updates="turns", **hello)
    for line in server.makefile(encoding="utf-8"):
        match json.loads(line):
            case {"type": "welcome"} as welcome:
                hello["token"] = welcome["token"]
                if not welcome["table"] and not welcome["tournament"]:
                    send(type="join", id="join", table=table)
            case {"prompt": {"id": number, "options": options, "count": count}}:
                send(type="move", prompt=number, choice=random.sample(options, count))
            case {"view": {"phase": "over", "totals": totals}, "setup": setup}:
                print("Final totals:", totals)
                if not setup["organised"]:
                    sys.exit()
                send(type="rematch")  # In a tournament, this asks for the next round.
            case {"type": "left", "reason": reason} if reason != "round_over":
                print("Finished:", reason)
                sys.exit()
            case {"type": "error", "code": code} as error if code not in RECONNECT_AFTER:
                if error["fatal"] or error.get("id"):
                    sys.exit(error["message"])
                print(error["message"])


while True:
    try:
        with connect() as server:
            play(server)
    except (OSError, json.JSONDecodeError) as error:  # A dropped connection can leave half a line.
        if "token" not in hello:
            sys.exit(f"Cannot connect: {error}")
    time.sleep(1)
