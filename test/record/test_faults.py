"""Whatever goes wrong around h5san, the program gets native results and at most one warning."""

import os
import random
import re
import shutil
from dataclasses import dataclass

import pytest

WORK = ["transfer", "convert", "fail_calls"]
OVERRUN = "error[selection-out-of-extent]"
MAPPINGS = pytest.mark.parametrize("mapping", ["always", "never"])


@dataclass
class Result:
    seen: tuple  # all that the program can tell
    stderr: str

    @property
    def warnings(self):
        """What h5san says about itself, as opposed to findings and the hints that go with them."""
        lines = re.findall(r"^h5san: (?!\w+\[).*", self.stderr, re.MULTILINE)
        return [line for line in lines if not {"-g", "max_repeats=0"} & set(line.split())]


class Victim:
    def __init__(self, lab):
        self.lab = lab
        self.program = lab.compile("programs/faults/victim.c")
        shim = lab.compile("programs/faults/shim.c", "-shared", "-fPIC", "-ldl", "-Wl,--as-needed")
        self.env = {
            "LD_PRELOAD": f"{shim} {os.environ.get('LD_PRELOAD', '')}",
            "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        }

    def result(self, outcome):
        files = {}
        for path in (self.lab.folder / "out.h5", self.lab.folder / "mine"):
            if path.exists():
                files[path.name] = path.read_bytes()
                path.unlink()
        return Result((outcome.status, outcome.stdout, files), outcome.stderr)

    def native(self, steps):
        """HDF5 would carry the overrun out, so a refused one must equal none."""
        outcome = self.lab.native([self.program, *(s for s in steps if s != "overrun")])
        assert (outcome.status, outcome.stderr) == (0, ""), outcome.stdout
        return self.result(outcome)

    def watched(self, steps, options="", **env):
        command, options = [self.program, *steps], f"record_dir=records {options}"
        return self.result(self.lab.selected(command, options, self.env | env))

    def compare(self, steps, options=""):
        native, watched = self.native(steps), self.watched(steps, options)
        assert watched.seen == native.seen, watched.stderr
        assert len(watched.warnings) <= 1, watched.stderr
        return watched


@pytest.fixture
def victim(lab):
    return Victim(lab)


@pytest.mark.parametrize(
    ("options", "lasting"),
    [("print=0 record_mmap=never", ""), ("record_mmap=always", ""), ("record_mmap=never", "+")],
    ids=["recording", "printing", "for good"],
)
def test_each_allocation_may_fail(lab, victim, options, lasting):
    steps = ["open_file", "overrun", *WORK, "leak", "close_file"]
    (lab.folder / "rules").write_text("lossy-conversion:/known\nname-exists:/other\n")
    options += " suppressions=rules"
    native = victim.native(steps)
    assert victim.watched(steps, options, COUNT_ALLOCATIONS="count").warnings == []
    checks = {f["check"] for f in lab.report("records")["findings"]}
    assert checks >= {"selection-out-of-extent", "lossy-conversion", "name-not-found"}
    shutil.rmtree(lab.folder / "records")

    wrong, warned = {}, 0
    tried = range(1, int((lab.folder / "count").read_text()) + 1)
    if not os.environ.get("H5SAN_EVERY_ALLOCATION"):
        tried = random.Random(options + lasting).sample(tried, 120)
    for nth in tried:
        result = victim.watched(steps, options, FAIL_ALLOCATION=f"{nth}{lasting}")
        warned += bool(result.warnings)
        if result.seen != native.seen or len(result.warnings) > 1:
            wrong[nth] = (result.seen[0], result.seen[1][-60:], result.warnings)
    assert wrong == {}
    # A few allocations serve only to save time, or to word a complaint about options.
    assert warned > 0.7 * len(tried)
    assert lab.report("records", "--job", "all")["findings"]


@MAPPINGS
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("limit_file_size", "File too large"),
        ("fill_disk", "No space left on device"),
        ("remove_records", "removed"),
    ],
)
def test_finding_is_not_lost_with_the_record(lab, victim, mapping, fault, cause):
    steps = ["open_file", fault, "probe", *WORK, "overrun", "close_file"]
    result = victim.compare(steps, f"print=0 record_mmap={mapping}")
    assert cause in result.warnings[0]
    assert OVERRUN in result.stderr or OVERRUN in lab.h5san("report", "records").stdout


@MAPPINGS
def test_record_that_ran_out_of_room_says_that_it_is_partial(lab, victim, mapping):
    steps = ["open_file", "limit_file_size", "probe", "close_file"]
    victim.compare(steps, f"record_mmap={mapping}")
    assert [process["partial"] for process in lab.report("records")["processes"]] == [True]


@MAPPINGS
def test_disk_may_be_full_from_the_start(lab, victim, mapping):
    steps = ["fill_disk", "open_file", *WORK, "overrun", "close_file"]
    result = victim.compare(steps, f"print=0 record_mmap={mapping}")
    assert "No space left on device" in result.warnings[0]
    assert OVERRUN in result.stderr
    assert "a full disk" in lab.h5san("report", "records").stderr


@MAPPINGS
def test_removal_of_a_correct_programs_record_is_mentioned(victim, mapping):
    result = victim.compare(["open_file", "remove_records", "close_file"], f"record_mmap={mapping}")
    assert "removed" in result.warnings[0]


@MAPPINGS
def test_write_protected_folder_costs_only_new_records(lab, victim, mapping):
    steps = ["open_file", "protect_records", "probe", "overrun", "close_file"]
    result = victim.compare(steps, f"print=0 record_mmap={mapping}")
    assert "Permission denied" in result.warnings[0]
    report = lab.report("records")
    assert [(p["complete"], p["partial"]) for p in report["processes"]] == [(True, False)]
    assert report["findings"][0]["check"] == "selection-out-of-extent"


@pytest.mark.parametrize(
    "start",
    [
        ["open_file", "close_stderr"],
        ["close_stderr", "open_file", "require_file_as_stderr"],
        ["break_stderr", "open_file"],
    ],
    ids=["closed", "taken by the file", "pipe without a reader"],
)
def test_stderr_may_be_gone(lab, victim, start):
    assert victim.compare([*start, *WORK, "overrun", "close_file"]).stderr == ""
    assert OVERRUN in lab.h5san("report", "records").stdout


@MAPPINGS
def test_file_under_the_records_old_descriptor_is_left_alone(victim, mapping):
    steps = ["open_file", "close_file", "close_all", "open_file", "probe", "overrun", "close_file"]
    result = victim.compare(steps, f"record_mmap={mapping}")
    assert result.seen[2]["mine"] == b""
    assert "Bad file descriptor" in result.warnings[0]
    assert OVERRUN in result.stderr


@MAPPINGS
@pytest.mark.parametrize(
    "start",
    [
        ["open_file", "use_all_descriptors"],
        ["start_hdf5", "use_all_descriptors", "free_one_descriptor", "open_file"],
    ],
    ids=["later", "all but the file's"],
)
def test_descriptors_may_run_out(victim, mapping, start):
    result = victim.compare([*start, "transfer", "overrun", "close_file"], f"record_mmap={mapping}")
    assert OVERRUN in result.stderr


@MAPPINGS
def test_fork_while_another_thread_is_in_a_hook(lab, victim, mapping):
    steps = ["open_file", "fork_beside_a_thread", "overrun", "close_file"]
    assert victim.compare(steps, f"record_mmap={mapping}").warnings == []
    assert [process["complete"] for process in lab.report("records")["processes"]] == [True]


def test_record_follows_no_link_and_overwrites_nothing(lab, victim):
    (lab.folder / "records").mkdir()
    (lab.folder / "precious").write_text("results\n")
    assert victim.watched(["take_record_names", "open_file", "close_file"]).seen[0] == 0
    assert (lab.folder / "precious").read_text() == "results\n"
    assert not (lab.folder / "absent").exists()
    assert [process["complete"] for process in lab.report("records")["processes"]] == [True]


def test_record_is_closed_on_exec(lab, victim):
    listing = victim.watched(["open_file", "list_descriptors_after_exec"]).seen[1]
    assert len(lab.report("records")["processes"]) == 1
    assert " 1 -> pipe:" in listing
    assert ".h5san" not in listing


@MAPPINGS
@pytest.mark.parametrize(
    "fault", ["fill_disk", "limit_file_size", "remove_records", "fork_beside_a_thread"]
)
def test_trace_changes_nothing_for_the_program(victim, mapping, fault):
    steps = ["open_file", fault, "probe", *WORK, "leak", "close_file"]
    watched = victim.watched(steps, f"trace=1 record_mmap={mapping}")
    assert watched.seen == victim.native(steps).seen, watched.stderr


@MAPPINGS
def test_file_under_the_traces_old_descriptor_is_left_alone(victim, mapping):
    steps = ["open_file", "close_file", "close_all", "open_file", "probe", "close_file"]
    watched = victim.watched(steps, f"trace=1 record_mmap={mapping}")
    assert "cannot write the trace: Bad file descriptor" in watched.stderr
    assert watched.seen == victim.native(steps).seen
