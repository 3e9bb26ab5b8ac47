"""h5san as pip installs it, in virtual environments that have no other h5san.

H5SAN_TEST_WHEEL names what `config/dev wheel` built, and H5SAN_TEST_WHEEL_TOOLS the environment
that built it.
"""

import json
import os
import platform
import re
import shutil
import zipfile
from pathlib import Path

import imitations
import pytest
import two_engines
from kernel import run_cells
from lab import HDF5, PYTHON, SOURCE, Lab, line_with
from shipping import BUILD_TIMEOUT, OVERRUN, commit_sources

WHEEL = Path(os.environ.get("H5SAN_TEST_WHEEL", ""))
TOOLS = Path(os.environ.get("H5SAN_TEST_WHEEL_TOOLS", ""))
BINARIES = ["bin/h5san", "lib/h5san/plugin/libh5san.so", "lib/h5san/preload/libh5san_preload.so"]

pytestmark = [
    pytest.mark.skipif(not WHEEL.name, reason="H5SAN_TEST_WHEEL is not set"),
    pytest.mark.needs("h5py"),
]

FAULT = """\
import h5py, numpy
def overrun():
    with h5py.File("data.h5", "w") as file:
        dataset = file.create_dataset("values", (4,), "i4")
        eight = h5py.h5s.create_simple((8,))
        try:
            dataset.id.write(eight, eight, numpy.zeros(8, "i4"))
        except (OSError, RuntimeError, ValueError):
            print("refused")
"""


class Venv:
    """Sees the packages of the Python under test, and nothing of the install under test."""

    def __init__(self, lab):
        self.folder = lab.folder / "my venv"
        self.python = self.folder / "bin/python"
        self.env = {"PATH": self.folder / "bin"}
        self.env |= dict.fromkeys(["PYTHONPATH", "LD_LIBRARY_PATH", "CONDA_PREFIX"])
        create = [PYTHON, "-m", "venv", "--system-site-packages", "--without-pip", self.folder]
        assert lab.native(create).status == 0
        (site,) = self.folder.glob("lib/python*/site-packages")
        self.package = site / "h5san"
        self.prefix = self.package / "_prefix"

    def run(self, lab, *command, timeout=120, **env):
        return lab.native(command, self.env | env, timeout=timeout)

    def pip(self, lab, *arguments, **env):
        """The tools' pip and build backend stand in for those that an index would give."""
        env["PYTHONPATH"] = min(TOOLS.glob("lib/python*/site-packages"))
        pip = ["python", "-m", "pip", "--isolated", "--no-cache-dir"]
        outcome = self.run(lab, *pip, *arguments, timeout=BUILD_TIMEOUT, **env)
        assert outcome.status == 0, outcome.stdout + outcome.stderr


def with_wheel(lab):
    """PATH has no compiler, and no variable leads to a header."""
    venv = Venv(lab)
    venv.pip(lab, "install", "--no-index", WHEEL)
    return venv


@pytest.fixture(scope="module")
def venv(tmp_path_factory, binaries):
    return with_wheel(Lab(tmp_path_factory.mktemp("wheel"), binaries))


def faulty(lab, before="", after=""):
    return lab.script(f"{before}\n{FAULT}overrun()\n{after}")[1]


def assert_refused_at_its_line(outcome, script, status=1):
    assert (outcome.status, outcome.stdout[:8]) == (status, "refused\n"), outcome.stderr
    assert "error[selection-out-of-extent]" in outcome.stderr
    assert f"script.py:{line_with(script, 'id.write')} in overrun" in outcome.stderr
    assert "ld.so" not in outcome.stderr


def assert_pytest_finds_the_plugin(lab, venv, *launcher):
    lab.script(f"{FAULT}def test_bad(): overrun()\ndef test_good(): pass\n", "test_it.py")
    outcome = venv.run(lab, *launcher, "-m", "pytest", "--h5san", "-Werror", "test_it.py")
    assert outcome.status == 1, outcome.stdout + outcome.stderr
    assert "FAILED test_it.py::test_bad" in outcome.stdout
    assert "test_it.py:7 in overrun" in outcome.stdout
    assert " 1 failed, 1 passed in " in outcome.stdout


def test_auditwheel_agrees_with_the_tag(lab):
    tag = f"manylinux_2_17_{platform.machine()}"
    name, version, python, abi, platforms = WHEEL.stem.split("-")
    assert f"{name} {version}\n" == lab.h5san("--version").stdout
    assert (python, abi) == ("py3", "none")
    assert tag in platforms.split(".")
    shown = " ".join(lab.native([TOOLS / "bin/auditwheel", "show", WHEEL]).stdout.split())
    assert f'is consistent with the following platform tag: "{tag}"' in shown


def test_wheel_has_three_binaries_and_no_path_of_the_machine_that_built_it():
    with zipfile.ZipFile(WHEEL) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    binaries = sorted(name for name, data in files.items() if data.startswith(b"\x7fELF"))
    assert binaries == [f"h5san/_prefix/{name}" for name in BINARIES]
    for path in (TOOLS, SOURCE):
        assert [name for name, data in files.items() if bytes(path) + b"/" in data] == []


@pytest.mark.parametrize("launcher", ["h5san run -- python", "python -m h5san"])
def test_script_is_checked(lab, venv, launcher):
    script = faulty(lab)
    assert_refused_at_its_line(venv.run(lab, *launcher.split(), script), script)


def test_compiled_program_is_checked(lab, venv):
    outcome = venv.run(lab, "h5san", "run", "--", lab.compile(OVERRUN))
    assert outcome.status == 1
    assert f"overrun.c:{line_with(OVERRUN, 'status = H5Dwrite(')} in " in outcome.stderr


def test_doctor_is_content(lab, venv):
    outcome = venv.run(lab, "h5san", "doctor", "--", "python")
    assert outcome.status == 0, outcome.stdout + outcome.stderr


@pytest.mark.parametrize(
    ("launcher", "before", "status"),
    [
        (["python"], "import h5san; h5san.enable()", 0),
        (["python"], "import h5py, h5san; h5san.enable()", 0),
        (["python", "-m", "h5san"], "import h5san; h5san.enable()", 1),
        (["python", "-I", "-m", "h5san"], "import h5san; h5san.enable()", 1),
        (["h5san", "run", "--", PYTHON], "import h5san; h5san.enable()", 1),
    ],
)
def test_module_and_hdf5_share_one_library(lab, venv, launcher, before, status):
    after = """\
with h5san.collect() as findings: overrun()
print([finding.check for finding in findings if finding.severity == "error"])
print(open("/proc/self/maps").read())"""
    script = faulty(lab, before, after)
    outcome = venv.run(lab, *launcher, script)
    assert_refused_at_its_line(outcome, script, status)
    assert "['selection-out-of-extent']\n" in outcome.stdout
    code = re.findall(r" r-xp .*? (/.*libh5san(?!_preload).*)", outcome.stdout)
    assert code == [str(venv.prefix / BINARIES[1])]


@pytest.mark.parametrize(
    "launcher", [["python"], ["python", "-m", "h5san"], ["h5san", "run", "--", PYTHON]]
)
def test_pytest_finds_the_plugin(lab, venv, launcher):
    assert_pytest_finds_the_plugin(lab, venv, *launcher)


def test_pytest_is_silent_about_a_module_that_was_imported_before_it(lab, venv):
    lab.script("def test_good(): pass\n", "test_it.py")
    start = "import h5san, pytest; raise SystemExit(pytest.main(['-Werror', 'test_it.py']))"
    outcome = venv.run(lab, "python", "-c", start)
    assert outcome.status == 0, outcome.stdout + outcome.stderr
    assert " 1 passed in " in outcome.stdout


@pytest.mark.needs("xarray", "netCDF4", "h5netcdf")
def test_faults_through_both_of_xarrays_engines_are_reported_at_their_lines(lab, venv):
    script, env = two_engines.prepare(lab.folder)
    outcome = venv.run(lab, "python", "-m", "h5san", "--out", "records", script, **env)
    assert outcome.stdout == "netcdf4 failed\nh5netcdf failed\n", outcome.stderr
    report = venv.run(lab, "h5san", "report", "records", "--format", "json")
    two_engines.assert_both_are_reported(json.loads(report.stdout))


@pytest.mark.needs("xarray", "netCDF4", "h5netcdf", "ipykernel")
def test_notebook_shows_a_cells_finding_each_time_through_both_engines(lab, venv):
    prepare = """\
import xarray
data, held = xarray.Dataset({"t": ("n", [1.0, 2.0])}), []
for engine in ("netcdf4", "h5netcdf"):
    data.to_netcdf(f"{engine}.nc", engine=engine)
    held.append(xarray.open_dataset(f"{engine}.nc", engine=engine))"""
    engines = two_engines.ENGINES * 2
    faults = [
        f"engine = {name!r}\ndata.to_netcdf(engine + '.nc', engine=engine)" for name in engines
    ]
    cells = ["%load_ext h5san", prepare, *faults, "print(open('/proc/self/maps').read())"]
    env = lab.environment(venv.env | imitations.wheels(lab.folder))
    load, prepared, *outputs, maps = run_cells(venv.python, cells, lab.folder, env)

    assert load.error + load.stderr + prepared.error == ""
    assert "h5san" not in prepared.stderr
    for number, (engine, output) in enumerate(zip(engines, outputs, strict=True), 3):
        shown = output.stderr + output.error
        (finding,) = re.findall(r"h5san: \w+\[file-still-open\]: (.*\n.*)", shown)
        assert f"{engine}.nc" in finding
        assert f"at Cell In[{number}], line 2" in finding
    assert len(set(re.findall(r"/libhdf5-\w+\.so", maps.stdout))) == 2
    assert str(venv.prefix / BINARIES[1]) in maps.stdout


def test_command_passes_on_the_signals_and_variables_that_it_was_given(lab, venv):
    show = ["/bin/sh", "-c", "/bin/grep SigIgn /proc/self/status; echo ${LC_CTYPE-unset}"]
    c_locale = {"LANG": "C", "LC_ALL": None, "LC_CTYPE": None}
    native = venv.run(lab, *show, **c_locale).stdout
    assert native.endswith("\nunset\n")
    assert venv.run(lab, "h5san", "run", "--", *show, **c_locale).stdout == native


def test_python_lines_need_no_libdw(lab):
    venv = with_wheel(lab)
    for part in (venv.prefix / name for name in BINARIES[:2]):
        part.write_bytes(imitations.rename(part.read_bytes(), b"libdw.so.1"))
    script = faulty(lab, "import h5san; h5san.enable()")
    for launcher, status in [(["python", "-m", "h5san"], 1), (["python"], 0)]:
        outcome = venv.run(lab, *launcher, script)
        assert_refused_at_its_line(outcome, script, status)
        assert "libdw" not in outcome.stderr

    compiled = venv.run(lab, "h5san", "run", "--", lab.compile(OVERRUN))
    assert "error[selection-out-of-extent]" in compiled.stderr
    assert "overrun.c:" not in compiled.stderr
    assert "install elfutils' libdw.so.1 to see source lines" in compiled.stderr
    assert not re.search(r" -g\b", compiled.stderr)


def test_uninstall_leaves_nothing(lab):
    venv = with_wheel(lab)
    venv.run(lab, "python", "-m", "h5san", faulty(lab, "import h5san"), PYTHONDONTWRITEBYTECODE="")
    venv.pip(lab, "uninstall", "--yes", "h5san")
    assert list(venv.folder.rglob("*h5san*")) == []


def test_pip_builds_from_a_git_repository(lab):
    venv, repository = Venv(lab), commit_sources(lab)
    offline = ["--no-index", "--no-build-isolation", "-Ccmake.build-type=Debug"]
    tools = {"PATH": f"{venv.folder}/bin:{os.environ['PATH']}:{TOOLS}/bin", "HDF5_ROOT": HDF5}
    venv.pip(lab, "install", *offline, f"git+file://{repository}", **tools)
    shutil.rmtree(repository)

    origin = json.loads(next(venv.package.parent.glob("h5san-*/direct_url.json")).read_text())
    assert origin["vcs_info"]["vcs"] == "git"
    script = faulty(lab)
    for launcher in (["h5san", "run", "--", "python"], ["python", "-m", "h5san"]):
        assert_refused_at_its_line(venv.run(lab, *launcher, script), script)
    assert_pytest_finds_the_plugin(lab, venv, "python")
