"""The yardstick: a bare asyncio server with no game. One JSON line comes in, and four go out."""

import asyncio
from collections import defaultdict

import orjson

TABLES = defaultdict(list)
BUFFER = bytearray(4096)  # Cheaper than the large one that asyncio would make for each read.


class Seat(asyncio.BufferedProtocol):
    def connection_made(self, transport):
        self.send, self.partial = transport.write, b""

    def get_buffer(self, _):
        return BUFFER

    def buffer_updated(self, size):
        *lines, self.partial = (self.partial + BUFFER[:size]).split(b"\n")
        for command in map(orjson.loads, lines):
            if "table" in command:
                self.table = TABLES[command["table"]]
                self.number = len(self.table)
                self.table.append(self)
            if command["type"] != "hello":
                self.relay(command)

    def relay(self, command):
        told = orjson.dumps({"type": "update", "events": [command], "prompt": None}) + b"\n"
        asked = told.replace(
            b"null", b'{"id":%d,"count":1,"options":["2C"]}' % (command.get("prompt", 0) + 1)
        )
        on_turn = (self.number + 1) % 4 if len(self.table) == 4 else None
        for seat in self.table:
            seat.send(asked if seat.number == on_turn else told)


async def main():
    server = await asyncio.get_running_loop().create_server(Seat, "127.0.0.1", 0, backlog=4096)
    print(f"listening on 127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
