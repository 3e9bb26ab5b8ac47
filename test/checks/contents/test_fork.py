"""used-after-fork: what a child may and may not do with its parent's handles."""

import re

import pytest
from lab import finding_text

pytestmark = pytest.mark.needs("h5py")

FORK = """\
import os, h5py

f = h5py.File("a.h5", "w", {})
x = f.create_dataset("x", data=[1, 2], maxshape=(None,))
f.flush()
if os.fork() == 0:
    {}
    os._exit(0)
assert os.wait()[1] == 0
"""


def fork(lab, how, action):
    return lab.run(lab.script(FORK.format(how, action)))


@pytest.mark.parametrize(
    "change",
    [
        "x[0] = 5",
        "x.attrs['a'] = 1",
        "x.resize((4,))",
        "x.id.write_direct_chunk((0,), bytes(16))",
        "del f['x']",
        "h5py.File('a.h5', 'r+').create_group('g')",
    ],
)
def test_child_that_changes_its_parents_file_is_reported(lab, change):
    found = fork(lab, "", change).findings("used-after-fork")
    assert {(f["severity"], f["location"]["line"]) for f in found} == {("error", 7)}
    assert re.search(r"the parent opened the file at \S*script.py:3", finding_text(found[0]))


@pytest.mark.parametrize(
    ("how", "action"),
    [
        ("", "assert x[1] == 2 and list(f) == ['x']"),
        ("", "f.copy('x', h5py.File('b.h5', 'w'))"),
        ("driver='core', backing_store=False", "x[0] = 5"),
    ],
)
def test_child_may_read_or_change_what_is_its_own(lab, how, action):
    outcome = fork(lab, how, action)
    assert (outcome.status, outcome.alarms) == (0, [])


DAEMON = """
import os, time, h5py
f = h5py.File("a.h5", "w")
parent = os.getpid()
if os.fork():
    os._exit(0)
while os.getppid() == parent:
    time.sleep(0.01)
f["x"] = [1]
f.close()
print("written")
"""


def test_daemon_may_write_once_its_parent_has_gone(lab):
    outcome = lab.selected(lab.script(DAEMON))
    assert (outcome.stdout, outcome.stderr) == ("written\n", "")
