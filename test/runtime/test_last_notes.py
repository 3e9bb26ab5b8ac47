"""After a bad end, the one note that can be its cause is shown, and no other."""

import re

import pytest

H5PY = "import sys, h5py\nf = h5py.File('a.h5', 'w')\n"
HANDLED = H5PY + "try: f['x']\nexcept KeyError: "
TABLES = """import sys, pandas as pd
with pd.HDFStore('a.h5', 'w') as s:
    s.append('t', pd.DataFrame({'a': ['x']}))
"""
NETCDF = """import sys, netCDF4
with netCDF4.Dataset('a.nc', 'w') as d:
    d.createDimension('x', 2)
    d.createVariable('v', 'f8', ('x',))[:] = 1
"""
POOL = """
import multiprocessing, h5py
def work(name):
    with h5py.File('a.h5') as f:
        if f.get('optional') is None:
            return f[name].name
if __name__ == '__main__':
    h5py.File('a.h5', 'w').close()
    multiprocessing.get_context('{}').Pool(1).map(work, ['wanted', '/', '/'], 1)
"""


def case(name, script, cause, *modules):
    return pytest.param(script, cause, id=name, marks=pytest.mark.needs(*modules or ["h5py"]))


def notes(outcome):
    assert outcome.status != 0
    return re.findall(r"note\[.*(?:\n {7}\S.*)*", outcome.stderr)


def assert_shown(outcome, cause):
    shown = [" ".join(note.split()) for note in notes(outcome)]
    assert [cause in note for note in shown] == ([True] if cause else []), outcome.stderr


@pytest.mark.parametrize("way", ["run", "selected"])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        case("raised", H5PY + "f.get('probed')\nf['wanted']", "no member wanted"),
        case("unrelated", HANDLED + "pass\n1/0", None),
        case("chained", HANDLED + "raise RuntimeError()", "no member x"),
        case("mended", HANDLED + "\n    f['x'] = 1\n    1/0", None),
        case("exit", HANDLED + "sys.exit(3)", "no member x"),
        case("exit-later", HANDLED + "pass\nf['y'] = 1\nsys.exit(3)", None),
        case("cleaned-up", H5PY + "try: f['x']\nfinally: f.attrs['done'] = 0", "no member x"),
        case("tables", TABLES + "1/0", None, "pandas", "tables"),
        case("tables-exit", TABLES + "sys.exit(3)", None, "pandas", "tables"),
        case(
            "tables-same-line",
            TABLES + "    s.append('t', pd.DataFrame({'a': ['longer']}))",
            None,
            "pandas",
            "tables",
        ),
        case("netcdf", NETCDF + "1/0", None, "netCDF4"),
        case(
            "netcdf-exit", NETCDF + "netCDF4.Dataset('a.nc').close()\nsys.exit(3)", None, "netCDF4"
        ),
        case(
            "netcdf-cause",
            NETCDF + "d = netCDF4.Dataset('a.nc')\nnetCDF4.Dataset('a.nc', 'w')",
            "still has it open",
            "netCDF4",
        ),
    ],
)
def test_script_that_ends_badly_shows_only_its_cause(lab, script, cause, way):
    assert_shown(getattr(lab, way)(lab.script(script)), cause)


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_exception_is_explained_although_the_worker_went_on(lab, method):
    assert_shown(lab.run(lab.script(POOL.format(method))), "no member wanted")


@pytest.mark.parametrize("way", ["run", "selected"])
@pytest.mark.parametrize(("variable", "cause"), [("FAILS", "no member wanted"), ("EXITS", None)])
def test_c_program_shows_a_failure_that_only_clean_up_followed(lab, variable, cause, way):
    command = [lab.compile("programs/trust/alarms.c"), "silenced_failure_then_exit"]
    assert_shown(getattr(lab, way)(command, env={variable: 1}), cause)
