"""Values that all collapse, losses in enumerations and sequences, and NaN or infinity."""

import re

import pytest

LOSSY = "lossy-conversion"
NON_FINITE = "non-finite-value"
HEADER = "import h5py\nimport numpy as np\n"


def firsts(outcome, check):
    """What each finding says of its first value, by object."""
    return {
        f["object"]: next(n for n in f["notes"] if n.startswith("the first")).split("is at ")[1]
        for f in outcome.findings(check)
    }


COLLAPSES = """
with h5py.File('a.h5', 'w') as f:
    f.create_dataset('underflow', data=np.array([0, 1e-50, -1e-60]), dtype='f4')
    f.create_dataset('subnormal', data=np.array([1e-44, 1e-50]), dtype='f4')
    f.create_dataset('constant', data=np.array([0.1] * 3), dtype='f4')
    f.create_dataset('noise', data=np.array([0.1, 0.1 + 1e-13]), dtype='f4')
    f.create_dataset('rounded', data=np.array([0.4, 1.2, 1.4]), dtype='i4')
    f.create_dataset('swapped', data=np.array([0, 0.5], '>f4'), dtype='i2')
    f.create_dataset('rows', (2,), [('a', 'i4'), ('b', 'i4')])[:] = np.array(
        [(1, 0), (2, 0.5)], [('a', 'f8'), ('b', 'f8')])
    f.create_dataset('stepwise', (3,), 'f4')
    for i in range(3):
        f['stepwise'][i:i + 1] = np.array([1.7e9 + 0.25 + i])
    for name in 'after', 'before', 'chunk', 'reopened', 'renamed':
        d = f.create_dataset(name, (2,), 'i4', chunks=(1,))
        if name == 'before':
            d[1:] = np.array([5], 'i4')
        d[:1] = np.array([0.5])
    f['after'][1:] = np.array([5], 'i4')
    f['chunk'].id.write_direct_chunk((1,), b'1234')
    f.move('renamed', 'moved')
    d[1:] = np.array([5.0])
    f.create_group('g').attrs.create('step', 0, dtype='i4')
    h5py.h5a.open(f['g'].id, b'step').write(np.array(0.125))
with h5py.File('a.h5', 'a') as f:
    f['reopened'][1:] = np.array([5.0])
"""


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("options", ["internals=1", "internals=0"])
def test_collapse_is_of_all_values_that_a_dataset_gets(lab, options):
    outcome = lab.run(lab.script(HEADER + COLLAPSES), options=options)
    assert firsts(outcome, LOSSY) == {
        "/underflow": "index 1: 1e-50 became 0",
        "/swapped": "index 1: 0.5 became 0",
        "/rows": "index 1, member b: 0.5 became 0",
        "/stepwise": "index 1: 1700000001.25 became 1700000000",
        "/g": "index 0: 0.125 became 0",
    }
    assert {f["severity"] for f in outcome.alarms} == {"warning"}


@pytest.mark.needs("h5py")
def test_part_of_a_dataset_from_an_earlier_run_is_no_collapse(lab):
    lab.native(lab.script(f"{HEADER}h5py.File('a.h5', 'w')['x'] = [1, 2]"))
    outcome = lab.run(lab.script(f"{HEADER}h5py.File('a.h5', 'a')['x'][:1] = np.array([0.5])"))
    assert (outcome.status, outcome.alarms) == (0, [])


@pytest.mark.parallel
def test_values_of_another_rank_withdraw_a_collapse(lab):
    outcome = lab.run(lab.mpi(2, [lab.compile("programs/losses/rank_parts.c")]), timeout=60)
    assert {f["object"] for f in outcome.alarms} == {"/tiny", "/times"}
    assert "written to /tails" not in outcome.stderr


@pytest.mark.parametrize("options", ["enable=all", "enable=non-*:internals=0"])
def test_enumerations_sequences_and_multi_calls(lab, options):
    outcome = lab.run([lab.compile("programs/losses/values.c")], options=options)
    assert firsts(outcome, LOSSY) == {
        "/clamped": "index 2: 40000 became 32767",
        "/zeroed": "index 2: 0.5 became 0",
        "/unnamed": "index 1: 7 became -1",
        "/as_number": "index 1: 1000 became 127",
        "/halves": "index 1: 0.5 became 0",
        "/selected": "index 1: 0.5 became 0",
    }
    assert firsts(outcome, NON_FINITE) == {
        "/nan": "index 2: NaN",
        "/infinite": "index 1: -infinity",
    }


@pytest.mark.parametrize(
    ("options", "checks"),
    [(None, {LOSSY}), (f"disable=all:enable={NON_FINITE}", {NON_FINITE})],
)
def test_opt_in_check_runs_only_when_enabled(lab, options, checks):
    outcome = lab.run([lab.compile("programs/losses/values.c")], options=options)
    assert {f["check"] for f in outcome.alarms} == checks


NOT_FINITE = """
with h5py.File('a.h5', 'w') as f:
    f.create_dataset('grid', (3, 2), 'f8')[1:] = [[0, 1], [np.inf, np.nan]]
    f['half'] = np.array([1, np.nan], 'f2')
    f['rows'] = np.array([(1, [0, 0]), (2, [0, np.nan])], [('n', 'i4'), ('v', '>f4', 2)])
    f.create_dataset('filled', data=[np.nan, np.inf], dtype='f4', fillvalue=np.nan)
    f.create_group('g').attrs['limits'] = [0, np.inf]
    f['grid'][:]
"""


@pytest.mark.needs("h5py")
def test_first_value_that_is_neither_finite_nor_the_fill_value_is_named(lab):
    outcome = lab.run(lab.script(HEADER + NOT_FINITE), options=f"enable={NON_FINITE}")
    assert firsts(outcome, NON_FINITE) == {
        "/grid": "index (2, 0): infinity",
        "/half": "index 1: NaN",
        "/rows": "index 1, member v: NaN",
        "/filled": "index 1: infinity",
        "/g": "index 1: infinity",
    }


SELECTIONS = """
values = np.zeros(40000, [('n', '<i8'), ('s', 'S6')])
values['n'][::7], values['s'][20001::7] = 300 + np.arange(5715), b'carbon'
picks = {
    'singles': [(1, 3, 13000, 1)],
    'rows': [(1, 20, 1900, 6)],
    'mixed': [(1, 2, 2, 1), (8, 1, 1, 5), (100, 1, 1, 9000), (20000, 2, 9000, 1)],
}
with h5py.File('a.h5', 'w') as f:
    for name, slabs in picks.items():
        space, chosen = h5py.h5s.create_simple(values.shape), []
        space.select_none()
        for start, stride, count, block in slabs:
            space.select_hyperslab((start,), (count,), (stride,), (block,), h5py.h5s.SELECT_OR)
            chosen += [start + i * stride + j for i in range(count) for j in range(block)]
        rows = f.create_dataset(name, (len(chosen),), [('n', 'i1'), ('s', 'S4')])
        rows.id.write(space, h5py.h5s.ALL, values)
        numbers = f.create_dataset(name + '-n', (len(chosen),), 'i1')
        numbers.id.write(space, h5py.h5s.ALL, values['n'].copy())
        for path, member in (name, 'n'), (name, 's'), (name + '-n', 'n'):
            lost = np.flatnonzero(values[member][chosen] != values[member][1])
            print(f'/{path} {len(lost)} {lost[0]}')
"""


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("options", ["internals=1", "internals=0"])
def test_losses_in_long_selections_are_counted_and_placed(lab, options):
    outcome = lab.run(lab.script(HEADER + SELECTIONS), options=options)
    found = [
        f"{f['object']} {f['notes'][0].split()[0]} {re.search(r'index ([0-9]+)', f['notes'][1])[1]}"
        for f in outcome.alarms
    ]
    assert (len(found), sorted(found)) == (9, sorted(outcome.stdout.splitlines()))
    assert sum('"carbon" (6 bytes) became "carb"' in f["notes"][1] for f in outcome.alarms) == 3


REPEATS = """
with h5py.File('a.h5', 'w') as f:
    narrow = [f.create_dataset(f'x{i}', (2,), 'i1') for i in range(40)]
    f['wide'] = np.array([1, 1000])
    f.attrs.create('old', 0, dtype='i1')
    attribute = f.attrs.get_id('old')
    for turn, value in enumerate([300, 1, 400, 500, 600]):
        for x in narrow:
            x.id.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([value, 0]))
        f['wide'].id.read(h5py.h5s.ALL, h5py.h5s.ALL, np.zeros(2, 'i1'))
        if turn == 4:
            h5py.h5a.rename(f.id, b'old', b'new')
        attribute.write(np.array(value))
"""


@pytest.mark.needs("h5py")
def test_repeated_loss_is_counted_once_for_each_call_that_loses(lab):
    outcome = lab.run(lab.script(HEADER + REPEATS))
    counts = {
        re.search(r"(?:to|from) (?:attribute )?(\S+)", f["message"])[1]: f["count"]
        for f in outcome.alarms
    }
    assert counts == {f"/x{i}": 4 for i in range(40)} | {"/wide": 5, "old": 3, "new": 1}


@pytest.mark.needs("h5py")
def test_repeated_loss_that_is_printed_again_has_its_own_values(lab):
    outcome = lab.selected(lab.script(HEADER + REPEATS), options="max_repeats=0")
    assert outcome.stderr.count("400 became 127") == 41
