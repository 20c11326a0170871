"""A whole Hearts client, with nothing but the standard library: python client.py [HOST [PORT [TABLE]]]"""

import json
import random
import socket
import sys

host, port, table = [*sys.argv[1:], *["localhost", 26013, None][len(sys.argv) - 1 :]]
server = socket.create_connection((host, int(port)))


def send(**message):
    server.sendall(json.dumps(message).encode() + b"\n")


send(type="hello", versions=[1], name="Example", kind="bot", updates="turns")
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
