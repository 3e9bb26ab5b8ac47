"""The time of every call. bench/accounting.py compares it with the program's own clock."""

import pytest
from lab import PARALLEL, marked_line, python_has

SOURCE = "programs/time_spent.c"


def run(lab, kind, count):
    return lab.run([lab.compile(SOURCE), kind, count])


def by_function(outcome, key):
    sums = {}
    for call in outcome.report["calls"]:
        sums[call["function"]] = sums.get(call["function"], 0) + call[key]
    return sums


def text_of(lab, *flags):
    return lab.h5san("report", lab.records, *flags).stdout


def test_counts_each_public_call_once_in_a_record_that_does_not_grow(lab):
    sizes = []
    for count in (2000, 5000):
        outcome = run(lab, "repeats", count)
        sizes.append(sum(file.stat().st_size for file in lab.records.glob("*.h5san")))
    repeated = ["H5Dwrite_multi", "H5Dget_storage_size", "H5Oopen", "H5Oclose", "H5Fflush"]
    once = {"H5Fcreate": 1, "H5Dcreate2": 2, "H5Dclose": 2, "H5Fclose": 1}
    assert by_function(outcome, "calls") == once | dict.fromkeys(repeated, 5000)
    assert by_function(outcome, "bytes")["H5Dwrite_multi"] == 5000 * 80
    assert abs(sizes[1] - sizes[0]) < 16
    (process,) = outcome.report["processes"]
    assert process["hdf5_seconds"] == pytest.approx(sum(by_function(outcome, "seconds").values()))
    assert process["hdf5_seconds"] <= process["seconds"]


def test_a_rate_counts_the_compression_in_the_close(lab):
    outcome = run(lab, "closes", 2)
    (close,) = (call for call in outcome.report["calls"] if call["function"] == "H5Dclose")
    line = marked_line(SOURCE, "compresses")
    assert (close["kind"], close["calls"], close["location"]["line"]) == ("close", 2, line)
    deferred = sum(row["deferred_seconds"] for row in outcome.report["io"])
    assert deferred == pytest.approx(close["seconds"])
    text = text_of(lab)
    assert text.index("HDF5 took") < text.index("2 x H5Dclose at") < text.index("2 transfers")
    assert "more, in closing or flushing the datasets" in text
    assert "HDF5 took" not in text_of(lab, "--dataset", "/d0")


def test_says_that_rates_leave_out_a_flush_of_the_file(lab):
    run(lab, "syncs", 2)
    assert "the rates of writes leave out" in text_of(lab)


def test_a_callback_and_the_time_before_hdf5_starts_count_for_the_run_alone(lab):
    outcome = run(lab, "iterates", 2)
    (process,) = outcome.report["processes"]
    assert by_function(outcome, "calls")["H5Oget_info_by_name3"] == 2
    assert process["seconds"] - process["hdf5_seconds"] >= 0.6  # it sleeps for that long


@pytest.mark.skipif(not (PARALLEL and python_has("h5py")), reason="needs parallel h5py")
def test_waiting_for_a_late_rank_is_told_apart(lab):
    script = lab.script("""
import time, h5py
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
with h5py.File("late.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
    d = f.create_dataset("x", (2,), "i8")
    MPI.COMM_WORLD.Barrier()
    time.sleep(rank)
    with d.collective:
        d[rank] = rank
""")
    outcome = lab.run(lab.mpi(2, script))
    (write,) = (call for call in outcome.report["calls"] if call["function"] == "H5Dwrite")
    assert (write["calls"], write["collective"], write["slowest_rank"]) == (2, 2, 0)
    assert write["mean_seconds"] == pytest.approx(write["seconds"] / 2)
    assert 0 < write["waiting_seconds"] <= write["slowest_seconds"]
    assert "waiting for a late rank" in text_of(lab)
