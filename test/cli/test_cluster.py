"""Jobs on two hosts, started by Open MPI's mpirun and by Slurm."""

import re
import shlex
import shutil
import sys

import pytest
from cluster import Cluster, namespaces_are_allowed, wait_until
from jobs import is_open_mpi, place, report_when
from lab import H5SAN

pytestmark = pytest.mark.parallel

REPORT = "h5san: records are in"
RUN = [H5SAN, "run", "--out", "records"]
HOSTS = [(0, "n1"), (1, "n1"), (2, "n2"), (3, "n2")]
MPIRUN = ["mpirun", "--host", "n1:2,n2:2", "--map-by", "slot", "-n", "4"]
SRUN = ["srun", "--nodes=2", "--ntasks=4", "--kill-on-bad-exit"]
# As on a network file system, where records are not mapped.
UNMAPPED = ["--options", "record_mmap=never"]


@pytest.fixture
def cluster(lab, tmp_path_factory):
    if not namespaces_are_allowed():
        pytest.skip("cannot make network namespaces")
    if not is_open_mpi(lab):
        pytest.skip("the hosts are set up for Open MPI")
    cluster = Cluster(lab.folder, lab.binaries, tmp_path_factory.mktemp("hosts"))
    try:
        cluster.boot()
        yield cluster
    finally:
        cluster.switch_off(*reversed(cluster.holders))


def start_slurm(cluster):
    if not all(map(shutil.which, ["munged", "slurmctld", "slurmd", "srun"])):
        pytest.skip("no Slurm")
    cluster.start_slurm()


def shell(*commands):
    return "".join(shlex.join(map(str, command)) + "\n" for command in commands)


def launch(cluster, way, command, *flags):
    """`way` names the programs in the order in which they start each other."""
    words = {"h5san": [*RUN, *UNMAPPED, *flags, "--"], "mpirun": MPIRUN, "srun": SRUN, "sbatch": []}
    command = [*(word for name in way.split() for word in words[name]), *command]
    if "srun" in way or "sbatch" in way:
        start_slurm(cluster)
    if not way.startswith("sbatch"):
        return command
    (cluster.folder / "job.sh").write_text(f"#!/bin/sh\n{shell(command)}echo $? >status\n")
    # sbatch --wait looks too seldom.
    wait = "until [ -s status ]; do sleep 0.1; done; cat log >&2; exit $(cat status)"
    return ["sh", "-ec", f"sbatch --nodes=2 --ntasks=4 --output=log job.sh; {wait}"]


def hosts_of(report):
    return [(process["rank"], process["host"]) for process in report["processes"]]


@pytest.mark.parametrize(
    "way",
    ["h5san mpirun", "mpirun h5san", "h5san srun", "srun h5san", "sbatch h5san mpirun"],
)
def test_every_host_gets_the_variables_and_the_preload(cluster, job, way):
    steps = ["open", "write", "3:overrun", "2:write_freed", "close"]
    outcome = cluster.native(launch(cluster, way, [job, *steps]))
    report = cluster.report("records")
    assert outcome.status == 1, outcome.stderr
    assert outcome.stderr.count(REPORT) == 1
    assert "h5san: 2 errors in 4 processes\n" in outcome.stderr
    assert hosts_of(report) == HOSTS
    assert {finding["check"]: finding["ranks"] for finding in report["findings"]} == {
        "selection-out-of-extent": [3],
        "buffer-freed": [2],
    }


def test_open_mpi_still_forwards_what_the_user_asks_for(cluster, job):
    script = f'echo "$(hostname) $OMPI_OWN $FLAGGED $KEPT"; exec {job} open close'
    command = launch(cluster, "h5san mpirun", ["-x", "FLAGGED", "sh", "-c", script])
    outcome = cluster.native(command, {"OMPI_OWN": 1, "FLAGGED": 2, "KEPT": 3})
    assert sorted(outcome.stdout.splitlines()) == ["n1 1 2 3"] * 2 + ["n2 1 2 "] * 2
    assert "h5san: no problems found in 4 processes\n" in outcome.stderr


@pytest.mark.parametrize("way", ["h5san mpirun", "mpirun h5san", "srun h5san", "sbatch h5san srun"])
def test_hang_is_explained_and_ended(cluster, job, way):
    steps = ["open", "write", "^3:write", "close"]
    outcome = cluster.native(launch(cluster, way, [job, *steps], "--hang-timeout", "1"))
    assert outcome.status == 124, outcome.stderr
    assert outcome.stderr.count("error[collective-mismatch]") == 1
    assert f"\nranks 0-2: now in H5Dwrite on /data at {place('write')}\n" in outcome.stderr
    assert f"\nrank 3 on n2: now in H5Fclose at {place('close')}\n" in outcome.stderr
    assert (
        f"\nrank 3 on n2: hung in H5Fclose at {place('close')}"
        in cluster.h5san("report", "records").stdout
    )
    wait_until(lambda: job.name not in cluster.programs(), 20)


@pytest.mark.parametrize("way", ["h5san mpirun", "h5san srun"])
def test_ranks_of_a_lost_host_are_named(cluster, job, way):
    steps = ["open", "write", "2:await=never", "3:await=never", "barrier", "close"]
    process = cluster.start(launch(cluster, way, [job, *steps]))
    try:
        wait_until(lambda: len(list(cluster.folder.glob("records/*.h5san"))) == 4)
        report_when(cluster, lambda report: sum(row["calls"] for row in report["io"]) == 4)
        waiting = "ranks 0-1 on n1: now in MPI_Barrier"
        wait_until(lambda: waiting in cluster.h5san("report", "records").stdout)
        cluster.switch_off("n2")
        if "srun" in way:
            # Slurm takes minutes to find that out by itself.
            cluster.native(["scontrol", "update", "node=n2", "state=down", "reason=lost"])
    finally:
        outcome = cluster.finish(process)
    assert outcome.status not in (0, 2), outcome.stderr
    assert "\nranks 2-3 on n2: died outside HDF5" in outcome.stderr, outcome.stderr
    assert re.search(r"h5san: [234] processes died.* in 4 processes", outcome.stderr)


def test_lost_rank_fails_the_run_though_the_launcher_exits_with_0(cluster, job):
    forgiving = ["sh", "-c", '"$@"; exit 0', "sh", *MPIRUN]
    outcome = cluster.native(
        [*RUN, "--", *forgiving, job, "open", "barrier", "3:die=kill", "close"]
    )
    assert (outcome.status, cluster.report("records")["findings"]) == (1, []), outcome.stderr
    assert "rank 3 on n2: died outside HDF5" in outcome.stderr


@pytest.fixture
def under_local_locks(cluster):
    """The start of a command that runs on each host under its own `h5san run`."""
    locks = cluster.compile("programs/cluster/local_locks.c", "-shared", "-fPIC")
    two = ["mpirun", "--host", "n1,n2", "--map-by", "node", "-n", "2"]
    return [*two, "env", f"LD_PRELOAD={locks}", *RUN, "--", "sh", "-c"]


def test_rank_zero_waits_for_a_late_host_whose_locks_it_cannot_see(
    cluster, events, under_local_locks
):
    script = '[ $(hostname) = n1 ] && exec "$0" correct; sleep 4; exec "$0" overrun'
    outcome = cluster.native([*under_local_locks, script, events])
    assert outcome.status == 1, outcome.stderr
    assert re.match("h5san: 1 error.* in 2 processes\n", outcome.stderr)


def test_hosts_that_fail_together_report_once_without_common_locks(cluster, job, under_local_locks):
    outcome = cluster.native([*under_local_locks, '"$0" open 1:overrun close exit=5', job])
    assert outcome.status == 5, outcome.stderr
    assert outcome.stderr.count("error[selection-out-of-extent]") == 1
    assert outcome.stderr.count(REPORT) == 1


def test_command_typed_in_an_interactive_step_is_no_rank(cluster, job, events):
    start_slurm(cluster)
    typed = shell(
        [H5SAN, "run", "--out", "serial", "--", events, "correct"],
        [*SRUN, "--overlap", "timeout", "100", *RUN, "--", job, "open", "close"],
    )
    terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    step = ["srun", "--nodes=2", "--ntasks=4", "--pty", "bash", "--norc"]
    (cluster.folder / "typed").write_text(typed)
    outcome = cluster.native([sys.executable, "-c", terminal, *step], stdin=". ./typed; exit\n")
    assert "left no record" not in outcome.stdout
    assert hosts_of(cluster.report("serial")) == [(None, "n1")]
    assert outcome.stdout.count(REPORT) == 2
    assert hosts_of(cluster.report("records")) == HOSTS
