"""The option `trace`, and `h5san report --format trace`."""

import itertools
import json
import re
import shutil

import pytest
from formats import NAMES, WRITER, render
from lab import H5SAN, HDF5_VERSION, SANITIZE, TESTS, marked_place

SOURCE = "programs/traced.c"
SAMPLE = TESTS / "records/trace-1"
MAPPINGS = pytest.mark.parametrize("mapping", ["always", "never"])


def run(lab, *arguments, options=""):
    return lab.run([lab.compile(SOURCE), *arguments], options=f"trace=1 {options}")


def trace_of(lab, *flags):
    return json.loads(render(lab, "trace", *flags))


def calls(trace, name=None):
    return [e for e in trace["traceEvents"] if e["ph"] in "XB" and name in (None, e["name"])]


def subjects(trace):
    return [(call["name"], call["args"].get("object")) for call in calls(trace)]


def use_sample(lab):
    lab.records = shutil.copytree(SAMPLE, lab.folder / "sample")
    return next(lab.records.glob("*.h5san-trace"))


@pytest.mark.parametrize("options", ["record_mmap=always", "record_mmap=never", "internals=0"])
def test_every_call_is_there_in_order_and_agrees_with_the_ledger(lab, options):
    ledger = run(lab, 3, options=options).report["io"]
    trace = trace_of(lab)
    assert [call for call in subjects(trace) if call[0] != "H5Fcreate"] == [
        ("H5Dcreate2", "/a"),
        ("H5Acreate2", "/a"),
        ("H5Dcreate2", "/b"),
        ("H5Awrite", "/a"),
        ("H5Aclose", "/a"),
        *[("H5Dwrite", "/a")] * 3,
        ("H5Dwrite_multi", "/b"),
        ("H5Gopen2", "/absent"),
        ("H5Fflush", None),
        ("H5Literate2", None),
        ("H5Gclose", None),  # of the id that the iteration passes to its callback
        ("H5Dclose", "/a"),
        ("H5Dclose", "/b"),
        ("H5Fclose", None),
    ]
    events, writes = calls(trace), calls(trace, "H5Dwrite")
    assert len(calls(trace, "H5Fcreate")) == 1
    assert trace["otherData"]["gaps"] == []
    outer = [call for call in events if call["name"] != "H5Gclose"]
    assert {call["args"]["file"] for call in outer} == {"traced.h5"}
    assert [call["name"] for call in events if call["args"]["failed"]] == ["H5Gopen2"]
    assert all(0 < a["ts"] + a["dur"] <= b["ts"] for a, b in itertools.pairwise(outer))
    assert [call["args"]["bytes"] for call in writes] == [16] * 3
    (row,) = (row for row in ledger if row["calls"] == 3)
    assert sum(call["dur"] for call in writes) == pytest.approx(row["seconds"] * 1e6)
    assert marked_place(SOURCE, "write") in writes[0]["args"]["stack"][0]
    assert marked_place(SOURCE, "loop") in writes[0]["args"]["stack"][1]
    multi = calls(trace, "H5Dwrite_multi")[0]["args"]
    assert (multi["bytes"], multi["datasets"]) == (32, 2)
    assert [call["args"].get("attribute") for call in events[2:6]] == [
        "units",
        None,
        *["units"] * 2,
    ]
    assert calls(trace, "H5Awrite")[0]["args"]["bytes"] == 16


@MAPPINGS
@pytest.mark.parametrize(("writes", "limit"), [(3, 256), (8000, 1)])
def test_kill_leaves_the_call_that_never_returned(lab, mapping, writes, limit):
    run(lab, writes, "kill", options=f"record_mmap={mapping} trace_limit={limit}")
    trace = trace_of(lab)
    open_calls = [call for call in calls(trace) if call["ph"] == "B"]
    assert len(trace["otherData"]["gaps"]) == (limit == 1)
    if (mapping, limit) == ("never", 1):
        assert open_calls == []
        return
    assert open_calls == calls(trace)[-1:] == calls(trace, "H5Literate2")
    assert open_calls[0]["args"]["unfinished"]
    assert marked_place(SOURCE, "iterate") in open_calls[0]["args"]["at"]


@MAPPINGS
def test_full_trace_counts_the_calls_that_it_lacks(lab, mapping):
    run(lab, 0)
    others = len(calls(trace_of(lab)))
    outcome = run(lab, 8000, options=f"record_mmap={mapping} trace_limit=1")
    assert outcome.stderr.count("the trace has reached trace_limit=1") == 1
    assert not outcome.report["processes"][0]["partial"]
    assert 1_040_000 < next(lab.records.glob("*-trace")).stat().st_size <= 1 << 20
    shown = lab.h5san("report", lab.records, "--format", "trace")
    trace = json.loads(shown.stdout)
    (gap,) = trace["otherData"]["gaps"]
    assert gap in shown.stderr
    lost = int(re.search(r"trace_limit=1 .* its last (\d+) calls", gap)[1])
    assert len(calls(trace)) + lost == 8000 + others


@MAPPINGS
def test_limit_on_file_sizes_ends_the_trace_and_not_the_program(lab, mapping):
    command = ["bash", "-c", 'ulimit -f 200; exec "$0" 3000', lab.compile(SOURCE)]
    outcome = lab.run(command, options=f"trace=1 record_mmap={mapping}")
    assert outcome.status == 0
    assert sum(row["calls"] for row in outcome.report["io"]) == 3002
    trace = trace_of(lab)
    assert "File too large" in trace["otherData"]["gaps"][0]
    assert 500 < len(calls(trace)) < 3000


def test_thread_has_its_own_track(lab):
    pid = run(lab, 1, "threads").report["processes"][0]["pid"]
    assert [call["name"] for call in calls(trace_of(lab)) if call["tid"] != pid] == ["H5Dread"]


@MAPPINGS
@pytest.mark.skipif(HDF5_VERSION >= (2,), reason="with HDF5 2 the program hangs natively")
def test_child_forked_within_a_call_has_only_its_own_calls(lab, mapping):
    processes = run(lab, 1, "fork", options=f"record_mmap={mapping}").report["processes"]
    (child,) = (process["pid"] for process in processes if process["forked"])
    trace = trace_of(lab)
    read, close = (call for call in calls(trace) if call["tid"] == child)
    assert close["name"] == "H5Gclose"
    (around,) = calls(trace, "H5Literate2")
    assert (read["name"], read["ph"], around["ph"]) == ("H5Dread", "X", "X")
    assert read["pid"] != around["pid"]
    assert trace["otherData"]["gaps"] == []


@pytest.mark.parallel
def test_ranks_have_their_modes_and_can_be_chosen(lab):
    program = lab.compile("programs/ledger_collective.c")
    ledger = lab.run(lab.mpi(2, [program]), options="trace=1").report["io"]
    moved = [call["args"] for call in calls(trace_of(lab)) if "io_mode" in call["args"]]
    assert {args["rank"] for args in moved} == {0, 1}
    assert sum(args["bytes"] for args in moved) == sum(row["bytes"] for row in ledger)
    assert {args["io_mode"] for args in moved} == {r["io_mode"] for r in ledger if r["bytes"]}
    assert {call["args"]["rank"] for call in calls(trace_of(lab, "--rank", "1"))} == {1}


def test_names_stay_text(lab):
    (lab.folder / "writer.c").write_text(WRITER)
    program = lab.compile(lab.folder / "writer.c")
    names = [name.decode(errors="surrogateescape") for name in NAMES]
    lab.run([program, *(word for name in names for word in ("f.h5", name))], options="trace=1")
    created = [call["args"]["object"] for call in calls(trace_of(lab), "H5Dcreate2")]
    assert created == ["/" + name.decode(errors="backslashreplace") for name in NAMES]


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer needs more memory than the limit")
def test_long_trace_is_converted_in_little_memory(lab):
    run(lab, 100_000)
    convert = 'ulimit -d 8000; "$0" report "$1" --format trace | grep -c \'"H5Dwrite"\''
    assert lab.native(["bash", "-c", convert, H5SAN, lab.records]).stdout == "100000\n"


def test_without_the_option_there_is_no_trace_and_the_report_says_how_to_get_one(lab):
    lab.run([lab.compile(SOURCE), 1])
    assert list(lab.records.glob("*-trace")) == []
    refusal = lab.h5san("report", lab.records, "--format", "trace")
    assert (refusal.status, refusal.stdout) == (2, "")
    assert "--options trace=1" in refusal.stderr
    refusal = lab.h5san("inspect", "traced.h5", "--format", "trace")
    assert (refusal.status, refusal.stdout) == (2, "")
    assert "set record_dir" in lab.selected([lab.compile(SOURCE), 1], "trace=1").stderr


def test_trace_whose_record_is_gone_gives_way_to_a_new_one(lab):
    script = 'mkdir records; echo old > "records/$(hostname)-$$-0.h5san-trace"; exec "$0" 2'
    lab.selected(["bash", "-c", script, lab.compile(SOURCE)], "trace=1 record_dir=records")
    lab.records = lab.folder / "records"
    assert len(list(lab.records.iterdir())) == 2
    assert len(calls(trace_of(lab), "H5Dwrite")) == 2


def test_stored_trace_of_format_1_is_read_and_filtered(lab):
    use_sample(lab)
    writes = calls(trace_of(lab), "H5Dwrite")
    assert [(call["ts"], call["dur"], call["args"]["bytes"]) for call in writes] == [
        (38197.107, 40.886, 16),
        (38253.813, 11.141, 16),
    ]
    assert subjects(trace_of(lab, "--dataset", "b")) == [
        ("H5Dcreate2", "/b"),
        ("H5Dwrite_multi", "/b"),
    ]
    assert calls(trace_of(lab, "--file", "other.h5")) == []
    assert calls(trace_of(lab, "--file", "*.h5"))[-1]["args"]["unfinished"]


@pytest.mark.parametrize(
    ("damage", "status", "said"),
    [
        (lambda text: None, 2, "No such file"),
        (lambda text: "", 2, "does not begin like a trace"),
        (lambda text: text.replace("format=1", "format=2"), 2, "newer h5san"),
        (lambda text: text.replace("origin=", "origin=9"), 2, "another run"),
        (lambda text: "".join(text.splitlines(True)[:5]), 0, "cut short after line 5"),
        (lambda text: text[:-9], 0, "cut short"),
        (lambda text: text.replace("/absent\tran=", "/absent\tran=0,"), 0, "is corrupt"),
    ],
)
def test_damage_is_named_and_the_calls_before_it_are_shown(lab, damage, status, said):
    path = use_sample(lab)
    whole, damaged = calls(trace_of(lab)), damage(path.read_text())
    path.unlink()
    if damaged is not None:
        path.write_text(damaged)
    outcome = lab.h5san("report", lab.records, "--format", "trace")
    assert outcome.status == status
    assert said in outcome.stderr
    if status == 0:
        assert calls(json.loads(outcome.stdout))[:4] == whole[:4]
