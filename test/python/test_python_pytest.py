"""`pytest --h5san` fails the test that caused a finding, and no other."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from imitations import HOSTS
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
