"""Looks for cliffs: each of HDF5's operations at 1, 10 and 100 times its usual size.

usage: [SWEEP_SCALE=0.4] sweep.py [--profile] [CASE | FAMILY]...

Each figure is the ratio of a step under `h5san run` to a native one, after as many steps to warm
up. A cliff is a ratio of instructions above 1.5, or one that grows towards more than that.
Growth is judged without the searches of glibc's malloc, which follow the holes that the earlier
sizes left in the heap, natively too. On two ranks, each count is the less of two runs.
Processor time confirms it, but is noisy for such short runs. --profile names what adds the most.
SWEEP_SCALE multiplies the sizes, to try those in between.
Python and the command are too slow to start under valgrind, so their cases have only times.
"""

import collections
import os
import resource
import sys
from typing import NamedTuple

from measuring import H5SAN, PYTHON, TESTS, workbench

FACTORS = (1, 10, 100)
HIGHEST, MOST_GROWTH = 1.5, 1.15
REPEATS = 10  # of a case's steps, when it is timed
SEARCHES = ("_int_malloc", "_int_free", "malloc_consolidate", "unlink_chunk")
RUN = [H5SAN, "run", "--"]
# On one core, a rank that waits gives way to the other, and so spins little.
TWO_RANKS = ["taskset", "-c", min(os.sched_getaffinity(0)), "mpirun", "-n", 2, "--bind-to", "none"]
TWO_RANKS += ["--mca", "mpi_yield_when_idle", 1]
PARALLEL = ("shared", "rewrites", "messages")
FOLDER = TESTS / "bench/sweep"


class Case(NamedTuple):
    family: str
    name: str
    usual: str
    unit: str
    is_faulty: str


def rounds(lab, command):
    """The steps and seconds of each case's three sizes."""
    outcome = lab.native(command, timeout=1800)
    lines = [line.split() for line in outcome.stdout.splitlines()]
    if not lines or len(lines) % len(FACTORS) or "sweep: " in outcome.stderr:
        sys.exit(outcome.stderr)
    return [(int(steps), float(seconds)) for _, _, steps, seconds in lines]


def seconds(lab, command):
    return [spent / steps for steps, spent in rounds(lab, command)]


def own_costs(dump, steps):
    """Instructions for each step, by the function that ran them."""
    costs, function, is_of_callee = collections.Counter(), "", False
    for line in dump.read_text(errors="replace").splitlines():
        if line.startswith("fn="):
            function = line[3:].split("'")[0]
        elif line[:1].isdigit() and not is_of_callee:
            costs[function] += int(line.split()[1]) / steps
        is_of_callee = line.startswith("calls=")
    return costs


def instructions(lab, launcher, program, names):
    dump = "dump%q{OMPI_COMM_WORLD_RANK}" if "mpirun" in launcher else "dump0"
    counter = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={dump}", "--compress-pos=no"]
    counter += ["--compress-strings=no", "--toggle-collect=measured", "--dump-after=measured"]
    made = rounds(lab, [*launcher, *counter, program, 1, *names])
    dumps = [lab.folder / f"dump0.{2 * i + 2}" for i in range(len(made))]
    return [own_costs(dump, steps) for dump, (steps, _) in zip(dumps, made, strict=True)]


def least_instructions(lab, launcher, program, names):
    """A rank spins while the other is held up, which only ever adds."""
    runs = [instructions(lab, launcher, program, names) for _ in range(1 + ("mpirun" in launcher))]
    return [min(costs, key=collections.Counter.total) for costs in zip(*runs, strict=True)]


def without_searches(costs):
    return sum(cost for function, cost in costs.items() if not function.startswith(SEARCHES))


def grows(native_costs, our_costs):
    """A ratio also rises where a large fixed cost of HDF5's fades, so it matters where it heads."""
    native, ours = (list(map(without_searches, costs)) for costs in (native_costs, our_costs))
    heads_high = ours[-1] - ours[-2] > HIGHEST * (native[-1] - native[-2])
    return heads_high and ours[-1] / native[-1] > MOST_GROWTH * ours[0] / native[0]


def columns(numbers):
    return "".join(f"{number:7.2f}" if number < 1000 else f"{number:7.0f}" for number in numbers)


def print_profile(native, ours):
    added = collections.Counter(ours)
    added.subtract(native)
    print(f"    adds {added.total():.0f} to {native.total():.0f}:", end=" ")
    print(", ".join(f"{function} {cost:.0f}" for function, cost in added.most_common(14)))


def sweep(lab, program, cases, profiles):
    """Prints a row for each case, and yields the cliffs."""
    names = [case.name for case in cases]
    ranks = TWO_RANKS if cases[0].family in PARALLEL else []
    launchers = ranks, [*RUN, *ranks]
    times = [seconds(lab, [*how, program, REPEATS, *names]) for how in launchers]
    native, ours = (least_instructions(lab, how, program, names) for how in launchers)
    for number, case in enumerate(cases):
        sizes = range(number * len(FACTORS), (number + 1) * len(FACTORS))
        theirs, mine = ([costs[i].total() for i in sizes] for costs in (native, ours))
        ratios = [checked / plain for checked, plain in zip(mine, theirs, strict=True)]
        faults = ["high"] if max(ratios) > HIGHEST and case.is_faulty != "1" else []
        faults += ["grows"] if grows([native[i] for i in sizes], [ours[i] for i in sizes]) else []
        print(
            f"{case.name:22}{case.usual:>6} {case.unit:14}{theirs[0]:8.0f}"
            f"{columns(ratios)}  {columns(times[1][i] / times[0][i] for i in sizes)}",
            *faults,
            flush=True,
        )
        if profiles and (faults or len(cases) < 4):
            worst = sizes[ratios.index(max(ratios))]
            print_profile(native[worst], ours[worst])
        if faults:
            yield case.name


def time_key_errors(lab):
    command = [PYTHON, FOLDER / "lookups.py", *(200 * factor for factor in FACTORS)]
    native, ours = (seconds(lab, [*how, *command]) for how in ([], RUN))
    ratios = columns(mine / theirs for mine, theirs in zip(ours, native, strict=True))
    print(f"{'h5py-key-error':22}{200:>6} {'members':45}{ratios}")


def processor_seconds(lab, command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    rounds(lab, command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def time_suppressions(lab, program):
    """A whole run with 2,400 findings, and its report, against the same with one rule."""
    command = [H5SAN, "run", "--suppressions", "rules", "--", program, 1, "miss-from-many-lines"]
    times = []
    for count in (1, *(500 * factor for factor in FACTORS)):
        rules = "".join(f"*:/known/name{number}\n" for number in range(count))
        (lab.folder / "rules").write_text(rules)
        times.append(processor_seconds(lab, command))
    ratios = columns(time / times[0] for time in times[1:])
    print(f"{'suppressions':22}{500:>6} {'rules':45}{ratios} of {times[0]:.2f} s")


def main():
    wanted = set(sys.argv[1:]) - {"--profile"}
    with workbench() as lab:
        others = [source for source in sorted(FOLDER.glob("*.c")) if source.name != "main.c"]
        program = lab.compile(FOLDER / "main.c", "-O2", *others)
        cases = [Case(*line.split("\t")) for line in lab.native([program]).stdout.splitlines()]
        families = list(dict.fromkeys(case.family for case in cases))
        known = [*families, *(case.name for case in cases), "h5py-key-error", "suppressions"]
        if unknown := wanted - set(known):
            sys.exit(f"unknown case {min(unknown)}; there are {', '.join(known)}")
        wanted = wanted or set(known)
        print(f"{'':43}{'native':>8}{'instructions':>21}{'processor time':>23}")
        print(f"{'case':22}{'usual size':29}", "  ".join(2 * ["    1x    10x   100x "]))
        cliffs = []
        for family in families:
            chosen = [c for c in cases if c.family == family and wanted & {c.name, c.family}]
            cliffs += sweep(lab, program, chosen, "--profile" in sys.argv) if chosen else []
        if "h5py-key-error" in wanted:
            time_key_errors(lab)
        if "suppressions" in wanted:
            time_suppressions(lab, program)
    print(f"cliffs: {', '.join(cliffs) or 'none'}")


if __name__ == "__main__":
    main()
