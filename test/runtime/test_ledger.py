"""The ledger's rows, the datasets' descriptions, and the findings that come from them."""

import re
from collections import Counter

import pytest
from lab import HDF5, TESTS, finding_text


def run_scenario(lab, name):
    outcome = lab.run([lab.compile("programs/ledger.c"), name])
    assert all(process["complete"] for process in outcome.report["processes"]), outcome.stderr
    return outcome


def table(rows, *columns):
    return sorted(tuple(row[column] for column in columns) for row in rows)


def calls_by_dataset(outcome):
    return table(outcome.report["io"], "object", "calls")


def hdf5_value(names):
    """The bitwise or of the named constants, by the header of the HDF5 under test."""
    header = (HDF5 / "include/H5Ppublic.h").read_text()
    value = 0
    for name in names:
        value |= int(re.search(rf"\b{name}[\s\\]+[=(]\s*(0x[0-9a-f]+)", header)[1], 16)
    return value


def kinds(row):
    return {kind: count for kind, count in row["selections"].items() if count}


def test_each_call_site_has_a_row_with_its_calls_and_stored_bytes(lab):
    outcome = run_scenario(lab, "call_sites")
    source = (TESTS / "programs/ledger.c").read_text().splitlines()
    rows = outcome.report["io"]
    for row in rows:
        row["mark"] = source[row["location"]["line"] - 1].split()[-2]
        assert row["location"]["file"].endswith("ledger.c")
        assert row["location"]["function"] == "call_sites"
        assert row["seconds"] > 0
    assert table(rows, "mark", "direction", "calls", "bytes") == [
        ("converted", "read", 7, 7 * 32),
        ("half", "write", 100, 100 * 32),
        ("whole", "write", 300, 300 * 64),
    ]
    shared = table(rows, "file", "object", "path", "io_mode", "ranks", "failed")
    assert shared == [("out.h5", "/x", "sync", None, [], 0)] * 3
    assert table(outcome.report["datasets"], "object") == [("/x",)]
    assert outcome.status == 0


def test_failed_and_refused_calls_are_counted_but_their_bytes_are_not(lab):
    rows = run_scenario(lab, "failures").report["io"]
    assert table(rows, "calls", "failed", "bytes") == [(4, 2, 5 * 8)]


def test_kind_of_selection_is_recorded(lab):
    rows = run_scenario(lab, "selection_kinds").report["io"]
    assert {(r["object"], r["direction"]): (kinds(r), r["bytes"]) for r in rows} == {
        ("/all", "write"): ({"all": 1}, 64),
        ("/hyperslab", "write"): ({"hyperslab": 1}, 24),
        ("/points", "write"): ({"points": 1}, 16),
        ("/none", "write"): ({"none": 1}, 0),
        ("/chunk", "write"): ({"chunk": 1}, 16),
        ("/chunk", "read"): ({"chunk": 1}, 16),
    }


def test_multi_call_is_booked_to_each_of_its_datasets(lab):
    rows = run_scenario(lab, "multi").report["io"]
    assert table(rows, "object", "calls", "bytes") == [("/x", 2, 128), ("/y", 2, 48)]


def test_async_calls_are_told_apart_with_or_without_an_event_set(lab):
    outcome = run_scenario(lab, "paths")
    assert table(outcome.report["io"], "direction", "path", "calls", "bytes") == [
        ("read", "async_inline", 2, 128),
        ("write", "async_inline", 5, 320),
        ("write", "sync", 1, 64),
    ]
    findings = table(outcome.findings(), "check", "severity", "object")
    assert set(findings) == {("async-ran-inline", "advice", "/x")}
    assert outcome.status == 0


def test_advice_is_not_printed_as_it_happens(lab):
    outcome = lab.selected([lab.compile("programs/ledger.c"), "paths"])
    assert (outcome.status, outcome.stderr) == (0, "")


def test_why_selection_io_was_off_is_hdf5s_own_answer(lab):
    outcome = run_scenario(lab, "selection_io_causes")
    told = {name: int(cause) for name, cause in map(str.split, outcome.stdout.splitlines())}
    if not told:
        pytest.skip("this HDF5 does not say why selection I/O was off")
    recorded = {row["object"]: row["no_selection_io_cause"] for row in outcome.report["io"]}
    assert "H5D_SEL_IO_DISABLE_BY_API" in recorded["/contiguous"]
    assert {name: hdf5_value(names) for name, names in recorded.items()} == told


def test_each_dataset_is_described_once(lab):
    outcome = run_scenario(lab, "descriptions")
    columns = ["rank", "dimensions", "max_dimensions", "type", "element_size", "size", "layout"]
    columns += ["chunks", "filters"]
    particle = "compound {id: int32, mass: float64}"
    expected = {
        "/run/grid": [2, [10, 6], [10, 6], "float64", 8, 480, "contiguous", None, []],
        "/view": [2, [10, 6], [10, 6], "float64", 8, 480, "virtual", None, []],
        "/packed": [
            2,
            [4, 6],
            [None, 9],
            "float64",
            8,
            192,
            "chunked",
            [2, 3],
            ["shuffle", "gzip"],
        ],
        "/scalar": [0, [], [], "int32", 4, 4, "compact", None, []],
        "/particles": [1, [3], [3], particle, 16, 48, "contiguous", None, []],
        "/pairs": [1, [3], [3], "complex128", 16, 48, "contiguous", None, []],
    }
    if "/complex" in outcome.stdout:
        expected["/complex"] = expected["/pairs"]
    rows = outcome.report["datasets"]
    assert {row["object"]: [row[column] for column in columns] for row in rows} == expected
    assert table(rows, "file") == [("out.h5",)] * len(expected)


def test_dataset_behind_an_external_link_is_booked_to_the_file_that_holds_it(lab):
    rows = run_scenario(lab, "same_name_in_two_files").report["io"]
    for row in rows:
        row["file"] = row["file"].rpartition("/")[2]
    assert table(rows, "file", "object", "direction", "bytes") == [
        ("other.h5", "/x", "read", 12),
        ("other.h5", "/x", "write", 12),
        ("out.h5", "/x", "write", 20),
    ]


def test_no_call_of_any_thread_is_lost(lab):
    rows = run_scenario(lab, "threads").report["io"]
    assert table(rows, "calls", "bytes") == [(2000, 2000 * 64)]


def test_transfers_before_and_after_a_fork_are_counted_once(lab):
    outcome = run_scenario(lab, "forked_child")
    assert calls_by_dataset(outcome) == [("/after", 7), ("/before", 3), ("/child", 5)]
    assert len({process["pid"] for process in outcome.report["processes"]}) == 2


def test_transfers_before_and_after_h5close_are_counted_once(lab):
    outcome = run_scenario(lab, "library_restart")
    assert calls_by_dataset(outcome) == [("/after", 7), ("/before", 3)]
    assert len(outcome.report["processes"]) == 1


H5PY_SCRIPT = """
import h5py, numpy

with h5py.File("out.h5", "w") as file:
    file["fields/wave"] = numpy.zeros((5, 2), complex)
    series = file.create_dataset("series", (0,), "i4", maxshape=(None,), compression="gzip")
    for step in range(6):
        series.resize((step + 1,))
        series[step] = step
    file["fields/wave"][1:3]
"""


def sums(rows):
    """Calls and bytes by dataset and direction, whatever the call sites inside h5py."""
    totals = {}
    for row in rows:
        calls, size = totals.get((row["object"], row["direction"]), (0, 0))
        totals[row["object"], row["direction"]] = (calls + row["calls"], size + row["bytes"])
    return totals


@pytest.mark.needs("h5py")
def test_h5py_datasets_get_the_names_that_are_linked_after_the_first_write(lab):
    outcome = lab.run(lab.script(H5PY_SCRIPT))
    assert (outcome.status, outcome.alarms) == (0, [])
    assert sums(outcome.report["io"]) == {
        ("/fields/wave", "write"): (1, 160),
        ("/fields/wave", "read"): (1, 64),
        ("/series", "write"): (6, 24),
    }
    assert table(outcome.report["datasets"], "object", "type", "dimensions", "filters") == [
        ("/fields/wave", "complex128", [5, 2], []),
        ("/series", "int32", [6], ["gzip"]),
    ]


MPI4PY_SCRIPT = """
import h5py
from mpi4py import MPI

rank = MPI.COMM_WORLD.rank
with h5py.File("out.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as file:
    together, alone = (file.create_dataset(name, (2, 3), "f8") for name in ("together", "alone"))
    with together.collective:
        together[rank] = [1.0, 2.0, 3.0]
    if rank == 1:
        alone[rank] = [1.0, 2.0, 3.0]
"""


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_mpi4py_transfers_have_their_modes_and_ranks(lab):
    outcome = lab.run(lab.mpi(2, lab.script(MPI4PY_SCRIPT)), timeout=60)
    assert (outcome.status, outcome.alarms) == (0, [])
    assert table(outcome.report["io"], "object", "io_mode", "local_cause", "ranks", "bytes") == [
        ("/alone", "H5D_MPIO_NO_COLLECTIVE", ["H5D_MPIO_SET_INDEPENDENT"], [1], 24),
        ("/together", "H5D_MPIO_CONTIGUOUS_COLLECTIVE", [], [0, 1], 48),
    ]


def run_collective(lab, options=None):
    command = lab.mpi(2, [lab.compile("programs/ledger_collective.c")])
    outcome = lab.run(command, options=options, timeout=60)
    assert outcome.status == 0, outcome.stderr
    return outcome


def rows_of(outcome, name):
    return [r for r in outcome.report["io"] if (r["object"], r["direction"]) == (name, "write")]


@pytest.mark.parallel
def test_modes_and_causes_are_hdf5s_own_for_that_very_call(lab):
    outcome = run_collective(lab)
    told = Counter(
        (name, direction, *map(int, numbers))
        for name, direction, *numbers in map(str.split, outcome.stdout.splitlines())
    )
    assert sum(told.values()) == 48
    recorded = Counter()
    for row in outcome.report["io"]:
        if row["object"] != "/default_list":
            causes = [row[f"{kind}_cause"] for kind in ("local", "global", "no_selection_io")]
            values = [hdf5_value(names) for names in ([row["io_mode"]], *causes)]
            for rank in row["ranks"]:
                key = (row["object"], row["direction"], rank, *values)
                recorded[key] += row["calls"] / len(row["ranks"])
    assert recorded == told


@pytest.mark.parallel
def test_equal_rows_of_two_ranks_are_merged_and_an_empty_rank_is_counted(lab):
    outcome = run_collective(lab)
    assert table(outcome.report["processes"], "rank") == [(0,), (1,)]
    columns = ["io_mode", "local_cause", "ranks", "calls", "bytes"]
    assert table(rows_of(outcome, "/default_list"), *columns) == [
        ("H5D_MPIO_NO_COLLECTIVE", ["H5D_MPIO_SET_INDEPENDENT"], [0, 1], 2, 64)
    ]
    empty = rows_of(outcome, "/rank_1_empty")
    assert table(empty, *columns) == [("H5D_MPIO_CONTIGUOUS_COLLECTIVE", [], [0, 1], 2, 32)]
    assert kinds(empty[0]) == {"hyperslab": 1, "none": 1}
    names = [row["object"] for row in outcome.report["datasets"]]
    assert len(names) == len(set(names)) == 9


@pytest.mark.parallel
def test_fallback_names_the_ranks_that_broke_it_and_why(lab):
    expected = {
        "/compact": ([0, 1], "compact"),
        "/rank_1_converts": ([1], "conver"),
        "/transformed": ([0, 1], "transform"),
    }
    findings = run_collective(lab).alarms
    assert {finding["object"] for finding in findings} == set(expected)
    for finding in findings:
        ranks, reason = expected[finding["object"]]
        assert (finding["check"], finding["severity"]) == ("collective-fell-back", "warning")
        assert finding["ranks"] == ranks
        assert reason in finding_text(finding).replace(finding["object"], "")
        assert finding["help"]


@pytest.mark.parallel
def test_query_io_mode_0_counts_transfers_without_their_modes(lab):
    outcome = run_collective(lab, "query_io_mode=0")
    assert {row["io_mode"] for row in outcome.report["io"]} == {None}
    assert table(rows_of(outcome, "/alternating"), "calls", "bytes") == [(10, 320)]
    assert outcome.findings("collective-fell-back") == []
    assert "/contiguous write 0 4 0 0" in outcome.stdout
