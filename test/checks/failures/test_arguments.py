"""A call that fails above the connector is reported at its line, with the argument at fault."""

import pytest
from lab import Lab, finding_text, marked_line

SOURCE = "programs/bad_arguments.c"
pytestmark = pytest.mark.having("lib/libhdf5_hl.so")
FAULTS = {
    "rank": "the rank is 33, but must be from 0 to 32",
    "maximum": "dims (4 x 7) exceeds maxdims (4 x 5) in dimension 1",
    "unlimited": "is unlimited, or -1, in dimension 0",
    "stride": "the stride (1 x 0) is 0 in dimension 1",
    "blocks": "in dimension 1 the 2 blocks overlap, since block (3) exceeds stride (2)",
    "start": "start is NULL",
    "scalar": "the dataspace is scalar",
    "points": "the number of points is 0",
    "index": "the index is 1, but the type has 1 member,",
    "overlap": '"b" (4 bytes at offset 4) overlaps "a" (8 bytes at offset 0)',
    "end": '"c" (8 bytes at offset 8) passes the end of the compound, which has 12 bytes',
    "twice": 'already has a member "a"',
    "predefined": "is read-only",
    "close": "the type (int32) is predefined",
    "class": "the type (float32) is not a compound or an enumeration",
    "size": "the size is 0",
    "array": "(3 x 0) is 0 in dimension 1",
    "value": '"blue" has the same value as "red"',
    "list": 'class "file access", but must be of class "dataset create"',
    "order": 'lcpl_id is a list of class "dataset create", but must be of class "link create"',
    "level": "the level is 12",
    "other": "plist_id = a list (dataset create), layout = 17",
    "chunk": "the chunk (0) is 0 in dimension 0",
    "lite": "H5LTmake_dataset_int made this call",
    "table": "H5TBmake_table made this call",
    "packets": "H5PTcreate made this call",
    "read": "H5LTread_dataset_int made this call",
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, binaries):
    lab = Lab(tmp_path_factory.mktemp("arguments"), binaries)
    return lab.run([lab.compile(SOURCE, "-lhdf5_hl")])


def at(findings, mark):
    return [f for f in findings if f["location"]["line"] == marked_line(SOURCE, mark)]


@pytest.mark.parametrize("mark", FAULTS)
def test_names_the_fault_at_its_line(outcome, mark):
    assert FAULTS[mark] in "\n".join(map(finding_text, at(outcome.findings(), mark)))


@pytest.mark.parametrize(
    ("mark", "check"), [("chunk", "invalid-shape"), ("unselected", "selection-count-mismatch")]
)
def test_what_follows_hangs_under_the_first_failure(outcome, mark, check):
    (problem,) = at(outcome.report["problems"], mark)
    assert [f["check"] for f in problem["consequences"]] == [check]


def test_only_a_change_that_failed_is_an_alarm(outcome):
    rated = [at(outcome.findings(), mark)[0]["severity"] for mark in ("level", "other", "index")]
    assert rated == ["error", "warning", "note"]


def test_silenced_failures_raise_no_alarm(lab):
    outcome = lab.run([lab.compile(SOURCE, "-lhdf5_hl"), "silenced"])
    assert [f for f in outcome.alarms if f["check"] == "call-failed"] == []


@pytest.mark.having("lib/libhdf5_fortran.so")
def test_fortran_gets_its_names_and_order(lab):
    outcome = lab.run([lab.compile("programs/bad_arguments.f90", "-lhdf5_fortran")])
    assert {f["location"]["line"]: f["message"] for f in outcome.alarms} == {
        8: "h5screate_simple_f failed: dims (7 x 4) exceeds maxdims (5 x 4) in dimension 1",
        10: "h5pset_chunk_f failed: the chunk (2 x 3 x 0) is 0 in dimension 3",
    }


@pytest.mark.having("lib/libhdf5_cpp.so")
@pytest.mark.unsanitized
def test_cpp_gets_its_line_and_its_exceptions(lab):
    source = "programs/bad_arguments.cpp"
    outcome = lab.like_native([lab.compile(source, "-DOMPI_SKIP_MPICXX", "-lhdf5_cpp")])
    assert outcome.stdout == "refused\ncaught 7\n"
    assert outcome.finding("call-failed")["location"]["line"] == marked_line(source, "member")
    assert "passes the end" in outcome.text("call-failed")
