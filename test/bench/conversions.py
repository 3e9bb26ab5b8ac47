"""What the value checks cost: pairs of types against kinds of data and shapes of transfer.

usage: conversions.py [PATTERN]...

A case is DIRECTION,FROM,TO,DATA,SHAPE, and a pattern such as 'write,f8,*' picks some. Instructions
are those of the third of three equal rounds of calls. Processor time is the least of many rounds,
in processes that take turns. A case is marked if h5san finds that it loses values.
"""

import fnmatch
import itertools
import re
import sys

from measuring import H5SAN, workbench

GOAL = 1.5
PROCESSES, REPEATS = 3, 8
RUN = [H5SAN, "run", "--"]
NATIVE = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
UNUSUAL = ["f4,f2", "f8,f2", "f2,i1", "i4,f2", ">f8,f4", "f8,>f4", ">i8,i4", ">i4,u4", "f16,f8"]
SPECIAL = ["zeros", "constant", "nan", "infinity", "fill"]
DATA = {
    "f8,f4": [*SPECIAL, "whole-fill", "wholes", "1e12", "decimal", "seconds", "overflow"],
    "f8,i4": ["fractions", "zeros", "constant", "wholes", "outliers", "overflow"],
    "f4,i2": ["fractions", "outliers"],
    "f4,f2": ["nan", "constant"],
    "i8,f8": ["constant", "1e12", "nanoseconds"],
    "i8,f4": ["wholes", "whole-fill", "seconds"],
    "i4,f4": ["constant", "wholes", "seconds"],
    "i8,i4": ["seconds", "outliers", "overflow"],
    "i2,u1": ["outliers"],
    "f16,f8": ["nan", "nanoseconds"],
    "f16,f4": ["1e12"],
}
LONG = ["members", "wide", "arrays", "strided", "rows", "points", "long-attribute"]
SHORT = ["short", "short-strided", "short-members", "attribute", "short-attribute"]
MANY = ["64-datasets", "64-attributes", "10000-datasets", "10000-attributes"]


def all_cases():
    for direction in "write", "read":
        for pair in [*map(",".join, itertools.permutations(NATIVE, 2)), *UNUSUAL]:
            yield f"{direction},{pair},counts,plain"
        for pair, kinds in DATA.items():
            yield from (f"{direction},{pair},{kind},plain" for kind in kinds)
        for shape in LONG + SHORT:
            for values in "f8,f4,fractions", "i8,i4,counts", "i8,i4,outliers":
                yield f"{direction},{values},{shape}"
        yield from (f"{direction},f8,f4,fractions,{shape}" for shape in MANY)
        yield f"{direction},i8,i4,outliers,64-datasets"
        # What a call costs that converts nothing.
        yield from (f"{direction},f8,f8,fractions,{shape}" for shape in ("short", "attribute"))


def instructions(lab, launcher, program, cases):
    counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=counts", "--combine-dumps=yes"]
    counter += ["--toggle-collect=measured", "--dump-after=measured"]
    outcome = lab.native([*launcher, *counter, program, 2, *cases], timeout=3600)
    assert len(outcome.stdout.split()) == len(cases), outcome.stderr
    totals = re.findall(r"^totals: (\d+)", (lab.folder / "counts").read_text(), re.M)
    return [int(total) for total in totals[2 : 3 * len(cases) : 3]]


def seconds(lab, program, cases):
    """The least for each case, natively and checked, and the cases that lose values."""
    command = [program, REPEATS, *cases]
    native, checked = [], []
    for _ in range(PROCESSES):
        native.append(map(float, lab.native(command, timeout=3600).stdout.split()))
        outcome = lab.run(command, timeout=3600)
        checked.append(map(float, outcome.stdout.split()))
    lossy = {finding["file"] for finding in outcome.findings("lossy-conversion")}
    return list(map(min, *native)), list(map(min, *checked)), lossy


def main():
    patterns = sys.argv[1:] or ["*"]
    cases = [case for case in all_cases() if any(fnmatch.fnmatch(case, p) for p in patterns)]
    if not cases:
        sys.exit("no case matches; one is write,f8,f4,nan,plain")
    with workbench() as lab:
        program = lab.compile("bench/conversions.c", "-O1")
        native, checked = (instructions(lab, how, program, cases) for how in ((), RUN))
        native_seconds, checked_seconds, lossy = seconds(lab, program, cases)
    print(f"{'case':42}{'native':>10}{'instructions':>14}{'time':>7}")
    over = 0
    for case, *figures in zip(cases, native, checked, native_seconds, checked_seconds, strict=True):
        ratio, time = figures[1] / figures[0], figures[3] / figures[2]
        mark = "loses values" if case in lossy else f"over {GOAL}" if ratio > GOAL else ""
        over += mark.startswith("over")
        print(f"{case:42}{figures[0]:10}{ratio:14.2f}{time:7.2f}  {mark}".rstrip())
    print(f"{over} of {len(set(cases) - lossy)} cases that keep their values are over {GOAL}")


if __name__ == "__main__":
    main()
