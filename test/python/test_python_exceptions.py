"""The explanation of a failed call goes on the exception that it caused, and on no other."""

import json

import pytest
from imitations import HOSTS
from lab import IMPORTABLE, PYTHON

pytestmark = pytest.mark.needs("h5py")

MISSING, REFUSED = ["name-not-found /a"], ["selection-out-of-extent /x"]
CAUGHT = {
    "missing": MISSING,
    "repeated": [MISSING],
    "refused": REFUSED,
    "after_a_handled_failure": [],
    "at_the_line_of_a_handled_failure": [],
    "after_a_finding_that_raised_nothing": [],
    "chained": [[], MISSING],
    "with_clean_up": MISSING,
    "past_what_is_looked_into": [],
    "at_the_recursion_limit": "RecursionError",
}
ENDING_A_TASK = {
    "forked_executor": [],
    "forked_pool": REFUSED,
    "thread": MISSING,
    "thread_pool": [],
}
# This is how Python 3.11 and earlier are served too.
NO_MONITORING = "import sys; [sys.monitoring.use_tool_id(tool, 'other') for tool in (3, 4)]\n"


def notes_in(lab, cases, before=""):
    start = f"{before}import runpy; runpy.run_path('{HOSTS}/raising.py', run_name='__main__')"
    outcome = lab.native([PYTHON, "-c", start, *cases], IMPORTABLE)
    assert outcome.status == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_each_exception_has_its_own_explanation_or_none(lab):
    assert notes_in(lab, ENDING_A_TASK | CAUGHT) == ENDING_A_TASK | CAUGHT


def test_without_monitoring_an_exception_is_explained_as_it_ends_its_task(lab):
    assert notes_in(lab, ENDING_A_TASK, NO_MONITORING) == ENDING_A_TASK


@pytest.mark.parametrize("before", ["", NO_MONITORING], ids=["monitoring", "hooks"])
def test_fatal_exception_is_explained_once(lab, before):
    text = before + "import h5san, h5py\nh5san.enable()\nh5py.File('a.h5', 'w')['absent']\n"
    outcome = lab.native(lab.script(text), IMPORTABLE)
    assert outcome.stderr.count("h5san: ") == 1
    assert "doesn't exist)\"\nh5san: note[name-not-found]" in outcome.stderr


def test_run_still_reports_the_cause_of_a_fatal_exception(lab):
    outcome = lab.run(lab.script("import h5san, h5py\nh5py.File('a.h5', 'w')['absent']\n"))
    assert "doesn't exist)\"\nh5san: note[name-not-found]" in outcome.stderr
    assert outcome.finding("name-not-found")["location"]["line"] == 2
    assert "no problems" not in outcome.stderr


def test_spawned_worker_explains_without_importing_the_module(lab):
    lab.script("import h5py\ndef work(): h5py.File('a.h5', 'w')['absent']\n", "worker.py")
    text = """\
if __name__ == "__main__":
    import multiprocessing, h5san
    h5san.enable()
    import worker
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try: pool.apply(worker.work)
        except KeyError as error: print(*error.__notes__)
"""
    outcome = lab.native(lab.script(text), IMPORTABLE)
    assert outcome.stdout.count("note[name-not-found]") == 1, outcome.stderr
    assert "worker.py:2 in work" in outcome.stdout


def test_importing_the_module_alone_changes_nothing(lab):
    text = """\
import h5san, h5py
try: h5py.File("a.h5", "w")["absent"]
except KeyError as error: print(vars(error), "libh5san" in open("/proc/self/maps").read())
"""
    assert lab.native(lab.script(text), IMPORTABLE).stdout == "{} False\n"
