"""`h5san inspect` says why a file does not open, what in it is damaged, and what is readable."""

import json
import os
import pty
import select
import shutil
import signal
import time
import xml.etree.ElementTree as ET

import pytest
from lab import H5SAN, HDF5, PYTHON, SANITIZE, finding_text

pytestmark = [
    pytest.mark.needs("h5py"),
    pytest.mark.skipif(bool(SANITIZE), reason="the files are made and found through Python"),
]
PRELUDE = """
import h5py, json, os, numpy as np
def zero(path, offset, size):
    with open(path, "r+b") as raw:
        raw.seek(offset)
        raw.write(bytes(size))
def filtered(f, name, chunks):
    d = f.create_dataset(name, (10 * len(chunks),), "u1", chunks=(10,), compression=300,
                         allow_unknown_filter=True)
    for i, first in enumerate(chunks):
        d.id.write_direct_chunk((10 * i,), first.encode() * 10)
"""


def make(lab, script):
    outcome = lab.native(lab.script(PRELUDE + script))
    assert outcome.status == 0, outcome.stderr
    return json.loads(outcome.stdout or "null")


def inspect(lab, *arguments, env=None):
    outcome = lab.h5san("inspect", "--format", "json", *arguments, env=env)
    assert outcome.status in (0, 1), outcome.stderr
    outcome.report = json.loads(outcome.stdout)
    return outcome


def named(outcome):
    return sorted((f["object"] or f["file"], f["check"], f["severity"]) for f in outcome.findings())


def text_about(outcome, name):
    return "\n".join(
        finding_text(f) for f in outcome.findings() if name in (f["object"], f["file"])
    )


def losses(outcome):
    return {loss["object"]: (loss["lost"], loss["where"]) for loss in outcome.report["losses"]}


@pytest.fixture
def fatal_filter(lab):
    (lab.folder / "plugins").mkdir()
    built = lab.compile("programs/cli/fatal_filter.c", "-shared", "-fPIC")
    shutil.copy(built, lab.folder / "plugins/libfatal.so")
    return {"HDF5_PLUGIN_PATH": lab.folder / "plugins"}


def test_sound_file_with_cycles_and_deep_groups_is_read_once_and_left_alone(lab):
    make(
        lab,
        """
with h5py.File("a.h5", "w") as f:
    f["g/x"] = np.arange(1000, dtype="i8")
    f["g/again"], f["g/up"], f["g/self"] = f["g/x"], f["/"], f["g"]
    f["soft"], f["outer"] = h5py.SoftLink("/"), h5py.ExternalLink("a.h5", "/")
    f["type"] = np.dtype("i4")
    f.attrs["text"], f.attrs["none"] = "words", h5py.Empty("f4")
    f.create_dataset("sparse", (10**12,), "i8", chunks=(100,))[10**11] = 1
    f.create_dataset("half", (4,), "i8", chunks=(2,), fill_time="never")[:2] = 1
    f["empty"], f["null"] = np.zeros((0, 3)), h5py.Empty("f4")
    group = f
    for _ in range(3000):
        group = group.create_group("d")
""",
    )
    before = (lab.folder / "a.h5").read_bytes()
    (lab.folder / "scratch").mkdir()
    outcome = inspect(lab, "a.h5", env={"TMPDIR": lab.folder / "scratch"})
    assert (outcome.status, outcome.findings(), outcome.stderr) == (0, [], "")
    assert outcome.report["verdict"] == "no problems found in 1 file"
    counts = {"groups": 3002, "datasets": 5, "attributes": 2, "bytes": 8832}
    assert outcome.report["inspected"] == [
        {"file": "a.h5", "opened": True, "complete": True} | counts
    ]
    assert (lab.folder / "a.h5").read_bytes() == before
    assert list((lab.folder / "scratch").iterdir()) == []


def test_says_why_each_file_does_not_open(lab):
    make(lab, 'h5py.File("cut.h5", "w")["x"] = np.arange(10000)')
    os.truncate(lab.folder / "cut.h5", 5000)
    (lab.folder / "folder").mkdir()
    (lab.folder / "empty.h5").touch()
    (lab.folder / "-odd \033[2J%s\n.h5").write_text("<html>")
    os.mkfifo(lab.folder / "pipe")
    reasons = {
        "cut.h5": "truncated",
        "folder": "it is a folder",
        "empty.h5": "empty",
        "-odd \033[2J%s\n.h5": "not HDF5",
        "pipe": "it is a pipe",
        "absent.h5": "no such file",
    }
    outcome = inspect(lab, "--", *reasons)
    assert outcome.status == 1
    assert named(outcome) == [(name, "file-open-failed", "error") for name in sorted(reasons)]
    for name, reason in reasons.items():
        assert reason in text_about(outcome, name)
    text = lab.h5san("inspect", "--", *reasons).stdout
    assert "\033" not in text
    assert text.count("error[file-open-failed]") == text.count(": does not open") == 6


def test_reports_links_sources_filters_and_unwritten_datasets_in_every_format(lab):
    make(
        lab,
        """
h5py.File("here.h5", "w")["x"] = np.arange(4)
with h5py.File("a.h5", "w") as f:
    f["soft"], f["loop"] = h5py.SoftLink("/nowhere"), h5py.SoftLink("/loop")
    f["outer"] = h5py.ExternalLink("gone.h5", "/x")
    layout = h5py.VirtualLayout((8,), "i8")
    layout[:4] = h5py.VirtualSource("here.h5", "x", (4,))
    layout[4:] = h5py.VirtualSource("gone.h5", "x", (4,))
    f.create_virtual_dataset("virtual", layout)
    filtered(f, "packed", "aaa")
    f.create_dataset("blank", (5, 6), "f4")
    f.create_dataset("dimension", (5,), "f4").make_scale()
""",
    )
    outcome = inspect(lab, "a.h5")
    assert outcome.status == 1
    assert named(outcome) == [
        ("/blank", "unwritten-read", "advice"),
        ("/loop", "name-not-found", "warning"),
        ("/outer", "name-not-found", "warning"),
        ("/packed", "filter-unavailable", "warning"),
        ("/soft", "name-not-found", "warning"),
        ("/virtual", "virtual-source-missing", "warning"),
    ]
    assert "elements 4..7 are fill values: gone.h5" in text_about(outcome, "/virtual")
    assert "filter 300" in text_about(outcome, "/packed")
    assert [f["location"] for f in outcome.findings()] == [None] * 6
    outputs = {
        name: lab.h5san("inspect", "a.h5", "--with=h5dump", "--fail-on=error", "--format", name)
        for name in ("text", "html", "sarif", "junit", "csv", "suppressions")
    }
    assert {(one.status, one.stderr) for one in outputs.values()} == {(0, "")}
    assert all("/packed" in one.stdout for one in outputs.values())
    assert json.loads(outputs["sarif"].stdout)["runs"][0]["results"]
    assert ET.fromstring(outputs["junit"].stdout)[0].get("errors") == "0"
    (lab.folder / "known").write_text(outputs["suppressions"].stdout)
    assert inspect(lab, "a.h5", "--with=h5dump", "--suppressions=known").findings() == []


def test_advises_on_chunks_and_dead_space_but_not_on_their_twins(lab):
    make(
        lab,
        """
with h5py.File("chunks.h5", "w") as f:
    f.create_dataset("tiny", data=np.arange(6000.0), chunks=(1,))
    f.create_dataset("roomy", data=np.ones(10), chunks=(1 << 20,), maxshape=(None,))
    f.create_dataset("fit", data=np.ones(1 << 20), chunks=(1 << 15,))
for name, megabytes in ("dead.h5", 5), ("little.h5", 3):
    with h5py.File(name, "w") as f:
        f["old"], f["new"] = np.ones(megabytes << 17), np.ones(2 << 17)
        del f["old"]
with h5py.File("heap.h5", "w", userblock_size=8 << 20) as f:
    f["rows"] = np.array([(1, "x" * 5000)] * 1000, [("n", "i4"), ("s", h5py.string_dtype())])
    f.attrs["long"] = "x" * (5 << 20)
""",
    )
    outcome = inspect(lab, "chunks.h5", "dead.h5", "little.h5", "heap.h5")
    assert outcome.status == 0
    assert named(outcome) == [
        ("/roomy", "chunk-shape", "advice"),
        ("/tiny", "chunk-shape", "advice"),
        ("dead.h5", "wasted-space", "advice"),
    ]
    assert "5 MiB of the 7 MiB" in outcome.text("wasted-space")
    assert "h5repack dead.h5" in outcome.text("wasted-space")


def test_goes_on_past_damage_and_says_what_is_readable(lab):
    make(
        lab,
        """
with h5py.File("a.h5", "w") as f:
    f["header"], f["sound"] = np.arange(5), np.arange(5)
    d = f.create_dataset("rows", data=np.ones((100, 20)), chunks=(2, 10), fletcher32=True)
    spots = [d.id.get_chunk_info(i).byte_offset for i in range(20, 60)]
    d = f.create_dataset("sparse", (10**12,), "f8", chunks=(10,), compression="gzip")
    d[0] = d[10**11] = 1
    spots += [d.id.get_chunk_info(1).byte_offset, h5py.h5o.get_info(f["header"].id).addr]
for spot in spots:
    zero("a.h5", spot, 12)
with h5py.File("b.h5", "w", libver="latest") as f:
    d = f.create_dataset("wide", (40, 10**12), "f8", chunks=(2, 4), maxshape=(40, None),
                         compression="gzip")
    d[6, 201] = 1
with open("b.h5", "rb") as raw:
    zero("b.h5", raw.read().rindex(b"\\x78\\x5e"), 12)
""",
    )
    outcome = inspect(lab, "a.h5", "b.h5")
    assert outcome.status == 1
    assert set(named(outcome)) == {
        (name, "file-damaged", "error") for name in ("/header", "/rows", "/sparse", "/wide")
    }
    assert losses(outcome) == {
        "/rows": (800, "(20, 0)..(59, 19)"),
        "/sparse": (10, "100000000000..100000000009"),
        "/wide": (8, "(6, 200)..(7, 203)"),
    }
    assert outcome.report["inspected"][0]["datasets"] == 1
    assert "1200 of 2000 elements are readable" in lab.h5san("inspect", "a.h5").stdout


def test_crash_and_stall_are_findings_and_the_walk_goes_on(lab, fatal_filter):
    make(
        lab,
        """
os.mkfifo("pipe")
with h5py.File("a.h5", "w") as f:
    f["a"] = h5py.SoftLink("/nowhere")
    filtered(f, "b", "acaasa")
    filtered(f, "c", "cccccc")
    f["d"] = h5py.ExternalLink("pipe", "/")
    f["e"] = np.arange(5)
with h5py.File("hopeless.h5", "w") as f:
    for i in range(20):
        filtered(f, str(i), "c")
""",
    )
    outcome = inspect(lab, "a.h5", "hopeless.h5", "--hang-timeout=1", env=fatal_filter)
    assert outcome.status == 1
    assert "crashed with SIGSEGV while reading elements 10..19 of /b" in text_about(outcome, "/b")
    assert "while reading elements 40..49 of /b" in text_about(outcome, "/b")
    assert "stood still for 1 s while opening /d in a.h5" in text_about(outcome, "/d")
    assert outcome.finding("name-not-found")["count"] == 1
    assert losses(outcome)["/b"] == (20, "10..19, 40..49")
    assert losses(outcome)["/c"] == (30, "0..29")
    first, second = outcome.report["inspected"]
    assert (first["complete"], first["datasets"], first["bytes"]) == (True, 1, 80)
    assert not second["complete"]


def test_shows_progress_on_a_terminal_and_cleans_up_when_interrupted(lab, fatal_filter):
    make(lab, 'filtered(h5py.File("a.h5", "w"), "x", "as")')
    (lab.folder / "scratch").mkdir()
    terminal, inside = pty.openpty()
    command = ["sh", "-c", f"exec {H5SAN} inspect a.h5 --hang-timeout=60 2>{os.ttyname(inside)}"]
    process = lab.start(command, fatal_filter | {"TMPDIR": lab.folder / "scratch"})
    shown, deadline = b"", time.monotonic() + 60
    while b"file 1 of 1, a.h5: 1 objects, 10 B" not in shown and time.monotonic() < deadline:
        time.sleep(0.1)
        shown += os.read(terminal, 4096) if select.select([terminal], [], [], 0)[0] else b""
    process.terminate()
    assert lab.finish(process).status == -signal.SIGTERM
    assert b"file 1 of 1, a.h5: 1 objects, 10 B" in shown
    assert list((lab.folder / "scratch").iterdir()) == []
    os.close(terminal)
    os.close(inside)


def test_reads_a_dataset_larger_than_the_memory_that_it_may_use(lab):
    make(lab, 'h5py.File("a.h5", "w").create_dataset("x", (1 << 27,), "f8")[-1] = 1')
    command = f"ulimit -d 262144; exec {H5SAN} inspect a.h5 --with h5dump"
    outcome = lab.native(["sh", "-c", command])
    assert outcome.status == 0, outcome.stdout + outcome.stderr
    assert "1 dataset, 0 attributes and 1 GiB of data" in outcome.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "no file to inspect"),
        ([""], "cannot be empty"),
        (["a.h5", "--format", "xml"], "unknown format 'xml'"),
        (["a.h5", "--with", "true"], "found no shared HDF5 through true"),
    ],
)
def test_wrong_usage_exits_2(lab, arguments, complaint):
    outcome = lab.h5san("inspect", *arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert complaint in outcome.stderr


@pytest.mark.needs("tables")
def test_finds_no_error_in_the_sample_files_of_pytables_and_h5py(lab):
    packages = next(HDF5.glob("lib/python3.*/site-packages"))
    files = [
        path
        for package in ("tables", "h5py")
        for path in sorted((packages / package).rglob("*"))
        if path.suffix in (".h5", ".mat")
    ]
    assert len(files) > 40
    outcome = inspect(lab, "--with", PYTHON, "--fail-on=error", *files)
    assert [f["message"] for f in outcome.findings() if f["severity"] == "error"] == []
    assert outcome.status == 0
    assert all(file["opened"] and file["complete"] for file in outcome.report["inspected"])


def test_places_a_zeroed_block_in_100_seeded_trials(lab):
    """Plain h5py, chunk by chunk, says which trials HDF5 can detect and what is lost in them."""
    trials = make(
        lab,
        """
random, trials = np.random.default_rng(5), {}
while len(trials) < 100:
    name, ndims = f"{len(trials)}.h5", random.integers(1, 4)
    chunks = tuple(random.integers(4, 9, ndims) * (8 if ndims == 1 else 1))
    shape = tuple(side * random.integers(2, 4) - random.integers(3) for side in chunks)
    how = random.choice([{"compression": "gzip"}, {"fletcher32": True},
                         {"compression": "gzip", "shuffle": True, "fletcher32": True}])
    with h5py.File(name, "w", libver=random.choice(["earliest", "latest"]).item()) as f:
        d = f.create_dataset("g/x", data=random.random(shape), chunks=chunks, **how)
        stored = [d.id.get_chunk_info(i) for i in range(d.id.get_num_chunks())]
    hit = stored[random.integers(len(stored))]
    start = int(random.integers(hit.size - 8))
    zero(name, hit.byte_offset + start, int(random.integers(8, hit.size - start + 1)))
    with h5py.File(name) as f:
        try:
            f["g/x"][...]
        except OSError:
            high = [int(min(o + c, s) - 1) for o, c, s in zip(hit.chunk_offset, chunks, shape)]
            trials[name] = hit.byte_offset, hit.chunk_offset, high
print(json.dumps(trials))
""",
    )
    outcome = inspect(lab, *trials)
    assert sorted(f["file"] for f in outcome.findings("file-damaged")) == sorted(trials)
    lost = {loss["file"]: (loss["object"], loss["where"]) for loss in outcome.report["losses"]}
    for name, (offset, *corners) in trials.items():
        where = "..".join(str(tuple(c) if len(c) > 1 else c[0]) for c in corners)
        assert lost[name] == ("/g/x", where)
        assert where.replace("..", " to ") in text_about(outcome, name)
        assert f"offset {offset}" in text_about(outcome, name)
