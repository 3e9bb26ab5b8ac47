"""Several HDF5s in one process: each is checked, and the report shows one process."""

import json
import re

import imitations
import pytest
import two_engines
from imitations import HOSTS, LIBRARY
from lab import IMPORTABLE, PYTHON

OVERRUN = "selection-out-of-extent"
FIRST_LINE = 4


class Copies:
    """Scripts in which `a`, `b` and `c` each have a file of that name open in their own HDF5."""

    def __init__(self, lab):
        self.lab = lab
        self.paths = [LIBRARY, *(imitations.private_copy(lab.folder, mark) for mark in "bc")]
        self.env = imitations.search_path(lab.folder) | {
            "PYTHONPATH": f"{HOSTS}:{IMPORTABLE['PYTHONPATH']}",
            "PYTHONDONTWRITEBYTECODE": 1,
        }

    def script(self, text, names="abc"):
        """`text` begins at FIRST_LINE."""
        opens = "; ".join(f"{name} = start({name!r})" for name in names)
        paths = dict(zip("abc", map(str, self.paths), strict=True))
        return self.lab.script(f"""\
import ctypes, os, sys, threading; from bare import Hdf5, Id; paths = {paths}
def start(name, file=None): return Hdf5(paths[name], file or name + ".h5")
{opens}
{text}
""")

    def run(self, text, names="abc", **how):
        return self.lab.run(self.script(text, names), env=self.env, **how)

    def selected(self, text, names="abc", **how):
        return self.lab.selected(self.script(text, names), env=self.env, **how)


@pytest.fixture
def copies(lab):
    return Copies(lab)


def overruns(report):
    found = [f for f in report["findings"] if f["check"] == OVERRUN]
    return sorted((f["file"], f["location"]["line"] - FIRST_LINE) for f in found)


def libraries(process):
    return sorted(name.split(" ", 1)[1] for name in [process["hdf5"], *process["further_hdf5"]])


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_three_copies_are_checked_in_one_process(copies, order):
    outcome = copies.run("print(a.overrun())\nprint(b.overrun())\nprint(c.overrun())", order)
    assert (outcome.status, outcome.stdout) == (1, "-1\n" * 3)
    assert overruns(outcome.report) == [("a.h5", 0), ("b.h5", 1), ("c.h5", 2)]
    (process,) = outcome.report["processes"]
    assert libraries(process) == sorted(map(str, copies.paths))
    assert process["complete"]
    assert process["hdf5_seconds"] == pytest.approx(
        sum(call["seconds"] for call in outcome.report["calls"]), abs=1e-5
    )
    assert " in 1 process" in outcome.stderr
    assert "not being checked" not in outcome.stderr


def test_copies_start_and_work_in_threads_and_close_apart(copies):
    text = """\
results, ready = {}, threading.Barrier(3)
def work(name):
    ctypes.CDLL(paths[name]), ready.wait()
    copy = start(name)
    results[name] = sum(copy.write() == 0 for _ in range(2000)), copy
threads = [threading.Thread(target=work, args=[name]) for name in "abc"]
[thread.start() for thread in threads], [thread.join() for thread in threads]
results["b"][1].close()
print([results[n][0] for n in "abc"], results["c"][1].overrun(), start("b", "d.h5").overrun())"""
    outcome = copies.run(text, "")
    assert outcome.stdout == "[2000, 2000, 2000] -1 -1\n", outcome.stderr
    calls = {row["file"]: row["calls"] for row in outcome.report["io"] if not row["failed"]}
    assert calls == {"a.h5": 2000, "b.h5": 2000, "c.h5": 2000}
    assert overruns(outcome.report) == [("c.h5", 8), ("d.h5", 8)]


def test_further_instance_leaves_no_descriptor(copies):
    script = copies.script("print(len(os.listdir('/proc/self/fd')))")
    native = copies.lab.native(script, copies.env)
    assert copies.lab.selected(script, env=copies.env).stdout == native.stdout


def test_variables_alone_print_each_fault_and_say_the_rest_once(copies):
    text = "for _ in 1, 2: a.overrun()\nfor _ in 1, 2: b.overrun()"
    outcome = copies.selected(text, options="no_such_option=1:disable=*-leak")
    assert re.findall(r"at \S*script.py:(\d+)", outcome.stderr) == ["4", "5"]
    assert outcome.stderr.count("no_such_option") == 1
    assert re.findall(r"(\d+) more finding", outcome.stderr) == ["2"]


def test_suppression_holds_in_every_copy(copies):
    (copies.lab.folder / "rules").write_text(f"{OVERRUN}:[bc].h5\n")
    outcome = copies.run("a.overrun(), b.overrun(), c.overrun()", options="suppressions=rules")
    assert overruns(outcome.report) == [("a.h5", 0)]
    assert [rule["hits"] for rule in outcome.report["suppressions"]] == [2]


def test_trace_has_all_copies_calls_under_one_process(copies):
    copies.run("a.write(), b.write(), c.write(), a.write()", options="trace=1")
    trace = copies.lab.h5san("report", copies.lab.records, "--format", "trace")
    events = json.loads(trace.stdout)["traceEvents"]
    writes = sorted((e["ts"], e["args"]["file"]) for e in events if e["name"] == "H5Dwrite")
    assert [file for _, file in writes] == ["a.h5", "b.h5", "c.h5", "a.h5"]
    assert [event["name"] for event in events].count("process_name") == 1
    assert {event["pid"] for event in events} == {1}


@pytest.mark.parametrize("order", ["bab", "aba", "cbac"])
def test_killed_process_is_placed_after_its_latest_call_in_any_copy(copies, order):
    text = "".join(f"{name}.write()\n" for name in order) + "os.kill(os.getpid(), 9)"
    outcome = copies.run(text)
    (line,) = re.findall(r"died outside HDF5, after .* at \S*:(\d+)", outcome.stderr)
    assert int(line) == FIRST_LINE + len(order) - 1


def test_forked_child_is_one_more_process(copies):
    text = """\
if not os.fork():
    start("a", "d.h5").overrun(), start("b", "e.h5").overrun(), start("c", "f.h5").overrun()
    os._exit(0)
os.wait(), b.overrun()"""
    outcome = copies.run(text, "ab")
    assert overruns(outcome.report) == [("b.h5", 3), ("d.h5", 1), ("e.h5", 1), ("f.h5", 1)]
    processes = [(p["forked"], len(libraries(p))) for p in outcome.report["processes"]]
    assert processes == [(False, 2), (True, 3)]


def test_program_after_an_exec_is_not_taken_for_a_copy(copies):
    text = """\
if not sys.argv[1:]: a.close(), b.close(), os.execv(sys.executable, ['python', __file__, '1'])"""
    processes = copies.run(text, "ab").report["processes"]
    assert [len(libraries(process)) for process in processes] == [2, 2]


@pytest.mark.parametrize("name", ["a", "b"])
def test_halt_in_either_copy_is_no_death(copies, name):
    outcome = copies.run(f"{name}.overrun()\nprint('went on')", "ab", options="halt_on_error=1")
    assert (outcome.status, outcome.stdout) == (1, "")
    assert "stopped at the first error" in outcome.stderr
    assert "died" not in outcome.stderr


@pytest.mark.parametrize("name", ["a", "b"])
def test_crash_is_placed_in_the_copy_that_was_in_a_call(copies, name):
    text = f"""\
import mmap; page = mmap.mmap(-1, 4096); where = ctypes.addressof(ctypes.c_char.from_buffer(page))
ctypes.CDLL(None).mprotect(ctypes.c_void_p(where), 4096, 0), a.write(), b.write()
{name}.write.func(*{name}.write.args[:-1], ctypes.c_void_p(where))"""
    outcome = copies.run(text, "ab", options="disable=buffer-*")
    finding = outcome.finding("crashed-in-call")
    assert (finding["file"], finding["location"]["line"]) == (f"{name}.h5", FIRST_LINE + 2)
    assert [process["crashed"] for process in outcome.report["processes"]] == [True]


def test_heap_blocks_and_public_calls_are_seen_in_a_further_copy(copies):
    text = """\
libc = ctypes.CDLL(None); libc.malloc.restype = ctypes.c_void_p
print(ctypes.CDLL(paths["b"]).H5Dread(*b.write.args[:-1], ctypes.c_void_p(libc.malloc(12))))"""
    outcome = copies.run(text, "ab")
    assert outcome.stdout == "-1\n"
    assert outcome.finding("buffer-overrun")["file"] == "b.h5"


@pytest.mark.parametrize("way", ["run", "selected"])
@pytest.mark.parametrize(("after", "is_cause"), [("pass", True), ("b.write()", False)])
def test_work_in_another_copy_shows_that_a_failure_was_handled(copies, way, after, is_cause):
    text = f"ctypes.CDLL(paths['a']).H5Fopen(b'absent.h5', 0, Id(0))\n{after}\nsys.exit(3)"
    outcome = getattr(copies, way)(text, "ab", options="disable=*-leak")
    assert ("absent.h5" in outcome.stderr) == is_cause


def test_two_copies_that_write_one_file_are_named(copies):
    copies.env["HDF5_USE_FILE_LOCKING"] = "FALSE"
    outcome = copies.run("start('b', 'a.h5').close()", "a")
    assert outcome.text("concurrent-writers").startswith("two copies of HDF5 in one process have")


def test_damage_to_a_further_record_is_told(copies):
    copies.run("a.write(), b.write()", "ab")
    (record,) = copies.lab.records.glob("*-1.h5san")
    record.write_bytes(record.read_bytes()[:-20])
    (process,) = copies.lab.report(copies.lab.records)["processes"]
    assert not process["complete"]
    assert record.name in process["problem"]


def test_copy_that_can_have_no_instance_works_and_is_named(copies):
    text = """\
import resource; limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (100000, limits[1]))
print(start("b").write())"""
    outcome = copies.run(text, "a")
    assert outcome.stdout == "0\n"
    assert f"({copies.paths[1]}) is a further copy" in outcome.stderr
    assert "1 copy of HDF5 was not checked" in outcome.stderr


def test_collect_has_all_copies_findings_in_order(copies):
    text = """\
import h5san
with h5san.collect() as findings:
    a, b = start("a"), start("b")
    b.overrun(), a.overrun(), start("c").overrun()
print([finding.file for finding in findings])"""
    outcome = copies.lab.native(copies.script(text, ""), copies.env)
    assert outcome.stdout == "['b.h5', 'a.h5', 'c.h5']\n", outcome.stderr


def test_late_enable_checks_later_copies_and_names_the_earlier(copies):
    text = "import h5san; h5san.enable()\nprint(start('b').overrun())"
    outcome = copies.lab.native(copies.script(text, "a"), copies.env)
    assert outcome.stdout == "-1\n"
    assert f"script.py:4: TooLateWarning: it is too late to check {LIBRARY}:" in outcome.stderr


@pytest.mark.needs("h5py")
def test_last_transfer_asks_h5pys_own_copy(copies):
    imitations.h5py_wheel(copies.lab.folder)
    text = """\
import h5py, h5san; a.write()
print(h5san.last_transfer(h5py.File("d.h5", "w").create_dataset("x", data=[1])).bytes)"""
    assert copies.run(text, "a").stdout == "8\n"


@pytest.mark.needs("h5py", "pytest")
def test_pytest_judges_every_copy(copies):
    imitations.h5py_wheel(copies.lab.folder)
    text = """\
import h5py; kept = []
def test_sound(): a.write(), h5py.File("d.h5", "w").close()
def test_overrun(): b.overrun()
def test_leak(): kept.append(h5py.File("e.h5", "w"))"""
    command = [PYTHON, "-m", "pytest", "--h5san", copies.script(text, "ab")[1]]
    outcome = copies.lab.native(command, copies.env)
    assert re.findall(r"^FAILED \S+::(\w+)", outcome.stdout, re.M) == ["test_overrun", "test_leak"]
    assert "1 passed" in outcome.stdout
    assert "not checked" not in outcome.stdout


@pytest.mark.needs("h5py", "pytest")
def test_pytest_names_the_copy_that_started_before_it(copies):
    private = imitations.h5py_wheel(copies.lab.folder)
    copies.lab.script("def test_file(): import h5py; h5py.File('d.h5', 'w').close()", "test_it.py")
    script = copies.script("import pytest; sys.exit(pytest.main(['--h5san', 'test_it.py']))", "a")
    outcome = copies.lab.native(script, copies.env)
    assert outcome.status == 0, outcome.stdout
    assert f"h5san: {LIBRARY} was not checked" in outcome.stdout
    assert str(private) not in outcome.stdout


@pytest.mark.needs("h5py", "netCDF4")
@pytest.mark.parametrize("share", [True, False], ids=["shared", "separate"])
@pytest.mark.parametrize(
    ("start", "late_if_shared", "late_if_separate"),
    [
        ("h5san.enable(); import h5py, netCDF4", False, False),
        ("h5san.enable(); import netCDF4, h5py", False, False),
        ("import h5py; h5san.enable(); import netCDF4", True, False),
        ("import netCDF4; h5san.enable(); import h5py", True, True),
        ("import netCDF4, h5py; h5san.enable()", True, True),
    ],
)
def test_enable_checks_what_it_can_and_names_the_rest(
    lab, share, start, late_if_shared, late_if_separate
):
    env = IMPORTABLE | ({} if share else imitations.wheels(lab.folder))
    script = lab.script(f"""\
import h5san
{start}
netCDF4.Dataset("a.nc", "w").close(), h5py.File("b.h5", "w").close()
held = netCDF4.Dataset("a.nc"), h5py.File("b.h5")
with h5san.collect() as findings:
    for opener, name in (netCDF4.Dataset, "a.nc"), (h5py.File, "b.h5"):
        try: opener(name, "a")
        except OSError: pass
print(*[finding.file for finding in findings if finding.check == "file-still-open"])
""")
    outcome = lab.native(script, env)
    is_late = late_if_shared if share else late_if_separate
    assert outcome.stdout == ("b.h5\n" if is_late else "a.nc b.h5\n"), outcome.stderr
    warned = re.findall(
        r"script.py:2: TooLateWarning: it is too late to check (.*?):", outcome.stderr
    )
    assert warned == ["netCDF4"] * is_late
    assert outcome.stderr.count("TooLateWarning") == is_late


@pytest.mark.needs("h5py", "netCDF4")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_are_checked_through_both_packages(lab, method):
    script = lab.script(f"""\
import multiprocessing, h5py, netCDF4
def work(name):
    with h5py.File(name + ".h5", "w") as f, netCDF4.Dataset(name + ".nc", "w") as nc:
        f["x"] = [1, 2]
        nc.createDimension("n", 2)
        nc.createVariable("x", "i8", "n")[:] = f["x"][:]
if __name__ == "__main__":
    worker = multiprocessing.get_context({method!r}).Process(target=work, args=["child"])
    worker.start(), worker.join(), work("parent")
""")
    outcome = lab.run(script, env=imitations.wheels(lab.folder))
    files = {row["file"] for row in outcome.report["io"]}
    assert files == {"child.h5", "child.nc", "parent.h5", "parent.nc"}
    assert "no problems found in 2 processes" in outcome.stderr


@pytest.mark.needs("xarray", "netCDF4", "h5netcdf")
def test_xarrays_faults_through_both_engines_are_at_the_users_line(lab):
    script, env = two_engines.prepare(lab.folder)
    outcome = lab.run([PYTHON, script], env=env)
    assert outcome.stdout == "netcdf4 failed\nh5netcdf failed\n", outcome.stderr
    two_engines.assert_both_are_reported(outcome.report)


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_ranks_are_compared_and_counted_once_beside_a_further_copy(copies):
    text = """\
from mpi4py import MPI; import h5py; rank = MPI.COMM_WORLD.rank
start("b", f"b{rank}.h5").overrun()
with h5py.File("a.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f: f.create_group(f"g{rank}")"""
    outcome = copies.lab.run(copies.lab.mpi(2, copies.script(text, "")), env=copies.env)
    assert [(p["rank"], len(libraries(p))) for p in outcome.report["processes"]] == [(0, 2), (1, 2)]
    assert sorted((f["file"], f["ranks"]) for f in outcome.findings(OVERRUN)) == [
        ("b0.h5", [0]),
        ("b1.h5", [1]),
    ]
    assert outcome.finding("collective-mismatch")["file"] == "a.h5"
