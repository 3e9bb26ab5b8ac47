"""Runs each slow program of test/cases and its twin, and prints what the advice gained.

usage: H5SAN_PREFIX=... HDF5_ROOT=... python test/bench/advice.py [--repeats N]

One run of each under h5san confirms that the slow one gets the advice and the twin gets none. The
figures come from runs without h5san: the median of the CPU time that the program prints for the
part that differs, and the size of the file that it leaves.
"""

import argparse
import re
import statistics
import sys

from measuring import PARALLEL, PYTHON, TESTS, python_has, workbench

PAIRS = [
    ("chunk-cache-thrash", "slow-chunk-cache-thrash.py", "ok-chunk-fits-cache.py"),
    ("chunk-shape", "slow-tiny-chunks.py", "ok-chunks-of-thousands.py"),
    ("chunk-shape", "slow-mostly-empty-chunks.py", "ok-chunks-fit-rows.py"),
    ("chunk-shape", "slow-loader-cuts-across-chunks.py", "ok-loader-reads-one-chunk.py"),
    ("chunk-shape", "slow-series-across-maps.py", "ok-chunks-along-time.py"),
    ("chunk-cache-thrash", "slow-too-few-cache-slots.py", "ok-enough-cache-slots.py"),
    ("repeated-read", "slow-whole-read-for-each-row.py", "ok-each-row-read-alone.py"),
    ("small-transfers", "slow-one-element-per-write.c", "ok-elements-written-together.c"),
    ("slow-selection-mapping", "slow-flat-memory-space.c", "ok-memory-space-same-shape.c"),
    ("repeated-open", "slow-reopen-per-read.py", "ok-file-kept-open.py"),
    ("frequent-flush", "slow-flush-after-each-row.c", "ok-flush-now-and-then.c"),
    ("many-small-objects", "slow-dataset-for-each-trace.py", "ok-traces-stacked.py"),
    ("wasted-space", "slow-deleted-scratch-data.py", "ok-scratch-in-own-file.py"),
    ("rank-imbalance", "slow-one-rank-writes-all.c", "ok-ranks-share-the-write.c"),
]
# What h5san proposes for the slow program, which its twin must then have word for word.
PROPOSAL = re.compile(r"chunks=\([\d, ]+\)|rdcc_nbytes=\d+, rdcc_nslots=\d+|d\[i\]")


def ranks_of(source):
    return int(re.findall(r"(\d+) rank", source.read_text())[0])


def missing_for(source):
    if ranks_of(source) > 1 and not PARALLEL:
        return "a parallel HDF5"
    return "h5py" if source.suffix == ".py" and not python_has("h5py") else None


def measure(lab, source, advice, repeats, twin=None):
    """The program's CPU time in milliseconds and its file's size in KiB."""
    command = [lab.compile(source)] if source.suffix == ".c" else [PYTHON, source]
    if ranks_of(source) > 1:
        command = lab.mpi(ranks_of(source), command)
    checked = lab.run(command)
    found = [finding["check"] for finding in checked.alarms]
    if found != advice:
        sys.exit(f"{source.name} got {found}, not {advice}")
    if (
        twin
        and (fix := PROPOSAL.search(checked.text(advice[0])))
        and fix[0] not in twin.read_text()
    ):
        sys.exit(f"{twin.name} does not apply {fix[0]}")
    times = []
    for _ in range(repeats):
        outcome = lab.native(command)
        if outcome.status != 0:
            sys.exit(f"{source.name} failed:\n{outcome.stderr}")
        times.append(float(re.findall(r"([\d.]+) s of CPU", outcome.stdout)[0]))
    return 1000 * statistics.median(times), (lab.folder / f"{source.stem}.h5").stat().st_size / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each program")
    repeats = parser.parse_args().repeats
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    print(f"{'':30}{'CPU time, ms':>26}{'file, KiB':>26}")
    print(f"{'program':30}" + f"{'slow':>10}{'twin':>8}{'gain':>8}" * 2)
    with workbench() as lab:
        for check, slow, twin in PAIRS:
            if missing := missing_for(TESTS / "cases" / slow):
                print(f"{slow:30}  needs {missing}")
                continue
            before = measure(lab, TESTS / "cases" / slow, [check], repeats, TESTS / "cases" / twin)
            after = measure(lab, TESTS / "cases" / twin, [], repeats)
            cells = [
                f"{old:10.{digits}f}{new:8.{digits}f}{old / new:7.1f}x"
                for old, new, digits in zip(before, after, (2, 0), strict=True)
            ]
            print(f"{slow:30}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
