"""The man page agrees with the command's own help."""

import re
import shutil

import pytest
from lab import PREFIX

MANUAL = PREFIX / "share/man/man1/h5san.1"
COMMANDS = ["run", "report", "diff", "inspect", "explain", "doctor", "env"]


def manual_sections():
    text = MANUAL.read_text().replace("\\-", "-")
    return dict(re.findall(r"^\.SS (\w+)\n(.*?)(?=^\.S[SH] )", text, re.MULTILINE | re.DOTALL))


def test_manual_has_a_section_for_each_command(lab):
    listed = re.findall(r"^  ([a-z]+)  ", lab.h5san("--help").stdout, re.MULTILINE)
    assert set(manual_sections()) == set(listed) == set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_manual_lists_only_flags_that_the_command_has(lab, command):
    documented = re.findall(r"^\.TP\n\\fB(--[a-z-]+)", manual_sections()[command], re.MULTILINE)
    offered = re.findall(r"^  (--[a-z-]+)", lab.h5san(command, "--help").stdout, re.MULTILINE)
    assert set(documented) <= set(offered)
    assert documented or command in ("doctor", "env")


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
def test_manual_is_typeset_without_warnings(lab):
    outcome = lab.native(["groff", "-man", "-ww", "-Tutf8", MANUAL])
    assert (outcome.status, outcome.stderr) == (0, "")
    assert lab.h5san("--version").stdout.strip() in outcome.stdout
