"""Findings are made and printed on a thread with 48 KiB of stack."""

import pytest
from lab import scenarios

SOURCES = ["programs/causes/failures.c", "programs/trust/alarms.c"]
TOO_MUCH = {"a_million_probes", "probes_in_a_shared_file"}


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("source", "scenario"),
    [(source, name) for source in SOURCES for name in scenarios(source) if name not in TOO_MUCH],
)
def test_findings_are_those_of_a_large_stack(lab, source, scenario):
    def findings(kibibytes):
        folder = lab.folder / str(kibibytes)
        folder.mkdir()
        command = [lab.compile(source), scenario]
        outcome = lab.selected(command, "record_dir=r", {"STACK_KIB": kibibytes}, cwd=folder)
        return outcome.status, [line for line in outcome.stderr.splitlines() if "  at " in line]

    status, places = findings(8192)
    assert status == 0
    assert findings(48) == (status, places)
