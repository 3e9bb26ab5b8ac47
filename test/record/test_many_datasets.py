"""Past the first hundred, datasets are packed in memory and get short lines. Nothing is lost."""

import collections
import re

import pytest
from formats import FORMATS
from lab import TESTS, python_has

FORMAT_2 = TESTS / "records/format-2"
TYPES = [("int32", 4), ("float32", 4), ("float64", 8)]
STORAGE = [
    ("contiguous", None, []),
    ("compact", None, []),
    ("chunked", [4], []),
    ("chunked", [4], ["shuffle"]),
]
FACTS = ["type", "element_size", "layout", "chunks", "filters", "dimensions", "max_dimensions"]


def assert_tells(report, said):
    """`said` is the output of many_datasets.c, in which a dataset's last line has its extent."""
    descriptions, sums = {}, collections.Counter()
    for file, name, *numbers in map(str.split, said.splitlines()):
        kind, stored, length, limit, *counts = map(int, numbers)
        descriptions[file, name] = [*TYPES[stored], *STORAGE[kind], [length], [limit]]
        keys = ["read calls", "read bytes", "write calls", "write bytes", "failed"]
        sums.update({(file, name, key): count for key, count in zip(keys, counts, strict=True)})
    reported = collections.Counter()
    for row in report["io"]:
        reported[row["file"], row["object"], f"{row['direction']} calls"] += row["calls"]
        reported[row["file"], row["object"], f"{row['direction']} bytes"] += row["bytes"]
        reported[row["file"], row["object"], "failed"] += row["failed"]
        assert sum(row["selections"].values()) == row["calls"]
        assert row["seconds"] > 0
    assert reported == sums
    described = {(d["file"], d["object"]): [d[k] for k in FACTS] for d in report["datasets"]}
    return described, descriptions


def run(lab, *arguments, **how):
    return lab.run([lab.compile("programs/many_datasets.c", link_h5san=True), *arguments], **how)


@pytest.mark.parametrize(
    ("seed", "ending", "options"),
    [(1, "exit", None), (2, "kill", None), (3, "exit", "record_mmap=never:internals=0")],
)
def test_every_dataset_keeps_its_figures(lab, seed, ending, options):
    outcome = run(lab, seed, 400, ending, options=options)
    assert outcome.stdout.count("\n") == 400, outcome.stderr
    described, expected = assert_tells(outcome.report, outcome.stdout)
    assert described == expected
    rows = outcome.report["io"]
    assert {row["location"]["function"] for row in rows} == {"transfer"}
    assert len({row["object"] for row in rows if row["deferred_seconds"]}) == 400
    closing = sum(c["seconds"] for c in outcome.report["calls"] if c["function"] == "H5Dclose")
    assert sum(row["deferred_seconds"] for row in rows) <= closing


def test_forked_child_counts_its_own_transfers(lab):
    outcome = run(lab, 4, 300, "fork")
    assert outcome.stdout.count("\n") == 600, outcome.stderr
    described, expected = assert_tells(outcome.report, outcome.stdout)
    assert {name: facts[:5] for name, facts in described.items()} == {
        name: facts[:5] for name, facts in expected.items()
    }


@pytest.mark.parametrize(("count", "number"), [(100, 1), (101, 2)])
def test_record_has_format_1_until_it_needs_a_short_line(lab, count, number):
    run(lab, 5, count, "exit")
    (record,) = lab.records.glob("*.h5san")
    assert record.read_text().startswith(f"h5san-record\tformat={number}\t")


def test_stored_record_of_format_2_opens_whole(lab):
    report = lab.report(FORMAT_2)
    described, expected = assert_tells(report, (FORMAT_2 / "output.txt").read_text())
    assert described == expected
    assert report["processes"][0]["complete"]
    for form in FORMATS:
        assert lab.h5san("report", FORMAT_2, "--format", form).status == 0, form


def test_filter_on_one_dataset_keeps_what_its_lines_take_from_others(lab):
    whole, one = lab.report(FORMAT_2), lab.report(FORMAT_2, "--dataset", "/d109")
    for table in ("io", "datasets"):
        assert one[table] == [row for row in whole[table] if row["object"] == "/d109"] != []


def test_text_names_the_slowest_of_many_and_counts_the_rest(lab):
    rows = lab.run([lab.compile("programs/growth.c"), "datasets", 1000]).report["io"]
    rows.sort(key=lambda row: -round(1e9 * (row["seconds"] + row["deferred_seconds"])))
    text = lab.h5san("report", lab.records).stdout
    assert re.findall(r"/dataset-\d+", text) == [row["object"] for row in rows[:3]]
    assert "(1000 datasets)" in text
    assert "and 997 more datasets" in text


ZEROS_FIRST = """
import sys, h5py, numpy as np
def write(name, start, values):
    with h5py.File("a.h5", "a") as f:
        x = f.require_dataset(name, (8,), "f4")
        x.id.write(h5py.h5s.create_simple((len(values),)), part(x, start, len(values)), values)
def part(x, start, count):
    space = x.id.get_space()
    space.select_hyperslab((start,), (count,))
    return space
with h5py.File("a.h5", "w") as f:
    for i in range(300):
        f[f"d{i}"] = np.zeros(8, "f4")
for i in (0, 150):
    write(f"d{i}", 0, np.arange(1, 5) * 1e-60)
for i in (1, 151):
    write(f"d{i}", 4, np.ones(4, "f4"))
    write(f"d{i}", 0, np.arange(1, 5) * 1e-60)
"""


@pytest.mark.skipif(not python_has("h5py"), reason="needs h5py")
def test_collapse_after_zeros_is_judged_alike_in_early_and_late_datasets(lab):
    findings = lab.run(lab.script(ZEROS_FIRST)).findings("lossy-conversion")
    assert [f["object"] for f in findings if f["severity"] != "note"] == ["/d0", "/d150"]
