"""The h5san command: run, report and env, and what it says to bad input."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest
from imitations import copy_install
from lab import H5SAN, HDF5, PLUGINS, SELECTION

HEADLINE = "error[selection-out-of-extent]: H5Dwrite selects past the end of /values in probe.h5"
HINT = "compile with -g"


def messages(outcome):
    return [line for line in outcome.stderr.splitlines() if line.startswith("h5san: ")]


@pytest.mark.parametrize(
    ("flags", "actions", "status"),
    [
        ([], ["good"], 0),
        ([], ["over"], 1),
        ([], ["wide"], 0),
        ([], ["good", "exit=7"], 7),
        ([], ["over", "exit=7"], 7),
        (["--fail-on", "warning"], ["wide"], 1),
        (["--fail-on", "warning"], ["async"], 0),
        (["--fail-on", "advice"], ["async"], 1),
        (["--fail-on", "never"], ["over"], 0),
    ],
    ids=str,
)
def test_run_exits_with_the_commands_status_or_else_the_verdict(lab, probe, flags, actions, status):
    assert lab.run([probe, *actions], *flags).status == status


@pytest.mark.parametrize(("command", "status"), [("exit 0", 2), ("exit 5", 5)])
def test_run_says_when_the_connector_never_loaded(lab, command, status):
    outcome = lab.h5san("run", "--", "sh", "-c", command)
    assert outcome.status == status
    [message] = messages(outcome)
    assert "never loaded" in message
    assert list(lab.folder.iterdir()) == []


def test_findings_outlive_a_kill(lab, probe):
    outcome = lab.run([probe, "over", "kill"])
    assert outcome.status == 128 + signal.SIGKILL
    assert "killed by signal 9" in outcome.stderr
    assert HEADLINE in outcome.stderr
    assert [process["complete"] for process in outcome.report["processes"]] == [False]


def test_stdin_and_stdout_stay_the_programs(lab, probe):
    outcome = lab.run([probe, "echo", "over"], stdin="one\ntwo\n")
    assert outcome.stdout == "one\ntwo\nfailed\n"
    assert outcome.stderr.count(HEADLINE) == 1


def test_flags_after_the_command_are_the_commands(lab):
    outcome = lab.h5san("run", "printf", "%s|", "--out", "--help", "a b")
    assert outcome.stdout == "--out|--help|a b|"


def test_run_keeps_the_users_plugin_path(lab, probe):
    outcome = lab.run([probe, "paths"], env={"HDF5_PLUGIN_PATH": "/their/one:/their/two"})
    assert outcome.stdout.splitlines() == [str(PLUGINS), "/their/one", "/their/two"]


def test_run_keeps_hdf5s_default_plugin_folder_when_no_path_is_set(lab, probe):
    # The folder is a constant in libhdf5 and may not exist, so a copy gets one that does.
    [default] = lab.native([probe, "paths"]).stdout.splitlines()
    folder = "/proc/self/cwd/plugin"
    (lab.folder / "plugin").mkdir()
    library = (HDF5 / "lib/libhdf5.so").read_bytes()
    copy = lab.folder / "libhdf5.so"
    copy.write_bytes(library.replace(default.encode(), folder.encode().ljust(len(default), b"\0")))
    command = ["env", f"LD_PRELOAD={copy}", f"LD_LIBRARY_PATH={HDF5}/lib", probe, "paths"]
    assert lab.native(command).stdout.splitlines() == [folder]
    assert lab.run(command).stdout.splitlines() == [str(PLUGINS), folder]


@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2"])
def test_run_passes_a_signal_on_and_still_reports(lab, probe, name):
    process = lab.start([H5SAN, "run", "--", probe, "wait", "over"])
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.Signals[name])
    outcome = lab.finish(process, timeout=30)
    assert outcome.stdout == f"signal {signal.Signals[name].value}\nfailed\n"
    assert HEADLINE in outcome.stderr
    assert outcome.status == 1


@pytest.mark.parallel
@pytest.mark.parametrize("where", ["outside", "inside"])
def test_finding_of_many_ranks_appears_once(lab, probe, where):
    outcome = lab.native(lab.launch(where, 3, [probe, "over"]))
    assert outcome.status == 1
    assert outcome.stderr.count(HEADLINE) == 1
    assert "(ranks 0-2, 3 times)" in outcome.stderr
    [folder] = lab.folder.iterdir()
    assert [(f["ranks"], f["count"]) for f in lab.report(folder)["findings"]] == [([0, 1, 2], 3)]


def on_terminal(lab, command, env):
    """What `command` writes to a terminal on its stderr."""
    ours, theirs = pty.openpty()
    variables = lab.environment({"TERM": "xterm", "NO_COLOR": None} | env)
    how = {"cwd": lab.folder, "env": variables, "stdout": subprocess.DEVNULL, "stderr": theirs}
    subprocess.run(command, check=False, timeout=60, **how)
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 4096)
    os.close(theirs)
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("launcher", [[H5SAN, "run", "--"], []], ids=["run", "environment"])
@pytest.mark.parametrize(
    ("env", "coloured"),
    [
        ({}, True),
        ({"NO_COLOR": "1"}, False),
        ({"TERM": "dumb"}, False),
        ({"H5SAN_OPTIONS": "color=never"}, False),
    ],
    ids=str,
)
def test_terminal_gets_colour_unless_declined(lab, probe, launcher, env, coloured):
    shown = on_terminal(lab, [*launcher, probe, "over"], SELECTION | env)
    assert "selection-out-of-extent" in shown
    assert ("\033[" in shown) == coloured


def test_pipe_gets_colour_only_when_asked(lab, probe):
    env = {"TERM": "xterm", "NO_COLOR": None}
    assert "\033" not in lab.selected([probe, "over"], env=env).stderr
    assert "\033" not in lab.run([probe, "over"], env=env).stderr
    assert "\033" not in lab.h5san("report", lab.records, env=env).stdout
    assert "\033[" in lab.h5san("report", lab.records, "--color", "always", env=env).stdout


@pytest.mark.parametrize(
    ("flags", "place", "hints"),
    [
        ([], r"\S*probe\.c:\d+ in write_through", 0),
        (["-g0"], r"write_through \(probe\+0x[0-9a-f]+\)", 1),
        (["-g0", "-s"], r"probe\+0x[0-9a-f]+", 1),
    ],
    ids=["lines", "symbols", "stripped"],
)
def test_place_is_as_exact_as_the_program_allows(lab, flags, place, hints):
    command = [lab.compile("programs/cli/probe.c", *flags), "over", "wide"]
    for outcome in (lab.run(command), lab.selected(command)):
        assert len(re.findall(f"^  at {place}$", outcome.stderr, re.MULTILINE)) == 2
        assert outcome.stderr.count(HINT) == hints


def test_each_run_names_a_new_folder_and_report_reads_the_newest(lab, probe):
    runs = [lab.h5san("run", "--", probe, action) for action in ("wide", "over")]
    named = [re.search(r"records are in (\S+)", run.stderr)[1] for run in runs]
    assert sorted(named) == sorted(path.name for path in lab.folder.iterdir())
    report = json.loads(lab.h5san("report", "--format", "json").stdout)
    assert [finding["check"] for finding in report["findings"]] == ["selection-out-of-extent"]


def test_reused_folder_does_not_fail_a_correct_run(lab, probe):
    assert lab.h5san("run", "--out", "out", "--", probe, "over").status == 1
    assert lab.h5san("run", "--out", "out", "--", probe, "good").status == 0
    assert lab.report("out")["findings"] == []
    assert len(lab.report("out", "--job", "all")["findings"]) == 1


def test_report_prints_to_stdout_and_fails_only_when_asked(lab, probe):
    lab.run([probe, "over"])
    outcome = lab.h5san("report", lab.records)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert HEADLINE in outcome.stdout
    assert lab.h5san("report", lab.records, "--fail-on", "error").status == 1


@pytest.mark.parametrize("flags", [["--dataset", "/gr*"], ["--check", "dataspace-*"]], ids=str)
def test_report_filters_findings(lab, probe, flags):
    lab.run([probe, "over", "wide"])
    assert [f["object"] for f in lab.report(lab.records, *flags)["findings"]] == ["/grid"]


def test_moved_install_uses_its_own_plugin(lab, probe):
    moved = lab.folder / "moved"
    (lab.folder / "link").symlink_to(copy_install(moved))
    command = ["./link", "run", "--", probe, "paths", "over"]
    outcome = lab.native(command, env={"LD_LIBRARY_PATH": None})
    assert outcome.stdout.splitlines()[0] == f"{moved}/lib/h5san/plugin"
    assert (moved / "lib/h5san/plugin/libh5san.so").resolve().is_relative_to(moved)
    assert HEADLINE in outcome.stderr


def test_env_survives_a_shell_with_awkward_paths_and_a_second_eval(lab, probe):
    moved = lab.folder / 'it\'s "here" $HOME `id` \\'
    theirs = "/their 'plugins'/$x"
    script = 'eval "$("$0" env)"; eval "$("$0" env)"; exec "$1" paths over'
    command = ["sh", "-c", script, copy_install(moved), probe]
    outcome = lab.native(command, env={"HDF5_PLUGIN_PATH": theirs})
    assert outcome.stdout.splitlines() == [f"{moved}/lib/h5san/plugin", theirs, "failed"]
    assert HEADLINE in outcome.stderr


def test_record_folder_may_have_an_awkward_name(lab, probe):
    folder = "a b:c;d='e' \"f\" {g"
    assert lab.h5san("run", "--out", folder, "--", probe, "over").status == 1
    assert len(lab.report(folder)["findings"]) == 1


def test_env_goes_beneath_a_pass_through_connector(lab):
    outcome = lab.h5san("env", env={"HDF5_VOL_CONNECTOR": "async under_vol=0;under_info={}"})
    assert "HDF5_VOL_CONNECTOR='async under_vol=453;under_info={}'" in outcome.stdout


def test_version_and_help_go_to_stdout(lab):
    assert re.fullmatch(r"h5san \d+\.\d+\.\d+\n", lab.h5san("--version").stdout)
    overview = lab.h5san("--help")
    assert (overview.status, overview.stderr) == (0, "")
    for command in ("run", "report", "env"):
        assert f"\n  {command} " in overview.stdout
        outcome = lab.h5san(command, "--help")
        assert (outcome.status, outcome.stderr) == (0, "")
        assert outcome.stdout.startswith(f"usage: h5san {command}")


BAD_INPUT = {
    "": (2, "no command given"),
    "reprot": (2, "did you mean 'report'"),
    "run": (2, "no command to run"),
    "run --out": (2, "--out needs a value"),
    "run --outt x -- true": (2, "did you mean --out"),
    "run --fail-on fatal -- true": (2, "not 'fatal'"),
    "run --color pink -- true": (2, "not 'pink'"),
    "run --out plain/x -- true": (2, "plain/x: Not a directory"),
    "run -- ./absent": (127, "'./absent': command not found"),
    "run -- ./plain": (126, "'./plain': Permission denied"),
    "report": (2, "no folder given"),
    "report absent": (2, "absent: No such file or directory"),
    "report empty": (2, "empty holds no records"),
    "report junk": (2, "is not an h5san record"),
    "report future": (2, "upgrade h5san"),
    "report empty junk": (2, "one folder"),
    "report empty --format yaml": (2, "unknown format 'yaml'"),
    "report empty --rank 3-1": (2, "not '3-1'"),
    "report empty --check out-of-extent": (2, "did you mean 'selection-out-of-extent'"),
    "env extra": (2, "takes no arguments"),
}


@pytest.fixture
def clutter(lab):
    (lab.folder / "plain").write_text("")
    for name in ("empty", "junk", "future"):
        (lab.folder / name).mkdir()
    (lab.folder / "junk/a.h5san").write_text("some text\n")
    (lab.folder / "future/a.h5san").write_text("h5san-record\tformat=999\n")


@pytest.mark.usefixtures("clutter")
@pytest.mark.parametrize("arguments", BAD_INPUT)
def test_bad_input_gets_one_message_that_names_the_cause(lab, arguments):
    status, cause = BAD_INPUT[arguments]
    before = sorted(lab.folder.iterdir())
    outcome = lab.h5san(*arguments.split())
    assert (outcome.status, outcome.stdout) == (status, "")
    [message] = outcome.stderr.splitlines()
    assert cause in message
    assert sorted(lab.folder.iterdir()) == before


@pytest.mark.parallel
@pytest.mark.usefixtures("clutter")
@pytest.mark.parametrize(
    "arguments", ["run", "run --outt x -- true", "run --out plain/x -- true", "run -- ./absent"]
)
def test_bad_input_gets_one_message_inside_mpirun(lab, arguments):
    # The shell keeps mpirun from ending the other ranks before they have had their say.
    status, cause = BAD_INPUT[arguments]
    outcome = lab.native(lab.mpi(3, ["sh", "-c", '"$@"; echo $?', "sh", H5SAN, *arguments.split()]))
    assert outcome.stdout.split() == [str(status)] * 3
    assert [cause in message for message in messages(outcome)] == [True]


def test_run_refuses_to_displace_another_connector(lab, probe):
    outcome = lab.h5san("run", "--", probe, "good", env={"HDF5_VOL_CONNECTOR": "daos"})
    assert (outcome.status, outcome.stdout) == (2, "")
    [message] = messages(outcome)
    assert "already 'daos'" in message
