"""Each kind of slow access gets its advice, the value proposed cures it, and little gets none."""

import re

import pytest

DIRECTIONS = pytest.mark.parametrize("direction", ["read", "write"])
MEBIBYTE = 1 << 20


def walk(lab, *settings, ranks=1):
    """Runs programs/advice/walk.c. The first value given for a setting counts."""
    command = [lab.compile("programs/advice/walk.c"), *" ".join(settings).split()]
    outcome = lab.run(lab.mpi(ranks, command) if ranks > 1 else command)
    assert outcome.status == 0, outcome.stderr
    return outcome


def script(lab, *lines):
    head = ["import h5py", "import numpy as np", "f = h5py.File('s.h5', 'w', rdcc_nbytes=2**20)"]
    outcome = lab.run(lab.script("\n".join([*head, *lines, "f.close()\n"])))
    assert outcome.status == 0, outcome.stderr
    return outcome


def checks(outcome):
    return sorted(finding["check"] for finding in outcome.alarms)


def stated(outcome, check, pattern):
    """What the group in `pattern` matches in the only finding of `check`."""
    text = outcome.text(check)
    match = re.search(pattern, text)
    assert match, text
    return match[1]


def proposed_cache(outcome):
    return stated(outcome, "chunk-cache-thrash", r"chunk_cache\(dapl, (\d+, \d+),").replace(" ", "")


def proposed_chunk(outcome):
    return stated(outcome, "chunk-shape", r"CHUNK=([\dx]+)").replace("x", ",")


@DIRECTIONS
@pytest.mark.parametrize(
    ("access", "needed", "decodings"),
    [
        ("shape=64,4096 chunk=64,4096 box=1,4096", 2 * MEBIBYTE, 1),
        ("shape=64,8192 chunk=64,256 box=1,8192", 4 * MEBIBYTE, 32),
        ("shape=4096,128 chunk=128,64 box=4096,1", 2 * MEBIBYTE, 64),
        ("shape=20,250,250 chunk=10,50,64 box=1,250,250", 20 * 256000, 40),
        ("shape=524288 chunk=262144 box=1024", 2 * MEBIBYTE, 2),
        ("shape=256,4096 chunk=64,4096 box=1,4096 passes=2", 2 * MEBIBYTE, 8),
    ],
)
def test_proposed_cache_stops_hdf5_decoding_chunks_again(lab, direction, access, needed, decodings):
    slow = walk(lab, access, f"direction={direction} filter=count")
    claimed = int(stated(slow, "chunk-cache-thrash", r"again at least (\d+) times"))
    assert int(slow.stdout) * 0.7 <= claimed <= int(slow.stdout)
    cache = proposed_cache(slow)
    assert int(cache.split(",")[1]) == needed
    cured = walk(lab, access, f"direction={direction} filter=count cache={cache}")
    assert checks(cured) == []
    assert int(cured.stdout) <= decodings


@DIRECTIONS
def test_unfiltered_chunks_thrash_only_if_each_fits_the_cache(lab, direction):
    access = f"shape=64,8192 box=1,8192 direction={direction}"
    assert checks(walk(lab, access, "chunk=64,256")) == ["chunk-cache-thrash"]
    assert checks(walk(lab, access, "chunk=64,4096")) == []


@pytest.mark.needs("h5py")
@pytest.mark.parametrize(
    ("shape", "chunks", "loop"),
    [
        ((0, 12800), (32, 64), "for i in range(32): x.resize(i + 1, 0); x[i] = i"),
        ((64, 4096), (64, 4096), "for i in range(32): x[i, ::2] = i"),
        ((2048, 512), (128, 128), "for i in range(32): x[:, i] = np.ones(2048)"),
        ((16, 32768), (16, 8192), "for i in range(99): x[i % 16, i * 7919 % 32768] = i"),
    ],
    ids=["appended", "strided", "columns", "scattered"],
)
def test_proposed_cache_cures_h5py(lab, shape, chunks, loop):
    def run(cache):
        layout = f"chunks={chunks}, maxshape=(None, None), compression='lzf'"
        return script(lab, f"x = f.create_dataset('x', {shape}, 'f8', {layout}, {cache})", loop)

    cache = stated(run(""), "chunk-cache-thrash", r"(rdcc_nbytes=\d+, rdcc_nslots=\d+)")
    assert checks(run(cache)) == []


@DIRECTIONS
@pytest.mark.parametrize(
    ("access", "chunk", "proposal"),
    [
        ("shape=20000 box=20000", "1", "8192"),
        ("shape=8000,3 box=8,3", "1,3", "2048,3"),
        ("shape=400,400 box=400,400", "4,4", "16,400"),
        ("shape=40,40,40 box=1,40,40", "1,1,8", "4,40,40"),
    ],
)
def test_proposed_chunks_replace_tiny_ones(lab, direction, access, chunk, proposal):
    slow = walk(lab, access, f"direction={direction} chunk={chunk}")
    size = (lab.folder / "walk.h5").stat().st_size
    assert "too small" in slow.text("chunk-shape")
    assert proposed_chunk(slow) == proposal
    assert checks(walk(lab, access, f"direction={direction} chunk={proposal}")) == []
    assert (lab.folder / "walk.h5").stat().st_size < size


def test_proposed_chunks_follow_the_access_and_so_do_not_thrash(lab):
    access = "shape=2048,256 box=2048,1 direction=write"
    proposal = proposed_chunk(walk(lab, access, "chunk=16,1"))
    assert proposal == "2048,4"
    assert checks(walk(lab, access, f"chunk={proposal}")) == []


def test_proposed_repack_command_rechunks_the_file(lab):
    slow = walk(lab, "shape=8000,3 box=8000,3 chunk=1,3 direction=write")
    command = stated(slow, "chunk-shape", r"(h5repack -l \S+)").split()
    assert lab.native([*command, "walk.h5", "new.h5"]).status == 0
    assert "CHUNKED ( 2048, 3 )" in lab.native(["h5dump", "-pH", "new.h5"]).stdout


@pytest.mark.parametrize(
    ("access", "chunk"),
    [
        ("shape=100 box=100", "1048576"),
        ("shape=1000,4 box=1,4", "64,1024"),
        ("shape=1024,1024 box=2,2 step=128,128", "128,128"),
        ("shape=9011200 box=1024 step=8192", "8192"),
    ],
)
def test_proposed_chunks_shrink_a_file_of_mostly_empty_ones(lab, access, chunk):
    slow = walk(lab, access, f"direction=write chunk={chunk}")
    size = (lab.folder / "walk.h5").stat().st_size
    assert "mostly empty" in slow.text("chunk-shape")
    assert checks(walk(lab, access, f"direction=write chunk={proposed_chunk(slow)}")) == []
    assert (lab.folder / "walk.h5").stat().st_size < size / 4


@pytest.mark.needs("h5py")
def test_chunk_shape_points_at_the_line_that_chose_it(lab):
    outcome = script(lab, "x = f.create_dataset('x', (9000,), 'f4', chunks=(1,))", "x[:] = 1")
    assert outcome.finding("chunk-shape")["location"]["line"] == 4


@DIRECTIONS
@pytest.mark.parametrize(
    ("access", "batch", "cure"),
    [
        ("shape=20000 box=1", 20000, "box=20000"),
        ("shape=8192,64 box=1,64", 2048, "box=2048,64"),
        ("shape=8,9000 box=8,1 chunk=8,1000", 9000, "box=8,9000"),
        ("shape=100 box=1 passes=200", 100, "box=100"),
    ],
)
def test_proposed_batch_replaces_tiny_adjacent_calls(lab, direction, access, batch, cure):
    slow = walk(lab, access, f"direction={direction}")
    assert checks(slow) == ["small-transfers"]
    assert int(stated(slow, "small-transfers", rf"{direction} (\d+) of them")) == batch
    assert checks(walk(lab, cure, access, f"direction={direction}")) == []


@pytest.mark.needs("h5py")
def test_h5py_loop_over_elements_gets_small_transfers(lab):
    outcome = script(
        lab, "x = f.create_dataset('x', (20000,), 'i2')", "for i in range(20000): x[i] = i"
    )
    assert "20000 writes of " in outcome.text("small-transfers")


@pytest.mark.parallel
def test_small_independent_writes_to_a_shared_file_are_cured_by_one_collective_call(lab):
    access = "shape=2400 direction=write"
    slow = walk(lab, access, "box=2 ranks=independent", ranks=2)
    assert slow.finding("small-transfers")["ranks"] == [0, 1]
    assert stated(slow, "small-transfers", r"write (\d+) of them .* collective") == "600"
    assert checks(walk(lab, access, "box=1200 ranks=collective", ranks=2)) == []


@DIRECTIONS
@pytest.mark.parametrize(
    ("shape", "chunk", "box", "memory"),
    [
        ("600,600", "100,600", "600,600", "flat"),
        ("600,600", "100,100", "200,300", "block"),
        ("64,80,80", "8,40,40", "8,80,80", "flat"),
        ("4000,100", "4000,10", "4000,1", "flat"),
        ("600,600", "20,600", "20,30", "flat"),
    ],
)
def test_proposed_memory_shape_ends_slow_mapping(lab, direction, shape, chunk, box, memory):
    access = f"shape={shape} chunk={chunk} box={box} direction={direction}"
    slow = walk(lab, access, f"memory={memory}")
    assert stated(slow, "slow-selection-mapping", "the shape (.*);") == box.replace(",", " x ")
    assert checks(walk(lab, access, "memory=same")) == []


@pytest.mark.needs("h5py")
def test_h5py_read_into_a_flat_array_gets_slow_mapping(lab):
    outcome = script(
        lab,
        "x = f.create_dataset('x', data=np.ones((1000, 1000), 'f4'), chunks=(100, 1000))",
        "x[:], x[5:900, 3:800], x[:, 7], x[7]",
        "x.id.read(h5py.h5s.create_simple((10**6,)), x.id.get_space(), np.empty(10**6, 'f4'))",
    )
    assert outcome.finding("slow-selection-mapping")["location"]["line"] == 6


@DIRECTIONS
@pytest.mark.parametrize(("reopen", "name"), [("file", None), ("dataset", "/x")])
def test_reopening_is_reported_once_and_cured_by_keeping_it_open(lab, direction, reopen, name):
    access = f"shape=1500,8 box=1,8 direction={direction}"
    slow = walk(lab, access, f"reopen={reopen}")
    assert slow.finding("repeated-open")["object"] == name
    assert stated(slow, "repeated-open", r"about (\S+ \S+) each") in ("64 B", "63 B")
    assert checks(walk(lab, access)) == []


def test_reopening_is_not_hidden_by_the_large_write_that_made_the_file(lab):
    slow = walk(lab, "shape=128,16384 box=1,8 step=1,16384 reopen=file")
    assert stated(slow, "repeated-open", r"opened (\d+) times") == "128"


@pytest.mark.needs("h5py")
def test_reopening_that_discards_decompressed_chunks_is_reported_sooner(lab):
    create = "f.create_dataset('x', data=np.ones((64, 2000)), chunks=(64, 2000), compression=1)"
    slow = script(lab, create, "for i in range(64): f['x'][i]")
    assert "decompressing" in slow.text("repeated-open")
    assert checks(script(lab, create, "x = f['x']", "for i in range(64): x[i]")) == []
    assert checks(script(lab, create, "x = f['x']", "for i in range(64): f['x'][i]")) == []


@pytest.mark.needs("h5py")
def test_reads_that_are_slow_while_an_idle_handle_keeps_the_cache_get_no_advice_on_chunks(lab):
    create = "f.create_dataset('x', data=np.ones((32, 4000)), chunks=(32, 4000), compression=1)"
    converting = "for i in range(64): f['x'].astype('>f16')[i % 32]"
    assert checks(script(lab, create, "x = f['x']", converting)) == []
    assert checks(script(lab, create, converting)) == ["repeated-open"]


def share(lab, shares, *settings):
    command = [lab.compile("programs/advice/shares.c"), f"shares={shares}", *settings]
    outcome = lab.run(lab.mpi(shares.count(",") + 1, command))
    assert outcome.status == 0, outcome.stderr
    return outcome


@pytest.mark.parallel
@pytest.mark.parametrize(
    ("shares", "settings", "busy", "even"),
    [
        ("12288,0", "direction=write", [0], "6144,6144"),
        ("0,0,12288", "direction=read layout=chunked", [2], "4096,4096,4096"),
        ("512,14848,512,512", "direction=write calls=2", [1], "4096,4096,4096,4096"),
    ],
)
def test_proposed_share_ends_imbalance(lab, shares, settings, busy, even):
    slow = share(lab, shares, *settings.split())
    assert slow.finding("rank-imbalance")["ranks"] == busy
    proposal = float(stated(slow, "rank-imbalance", r"about ([\d.]+) MiB"))
    assert proposal * 1024 == int(even.split(",")[0])
    assert lab.report(lab.records, "--rank", "0-2" if busy == [1] else "1")["findings"] == []
    assert checks(share(lab, even, *settings.split())) == []


@pytest.mark.parallel
@pytest.mark.parametrize(("shares", "calls"), [("4096,0", 1), ("9216,4096", 1), ("9216,0", 18)])
def test_small_or_mild_imbalance_gets_no_advice(lab, shares, calls):
    assert checks(share(lab, shares, f"calls={calls}")) == []


@DIRECTIONS
@pytest.mark.parametrize(
    "access",
    [
        "shape=32,512 chunk=32,512 box=1,512 filter=count cache=521,0",
        "shape=4,65536 chunk=4,65536 box=1,65536 filter=count",
        "shape=256,4096 chunk=64,4096 box=64,4096 filter=count passes=6",
        "shape=3000 chunk=1 box=3000",
        "shape=10 chunk=65536 box=10",
        "shape=1500 box=1",
        "shape=30000 box=1 step=10",
        "shape=2500,512 box=1,512",
        "shape=300,300 chunk=100,100 box=300,300 memory=flat",
        "shape=600,600 box=600,600 memory=flat",
        "shape=360000 chunk=1000 box=360000 memory=block",
        "shape=8,60000 chunk=2,10000 box=1,60000 memory=flat",
        "shape=50,8 box=1,8 reopen=file",
        "shape=300,8 box=1,8 reopen=dataset",
        "shape=120,16384 box=1,16384 reopen=file",
    ],
)
def test_small_short_or_sound_access_gets_no_advice(lab, direction, access):
    assert checks(walk(lab, access, f"direction={direction}")) == []


def test_small_chunks_suit_a_huge_dataset_that_is_written_here_and_there(lab):
    access = "shape=60000,60000 chunk=4,4 box=4,4 step=1000,1000 direction=write"
    assert checks(walk(lab, access)) == []
