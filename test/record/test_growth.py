"""What grows with the size of a run, and what must not. bench/growth.py has the large sizes."""

import re

import pytest


def record_size(lab):
    return sum(file.stat().st_size for file in lab.records.glob("*.h5san"))


def test_record_does_not_grow_with_transfers(lab):
    program = lab.compile("programs/growth.c")
    lab.run([program, "transfers", 10])
    small = record_size(lab)
    outcome = lab.run([program, "transfers", 100_000])
    assert [row["calls"] for row in outcome.report["io"]] == [100_000]
    # Process ids and clock ticks may have another digit.
    assert abs(record_size(lab) - small) < 16


@pytest.mark.parametrize(("kind", "count", "each"), [("datasets", 5000, 98), ("files", 2000, 512)])
def test_every_dataset_and_file_is_recorded_in_few_bytes(lab, kind, count, each):
    outcome = lab.run([lab.compile("programs/growth.c"), kind, count])
    assert len({(row["file"], row["object"]) for row in outcome.report["io"]}) == count
    assert not outcome.report["processes"][0]["partial"]
    assert record_size(lab) / count < each


def test_each_of_many_stacks_on_one_dataset_has_its_row(lab):
    outcome = lab.run([lab.compile("programs/growth.c"), "sites", 3 * 2048])
    assert sum(row["calls"] for row in outcome.report["io"]) == 3 * 2048
    (record,) = lab.records.glob("*.h5san")
    assert re.findall(r"\nio\t.*\tsums=x0*(\w+)", record.read_text()) == ["3"] * 2048


def test_past_the_limit_the_record_is_partial_and_enforcement_goes_on(lab):
    command = [lab.compile("programs/growth.c"), "datasets", 2000, "overrun"]
    outcome = lab.run(command, options="max_datasets=1500")
    assert outcome.stdout == "refused\n"
    assert len(outcome.report["io"]) == 1500
    assert outcome.report["processes"][0]["partial"]
    assert outcome.stderr.count("max_datasets") == 1
    assert outcome.finding("selection-out-of-extent")["object"] == "/dataset-0000000"
