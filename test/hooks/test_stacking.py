"""h5san beneath another connector."""

import pytest
from jobs import EVENTS
from lab import HDF5_CONFIGURATION, HDF5_VERSION, PLUGINS, marked_line

THREADS = "#define H5_HAVE_THREADSAFE 1" in HDF5_CONFIGURATION and HDF5_VERSION[:2] == (1, 14)
PASS_THROUGH = {"HDF5_VOL_CONNECTOR": "pass_through under_vol=0;under_info={}"}


def line_of(mark):
    return marked_line(EVENTS, mark)


def rows(report):
    return {
        (row["direction"], row["path"], (row["location"] or {}).get("line"), row["bytes"])
        for row in report["io"]
    }


@pytest.fixture(params=["in the wait", "on a thread"])
def later(lab, request):
    """The variables that select the `later` connector over the native one."""
    threaded = request.param == "on a thread"
    if threaded and not THREADS:
        pytest.skip("the connector's thread needs a thread-safe HDF5 1.14")
    folder = lab.folder / "plugins"
    folder.mkdir()
    (folder / "liblater.so").symlink_to(lab.compile("programs/jobs/later.c", "-shared", "-fPIC"))
    return {
        "HDF5_VOL_CONNECTOR": "later under_vol=0;under_info={}",
        "HDF5_PLUGIN_PATH": folder,
        "LATER_THREAD": "1" if threaded else None,
    }


def test_deferred_transfer_has_the_path_background(lab, events, later):
    outcome = lab.run([events, "correct"], env=later)
    assert (outcome.status, outcome.stdout) == (0, "pending 1, failed 0\n")
    assert outcome.findings() == []
    assert {row[:2] for row in rows(outcome.report)} == {("write", "background"), ("read", "sync")}
    assert ("read", "sync", line_of("get"), 16) in rows(outcome.report)


def test_refusal_reaches_the_event_set(lab, events, later):
    outcome = lab.run([events, "overrun"], env=later)
    assert outcome.status == 1, outcome.stderr
    assert outcome.stdout.splitlines()[:3] == [
        "returned 0",
        "pending 1, failed 1",
        f"H5Dwrite_async at line {line_of('bad')}",
    ]
    assert "dimension 0 selects 2..5, but the dataset ends at 3" in outcome.stdout
    finding = outcome.finding("selection-out-of-extent")
    assert finding["object"] == "/data"
    assert finding["message"].startswith("H5Dwrite")


def test_variable_alone_works_beneath_a_connector(lab, events, later):
    beneath = {
        "HDF5_VOL_CONNECTOR": "later under_vol=453;under_info={}",
        "HDF5_PLUGIN_PATH": f"{later['HDF5_PLUGIN_PATH']}:{PLUGINS}",
    }
    outcome = lab.native([events, "overrun"], env=later | beneath)
    assert outcome.status == 0
    assert outcome.stderr.count("error[selection-out-of-extent]") == 1


def test_paths_and_lines_are_the_users_beneath_pass_through(lab, events):
    outcome = lab.run([events, "correct"], env=PASS_THROUGH)
    assert (outcome.status, outcome.stdout) == (0, "pending 0, failed 0\n")
    assert rows(outcome.report) == {
        ("write", "async_inline", line_of("put"), 16),
        ("read", "sync", line_of("get"), 16),
    }


def test_refusal_returns_at_once_through_pass_through(lab, events):
    outcome = lab.run([events, "overrun"], env=PASS_THROUGH)
    assert (outcome.status, outcome.stdout) == (1, "returned -1\npending 0, failed 0\n")
    assert outcome.finding("selection-out-of-extent")["location"]["line"] == line_of("bad")


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("native", "h5san"),
        ("h5san enforce=0", "h5san enforce=0"),
        ("async under_vol=0;under_info={}", "async under_vol=453;under_info={}"),
        ("async under_vol=453;under_info={}", "async under_vol=453;under_info={}"),
        (
            "cache config=c;under_vol=512;under_info={under_vol=0;under_info={}}",
            "cache config=c;under_vol=512;under_info={under_vol=453;under_info={}}",
        ),
        (
            "a under_vol=4530;under_info={under_vol=0;under_info={}}",
            "a under_vol=4530;under_info={under_vol=453;under_info={}}",
        ),
    ],
)
def test_run_slides_in_just_above_the_native_connector(lab, theirs, ours):
    command = ["run", "--", "printenv", "HDF5_VOL_CONNECTOR"]
    assert lab.h5san(*command, env={"HDF5_VOL_CONNECTOR": theirs}).stdout == ours + "\n"


@pytest.mark.parametrize("theirs", ["daos", "async under_vol=4004;under_info={}"])
def test_run_says_why_it_cannot_go_beneath(lab, theirs):
    outcome = lab.h5san("run", "--", "echo", "ran", env={"HDF5_VOL_CONNECTOR": theirs})
    assert (outcome.status, outcome.stdout) == (2, "")
    assert f"'{theirs}', and h5san cannot go beneath it" in outcome.stderr
    assert "no under_vol=0" in outcome.stderr
