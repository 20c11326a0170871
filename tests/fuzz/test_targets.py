"""The fuzzers' targets still take their own examples, so that they work when they are wanted."""

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.slow
def test_a_target_takes_its_examples_whole_and_cut_short(name):
    take, examples = TARGETS[name]
    assert examples()
    for example in examples()[:: 1 + len(examples()) // 30]:
        take(example)
        take(example[: len(example) // 2])
