"""Findings whose severity, explanation or advice must be right, and near misses that raise none."""

import re

import pytest
from lab import HDF5_VERSION, finding_text

ALARMS = "programs/trust/alarms.c"
RANKS = "programs/trust/ranks.c"


def alone(lab, scenario, **env):
    return lab.run([lab.compile(ALARMS), scenario], env=env)


def together(lab, scenario, **env):
    return lab.run(lab.mpi(2, [lab.compile(RANKS), scenario]), env=env, timeout=60)


@pytest.mark.parametrize(("silenced", "severity", "status"), [(None, "error", 1), (1, "note", 0)])
def test_failed_write_is_an_error_if_hdf5_prints_it(lab, silenced, severity, status):
    outcome = alone(lab, "write_without_a_buffer", SILENCED=silenced)
    assert (outcome.finding("call-failed")["severity"], outcome.status) == (severity, status)


def test_advice_on_huge_chunks_names_the_format_that_allows_them(lab):
    advice = alone(lab, "huge_chunks").text("invalid-shape")
    assert ("H5F_LIBVER_V200" in advice) == (HDF5_VERSION >= (2,))
    followed = alone(lab, "huge_chunks", LATEST=1)
    assert (followed.stdout == "created\n") == (HDF5_VERSION >= (2,))


def test_advice_on_the_cache_never_lowers_its_slots(lab):
    advice = alone(lab, "thrashes_a_cache_of_many_slots").text("chunk-cache-thrash")
    assert "H5Pset_chunk_cache(dapl, 8191, 4194304," in advice


@pytest.mark.parallel
def test_ranks_may_spell_out_defaults_but_not_differ(lab):
    assert together(lab, "defaults_spelled_out").alarms == []
    differing = together(lab, "defaults_spelled_out", NEVER_FILL=1)
    assert "H5Dcreate2 on /x" in differing.text("collective-mismatch")


@pytest.mark.parallel
def test_compact_dataset_is_not_advised_to_be_written_independently(lab):
    finding = together(lab, "compact_in_parts").finding("collective-fell-back")
    assert "independently" not in finding["help"]
    assert "data are lost" in finding_text(finding)


@pytest.mark.parallel
@pytest.mark.skipif(HDF5_VERSION < (1, 14, 1), reason="this HDF5 has no selection I/O causes")
def test_advised_buffer_keeps_a_multi_call_collective(lab):
    found = together(lab, "converting_multi").findings("collective-fell-back")
    assert [finding["object"] for finding in found] == ["/a", "/c"]
    (size,) = {re.findall(r"H5Pset_buffer to (\d+)", finding["help"])[0] for finding in found}
    assert size == "1600000"
    assert together(lab, "converting_multi", BUFFER=size).alarms == []


FILLED = """
import h5py, numpy as np
f = h5py.File("a.h5", "w")
def write(stored, fill, values):
    x = f.create_dataset(None, values.shape, stored, fillvalue=fill)
    x.id.write(h5py.h5s.ALL, h5py.h5s.ALL, values)
"""
PAIR = "[('id', '{0}'), ('t', '{0}')]"


@pytest.mark.needs("h5py")
@pytest.mark.parametrize(
    ("statement", "losses"),
    [
        ("write('f4', -99999999, np.full(9, -99999999))", 0),
        ("write('>f4', -99999999, np.full(9, -99999999, '>f8'))", 0),
        (
            f"write({PAIR.format('f4')}, np.array((0, 99999999), {PAIR.format('f4')}),"
            f" np.array([(1, 99999999)] * 9, {PAIR.format('f8')}))",
            0,
        ),
        ("write('f4', -99999999, np.array([-99999999, 1700000001, 1700000003]))", 2),
        ("write('i2', 32767, np.array([70000]))", 1),
    ],
    ids=["integers", "big-endian", "member", "beside-it", "clamped-to-it"],
)
def test_only_a_value_that_rounds_to_the_fill_value_is_no_loss(lab, statement, losses):
    found = lab.run(lab.script(FILLED + statement)).alarms
    assert [int(finding["notes"][0].split()[0]) for finding in found] == [losses] * bool(losses)


DAMAGED = """
import h5py
with h5py.File("a.h5", "w", libver={libver!r}) as f:
    for i in range(20):
        f[f"g/x{{i}}"] = [1]
data = open("a.h5", "rb").read()
head, _, tail = data.rpartition({mark!r})
data = data.replace({mark!r}, bytes(4)) if {everywhere} else head + bytes(4) + tail
open("a.h5", "wb").write(data)
h5py.File("a.h5")["g/x19"]
"""


@pytest.mark.needs("h5py")
@pytest.mark.parametrize(
    ("libver", "mark", "everywhere"),
    [
        ("earliest", b"SNOD", True),
        ("earliest", b"HEAP", False),
        ("latest", b"OHDR", False),
        ("latest", b"FHDB", True),
    ],
)
def test_name_in_a_damaged_group_is_not_called_missing(lab, libver, mark, everywhere):
    outcome = lab.run(lab.script(DAMAGED.format(libver=libver, mark=mark, everywhere=everywhere)))
    assert "is damaged" in outcome.text("file-damaged")
    assert outcome.findings("name-not-found") == []
