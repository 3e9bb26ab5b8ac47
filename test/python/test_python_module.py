"""The h5san module: enable, collect, last_transfer and load."""

import pytest
from lab import IMPORTABLE

pytestmark = pytest.mark.needs("h5py")

STARTS = ["h5san.enable({}); import h5py", "import h5py; h5san.enable({})"]
OVERRUN = """\
def overrun(f):
    x = f.require_dataset("x", (8,), "i8")
    space = h5py.h5s.create_simple((16,))
    try: x.id.write(space, space, numpy.zeros(16, "i8"))
    except OSError: return "refused"
"""


def run(lab, text, **env):
    """Runs `text` from line 7, after OVERRUN, with no h5san variable set."""
    outcome = lab.native(lab.script(f"import h5san, numpy\n{OVERRUN}{text}\n"), IMPORTABLE | env)
    assert outcome.status == 0, outcome.stderr
    return outcome


@pytest.mark.parametrize("start", STARTS)
def test_enable_works_before_and_after_the_import(lab, start):
    outcome = run(lab, start.format("") + "\nprint(overrun(h5py.File('a.h5', 'w')))")
    assert outcome.stdout == "refused\n"
    assert "script.py:5 in overrun" in outcome.stderr
    assert "TooLateWarning" not in outcome.stderr


@pytest.mark.parametrize("start", STARTS)
def test_options_reach_the_connector_and_load_reads_the_records(lab, start):
    folder = """it's a "b": c"""
    run(lab, start.format(f"record_dir={folder!r}") + "\nh5py.File('a.h5', 'w')['x'] = [1, 2]")
    text = f"print([(r['object'], r['bytes'], r['line']) for r in h5san.load({folder!r})])"
    assert run(lab, text).stdout == "[('/x', 16, 8)]\n"


def test_checks_may_be_given_as_a_list(lab):
    text = """h5san.enable(disable=["id-leak", "selection-out-of-extent"]); import h5py
with h5san.collect() as findings:
    print(overrun(h5py.File("a.h5", "w")))
print(findings)"""
    outcome = run(lab, text)
    assert (outcome.stdout, outcome.stderr) == ("refused\n[]\n", "")


@pytest.mark.parametrize("start", STARTS)
def test_later_options_replace_earlier_ones(lab, start):
    text = "\nh5san.enable(enforce=True)\nprint(overrun(h5py.File('a.h5', 'w')))"
    assert run(lab, start.format("enforce=False") + text).stdout == "refused\n"


def test_enable_names_the_files_that_are_already_open(lab):
    text = """\
import h5py
early = h5py.File("early.h5", "w")
h5san.enable()
print(overrun(h5py.File("late.h5", "w")))
"""
    outcome = run(lab, text)
    assert "script.py:9: TooLateWarning: it is too late to check early.h5," in outcome.stderr
    assert outcome.stdout == "refused\n"


@pytest.mark.needs("netCDF4")
@pytest.mark.parametrize(
    "text", ["import netCDF4; h5san.enable()", "import h5py; h5san.enable(); import netCDF4"]
)
def test_enable_says_when_netcdf_goes_unchecked(lab, text):
    warning = "script.py:7: TooLateWarning: it is too late to check netCDF4"
    assert run(lab, text).stderr.count(warning) == 1


@pytest.mark.needs("netCDF4")
def test_collect_covers_netcdf_imported_inside_it(lab):
    text = """\
with h5san.collect() as findings:
    import netCDF4
    netCDF4.Dataset("a.nc", "w").close()
    reader = netCDF4.Dataset("a.nc")
    try: netCDF4.Dataset("a.nc", "a")
    except OSError: pass
print(findings[-1].check, findings[-1].line)
"""
    assert run(lab, text).stdout == "file-still-open 11\n"


@pytest.mark.parametrize(
    ("name", "value"), [("HDF5_PLUGIN_PRELOAD", "::"), ("HDF5_VOL_CONNECTOR", "daos")]
)
def test_enable_raises_when_the_environment_shuts_h5san_out(lab, name, value):
    text = "try: h5san.enable()\nexcept h5san.Error as error: print(error)"
    assert run(lab, text, **{name: value}).stdout.startswith(name)


def test_nested_blocks_get_their_own_findings_with_counts(lab):
    text = """\
import h5py
h5san.enable()
f = h5py.File("a.h5", "w")
overrun(f)
with h5san.collect() as outer:
    overrun(f)
    with h5san.collect() as inner:
        overrun(f), overrun(f)
with h5san.collect() as clean:
    f["x"][:] = 1
for findings in (outer, inner, clean):
    print([(x.check, x.object, x.line, x.count) for x in findings if x.severity != "note"])
"""
    once, twice = (("selection-out-of-extent", "/x", 5, count) for count in (1, 2))
    assert run(lab, text).stdout == f"{[once, twice]}\n{[twice]}\n[]\n"


def test_collect_takes_names_that_are_not_text(lab):
    text = """\
import h5py
with h5san.collect() as findings:
    try: h5py.File(b"caf\\xe9.h5")
    except OSError: pass
print(findings[0].check)
"""
    assert run(lab, text).stdout == "file-open-failed\n"


def test_interactive_exception_keeps_its_type_and_gets_a_note(lab):
    text = """\
import sys, h5py
sys.ps1 = ">>> "
try:
    with h5san.collect():
        h5py.File("a.h5", "w")["absent"]
except KeyError as error:
    print(*error.__notes__)
"""
    assert "note[name-not-found]" in run(lab, text).stdout


def test_last_transfer_describes_a_serial_dataset(lab):
    text = """\
import h5py
early = h5py.File("early.h5", "w").create_dataset("x", data=[1])
h5san.enable()
f = h5py.File("a.h5", "w")
x = f.create_dataset("x", (8,), "i8")
print(h5san.last_transfer(x))
for act in (lambda: x[:3], lambda: overrun(f)):
    act()
    last = h5san.last_transfer(x)
    print(last.direction, last.path, last.failed, last.bytes, last.io_mode, last.global_cause)
for wrong in (early, f, "x"):
    try: h5san.last_transfer(wrong)
    except Exception as error: print(type(error).__name__)
"""
    assert run(lab, text).stdout.splitlines() == [
        "None",
        "read sync False 24 None ()",
        "write sync True 0 None ()",
        *["Error", "Error", "TypeError"],
    ]


@pytest.mark.parallel
@pytest.mark.needs("mpi4py")
@pytest.mark.parametrize("start", STARTS)
def test_last_transfer_gives_mpi_modes_and_causes(lab, start):
    script = lab.script(f"""\
import h5san; {start.format("")}
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
with h5py.File("a.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
    x = f.create_dataset("x", (2,), "i8")
    x[rank] = 1
    alone = h5san.last_transfer(x)
    with x.collective:
        x[rank] = 2
    for last in (alone, h5san.last_transfer(x)) if rank else ():
        print(last.io_mode, *last.local_cause)
""")
    outcome = lab.native(lab.mpi(2, script), IMPORTABLE, timeout=60)
    assert outcome.stdout.splitlines() == [
        "H5D_MPIO_NO_COLLECTIVE H5D_MPIO_SET_INDEPENDENT",
        "H5D_MPIO_CONTIGUOUS_COLLECTIVE",
    ], outcome.stderr


@pytest.mark.needs("pandas")
def test_every_table_loads_into_pandas(lab):
    lab.run(lab.script("import h5py\nf = h5py.File('a.h5', 'w')\nf['x'] = [1, 2]\nf.get('y')\n"))
    text = f"""\
import pandas
columns = dict(io="bytes", findings="line", datasets="object", processes="complete")
for table, column in columns.items():
    print(*pandas.DataFrame(h5san.load("{lab.records}", table))[column])
"""
    assert run(lab, text).stdout.split() == ["16", "4", "/x", "True"]


def test_load_names_a_missing_folder_and_an_unknown_table(lab):
    text = """\
for arguments in (["absent"], [".", "rows"]):
    try: h5san.load(*arguments)
    except (h5san.Error, ValueError) as error: print(error)
"""
    folder, table = run(lab, text).stdout.splitlines()
    assert "absent" in folder
    assert table.startswith("there is no table 'rows'")
