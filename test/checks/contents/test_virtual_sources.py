"""virtual-source-missing: fill values that HDF5 gives for a source that it cannot find."""

import pytest
from lab import finding_text

pytestmark = pytest.mark.needs("h5py")

VIRTUAL = "virtual-source-missing"
SETUP = """
import os
import h5py
import numpy as np

os.makedirs('sub', exist_ok=True)
def part(name, dataset='x'):
    with h5py.File(name, 'w') as f:
        f[dataset] = np.arange(1, 4)
def join(path, *names):
    layout = h5py.VirtualLayout((len(names), 3), 'i8')
    for row, name in enumerate(names):
        layout[row] = h5py.VirtualSource(name, 'x', shape=(3,))
    f = h5py.File(path, 'w')
    f.create_virtual_dataset('all', layout, fillvalue=-1)
    return f
def show(path, index=(), mode='r'):
    with h5py.File(path, mode) as f:
        print(f['all'][index].tolist())
"""


def virtual(lab, script, env=None):
    return lab.like_native(lab.script(SETUP + script), env)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_missing_sources_give_the_elements_read_and_the_places_sought(lab, mode):
    outcome = virtual(
        lab,
        "part('p0.h5'); join('sub/v.h5', 'p0.h5', 'p1.h5', 'p2.h5').close()\n"
        f"show('sub/v.h5', np.s_[:, 1:], {mode!r})",
    )
    assert outcome.stdout == "[[2, 3], [-1, -1], [-1, -1]]\n"
    text = outcome.text(VIRTUAL)
    assert "elements (1, 1)..(1, 2) are fill values: p1.h5 cannot be found" in text
    assert f"{lab.folder}/sub/p2.h5, {lab.folder}/p2.h5" in text
    assert "4 of the 6 elements read, from 2 sources" in text


@pytest.mark.parametrize(
    ("script", "fact"),
    [
        ("part('p.h5', 'y'); join('v.h5', 'p.h5').close()", "p.h5 has no dataset"),
        ("join('v.h5', '.').close()", "the file itself has no dataset"),
    ],
)
def test_source_file_without_the_dataset_is_named(lab, script, fact):
    outcome = virtual(lab, f"{script}; show('v.h5')")
    assert outcome.stdout == "[[-1, -1, -1]]\n"
    assert fact in finding_text(outcome.finding(VIRTUAL))


@pytest.mark.parametrize(
    ("script", "prefix"),
    [
        ("part('p.h5'); join('v.h5', 'p.h5', 'gone.h5').close(); show('v.h5', np.s_[:1])", None),
        ("part('sub/p.h5'); join('sub/v.h5', 'p.h5').close(); show('sub/v.h5')", None),
        ("part('p.h5'); join('v.h5', '/moved/p.h5').close(); show('v.h5')", None),
        ("part('5%.h5'); join('v.h5', '5%%.h5').close(); show('v.h5')", None),
        ("part('sub/p.h5'); join('v.h5', 'p.h5').close(); show('v.h5')", "other:sub"),
        ("part('sub/p.h5'); join('v.h5', 'p.h5').close(); show('v.h5')", "${ORIGIN}/sub"),
    ],
    ids=["unread", "beside", "moved", "percent", "prefix", "origin"],
)
def test_source_that_hdf5_finds_or_does_not_need_raises_nothing(lab, script, prefix):
    outcome = virtual(lab, script, {"HDF5_VDS_PREFIX": prefix})
    assert (outcome.stdout, outcome.alarms) == ("[[1, 2, 3]]\n", [])


UNLINKED = """
part('p.h5'); join('v.h5', 'p.h5').close()
f = h5py.File('v.h5'); first = f['all']; first[:]
os.unlink('p.h5')
print(f['all'][:].tolist())
"""
LINKED = """
part('sub/p.h5'); join('sub/v.h5', 'p.h5').close()
with h5py.File('sub/p.h5', 'r+') as f: f['x'][:] = -1
if not os.path.islink('v.h5'): os.symlink('sub/v.h5', 'v.h5')
show('v.h5')
"""
SPLIT = """
with h5py.File('p', 'w', driver='split') as f: f['x'] = np.arange(1, 4)
layout = h5py.VirtualLayout((1, 3), 'i8'); layout[0] = h5py.VirtualSource('p', 'x', shape=(3,))
with h5py.File('v', 'w', driver='split') as f: f.create_virtual_dataset('all', layout)
with h5py.File('v', driver='split') as f: print(f['all'][:].tolist())
"""


@pytest.mark.parametrize(
    ("script", "values"),
    [(UNLINKED, [1, 2, 3]), (LINKED, [-1, -1, -1]), (SPLIT, [1, 2, 3])],
    ids=["unlinked", "linked", "split"],
)
def test_source_that_is_not_at_its_plain_path_raises_nothing(lab, script, values):
    outcome = virtual(lab, script)
    assert (outcome.stdout, outcome.alarms) == (f"{[values]}\n", [])
