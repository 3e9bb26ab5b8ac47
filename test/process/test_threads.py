"""The connector's own locking. `config/dev sanitize` also runs this under ThreadSanitizer."""

import pytest


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=pytest.mark.parallel)])
def test_threads_that_write_ask_and_fork_lose_no_count(lab, ranks):
    program = lab.compile("programs/threads.c", link_h5san=True)
    outcome = lab.run(lab.mpi(ranks, [program, "mpi"]) if ranks > 1 else [program])
    assert "ThreadSanitizer" not in outcome.stderr, outcome.stderr
    assert outcome.stdout == "1200 writes, 600 findings\n" * ranks
    assert sum(row["calls"] for row in outcome.report["io"]) == 1200 * ranks
    assert sum(finding["count"] for finding in outcome.alarms) == 600 * ranks
