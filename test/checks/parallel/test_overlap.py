"""overlapping-writes from end to end. unit/test_boxes.c has the geometry alone."""

import itertools
import random
import re

import pytest
from lab import PYTHON, SANITIZE, TESTS, finding_text
from rank_scripts import run_script

pytestmark = pytest.mark.parallel
OVERLAP = "overlapping-writes"
SIDE = 24


@pytest.fixture(autouse=True)
def plain_collective_io(monkeypatch):
    """Open MPI's usual way of joining the ranks' pieces overruns its own heap when they overlap."""
    monkeypatch.setenv("OMPI_MCA_fcoll", "individual")


def overlaps(lab, ranks, datasets):
    """Writes each dataset, given as a shape and a selection for each rank, in one call."""
    lines = ["* create a.h5"]
    for name, (shape, *selections) in datasets.items():
        lines.append(f"* dataset a.h5 {name} {shape}")
        lines += [f"{rank} write a.h5 {name} {words}" for rank, words in enumerate(selections)]
    outcome = run_script(lab, ranks, "\n".join([*lines, "* close a.h5"]))
    assert outcome.status in (0, 1), outcome.stderr
    assert "HDF5-DIAG" not in outcome.stderr
    return {finding["object"][1:]: finding for finding in outcome.findings(OVERLAP)}


def random_side(rng):
    block, count = rng.randint(1, 2), rng.randint(1, 3)
    stride = block + rng.randint(0, 4)
    return rng.randint(0, SIDE - (count - 1) * stride - block), stride, count, block


def elements(box):
    sides = [
        [start + i * stride + j for i in range(count) for j in range(block)]
        for start, stride, count, block in box
    ]
    return set(itertools.product(*sides))


def selection(box):
    columns = zip(["start", "stride", "count", "block"], zip(*box, strict=True), strict=True)
    return " ".join(f"{name}={','.join(map(str, values))}" for name, values in columns)


@pytest.mark.parametrize("ranks", [2, 3, 5, 8])
def test_random_hyperslabs_overlap_exactly_where_their_elements_do(lab, ranks):
    rng = random.Random(ranks)
    datasets, expected = {}, {}
    for name in (f"d{i}" for i in range(60)):
        dimensions = rng.randint(1, 3)
        boxes = [[random_side(rng) for _ in range(dimensions)] for _ in range(ranks)]
        datasets[name] = [f"shape={','.join([str(SIDE)] * dimensions)}"]
        datasets[name] += [f"{selection(box)} value={rank}" for rank, box in enumerate(boxes)]
        pairs = itertools.combinations(range(ranks), 2)
        shared = {(a, b): elements(boxes[a]) & elements(boxes[b]) for a, b in pairs}
        if any(shared.values()):
            expected[name] = {pair: min(both) for pair, both in shared.items() if both}
    found = overlaps(lab, ranks, datasets)

    assert 0 < len(expected) < len(datasets)
    assert set(found) == set(expected)
    for name, firsts in expected.items():
        note = found[name]["notes"][0]
        a, b, *element = map(int, re.findall(r"\d+", note))
        assert tuple(element) == firsts[a, b] == min(firsts.values()), note
        assert found[name]["ranks"] == sorted({rank for pair in firsts for rank in pair})


@pytest.mark.parametrize("ranks", [1, 4, 7])
def test_interleaved_strides_and_equal_values_raise_nothing(lab, ranks):
    def each(words):
        return [words.format(rank=rank, twice=2 * rank) for rank in range(ranks)]

    datasets = {
        "cyclic": ["shape=64", *each(f"start={{rank}} stride={ranks} count=8 value={{rank}}")],
        "columns": ["shape=4,64", *each("start=0,{twice} stride=1,16 count=4,4 block=1,2")],
        "chunked": ["shape=64 chunk=16", *each("start={rank} stride=8 count=8 value={rank}")],
        "points": ["shape=64", *each("points=2{rank},{rank},4{rank} value={rank}")],
        "same": ["shape=64", *each("all=1 value=5")],
        "same-strided": ["shape=64", *each("start=1 stride=3 count=9 value=5")],
        "same-scalar": ["", *each("all=1 value=5")],
        "empty": ["shape=64", *each("")],
    }
    assert overlaps(lab, ranks, datasets) == {}


def test_overlap_is_an_error_only_when_the_values_are_known_to_differ(lab):
    datasets = {
        "differ": ["shape=8", "all=1 value=1", "all=1 value=2"],
        "scalar": ["", "all=1 value=1", "all=1 value=2"],
        "differ-at-the-end": ["shape=60000", "all=1", "all=1 last=1"],
        "partly": ["shape=8", "start=0 count=4 value=1", "start=3 count=4 value=2"],
        "points": ["shape=8", "points=3,0 value=1", "points=3,7 value=2"],
    }
    found = overlaps(lab, 2, datasets)
    assert {name: finding["severity"] for name, finding in found.items()} == {
        "differ": "error",
        "scalar": "error",
        "differ-at-the-end": "error",
        "partly": "warning",
        "points": "warning",
    }
    assert "ranks 0 and 1 both write element 3, the first" in finding_text(found["points"])


def test_writes_in_different_calls_raise_nothing_and_a_loop_is_one_finding(lab):
    turns = "0 write a.h5 x all=1 value=1\n1 write a.h5 x\n1 write a.h5 x all=1\n0 write a.h5 x\n"
    clash = "0 write a.h5 y start=0 count=5 value=1\n1 write a.h5 y start=4 count=4\n"
    start = "* create a.h5\n* dataset a.h5 x shape=8\n* dataset a.h5 y shape=8\n"
    finding = run_script(lab, 2, start + turns + 5 * clash + "* close a.h5").finding(OVERLAP)
    assert (finding["object"], finding["count"]) == ("/y", 5)


@pytest.mark.needs("h5py", "mpi4py")
def test_only_unordered_writes_of_other_values_are_reported(lab):
    outcome = lab.run(lab.mpi(4, [PYTHON, TESTS / "programs/parallel/overlaps.py"]), timeout=120)
    found = {finding["object"][1:]: finding for finding in outcome.findings(OVERLAP)}

    assert len(outcome.stdout.split()) == 28, outcome.stderr
    assert set(found) == set(outcome.stdout.split())
    assert found["bad_between_barriers"]["severity"] == "error"
    assert found["bad_nothing_between"]["ranks"] == [0, 1]
    assert "rank 1 writes from 10 to 39, at " in finding_text(found["bad_nothing_between"])
    assert "ranks 0 and 1 both write element 2200" in finding_text(found["bad_rows"])


def test_fortran_messages_order_writes_and_nothing_is_said_without_interception(lab):
    flags = ["-lhdf5_fortran", "-lmpi_mpifh"]
    command = lab.mpi(2, [lab.compile("programs/parallel/in_turn.f90", *flags)])
    finding = lab.run(command, timeout=60).finding(OVERLAP)

    assert finding["object"] == "/racing"
    assert "rank 1 writes from (1, 1) to (3, 2)" in finding_text(finding)
    assert not lab.run(command, options="intercept=0", timeout=60).findings(OVERLAP)


@pytest.mark.unsanitized
def test_swapped_dataspaces_are_the_cause_of_an_overlap_or_an_overrun(lab):
    outcome = lab.run(lab.mpi(2, [lab.compile("programs/parallel/swapped.c")]), timeout=60)
    swaps = outcome.findings("dataspace-mismatch")
    signs = outcome.findings(OVERLAP) + outcome.findings("buffer-overrun")

    assert {finding["object"] for finding in swaps} == {"/overlap", "/flat", "/heap", "/stack"}
    assert all("dataspaces are swapped" in finding["message"] for finding in swaps)
    assert len(signs) == 4
    assert all(finding["help"].startswith("swap the two") for finding in swaps + signs)
    assert [problem["variant"] for problem in outcome.report["problems"]] == ["swapped"] * 4


def test_record_and_memory_hardly_grow_with_independent_writes(lab):
    def measure(count):
        command = [lab.compile("programs/parallel/many_writes.c"), str(count)]
        outcome = lab.run(lab.mpi(2, command), timeout=60)
        assert not outcome.findings(OVERLAP)
        records = [path.read_bytes() for path in lab.records.glob("*.h5san")]
        lines = max(record.count(b"\nwrote_alone") for record in records)
        return lines, max(map(int, outcome.stdout.split()))

    (lines, memory), (more_lines, more_memory) = measure(6000), measure(48000)
    assert 2048 < lines < more_lines <= lines + 3 * 9 * 16
    assert SANITIZE or more_memory < memory + 2048
