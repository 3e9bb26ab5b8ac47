"""What h5san costs: instructions and system calls for each operation, and wall time.

usage: overhead.py [WORKLOAD | wall]...

Counts are the slope between two run lengths, which leaves start-up out. Wall times come from pairs
of runs, native and checked in turn, and are the median of the pairs' ratios.
"""

import os
import re
import statistics
import sys

from measuring import PYTHON, measure, recording, workbench

# The two run lengths, and the goal as a ratio to native.
WORKLOADS = {
    "tiny": (1024, 3072, 1.25),
    "chunked": (256, 1280, 1.20),
    "points": (200, 700, 1.06),
    "meta": (1200, 2000, 1.15),
    "reopen": (130, 250, 1.01),
    "collective": (200, 712, 1.15),
}
PAIRS = 21
SLICING = """
import time, h5py, numpy
with h5py.File("slices.h5", "w") as f:
    x = f.create_dataset("x", data=numpy.zeros((1000, 8)))
    row = numpy.ones(8)
    start = time.perf_counter()
    for i in range(3000):
        x[i % 1000] = row
    middle = time.perf_counter()
    for i in range(30000):
        x[i % 1000]
    print(middle - start, time.perf_counter() - middle)
"""


def instructions(lab, command, env):
    counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    outcome = lab.native([*counter, f"--toggle-collect={command[1]}", *command], env, timeout=900)
    return int(re.findall(r"Collected : (\d+)", outcome.stderr)[0])


def system_calls(lab, command, env):
    lab.native(["strace", "-o", "trace", *command], env, timeout=900)
    return len((lab.folder / "trace").read_bytes().splitlines())


def slope(count, lab, program, workload, env):
    shorter, longer, _ = WORKLOADS[workload]
    counts = [count(lab, [program, workload, steps], env) for steps in (shorter, longer)]
    return (counts[1] - counts[0]) / (longer - shorter)


def count_operations(lab, program, workloads):
    print(f"{'workload':12}{'native':>10}{'ratio':>8}{'goal':>7}{'system calls':>14}{'added':>8}")
    for workload in workloads:
        native, ours, calls, our_calls = (
            slope(count, lab, program, workload, env)
            for count in (instructions, system_calls)
            for env in (None, recording())
        )
        print(
            f"{workload:12}{native:10.0f}{ours / native:8.3f}{WORKLOADS[workload][2]:7.2f}"
            f"{calls:14.2f}{our_calls - calls:8.2f}",
            flush=True,
        )


def pairs(run):
    """Alternates which goes first, so that neither always finds the caches warm."""
    for number in range(PAIRS):
        order = [None, recording()][:: 1 if number % 2 else -1]
        results = {env is not None: run(env) for env in order}
        yield results[False], results[True]


def print_ratio(name, results, goal):
    low, median, high = statistics.quantiles([ours / native for native, ours in results], n=4)
    print(f"{name:28}{median:7.3f} (quartiles {low:.3f} and {high:.3f}; goal {goal})", flush=True)


def time_runs(lab, program):
    def printed(command):
        return list(pairs(lambda env: [*map(float, lab.native(command, env).stdout.split())]))

    print_ratio("16 MiB writes", [(a[0], b[0]) for a, b in printed([program, "bulk", 40])], 1.02)
    slicing = printed([PYTHON, "-c", SLICING])
    print_ratio("h5py, writing rows", [(a[0], b[0]) for a, b in slicing], 1.10)
    print_ratio("h5py, reading rows", [(a[1], b[1]) for a, b in slicing], 1.10)
    os.chdir(lab.folder)
    starts = pairs(lambda env: measure(lab, [program, "tiny", 1], env)[0])
    added = statistics.median(ours - native for native, ours in starts)
    print(f"{'start-up plus exit':28}{1000 * added:+7.1f} ms (goal under 10)")


def main():
    wanted = sys.argv[1:] or [*WORKLOADS, "wall"]
    if unknown := set(wanted) - {*WORKLOADS, "wall"}:
        sys.exit(f"unknown workload {min(unknown)}; there are {', '.join(WORKLOADS)} and wall")
    with workbench() as lab:
        program = lab.compile("bench/iobench.c", "-O2")
        if workloads := [name for name in wanted if name != "wall"]:
            count_operations(lab, program, workloads)
        if "wall" in wanted:
            time_runs(lab, program)


if __name__ == "__main__":
    main()
