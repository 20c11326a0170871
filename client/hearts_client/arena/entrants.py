"""Telling a match's bots apart, and telling whether they have changed."""

import hashlib
import sys
from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from hearts_client.runners.catalog import Named
from hearts_protocol.text import MAX_NAME, printable


def told_apart(bots: Sequence[Named]) -> tuple[Named, ...]:
    """Those of one name are called by what differs in their parameters or paths, or else numbered."""
    labels = [_by_parameters(each, bots) for each in bots]
    for label in (label for label, count in Counter(labels).items() if count > 1):
        twins = {
            n: each.files[-1].parent.parts
            for n, each in enumerate(bots)
            if labels[n] == label and each.files and not each.is_renamed
        }
        depth = min(map(len, twins.values()), default=0)
        start = next((at for at in range(depth) if len({parts[at] for parts in twins.values()}) > 1), depth)
        end = next(
            (at for at in range(depth - start) if len({parts[-1 - at] for parts in twins.values()}) > 1), 0
        )
        for number, parts in twins.items():
            labels[number] = printable("/".join(parts[start : len(parts) - end]))[-2 * MAX_NAME :] or label
    seen = Counter[str]()
    for number, label in enumerate(labels):
        seen[label] += 1
        labels[number] = f"{label} {seen[label]}" if seen[label] > 1 else label
    return tuple(evolve(each, label=label) for each, label in zip(bots, labels, strict=True))


def _by_parameters(named: Named, bots: Sequence[Named]) -> str:
    """A label is cut short, perhaps before the part that differs."""
    twins = [each for each in bots if each.label == named.label and not each.is_renamed]
    own = [pair for pair in named.parameters if any(pair not in each.parameters for each in twins)]
    if named.is_renamed or not own:
        return named.label
    differing = ",".join(f"{name}={value}" for name, value in own)
    return printable(f"{named.label.partition(',')[0]},{differing}")[: 2 * MAX_NAME]


def digest_of(named: Named) -> str:
    """Of the files that its name mentions. The modules that they import are not looked at."""
    digest = hashlib.sha256()
    for file in named.files:
        with file.open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.hexdigest()


def moved_here(named: Named) -> Named:
    """A Python bot is run by this machine's Python."""
    return evolve(named, command=(sys.executable, *named.command[1:])) if named.source else named
