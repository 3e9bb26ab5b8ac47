"""Descriptors, objects and ids that leak, and the files that they keep open."""

import re
import shutil
from pathlib import Path

import pytest
from lab import COMPILERS, TESTS, finding_text, marked_line, marked_place

SOURCE = TESTS / "programs/causes/leaks.c"


def line_of(mark):
    return marked_line(SOURCE, mark)


def place(mark):
    return marked_place(SOURCE, mark)


def run_scenario(lab, scenario):
    outcome = lab.run([lab.compile(SOURCE), scenario])
    assert outcome.status in (0, 1), outcome.stderr
    return outcome


def severities(outcome):
    return sorted((f["check"], f["severity"]) for f in outcome.findings())


@pytest.mark.parametrize(
    "scenario",
    [
        "layer_keeps_one_for_good",
        "own_descriptors",
        "own_descriptors_in_threads",
        "mounts",
        "mounts_held_by_their_children",
        "external_link_cache",
        "ids_hold_half",
        "strong_close",
        "closed_after_the_file",
        "a_few_ids",
    ],
)
def test_program_that_only_seems_to_leak_raises_nothing(lab, scenario):
    assert [f for f in run_scenario(lab, scenario).findings() if f["severity"] != "advice"] == []


@pytest.mark.parametrize(
    ("scenario", "per_cycle"),
    [
        ("layer_leaks", 1),
        ("layer_leaks_three", 3),
        ("layer_leaks_from_cycle_20", 1),
        ("layer_leaks_from_cycle_500", 1),
        ("layer_leaks_every_fourth", 0.25),
    ],
)
def test_leak_below_hdf5_is_reported_early_with_its_rate(lab, scenario, per_cycle):
    finding = run_scenario(lab, scenario).finding("descriptor-leak")
    text = finding_text(finding)
    assert (finding["severity"], finding["location"]["line"]) == ("warning", line_of("cycle"))
    stated = float(re.search(r"([\d.]+) per cycle", text)[1])
    assert stated == pytest.approx(per_cycle, abs=0.03)
    assert f"the latest points to {lab.folder}/a.h5" in text
    assert "a layer below HDF5" in text
    used = int(re.search(r"(\d+) descriptors are open, and the limit is 512", text)[1])
    remaining = int(re.search(r"about (\d+) more opens", text)[1])
    assert remaining == pytest.approx((512 - used) / stated, rel=0.01)


def test_ids_that_hold_descriptors_are_reported_near_the_limit(lab):
    outcome = run_scenario(lab, "ids_hold_nearly_all")
    assert outcome.finding("descriptor-leak")["severity"] == "warning"
    text = outcome.text("descriptor-leak")
    assert "the program's own unclosed objects" in text
    assert re.search(rf"1\d\d group ids \(/\), opened at \S*{place('holder')}", text)


@pytest.mark.parametrize(
    ("scenario", "heading", "failing", "account"),
    [
        ("ids_exhaust", "error[descriptor-leak]", "numbered", place("holder")),
        ("layer_exhausts", "error[descriptor-leak]", "cycle", "a layer below HDF5"),
        ("own_descriptors_exhaust", "note[file-open-failed]", "cycle", "own.log"),
    ],
)
def test_open_with_no_descriptor_left_gets_an_account_with_source_lines(
    lab, scenario, heading, failing, account
):
    outcome = lab.selected([lab.compile(SOURCE), scenario])
    assert outcome.status == 0, outcome.stderr
    message = outcome.stderr.partition(f"h5san: {heading}: H5Fcreate failed")[2]
    headline, location, rest = message.split("\n", 2)
    assert "no descriptor left" in headline
    assert place(failing) in location
    assert account in rest


def test_running_out_with_errors_silenced_is_a_note_after_the_warning(lab):
    assert severities(run_scenario(lab, "ids_exhaust_silenced")) == [
        ("descriptor-leak", "note"),
        ("descriptor-leak", "warning"),
    ]


def test_one_unclosed_object_of_each_kind_is_reported_at_its_line(lab):
    found = run_scenario(lab, "one_of_each_kind").findings("object-leak")
    names = {
        "file": "a.h5",
        "group": "/g",
        "dataset": "/x",
        "attribute": "units",
        "committed datatype": "/t",
    }
    assert {f["location"]["line"]: f["message"] for f in found} == {
        line_of(kind): f"1 {kind} opened here was never closed: {name}"
        for kind, name in names.items()
    }


@pytest.mark.parametrize(
    ("source", "binding"),
    [
        pytest.param("leak.cpp", "cpp", marks=pytest.mark.having("lib/libhdf5_cpp.so")),
        pytest.param("leak.f90", "fortran", marks=pytest.mark.having("lib/libhdf5_fortran.so")),
    ],
)
def test_one_unclosed_object_is_reported_in_cpp_and_fortran(lab, source, binding):
    if not shutil.which(COMPILERS[Path(source).suffix][0]):
        pytest.skip(f"no {binding} compiler")
    outcome = lab.run([lab.compile(SOURCE.parent / source, f"-lhdf5_{binding}")])
    assert severities(outcome) == [("object-leak", "warning")]
    finding = outcome.finding("object-leak")
    # gfortran's line table may give all of these calls the line of the program statement.
    assert (finding["object"], Path(finding["location"]["file"]).name) == ("/g", source)


def test_leaks_of_one_line_are_grouped_with_the_files_they_hold(lab):
    text = run_scenario(lab, "leaks_in_two_files_by_turns").text("object-leak")
    assert "10 groups opened here" in text
    assert "they kept 2 files open until HDF5 shut down: a.h5, b.h5\n" in text


def test_piles_of_ids_are_counted_by_kind_and_traced_to_their_queries(lab):
    texts = "\n".join(map(finding_text, run_scenario(lab, "ids_pile_up").findings("id-leak")))
    for pile in ("300 dataspace ids", "300 datatype ids", "600 property list ids"):
        assert pile in texts
    for query, mark in [
        ("H5Aget_space", "spaces"),
        ("H5Dget_type", "types"),
        ("H5Dget_create_plist", "lists"),
        ("H5Fget_access_plist", "access lists"),
    ]:
        assert re.search(rf"300 came from {query} at \S*{place(mark)}", texts)
    assert "H5Dget_space" not in texts


@pytest.mark.parametrize(
    ("scenario", "cause", "mark"),
    [
        ("reopened_for_writing", "still has it open read-only", "reader"),
        ("semi_close", "objects in it are still open", "semi"),
    ],
)
def test_ids_that_block_an_open_or_close_are_listed(lab, scenario, cause, mark):
    outcome = run_scenario(lab, scenario)
    assert severities(outcome) == [("file-still-open", "error")]
    text = outcome.text("file-still-open")
    assert cause in text
    assert re.search(rf"1 group id \(/g\), opened at \S*{place(mark)}", text)
    assert "b.h5" not in text


def python(lab, text):
    return lab.run(lab.script("import os, h5py\n" + text))


@pytest.mark.needs("h5py")
def test_a_few_python_handles_may_live_until_exit(lab):
    outcome = python(lab, 'f = h5py.File("a.h5", "w")\nkept = [f.create_group(n) for n in "abc"]')
    assert (outcome.status, outcome.alarms) == (0, [])


@pytest.mark.needs("h5py")
def test_python_handles_that_are_never_released_are_reported(lab):
    outcome = python(
        lab,
        'f = h5py.File("a.h5", "w")\n'
        "for i in range(150): h5py.h5i.inc_ref((g := f.create_group(str(i))).id)",
    )
    finding = outcome.finding("object-leak")
    assert finding["message"].startswith("150 groups")
    assert finding["location"]["line"] == 3


@pytest.mark.needs("h5py")
def test_python_file_that_is_still_open_is_named_when_the_script_dies_of_it(lab):
    outcome = python(lab, 'f = h5py.File("a.h5", "w")\nh5py.File("a.h5", "w")')
    assert "note[file-still-open]" in outcome.stderr
    assert re.search(r"1 file \(a.h5\), opened at \S*script.py:2", outcome.stderr)
