"""`pytest --h5san` fails the test that caused a finding, and no other."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from imitations import HOSTS, wheels
from lab import H5SAN, IMPORTABLE, PYTHON

pytestmark = pytest.mark.needs("h5py", "pytest")


def run_pytest(lab, *flags, before=(), env=IMPORTABLE):
    shutil.copy(HOSTS / "suite.py", lab.folder)
    command = [*before, PYTHON, "-m", "pytest", "--strict-markers", "--junitxml=junit.xml"]
    return lab.native([*command, f"--basetemp={lab.folder}/tmp", *flags], env)


def verdicts(lab):
    words = {"failure": "failed", "error": "error", "skipped": "skipped"}
    return {
        case.get("name"): next((words[part.tag] for part in case if part.tag in words), "passed")
        for case in ElementTree.parse(lab.folder / "junit.xml").iter("testcase")
    }


@pytest.mark.parametrize(
    ("flags", "how"),
    [
        pytest.param([], {}, id="alone"),
        pytest.param([], {"before": [H5SAN, "run", "--"], "env": {}}, id="under-run"),
        pytest.param(["-n", "2"], {}, id="xdist", marks=pytest.mark.needs("xdist")),
    ],
)
def test_each_test_gets_the_verdict_in_its_name(lab, flags, how):
    outcome = run_pytest(lab, "--h5san", "suite.py", *flags, **how)
    found = verdicts(lab)
    assert len(found) == 21, outcome.stdout
    assert found == {name: re.search("passed|failed|skipped", name)[0] for name in found}
    assert outcome.status == 1
    assert "error[selection-out-of-extent]" in outcome.stdout
    assert re.search(r"suite.py:\d+ in test_leak_failed", outcome.stdout)
    assert "was not checked" not in outcome.stdout


def test_finding_in_an_unexpected_pass_sets_the_exit_status(lab):
    assert run_pytest(lab, "--h5san", "suite.py", "-k", "unexpected_pass").status == 1


def test_clean_and_allowed_tests_exit_with_zero(lab):
    assert run_pytest(lab, "--h5san", "suite.py", "-k", "_passed").status == 0


def test_without_the_flag_nothing_is_loaded_or_failed(lab):
    source = """\
import os, h5py, pytest
kept = []
@pytest.mark.h5san_allow("id-leak")
def test_leak():
    kept.append(h5py.File("a.h5", "w"))
    assert "HDF5_VOL_CONNECTOR" not in os.environ
    assert "libh5san" not in open("/proc/self/maps").read()
"""
    lab.script(source, "test_it.py")
    assert run_pytest(lab).status == 0
    assert verdicts(lab) == {"test_leak": "passed"}


def test_failed_test_gets_the_explanation_of_its_exception(lab):
    lab.script("import h5py\ndef test_it():\n    h5py.File('a.h5', 'w')['absent']\n", "test_it.py")
    lab.script("import h5py\n", "conftest.py")
    outcome = run_pytest(lab, "--h5san")
    assert "KeyError" in outcome.stdout
    assert "note[name-not-found]" in outcome.stdout


def test_finding_while_importing_a_test_module_is_a_collection_error(lab):
    lab.script("import h5py, suite\nsuite.overrun(h5py.File('a.h5', 'w'))\n", "test_it.py")
    outcome = run_pytest(lab, "--h5san")
    assert outcome.status == pytest.ExitCode.INTERRUPTED
    assert "error[selection-out-of-extent]" in outcome.stdout


def test_flag_is_refused_when_plugins_are_off(lab):
    outcome = run_pytest(lab, "--h5san", env=IMPORTABLE | {"HDF5_PLUGIN_PRELOAD": "::"})
    assert outcome.status == pytest.ExitCode.USAGE_ERROR
    assert "--h5san: HDF5_PLUGIN_PRELOAD" in outcome.stderr


FAULTY = """\
import h5py, pytest, suite
from suite import file
def test_handled(file):
    suite.overrun(file)
def test_raised(file):
    file["absent"]
def test_message_is_unchanged(file):
    with pytest.raises(KeyError, match=r"exist\\)\\"$"):
        file["other"]
def test_probe_before_a_failure(file):
    file.get("probed")
    file["x"] = [1]
    assert False
"""


@pytest.mark.parametrize(
    "flags", [[], ["-s"], pytest.param(["-n", "1"], marks=pytest.mark.needs("xdist"))], ids=str
)
def test_findings_are_printed_once_and_nothing_follows_the_summary(lab, flags):
    lab.script(FAULTY, "test_it.py")
    outcome = run_pytest(lab, "--h5san", *flags, env=IMPORTABLE | {"CI": None})
    assert outcome.stdout.count("error[selection-out-of-extent]") == 1
    assert outcome.stdout.count("has no member absent") == 1
    assert re.search(r"^E +h5san: note.*has no member absent", outcome.stdout, re.M)
    assert not re.search(r"^E .*probed", outcome.stdout, re.M)
    assert "3 failed, 1 passed" in outcome.stdout.splitlines()[-1]
    assert outcome.stderr == ""


def test_exceptions_of_unittests_threads_pools_and_imports_are_explained(lab):
    source = """\
import concurrent.futures, h5py, threading, unittest
def look_up(name): h5py.File(name + ".h5", "w")[name]
class Test(unittest.TestCase):
    def test_unit(self): look_up("unit")
def test_thread():
    thread = threading.Thread(target=look_up, args=["thread"])
    thread.start(), thread.join()
def test_pool():
    with concurrent.futures.ThreadPoolExecutor() as pool: pool.submit(look_up, "pool").result()
"""
    lab.script(source, "test_it.py")
    lab.script("import test_it\ntest_it.look_up('imported')\n", "test_other.py")
    outcome = run_pytest(lab, "--h5san", "--continue-on-collection-errors", "-rN")
    names = re.findall(r"has no member (\w+)", outcome.stdout)
    assert sorted(names) == ["imported", "pool", "thread", "unit"]


def test_run_without_the_flag_explains_and_leaves_messages_alone(lab):
    lab.script(FAULTY, "test_it.py")
    outcome = run_pytest(lab, before=[H5SAN, "run", "--"], env={})
    assert re.search(r"^E +h5san: note.*has no member absent", outcome.stdout, re.M)
    assert "2 failed, 2 passed" in outcome.stdout


@pytest.mark.parametrize(
    "flags", [[], pytest.param(["-n", "1"], marks=pytest.mark.needs("xdist"))], ids=str
)
def test_run_honours_the_marker(lab, flags):
    run = {"before": [H5SAN, "run", "--"], "env": {}}
    outcome = run_pytest(lab, "--h5san", "suite.py", "-k", "_passed", *flags, **run)
    assert outcome.status == 0, outcome.stderr
    assert "error[" not in outcome.stderr


def test_marker_hides_nothing_of_the_next_test_at_the_same_line(lab):
    source = """\
import pytest, suite
from suite import file
@pytest.mark.parametrize("n", [pytest.param(0, marks=pytest.mark.h5san_allow), 1, 2])
def test_it(file, n):
    suite.overrun(file)
@pytest.mark.h5san_allow(["id-leak"])
def test_wrong_marker(): pass
"""
    lab.script(source, "test_it.py")
    outcome = run_pytest(lab, "--h5san", before=[H5SAN, "run", "--out", "records", "--"], env={})
    assert list(verdicts(lab).values()) == ["passed", "failed", "failed", "error"]
    assert "h5san_allow takes names of checks" in outcome.stdout
    findings = lab.report("records")["findings"]
    assert sum(f["count"] for f in findings if f["severity"] == "error") == 2


@pytest.mark.needs("pytest_rerunfailures")
def test_each_attempt_of_a_rerun_is_judged_afresh(lab):
    source = """\
import h5py, pytest, suite
from suite import file
attempts = []
def test_first_attempt_only(file):
    attempts.append(1)
    if len(attempts) == 1: suite.overrun(file)
def test_every_attempt(file):
    suite.overrun(file)
def test_flaky_by_itself(file):
    attempts.append(2)
    assert attempts.count(2) == 2
def test_leak(tmp_path):
    attempts.append(h5py.File(tmp_path / "a.h5", "w"))
"""
    lab.script(source, "test_it.py")
    outcome = run_pytest(lab, "--h5san", "--reruns", "1")
    assert re.findall(r"^FAILED test_it.py::(\w+)", outcome.stdout, re.M) == [
        "test_every_attempt",
        "test_leak",
    ]
    assert "2 failed, 2 passed, 4 rerun" in outcome.stdout


@pytest.mark.needs("netCDF4")
def test_both_packages_hdf5s_are_judged(lab):
    source = """\
import netCDF4, pytest, suite
from suite import file
def test_h5py(file): suite.overrun(file)
def test_netcdf(): suite.kept.append(netCDF4.Dataset("a.nc", "w"))
@pytest.mark.h5san_allow("object-leak")
def test_allowed(): suite.kept.append(netCDF4.Dataset("b.nc", "w"))
def test_clean(): netCDF4.Dataset("c.nc", "w").close()
"""
    lab.script(source, "test_it.py")
    outcome = run_pytest(lab, "--h5san", "test_it.py", env=IMPORTABLE | wheels(lab.folder))
    assert list(verdicts(lab).values()) == ["failed", "failed", "passed", "passed"]
    assert outcome.stderr == ""
