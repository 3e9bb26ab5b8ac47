"""Runs each program in cases/ under `h5san run` and holds the report against cases/expected.tsv.

A program's first comment says how many ranks it needs. The table's columns ("-" is empty):
  case     the program
  group    the family of checks; those of `parallel` run with a short hang time-out
  check    the check that it must raise; empty for a correct program, which must raise nothing
           above a note and exit with 0
  facts    words and numbers that one finding of that check must state, or with a ! must not
  stdout   text that the program must print
  twin_of  for a correct program, the checks that it comes close to and must not raise
"""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from lab import PYTHON, TESTS, finding_text

CASES = TESTS / "cases"
STOPPED_HUNG_JOB = 124
CHECKS_THAT_MAY_HANG = {"collective-mismatch"}
NEED_INTERNALS = {"mpi-one-rank-opens-unallocated.c"}
OPTIONAL_MODULES = {"h5py", "mpi4py", "netCDF4", "tables", "xarray", "pandas"}

# HDF5's enumerators, by value and by bit.
IO_MODES = [
    "NO_COLLECTIVE",
    "CHUNK_INDEPENDENT",
    "CHUNK_COLLECTIVE",
    "CHUNK_MIXED",
    "CONTIGUOUS_COLLECTIVE",
]
CAUSE_BITS = [
    "SET_INDEPENDENT",
    "DATATYPE_CONVERSION",
    "DATA_TRANSFORMS",
    "MPI_OPT_TYPES_ENV_VAR_DISABLED",
    "NOT_SIMPLE_OR_SCALAR_DATASPACES",
    "NOT_CONTIGUOUS_OR_CHUNKED_DATASET",
    "PARALLEL_FILTERED_WRITES_DISABLED",
    "ERROR_WHILE_CHECKING_COLLECTIVE_POSSIBLE",
    "NO_SELECTION_IO",
]


@dataclass
class Case:
    case: str
    group: str
    check: str
    facts: str
    stdout: str
    twin_of: str

    @property
    def source(self):
        return CASES / self.case

    @property
    def ranks(self):
        return int(re.findall(r"(\d+) rank", self.source.read_text())[0])

    @property
    def marks(self):
        text = self.source.read_text()
        imported = set(re.findall(r"^(?:import|from) (\w+)", text, re.MULTILINE))
        marks = [pytest.mark.needs(module) for module in sorted(imported & OPTIONAL_MODULES)]
        if self.ranks > 1 or "MPI_Init" in text:
            marks.append(pytest.mark.parallel)
        if self.check == "uninitialised-write":
            marks.append(pytest.mark.unsanitized)
        if self.case.endswith(".f90"):
            marks.append(pytest.mark.having("lib/libhdf5_fortran.so"))
        return marks

    def run(self, lab, options=None):
        flags = ["-lhdf5_fortran"] if self.case.endswith(".f90") else []
        is_script = self.case.endswith(".py")
        command = [PYTHON, self.source] if is_script else [lab.compile(self.source, *flags)]
        if self.ranks > 1:
            command = lab.mpi(self.ranks, command)
        watchdog = ["--hang-timeout", "3"] if self.group == "parallel" else []
        own = re.findall(r"H5SAN_OPTIONS=(\S+)", self.source.read_text())
        options = ":".join(filter(None, [options, *own])) or None
        outcome = lab.run(command, *watchdog, options=options, timeout=90)
        if self.check not in CHECKS_THAT_MAY_HANG:
            assert outcome.status != STOPPED_HUNG_JOB, outcome.stderr
        assert self.stdout in outcome.stdout, outcome.stderr
        return outcome


def read_table():
    with open(CASES / "expected.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return {
        row["case"]: Case(**{column: "" if cell == "-" else cell for column, cell in row.items()})
        for row in rows
    }


TABLE = read_table()
FAULTY = [case for case in TABLE.values() if case.check]
CORRECT = [case for case in TABLE.values() if not case.check]


def each(cases):
    parameters = [pytest.param(case, id=case.case, marks=case.marks) for case in cases]
    return pytest.mark.parametrize("case", parameters)


def states(finding, fact):
    """Whether `fact` is in the finding, and not only as part of a longer number."""
    text = " ".join([finding_text(finding), finding["file"] or "", finding["object"] or ""])
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    if fact.startswith("!"):
        return fact[1:] not in text
    return re.search(rf"(?<!\d){re.escape(fact)}(?!\d)", text) is not None


def cause_names(bits):
    return sorted(f"H5D_MPIO_{name}" for bit, name in enumerate(CAUSE_BITS) if int(bits) >> bit & 1)


both_back_ends = pytest.mark.parametrize("options", ["internals=1", "internals=0"])


@both_back_ends
@each(FAULTY)
def test_faulty_program_gets_its_finding_with_the_facts_and_the_source(lab, case, options):
    if options == "internals=0" and case.case in NEED_INTERNALS:
        pytest.skip("the public API cannot tell this; see docs/limits.md")
    outcome = case.run(lab, options)
    found = outcome.findings(case.check)
    assert found, outcome.stderr
    complete = [f for f in found if all(states(f, fact) for fact in case.facts.split())]
    assert complete, f"none states all of {case.facts}: {found}"
    assert case.case in [Path((f["location"] or {}).get("file") or "").name for f in complete]


@both_back_ends
@each(CORRECT)
def test_correct_program_raises_no_alarm(lab, case, options):
    outcome = case.run(lab, options)
    assert outcome.alarms == []
    assert outcome.status == 0, outcome.stderr


@both_back_ends
@each([TABLE["ledger-collective-modes.c"]])
def test_ledger_has_the_mode_and_causes_that_hdf5_gave_each_rank(lab, case, options):
    outcome = case.run(lab, options)
    printed = re.findall(r"LEDGER (\S+) (\d+) (\d+) (\d+)", outcome.stdout)
    assert len(printed) == 6 * case.ranks
    from_hdf5 = [
        (name, f"H5D_MPIO_{IO_MODES[int(mode)]}", cause_names(local), cause_names(everywhere))
        for name, mode, local, everywhere in printed
    ]
    recorded = [
        (row["object"], row["io_mode"], sorted(row["local_cause"]), sorted(row["global_cause"]))
        for row in outcome.report["io"]
        for _ in row["ranks"]
    ]
    assert sorted(recorded) == sorted(from_hdf5)


@each([TABLE["ledger-sync-and-async.c"]])
def test_ledger_counts_sync_and_async_calls_apart(lab, case):
    rows = case.run(lab).report["io"]
    assert sorted((row["direction"], row["path"], row["calls"], row["bytes"]) for row in rows) == [
        ("read", "async_inline", 2, 64),
        ("write", "async_inline", 5, 160),
        ("write", "sync", 3, 96),
    ]


def test_table_lists_every_program():
    assert set(TABLE) == {
        path.name for path in CASES.iterdir() if path.suffix in (".c", ".f90", ".py")
    }


def test_every_check_has_a_faulty_program_and_a_correct_twin():
    twinned = {check for case in CORRECT for check in case.twin_of.split()}
    assert twinned == {case.check for case in FAULTY}
