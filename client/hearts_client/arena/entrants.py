"""Giving each of a match's bots a name of its own."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from attrs import evolve

from hearts_client.runners.catalog import Named
from hearts_protocol.text import MAX_NAME, printable


def told_apart(bots: Sequence[Named]) -> tuple[Named, ...]:
    """Those of one name are called by what differs in their parameters or paths, or else numbered."""
    labels = [_by_parameters(each, bots) for each in bots]
    for label in (label for label, times in Counter(labels).items() if times > 1):
        twins = {
            n: each.script.parent.parts
            for n, each in enumerate(bots)
            if labels[n] == label and each.script and not each.is_renamed
        }
        depth = min(map(len, twins.values()), default=0)
        start = next((at for at in range(depth) if len({parts[at] for parts in twins.values()}) > 1), depth)
        end = next(
            (at for at in range(depth - start) if len({parts[-1 - at] for parts in twins.values()}) > 1), 0
        )
        for number, parts in twins.items():
            labels[number] = printable("/".join(parts[start : len(parts) - end]))[-2 * MAX_NAME :] or label
    for number, label in enumerate(labels):
        if label in labels[:number]:
            labels[number] = next(each for n in count(2) if (each := f"{label} {n}") not in labels)
    return tuple(evolve(each, label=label) for each, label in zip(bots, labels, strict=True))


def _by_parameters(named: Named, bots: Sequence[Named]) -> str:
    """A label is cut short, perhaps before the part that differs."""
    twins = [each for each in bots if each.label == named.label and not each.is_renamed]
    own = [pair for pair in named.parameters if any(pair not in each.parameters for each in twins)]
    if named.is_renamed or not own:
        return named.label
    differing = ",".join(f"{name}={value}" for name, value in own)
    return printable(f"{named.label.partition(',')[0]},{differing}")[: 2 * MAX_NAME]
