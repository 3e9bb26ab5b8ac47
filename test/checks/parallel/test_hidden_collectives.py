"""Calls that are collective only at times, and writes that change only one rank's copy."""

import pytest
from lab import PYTHON, TESTS
from rank_scripts import MISMATCH, mismatch_in, run_script, said_of

pytestmark = pytest.mark.parallel
STOPPED = 124
UNSUPPORTED = "parallel-unsupported"


def script(*parts):
    """Each part is a file's name and its lines, in which F stands for it."""
    return "".join(
        f"{line.strip()}\n".replace(" F", f" {name}.h5")
        for name, lines in parts
        for line in lines.split(";")
    )


def made_alone(datasets, options=""):
    """Rank 0 makes the datasets without MPI-IO, so that they get no storage."""
    lines = "".join(f"0 dataset F {dataset};" for dataset in datasets)
    return f"0 create F comm=none {options}; {lines} 0 close F; * barrier;"


def test_correct_twins_are_silent(lab):
    never_allocated = ["z shape=8 chunk=4 gzip=1", "e shape=0", "x shape=8 external=x.raw"]
    allocated = ["early shape=8 early=1", "c shape=8 compact=1", "k shape=8 chunk=4 early=1"]
    late = ["a shape=8", "b shape=8 chunk=4", "u shape=0 chunk=4"]
    opens = (
        "* open F; 0 look F a; * close F; * open F write=1;"
        + "".join(f"0 look F {dataset.split()[0]};" for dataset in never_allocated + allocated)
        + "0 look F u; * look F a; * look F b; 1 look F a; 2 look F b; * extend F u shape=8;"
        "* look F u; 1 look F u; * dataset F new shape=8 chunk=2; 0 look F new;"
        "0 look F /; * close F"
    )
    outcome = run_script(
        lab,
        3,
        script(
            ("old", made_alone(never_allocated + allocated + late) + opens),
            ("new", made_alone(never_allocated + allocated + late, "latest=1") + opens),
            ("old", "0 list F make comm=self; 0 list F copy; 0 list F probe; 0 list F drop"),
            ("old", "!2 list F make color=0; 2 list F make color=1; !2 list F probe"),
            ("old", "* list F drop; * list F make; * list F copy; * list F probe; * list F drop"),
            ("old", "* open F; 0 look F b; 1 exists F a; 2 ask F z; * close F"),
            ("old", "* open F collective_reads=1; * look F b; 1 look F b; 2 exists F a"),
            ("old", "0 ask F z; !0 look F z; 1 read F b all=1 independent=1; * close F"),
            ("refs", "* create F; * dataset F x shape=8; * refer F x start=1 count=2"),
            ("refs", "0 refer F x object=1; * atomic F; * close F"),
            ("compact", "* create F; * dataset F c shape=4 compact=1"),
            ("compact", "0 write F c start=0 count=2 value=5 independent=1"),
            ("compact", "0 write F c start=2 count=2 value=5 independent=1"),
            ("compact", "!0 write F c all=1 value=5 independent=1"),
            ("compact", "* write F c start=1 count=1 value=6 independent=1; * close F"),
            ("chunks", "* create F; * dataset F p shape=12 chunk=4"),
            ("chunks", "* dataset F z shape=12 chunk=4 gzip=1; * chunk F z start=4 bytes=9"),
            ("chunks", "* dataset F s shape=12 chunk=4 checksum=1 early=1"),
            *(("chunks", f"{rank} chunk F p start={4 * rank} bytes=16") for rank in range(3)),
            *(("chunks", f"{rank} chunk F s start={4 * rank} bytes=20") for rank in range(3)),
            ("chunks", "* close F"),
        ),
        "--hang-timeout",
        "3",
    )
    assert outcome.status == 0, outcome.stderr
    assert not outcome.findings(MISMATCH) + outcome.findings(UNSUPPORTED)


def test_calls_that_let_the_job_go_on_are_compared(lab):
    two = ["a shape=8", "b shape=8"]
    regions = "* create F; * dataset F x shape=8; 0 refer F x start=0 count=2;"
    run_script(
        lab,
        2,
        script(
            ("order", made_alone(two) + "* open F write=1; 0 look F a; * look F b; 1 look F a"),
            ("chunked", made_alone(["a shape=8 chunk=4", "b shape=8 chunk=4"], "latest=1")),
            ("chunked", "* open F write=1; 0 look F a; 1 look F b"),
            ("moved", made_alone([*two, "c shape=8"]) + "* open F write=1; * look F a; * look F a"),
            ("moved", "* move F a old; * move F c a; 0 look F a; 1 look F b"),
            ("regions", regions + "1 refer F x start=4 count=3"),
            ("reads", made_alone(two) + "* open F collective_reads=1; 0 look F a; 1 look F b"),
            ("", "* barrier; * vanish"),
        ),
    )
    for name, first, second in (
        ("order", "H5Oopen on /a (which allocates", "H5Oopen on /b (which allocates"),
        ("chunked", "H5Oopen on /a (which allocates", "H5Oopen on /b (which allocates"),
        ("moved", "H5Oopen on /a (which allocates", "H5Oopen on /b (which allocates"),
        ("regions", "H5Rcreate on /x (a region of 2", "H5Rcreate on /x (a region of 3"),
        ("reads", "H5Oopen on /a (a collective metadata", "H5Oopen on /b (a collective metadata"),
    ):
        finding = mismatch_in(lab, f"{name}.h5")
        assert first in said_of(finding, "rank 0")[0]
        assert second in said_of(finding, "rank 1")[0]


HANGS = {
    "list": (
        "* list F make comm=self; 1 list F make; 0 finalize",
        "rank 1: H5Pset_fapl_mpio (which duplicates",
    ),
    "probe": ("* list F make; 1 list F probe; * create F", "H5Fis_accessible"),
    "copy": ("* create F; * list F make; 1 list F copy; * close F", "H5Pcopy"),
    "query": (
        made_alone(["a shape=8"]) + "* open F collective_reads=1; 1 ask F a; * close F",
        "rank 1: H5Oget_info_by_name3 (a collective metadata read) at scripted.c:",
    ),
}


@pytest.mark.parametrize("name", HANGS)
def test_call_on_one_rank_is_named_and_its_job_stopped(lab, name):
    lines, fact = HANGS[name]
    outcome = run_script(lab, 2, script(("a", lines)), "--hang-timeout", "1")
    assert outcome.status == STOPPED, outcome.stderr
    assert fact in outcome.text(MISMATCH)


def test_open_through_the_driver_variable_is_compared(lab):
    command = ["env", "HDF5_DRIVER=mpio", lab.compile("programs/parallel/driver_variable.c")]
    correct = lab.run(lab.mpi(2, command), timeout=20)
    assert correct.status == 0, correct.stderr
    outcome = lab.run(lab.mpi(2, [*command, "alone"]), "--hang-timeout", "1", timeout=20)
    assert outcome.status == STOPPED, outcome.stderr
    assert "H5Fopen at driver_variable.c:13" in outcome.text(MISMATCH)


def test_own_parts_of_compact_and_filtered_datasets_are_unsupported(lab):
    lines = "* create F; * dataset F c shape=4 compact=1; * dataset F z shape=8 chunk=4 gzip=1;"
    lines += "* write F c all=1 independent=1;"
    for rank in range(2):
        lines += f"{rank} write F c start={2 * rank} count=2 value=7 independent=1;"
        lines += f"{rank} chunk F z start={4 * rank} bytes=9;"
    outcome = run_script(lab, 2, script(("a", lines + "* close F")))
    assert outcome.status == 1
    assert sorted(finding["message"] for finding in outcome.findings(UNSUPPORTED)) == [
        "several ranks write their own chunks directly to the filtered dataset /z in a.h5",
        "several ranks write their own parts of the compact dataset /c in a.h5",
    ]


def test_h5py_opening_a_virtual_dataset_on_one_rank_is_named(lab):
    program = [PYTHON, TESTS / "programs/parallel/opens_virtual.py"]
    outcome = lab.run(lab.mpi(2, program), "--hang-timeout", "1", timeout=60)
    assert outcome.status == STOPPED, outcome.stderr
    assert "a communicator" in outcome.text(MISMATCH)
    assert "opens_virtual.py:19" in outcome.text(MISMATCH)
