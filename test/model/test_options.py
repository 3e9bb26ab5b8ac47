"""The connector's options, as a program under it meets them."""

import re
import signal

import pytest
from lab import SOURCE

ERROR = "error[selection-out-of-extent]"
WARNING = "warning[dataspace-mismatch]"


def connector(string):
    return {"HDF5_VOL_CONNECTOR": f"h5san {string}"}


@pytest.mark.parametrize("string", ["", "under_vol=0;under_info={}", "log_path=log"])
def test_correct_program_prints_nothing_and_leaves_no_file(lab, probe, string):
    outcome = lab.selected([probe, "good", "async"], env=connector(string))
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "written\n", "")
    assert list(lab.folder.iterdir()) == []


def test_error_is_not_fatal_by_default(lab, probe):
    outcome = lab.selected([probe, "over", "good"], env=connector("under_vol=0;under_info={}"))
    assert (outcome.status, outcome.stdout) == (0, "failed\nwritten\n")
    assert outcome.stderr.count(ERROR) == 1


def test_variable_overrides_the_connector_string_option_by_option(lab, probe):
    env = connector("halt_on_error=1;exitcode=11")
    assert lab.selected([probe, "over"], env=env).status == 11
    assert lab.selected([probe, "over"], "exitcode=12", env=env).status == 12


def test_flags_override_the_variable_which_overrides_the_connector_string(lab, probe):
    command, env = [probe, "over"], connector("halt_on_error=1 exitcode=11")
    assert lab.run(command, env=env).status == 11
    assert lab.run(command, options="exitcode=12", env=env).status == 12
    assert lab.run(command, "--options", "exitcode=13", options="exitcode=12", env=env).status == 13


def test_out_flag_overrides_record_dir(lab, probe):
    lab.run([probe, "good"], options="record_dir=second", env=connector("record_dir=first"))
    assert list(lab.folder.iterdir()) == [lab.records]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("halt_on_error=1", 1),
        ("halt_on_error=1:exitcode=42", 42),
        ("abort_on_error=1", -signal.SIGABRT),
    ],
)
def test_halting_passes_a_warning_and_stops_at_the_first_error(lab, probe, options, status):
    outcome = lab.selected([probe, "wide", "over", "good"], f"{options} record_dir=out")
    assert (outcome.status, outcome.stdout) == (status, "written\n")
    assert ERROR in outcome.stderr
    assert [f["severity"] for f in lab.report("out")["findings"]] == ["error", "warning"]


@pytest.mark.parametrize("way", ["variable", "string", "flag"])
@pytest.mark.parametrize(
    ("options", "status"),
    [("halt_on_error = 0, exitcode = 9", 0), ("job=a,halt_on_error=1,exitcode=9", 9)],
)
def test_blanks_and_commas_mean_the_same_everywhere(lab, probe, way, options, status):
    if way == "flag":
        outcome = lab.run([probe, "over"], "--fail-on", "never", "--options", options)
    elif way == "string":
        outcome = lab.selected([probe, "over"], env=connector(options))
    else:
        outcome = lab.selected([probe, "over"], options)
    assert outcome.status == status
    assert "option" not in outcome.stderr


def test_tilde_is_the_home_folder(lab, probe):
    home = lab.folder / "my home"
    home.mkdir()
    (home / "rules").write_text("dataspace-mismatch:*")
    options = "record_dir=~/a:log_path=~/log:suppressions=~/rules"
    lab.selected([probe, "over", "wide"], options, env={"HOME": home})
    flags = ["--out=~/b", "--suppressions=~/rules"]
    lab.h5san("run", *flags, "--", probe, "over", "wide", env={"HOME": home})
    assert list(lab.folder.iterdir()) == [home]
    assert ERROR in next(home.glob("log.*")).read_text()
    for folder in "ab":
        assert [f["severity"] for f in lab.report(home / folder)["findings"]] == ["error"]


@pytest.mark.parametrize(
    ("selection", "others"), [("h5san", "refused"), ("h5san enforce=0", "done")]
)
def test_options_of_one_access_list_do_not_reach_other_files(lab, selection, others):
    program = lab.compile("programs/own_options.c", link_h5san=True)
    outcome = lab.selected([program], env={"HDF5_VOL_CONNECTOR": selection})
    assert outcome.stdout == f"own: done\nother: {others}\n"


def test_exitcode_alone_changes_nothing(lab, probe):
    assert lab.selected([probe, "over"], "exitcode=42").status == 0


def test_log_path_takes_the_messages_into_a_file_per_process(lab, probe):
    assert lab.selected([probe, "over"], "log_path='my log'").stderr == ""
    [log] = lab.folder.iterdir()
    assert re.fullmatch(r"my log\.\d+", log.name)
    assert ERROR in log.read_text()


def test_log_path_may_be_stdout(lab, probe):
    outcome = lab.selected([probe, "over"], "log_path=stdout")
    assert ERROR in outcome.stdout
    assert outcome.stderr == ""


def test_unwritable_log_path_falls_back_to_stderr(lab, probe):
    outcome = lab.selected([probe, "over", "wide"], "log_path=absent/log")
    assert outcome.stderr.count("cannot write to log_path") == 1
    assert ERROR in outcome.stderr
    assert WARNING in outcome.stderr


@pytest.mark.parametrize(
    ("options", "printed"), [("", 1), ("max_repeats=3", 3), ("max_repeats=0", 5)]
)
def test_max_repeats_limits_printing_and_not_counting(lab, probe, options, printed):
    outcome = lab.selected([probe, *["over"] * 5], f"{options} record_dir=out")
    assert outcome.stderr.count(ERROR) == printed
    held_back = re.findall(r"(\d+) more findings", outcome.stderr)
    assert held_back == ([str(5 - printed)] if printed < 5 else [])
    assert [finding["count"] for finding in lab.report("out")["findings"]] == [5]


@pytest.mark.parametrize(
    ("options", "checks"),
    [
        ("disable=dataspace-mismatch", ["selection-out-of-extent", "async-ran-inline"]),
        ("disable=selection-*,async-*", ["dataspace-mismatch"]),
        ("enable=async-ran-inline disable=all", ["async-ran-inline"]),
    ],
)
def test_disable_and_enable_choose_the_checks(lab, probe, options, checks):
    lab.selected([probe, "over", "wide", "async"], f"{options} record_dir=out")
    assert [finding["check"] for finding in lab.report("out")["findings"]] == checks


def test_disabling_the_extent_check_does_not_lift_the_refusal(lab, probe):
    outcome = lab.selected([probe, "over"], "disable=all")
    assert (outcome.stdout, outcome.stderr) == ("failed\n", "")


def test_help_lists_the_options_once_and_the_program_goes_on(lab, probe):
    outcome = lab.selected([probe, "good"], "help=1", env=connector("help"))
    assert (outcome.status, outcome.stdout) == (0, "written\n")
    assert outcome.stderr.count("halt_on_error=0") == 1


def test_documented_options_and_defaults_are_the_real_ones(lab):
    real = dict(re.findall(r"^  (\w+)=(\S*)", lab.h5san("--help").stdout, re.MULTILINE))
    page = (SOURCE / "docs/options.md").read_text()
    documented = dict(re.findall(r"^\| `(\w+)` \| `?([^`| ]*)`? ?\|", page, re.MULTILINE))
    assert documented["enforce"] == "1"
    assert documented.items() <= real.items()


@pytest.mark.parametrize("mapping", ["never", "always"])
def test_record_is_the_same_mapped_or_not(lab, probe, mapping):
    outcome = lab.run([probe, "good", "good", "over", "over"], options=f"record_mmap={mapping}")
    rows = [(row["calls"], row["failed"], row["bytes"]) for row in outcome.report["io"]]
    assert sorted(rows) == [(2, 0, 32), (2, 2, 0)]
    assert outcome.finding("selection-out-of-extent")["count"] == 2
    assert outcome.report["processes"][0]["complete"]


def test_unmapped_record_keeps_a_finding_through_a_kill(lab, probe):
    outcome = lab.run([probe, "over", "kill"], options="record_mmap=never")
    assert outcome.finding("selection-out-of-extent")["object"] == "/values"


WRONG = {
    "halt_on_eror=1": "did you mean 'halt_on_error'",
    "enforce=maybe": "takes 0 or 1, not 'maybe'",
    "exitcode=256": "from 0 to 255",
    "disable=selection-out-of-extnt": "did you mean 'selection-out-of-extent'",
    "under_vol=1": "under_vol must be 0",
    "record_dir=my records": 'needs quotes: record_dir="my records"',
    "record_dir=~nobody/x": "cannot tell the folder of ~nobody",
    "record_dir=$UNSET/x": "UNSET is not set",
    "log_path='open": "no closing quote",
}


@pytest.mark.parametrize("wrong", WRONG)
@pytest.mark.parametrize("way", ["variable", "string", "run"])
def test_wrong_option_gets_one_message_and_checking_goes_on(lab, probe, way, wrong):
    if way == "run":
        outcome = lab.run([probe, "over"], options=wrong)
    elif way == "string":
        outcome = lab.selected([probe, "over"], env=connector(wrong))
    else:
        outcome = lab.selected([probe, "over"], wrong)
    assert outcome.stdout == "failed\n"
    assert outcome.stderr.count(WRONG[wrong]) == 1
    assert outcome.stderr.count(ERROR) == 1


def test_open_quote_in_the_variable_does_not_swallow_the_flags(lab, probe):
    flags = ["--options", "halt_on_error=1:exitcode=13"]
    outcome = lab.run([probe, "over"], *flags, options='log_path="open')
    assert outcome.status == 13
    assert outcome.stderr.count("no closing quote") == 1


@pytest.mark.parallel
@pytest.mark.parametrize("where", ["outside", "inside", "absent"])
def test_wrong_option_gets_one_message_from_many_ranks(lab, probe, where):
    command = [probe, "good"]
    job = lab.mpi(3, command) if where == "absent" else lab.launch(where, 3, command)
    outcome = lab.selected(job, "enforc=0")
    assert (outcome.status, outcome.stdout) == (0, "written\n" * 3)
    assert outcome.stderr.count("did you mean 'enforce'") == 1


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=pytest.mark.parallel)])
def test_unwritable_record_dir_gets_one_message_and_checking_goes_on(lab, probe, ranks):
    (lab.folder / "plain").write_text("")
    command = [probe, "over"]
    outcome = lab.selected(lab.mpi(ranks, command) if ranks > 1 else command, "record_dir=plain/x")
    assert (outcome.status, outcome.stdout) == (0, "failed\n" * ranks)
    assert outcome.stderr.count(ERROR) == ranks
    assert outcome.stderr.count("plain/x: Not a directory") == 1
