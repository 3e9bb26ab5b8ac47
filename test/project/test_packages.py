"""Each way of shipping h5san refuses an overrun, with the sources and the build tree gone."""

import os
import re
import shutil
from pathlib import Path

import pytest
from lab import HDF5, PYTHON, SOURCE, TESTS, Lab, line_with
from shipping import BUILD_TIMEOUT, OVERRUN, commit_sources, copy_sources

CONSUMER = TESTS / "programs/consumer"

# Nothing may lead back to the install that the other tests use.
PATH = f"{HDF5}/bin:{os.environ['PATH']}"
ALONE = {"PATH": PATH} | dict.fromkeys(["PYTHONPATH", "LD_LIBRARY_PATH", "CONDA_PREFIX"])
CONDA = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)

SCRIPT = """\
import h5py, h5san, numpy
h5san.enable()
with h5py.File("data.h5", "w") as file:
    dataset = file.create_dataset("values", (4,), "i4")
    eight = h5py.h5s.create_simple((8,))
    try:
        dataset.id.write(eight, eight, numpy.zeros(8, "i4"))
    except (OSError, RuntimeError, ValueError):
        print("refused by", h5san.__file__)
"""


def succeed(lab, *command, **env):
    outcome = lab.native(command, ALONE | env, timeout=BUILD_TIMEOUT)
    assert outcome.status == 0, outcome.stdout + outcome.stderr
    return outcome


def build_and_install(lab, source, prefix, *definitions):
    """Leaves only the install."""
    build = lab.folder / "build"
    succeed(lab, "cmake", "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=Debug", *definitions)
    succeed(lab, "cmake", "--build", build, "--parallel", "2")
    succeed(lab, "cmake", "--install", build, "--prefix", prefix)
    shutil.rmtree(build)


def assert_command_refuses_overrun(lab, prefix):
    outcome = lab.native([prefix / "bin/h5san", "run", "--", lab.compile(OVERRUN)], ALONE)
    assert outcome.status == 1, outcome.stderr
    assert "preload=0" not in outcome.stderr
    assert "ld.so" not in outcome.stderr
    assert "/pressure after:  1013 1012 1009 1004\n" in outcome.stdout
    assert "error[selection-out-of-extent]" in outcome.stderr
    line = line_with(OVERRUN, "status = H5Dwrite(")
    assert f"overrun.c:{line} in save_temperature" in outcome.stderr


def assert_consumer_refuses_overrun(lab, program, **env):
    outcome = succeed(lab, program, **env)
    assert outcome.stdout == "refused, errors: 1\n"
    line = line_with(CONSUMER / "consumer.c", "H5Dwrite(")
    assert f"consumer.c:{line} in main" in outcome.stderr


def assert_module_refuses_overrun(lab, prefix, python, **env):
    outcome = succeed(lab, python, lab.script(SCRIPT)[1], **env)
    assert outcome.stdout == f"refused by {prefix}/lib/h5san/python/h5san/__init__.py\n"
    assert "error[selection-out-of-extent]" in outcome.stderr


@pytest.fixture(scope="module")
def moved(tmp_path_factory, binaries):
    lab = Lab(tmp_path_factory.mktemp("moved"), binaries)
    source, first = copy_sources(lab.folder / "source"), lab.folder / "first"
    build_and_install(
        lab,
        source,
        first,
        f"-DCMAKE_PREFIX_PATH={HDF5}",
        f"-DCMAKE_INSTALL_PREFIX={first}",
        "-DBUILD_TESTING=OFF",
    )
    shutil.rmtree(source)
    return first.rename(lab.folder / "second")


def test_moved_install_refuses_an_overrun(lab, moved):
    assert_command_refuses_overrun(lab, moved)


@pytest.mark.needs("h5py")
def test_moved_install_has_a_working_python_module(lab, moved):
    assert_module_refuses_overrun(lab, moved, PYTHON, PYTHONPATH=moved / "lib/h5san/python")


def test_find_package_gives_a_moved_install_together_with_hdf5(lab, moved):
    build_and_install(lab, CONSUMER, lab.folder / "app", f"-DCMAKE_PREFIX_PATH={moved}")
    assert_consumer_refuses_overrun(lab, lab.folder / "app/bin/consumer")


def test_find_package_says_that_the_consumers_hdf5_is_too_old(lab, moved):
    header = lab.folder / "old/include/H5public.h"
    header.parent.mkdir(parents=True)
    header.write_text("#define H5_VERS_MAJOR 1\n#define H5_VERS_MINOR 10\n")
    search = f"-DCMAKE_PREFIX_PATH={moved};{lab.folder}/old"
    outcome = lab.native(["cmake", "-S", CONSUMER, "-B", "build", search], ALONE)
    assert outcome.status == 1
    assert f"the one in {header.parent} is 1.10." in " ".join(outcome.stderr.split())


def test_pkg_config_gives_a_moved_install(lab, moved):
    def ask(*flags):
        folder = moved / "lib/pkgconfig"
        return succeed(lab, "pkg-config", *flags, "h5san", PKG_CONFIG_PATH=folder).stdout.split()

    assert ask("--modversion") == succeed(lab, moved / "bin/h5san", "--version").stdout.split()[1:]
    assert Path(*ask("--variable=plugindir")).samefile(moved / "lib/h5san/plugin")
    program = lab.compile(CONSUMER / "consumer.c", *ask("--cflags", "--libs"))
    assert_consumer_refuses_overrun(lab, program, LD_LIBRARY_PATH=moved / "lib")


def test_fetch_content_gives_the_library_and_the_command(lab):
    repository, app = commit_sources(lab), lab.folder / "app"
    build_and_install(
        lab, CONSUMER, app, f"-DH5SAN_REPOSITORY=file://{repository}", f"-DCMAKE_PREFIX_PATH={HDF5}"
    )
    shutil.rmtree(repository)
    assert_consumer_refuses_overrun(lab, app / "bin/consumer")
    assert_command_refuses_overrun(lab, app)


@pytest.mark.skipif(
    not (CONDA and shutil.which("rattler-build", path=PATH)),
    reason="needs rattler-build, and micromamba, mamba or conda",
)
def test_conda_package_works_in_a_new_environment(lab):
    source, channel = copy_sources(lab.folder / "source"), lab.folder / "channel"
    prefix = lab.folder / "environment"
    recipe = ["--recipe", source / "config/conda", "--output-dir", channel]
    succeed(lab, "rattler-build", "build", *recipe, "--channel", "conda-forge")
    shutil.rmtree(source)
    channels = ["--override-channels", "-c", channel.as_uri(), "-c", "conda-forge"]
    # Neither this Python nor this HDF5 is the one that the package was built with.
    packages = ["h5san", "python=3.13", "hdf5=2", "h5py"]
    succeed(lab, CONDA, "create", "--yes", "--prefix", prefix, *channels, *packages)
    shutil.rmtree(channel)

    assert_command_refuses_overrun(lab, prefix)
    assert_module_refuses_overrun(lab, prefix, prefix / "bin/python")
    build_and_install(lab, CONSUMER, lab.folder / "app", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_consumer_refuses_overrun(lab, lab.folder / "app/bin/consumer")

    # The machine's own libdw must not be what makes source lines work.
    program = lab.compile(OVERRUN)
    selected = {"HDF5_VOL_CONNECTOR": "h5san", "HDF5_PLUGIN_PATH": prefix / "lib/h5san/plugin"}
    for command, env in [([program], selected), ([prefix / "bin/h5san", "run", "--", program], {})]:
        trace = lab.native(command, ALONE | env | {"LD_DEBUG": "libs"}).stderr
        loaded = {Path(path).resolve() for path in re.findall(r"init: (\S*/libdw\.so\.1)", trace)}
        assert loaded == {(prefix / "lib/libdw.so.1").resolve()}


def test_conda_recipe_has_the_version_of_the_command(lab):
    version = lab.h5san("--version").stdout.split()[-1]
    assert f"\n  version: {version}\n" in (SOURCE / "config/conda/recipe.yaml").read_text()
