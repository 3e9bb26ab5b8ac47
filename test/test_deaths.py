"""What a job leaves when it dies, who reports on it, and jobs that share a folder."""

import pytest
from lab import H5SAN, PLUGINS
from test_hangs import JOB, calls, is_open_mpi, launch, line_of, report_when

pytestmark = pytest.mark.parallel

REPORT = "h5san: records are in"
CLEAN = ["open", "write", "close"]
FAULTY = ["open", "1:overrun", "write", "close"]


@pytest.fixture
def job(lab):
    return lab.compile(JOB)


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
    assert [(f["check"], f["ranks"]) for f in outcome.alarms] == [
        ("selection-out-of-extent", everyone)
    ]
    assert sum(row["bytes"] for row in report["io"]) == 2 * 16 * ranks
    for call in (process["call"] for process in report["processes"]):
        assert (call["function"], call["object"]) == ("H5Dwrite", "/data")
        assert (call["collective"], call["location"]["line"]) == (ranks > 1, line_of("write"))
    assert f"died in H5Dwrite on /data at job.c:{line_of('write')}" in outcome.stderr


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


def test_report_names_ranks_that_left_no_record(lab, job):
    unchecked = ["env", "-u", "HDF5_VOL_CONNECTOR", job, *CLEAN]
    outcome = lab.run([*lab.mpi(2, [job, *CLEAN]), ":", "-n", "2", *unchecked])
    assert (outcome.status, outcome.findings()) == (0, [])
    assert outcome.report["missing_ranks"] == [2, 3]
    assert "ranks 2-3: left no record" in outcome.stderr


@pytest.mark.parametrize(
    ("steps", "status", "errors"),
    [
        (CLEAN, 0, 0),
        (FAULTY, 1, 1),
        ([*CLEAN, "2:exit=5"], 5, 0),
        ([*FAULTY, "2:exit=5"], 5, 1),
        ([*FAULTY, "0:exit=5"], 5, 1),
        (["open", "1:overrun", "barrier", "2:die=kill", "close"], 137, 1),
        (["open", "1:overrun", "barrier", "2:die=abort", "close"], 7, 1),
    ],
)
def test_run_inside_mpirun_gives_one_report_and_the_jobs_status(lab, job, steps, status, errors):
    if any("die=" in step for step in steps) and not is_open_mpi(lab):
        pytest.skip("MPICH's mpiexec answers a death by killing every launcher outright")
    outcome = lab.native(launch(lab, "inside", 3, [job, *steps]))
    assert outcome.status == status, outcome.stderr
    assert outcome.stderr.count(REPORT) == 1, outcome.stderr
    assert outcome.stderr.count("error[") == errors


def test_run_inside_mpirun_waits_for_a_rank_that_starts_hdf5_late(lab):
    events = lab.compile("programs/jobs/events.c")
    late = ["sh", "-c", 'sleep 3; exec "$0" overrun', events]
    second = launch(lab, "inside", 1, late)[1:]
    outcome = lab.native([*launch(lab, "inside", 1, [events, "correct"]), ":", *second])
    assert outcome.status == 1
    assert outcome.stderr.count("error[selection-out-of-extent]") == 1


def test_rank_zero_does_not_wait_for_the_next_command_of_another_ranks_script(lab):
    events = lab.compile("programs/jobs/events.c")
    script = """
        mkdir "$$" && cd "$$"
        h5san run --out ../records -- "$0" correct
        h5san run --out ../records -- sh -c 'touch here
            until [ "$(ls ../*/here | wc -l)" = 2 ]; do sleep 0.1; done; "$0" correct' "$0"
    """
    outcome = lab.native(lab.mpi(2, ["sh", "-c", script, events]), timeout=60)
    assert outcome.status == 0, outcome.stderr
    assert outcome.stdout.count("failed 0") == 4


def test_process_is_not_taken_for_the_parent_of_another_jobs(lab):
    """The pids and start times differ in the same bits, which a weak hash cannot tell apart."""
    header = "h5san-record\tformat=1\tstatus=1,1,1,1\thost=n1\tlaunch={}\tstarted={}\t{}\n"
    (lab.folder / "a.h5san").write_text(header.format(1, 1, "process=6068,484276\tparent=2,2"))
    (lab.folder / "b.h5san").write_text(header.format(2, 2, "process=9,9\tparent=6060,484268"))
    assert len(lab.report(".")["jobs"]) == 2


def start(lab, where, command):
    if where != "variable":
        return lab.start(launch(lab, where, 2, command))
    variables = {"HDF5_VOL_CONNECTOR": "h5san record_dir=records", "HDF5_PLUGIN_PATH": PLUGINS}
    return lab.start(lab.mpi(2, command), variables)


@pytest.mark.parametrize("when", ["in turn", "at once"])
@pytest.mark.parametrize("where", ["outside", "inside", "variable"])
def test_two_jobs_in_one_folder_stay_apart(lab, job, where, when):
    gate = ["await=go"] if when == "at once" else []
    first = start(lab, where, [job, "open=a.h5", "1:overrun", "write", *gate, "close"])
    outcomes = [] if gate else [lab.finish(first)]
    second = start(lab, where, [job, "open=b.h5", "write", "write", *gate, "close"])
    try:
        report_when(lab, lambda report: len(report["jobs"]) == 2)
    finally:
        (lab.folder / "go").touch()
        outcomes += [lab.finish(process) for process in ([first, second] if gate else [second])]

    launched = where != "variable"
    assert [outcome.status for outcome in outcomes] == [int(launched), 0]
    assert [outcome.stderr.count(REPORT) for outcome in outcomes] == [int(launched)] * 2
    assert [outcome.stderr.count("error[") for outcome in outcomes] == [1, 0]
    reports = [lab.report("records", "--job", name) for name in lab.report("records")["jobs"]]
    assert sorted(
        ({row["file"] for row in r["io"]}.pop(), len(r["processes"]), len(r["findings"]))
        for r in reports
    ) == [("a.h5", 2, 1), ("b.h5", 2, 0)]
    everything = lab.report("records", "--job", "all")
    assert [finding["check"] for finding in everything["findings"]] == ["selection-out-of-extent"]
    assert "1 other job, not shown" in lab.native([H5SAN, "report", "records"]).stdout
