"""file-damaged: the elements, the offset and the zeros are those that the test has spoilt."""

import json

import pytest
from lab import finding_text

pytestmark = pytest.mark.needs("h5py")

PRELUDE = """\
import json, re, h5py, numpy as np

VALUES = np.random.default_rng(1).random((95, 100))
spoilt = {}


def spoil(source, name, offset, new, /, **facts):
    data = bytearray(open(source, "rb").read())
    data[offset : offset + len(new)] = new
    open(name, "wb").write(data)
    spoilt[name] = facts


def fails(action):
    try:
        action()
    except (OSError, KeyError, RuntimeError, ValueError):
        return
    raise SystemExit("it did not fail")


def make(name, how={}, **filters):
    with h5py.File(name, "w", **how) as f:
        x = f.create_dataset("x", data=VALUES, chunks=(10, 50), **filters)
        return [x.id.get_chunk_info(i) for i in range(20)]

"""


def run(lab, text, **how):
    outcome = lab.run(lab.script(PRELUDE + text + "print(json.dumps(spoilt))"), **how)
    assert outcome.status == 0, outcome.stderr
    return json.loads(outcome.stdout), outcome


def test_chunk_is_placed_and_its_zeros_are_counted(lab):
    spoilt, outcome = run(
        lab,
        """
for name, how, filters, index, new, mode in [
    ("gzip", {}, {"compression": "gzip"}, 9, bytes(100), "r"),
    ("checksum", {"libver": "latest"}, {"fletcher32": True}, 0, b"noise", "r"),
    ("edge", {}, {"compression": "gzip", "shuffle": True}, 19, bytes(64), "r+"),
    ("userblock", {"userblock_size": 1024}, {"fletcher32": True}, 4, bytes(64), "r"),
]:
    chunk = make(name, how, **filters)[index]
    spoil(name, name, chunk.byte_offset + 100, new, low=chunk.chunk_offset,
          offset=chunk.byte_offset, size=chunk.size, zeros=new.count(0))
    fails(lambda: h5py.File(name, mode)["x"][:])
""",
    )
    found = {f["file"]: f for f in outcome.findings("file-damaged")}
    assert found.keys() == spoilt.keys()
    for name, facts in spoilt.items():
        row, column = facts["low"]
        elements = f"({row}, {column}) to ({min(row + 9, 94)}, {column + 49})"
        assert elements in found[name]["message"]
        assert f"the {facts['size']} bytes at offset {facts['offset']}" in found[name]["notes"][0]
        zeros = f"{facts['zeros']} zero bytes from offset {facts['offset'] + 100}"
        assert (zeros if facts["zeros"] else "are not zeros") in finding_text(found[name])


def test_each_damaged_chunk_is_one_finding_however_often_it_is_tried(lab):
    _, outcome = run(
        lab,
        """
chunks = make("a", compression="gzip")
spoil("a", "a", chunks[2].byte_offset, bytes(chunks[2].size + chunks[3].size))
x = h5py.File("a")["x"]
for _ in range(300):
    for column in 0, 50:
        fails(lambda: x[13, column])
    x[20]
""",
    )
    found = outcome.findings("file-damaged")
    assert [(f["message"].split("elements ")[1], f["count"], f["severity"]) for f in found] == [
        ("(10, 0) to (19, 49) is damaged", 300, "note"),
        ("(10, 50) to (19, 99) is damaged", 300, "note"),
    ]
    assert all("they are all zeros" in finding_text(f) for f in found)


def test_metadata_is_placed(lab):
    spoilt, outcome = run(
        lab,
        """
for libver in "earliest", "latest":
    with h5py.File(libver, "w", libver=libver) as f:
        f.create_dataset("g/x", data=VALUES, chunks=(1, 100), compression="gzip")
        f["g/s"] = ["a", "b"]
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        f.create_dataset("g/wide", data=VALUES[0], dcpl=compact)
        header = h5py.h5o.get_info(f["g/wide"].id).addr
    data = open(libver, "rb").read()
    marks = {m[0].decode(): m.start() for m in re.finditer(b"TREE|SNOD|HEAP|GCOL|FAHD|FADB", data)}
    damage = {mark: (at, 0, bytes(16)) for mark, at in marks.items()}
    damage |= {"header": (header, 0, bytes(16)), "superblock": (0, 12, bytes(16))}
    if libver == "latest":
        damage["tail"] = (header, 600, b"noise")
    for mark, (at, within, new) in damage.items():
        name = f"{libver}-{mark}"
        spoil(libver, name, at + within, new, offset=at, begins=not within)
        fails(lambda: [h5py.File(name)["g/" + each][:] for each in ("x", "s", "wide")])
""",
    )
    found = {f["file"]: f for f in outcome.findings("file-damaged")}
    assert found.keys() == spoilt.keys()
    assert len(found) == 12
    for name, facts in spoilt.items():
        assert f"at offset {facts['offset']} is damaged" in found[name]["message"]
        assert ("begin with zeros" in finding_text(found[name])) == facts["begins"], name
    assert "the damage is in the group /g," in finding_text(found["earliest-SNOD"])
    assert "variable-length" in found["latest-GCOL"]["message"]
    assert "an object header" in found["latest-tail"]["message"]


def test_offset_in_another_file_is_not_given_as_this_one_s(lab):
    _, outcome = run(
        lab,
        """
chunk = make("source", compression="gzip")[3]
spoil("source", "source", chunk.byte_offset, bytes(50))
layout = h5py.VirtualLayout((95, 100), "f8")
layout[:] = h5py.VirtualSource("source", "x", (95, 100))
with h5py.File("virtual", "w") as f:
    f.create_virtual_dataset("x", layout)
fails(lambda: h5py.File("virtual")["x"][:])
""",
    )
    finding = outcome.finding("file-damaged")
    assert "a chunk of one of its sources is damaged" in finding["message"]
    assert "offset" not in finding_text(finding)


def test_reads_of_whole_files_and_pages_are_not_taken_for_the_damage(lab):
    _, outcome = run(
        lab,
        """
make("a", {"fs_strategy": "page", "libver": "latest"}, compression="gzip")
offset = open("a", "rb").read().index(b"FAHD")
spoil("a", "a", offset, bytes(8))
fails(lambda: h5py.File("a", driver="core")["x"][:])
fails(lambda: h5py.File("a", page_buf_size=1 << 20)["x"][:])
""",
    )
    causes = [f["message"].split(": ")[1] for f in outcome.findings("file-damaged")]
    assert causes == ["a chunk index is damaged"] * 2


@pytest.mark.needs("h5py", "mpi4py")
def test_ranks_place_a_chunk_that_they_read_independently(lab):
    text = """
from mpi4py import MPI
if MPI.COMM_WORLD.rank == 0:
    chunk = make("a", compression="gzip")[3]
    spoil("a", "a", chunk.byte_offset, bytes(50))
    print(chunk.byte_offset)
MPI.COMM_WORLD.Barrier()
with h5py.File("a", driver="mpio", comm=MPI.COMM_WORLD) as f:
    fails(lambda: f["x"][:])
"""
    outcome = lab.run(lab.mpi(2, lab.script(PRELUDE + text)))
    assert f"the chunk at offset {int(outcome.stdout)} is damaged" in outcome.text("file-damaged")
    assert "they begin with zeros" in outcome.text("file-damaged")


def test_read_of_one_chunk_is_placed_without_interception(lab):
    spoilt, outcome = run(
        lab,
        """
chunk = make("a", compression="gzip")[3]
spoil("a", "a", chunk.byte_offset, bytes(50), offset=chunk.byte_offset)
fails(lambda: h5py.File("a")["x"][12, 60])
""",
        options="intercept=0",
    )
    assert "(10, 50) to (19, 99)" in outcome.text("file-damaged")
    assert f"bytes at offset {spoilt['a']['offset']}" in outcome.text("file-damaged")


def test_missing_filter_and_stale_reference_are_no_damage(lab):
    _, outcome = run(
        lab,
        """
with h5py.File("a", "w") as f:
    x = f.create_dataset("x", (4,), "u1", compression=31999, allow_unknown_filter=True)
    x.id.write_direct_chunk((0,), b"abcd")
    reference = f.create_group("g").ref
with h5py.File("b", "w") as f:
    f["x"] = VALUES
fails(lambda: h5py.File("a")["x"][:])
fails(lambda: h5py.File("b")[reference])
""",
    )
    assert outcome.findings("filter-unavailable")
    assert outcome.findings("file-damaged") == []
