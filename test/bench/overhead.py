"""What h5san costs: instructions and system calls for each operation, and wall time.

usage: overhead.py [WORKLOAD | wall]...

Counts are the slope between two run lengths, which leaves start-up out. For wall times, a checked
process and two native ones take turns on one core, in bursts so short that all three meet the same
load. The second native one is the control: its ratio shows what the method makes of no difference.
"""

import collections
import os
import re
import statistics
import sys

import bursts
from measuring import H5SAN, PYTHON, measure, recording, workbench

# The two run lengths, and the goal as a ratio to native.
WORKLOADS = {
    "tiny": (1024, 3072, 1.19),
    "chunked": (256, 1280, 1.16),
    "points": (200, 700, 1.05),
    "meta": (1200, 2000, 1.12),
    "reopen": (130, 250, 1.01),
    "collective": (200, 712, 1.14),
    "many": (1200, 2000, 1.18),
    "fractions": (4, 12, 1.08),
    "wholes": (4, 12, 1.15),
    "attribute": (500, 1500, 1.25),
    "misses": (50, 200, 1.50),
}
RUN = [H5SAN, "run", "--"]
ROUNDS = 21
BURSTS, WARM_UP = 20, 2


def instructions(lab, launcher, command, env):
    counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    counted = [*launcher, *counter, f"--toggle-collect={command[1]}", *command]
    return int(re.findall(r"Collected : (\d+)", lab.native(counted, env, timeout=900).stderr)[0])


def system_calls(lab, launcher, command, env):
    lab.native([*launcher, "strace", "-o", "trace", *command], env, timeout=900)
    return len((lab.folder / "trace").read_bytes().splitlines())


def slope(count, lab, program, workload, launcher=(), env=None):
    shorter, longer, _ = WORKLOADS[workload]
    counts = [count(lab, launcher, [program, workload, steps], env) for steps in (shorter, longer)]
    return (counts[1] - counts[0]) / (longer - shorter)


def count_operations(lab, program, workloads):
    print(f"{'workload':12}{'native':>10}{'run':>8}{'goal':>7}{'variable':>10}", end="")
    print(f"{'system calls':>14}{'added':>8}")
    for workload in workloads:
        native = slope(instructions, lab, program, workload)
        run = slope(instructions, lab, program, workload, RUN)
        variable = slope(instructions, lab, program, workload, env=recording())
        calls, our_calls = (slope(system_calls, lab, program, workload, how) for how in ((), RUN))
        print(
            f"{workload:12}{native:10.0f}{run / native:8.3f}{WORKLOADS[workload][2]:7.2f}"
            f"{variable / native:10.3f}{calls:14.2f}{our_calls - calls:8.2f}",
            flush=True,
        )


def in_turn(items, number):
    """Changes who goes first, so that nobody always finds the caches warm."""
    first = number % len(items)
    return items[first:] + items[:first]


def burst(process, workload):
    print(workload, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def race(lab, number):
    """The seconds that each contender spends on each workload."""
    contenders = in_turn([("native", None), ("control", None), ("h5san", recording())], number)
    processes = [
        (name, lab.start([PYTHON, bursts.__file__, f"{name}.h5"], env)) for name, env in contenders
    ]
    seconds = collections.Counter()
    # By its first answer a process has started its threads, as it would on all cores.
    for _, process in processes:
        burst(process, next(iter(bursts.WORKLOADS)))
        os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
    for workload in bursts.WORKLOADS:
        for turn in range(WARM_UP + BURSTS):
            for name, process in in_turn(processes, turn):
                seconds[workload, name] += burst(process, workload) * (turn >= WARM_UP)
    for _, process in processes:
        lab.finish(process)
    return seconds


def time_bursts(lab):
    races = [race(lab, number) for number in range(ROUNDS)]
    print(f"{'h5py':26}{'ratio':>7}{'quartiles':>15}{'control':>9}{'goal':>7}")
    for workload in bursts.WORKLOADS:
        (low, median, high), (_, control, _) = (
            statistics.quantiles([r[workload, name] / r[workload, "native"] for r in races], n=4)
            for name in ("h5san", "control")
        )
        goal = 1.02 if "MiB" in workload else 1.10
        print(f"{workload:26}{median:7.3f}{low:9.3f}{high:6.3f}{control:9.3f}{goal:7.2f}")


def time_start(lab, program):
    os.chdir(lab.folder)
    added = []
    for number in range(ROUNDS):
        seconds = {
            env is not None: measure(lab, [program, "tiny", 1], env)[0]
            for env in in_turn([None, recording()], number)
        }
        added.append(seconds[True] - seconds[False])
    print(f"{'start-up plus exit':26}{1000 * statistics.median(added):+7.1f} ms (goal under 10)")


def main():
    wanted = sys.argv[1:] or [*WORKLOADS, "wall"]
    if unknown := set(wanted) - {*WORKLOADS, "wall"}:
        sys.exit(f"unknown workload {min(unknown)}; there are {', '.join(WORKLOADS)} and wall")
    with workbench() as lab:
        program = lab.compile("bench/iobench.c", "-O2")
        if workloads := [name for name in wanted if name != "wall"]:
            count_operations(lab, program, workloads)
        if "wall" in wanted:
            time_bursts(lab)
            time_start(lab, program)


if __name__ == "__main__":
    main()
