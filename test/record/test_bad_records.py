"""`report` on records that are old, cut, corrupt or hostile, and what the fuzzers have found."""

import itertools
import os

import pytest
from formats import FORMATS
from lab import TESTS
from limits import capped, capped_report

FORMAT_1 = TESTS / "records/format-1"
FUZZED = TESTS / "fuzz/inputs"
OVERRUN = TESTS / "cases/selection-past-extent.c"
RECORDS = [path.read_bytes() for path in sorted(FORMAT_1.glob("*.h5san"))]
HEADER = RECORDS[0].partition(b"\n")[0] + b"\n"


def with_rank_0(lab, content):
    """The format 1 job with another record for rank 0, whose path is returned."""
    folder = lab.folder / "records"
    folder.mkdir(exist_ok=True)
    for rank, record in enumerate([content, *RECORDS[1:]]):
        (folder / f"{rank}.h5san").write_bytes(record)
    return folder / "0.h5san"


def assert_other_ranks_are_reported(outcome):
    assert outcome.finding("selection-out-of-extent")["ranks"] == [1]
    assert {1, 2} <= {rank for row in outcome.report["io"] for rank in row["ranks"]}


def test_format_1_is_read(lab):
    outcome = capped_report(lab, FORMAT_1)
    report = outcome.report
    assert [(p["rank"], p["host"], p["complete"]) for p in report["processes"]] == [
        (0, "node1", True),
        (1, "node1", True),
        (2, "node1", False),
    ]
    assert (report["missing_ranks"], report["unreadable"]) == ([], [])
    assert [(f["check"], f["severity"], f["object"], f["ranks"]) for f in outcome.findings()] == [
        ("selection-out-of-extent", "error", "/density", [1]),
        ("collective-mismatch", "error", "/density", [0, 1, 2]),
        ("overlapping-writes", "warning", "/density", [0, 1, 2]),
        ("chunk-shape", "advice", "/crumbs", [0]),
    ]
    assert "selects 10..13" in outcome.text("selection-out-of-extent")
    assert "attribute step of /density (value 1)" in outcome.text("collective-mismatch")
    assert "ranks 1 and 2 both write element 6" in outcome.text("overlapping-writes")
    assert "65536 chunks" in outcome.text("chunk-shape")
    assert {(r["object"], r["io_mode"], r["calls"], r["bytes"]) for r in report["io"]} == {
        ("/crumbs", None, 1, 1 << 20),
        ("/narrow", None, 1, 4),
        ("/density", "H5D_MPIO_CONTIGUOUS_COLLECTIVE", 18, 288),
        ("/density", None, 1, 0),
    }
    assert {(d["object"], d["type"], d["size"]) for d in report["datasets"]} == {
        ("/crumbs", "int32", 1 << 20),
        ("/narrow", "int8", 4),
        ("/density", "int32", 48),
    }
    text = lab.h5san("report", FORMAT_1).stdout
    assert "lossy-conversion:/narrow" in text
    assert "rank 2: died in or after MPI_Finalize" in text


def test_record_cut_at_any_byte_is_read_up_to_the_cut(lab):
    """All cuts of rank 1's record lie in one folder, each as a process of its own."""
    record, folder = RECORDS[1], lab.folder / "cuts"
    folder.mkdir()
    for length in range(len(record) + 1):
        (folder / f"{length}.h5san").write_bytes(record[:length])
    report = lab.report(folder, "--job", "all")

    def cuts_after(marker):
        return len(record) - record.index(b"\n", record.index(marker))

    assert len(report["unreadable"]) == record.index(b"\n") + 1
    assert len(report["processes"]) == cuts_after(b"h5san-record")
    assert sum(process["complete"] for process in report["processes"]) == 1
    assert not any(process["problem"] for process in report["processes"])
    assert [(f["check"], f["count"]) for f in report["findings"]] == [
        ("selection-out-of-extent", cuts_after(b"finding\t"))
    ]
    assert sum(row["bytes"] for row in report["io"]) == 96 * cuts_after(b"io\tdataset=")


def test_cut_record_does_not_hide_where_other_ranks_part(lab):
    for length in itertools.accumulate(map(len, RECORDS[0].splitlines(keepends=True))):
        outcome = capped_report(lab, with_rank_0(lab, RECORDS[0][:length]).parent)
        assert_other_ranks_are_reported(outcome)
        assert "part ways at collective call 10" in outcome.text("collective-mismatch"), length


DAMAGE = {
    "empty": (lambda: b"", "cut off"),
    "zeros": (lambda: bytes(5000), "cut off"),
    "binary": (lambda: bytes(range(1, 256)) * 20, "not an h5san record"),
    "newer": (lambda: RECORDS[0].replace(b"format=1", b"format=3"), "format 3, newer"),
    "once from nowhere": (lambda: HEADER + b"once\tcall=8,100\n", "line 2 is corrupt"),
    "nameless next": (lambda: HEADER + b"next\tid=5\tshape=8\n", "line 2 is corrupt"),
    "nested": (lambda: b"[" * 500_000 + b"]" * 500_000 + b"\n", "not an h5san record"),
    "nested later": (lambda: HEADER + b'{"a":' * 100_000 + b"\n", "line 2 is corrupt"),
    "endless line": (lambda: HEADER + b"x" * 30_000_000, "line 2 is longer"),
    "many fields": (lambda: HEADER + b"io" + b"\ta=1" * 100_000 + b"\n", "line 2 is corrupt"),
    "bad escape": (lambda: HEADER + b"file\tid=1\tname=%\n", "line 2 is corrupt"),
    "two headers": (lambda: HEADER * 2, "line 2 is corrupt"),
    "nameless check": (lambda: HEADER + b"finding\tmessage=m\n", "line 2 is corrupt"),
    "16 million ranks": (
        lambda: RECORDS[0].replace(b",x0000000000000003,", b",x0000000000ffffff,", 1),
        "claims a job of 16777215 ranks",
    ),
    "long group": (
        lambda: (
            HEADER
            + b"group\tkey=1\tranks="
            + b",".join(b"%d" % rank for rank in range(500_000, 0, -2))
            + b"\n"
        ),
        "line 2 is corrupt",
    ),
    "repeated stream": (
        lambda: HEADER + b"".join(b"stream\tid=1\tfile=a\tcalls=%d\n" % i for i in range(50_000)),
        "line 3 is corrupt",
    ),
    "endless box": (lambda: HEADER + b"wrote\tbox=1,%d,9,1\n" % 2**63, "line 2 is corrupt"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_bad_record_is_refused_and_the_other_ranks_are_reported(lab, damage):
    content, reason = DAMAGE[damage]
    outcome = capped_report(lab, with_rank_0(lab, content()).parent)
    assert "0.h5san" in outcome.stderr
    assert reason in outcome.stderr
    assert_other_ranks_are_reported(outcome)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.symlink_to("/dev/zero"), "not a regular file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: (path.write_bytes(HEADER), os.truncate(path, 5 << 30)), "larger than"),
    ],
    ids=["pipe", "folder", "device", "loop", "5 GiB"],
)
def test_what_cannot_be_a_record_is_not_read(lab, make, reason):
    path = with_rank_0(lab, b"")
    path.unlink()
    make(path)
    outcome = capped_report(lab, path.parent)
    assert [reason in why for why in outcome.report["unreadable"]] == [True]
    assert_other_ranks_are_reported(outcome)


HUGE = b",".join([b"%d" % (2**64 - 2)] * 40)
CLAIMS = {
    "dimensions": b"file\tid=1\tname=a\ndataset\tid=2\tfile=1\tname=/d\telement=%s\tchunk=%s"
    b"\tdimensions=%s\nio\tdataset=2\tdirection=read\tpath=sync\tselection=all\tsums=%s\n"
    % (HUGE, HUGE, HUGE, HUGE),
    "calls": b"file\tid=1\tname=a\ndataset\tid=2\tfile=1\tname=/d\n"
    b"pattern\tkind=file-opens\tfile=1\tsums=1000\n"
    + b"io\tdataset=2\tdirection=read\tpath=sync\tselection=all\tsums=%d\n"
    % 2**63
    * 2,
    "groups": b"".join(b"group\tkey=%d\tranks=16000001,0-15999999\n" % i for i in range(2000)),
    "names": b"named\tlabel=(unnamed )\tname=%s\nfinding\tcheck=name-exists\tseverity=note"
    b"\tmessage=%s\n" % (b"n" * 16_000, b"(unnamed )" * 100_000),
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_claimed_sizes_cost_nothing(lab, claim):
    folder = with_rank_0(lab, HEADER + CLAIMS[claim]).parent
    assert_other_ranks_are_reported(capped_report(lab, folder))
    assert [capped(lab, "report", folder, "--format", f).status for f in FORMATS] == [0] * len(
        FORMATS
    )


def test_report_opens_no_pipe_or_device_and_runs_nothing_that_a_record_names(lab):
    os.mkfifo(lab.folder / "pipe")
    (lab.folder / "program").write_text("#!/bin/sh\ntouch ran\n")
    (lab.folder / "program").chmod(0o755)
    names = [lab.folder / "pipe", "/dev/zero", lab.folder / "program", "$(touch ran)", "|touch ran"]
    # Far in the future, so that no file counts as changed since.
    record = HEADER.decode().replace("started=1", "started=9")
    for number, (key, name) in enumerate(itertools.product(["module", "file"], names), 1):
        record += f"site\tid={number}\t{key}={name}\toffset=9\tline=9\n"
        record += f"finding\tcheck=name-exists\tseverity=error\tsite={number}\tmessage=m\tseen=1\n"
    folder = with_rank_0(lab, record.encode()).parent
    assert len(capped_report(lab, folder).findings("name-exists")) == 2 * len(names)
    for form in FORMATS:
        assert capped(lab, "report", folder, "--all", "--format", form).status == 0
    assert not (lab.folder / "ran").exists()


def fuzzed(parser):
    return pytest.mark.parametrize(
        "path", sorted((FUZZED / parser).iterdir()), ids=os.path.basename
    )


@fuzzed("records")
def test_fuzzed_records_give_a_report_in_every_format(lab, path):
    for number, record in enumerate(path.read_bytes().split(b"\f")):
        (lab.folder / f"{number}.h5san").write_bytes(record)
    assert capped_report(lab, ".").report["processes"]
    for form in FORMATS:
        outcome = capped(lab, "report", ".", "--job", "all", "--all", "--format", form)
        assert outcome.status == 0, outcome.stderr


@fuzzed("options")
def test_fuzzed_options_leave_the_overrun_refused(lab, path):
    outcome = lab.selected([lab.compile(OVERRUN)], os.fsdecode(path.read_bytes()))
    assert outcome.status == 1
    assert "error[selection-out-of-extent]" in outcome.stderr
    assert "\x1b" not in outcome.stderr


@fuzzed("suppressions")
def test_fuzzed_suppressions_leave_other_findings_alone(lab, path):
    outcome = capped(lab, "report", FORMAT_1, "--suppressions", path)
    assert outcome.status == 0, outcome.stderr
    assert "error[selection-out-of-extent]" in outcome.stdout
    assert "\x1b" not in outcome.stderr
