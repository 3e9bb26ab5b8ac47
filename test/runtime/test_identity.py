"""An object is its file and address: sharing a name with another changes no verdict."""

import pytest
from lab import marked_line

SOURCE = "programs/trust/identity.c"
PLUGIN = "programs/trust/plugin.c"


def run(lab, scenario, **env):
    return lab.run([lab.compile(SOURCE, "-ldl", link_h5san=True), scenario], env=env)


def written(outcome):
    rows = outcome.report["io"]
    return sorted((row["file"], row["object"], row["bytes"]) for row in rows)


@pytest.mark.parametrize(
    ("scenario", "name"), [("renamed", "/old"), ("deleted", "/x (deleted)"), ("file_renamed", "/x")]
)
def test_each_of_two_datasets_with_one_name_is_judged_by_its_own_layout(lab, scenario, name):
    outcome = run(lab, scenario)
    assert "does not hold" not in outcome.stderr
    assert [(f["check"], f["object"], f["count"]) for f in outcome.alarms] == [
        ("selection-out-of-extent", name, 2)
    ]


@pytest.mark.parametrize("scenario", ["copied_to_a_freed_address", "totals_across_a_rename"])
def test_later_object_or_name_raises_nothing(lab, scenario):
    outcome = run(lab, scenario)
    assert (outcome.status, outcome.alarms) == (0, []), outcome.stderr


def test_relative_name_in_two_folders_gets_two_rows(lab):
    assert written(run(lab, "one_name_in_two_folders")) == [
        (f"{lab.folder}/b/out.h5", "/x", 12),
        ("out.h5", "/x", 8),
    ]


def test_relative_name_in_two_processes_folders_gets_two_rows(lab):
    program = lab.compile(SOURCE, "-ldl", link_h5san=True)
    script = 'for f in a bb; do FOLDER=$f "$0" one_name_in_a_folder; done'
    assert written(lab.run(["sh", "-c", script, program])) == [
        (f"{lab.folder}/bb/out.h5", "/x", 8),
        ("out.h5", "/x", 4),
    ]


@pytest.mark.unsanitized
def test_library_loaded_at_an_unloaded_ones_address_gets_its_own_line(lab):
    first = lab.compile(PLUGIN, "-shared", "-fPIC")
    second = lab.compile(PLUGIN, "-shared", "-fPIC", "-DSECOND")
    outcome = run(lab, "libraries_in_turn", FIRST=first, SECOND=second)
    assert outcome.stdout.count("1") > 3, "the libraries never shared an address"
    assert {row["location"]["line"]: row["calls"] for row in outcome.report["io"]} == {
        marked_line(PLUGIN, "first"): 3,
        marked_line(PLUGIN, "second"): 3,
    }
