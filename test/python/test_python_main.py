"""`python -m h5san`."""

import re

import pytest
from lab import IMPORTABLE, PYTHON

pytestmark = pytest.mark.needs("h5py")

SHOW = """\
import h5py, sys
h5py.File("a.h5", "w").close()
print(__name__, sys.argv[1:], sys.flags.optimize, sys.warnoptions)
sys.exit(7)
"""


def module(lab, *words, start="-m h5san"):
    return lab.native([PYTHON, *start.split(), *words], IMPORTABLE)


@pytest.mark.parametrize(
    "words", [["show.py"], ["-m", "show"], ["--", "show.py"], ["app"], ["plain"], ["-c", SHOW]]
)
def test_script_keeps_its_arguments_and_status(lab, words):
    (lab.folder / "app").mkdir()
    for name in ("show.py", "plain", "app/__main__.py"):
        lab.script(SHOW, name)
    outcome = module(lab, "--out", "records", "--color=never", *words, "--out", "a b", "")
    assert (outcome.status, outcome.stdout) == (7, "__main__ ['--out', 'a b', ''] 0 []\n")
    assert len(lab.report("records")["processes"]) == 1


@pytest.mark.parametrize(
    "start", ["-O -W ignore -m h5san", "-Wignore -Om h5san", "-Wignore -Omh5san"]
)
def test_interpreter_keeps_its_flags(lab, start):
    outcome = module(lab, lab.script(SHOW)[1], start=start)
    assert outcome.stdout == "__main__ [] 1 ['ignore']\n", outcome.stderr


def test_every_command_is_passed_on_even_beside_a_file_of_its_name(lab):
    commands = re.findall(r"^  ([a-z]+) ", lab.h5san("--help").stdout, re.MULTILINE)
    assert {"run", "report", "env"} <= set(commands)
    for command in commands:
        lab.script("", command)
        assert module(lab, command, "--help") == lab.h5san(command, "--help")
    assert module(lab, "--version") == lab.h5san("--version")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "no script to run\nusage: python -m h5san"),
        (["--out", "show.py"], "no script to run after --out show.py\n"),
        (["missing.py"], "'missing.py' is neither a script nor a command"),
        (["reprot"], "'reprot' is neither a script nor a command"),
        (["--fail-on=often", "show.py"], "often"),
    ],
)
def test_wrong_usage_is_named(lab, words, complaint):
    lab.script(SHOW, "show.py")
    outcome = module(lab, *words)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert complaint in outcome.stderr
