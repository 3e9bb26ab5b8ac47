"""A line that tries name after name is only counted, but the failure that ends it is explained."""

import re

import pytest

CAUSES = {
    "member": ["/fields has no member densty", "did you mean density?"],
    "link": ["/fields has no member densty", "the members of /fields are: density"],
    "attribute": ["/fields has no attribute densty", "did you mean density?"],
    "taken": ["/fields/densty in density: it already exists, as a dataset of int32, shape 4"],
    "file": ["densty: there is no such file", "did you mean density?"],
}
SCRIPT = """
import h5py
with h5py.File('a.h5', 'w') as f:
    f['fields/density'] = 1
    for name in [*map(str, range(300)), 'densty']:
        try:
            f['fields'][name]
        except KeyError:
            if name == 'densty':
                f.attrs['failed'] = True
                raise
"""


@pytest.fixture
def trials(lab):
    return lab.compile("programs/trials.c")


def assert_one_note(outcome, phrases):
    assert len(re.findall(r"note\[", outcome.stderr)) == 1, outcome.stderr
    for phrase in phrases:
        assert phrase in " ".join(outcome.stderr.split())


@pytest.mark.parametrize("end", ["closes", "exits"])
@pytest.mark.parametrize("kind", CAUSES)
def test_last_of_many_trials_is_explained_after_a_bad_end(lab, trials, kind, end):
    assert_one_note(lab.run([trials, kind, end, 300]), CAUSES[kind])
    assert_one_note(lab.selected([trials, kind, end, 300]), CAUSES[kind])


@pytest.mark.parametrize("count", [16, 17, 18, 300])
def test_each_trial_is_counted_once_and_few_are_explained(lab, trials, count):
    outcome = lab.run([trials, "member", "succeeds", count])
    assert (outcome.status, "note[" in outcome.stderr) == (0, False)
    counts = [finding["count"] for finding in outcome.report["findings"]]
    assert sorted(counts) == [1] * min(count, 17) + [count - 17] * (count > 17)
    assert len(outcome.report["problems"]) == 1


def test_last_trial_is_explained_with_the_public_interface_alone(lab, trials):
    outcome = lab.run([trials, "attribute", "closes", 300], options="internals=0")
    assert_one_note(outcome, CAUSES["attribute"])


def test_trial_that_work_followed_is_not_blamed(lab, trials):
    outcome = lab.run([trials, "member", "works", 300])
    assert (outcome.status, "note[" in outcome.stderr) == (1, False)


def test_last_trial_is_named_after_an_abort(lab, trials):
    assert_one_note(lab.run([trials, "member", "aborts", 300]), ["/fields/densty"])


def test_suppression_sees_each_trial(lab, trials):
    (lab.folder / "rules").write_text("name-not-found:/fields/trial2*\n")
    outcome = lab.run([trials, "member", "succeeds", 100], options="suppressions=rules")
    assert outcome.report["suppressions"][0]["hits"] == 11


def test_line_that_misses_in_file_after_file_only_glances_until_the_exit(lab):
    program = lab.compile("programs/repeated_failures.c")
    outcome = lab.run([program, "files"])
    notes = {
        finding["object"]: " ".join(finding["notes"]) for finding in outcome.report["findings"]
    }
    assert "has 100 members" in notes["/missing17"]
    assert "has at least 32 members" in notes["/missing18"]
    assert "has 100 members" in notes["/missing29"]


@pytest.mark.parametrize("internals", [0, 1])
def test_repeats_above_the_connector_are_counted_by_their_arguments(lab, internals):
    program = lab.compile("programs/repeated_failures.c")
    outcome = lab.run([program, "arguments"], options=f"internals={internals}")
    counts = {
        re.search(r"the rank is (\d+)", finding["message"])[1] + finding["severity"]: finding[
            "count"
        ]
        for finding in outcome.report["findings"]
    }
    assert counts == {"40note": 60, "41note": 30, "40error": 7, "41error": 3}


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("way", ["run", "selected"])
def test_exception_after_many_handled_ones_is_explained(lab, way):
    assert_one_note(getattr(lab, way)(lab.script(SCRIPT)), CAUSES["member"])
