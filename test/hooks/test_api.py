"""h5san.h gives the same answers in a program by itself and under `h5san run`."""

import pytest
from lab import TESTS

OUTSIDE = "selection-out-of-extent"


@pytest.fixture(params=["alone", "launched"])
def launch(request, lab):
    return lab.native if request.param == "alone" else lab.run


def answers(outcome):
    assert outcome.status in ((0, 1) if outcome.report else (0,)), outcome.stderr
    return dict(line.split(": ", 1) for line in outcome.stdout.splitlines())


def scenario(lab, name):
    return [lab.compile("programs/api.c", link_h5san=True), name]


def test_registering_twice_gives_one_connector(lab, launch):
    said = answers(launch(scenario(lab, "registration")))
    assert said.pop("version") in lab.h5san("--version").stdout.split()
    assert said == {
        "same class": "1",
        "by name": "1",
        "by value": "1",
        "connector": "h5san",
        "accessible": "1",
        "deleted": "0",
    }


def test_correct_program_prints_nothing_and_leaves_no_record(lab):
    outcome = lab.native(scenario(lab, "registration"))
    assert (outcome.status, outcome.stderr, list(lab.folder.iterdir())) == (0, "", [])


def test_last_transfer_and_totals_follow_each_call_and_outlive_the_handle(lab, launch):
    assert answers(launch(scenario(lab, "transfers"))) == {
        "new": "none",
        "new totals": "0 reads of 0, 0 writes of 0, 0 failed, 0 collective",
        "written": "good sync write 64 bytes, mode -1 ''",
        "read": "good async_inline read 24 bytes, mode -1 ''",
        "overrun": "failed sync write 0 bytes, mode -1 ''",
        "reopened": "1 reads of 24, 2 writes of 64, 1 failed, 0 collective",
        "totals": "1 reads of 24, 3 writes of 128, 1 failed, 0 collective",
    }


def test_bad_arguments_give_a_negative_answer_and_no_error_frames(lab, launch):
    assert answers(launch(scenario(lab, "bad_arguments"))) == {
        "native dataset": "1 1",
        "closed dataset": "1 1",
        "file": "1 1",
        "invalid id": "1 1",
        "transfer list": "1",
        "unknown check": "-1",
        "frames": "0",
    }


def test_no_function_touches_the_error_stack(lab, launch):
    said = answers(launch(scenario(lab, "error_stack")))
    assert said == {"verdict": "refused", "frames gained": "0", "same text": "1"}


def test_enforce_0_holds_for_its_own_file_only(lab, launch):
    said = answers(launch(scenario(lab, "options_for_each_file")))
    assert said == {"strict": "refused", "lenient": "done", "later": "refused", "findings": "3"}


def test_environment_overrides_the_options_of_a_file(lab):
    command = scenario(lab, "options_for_each_file")
    assert answers(lab.native(command, {"H5SAN_OPTIONS": "enforce=1"}))["lenient"] == "refused"


def test_wrong_option_gets_one_message_and_the_rest_apply(lab, launch):
    outcome = launch(scenario(lab, "wrong_option"))
    assert answers(outcome) == {"verdict": "done"}
    (message,) = [line for line in outcome.stderr.splitlines() if "enfroce" in line]
    assert "enforce" in message


def test_callback_and_counts_see_every_finding(lab, launch):
    outcome = launch(scenario(lab, "findings"))
    said = answers(outcome)
    message, notes, advice = said.pop("message"), said.pop("notes"), said.pop("help")
    assert "H5Dwrite" in message
    assert "8..11" in notes
    assert "H5Dset_extent" in advice
    assert message in outcome.stderr
    assert said.pop("source").endswith("api.c")
    source = (TESTS / "programs/api.c").read_text().splitlines()
    assert "H5Dwrite(dataset" in source[int(said.pop("line")) - 1]
    del said["inside"]
    assert said == {
        "at first": "0",
        "check": OUTSIDE,
        "severity": "3",
        "file": "out.h5",
        "object": "/x",
        "function": "overrun",
        "verdict": "refused",
        "callbacks": "30",
        "errors": "30",
        "warnings and errors": "31",
        "mismatches": "1",
        "grave mismatches": "0",
    }


def test_transfer_made_inside_the_callback_is_recorded(lab):
    said = answers(lab.native(scenario(lab, "findings")))
    assert said["inside"] == "good sync write 8 bytes, mode -1 ''"


def test_launcher_records_a_linked_programs_findings_once(lab):
    outcome = lab.run(scenario(lab, "findings"))
    assert sum(finding["count"] for finding in outcome.findings(OUTSIDE)) == 30
    assert len(outcome.report["processes"]) == 1


def test_works_again_after_h5close(lab, launch):
    expected = {"findings": "3"}
    for life in (1, 2, 3):
        expected[f"life-{life} verdict"] = "refused"
        expected[f"life-{life}"] = "0 reads of 0, 2 writes of 32, 1 failed, 0 collective"
    assert answers(launch(scenario(lab, "after_h5close"))) == expected


def test_works_from_cpp(lab, launch):
    program = lab.compile("programs/api.cpp", "-Wall", "-Wextra", "-Werror", link_h5san=True)
    assert answers(launch([program])) == {"bytes": "32", "failed": "1", "checks": OUTSIDE}


def collective(lab, *options):
    return lab.mpi(2, [lab.compile("programs/api_collective.c", link_h5san=True), *options])


@pytest.mark.parallel
def test_modes_and_causes_come_as_values_and_as_names(lab, launch):
    ran, fell_back = "4 H5D_MPIO_CONTIGUOUS_COLLECTIVE", "0 H5D_MPIO_NO_COLLECTIVE"
    none = "0 H5D_MPIO_COLLECTIVE"
    conversion = "258 H5D_MPIO_DATATYPE_CONVERSION, H5D_MPIO_NO_SELECTION_IO"
    expected = {}
    for rank, local in enumerate([none, conversion]):
        expected[f"plain on {rank}"] = f"{ran}; {none}; {none}"
        expected[f"converted on {rank}"] = f"{fell_back}; {local}; {conversion}"
        expected[f"totals on {rank}"] = f"{ran}; {local}; {conversion}"
        expected[f"collective on {rank}"] = "1 of 2"
    assert answers(launch(collective(lab), timeout=60)) == expected


@pytest.mark.parallel
def test_query_io_mode_0_gives_no_mode(lab):
    said = answers(lab.native(collective(lab, "query_io_mode=0"), timeout=60))
    assert said["plain on 0"] == said["converted on 1"] == said["totals on 1"] == "-1 ; 0 ; 0 "
