"""The headline and the exit status of a run that crashed, hung or lost records."""

import json
import os
import re
import shutil
import struct

import imitations
import pytest
from formats import FORMATS
from jobs import launch, line_of
from lab import TESTS, marked_line

ENDINGS = "programs/jobs/endings.c"
FORMAT_1 = TESTS / "records/format-1"
CHECK = "crashed-in-call"
SEES_EVERY_SIGNAL = pytest.mark.skipif(
    tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 15),
    reason="this Linux tells only a parent how a process ended",
)
# A compiler's sanitizer catches the fault, and exits.
pytestmark = pytest.mark.unsanitized


@pytest.fixture
def endings(lab):
    return lab.compile(ENDINGS)


def headline(lab, folder, *flags):
    """The same in the text, the page and the JSON."""
    verdict = lab.report(folder, *flags)["verdict"]
    assert lab.h5san("report", folder, *flags).stdout.startswith(f"h5san: {verdict}\n")
    page = lab.h5san("report", folder, "--format", "html", *flags).stdout
    assert re.search(rf'"verdict": ?"{re.escape(verdict)}"', page)
    return verdict


def gate(lab, folder, *flags):
    return lab.h5san("report", folder, "--fail-on", "error", *flags).status


def findings(lab, folder):
    return [f for f in lab.report(folder)["findings"] if f["check"] == CHECK]


def forget_signals(folder):
    """Leaves what would be known on an older Linux, or of ranks on other nodes."""
    for log in folder.glob("*.h5san-log"):
        log.write_text(re.sub(r"(?m)^ended\t.*\n", "", log.read_text()))


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ('exec "$@"', 139),
        pytest.param('"$@"; exit $?', 139, marks=SEES_EVERY_SIGNAL),
        pytest.param('"$@"; true', 1, marks=SEES_EVERY_SIGNAL),
    ],
)
def test_crash_is_blamed_on_its_call_dataset_and_line(lab, endings, script, status):
    outcome = lab.run(["sh", "-c", script, "sh", endings, "crash_in_call"])
    finding = outcome.finding(CHECK)
    assert outcome.status == status
    assert finding["message"] == "the process crashed with SIGSEGV inside H5Dread on /x"
    assert (finding["severity"], finding["file"]) == ("error", "endings.h5")
    assert finding["location"]["line"] == marked_line(ENDINGS, "read")
    assert [(p["crashed"], p["signal"]) for p in outcome.report["processes"]] == [(True, 11)]
    assert headline(lab, lab.records) == "1 process crashed; 1 error in 1 process"
    assert "h5san: 1 process crashed; 1 error in 1 process\n" in outcome.stderr


def test_scripts_status_stands_in_for_an_unknown_signal(lab, endings):
    lab.run(["sh", "-c", '"$@"; exit $?', "sh", endings, "crash_in_call"])
    forget_signals(lab.records)
    [finding] = findings(lab, lab.records)
    assert finding["message"] == "the process died inside H5Dread on /x"
    assert finding["notes"] == ["the command exited with 139, which stands for SIGSEGV"]


def test_death_without_run_is_reported_without_a_signal(lab, endings):
    lab.selected([endings, "crash_in_call"], "record_dir=records")
    [finding] = findings(lab, "records")
    assert finding["message"] == "the process died inside H5Dread on /x"
    assert "no signal is on record" in finding["notes"][0]
    assert headline(lab, "records") == "1 process died; 1 error in 1 process"


def test_unmapped_record_does_not_place_a_crash_outside_hdf5(lab, endings):
    outcome = lab.run([endings, "crash_outside"], options="record_mmap=never")
    assert "h5san: 1 process crashed; " in outcome.stderr
    assert "or in a call that was not yet recorded" in outcome.stderr


def test_command_that_is_killed_early_is_not_said_to_lack_hdf5(lab):
    outcome = lab.h5san("run", "--", "sh", "-c", "kill $$")
    assert "ended before it started HDF5" in outcome.stderr


def test_crash_in_a_callback_is_not_blamed_on_a_call_that_returned(lab, endings):
    finding = lab.run([endings, "abort_in_callback"]).finding(CHECK)
    assert finding["message"] == "the process crashed with SIGABRT inside H5Literate2"
    assert finding["location"]["line"] == marked_line(ENDINGS, "iterate")


@pytest.mark.needs("h5py")
def test_crash_in_python_is_blamed_on_the_scripts_line(lab):
    script = lab.script("""\
import ctypes, h5py, numpy, resource
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
x = h5py.File("a.h5", "w").create_dataset("x", data=numpy.ones(8))
x.read_direct(numpy.ctypeslib.as_array((ctypes.c_double * 8).from_address(64)))
""")
    finding = lab.run(script).finding(CHECK)
    assert (finding["object"], finding["location"]["line"]) == ("/x", 4)


@SEES_EVERY_SIGNAL
@pytest.mark.needs("h5py")
def test_worker_that_crashes_is_not_taken_for_one_that_its_pool_ended(lab):
    script = lab.script("""\
import h5py, multiprocessing, os, resource, time
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
def work():
    f = h5py.File("a.h5", "w")
    f["x"] = 1
    time.sleep(0.3)
    f.visit(lambda name: os.abort())
multiprocessing.get_context("fork").Process(target=work).start()
""")
    outcome = lab.run(script)
    assert (outcome.status, outcome.finding(CHECK)["location"]["line"]) == (1, 7)


@pytest.mark.needs("h5py")
def test_workers_that_a_pool_ends_are_no_problem(lab):
    script = lab.script((TESTS / "cases/ok-pool-terminated-in-call.py").read_text())
    outcome = lab.run(script)
    assert sum(process["call"] is not None for process in outcome.report["processes"]) == 3
    assert headline(lab, lab.records).startswith("no problems found")
    assert (outcome.status, gate(lab, lab.records)) == (0, 0)


@pytest.mark.parametrize(
    ("how", "verdict", "status"),
    [
        ("well", "no problems found in 1 process", 0),
        ("_exit", "no problems found in 1 process", 0),
        ("fail", "1 process exited with an error; no findings in 1 process", 0),
        ("crash_outside", "1 process crashed; no findings in 1 process", 1),
        ("kill_outside", "1 process died; no findings in 1 process", 1),
        ("kill_in_call", "1 process died; no findings in 1 process", 1),
    ],
)
def test_headline_says_how_the_process_ended(lab, endings, how, verdict, status):
    lab.run([endings, how])
    assert (headline(lab, lab.records), gate(lab, lab.records)) == (verdict, status)
    assert lab.h5san("report", lab.records).status == 0


def test_headline_says_that_the_command_failed(lab, endings):
    lab.run(["sh", "-c", '"$@"; exit 4', "sh", endings, "well"])
    assert headline(lab, lab.records) == "the command exited with 4; no findings in 1 process"


@pytest.mark.parametrize("options", ["", "job=same"])
def test_crash_of_an_earlier_run_is_not_held_against_the_next(lab, endings, options):
    run = ["run", "--out", "records", "--options", options, "--", endings]
    lab.h5san(*run, "crash_in_call")
    outcome = lab.h5san(*run, "well")
    assert outcome.stderr.startswith("h5san: no problems found in 1 process\n")
    assert headline(lab, "records", "--job", "all") == "1 process crashed; 1 error in 2 processes"


@pytest.mark.parallel
@pytest.mark.parametrize("where", [pytest.param("outside", marks=SEES_EVERY_SIGNAL), "inside"])
def test_only_the_rank_with_the_fault_is_blamed(lab, job, where):
    steps = ["open", "sleep=300", "1:die_writing=segfault", "^1:die_writing=wait"]
    outcome = lab.native(launch(lab, where, 3, [job, *steps]), timeout=60)
    [finding] = findings(lab, "records")
    assert (finding["ranks"], finding["location"]["line"]) == ([1], line_of("write"))
    assert "crashed with SIGSEGV inside H5Dwrite on /data" in outcome.stderr
    assert headline(lab, "records").startswith("1 process crashed")


@pytest.mark.parallel
def test_without_signals_it_is_one_of_these_ranks(lab, job):
    steps = ["open", "1:die_writing=segfault", "^1:die_writing=wait"]
    lab.selected(lab.mpi(3, [job, *steps]), "record_dir=records", timeout=60)
    [finding] = findings(lab, "records")
    assert finding["message"] == "one of these ranks died first, inside H5Dwrite on /data"
    assert (finding["ranks"], finding["severity"]) == ([0, 1, 2], "error")


@pytest.mark.parallel
@SEES_EVERY_SIGNAL
@pytest.mark.parametrize("death", ["segfault", "abort"])
def test_rank_that_waits_in_a_call_is_not_blamed_for_anothers_end(lab, job, death):
    steps = ["open", "1:sleep=500", f"1:die={death}", "close"]
    outcome = lab.run(lab.mpi(2, [job, *steps]), timeout=60)
    assert outcome.findings(CHECK) == []
    for log in lab.records.glob("*.h5san-log"):
        log.unlink()
    [finding] = findings(lab, lab.records)
    assert finding["message"] == "one of these ranks died first, perhaps inside H5Fclose"
    assert finding["severity"] == "warning"


@pytest.mark.parallel
@pytest.mark.parametrize("where", ["outside", "inside"])
def test_hang_stays_on_record(lab, job, where):
    command = launch(lab, where, 2, [job, "open", "0:write", "close"], "--hang-timeout", "1")
    outcome = lab.native(command, timeout=60)
    verdict = "the job hung and was ended; 1 error in 2 processes"
    assert f"h5san: {verdict}\n" in outcome.stderr
    assert headline(lab, "records") == verdict
    assert gate(lab, "records", "--check", "id-leak") == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.with_name("other.h5san").write_text("rubbish\n"),
        lambda record: record.write_bytes(record.read_bytes()[:-20]),
        lambda record: record.write_bytes(record.read_bytes() + b"io\tx\n"),
    ],
    ids=["another file", "cut", "corrupt line"],
)
def test_unreadable_record_is_no_clean_run(lab, endings, damage):
    lab.run([endings, "well"])
    damage(*lab.records.iterdir())
    assert headline(lab, lab.records) == "1 record is unreadable; no findings in 1 process"
    assert gate(lab, lab.records) == 2
    sarif = lab.h5san("report", lab.records, "--format", "sarif")
    assert sarif.stderr.startswith("h5san: 1 record is unreadable\n")
    assert not json.loads(sarif.stdout)["runs"][0]["invocations"][0]["executionSuccessful"]


def test_partial_record_is_said_first(lab):
    program = lab.compile("programs/faults/victim.c")
    lab.run([program, "open_file", "limit_file_size", "probe", "close_file"])
    assert headline(lab, lab.records).startswith("1 record is partial; ")
    assert gate(lab, lab.records) == 2


@pytest.mark.parametrize(("severity", "status"), [("advice", 0), ("note", 1)])
def test_fail_on_note_counts_notes(lab, endings, severity, status):
    assert lab.run([endings, "probe"], "--fail-on", severity).status == status
    assert lab.h5san("report", lab.records, "--fail-on", severity).status == status


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ('"$@"; rm -r records', "records was removed while the command ran"),
        ('"$@"; rm records/*', "records were removed while the command ran"),
        ('"$@"; rm records/*; "$@"', "h5san: 1 record was removed; no findings in 1 process"),
        ('ulimit -f 1; trap "" XFSZ; "$@" 2>/dev/null; true', "a limit on file size"),
    ],
)
def test_lost_records_are_not_taken_for_a_connector_that_never_loaded(lab, endings, script, said):
    outcome = lab.h5san("run", "--out", "records", "--", "sh", "-c", script, "sh", endings, "well")
    assert outcome.status == 2
    assert said in outcome.stderr
    assert "never loaded" not in outcome.stderr


def hidden(library, name):
    """The ELF file with one dynamic symbol made local, so that only the library can use it."""
    data = bytearray(library)
    (start,), (count,) = struct.unpack_from("Q", data, 0x28), struct.unpack_from("H", data, 0x3C)
    sections = [struct.unpack_from("IIQQQQII", data, start + 64 * i) for i in range(count)]
    symbols = next(section for section in sections if section[1] == 11)
    names = sections[symbols[6]][4]
    for at in range(symbols[4], symbols[4] + symbols[5], 24):
        if data.startswith(name + b"\0", names + struct.unpack_from("I", data, at)[0]):
            data[at + 4] &= 15
    return data


def test_hidden_symbol_is_named_as_the_reason(lab, endings):
    data = imitations.LIBRARY.read_bytes()
    name = imitations.SONAMES.search(data)[0][:-1].decode()
    (lab.folder / name).write_bytes(hidden(data, b"H5Sget_select_bounds"))
    path = imitations.search_path(lab.folder)["LD_LIBRARY_PATH"]
    script = f'LD_LIBRARY_PATH={path} "$@"'
    run = ["run", "--out", "records", "--", "sh", "-c"]
    outcome = lab.h5san(*run, script, "sh", endings, "well")
    assert outcome.status == 2
    assert re.search(
        r"loaded, but nothing was checked: .*export H5Sget_select_bounds", outcome.stderr
    )
    assert "H5Sget_select_bounds" in lab.h5san("report", "records").stderr
    lab.h5san(*run, f'{script}; "$@"', "sh", endings, "well")
    assert headline(lab, "records") == "1 copy of HDF5 was not checked; no findings in 1 process"
    assert "\nnot checked: HDF5 " in lab.h5san("report", "records").stdout


NEWER = (
    "file\tid=1\tname=a.h5\ndataset\tid=2\tfile=1\tname=/d\n"
    "finding\tcheck=from-the-future\tseverity=warning\tmessage=first\tseen=1\n"
    "finding\tcheck=other%1b\tseverity=fatal\tmessage=first\tseen=1\n"
    "io\tdataset=2\tdirection=sideways\tpath=sync\tselection=all\tsums=1,8\n"
    "io\tdataset=2\tdirection=read\tpath=tunnel\tselection=spiral\tsums=2,16\n"
    "finding\tcheck=name-exists\tseverity=error\tmessage=last\tseen=1\n"
)


@pytest.fixture
def newer(lab):
    header = min(FORMAT_1.glob("*.h5san")).read_text().partition("\n")[0]
    (lab.folder / "0.h5san").write_text(f"{header}\n{NEWER}" + "later\tkey=1\n" * 200)
    return lab.folder


def test_values_of_a_newer_h5san_are_carried_through(lab, newer):
    report = lab.report(newer)
    assert [(f["check"], f["severity"]) for f in report["findings"]] == [
        (r"other\x1b", "error"),
        ("name-exists", "error"),
        ("from-the-future", "warning"),
    ]
    assert [(row["path"], row["bytes"]) for row in report["io"]] == [("tunnel", 16)]
    assert report["processes"][0]["complete"]
    shown = {form: lab.h5san("report", newer, "--format", form) for form in FORMATS}
    assert [outcome.status for outcome in shown.values()] == [0] * len(FORMATS)
    assert "warning[from-the-future]: first" in shown["text"].stdout
    assert "tunnel" in shown["text"].stdout
    assert "tunnel" in shown["csv"].stdout


def test_sarif_result_without_a_place_or_a_file_has_a_location(lab, newer):
    [run] = json.loads(lab.h5san("report", newer, "--format", "sarif").stdout)["runs"]
    places = [r["locations"][0]["physicalLocation"]["artifactLocation"] for r in run["results"]]
    assert [place["uri"] for place in places] == ["job"] * 3
    assert ["ruleIndex" in result for result in run["results"]] == [False, True, False]


def assert_holds(new, old, where):
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list) and not where.endswith(".notes"):
        for index, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    elif where.endswith((".message", ".notes", ".help")):
        assert type(new) is type(old), where
    else:
        assert new == old, where


def test_json_keeps_every_member_of_schema_1(lab):
    """Prose may be reworded, and members added."""
    shutil.copytree(FORMAT_1, lab.folder / "records")
    stored = json.loads((TESTS / "records/schema-1.json").read_text())
    assert_holds(lab.report("records"), stored, "report")
