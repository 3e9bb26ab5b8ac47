"""Ways to start a job: who reports on it, with what status, and jobs that share a folder."""

import pytest
from jobs import is_open_mpi, launch, report_when
from lab import H5SAN, PLUGINS

pytestmark = pytest.mark.parallel

REPORT = "h5san: records are in"
CLEAN = ["open", "write", "close"]
FAULTY = ["open", "1:overrun", "write", "close"]


def test_report_names_ranks_that_left_no_record(lab, job):
    unchecked = ["env", "-u", "HDF5_VOL_CONNECTOR", job, *CLEAN]
    outcome = lab.run([*lab.mpi(2, [job, *CLEAN]), ":", "-n", "2", *unchecked])
    assert (outcome.status, outcome.findings()) == (0, [])
    assert outcome.report["missing_ranks"] == [2, 3]
    assert "ranks 2-3: left no record" in outcome.stderr
    assert (
        "h5san: no problems found in 2 processes; 2 more ranks left no record\n" in outcome.stderr
    )


def test_mpirun_forwards_the_variables_with_x(lab, job):
    variables = [
        "HDF5_VOL_CONNECTOR=h5san",
        f"HDF5_PLUGIN_PATH={PLUGINS}",
        "H5SAN_OPTIONS=record_dir=records",
    ]
    if not is_open_mpi(lab):
        pytest.skip("-x is Open MPI's flag")
    flags = [word for variable in variables for word in ("-x", variable)]
    outcome = lab.native(lab.mpi(2, [*flags, job, "open", "1:overrun", "close"]))
    report = lab.report("records")
    assert outcome.status == 0
    assert [process["rank"] for process in report["processes"]] == [0, 1]
    assert [finding["ranks"] for finding in report["findings"]] == [[1]]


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


def test_run_inside_mpirun_waits_for_a_rank_that_starts_hdf5_late(lab, events):
    late = ["sh", "-c", 'sleep 3; exec "$0" overrun', events]
    second = launch(lab, "inside", 1, late)[1:]
    outcome = lab.native([*launch(lab, "inside", 1, [events, "correct"]), ":", *second])
    assert outcome.status == 1
    assert outcome.stderr.count("error[selection-out-of-extent]") == 1


def test_rank_zero_does_not_wait_for_the_next_command_of_another_ranks_script(lab, events):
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
