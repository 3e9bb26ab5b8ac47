"""What a job leaves when it dies."""

import re

import pytest
from jobs import calls, launch, line_of, place, report_when

pytestmark = pytest.mark.parallel


@pytest.mark.parametrize(
    ("death", "mapping", "ranks"),
    [
        ("kill", "always", 1),
        ("kill", "never", 8),
        ("segfault", "always", 7),
        ("segfault", "never", 2),
        ("abort", "always", 3),
        ("abort", "never", 6),
        ("_exit", "always", 5),
        ("_exit", "never", 4),
    ],
)
def test_record_outlives_a_death_in_a_call(lab, job, death, mapping, ranks):
    steps = ["open", "overrun", "write", "write", f"die_writing={death}"]
    outcome = lab.run(lab.mpi(ranks, [job, *steps]), options=f"record_mmap={mapping}")
    report, everyone = outcome.report, list(range(ranks))
    assert outcome.status not in (0, 1, 2, 124)
    assert [(p["rank"], p["complete"]) for p in report["processes"]] == [
        (rank, False) for rank in everyone
    ]
    assert report["missing_ranks"] == []
    assert outcome.finding("selection-out-of-extent")["ranks"] == everyone
    crashes = {"crashed-in-call"} if death == "segfault" else set()
    if death in ("segfault", "kill"):
        assert {f["check"] for f in outcome.alarms} == {"selection-out-of-extent", *crashes}
    assert sum(row["bytes"] for row in report["io"]) == 2 * 16 * ranks
    for call in (process["call"] for process in report["processes"]):
        assert (call["function"], call["object"]) == ("H5Dwrite", "/data")
        assert (call["collective"], call["location"]["line"]) == (ranks > 1, line_of("write"))
    assert f"died in H5Dwrite on /data at {place('write')}" in outcome.stderr
    assert re.search(rf"h5san: \d process(es)? (died|crashed).* in {ranks} process", outcome.stderr)


@pytest.mark.parametrize("mapping", ["always", "never"])
def test_call_that_returned_is_not_blamed_for_a_death(lab, job, mapping):
    steps = ["open_alone", "write_alone", "overrun", "die=kill"]
    outcome = lab.run(lab.mpi(1, [job, *steps]), options=f"record_mmap={mapping}")
    assert calls(outcome.report) == [None]
    assert outcome.finding("selection-out-of-extent")["count"] == 1


def test_unmapped_ledger_is_at_most_a_second_of_work_behind(lab, job):
    steps = ["open_alone", *["write_alone"] * 5, "sleep=1100", "write_alone", "die=kill"]
    outcome = lab.run(lab.mpi(1, [job, *steps]), options="record_mmap=never")
    assert [row["calls"] for row in outcome.report["io"]] == [6]


def test_watchdog_saves_the_ledger_of_an_idle_rank(lab, job):
    steps = ["open", *["write_alone"] * 5, "await=go", "close"]
    process = lab.start(launch(lab, "outside", 2, [job, *steps], "--options", "record_mmap=never"))
    try:
        report = report_when(lab, lambda r: sum(row["calls"] for row in r["io"]) == 10)
        assert calls(report) == [None, None]
    finally:
        (lab.folder / "go").touch()
        lab.finish(process)
