"""Selecting h5san hides no filter plugin, and a command that sets the path is still checked."""

import shutil
import subprocess

import pytest
from imitations import LIBRARY, SONAMES, copy_install, h5py_wheel, search_path
from lab import H5SAN, HDF5, IMPORTABLE, PLUGINS, PREFIX, PYTHON, TESTS

REFUSED = "error[selection-out-of-extent]"
PRELOAD = str(PREFIX / "lib/h5san/preload/libh5san_preload.so")
EVAL = ["sh", "-c", 'eval "$(h5san env)"; eval "$(h5san env)"; exec "$@"', "sh"]
WAYS = {
    "run": [H5SAN, "run", "--"],
    "run-twice": [H5SAN, "run", "--", H5SAN, "run", "--"],
    "no-preload": [H5SAN, "run", "--options", "preload=0", "--"],
    "env": EVAL,
    "env-then-run": [*EVAL, H5SAN, "run", "--"],
}
SQUEEZE = """
import h5py
with h5py.File("data.h5", "w") as file:
    print(h5py.h5z.filter_avail(401), file.create_dataset("x", data=[1], dtype="i1").shape)
    file["x"][0:1] = __import__("numpy").array([300])
"""
CLAMPED = "[lossy-conversion]"
ZSTD = """
import netCDF4
with netCDF4.Dataset("data.nc", "w") as file:
    file.createDimension("x", 100)
    file.createVariable("v", "i4", ("x",), compression="zstd")[:] = range(100)
with netCDF4.Dataset("data.nc") as file:
    print(file["v"][5], file["v"].filters()["zstd"])
"""


def install_filter(lab, folder):
    folder.mkdir(parents=True)
    shutil.copy(lab.compile("programs/squeeze.c", "-shared", "-fPIC"), folder / "libsqueeze.so")
    return folder


def with_built_in_path(lab, probe, path):
    """The variables under which programs get an HDF5 that was built with this default path."""
    [default] = lab.native([probe, "paths"]).stdout.splitlines()
    if len(path) > len(default):
        pytest.skip("this HDF5's own default leaves no room for the imitation's")
    data = LIBRARY.read_bytes()
    data = data.replace(default.encode(), path.encode().ljust(len(default), b"\0"))
    (lab.folder / SONAMES.search(data)[0][:-1].decode()).write_bytes(data)
    return search_path(lab.folder)


@pytest.mark.parametrize("way", WAYS)
def test_every_folder_of_a_built_in_list_is_kept(lab, probe, way):
    env = with_built_in_path(lab, probe, "/é/lib/plugin:/b/filters")
    outcome = lab.native([*WAYS[way], probe, "paths", "over"], env)
    assert outcome.stdout.splitlines()[:3] == [str(PLUGINS), "/é/lib/plugin", "/b/filters"]
    assert REFUSED in outcome.stderr


@pytest.mark.parametrize("way", WAYS)
def test_users_path_follows_ours_and_replaces_the_defaults(lab, probe, way):
    outcome = lab.native([*WAYS[way], probe, "paths"], {"HDF5_PLUGIN_PATH": "/a:/b c"})
    assert outcome.stdout.splitlines() == [str(PLUGINS), "/a", "/b c"]


@pytest.mark.needs("netCDF4")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("start", ["", "import h5py; h5py.File('first.h5', 'w').close()"])
def test_netcdf_writes_and_reads_zstd(lab, way, start):
    command = [*WAYS[way], *lab.script(start + ZSTD)]
    outcome = lab.native(command, {"PATH": f"{PREFIX}/bin:/usr/bin:/bin"})
    assert outcome.stdout == "5 True\n", outcome.stderr


@pytest.mark.needs("netCDF4")
@pytest.mark.parametrize("way", WAYS)
def test_nczarr_finds_its_filters(lab, way):
    script = lab.script(ZSTD.replace("data.nc", f"file://{lab.folder}/data#mode=nczarr,file"))
    if lab.native(script).stdout != "5 True\n":
        pytest.skip("this netCDF has no zstd for Zarr")
    assert lab.native([*WAYS[way], *script]).stdout == "5 True\n"


@pytest.mark.needs("netCDF4")
def test_netcdf_writes_and_reads_zstd_after_enable(lab):
    script = lab.script(f"import h5san; h5san.enable(record_dir='out')\n{ZSTD}")
    assert lab.native(script, IMPORTABLE).stdout == "5 True\n"
    assert "/v" in str(lab.report("out")["io"])


@pytest.mark.needs("netCDF4", "h5py")
@pytest.mark.parametrize("way", ["run", "env", "env-unaware", "enable"])
def test_filters_bundled_with_netcdf4_are_found(lab, way):
    where = lab.native([PYTHON, "-c", "import netCDF4; print(*netCDF4.__path__)"]).stdout.strip()
    package = shutil.copytree(where, lab.folder / "wheel/netCDF4")
    bundle = install_filter(lab, shutil.rmtree(package / "plugins") or package / "plugins")
    (bundle / "libsqueeze.so").rename(bundle / "lib__nczhdf5filters.so")
    start = "import sys; sys.path.insert(0, 'wheel')\n"
    start += "import h5san; h5san.enable()\n" if way == "enable" else ""
    env = {"LD_LIBRARY_PATH": HDF5 / "lib"} | IMPORTABLE
    env |= {"PYTHONPATH": package.parent} if way == "env" else {}
    launcher = WAYS.get(way.removesuffix("-unaware"), [])
    outcome = lab.native([*launcher, *lab.script(f"{start}import netCDF4{SQUEEZE}")], env)
    assert outcome.stdout == "True (1,)\n", outcome.stderr
    assert CLAMPED in outcome.stderr


def test_env_names_the_bundle_beside_the_python_on_the_path(lab):
    bundle = lab.folder / "v[1]/lib/python3.13/site-packages/netCDF4/plugins"
    bundle.mkdir(parents=True)
    (bundle / "lib__nczhdf5filters.so").touch()
    (lab.folder / "v[1]/bin").mkdir()
    exports = lab.h5san("env", env={"PATH": lab.folder / "v[1]/bin", "PYTHONPATH": None}).stdout
    found = str(bundle).replace("/lib/python", "/bin/../lib/python")
    assert f"HDF5_PLUGIN_PATH='{PLUGINS}:{found}:{PLUGINS}/.'\n" in exports


@pytest.mark.needs("h5py")
@pytest.mark.parametrize(
    "setting",
    [
        "os.environ['HDF5_PLUGIN_PATH'] = 'mine'",
        "os.environ.setdefault('HDF5_PLUGIN_PATH', 'mine')",
        "os.environ['HDF5_PLUGIN_PATH'] = os.getenv('HDF5_PLUGIN_PATH', '') + ':mine'",
        "import h5san; h5san.enable(); os.environ.setdefault('HDF5_PLUGIN_PATH', 'mine')",
    ],
)
def test_script_that_sets_the_path_has_its_filter_and_is_checked(lab, setting):
    install_filter(lab, lab.folder / "mine")
    outcome = lab.run(lab.script(f"import os; {setting}{SQUEEZE}"))
    assert outcome.stdout == "True (1,)\n", outcome.stderr
    assert outcome.finding("lossy-conversion")["object"] == "/x"


@pytest.mark.needs("h5py")
@pytest.mark.parametrize("theirs", [None, "/a:/b"])
def test_h5py_lists_the_folders_that_it_does_natively(lab, theirs):
    script = "from h5py import h5pl; print([h5pl.get(i) for i in range(h5pl.size())])"
    outcome = lab.like_native(lab.script(script), {"HDF5_PLUGIN_PATH": theirs})
    assert ("[b'/a', b'/b']" if theirs else "plugin") in outcome.stdout


@pytest.mark.needs("h5py")
def test_wheels_private_hdf5_is_shown_our_folder(lab):
    h5py_wheel(lab.folder)
    install_filter(lab, lab.folder / "mine")
    script = lab.script(f"import os; os.environ['HDF5_PLUGIN_PATH'] = 'mine'{SQUEEZE}")
    outcome = lab.run(script, env=search_path(lab.folder))
    assert outcome.stdout == "True (1,)\n", outcome.stderr
    assert outcome.finding("lossy-conversion")["object"] == "/x"


@pytest.mark.parametrize(
    "script",
    [
        'HDF5_PLUGIN_PATH=/mine "$@"',
        'export HDF5_PLUGIN_PATH=/mine; LD_PRELOAD= "$@"',
        'env HDF5_PLUGIN_PATH=/mine "$@"',
        'HDF5_PLUGIN_PATH=/mine env -u LD_PRELOAD "$@"',
    ],
)
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_shell_script_that_sets_the_path_is_checked(lab, probe, shell, script):
    outcome = lab.run([shell, "-c", script, shell, probe, "paths", "over"])
    assert outcome.stdout.splitlines() == [str(PLUGINS), "/mine", "failed"]


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run(sys.argv[1:])",
        "subprocess.run(sys.argv[1:], env=os.environ | {'LD_PRELOAD': ''})",
        "del os.environ['LD_PRELOAD']; subprocess.run(sys.argv[1:])",
        "del os.environ['LD_PRELOAD']; os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
        "os.wait()",
        "os.system('LD_PRELOAD= ' + ' '.join(sys.argv[1:]))",
    ],
)
def test_child_of_python_is_checked_with_or_without_the_preload(lab, probe, start):
    outcome = lab.run([*lab.script(f"import os, subprocess, sys; {start}"), probe, "over"])
    assert outcome.stdout == "failed\n"


@pytest.mark.parametrize("theirs", [None, "", "/a:/b"])
def test_python_sees_the_variable_as_the_user_left_it(lab, theirs):
    script = lab.script("import os; print(repr(os.getenv('HDF5_PLUGIN_PATH')))")
    outcome = lab.h5san("run", "--", *script, env={"HDF5_PLUGIN_PATH": theirs})
    assert outcome.stdout == f"{theirs!r}\n"


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("options", "preloaded"), [("", f"libm.so.6:{PRELOAD}"), ("preload=0", "libm.so.6")]
)
def test_users_preload_is_kept_and_ours_is_optional(lab, options, preloaded):
    env = {"LD_PRELOAD": "libm.so.6", "H5SAN_OPTIONS": options}
    outcome = lab.native([*WAYS["run-twice"], "printenv", "LD_PRELOAD"], env)
    assert outcome.stdout == f"{preloaded}\n"


@pytest.mark.parametrize("start", [[], ["env", "ASAN_OPTIONS=detect_leaks=0"]])
def test_program_built_with_address_sanitizer_is_checked(lab, start):
    program = lab.compile("programs/cli/probe.c", "-fsanitize=address")
    outcome = lab.run([*start, program, "over"], env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (outcome.status, outcome.stdout) == (1, "failed\n"), outcome.stderr


def test_program_with_its_own_getenv_is_checked(lab):
    (lab.folder / "own.c").write_text(
        "#include <string.h>\nextern char **environ;\nchar *getenv(const char *name) {\n"
        "  size_t n = strlen(name);\n  for (char **e = environ; *e; e++)\n"
        "    if (!strncmp(*e, name, n) && (*e)[n] == '=') return *e + n + 1;\n  return 0;\n}\n"
    )
    subprocess.run(["cc", "-c", "own.c"], cwd=lab.folder, check=True)
    program = lab.compile(TESTS / "programs/cli/probe.c", lab.folder / "own.o")
    assert lab.run([program, "over"]).stdout == "failed\n"


def test_install_with_a_space_in_its_path_preloads(lab, probe):
    command = [copy_install(lab.folder / "my tools"), "run", "--", "env", "HDF5_PLUGIN_PATH=/mine"]
    outcome = lab.native([*command, probe, "paths", "over"])
    plugins = f"{lab.folder}/my tools/lib/h5san/plugin"
    assert outcome.stdout.splitlines() == [plugins, "/mine", "failed"]
    assert "ld.so" not in outcome.stderr


def test_install_without_the_preload_says_so_and_checks(lab, probe):
    command = copy_install(lab.folder / "partial")
    shutil.rmtree(lab.folder / "partial/lib/h5san/preload")
    outcome = lab.native([command, "run", "--", probe, "over"])
    assert outcome.stdout == "failed\n"
    assert outcome.stderr.count("going on as with preload=0") == 1


@pytest.mark.parametrize(
    ("options", "theirs", "blamed"),
    [("", None, False), ("preload=0", None, True), ("preload=0", "/mine", False)],
)
def test_missing_filter_names_h5san_only_when_it_may_be_the_cause(lab, options, theirs, blamed):
    command = [lab.compile("programs/causes/failures.c"), "missing_filter"]
    outcome = lab.run(command, options=options, env={"HDF5_PLUGIN_PATH": theirs})
    notes = outcome.findings("filter-unavailable")[0]["notes"]
    assert any("h5san may be the cause" in note for note in notes) == blamed
