"""Problems: one entry for each bug, however often it strikes, and what follows from it beneath."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from formats import render

THREE_BUGS = """\
import h5py
import numpy as np
from mpi4py import MPI

rank = MPI.COMM_WORLD.rank
with h5py.File(f"out_{rank}.h5", "w") as f:
    for step in range(1200):
        group = f.create_group(f"step_{step}")
        group.create_dataset("ids", (2,), "i2")[...] = np.array([1, 40000 + step])
        if step >= 900:
            group.create_dataset("flags", (2,), "u1")[...] = np.array([-1, 1])
    x = f.create_dataset("x", (8,), "f8")
    space = h5py.h5s.create_simple((16,))
    try:
        x.id.write(space, space, np.zeros(16))
    except Exception:
        pass
"""

PRELUDE = """\
#include <hdf5.h>
#include <stdio.h>
#define D H5P_DEFAULT
static hid_t make(hid_t file, const char *name, hid_t creation)
{
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_SHORT, space, D, creation, D);
    H5Sclose(space);
    return dataset;
}
static void save(hid_t file, const char *name, int value)
{
    hid_t dataset = make(file, name, D);
    H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, D, (int[4]){value});
    H5Dclose(dataset);
}
int main(int argc, char **argv)
{
    char name[32];
    hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, D, D);
"""
FIRST = PRELUDE.count("\n") + 1


def program(lab, body, *flags, prelude=PRELUDE):
    source = lab.folder / "program.c"
    source.write_text(prelude + body + "\n}\n")
    return lab.compile(source, *flags)


def headlines(text):
    return re.findall(r"^(h5san:|  then) \w+\[([\w-]+)\]", text, re.MULTILINE)


def tree(outcome):
    return [
        (problem["check"], [other["check"] for other in problem["consequences"]])
        for problem in outcome.report["problems"]
        if not problem["handled"]
    ]


@pytest.mark.parallel
@pytest.mark.needs("h5py")
def test_three_bugs_over_1200_steps_on_four_ranks_are_three_problems_on_the_first_screen(lab):
    # Whether that advice is due depends on the machine's speed.
    command = lab.mpi(4, lab.script(THREE_BUGS))
    outcome = lab.run(command, "--fail-on", "error", options="disable=many-small-objects")
    problems = [p for p in outcome.report["problems"] if not p["handled"]]
    assert [(p["subjects"], p["count"], p["ranks"]) for p in problems] == [
        ("/step_*/ids (1200 datasets) in out_*.h5 (4 files)", 4800, [0, 1, 2, 3]),
        ("/step_*/flags (300 datasets) in out_*.h5 (4 files)", 1200, [0, 1, 2, 3]),
        ("/x in out_*.h5 (4 files)", 4, [0, 1, 2, 3]),
    ]
    for problem in problems:
        rows = [outcome.report["findings"][i] for i in problem["findings"]]
        assert sum(row["count"] for row in rows) == problem["count"]
    lines = outcome.stderr.splitlines()
    assert (outcome.status, lines[0]) == (1, "h5san: 3 errors in 4 processes")
    assert len(headlines(outcome.stderr)) == 3
    assert set(re.findall(r"at \S*script.py:(\d+)", "\n".join(lines[:24]))) == {"9", "11", "15"}
    assert re.search(
        r"script.py:9 +\S*/step_\*/ids \(4800 datasets\) +write +4800 ", outcome.stderr
    )

    beyond_the_cap = lab.report(lab.records, "--dataset", "/step_700/ids")["problems"]
    assert [(p["pattern"], p["objects"]) for p in beyond_the_cap] == [("/step_700/ids", 1)]


def test_callers_of_a_helper_are_apart_in_every_format_and_printed_once(lab):
    body = """\
    for (int i = 0; i < 300; i++) sprintf(name, "a%d", i), save(file, name, 40000);
    save(file, "b", 40000);
    H5Fclose(file);"""
    command = [program(lab, body)]
    outcome = lab.run(command)
    errors = [p for p in outcome.report["problems"] if p["severity"] == "error"]
    assert [(p["pattern"], p["objects"]) for p in errors] == [("/a*", 300), ("/b", 1)]
    assert sorted(re.findall(r"^  called from program.c:(\d+)$", outcome.stderr, re.MULTILINE)) == [
        str(FIRST),
        str(FIRST + 1),
    ]
    results = json.loads(render(lab, "sarif"))["runs"][0]["results"]
    assert [result["occurrenceCount"] for result in results] == [300, 1]
    for result, line in zip(results, (FIRST, FIRST + 1), strict=True):
        frames = [frame["location"] for frame in result["stacks"][0]["frames"][:2]]
        assert [frame["logicalLocations"][0]["name"] for frame in frames] == ["save", "main"]
        assert frames[1]["physicalLocation"]["region"]["startLine"] == line
    suite = ElementTree.fromstring(render(lab, "junit"))[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "2", "0"]
    assert "/a* (300 datasets)" in suite.find("testcase/failure").text
    assert len(headlines(lab.selected(command).stderr)) == 2


def test_name_that_a_failed_create_left_missing_hangs_under_it(lab):
    body = """\
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 1, (hsize_t[]){9});
    make(file, "x", creation);
    H5Dopen2(file, "x", D);
    H5Dopen2(file, "other", D);
    H5Fcreate("absent/new.h5", H5F_ACC_TRUNC, D, D);
    H5Fopen("absent/new.h5", H5F_ACC_RDONLY, D);
    H5Fclose(file);"""
    outcome = lab.run([program(lab, body)])
    assert tree(outcome) == [
        ("invalid-shape", ["name-not-found"]),
        ("name-not-found", []),
        ("file-open-failed", ["file-open-failed"]),
    ]
    assert "h5san: 1 error, 2 failed calls in 1 process" in outcome.stderr
    assert ("  then", "name-not-found") in headlines(outcome.stderr)

    (lab.folder / "rules").write_text("invalid-shape:*\n")
    alone = lab.report(lab.records, "--suppressions", "rules")["problems"]
    assert [p["object"] for p in alone[:2]] == ["/x", "/other"]


def test_writes_refused_on_one_read_only_open_are_one_problem(lab):
    body = """\
    H5Fclose(file);
    file = H5Fopen("out.h5", H5F_ACC_RDONLY, D);
    for (int i = 0; i < 400; i++) sprintf(name, "a%d", i), make(file, name, D);
    H5Gcreate2(file, "g", D, D, D);
    H5Fclose(file);"""
    command = [program(lab, body)]
    outcome = lab.run(command)
    assert tree(outcome) == [("read-only-file", ["read-only-file"])]
    assert outcome.report["problems"][0]["subjects"] == "/a* (400 objects) in out.h5"
    assert len(headlines(lab.selected(command).stderr)) == 1


def test_failures_stay_one_problem_when_there_are_too_many_to_look_into(lab):
    body = """\
    for (int i = 0; i < 400; i++) sprintf(name, "t%d_old", i), H5Dopen2(file, name, D);
    H5Fclose(file);"""
    (problem,) = lab.run([program(lab, body)]).report["problems"]
    assert (problem["pattern"], problem["objects"]) == ("/t*_old", 400)


def test_failures_for_lack_of_storage_in_one_file_are_one_problem(lab):
    body = """\
    signal(SIGXFSZ, SIG_IGN);
    save(file, "a", 1);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    static int values[1 << 20];
    hid_t space = H5Screate_simple(1, (hsize_t[]){1 << 20}, NULL);
    hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, D, D, D);
    H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, D, values);
    H5Fflush(file, H5F_SCOPE_LOCAL);
    _Exit(0);"""
    headers = "#include <signal.h>\n#include <stdlib.h>\n#include <sys/resource.h>\n"
    outcome = lab.run([program(lab, body, prelude=headers + PRELUDE)])
    assert tree(outcome) == [("storage-full", ["storage-full"])]


@pytest.mark.needs("h5py")
def test_h5py_files_that_are_never_closed_are_one_problem_with_their_datasets(lab):
    source = """\
import ctypes, h5py
kept = []
for i in range(120):
    f = h5py.File(f"{i}.h5", "w")
    kept += [f, f.create_dataset("x", (1,), "f8")]
ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))
"""
    assert tree(lab.run(lab.script(source))) == [("object-leak", ["object-leak"])]


def test_file_and_dataset_that_each_need_a_close_are_two_problems(lab):
    outcome = lab.run([program(lab, 'make(file, "x", D);')])
    assert tree(outcome) == [("object-leak", [])] * 2


@pytest.mark.needs("netCDF4")
def test_one_missing_nc_close_is_one_problem(lab):
    body = """\
    int file, x, a;
    nc_create("out.nc", NC_NETCDF4, &file);
    nc_def_dim(file, "x", 4, &x);
    nc_def_var(file, "a", NC_FLOAT, 1, &x, &a);
    nc_enddef(file);
    nc_put_var_float(file, a, (float[4]){1});"""
    command = [program(lab, body, "-lnetcdf", prelude="#include <netcdf.h>\nint main(void) {\n")]
    outcome = lab.run(command)
    (problem,) = [p for p in outcome.report["problems"] if not p["handled"]]
    assert len(outcome.findings("object-leak")) > 2
    assert (problem["location"]["line"], problem["object"], problem["count"]) == (4, None, 1)
    assert outcome.stderr.startswith("h5san: 1 warning in 1 process")
    assert len(headlines(lab.selected(command).stderr)) == 1


@pytest.mark.parallel
@pytest.mark.parametrize("fails", [True, False])
def test_ranks_left_waiting_hang_under_the_failure_that_sent_one_away(lab, fails):
    body = f"""\
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t shared = H5Fcreate("shared.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    if (!rank || ({int(fails)} && H5Fopen("input.h5", H5F_ACC_RDONLY, H5P_DEFAULT) >= 0))
        H5Fflush(shared, H5F_SCOPE_LOCAL);
    else
        for (MPI_Request never; MPI_Irecv(&rank, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, &never), 1;)
            H5Fclose(shared), MPI_Wait(&never, MPI_STATUS_IGNORE);"""
    command = [program(lab, body, prelude="#include <hdf5.h>\nint main(void) {\n")]
    outcome = lab.run(lab.mpi(2, command), "--hang-timeout", "1", timeout=60)
    assert tree(outcome)[0] == (
        ("file-open-failed", ["collective-mismatch"]) if fails else ("collective-mismatch", [])
    )
    assert outcome.report["problems"][0]["severity"] == "error"


def test_problem_names_the_command_that_raised_it(lab):
    path = program(lab, 'save(file, "x", argc > 2 ? 40000 : 1); H5Fclose(file);')
    several = lab.run(["sh", "-c", f"{path} good; {path} --bad input; true"])
    assert [p["command"] for p in several.report["problems"]] == ["program --bad input"]
    assert "note: raised by `program --bad input`\n" in several.stderr
    assert "raised by `program a b`" in lab.run(["sh", "-c", f"{path} a b; true"]).stderr
    assert "raised by" not in lab.run([path, "a", "b"]).stderr


def test_folder_that_run_names_ignores_itself_in_git(lab):
    path = program(lab, "H5Fclose(file);")
    subprocess.run(["git", "init", "-q"], cwd=lab.folder, check=True)
    assert "records are in h5san-" in lab.h5san("run", "--", path).stderr
    lab.h5san("run", "--out", "kept", "--", path)
    lab.h5san("run", "--", "true")
    assert len(list(lab.folder.glob("h5san-*"))) == 1
    status = lab.native(["git", "status", "--short"]).stdout
    assert "h5san-" not in status
    assert "kept/" in status
