"""A whole Hearts client, with only the standard library: python client.py [HOST [PORT [TABLE [KEY]]]]"""

import hashlib
import json
import os
import random
import socket
import ssl
import sys

host, port, table, key = [*sys.argv[1:], *["localhost", 26013, None, None][len(sys.argv) - 1 :]]
server = socket.create_connection((host, int(port)))
if key:  # It is the last part of the server's invitation. With it, the connection is encrypted.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE  # The key is checked instead.
    server = tls.wrap_socket(server)
    if hashlib.sha256(server.getpeercert(binary_form=True)).hexdigest()[:32] != key:
        sys.exit("That server has a different key.")


def send(**message):
    server.sendall(json.dumps(message).encode() + b"\n")


password = os.environ.get("HEARTS_PASSWORD")
send(type="hello", versions=[1], name="Example", kind="bot", updates="turns", password=password)
send(type="join", table=table)
for line in server.makefile(encoding="utf-8"):
    message = json.loads(line)
    if message["type"] == "error":
        sys.exit(message["message"])
    if prompt := message.get("prompt"):
        send(type="move", prompt=prompt["id"], choice=random.sample(prompt["options"], prompt["count"]))
    elif message["type"] == "update" and message["view"]["phase"] == "over":
        print("Final totals:", message["view"]["totals"])
        break
