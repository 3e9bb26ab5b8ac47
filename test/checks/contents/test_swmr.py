"""swmr-misuse: what is created too late, and why SWMR does not start."""

import re

import pytest
from lab import finding_text

pytestmark = pytest.mark.needs("h5py")

LATE = """\
import h5py
f, other = h5py.File("a.h5", "w", libver="latest"), h5py.File("b.h5", "w")
f["x"] = other["x"] = [1]
f.swmr_mode = True
f["data"] = [1]
f.create_group("group")
f["x"].attrs["unit"] = 1
f["soft"] = h5py.SoftLink("/x")
other.copy("x", f, "copy")
f.copy("x", other, "copy")
f["x"][0] = 2
f.close()

flags, access = h5py.h5f.ACC_SWMR_WRITE, h5py.h5p.create(h5py.h5p.FILE_ACCESS)
access.set_libver_bounds(h5py.h5f.LIBVER_LATEST, h5py.h5f.LIBVER_LATEST)
with h5py.File(h5py.h5f.create(b"c.h5", flags | h5py.h5f.ACC_TRUNC, fapl=access)) as f:
    f.create_group("in_time")
    f.flush()
    f.create_group("flushed")
with h5py.File(h5py.h5f.open(b"c.h5", flags | h5py.h5f.ACC_RDWR, access)) as f:
    f.create_group("opened")
"""


def test_each_late_creation_is_reported_once(lab):
    outcome = lab.run(lab.script(LATE))
    assert outcome.status == 0, outcome.stderr
    found = sorted(outcome.findings("swmr-misuse"), key=lambda f: f["location"]["line"])
    assert [(f["location"]["line"], f["object"]) for f in found] == [
        (5, "/data"),
        (6, "/group"),
        (7, "/x"),
        (8, "/soft"),
        (9, "/copy"),
        (19, "/flushed"),
        (21, "/opened"),
    ]
    assert "attribute unit of /x" in found[2]["message"]
    assert re.search(r"SWMR writing began at \S*script.py:4\b", finding_text(found[0]))


FAILURES = """\
import h5py

def fails(action):
    try:
        action()
    except (OSError, RuntimeError, ValueError):
        return
    raise SystemExit("it did not fail")

with h5py.File("old.h5", "w", libver="earliest") as f:
    fails(f.id.start_swmr_write)
fails(lambda: h5py.h5f.open(b"old.h5", h5py.h5f.ACC_RDWR | h5py.h5f.ACC_SWMR_WRITE))
with h5py.File("open.h5", "w", libver="latest") as f:
    f.attrs["a"] = 1
    attribute = f.attrs.get_id("a")
    fails(f.id.start_swmr_write)
with h5py.File("twice.h5", "w", libver="latest") as f:
    f.swmr_mode = True
    fails(f.id.start_swmr_write)
"""


def test_failure_to_start_is_explained(lab):
    outcome = lab.run(lab.script(FAILURES))
    assert outcome.status == 0, outcome.stderr
    found = [(f["file"], finding_text(f)) for f in outcome.findings("swmr-misuse")]
    assert [file for file, text in found if 'libver="latest"' in text] == ["old.h5"] * 2
    assert "while an attribute" in dict(found)["open.h5"]
    assert re.search(r"already begun\nit began at \S*script.py:18", dict(found)["twice.h5"])


EARLY_READER = """\
import subprocess, sys, h5py
with h5py.File("a.h5", "w", libver="latest", locking=False) as f:
    f.flush()
    subprocess.run([sys.executable, "-c", "import h5py; h5py.File('a.h5', swmr=True)"])
"""


def test_reader_that_is_early_is_not_told_to_clear_the_flag(lab):
    text = lab.run(lab.script(EARLY_READER)).text("file-open-failed")
    assert "a writer has it open" in text
    assert "once the writer has started SWMR" in text
    assert "h5clear" not in text
