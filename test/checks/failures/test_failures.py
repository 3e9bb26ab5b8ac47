"""A failed call gets its root cause, and a program that only probes hears nothing."""

import gzip
import os
import re

import pytest
from lab import TESTS, finding_text, marked_place

SOURCE = TESTS / "programs/causes/failures.c"


def place(mark):
    return marked_place(SOURCE, mark)


def causes(outcome):
    return [f for f in outcome.findings() if f["severity"] != "advice"]


def assert_causes(found, expected):
    """Each row of `expected` is a check and the phrases of exactly one finding; none is left."""
    texts = [(f["check"], finding_text(f)) for f in found]
    for check, *phrases in expected:
        matches = [t for t in texts if t[0] == check and all(p in t[1] for p in phrases)]
        assert len(matches) == 1, f"{check} {phrases} in\n" + "\n".join(map(str, texts))
        texts.remove(matches[0])
    assert texts == []


CHANGES = "H5Dwrite H5Dset_extent H5Dcreate2 H5Gcreate2 H5Acreate2 H5Awrite H5Adelete H5Ldelete"
BOTH_TYPES = ("the stored type is int32", "the memory type is")
IN_C = {
    "missing_names": [
        *[("name-not-found", f"/run has no member {name}\n") for name in "abcdefghij"],
        *[("name-not-found", f"/x has no attribute {name}\n", "units") for name in "klm"],
    ],
    "near_names": [
        ("name-not-found", "no attribute unit\n", "did you mean units?"),
        ("name-not-found", "/ has no member Run", "run (which differs only in case)"),
        ("name-not-found", "/x is not a group"),
    ],
    "dangling_links": [
        ("name-not-found", "/soft is a soft link to /gone, which does not exist"),
        ("name-not-found", "/loop is a soft link to /loop, which leads in a circle"),
        ("name-not-found", "/far is an external link to /x in gone.h5", "sought as /"),
        ("name-not-found", "/near is an external link to /gone in b.h5", "b.h5 exists"),
    ],
    "names_that_read_like_errors": [
        ("name-not-found", "no member quota exceeded"),
        ("name-not-found", "no member errno = 28"),
        ("name-not-found", "no member it's what already exists"),
        ("name-not-found", "no attribute no space left"),
        ("name-not-found", "no member nnnn"),
        ("file-open-failed", "there is no such file"),
    ],
    "taken_names": [
        ("name-exists", "H5Gcreate2", "as a dataset of int32, shape 4"),
        ("name-exists", "H5Dcreate2", "as a group"),
        ("name-exists", "H5Lmove", "a dangling soft link to /gone", place("linked")),
        ("name-exists", "H5Ocopy", "as a group"),
        ("name-exists", "H5Acreate2", "attribute units of /x", "H5Adelete"),
        ("name-exists", "H5Arename", "there already is an attribute scale"),
    ],
    "changes_to_a_read_only_file": [
        ("read-only-file", f"{call} failed", place("opened")) for call in CHANGES.split()
    ],
    "unconvertible_types": [
        ("type-mismatch", "H5Dread failed on /x", *BOTH_TYPES),
        ("type-mismatch", "H5Dwrite failed on /x", *BOTH_TYPES),
        ("type-mismatch", "H5Awrite failed on attribute units of /x", *BOTH_TYPES),
        ("type-mismatch", "H5Aread failed on attribute units of /x", *BOTH_TYPES),
        ("type-mismatch", "H5Aread failed on attribute scale of /x", *BOTH_TYPES),
    ],
    "bad_shapes": [
        ("invalid-shape", "/rank", "the chunks have rank 2", "has rank 1"),
        ("invalid-shape", "/wide", "dimension 0 the chunk (9) exceeds the fixed size (8)"),
        ("invalid-shape", "/huge", "4294967296 bytes", "4 GiB"),
        ("invalid-shape", "/growing", "dimension 0 may grow", "H5Pset_chunk"),
        ("invalid-shape", "/filtered", "it has filters", "H5Pset_chunk"),
        ("invalid-shape", "/compact", "80000 bytes", "65520"),
        ("invalid-shape", "/negative", "overflows"),
        ("invalid-shape", "/bounded", "cannot grow to 11, since its maximum is 10"),
        ("invalid-shape", "/flat", "only a chunked dataset can change its shape"),
        ("attribute-too-large", "attribute table of /flat", "80000 bytes", "65536"),
    ],
    "missing_filter": [
        ("filter-unavailable", "H5Dread", "filter 400 (squeeze)", "HDF5_PLUGIN_PATH"),
        ("filter-unavailable", "H5Dwrite", "filter 400 (squeeze)"),
        ("filter-unavailable", "H5Dcreate2", "filter 400"),
    ],
    "disk_full_at_write": [("storage-full", "/x", "ENOSPC", "this call's data were not stored")],
    "quota_at_flush": [("storage-full", "H5Fflush", "EDQUOT", "400 bytes written to /x")],
    "disk_full_at_dataset_close": [("storage-full", "H5Dclose", "400 bytes written to /x")],
    "disk_full_at_file_close": [("storage-full", "H5Fclose", "it may not open", "400 bytes")],
}
ALWAYS_NOTES = {"file-open-failed", "name-not-found", "name-exists", "call-failed"}


@pytest.mark.parametrize("scenario", IN_C)
def test_each_failed_c_call_gets_its_cause_and_line(lab, scenario):
    outcome = lab.run([lab.compile(SOURCE), scenario])
    assert outcome.status in (0, 1), outcome.stderr
    assert_causes(causes(outcome), IN_C[scenario])
    for finding in causes(outcome):
        assert finding["severity"] == ("note" if finding["check"] in ALWAYS_NOTES else "error")
        assert finding["location"]["file"].endswith("failures.c")


def test_missing_filter_names_the_folders_searched(lab):
    (lab.folder / "filters").mkdir()
    environment = {"HDF5_PLUGIN_PATH": lab.folder / "filters"}
    found = lab.run([lab.compile(SOURCE), "missing_filter"], env=environment).findings()
    assert f"searched for its plugin in {lab.folder}/filters" in finding_text(found[0])


@pytest.mark.unsanitized
def test_a_million_distinct_probes_are_silent_and_take_bounded_room(lab):
    records = lab.folder / "records"
    outcome = lab.selected([lab.compile(SOURCE), "a_million_probes"], f"record_dir={records}")
    assert (outcome.status, outcome.stderr) == (0, "")
    assert int(outcome.stdout) < 4096, "kilobytes of growth"
    assert sum(path.stat().st_size for path in records.iterdir()) < 1 << 20
    found = lab.report(records)["findings"]
    assert (len(found), sum(f["count"] for f in found)) == (18, 1_000_000)


@pytest.mark.parallel
def test_shared_file_is_not_looked_around_in(lab):
    outcome = lab.run(lab.mpi(2, [lab.compile(SOURCE), "probes_in_a_shared_file"]), timeout=60)
    assert outcome.status == 0, outcome.stderr
    assert_causes(
        causes(outcome),
        [
            ("name-not-found", "/Run"),
            ("name-not-found", "/rum"),
            ("name-exists", "it already exists\n"),
            ("file-open-failed", "the folder gone does not exist"),
        ],
    )
    assert "did you mean" not in outcome.stderr


PRELUDE = """
import contextlib, os, subprocess, sys, h5py, numpy as np
fails = lambda: contextlib.suppress(Exception)
"""


def attempts(lab, set_up, *statements):
    """A script that survives the failure of each statement."""
    return lab.script(PRELUDE + set_up + "".join(f"\nwith fails(): {s}" for s in statements))


def assert_notes(outcome, expected):
    assert outcome.status == 0, outcome.stderr
    assert_causes(causes(outcome), expected)
    assert {f["severity"] for f in causes(outcome)} == {"note"}
    assert "note[" not in outcome.stderr


NOT_HDF5 = {
    "a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\nsize 52428\n",
    "an HTML page": b"\n<!DOCTYPE HTML><title>Sign in</title>",
    "a netCDF-3 (classic) file": b"CDF\x01" + bytes(28),
    "an HDF4 file": b"\x0e\x03\x13\x01" + bytes(28),
    "a gzip archive": gzip.compress(b"\x89HDF\r\n\x1a\n"),
    "empty (0 bytes)": b"",
    "a text file of 4 bytes": b"1,2\n",
}


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("driver", ["sec2", "core", "stdio"])
def test_file_that_is_not_hdf5_is_named_for_what_it_is(lab, driver):
    for number, content in enumerate(NOT_HDF5.values()):
        (lab.folder / f"{number}.h5").write_bytes(content)
    opens = [f"h5py.File('{number}.h5', driver='{driver}')" for number in range(len(NOT_HDF5))]
    assert_notes(
        lab.run(attempts(lab, "", *opens, f"h5py.File('gone/a.h5', driver='{driver}')")),
        [
            *[("file-open-failed", f"not HDF5 but {kind}") for kind in NOT_HDF5],
            ("file-open-failed", "the folder gone does not exist"),
        ],
    )


@pytest.mark.needs("h5py")
def test_wrong_paths_and_cut_files_are_explained(lab):
    set_up = """
os.mkdir("results")
os.symlink("nowhere.h5", "link.h5")
with h5py.File("results/data.h5", "w") as f: f["x"] = np.zeros(1000)
print(os.path.getsize("results/data.h5"))
os.truncate("results/data.h5", 3000)
"""
    outcome = lab.run(
        attempts(
            lab,
            set_up,
            "h5py.File('result/2024/a.h5', 'w')",
            "h5py.File('results/date.h5')",
            "h5py.File('results/data.h5/x')",
            "h5py.File('results')",
            "h5py.File('link.h5')",
            "h5py.File('results/data.h5', 'x')",
            "h5py.File('results/data.h5')",
        )
    )
    whole = int(outcome.stdout)
    assert_notes(
        outcome,
        [
            ("file-open-failed", "the folder result does not exist", "did you mean results?"),
            ("file-open-failed", "there is no such file", "did you mean data.h5?"),
            ("file-open-failed", "results/data.h5 is not a folder"),
            ("file-open-failed", "it is a folder"),
            ("file-open-failed", "link.h5 is a symbolic link"),
            ("file-open-failed", "it already exists"),
            ("file-open-failed", f"3000 of {whole} bytes", f"{whole - 3000} are missing"),
        ],
    )


@pytest.mark.needs("h5py")
def test_denied_file_or_folder_is_named(lab):
    set_up = """
os.chmod(".", 0o755)
for name, mode in ("secret.h5", 0), ("fixed.h5", 0o444):
    h5py.File(name, "w").close()
    os.chmod(name, mode)
os.mkdir("closed", 0o600)
os.mkdir("fixed", 0o555)
if os.geteuid() == 0:
    os.seteuid(65534)
"""
    user = f"user {os.geteuid() or 65534} may not"
    opens = ["'secret.h5'", "'fixed.h5', 'r+'", "'closed/a.h5'", "'fixed/a.h5', 'w'"]
    assert_notes(
        lab.run(attempts(lab, set_up, *[f"h5py.File({arguments})" for arguments in opens])),
        [
            ("file-open-failed", "secret.h5", f"{user} read it", "mode 000"),
            ("file-open-failed", "fixed.h5", f"{user} write to it", "mode 444"),
            ("file-open-failed", f"{user} enter the folder closed"),
            ("file-open-failed", f"{user} write to the folder fixed/"),
        ],
    )


@pytest.mark.needs("h5py")
def test_holder_of_a_lock_is_told_from_a_writer_that_died(lab):
    set_up = """
def writer(name, then=""):
    code = f"import h5py, os; f = h5py.File('{name}', 'w', libver='latest'); {then}f.flush(); "
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    child = subprocess.Popen([sys.executable, "-uc", code + "print(); os.read(0, 1)"], **pipes)
    child.stdout.readline()
    return child
live, swmr, dead = writer("live.h5"), writer("swmr.h5", "f.swmr_mode = True; "), writer("dead.h5")
dead.kill(), dead.wait()
print(live.pid, swmr.pid)
"""
    opens = [f"h5py.File('{name}.h5')" for name in ("live", "swmr", "dead")]
    outcome = lab.run(attempts(lab, set_up, *opens, "live.communicate(), swmr.communicate()"))
    live, swmr = outcome.stdout.split()
    assert_notes(
        outcome,
        [
            ("file-open-failed", "live.h5: it is locked", f"process {live} (python", "read-write"),
            ("file-open-failed", "swmr.h5: a writer has it open", f"process {swmr} (python"),
            ("file-open-failed", "h5clear -s dead.h5"),
        ],
    )


SAMPLE = """
f = h5py.File("a.h5", "w", libver="earliest")
x = f.create_dataset("x", data=[1, 2], maxshape=(4,))
h5py.File("b.h5", "w").close()
"""
IN_PYTHON = {
    "f['X']": ("name-not-found", "did you mean x"),
    "x.attrs['units']": ("name-not-found", "/x has no attribute units"),
    "f['x'] = 1": ("name-exists", "a dataset of int64, shape 2", "script.py:6"),
    "x.resize((5,))": ("invalid-shape", "its maximum is 4"),
    "x.attrs['big'] = np.zeros(9000)": ("attribute-too-large", "72000 bytes"),
    "h5py.File('b.h5').attrs['a'] = 1": ("read-only-file", "b.h5"),
    "x[:] = np.array([b'a', b'b'])": ("type-mismatch", "the stored type is int64"),
    "h5py.h5g.open(f.id, b'x')": ("call-failed", "/x", "not a group"),
}


@pytest.mark.needs("h5py")
def test_exceptions_that_a_script_catches_are_notes_and_print_nothing(lab):
    command = attempts(lab, SAMPLE, *IN_PYTHON)
    assert_notes(lab.run(command), IN_PYTHON.values())
    outcome = lab.selected(command)
    assert (outcome.status, outcome.stderr) == (0, "")


@pytest.mark.needs("h5py")
def test_exception_that_ends_a_script_gets_its_cause_printed(lab):
    outcome = lab.selected(lab.script(PRELUDE + SAMPLE + "x.resize((5,))"))
    assert outcome.status == 1
    assert re.search(r"note\[invalid-shape\].*maximum is 4\n  at \S*script.py:8", outcome.stderr)
