"""Fuzzing, with the `fuzz` extra: `python -m tests.fuzz.run lines|records|codes -max_total_time=SECONDS`."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hearts_protocol", "hearts_client"]):
    from hearts_client.history import deal_codes
    from hearts_client.history.replay import Replay, caption
    from hearts_protocol.errors import Failure
    from hearts_protocol.game.rules import resolve_rules
    from hearts_protocol.wire import commands
    from hearts_protocol.wire.codec import decode_command, decode_message, encode
    from hearts_protocol.wire.framing import LineSplitter

FIXTURES = Path(__file__).parents[1] / "fixtures"


def lines(data):
    with suppress(Failure):
        for line in LineSplitter(4096).feed(data + b"\n"):
            command = decode_command(line)
            encode(command)
            if isinstance(command, commands.Create):
                resolve_rules(command.rules)
            decode_message(line)


def records(data):
    with suppress(Failure):
        for moment in Replay(data).moments:
            caption(moment)


def codes(data):
    """With its check made good too, or nothing would get past that."""
    body = "".join(deal_codes._ALPHABET[byte % 32] for byte in data)
    for typed in (data.decode(errors="replace"), body + deal_codes._check(body)):
        with suppress(Failure):
            deal = deal_codes.read_code(typed)
            assert deal.cards.fits(deal.rules)


def examples(target):
    if target is codes:
        return [b"REV6G-24D24-JSJ51-RCE8K-03BAM"]
    if target is lines:
        return [line[2:] for line in (FIXTURES / "conversation-v1.txt").read_bytes().splitlines()]
    whole = (FIXTURES / "record-v1.jsonl").read_bytes().splitlines(keepends=True)
    return [b"".join(whole[:count]) for count in (1, 2, 10, 58)]


if __name__ == "__main__":
    target, corpus = (
        {"lines": lines, "records": records, "codes": codes}[sys.argv[1]],
        Path(tempfile.mkdtemp()),
    )
    for number, example in enumerate(examples(target)):
        (corpus / str(number)).write_bytes(example)
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}/", *sys.argv[2:]], target)
    atheris.Fuzz()
