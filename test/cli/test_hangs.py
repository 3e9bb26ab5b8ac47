"""Jobs that hang or are slow, and what h5san adds to a job that runs."""

from pathlib import Path

import pytest
from jobs import calls, is_open_mpi, launch, place, report_when

pytestmark = pytest.mark.parallel

HANG = ["open", "write", "^1:write", "close"]  # rank 1 leaves out the second write
ENDING = "the ranks have diverged and stood still"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def hung_statuses(lab, where):
    """MPICH's mpiexec kills the other launchers when one exits, and may report that signal."""
    return {124} if where == "outside" or is_open_mpi(lab) else {124, 9}


@pytest.mark.parametrize(
    ("where", "ranks", "mapping"),
    [("outside", 2, "never"), ("outside", 8, "always"), ("inside", 4, "never")],
)
def test_hang_timeout_explains_and_ends_a_hung_job(lab, job, where, ranks, mapping):
    bystander = lab.start(["cat"])
    flags = ["--hang-timeout", "1", "--options", f"record_mmap={mapping}"]
    outcome = lab.native(launch(lab, where, ranks, [job, *HANG], *flags))
    assert lab.finish(bystander, "alive").stdout == "alive"
    assert outcome.status in hung_statuses(lab, where), outcome.stderr
    assert outcome.stderr.count(ENDING) == 1
    assert outcome.stderr.count("error[collective-mismatch]") == 1
    assert f"now in H5Dwrite on /data at {place('write')}" in outcome.stderr
    assert f"now in H5Fclose at {place('close')}" in outcome.stderr
    processes = lab.report("records")["processes"]
    assert [is_alive(process["pid"]) for process in processes] == [False] * ranks


@pytest.mark.parametrize("where", ["outside", "inside"])
def test_hang_timeout_ends_orphans_and_ranks_that_ignore_sigterm(lab, job, where):
    script = '(setsid sleep 100 >/dev/null 2>&1 & echo $! >>orphans); exec "$@"'
    command = ["sh", "-c", script, "sh", job, "ignore_term", *HANG]
    outcome = lab.native(launch(lab, where, 2, command, "--hang-timeout", "1"))
    assert outcome.status in hung_statuses(lab, where), outcome.stderr
    pids = (lab.folder / "orphans").read_text().split()
    pids += [process["pid"] for process in lab.report("records")["processes"]]
    assert [is_alive(pid) for pid in pids] == [False] * 4


def test_hang_timeout_spares_a_child_inherited_from_the_shell(lab, job):
    script = '(until [ -e go ]; do sleep 0.1; done) >/dev/null 2>&1 & echo $!; exec "$@"'
    run = launch(lab, "outside", 2, [job, *HANG], "--hang-timeout", "1")
    try:
        outcome = lab.native(["sh", "-c", script, "sh", *run])
        assert outcome.status == 124
        assert is_alive(outcome.stdout.split()[0])
    finally:
        (lab.folder / "go").touch()


@pytest.mark.parametrize("where", ["outside", "inside"])
def test_slow_job_is_never_stopped(lab, job, where):
    slow = ["1:sleep=1200", "open", "0:sleep=1200", "write", "1:sleep=1200", "close"]
    outcome = lab.native(launch(lab, where, 2, [job, *slow], "--hang-timeout", "0.2"))
    assert outcome.status == 0, outcome.stderr
    assert ENDING not in outcome.stderr
    assert lab.report("records")["findings"] == []


@pytest.mark.parametrize(("stuck_after", "messages"), [(1, 1), (0, 0)])
def test_launcher_tells_once_of_a_long_wait(lab, job, stuck_after, messages):
    flags = ["--hang-timeout", "0.5", "--options", f"stuck_after={stuck_after}"]
    outcome = lab.native(launch(lab, "outside", 2, [job, "open", "1:sleep=3500", "close"], *flags))
    assert outcome.status == 0, outcome.stderr
    assert outcome.stderr.count("may only be slow") == messages
    assert outcome.stderr.count(f"now in H5Fclose at {place('close')}") == messages
    assert lab.report("records")["findings"] == []


def test_report_explains_a_job_that_is_still_running(lab, job):
    process = lab.start(launch(lab, "outside", 2, [job, *HANG]))
    try:
        report = report_when(lab, lambda r: calls(r) == ["H5Dwrite", "H5Fclose"] and r["findings"])
        assert [(p["running"], p["complete"]) for p in report["processes"]] == [(True, False)] * 2
        assert [finding["check"] for finding in report["findings"]] == ["collective-mismatch"]
        assert "rank 1: now in H5Fclose" in lab.h5san("report", "records").stdout
        assert process.poll() is None
    finally:
        process.terminate()
        lab.finish(process)


@pytest.mark.parametrize(("stuck_after", "messages"), [(1, 1), (0, 0)])
def test_stuck_rank_says_once_where_it_is(lab, job, stuck_after, messages):
    command = lab.mpi(2, [job, "open", "1:sleep=4000", "close"])
    outcome = lab.selected(command, f"stuck_after={stuck_after}")
    said = [line for line in outcome.stderr.splitlines() if "rank 0" in line]
    assert outcome.status == 0
    assert len(said) == messages, outcome.stderr
    assert all(f"H5Fclose in job.h5, at {place('close')}" in line for line in said)
    assert "error[" not in outcome.stderr


def test_watchdog_exists_only_while_a_file_is_shared(lab, job):
    steps = ["open_alone", "close", "open", "write", "close", "fail_to_open", "open", "close"]
    command = lab.mpi(2, [job, *(word for step in steps for word in (step, "0:threads"))])
    native, checked = lab.native(command).stdout.split(), lab.run(command).stdout.split()
    added = [int(ours) - int(theirs) for ours, theirs in zip(checked, native, strict=True)]
    assert added == [0, 0, 1, 1, 0, 0, 1, 0]


def test_h5san_sends_no_mpi_message(lab, job):
    census = lab.compile("programs/jobs/census.c", "-shared", "-fPIC")
    steps = ["open", "write", "write_alone", "1:sleep=1200", "close", "fail_to_open"]

    def counts(way, *more):
        command = ["env", f"LD_PRELOAD={census}", job, steps[0], *more, *steps[1:]]
        way(lab.mpi(3, command))
        paths = [lab.folder / f"census-{rank}" for rank in range(3)]
        found = [dict(map(str.split, path.read_text().splitlines())) for path in paths]
        for path in [*paths, lab.folder / "job.h5"]:
            path.unlink()
        return found

    native = counts(lab.native)
    assert all(int(rank["Comm_dup"]) and int(rank["File_open"]) for rank in native)
    assert counts(lab.run) == native
    assert counts(lab.run, "1:overrun") == native
