"""Random sequences of HDF5 calls go under h5san as they go natively, but for their overruns.

sequences/ makes the calls and traces them. H5SAN_SEEDS=FIRST:COUNT picks other seeds than the usual
ones. The traces and files of a seed that diverges stay in the test's folder.
"""

import os
import re
import shutil
from collections import Counter

import pytest
from lab import PREFIX, TESTS

FIRST, COUNT = map(int, os.environ.get("H5SAN_SEEDS", "1:60").split(":"))
SEEDS_PER_LAUNCH = 100
LIBRARY = PREFIX / "lib/libh5san.so"
CLEAN_EXIT = "exit\tstatus=0\tsignal=0"
# What differs between two native runs too, and raw ids, which a second connector shifts.
VOLATILE = re.compile(r"0x[0-9a-f]{6,}|\b\d{16,}\b|time = [^,]*")


@pytest.fixture
def program(lab):
    others = sorted(set((TESTS / "sequences").glob("*.c")) - {TESTS / "sequences/main.c"})
    return lab.compile("sequences/main.c", *others, f"-I{PREFIX}/include", "-ldl")


def launch(lab, program, way, seeds):
    """Leaves a folder for each seed in WAY/. All ways run in work/, since messages hold paths."""
    work, records = lab.folder / "work", lab.folder / "records"
    for folder in (work, lab.folder / way, lab.folder / "no-plugins"):
        folder.mkdir(exist_ok=True)
    command = [program, seeds.start, len(seeds)]
    how = {"cwd": work, "timeout": 600}
    if way == "recorded":
        outcome = lab.h5san("run", "--out", records, "--", *command, LIBRARY, **how)
        assert len(list(records.glob("*.h5san"))) == len(seeds), outcome.stderr
        shutil.rmtree(records)
    elif way == "unrecorded":
        outcome = lab.selected([*command, LIBRARY], **how)
    else:
        # Whatever HDF5 takes from uninitialised memory then differs between the two native runs.
        env = {"MALLOC_PERTURB_": 85} if way == "native-again" else {}
        outcome = lab.native(command, env | {"HDF5_PLUGIN_PATH": lab.folder / "no-plugins"}, **how)
    # `h5san run` exits 1 for the overruns.
    assert outcome.status in (0, way == "recorded"), outcome.stderr
    for seed in seeds:
        (work / str(seed)).rename(lab.folder / way / str(seed))


def trace(folder):
    return (folder / "trace.txt").read_text(errors="replace").strip().split("\n")


def fields(line):
    """A line's values by key. A _multi call has two of `data`."""
    call, *rest = line.split("\t")
    values = {"call": call}
    for key, _, value in (field.partition("=") for field in rest):
        values[key] = values.get(key, "") + (VOLATILE.sub("*", value) if key == "stack" else value)
    return values


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/*")}


def divergences(native, other):
    """The first difference of each kind, up to the call at which the two runs part ways."""
    found = {}
    expected_lines, lines = trace(native), trace(other)
    for number, (expected_line, line) in enumerate(zip(expected_lines, lines, strict=False), 1):
        if line == expected_line:
            continue
        expected, actual = fields(expected_line), fields(line)
        place = f"call {number}, {expected['call']}"
        if lines[-1] != CLEAN_EXIT and number >= len(lines) - 1:
            return found | {"crash": f"{place}: {lines[-1]}"}
        kinds = [key for key in expected | actual if expected.get(key) != actual.get(key)]
        parting = [key for key in ("call", "false-overrun", "overrun", "result") if key in kinds]
        for key in parting[:1] or kinds:
            found.setdefault(key, f"{place}: {actual.get(key)!r}, natively {expected.get(key)!r}")
        if parting:
            return found
    expected, actual = files(native), files(other)
    if names := [name for name in expected | actual if expected.get(name) != actual.get(name)]:
        found["file-bytes"] = ", ".join(names)
    return found


def compare(lab, program, ways):
    """Fails for any divergence from the native run. Returns how often that had each outcome."""
    reports, native_crashes, kinds, seen = [], [], Counter(), Counter()
    for first in range(FIRST, FIRST + COUNT, SEEDS_PER_LAUNCH):
        seeds = range(first, min(first + SEEDS_PER_LAUNCH, FIRST + COUNT))
        for way in ("native", *ways):
            launch(lab, program, way, seeds)
        for seed in seeds:
            native, *others = (lab.folder / way / str(seed) for way in ("native", *ways))
            lines = trace(native)
            seen.update(re.findall(r"\t(overrun=\w+|loss=\w+|result=-1)", "\n".join(lines)))
            seen["calls"] += len(lines) - 1
            found = {}
            if lines[-1] != CLEAN_EXIT:
                native_crashes.append(f"seed {seed}: natively, {lines[-2]}: {lines[-1]}")
            else:
                for way, other in zip(ways, others, strict=True):
                    for kind, text in divergences(native, other).items():
                        found.setdefault(kind, f"{way}, {text}")
            kinds.update(found.keys())
            reports += [f"seed {seed}: {kind}: {text}" for kind, text in found.items()]
            for folder in () if found else (native, *others):
                shutil.rmtree(folder)
    # The steps avoid the known faults of HDF5 itself, but a long run finds more.
    print(*native_crashes, dict(seen), sep="\n")
    assert len(native_crashes) <= COUNT // 500
    if reports:
        summary = f"seeds that diverge, of {COUNT}: {dict(kinds)}; traces in {lab.folder}"
        pytest.fail("\n".join([*reports, summary]), pytrace=False)
    return seen


def test_sequences_go_natively_the_same_way_twice(lab, program):
    compare(lab, program, ["native-again"])


def test_h5san_stops_every_overrun_and_changes_nothing_else(lab, program):
    seen = compare(lab, program, ["recorded", "unrecorded"])
    outcomes = ("calls", "result=-1", "overrun=stopped", "loss=reported")
    assert COUNT < 20 or all(seen[outcome] >= COUNT / 2 for outcome in outcomes), seen
