"""Data that HDF5 loses silently in a conversion: clamped or cut values and unmatched members."""

import json
import re

import pytest
from lab import PYTHON, TESTS

LOSSY = "lossy-conversion"
UNMATCHED = "compound-member-unmatched"
HEADER = "import h5py\nimport numpy as np\n"


def convert(lab, scenario):
    program = lab.compile("programs/losses/convert.c", "-Wall", "-Wextra", "-Werror")
    if scenario.endswith("at_once") and lab.native([program, scenario]).status == 64:
        pytest.skip("this HDF5 has no H5Pset_selection_io")
    return lab.like_native([program, scenario])


def in_file(lab, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return lab.like_native(lab.script(f"{HEADER}with h5py.File('a.h5', 'w') as f:\n{body}"))


def summary(outcome):
    """Each alarm's count and first value, by object."""
    assert {f["check"] for f in outcome.alarms} <= {LOSSY}
    return {f["object"]: (int(f["notes"][0].split()[0]), f["notes"][1]) for f in outcome.alarms}


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("direction", ["write", "read"])
@pytest.mark.parametrize("seed", range(4))
def test_losses_are_those_that_exact_arithmetic_finds(lab, seed, direction):
    script = TESTS / "programs/losses/numbers_property.py"
    outcome = lab.like_native([PYTHON, script, seed, direction])
    cases = json.loads(outcome.stdout)
    found = {
        (f["object"], re.search("clamps|changes|turns", f["message"])[0]): f for f in outcome.alarms
    }
    for name in [name for name, kind in found if kind == "turns"]:
        del found[name, "turns"]
        stored, size = bytes.fromhex(cases[name]["bytes"]), cases[name]["size"]
        values = {stored[i : i + size] for i in range(0, len(stored), size)}
        assert len(values - {bytes(size)}) <= 1, cases[name]
    expected = {
        (name, kind): loss for name, case in cases.items() for kind, loss in case["losses"].items()
    }
    assert len(expected) > 30
    assert [(key, cases[key[0]]["types"]) for key in found.keys() ^ expected.keys()] == []
    for key, loss in expected.items():
        count, first = found[key]["notes"][:2]
        context = (cases[key[0]]["types"], found[key])
        assert int(count.split()[0]) == len(loss["values"]), context
        before = float(re.search(r": (\S+) became", first)[1])
        candidates = loss["values"] if first.startswith("for example") else loss["values"][:1]
        assert before in [pytest.approx(value, rel=1e-6) for value in candidates], context
        if direction == "write":
            assert "index ({}, {})".format(*loss["index"]) in first, context


def test_write_multi_names_each_dataset_that_clamps(lab):
    assert summary(convert(lab, "write_multi")) == {
        "/a": (1, "the first is at index 1: 40000 became 32767"),
        "/c": (2, "the first is at index 0: -50000 became -32768"),
    }


@pytest.mark.parametrize("scenario", ["read_multi", "read_multi_records", "read_multi_at_once"])
def test_read_multi_names_each_dataset_that_clamps(lab, scenario):
    assert summary(convert(lab, scenario)) == {
        "/a": (1, "the first: 40000 became 32767"),
        "/c": (2, "the first: -50000 became -32768"),
    }


def test_members_clamped_in_one_selection_read_name_every_candidate(lab):
    outcome = convert(lab, "read_multi_records_at_once")
    assert summary(outcome) == {None: (3, "the first: 40000 became 32767")}
    assert "read from /a or /b or /c in convert.h5" in outcome.text(LOSSY)


def test_values_that_the_programs_callback_handles_are_not_lost(lab):
    outcome = convert(lab, "callback_handles_all")
    assert outcome.stdout == "99 1 99 99 1 99 after 4 calls"
    assert outcome.alarms == []


def test_only_values_that_the_programs_callback_leaves_are_counted(lab):
    loss = (1, "the first: -50000 became -32768")
    assert summary(convert(lab, "callback_handles_some")) == {"/written": loss, "/read": loss}


def test_programs_callback_does_not_hide_an_unmatched_member(lab):
    assert [f["check"] for f in convert(lab, "callback_and_other_loss").alarms] == [UNMATCHED]


def test_write_that_the_programs_callback_aborts_loses_nothing(lab):
    outcome = convert(lab, "callback_aborts")
    assert (outcome.stdout, outcome.findings(LOSSY)) == ("-1", [])


def test_transfer_list_is_as_it_was_after_a_watched_read(lab):
    outcome = convert(lab, "list_without_callback")
    assert outcome.stdout == "32767, no callback"
    assert outcome.finding(LOSSY)["severity"] == "warning"


def test_n_bit_integers_count_by_their_precision(lab):
    assert summary(convert(lab, "few_bits")) == {
        "/stored": (1, "the first is at index 1: 2048 became 2047"),
        "/memory": (1, "the first is at index 1: 300 became 127"),
    }


def test_long_double_that_overflows_a_float_is_found(lab):
    loss = (1, "the first is at index 1: 1e+300 became inf")
    assert summary(convert(lab, "long_doubles")) == {"/x": loss}


def test_selection_in_a_transfer_list_picks_the_values_that_are_judged(lab):
    loss = (1, "the first is at index (1, 2): 40000 became 32767")
    assert summary(convert(lab, "selection_in_list")) == {"/x": loss}


@pytest.mark.parametrize(
    ("scenario", "stored"), [("transformed", "40 "), ("type_changed_between_writes", "-1 ")]
)
def test_value_that_only_looks_too_large_raises_nothing(lab, scenario, stored):
    outcome = convert(lab, scenario)
    assert (outcome.stdout, outcome.alarms) == (stored, [])


def test_strings_of_every_padding_are_reported_exactly_when_text_is_lost(lab):
    outcome = convert(lab, "strings")
    rows = [line.split(":") for line in outcome.stdout.splitlines()]
    cut = {name for name, text, back in rows if text.rstrip() != back.rstrip()}
    assert (len(rows), len(cut)) == (46, 21)
    assert set(summary(outcome)) == cut
    assert summary(outcome)["/space-term-abcd"][1].endswith('"abcd" (4 bytes) became "abc" (3)')


@pytest.mark.needs("h5py")
def test_loss_inside_nested_members_and_arrays_names_the_member(lab):
    outcome = in_file(
        lab,
        "def kind(n, s): return np.dtype([('id', 'i4'), ('in', [('v', n, 3), ('s', s)], 2)])",
        "rows = np.zeros(5000, kind('>i8', 'S8'))",
        "rows['in']['v'][4000, 1, 2] = 300",
        "rows['in']['v'][4500, 0, 0] = -300",
        "rows['in']['s'][7, 1] = b'carbon'",
        "f.create_dataset('t', (5000,), kind('i1', 'S4'))[:] = rows",
    )
    assert sorted(f["notes"][1] for f in outcome.alarms) == [
        "the first is at index 4000, member in.v: 300 became 127",
        'the first is at index 7, member in.s: "carbon" (6 bytes) became "carb" (4)',
    ]


@pytest.mark.needs("h5py")
def test_measurements_of_any_size_raise_nothing(lab):
    outcome = in_file(
        lab,
        "noise = np.random.default_rng(1).normal(size=4000)",
        "for power in range(-43, 37):",
        "    f.create_dataset(f'e{power}', (4000,), 'f4')[:] = noise * 10.0**power",
        "    f.create_dataset(f'one{power}', (1,), 'f4')[:] = noise[power:][:1] * 10.0**power",
        "f.create_dataset('constants', (3,), 'f4')[:] = np.array([1.496e11, 6.022e23, 3e8])",
        "f.create_dataset('special', (3,), 'f2')[:] = np.array([np.nan, np.inf, -np.inf])",
        "f.create_dataset('half', (4000,), 'f2')[:] = (noise * 9000).astype('f4')",
        "f.create_dataset('fractions', (2,), 'u1')[:] = np.array([-0.9, 255.9])",
        "f.create_dataset('complex', (1,), 'c8')[:] = np.array([0.1 + 1e30j])",
    )
    assert outcome.alarms == []


@pytest.mark.needs("h5py")
def test_change_of_sign_and_byte_order_gives_the_value_that_was_stored(lab):
    outcome = in_file(
        lab, "f.create_dataset('x', (1,), '>u2')[:] = np.array([-2], '<i2')", "print(f['x'][0])"
    )
    loss = (1, f"the first is at index 0: -2 became {outcome.stdout.strip()}")
    assert summary(outcome) == {"/x": loss}


@pytest.mark.needs("h5py")
def test_memory_types_of_one_size_that_take_turns_are_each_judged_as_themselves(lab):
    outcome = in_file(
        lab,
        "x = f.create_dataset('x', (1,), 'i4')",
        "for kind in ['<i8', '<u8', '<f8', '>i8', '>f8', '<i4', '<u4', '<f4'] * 3:",
        "    x[:] = np.array([1000], kind)",
        "x[:] = np.array([2**31], '<u4')",
    )
    assert summary(outcome) == {"/x": (1, "the first is at index 0: 2147483648 became 2147483647")}


@pytest.mark.needs("h5py")
def test_memory_type_that_changes_behind_its_id_is_judged_as_it_now_is(lab):
    outcome = in_file(
        lab,
        "x, kind = f.create_dataset('x', (1,), '<i4').id, h5py.h5t.STD_I32LE.copy()",
        "x.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([-1], '<i4'), kind)",
        "kind.set_sign(h5py.h5t.SGN_NONE)",
        "x.write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([2**31], '<u4'), kind)",
    )
    assert summary(outcome) == {"/x": (1, "the first is at index 0: 2147483648 became 2147483647")}


@pytest.mark.needs("h5py")
def test_nan_stored_as_an_integer_is_lost(lab):
    outcome = in_file(lab, "f.create_dataset('x', (2,), 'i4')[:] = np.array([1, np.nan])")
    loss = (1, "the first is at index 1: nan became an arbitrary integer")
    assert summary(outcome) == {"/x": loss}


@pytest.mark.needs("h5py")
def test_attribute_string_that_is_cut_is_named_with_its_owner(lab):
    outcome = in_file(
        lab,
        "f.create_group('g').attrs['unit'] = np.bytes_('m')",
        "f['g'].attrs.get_id('unit').write(np.array(b'km'))",
    )
    assert "cuts strings written to attribute unit of /g" in outcome.text(LOSSY)


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("holder", ["dataset", "attribute"])
@pytest.mark.parametrize(("call", "fate"), [("read", "as it was"), ("write", "drops")])
def test_unmatched_nested_member_is_named_and_a_subset_is_not(lab, holder, call, fate):
    target = {
        "dataset": f"f['t'].id.{call}(h5py.h5s.ALL, h5py.h5s.ALL, rows)",
        "attribute": f"f.attrs.get_id('t').{call}(rows)",
    }
    outcome = in_file(
        lab,
        "f['t'] = f.attrs['t'] = np.ones(2, [('id', 'i4'), ('p', [('x', 'f8'), ('mass', 'f8')])])",
        "x, mass = ('x', 'f8'), ('Mass', 'f8')",
        "for kind in [('id', 'i4')], [('p', [x])], [('p', [x, mass])]:",
        "    rows = np.zeros(2, kind)",
        f"    {target[holder]}",
    )
    assert [(f["check"], f["count"]) for f in outcome.alarms] == [(UNMATCHED, 1)]
    for fact in ["member p.Mass", fate, "did you mean mass (which differs only in case)"]:
        assert fact in outcome.text(UNMATCHED)
