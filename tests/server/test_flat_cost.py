"""No request takes more work on a larger or older server. Work is counted in steps, so chance has no part."""

import sys

import pytest

from tests.support.crowded import crowded, requests


def steps(venue, request):
    """Lines of Python, and instructions of SQLite."""
    counts = [0, 0]

    def in_python(*_):
        counts[0] += 1
        return in_python

    def in_sqlite():
        counts[1] += 1

    request()
    venue.house_awake = False
    for db in (connections := (venue.store.db, venue.store.queries)):
        db.set_progress_handler(in_sqlite, 1)
    sys.settrace(in_python)
    try:
        request()
    finally:
        sys.settrace(None)
        for db in connections:
            db.set_progress_handler(None, 1)
    return counts


@pytest.mark.slow
def test_every_request_takes_the_same_work_at_ten_times_the_size(tmp_path):
    work = []
    for games, tables in ((500, 50), (5000, 500)):
        venue, ada = crowded(tmp_path / str(games), games, tables)
        work.append({name: steps(venue, each) for name, each in requests(venue, ada, games).items()})
    small, large = work
    grown = {
        name for name in small for few, many in zip(small[name], large[name], strict=True) if many > 1.1 * few
    }
    assert not grown, [(name, small[name], large[name]) for name in grown]
