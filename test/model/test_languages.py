"""Findings in the words of the library that the program called, and advice that works there."""

import re

import pytest
from lab import IMPORTABLE, finding_text

C_FUNCTION = re.compile(r"\bH5[A-Z]+[a-z_]")


def unwrapped(text):
    return " ".join(text.split())


@pytest.mark.having("lib/libhdf5_fortran.so")
def test_fortran_gets_its_order_numbering_and_routines_live_and_in_the_report(lab):
    program = lab.compile("programs/languages/mistakes.f90", "-lhdf5_fortran")
    outcome = lab.run([program])
    live = unwrapped(lab.selected([program]).stderr)
    expected = [
        ("h5dcreate_f failed", "shape 3 x 5", "h5ldelete_f"),
        ("h5dwrite_f clamps", "at index (2, 4)"),
        (
            "dimension 1 selects 2..4, but the dataset ends at 3 (shape 3 x 5)",
            "start 1 + (count 3 - 1) x stride 1 + block 1 = 4",
            "h5dget_space_f",
            '"synchronously" only means',
        ),
        ("h5dread_f", "dimension 2 selects 7..7", "number 1, counting from 1: (2, 7)"),
        ("in dimension 1 the chunk (4) exceeds", "chunks are 4 x 2", "at most 3 x 5"),
    ]
    texts = [finding_text(finding) for finding in outcome.findings()]
    assert len(texts) == len(expected), texts
    for facts in expected:
        (text,) = (text for text in texts if all(fact in text for fact in facts))
        assert text.count("Fortran's order") == 1
        assert not C_FUNCTION.search(text)
        assert all(line in live for line in text.splitlines())
    assert "\tnumbers.index=3,1" in next(lab.records.glob("*.h5san")).read_text(errors="replace")


# The modules, the check, the program with a {} for the line that differs, that line before and
# after, and the words of the advice that lead from the one to the other.
H5PY = 'import h5py, numpy\nf = h5py.File("a.h5", "w")\n'
ADVICE = {
    "h5py-name": (
        *("h5py", "name-exists", H5PY + 'f["x"] = 1\n{}\nf["x"] = 2'),
        *("", 'del f["x"]', "del group[name]"),
    ),
    "h5py-open": (
        *("h5py", "file-still-open", H5PY + '{}\nh5py.File("a.h5", "w")'),
        *("", "f.close()", "close() on the earlier h5py.File"),
    ),
    "h5py-mode": (
        *("h5py", "read-only-file", H5PY + 'f.close()\nh5py.File("a.h5", {})["x"] = 1'),
        *('"r"', '"r+"', 'mode "r+"'),
    ),
    "h5py-resize": (
        *("h5py", "invalid-shape", H5PY + 'f.create_dataset("x", 4, "f", {}).resize(9, 0)'),
        *("chunks=True", "maxshape=(None,)", "`maxshape`; None"),
    ),
    "netcdf4-open": (
        "netCDF4",
        "file-still-open",
        'import netCDF4\nf = netCDF4.Dataset("a.nc", "w")\n{}\nnetCDF4.Dataset("a.nc", "w")',
        *("", "f.close()", "close() on the earlier Dataset"),
    ),
    "xarray-open": (
        "xarray netCDF4",
        "file-still-open",
        'import xarray\nxarray.Dataset(dict(t=("x", [1.0]))).to_netcdf("a.nc")\n'
        'data = xarray.{}("a.nc")\ndata.to_netcdf("a.nc")',
        *("open_dataset", "load_dataset", "xarray.load_dataset"),
    ),
    "pandas-open": (
        "pandas tables h5py",
        "file-still-open",
        H5PY + 'import pandas\n{}\npandas.Series([1]).to_hdf("a.h5", key="x", mode="w")',
        *("", "f.close()", "another library has it open: call close()"),
    ),
}


@pytest.mark.parametrize(
    ("check", "program", "wrong", "right", "words"),
    [
        pytest.param(*row, id=name, marks=pytest.mark.needs(*modules.split()))
        for name, (modules, *row) in ADVICE.items()
    ],
)
def test_following_the_advice_makes_the_finding_go(lab, check, program, wrong, right, words):
    finding = lab.run(lab.script(program.format(wrong))).finding(check)
    assert words in finding["help"]
    assert not C_FUNCTION.search(finding_text(finding))
    after = lab.run(lab.script(program.format(right)))
    assert (after.status, after.findings(check), after.alarms) == (0, [], [])


IDLE_RANK = """
import h5py, numpy
from mpi4py import MPI
with h5py.File("a.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
    for dataset in f.create_dataset("x", 4, "f8"), f.create_dataset("y", (4, 3), "f8"):
        shape = dataset.shape
        array = numpy.zeros(shape if MPI.COMM_WORLD.rank == 0 else (0, *shape[1:]))
        with dataset.collective:
            if len(array):
                dataset[:] = array + 1
                dataset.read_direct(array)
                assert array.all()
            else:
                {}
"""


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_h5py_rank_without_data_takes_part_as_the_advice_says(lab):
    def run(statements, patience):
        script = lab.script(IDLE_RANK.format("; ".join(statements)))
        return lab.run(lab.mpi(2, script), "--hang-timeout", patience, timeout=90)

    finding = run(["dataset[0:0] = array"], "2").finding("collective-mismatch")
    assert "rank 0: a write on /x" in finding_text(finding)
    assert "the end of a `with` block" in finding_text(finding)
    assert not C_FUNCTION.search(finding_text(finding))
    _, *advised = re.findall(r"`(.*?)`", finding["help"])
    after = run(advised, "60")
    assert (after.status, after.alarms) == (0, [])


@pytest.mark.needs("h5py")
def test_python_module_has_the_words_of_the_report(lab):
    script = f"""
import h5san
h5san.enable()
{H5PY}
f["x"] = 1
with h5san.collect() as findings:
    try:
        f["x"] = 2
    except OSError:
        pass
print(*(finding.help for finding in findings if finding.check == "name-exists"))
"""
    outcome = lab.run(lab.script(script), env=IMPORTABLE)
    assert outcome.stdout.strip() == outcome.finding("name-exists")["help"]
    assert "del group[name]" in outcome.stdout
