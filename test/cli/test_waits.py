"""Ranks that wait in MPI's calls: for each other, or only for one that is slow."""

import pytest
from jobs import launch
from lab import PYTHON

pytestmark = pytest.mark.parallel


def run(lab, steps, options="stuck_after=1"):
    command = [lab.compile("programs/jobs/waits.c"), *steps.split()]
    flags = ["--hang-timeout", "1", "--options", options]
    return lab.native(launch(lab, "outside", 3, command, *flags))


@pytest.mark.parametrize(
    ("steps", "mapping", "said"),
    [
        ("- barrier barrier", "never", "ranks 1-2: now in MPI_Barrier (among ranks 0-2) at waits"),
        ("- pair_sum -", "always", "rank 1: now in MPI_Allreduce (among ranks 1-2) at waits"),
        (
            "- pair_recv=0 recv=0",
            "always",
            "rank 1, which waits for rank 2, which waits for rank 0",
        ),
        ("- irecv=0,waitall -", "always", "rank 1: now in MPI_Waitall (with rank 0)"),
        ("- send_large=2 bcast=0", "always", "rank 2: now in MPI_Bcast (rooted at rank 0, among"),
    ],
)
def test_cycle_ends_the_job_and_names_both_sides(lab, steps, mapping, said):
    outcome = run(lab, steps, f"record_mmap={mapping}")
    assert outcome.status == 124, outcome.stderr
    assert "ranks wait for each other in H5Fflush and MPI_" in outcome.stderr
    assert said in outcome.stderr
    (finding,) = lab.report("records")["findings"]
    assert finding["check"] == "collective-mismatch"


@pytest.mark.parametrize(
    "steps",
    [
        "send=1 irecv=0,irecv=2,waitall sleep,send=1",
        "- recv_any sleep,send=1",
        "bcast=0 bcast=0,pair_sum sleep,bcast=0,pair_sum",
    ],
)
def test_ranks_that_wait_for_a_slow_one_are_only_shown(lab, steps):
    outcome = run(lab, steps)
    assert outcome.status == 0, outcome.stderr
    assert "rank 1: now in MPI_" in outcome.stderr
    assert lab.report("records")["findings"] == []


def test_errors_are_printed_while_the_job_stands_still(lab):
    outcome = run(lab, "fail,barrier barrier sleep,barrier")
    during, _, after = outcome.stderr.partition("may only be slow")
    assert "errors so far" in during
    assert during.count("error[selection-count-mismatch]") == 1
    assert "errors so far" not in after


@pytest.mark.needs("h5py")
@pytest.mark.needs("mpi4py")
def test_rank_that_only_finalizes_is_part_of_a_cycle(lab):
    script = (
        "import h5py\n"
        "from mpi4py import MPI\n"
        "if MPI.COMM_WORLD.rank == 0:\n"
        "    h5py.File('alone.h5', 'w', driver='mpio', comm=MPI.COMM_WORLD)\n"
    )
    outcome = lab.native(launch(lab, "outside", 2, [PYTHON, "-c", script], "--hang-timeout", "1"))
    assert outcome.status == 124, outcome.stderr
    assert "error[collective-mismatch]" in outcome.stderr
    assert "rank 0: now in H5Pset_fapl_mpio" in outcome.stderr
    assert "rank 1: now in or past MPI_Finalize" in outcome.stderr
