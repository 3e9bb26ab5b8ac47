"""The text report: its order, its table, its width and its filters."""

import re

import pytest

WIDTH = 100

# An error, a piece of advice, and three lines of ledger on 14 datasets in two files.
MIXED = """\
import h5py
import numpy as np

with h5py.File("first.h5", "w") as f:
    f.create_dataset("tiny", data=np.zeros(9000), chunks=(1,))
    x = f.create_dataset("x", (8,), "f8")
    space = h5py.h5s.create_simple((16,))
    try:
        x.id.write(space, space, np.zeros(16))
    except Exception:
        pass
with h5py.File("second.h5", "w") as f:
    for i in range(12):
        f[f"step{i}"] = np.zeros(1024 * (i + 1))
"""
UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1}


def text(lab, *flags):
    outcome = lab.h5san("report", lab.records, *flags)
    assert outcome.status == 0, outcome.stderr
    return outcome.stdout


def table(report):
    """The ledger's heading and lines, without the remarks under them."""
    lines = report.splitlines()
    start = next(i for i, line in enumerate(lines) if line.startswith("line "))
    return [line for line in lines[start:] if not line.startswith((" ", "and "))]


def last_line(report):
    """Without the note on rates, which a slow close adds."""
    return re.sub(r"  note: the rates .*\n\Z", "", report).splitlines()[-1]


def rows(report):
    """The cells of each line, with the dataset first."""
    cells = [re.split(r"  +", line) for line in table(report)[1:]]
    return [[dataset, line, *rest] for line, dataset, *rest in cells]


def beneath(report):
    """The dataset, calls and bytes of the rows beneath the lines."""
    return re.findall(r"^ {4,}(\S+) +(\d+) +([\d.]+ \w*B) ", report, re.MULTILINE)


def headlines(report):
    return re.findall(r"^h5san: (\w+\[[\w-]+\])", report, re.MULTILINE)


def widest(report):
    return max(map(len, report.splitlines()))


@pytest.mark.needs("h5py")
def test_report_gives_the_verdict_then_findings_by_severity_then_the_ledger(lab):
    lab.run(lab.script(MIXED))
    report = text(lab)
    assert report.splitlines()[0] == "h5san: 1 error, 1 piece of advice in 1 process"
    assert headlines(report) == ["error[selection-out-of-extent]", "advice[chunk-shape]"]
    assert "\n      9 | x.id.write(space, space, np.zeros(16))\n" in report
    assert report.index("advice[") < report.index("\n14 transfers read 0 B and wrote 694 KiB in ")


@pytest.mark.needs("h5py")
def test_ledger_sums_each_line_and_has_its_slowest_datasets_beneath(lab):
    lab.run(lab.script(MIXED))
    report, everything = text(lab), text(lab, "--all")
    assert last_line(report) == "and 9 more datasets; report --all shows them"
    assert (len(beneath(report)), len(beneath(everything))) == (3, 12)
    assert beneath(report) == beneath(everything)[:3]
    assert ("second.h5:/step1", "1", "16 KiB") in beneath(everything)
    assert rows(report) == rows(everything)
    times = [float(row[5].split()[0]) * UNITS[row[5].split()[1]] for row in rows(everything)]
    assert times == sorted(times, reverse=True)
    (row,) = [row for row in rows(everything) if row[0] == "second.h5:/step* (12 datasets)"]
    assert [*row[1:5], row[7]] == ["script.py:14", "write", "12", "624 KiB", "sync"]
    assert re.fullmatch(r"[\d.]+ (B|[KMG]iB)/s", row[6])
    heading, *lines = table(everything)
    assert {line.index("  sync") for line in lines} == {heading.index("  path")}
    assert "\n  1 of these failed\n" in everything


@pytest.mark.needs("h5py")
def test_many_problems_get_a_list_at_the_top_and_are_capped_like_the_ledgers_lines(lab):
    writes = "".join(f"f.create_dataset('x{i}', (1,), 'i1')[:] = big\n" for i in range(22))
    opening = "import h5py, numpy\nf, big = h5py.File('f.h5', 'w'), numpy.array([999])\n"
    lab.run(lab.script(opening + writes))
    report, everything = text(lab), text(lab, "--all")
    assert report.splitlines()[:2] == [
        "h5san: 22 errors in 1 process",
        "   1. error   lossy-conversion at script.py:3: /x0",
    ]
    assert (len(headlines(report)), len(headlines(everything))) == (20, 22)
    assert "\n2 more problems; report --all shows them\n" in report
    assert (len(rows(report)), len(rows(everything))) == (10, 22)
    assert last_line(report) == "and 12 more lines; report --all shows them"


@pytest.mark.needs("h5py")
def test_filters_narrow_the_findings_and_the_ledger_and_say_so(lab):
    lab.run(lab.script(MIXED))
    by_file = text(lab, "--file", "sec*", "--all")
    assert by_file.startswith(
        "h5san: no problems found in 1 process\n  counting only what matches --file\n"
    )
    assert sorted(row[0] for row in beneath(by_file)) == sorted(f"/step{i}" for i in range(12))
    by_dataset = text(lab, "--dataset", "/tiny")
    assert headlines(by_dataset) == ["advice[chunk-shape]"]
    assert [row[0] for row in rows(by_dataset)] == ["/tiny"]
    by_check = text(lab, "--check", "selection-*", "--file", "first.h5")
    assert headlines(by_check) == ["error[selection-out-of-extent]"]
    assert "matches --file and --check\n" in by_check


@pytest.mark.needs("h5py")
def test_long_headlines_wrap_between_names_and_never_inside_one(lab):
    file, name = "résultats of the long run in march.h5", "air temperature two metres above ground"
    source = f"""\
import h5py
def a_function_whose_name_is_long_enough_to_push_the_line_past_the_margin(f):
    f.create_dataset({name!r}, data=[0.0] * 9000, chunks=(1,))  # {"remark " * 20}
with h5py.File({file!r}, "w") as f:
    a_function_whose_name_is_long_enough_to_push_the_line_past_the_margin(f)
"""
    outcome = lab.run(lab.script(source))
    report = text(lab)
    headline = report[report.index("h5san: advice") : report.index("\n  at ")]
    assert "\n" in headline
    assert file in headline
    assert name in headline
    message = outcome.finding("chunk-shape")["message"]
    assert headline.replace("\n       ", " ") == f"h5san: advice[chunk-shape]: {message}"
    assert widest(re.sub(r"(?m)^  at \S+$", "", report)) <= WIDTH


@pytest.mark.needs("h5py")
def test_ledger_shortens_long_names_and_keeps_hostile_ones_as_text(lab):
    source = """\
import h5py
with h5py.File("f.h5", "w") as f:
    f["deep/" * 40 + "énd"] = [1]
    f["a\\nb\\x1b[31m"] = [1]
"""
    lab.run(lab.script(source))
    report = text(lab)
    long, hostile = sorted(row[0] for row in rows(report))
    assert re.fullmatch(r"\.\..*deep/énd", long)
    assert hostile == r"/a\x0ab\x1b[31m"
    assert widest(report) == WIDTH


@pytest.mark.needs("h5py")
def test_ledger_tells_apart_files_with_one_name(lab):
    source = """\
import os, h5py
for folder in "ab":
    os.mkdir(folder)
    with h5py.File(folder + "/out.h5", "w") as f:
        f["x"] = [1]
"""
    lab.run(lab.script(source))
    assert sorted(row[0] for row in beneath(text(lab))) == ["a/out.h5:/x", "b/out.h5:/x"]


def test_ledger_lists_sync_and_async_calls_apart(lab):
    lab.run([lab.compile("cases/ledger-sync-and-async.c")])
    assert sorted((row[2], row[3], row[7]) for row in rows(text(lab))) == [
        ("read", "2", "inline"),
        ("write", "3", "sync"),
        ("write", "5", "inline"),
    ]


@pytest.mark.parallel
def test_ledger_gives_the_share_collective_and_the_causes(lab):
    lab.run(lab.mpi(2, [lab.compile("cases/mpi-conversion-breaks-collective.c")]))
    report = text(lab)
    assert table(report)[0].endswith("coll")
    assert "0%" in [row[8] for row in rows(report)]
    assert "\n  not collective because of: conversion" in report
    assert widest(report) <= WIDTH


@pytest.mark.parallel
def test_rank_filter_counts_only_that_ranks_transfers(lab):
    lab.run(lab.mpi(2, [lab.compile("programs/advice/shares.c"), "shares=4,12", "calls=2"]))
    assert [(r[3], r[4], r[8]) for r in rows(text(lab))] == [("4", "16 KiB", "100%")]
    assert [(r[3], r[4]) for r in rows(text(lab, "--rank", "1"))] == [("2", "12 KiB")]
