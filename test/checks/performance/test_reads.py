"""Chunks that do not fit the reads, a cache with too few slots, and data that is read again."""

import math

import pytest
from test_advice import DIRECTIONS, checks, proposed_cache, proposed_chunk, script, stated, walk


@pytest.mark.parametrize(
    ("access", "chunk", "proposal"),
    [
        ("shape=2048,1024 box=2048,1 step=1,40", "16,1024", "2048,1"),
        ("shape=1024,2048 box=1,2048 step=40,1", "1024,16", "1,2048"),
        ("shape=512,64,64 box=512,1,1 step=1,13,13", "1,64,64", "512,1,1"),
        ("shape=128,64,64 box=1,64,64 step=37,1,1 passes=9 reopen=file", "128,8,8", "1,64,64"),
        ("shape=1024,1024 box=32,32 step=256,256 passes=4 reopen=dataset", "256,256", "32,32"),
        ("shape=1048576 box=100 step=65536 passes=4 reopen=file", "65536", "800"),
    ],
    ids=["columns", "rows", "series", "samples", "tiles", "pieces"],
)
def test_proposed_chunks_fit_the_reads(lab, access, chunk, proposal):
    def decoded(outcome, sides):
        return int(outcome.stdout) * math.prod(map(int, sides.split(",")))

    slow = walk(lab, access, f"filter=count slowly=yes chunk={chunk}")
    assert proposed_chunk(slow) == proposal
    assert "chunk-cache-thrash" not in checks(slow)
    cured = walk(lab, access, f"filter=count chunk={proposal}")
    assert checks(cured) == []
    assert decoded(cured, proposal) * 30 < decoded(slow, chunk)


@pytest.mark.parametrize(
    "access",
    [
        "shape=2048,1024 box=1,1024 chunk=64,1024 filter=count",
        "shape=2048,1024 box=1,1024 step=200,1 chunk=128,1024 filter=count",
        "shape=2048,1024 box=1,1024 step=40,1 chunk=2048,512 reopen=file",
        "shape=2048,1024 box=64,1024 chunk=64,64 filter=count passes=40",
    ],
    ids=["cached", "few-reads", "read-in-part", "epochs"],
)
def test_reads_that_load_what_they_use_or_little_get_no_advice(lab, access):
    assert checks(walk(lab, access)) == []


def test_a_cache_that_is_all_used_is_proposed_before_other_chunks(lab):
    slow = walk(lab, "shape=32,65536 box=1,65536 chunk=32,1024 filter=count slowly=yes")
    assert checks(slow) == ["chunk-cache-thrash"]
    assert stated(slow, "chunk-cache-thrash", r"CHUNK=([\dx]+)") == "1x65536"


@pytest.mark.needs("h5py")
def test_chunks_that_were_never_written_need_no_other_shape(lab):
    outcome = script(
        lab,
        "f.create_dataset('x', (4096, 4096), 'f8', chunks=(256, 4096), compression='lzf')",
        "for i in range(20): f['x'][:, i]",
    )
    assert checks(outcome) == []


@pytest.mark.needs("h5py")
def test_reads_of_workers_add_up(lab):
    outcome = script(
        lab,
        "import multiprocessing",
        "f.create_dataset('x', data=np.ones((256, 64, 64)), chunks=(128, 8, 8), compression=1)",
        "f.close()",
        "def sample(i):",
        "    with h5py.File('s.h5') as g: return g['x'][i].sum()",
        "pool = multiprocessing.get_context('fork').Pool(4)",
        "pool.map(sample, [i * 101 % 256 for i in range(24)], 1)",
        "pool.close(); pool.join()",
    )
    assert "chunks=(1, 64, 64)" in outcome.text("chunk-shape")
    assert "24 reads" in outcome.text("chunk-shape")


@DIRECTIONS
@pytest.mark.parametrize(
    ("access", "slots", "chunks"),
    [
        ("shape=32,32768 chunk=32,32 box=1,32768", 521, 1024),
        ("shape=4096,1024 chunk=128,64 box=4096,1 step=1,4", 64, 512),
        ("shape=32,100,300 chunk=32,10,10 box=1,100,300", 101, 300),
    ],
)
def test_proposed_slots_stop_collisions(lab, direction, access, slots, chunks):
    access += f" direction={direction} filter=count"
    slow = walk(lab, access, f"cache={slots},{1 << 26}")
    claimed = int(stated(slow, "chunk-cache-thrash", r"again at least (\d+) times"))
    assert int(slow.stdout) * 0.7 <= claimed <= int(slow.stdout)
    assert proposed_cache(slow).endswith(f",{1 << 26}")
    cured = walk(lab, access, f"cache={proposed_cache(slow)}")
    assert checks(cured) == []
    assert int(cured.stdout) <= chunks


@pytest.mark.parametrize(
    ("how", "reads", "moved"),
    [
        ("", 40, "320 MiB"),
        ("chunk=64,1024 filter=count", 40, "320 MiB"),
        # From so many reads on, slow opens between them do not pass for the work of an epoch.
        ("reopen=file", 128, "1 GiB"),
    ],
)
def test_a_block_that_is_read_again_and_again_is_reported(lab, how, reads, moved):
    outcome = walk(lab, f"shape=1024,1024 box=1024,1024 passes={reads}", how)
    assert checks(outcome) == ["repeated-read"]
    said = f"{reads} reads of the whole dataset (1024 x 1024) moved {moved} for 8 MiB"
    assert said in outcome.text("repeated-read")


@pytest.mark.needs("h5py")
def test_reads_with_a_reason_are_not_repeated_reads(lab):
    outcome = script(
        lab,
        "import time",
        "def new(name): return f.create_dataset(name, data=np.ones(1 << 18), maxshape=(None,))",
        "d = new('written')",
        "for i in range(64): d[i] = i; d[:]",
        "d = new('growing')",
        "for i in range(120): d.resize((2**18 + i // 40,)); d[:]",
        "d = new('epochs')",
        "for i in range(40): t = time.time(); d[:]; time.sleep(3 * (time.time() - t))",
        "members = [(f'm{i}', 'f8', 32) for i in range(40)]",
        "d = f.create_dataset('table', data=np.ones(1 << 13, members))",
        "for name in d.dtype.names: d[name]",
        "f.close()",
        "f = h5py.File('s.h5', swmr=True)",
        "for i in range(64): f['epochs'][:]",
    )
    assert checks(outcome) == []
