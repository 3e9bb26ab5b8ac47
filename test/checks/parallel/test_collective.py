"""collective-mismatch and parallel-unsupported. programs/parallel/scripted.c explains scripts."""

from pathlib import Path

import pytest
from lab import PYTHON, TESTS, finding_text
from rank_scripts import MISMATCH, mismatch_in, run_script, said_of

pytestmark = pytest.mark.parallel
STOPPED = 124


def group(first, last):
    return f"rank {first}" if first == last else f"ranks {first}-{last}"


# What most ranks do, what the last one does, and what the finding must say of each.
DIVERGENCES = {
    "order": ("group F a; group F b", "group F b; group F a", "on /a", "on /b"),
    "name": ("dataset F a shape=4", "dataset F b shape=4", "on /a (", "on /b ("),
    "call": ("group F a", "commit F a", "H5Gcreate2 on /a", "H5Tcommit2 on /a"),
    "shape": ("dataset F a shape=4,6", "dataset F a shape=6,4", "shape 4 x 6", "shape 6 x 4"),
    "type": ("dataset F a shape=4", "dataset F a shape=4 type=double", "int32", "float64"),
    "chunks": ("dataset F a shape=8 chunk=4", "dataset F a shape=8 chunk=2", "nks 4", "nks 2"),
    "fill": ("dataset F a shape=8 fill=1", "dataset F a shape=8 fill=2", "value 1", "value 2"),
    "compound-fill": (
        "dataset F a shape=8 type=padded fill=1",
        "dataset F a shape=8 type=padded fill=2",
        "fill value 1, 1",
        "fill value 2, 2",
    ),
    "property": ("dataset F a shape=8", "dataset F a shape=8 timeless=1", "on /a", "on /a"),
    "extent": ("extend F x shape=16", "extend F x shape=24", "(shape 16)", "(shape 24)"),
    "value": ("set F n value=1", "set F n value=2", "n of / (value 1)", "n of / (value 2)"),
    "text": ("set F s type=text value=ab", "set F s type=text value=ac", '"ab"', '"ac"'),
    "link": ("link F l /x", "link F l /y", "to /x", "to /y"),
    "move": ("move F x a", "move F x b", "on /a (from /x)", "on /b (from /x)"),
    "skip": ("delete F x; group F a", "group F a", "H5Ldelete on /x", "H5Gcreate2 on /a"),
}


@pytest.mark.parametrize("ranks", [2, 3, 5, 8])
def test_each_kind_of_divergence_names_the_groups_their_calls_and_the_last_shared(lab, ranks):
    last, lines = ranks - 1, []
    for name, (usual, odd, *_) in DIVERGENCES.items():
        start = "create F; dataset F x shape=8 chunk=8; attribute F n; attribute F s type=text"
        for who, calls in ("*", f"{start}; group F shared"), (f"!{last}", usual), (last, odd):
            lines += [f"{who} {call}".replace(" F", f" {name}.h5") for call in calls.split("; ")]
    outcome = run_script(lab, ranks, "\n".join([*lines, "* barrier", "* vanish"]))

    assert len(outcome.findings(MISMATCH)) == 8
    assert f"on {len(DIVERGENCES) - 8} more files" in finding_text(outcome.findings(MISMATCH)[-1])
    for name, (*_, of_most, of_last) in DIVERGENCES.items():
        finding = mismatch_in(lab, f"{name}.h5")
        assert finding["message"].endswith("at collective call 6"), name
        assert of_most in said_of(finding, group(0, last - 1))[0], name
        assert of_last in said_of(finding, group(last, last))[0], name
        assert "they shared was H5Gcreate2 on /shared at scripted.c:" in finding_text(finding)
        assert ("a detail not shown" in finding_text(finding)) == (name == "property")
        assert Path(finding["location"]["file"]).name == "scripted.c"


def test_job_that_ends_normally_fails_and_every_value_gets_its_group(lab):
    values = "".join(f"{rank} set a.h5 n value={rank // 2}\n" for rank in range(6))
    outcome = run_script(lab, 6, f"* create a.h5\n* attribute a.h5 n\n{values}* close a.h5")
    finding = outcome.finding(MISMATCH)
    assert outcome.status == 1
    for value in range(3):
        assert f"(value {value})" in said_of(finding, group(2 * value, 2 * value + 1))[0]
    assert "the job did not hang" in finding_text(finding)


START = "* create a.h5\n* dataset a.h5 x shape=8\n"
HANGS = {
    "skipped write": (
        4,
        START + "!2 write a.h5 x\n* close a.h5",
        ["ranks 0-1, 3: H5Dwrite on /x (collective)", "rank 2: H5Fclose", "2: hung in H5Fclose"],
    ),
    "independent among collective": (
        3,
        START + "!0 write a.h5 x\n0 write a.h5 x independent=1\n* close a.h5",
        ["ranks 1-2: H5Dwrite on /x (collective)", "rank 0: H5Fclose", "in collective mode"],
    ),
    "finalize before open": (
        7,
        "6 create a.h5 give_up=1\n* create a.h5",
        ["call 1\n", "ranks 0-5: H5Fcreate", "rank 6: never made that call", "MPI_Finalize"],
    ),
    "finalize with the file open": (
        2,
        START + "1 finalize\n* write a.h5 x",
        ["rank 0: H5Dwrite on /x", "rank 1: H5Fclose (by HDF5 itself, in MPI_Finalize"],
    ),
    "two files": (
        2,
        START + "* create b.h5\n0 close a.h5\n* close b.h5\n1 close a.h5",
        ["on different files, a.h5 and b.h5", "rank 0 is in a call on a.h5 that rank 1 has not"],
    ),
}


@pytest.mark.parametrize("name", HANGS)
def test_hung_job_is_explained_and_stopped(lab, name):
    ranks, script, facts = HANGS[name]
    outcome = run_script(lab, ranks, script, "--hang-timeout", "1")
    assert outcome.status == STOPPED, outcome.stderr
    for fact in facts:
        assert fact in outcome.text(MISMATCH)


def test_hang_is_found_after_many_files_with_harmless_divergences(lab):
    each = "* create F\n* attribute F n\n0 set F n value=1\n1 set F n value=2\n* close F\n"
    script = "".join(each.replace("F", f"{i}.h5") for i in range(10))
    outcome = run_script(
        lab, 2, script + START + "0 write a.h5 x\n* close a.h5", "--hang-timeout", "1"
    )
    assert outcome.status == STOPPED
    assert "a.h5" in [finding["file"] for finding in outcome.findings(MISMATCH)]


@pytest.mark.parametrize(
    ("odd", "facts"),
    [
        ("create a.h5 path=b.h5", ["/a.h5 (truncating", "/b.h5 (truncating"]),
        ("create a.h5 alignment=4096", ["/a.h5 (truncating", "alignment 4096"]),
        ("open a.h5", ["/a.h5 (truncating", "(read-only)"]),
    ],
)
def test_ranks_that_open_differently_diverge_at_the_first_call(lab, odd, facts):
    script = f"* barrier\n0 create a.h5\n1 {odd}\n* barrier\n* vanish"
    finding = run_script(lab, 2, script, "--hang-timeout", "1").finding(MISMATCH)
    assert finding["message"].endswith("at collective call 1")
    for rank, fact in enumerate(facts):
        assert fact in said_of(finding, f"rank {rank}")[0]


def test_divergence_in_a_sub_communicator_names_only_its_world_ranks(lab):
    script = "".join(f"{rank} create f path={rank % 2}.h5 color={rank % 2}\n" for rank in range(6))
    script += "* attribute f n\n!3 set f n value=1\n3 set f n value=2\n* close f"
    finding = run_script(lab, 6, script).finding(MISMATCH)
    assert (finding["file"], finding["ranks"]) == ("1.h5", [1, 3, 5])
    assert "(value 1)" in said_of(finding, "ranks 1, 5")[0]


def test_ranks_may_flush_through_any_id_of_the_file(lab):
    script = "* create f\n* attribute f n\n0 flush f through=n\n1 flush f\n* close f"
    outcome = run_script(lab, 2, script)
    assert (outcome.status, outcome.findings()) == (0, [])


def through_links(kind, group_of_rank_1="to-g", value_of_rank_1=1):
    return f"""* create f
        * group f g
        * group f other
        * dataset f g/x shape=8 chunk=8
        * {kind} f to-g /g
        * {kind} f to-x /g/x
        0 extend f g/x shape=16
        1 extend f to-x shape=16
        0 attribute f n of=g/x
        1 attribute f n of=to-g/x
        0 set f n of=to-x value=1
        1 set f n of=g/x value={value_of_rank_1}
        0 group f h in=g
        1 group f h in={group_of_rank_1}
        * close f"""


@pytest.mark.parametrize("kind", ["link", "alias"], ids=["soft", "hard"])
def test_ranks_may_open_one_object_through_different_links(lab, kind):
    outcome = run_script(lab, 2, through_links(kind))
    assert (outcome.status, outcome.findings()) == (0, [])


@pytest.mark.parametrize("fault", [{"group_of_rank_1": "other"}, {"value_of_rank_1": 2}], ids=str)
def test_different_links_hide_no_divergence(lab, fault):
    script = through_links("alias", **fault).replace("* close f", "* barrier\n* vanish")
    assert run_script(lab, 2, script).finding(MISMATCH)["ranks"] == [0, 1]


@pytest.mark.parametrize("ranks", range(1, 9))
def test_what_ranks_may_do_differently_raises_nothing(lab, ranks):
    (lab.folder / "here").symlink_to(".")
    own = "".join(
        f"""{rank} create half path=half-{rank % 2}.h5 color={rank % 2}
        {rank} dataset half of-{rank % 2} shape={4 + rank % 2}
        {rank} create self path=self-{rank}.h5 comm=self
        {rank} create serial path=serial-{rank}.h5 comm=none
        {rank} group self of-{rank}
        {rank} group serial of-{rank}
        {rank} write a.h5 x start={rank} count=1 independent=1
        """
        for rank in range(ranks)
    )
    script = f"""0 create a.h5 path=./here//a.h5
        !0 create a.h5
        * create b.h5
        * dataset a.h5 x shape=8 chunk=8
        {own}
        0 group a.h5 g
        * group b.h5 g
        !0 group a.h5 /g/
        0 group a.h5 h in=g
        !0 group a.h5 ./g//h
        0 look a.h5 g/h
        0 look a.h5 absent
        0 read a.h5 x start=0 count=1 independent=1
        0 extend a.h5 x shape=8
        * attribute a.h5 padded type=padded
        * set a.h5 padded type=padded value=3
        * attribute a.h5 text type=text
        * set a.h5 text type=text value=words
        * dataset a.h5 filled shape=4 type=padded fill=5
        0 write a.h5 x all=1
        !0 write a.h5 x
        * close half
        * close self
        * close serial
        * close a.h5
        * close b.h5
        0 open alone path=a.h5 comm=none
        0 close alone
        * open b.h5
        * close b.h5"""
    outcome = run_script(lab, ranks, script)
    assert [f for f in outcome.findings() if f["severity"] in ("error", "warning")] == []
    assert outcome.status == 0
    assert outcome.stderr.count("HDF5-DIAG") == 2, "only the look at an absent name fails"


def test_slow_rank_outlasts_the_hang_timeout(lab):
    script = START + "1 sleep 3\n* write a.h5 x\n* close a.h5"
    outcome = run_script(lab, 3, script, "--hang-timeout", "1")
    assert (outcome.status, outcome.alarms) == (0, [])


@pytest.mark.needs("h5py", "mpi4py")
@pytest.mark.parametrize("ranks", [1, 3])
def test_everyday_h5py_raises_nothing(lab, ranks):
    outcome = lab.run(lab.mpi(ranks, [PYTHON, TESTS / "programs/parallel/everyday.py"]))
    assert f"last row {[2.0 + rank for rank in range(ranks)]}" in outcome.stdout, outcome.stderr
    assert (outcome.status, outcome.alarms) == (0, [])


IN_H5PY = {
    "f.create_group(f'g{rank}')": ("on /g0", "on /g1"),
    "f.create_dataset('y', (4 + rank,), 'f4')": ("/y (float32, shape 4", "/y (float32, shape 5"),
    "f.create_dataset('y', (4,), ['f4', 'i2'][rank])": ("float32", "int16"),
    "f.create_dataset(f'y{rank}', (4,), 'f4')": ("on /y0", "on /y1"),
    "f['x'].resize((8 + rank,))": ("on /x (shape 8)", "on /x (shape 9)"),
    "f['x'].attrs['host'] = f'n{rank}'": ('host of /x (value "n0")', 'host of /x (value "n1")'),
    "f.attrs['t'] = [0.5, rank]": ("(value 0.5, 0)", "(value 0.5, 1)"),
}


@pytest.mark.needs("h5py", "mpi4py")
def test_divergences_in_h5py_are_told_by_the_names_that_the_script_used(lab):
    script = "import os, h5py\nfrom mpi4py import MPI\ncomm = MPI.COMM_WORLD\nrank = comm.rank\n"
    for i, statement in enumerate(IN_H5PY):
        script += f"f = f{i} = h5py.File('{i}.h5', 'w', driver='mpio', comm=comm)\n"
        script += f"f.create_dataset('x', (4,), 'f4', maxshape=(None,))\n{statement}\n"
    lab.run(lab.mpi(2, lab.script(script + "comm.barrier()\nos._exit(0)\n")), "--hang-timeout", "5")
    for i, facts in enumerate(IN_H5PY.values()):
        finding = mismatch_in(lab, f"{i}.h5")
        for rank, fact in enumerate(facts):
            assert fact in said_of(finding, f"rank {rank}")[0]


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_writes_that_mpi_io_cannot_do_are_named_with_the_way_out(lab, ranks):
    script = """* create a.h5
        * dataset a.h5 packed shape=8 chunk=4 gzip=1
        * dataset a.h5 transformed shape=8 chunk=4 gzip=1
        * dataset a.h5 fine shape=8 chunk=4 gzip=1
        * dataset a.h5 text shape=8 type=text
        * dataset a.h5 sequence shape=8 type=sequence
        * write a.h5 packed all=1 independent=1
        * write a.h5 transformed all=1 transform=x+1
        * write a.h5 fine all=1
        0 read a.h5 fine all=1 independent=1
        0 write a.h5 text all=1 type=text independent=1
        * write a.h5 sequence all=1 type=sequence
        * close a.h5
        0 open a.h5 comm=none write=1
        0 write a.h5 text all=1 type=text independent=1
        0 close a.h5"""
    outcome = run_script(lab, ranks, script)
    found = {f["object"]: f for f in outcome.findings("parallel-unsupported")}
    refused = {"/text", "/sequence"} | ({"/packed", "/transformed"} if ranks > 1 else set())
    assert set(found) == refused, outcome.stderr
    assert outcome.findings(MISMATCH) == []
    assert (found["/text"]["ranks"], found["/text"]["count"]) == ([0], 1)
    assert "fixed-length" in found["/sequence"]["help"]
    if ranks > 1:
        assert "gzip" in found["/packed"]["notes"][0]
        assert "H5FD_MPIO_COLLECTIVE" in found["/packed"]["help"]
        assert "no transform" in found["/transformed"]["help"]
