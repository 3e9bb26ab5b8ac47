"""Runs that pass the journal's horizon, and reports on many ranks."""

import re
import sys

import pytest
from lab import H5SAN, TESTS, finding_text
from rank_scripts import MISMATCH, said_of

WRITES = 40_000
# The number of the call that is write 0.
FIRST_WRITE = 3


def long_run(lab, pattern, fault, at, writes=WRITES, options=None):
    program = lab.compile("programs/parallel/long_run.c")
    command = lab.mpi(2, [program, writes, pattern, fault, at])
    return lab.run(command, "--hang-timeout", "5", options=options)


def calls_blamed(finding):
    first, last = re.search(r"calls? (\d+)(?:\.\.(\d+))?$", finding["message"]).groups()
    return range(int(first), int(last or first) + 1)


@pytest.mark.parallel
@pytest.mark.parametrize(
    ("pattern", "at", "usual"),
    [
        ("loop", 20_001, "(value 1)"),
        ("distinct", 100, "(value 100)"),
        ("distinct", 4094, "H5Awrite on attribute step"),
        ("distinct", 20_001, "H5Awrite on attribute step of / (its arguments were not kept)"),
        ("distinct", WRITES - 1, f"(value {WRITES - 1})"),
    ],
)
def test_one_wrong_value_is_found_at_its_very_call(lab, pattern, at, usual):
    finding = long_run(lab, pattern, "value", at).finding(MISMATCH)
    assert list(calls_blamed(finding)) == [at + FIRST_WRITE]
    assert usual in said_of(finding, "rank 0")[0]
    assert finding["location"]["function"] == "main"


@pytest.mark.parallel
def test_arguments_that_were_seen_before_the_horizon_are_recovered_past_it(lab):
    finding = long_run(lab, "settling", "flip", 20_000).finding(MISMATCH)
    assert list(calls_blamed(finding)) == [20_000 + FIRST_WRITE]
    assert "(value 0)" in said_of(finding, "rank 0")[0]
    assert "(value 1)" in said_of(finding, "rank 1")[0]


@pytest.mark.parallel
@pytest.mark.parametrize(
    ("pattern", "fault", "at", "fact"),
    [
        ("distinct", "drift", 20_001, "rank 1: H5Awrite on attribute step"),
        ("distinct", "extra", 20_001, "shown is call 20004"),
        ("distinct", "skip", 20_001, "only sums"),
        ("settling", "skip", 20_001, "only sums"),
        ("settling", "skip", 20_002, "only sums"),
        ("distinct", "stop", WRITES - 70, "part ways"),
    ],
)
def test_lasting_divergence_is_placed_within_a_32nd_of_the_run(lab, pattern, fault, at, fact):
    finding = long_run(lab, pattern, fault, at).finding(MISMATCH)
    assert at + FIRST_WRITE in calls_blamed(finding)
    assert len(calls_blamed(finding)) <= WRITES // 32
    assert fact in finding_text(finding)


@pytest.mark.parallel
@pytest.mark.parametrize(
    ("fault", "at", "other"),
    [
        ("value", 4094, "(value -7)"),
        ("drift", 6001, "(value -7)"),
        ("extra", 6001, "H5Oset_comment"),
        ("skip", 6001, "(value 6002)"),
        ("stop", 7900, "H5Fclose"),
    ],
)
def test_with_a_trace_a_late_divergence_is_exact(lab, fault, at, other):
    finding = long_run(lab, "distinct", fault, at, 8000, "trace=1").finding(MISMATCH)
    assert list(calls_blamed(finding)) == [at + FIRST_WRITE]
    assert f"(value {at}) at long_run.c:" in said_of(finding, "rank 0")[0]
    assert other in said_of(finding, "rank 1")[0]
    assert f"shared was H5Awrite on attribute step of / (value {at - 1})" in finding_text(finding)


@pytest.mark.parallel
def test_divergence_past_the_end_of_the_trace_gets_its_range(lab):
    outcome = long_run(lab, "distinct", "drift", 12_001, 16_000, "trace=1 trace_limit=1")
    blamed = calls_blamed(outcome.finding(MISMATCH))
    assert 12_001 + FIRST_WRITE in blamed
    assert 1 < len(blamed) <= 16_000 // 32


@pytest.mark.parallel
@pytest.mark.parametrize(("pattern", "most_bytes"), [("loop", 8_000), ("distinct", 1_000_000)])
def test_record_of_a_correct_run_does_not_grow_with_its_length(lab, pattern, most_bytes):
    sizes = []
    for writes in WRITES // 4, WRITES * 2:
        outcome = long_run(lab, pattern, "none", 0, writes)
        assert (outcome.status, outcome.alarms) == (0, [])
        sizes.append(max(record.stat().st_size for record in lab.records.glob("*.h5san")))
    assert sizes[1] < min(sizes[0] + 100, most_bytes)


@pytest.mark.parametrize(
    ("fault", "facts"),
    [
        ("skip", ["ranks 0-298: H5Dwrite on /field9", "rank 299: H5Fclose"]),
        ("values", ["rank 0: H5Awrite", "and 295 more ranks in 295 other groups"]),
        ("overlap", ["ranks 298 and 299 both write element"]),
    ],
)
def test_report_on_many_ranks_finds_the_fault_and_fits_two_screens(lab, fault, facts):
    generate = [TESTS / "bench/ranks.py", H5SAN, "300", "--fault", fault, "--keep", "records"]
    assert lab.native([sys.executable, *generate]).status == 0
    findings = lab.report("records/300")["findings"]
    assert len(findings) == (10 if fault == "overlap" else 1)
    for fact in facts:
        assert fact in finding_text(findings[-1])
    assert len(lab.h5san("report", "records/300").stdout.splitlines()) <= 100
