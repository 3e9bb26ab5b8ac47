"""What config/dev and CMake say on a machine that lacks something."""

import shutil

import pytest
from lab import SOURCE

BASIC_TOOLS = ["awk", "bash", "cat", "dirname", "grep", "mkdir", "nproc", "realpath", "rm", "sed"]
BUILD_TOOLS = ["cc", "c++", "gfortran", "make", "cmake", "clang-format", "clang-tidy", "shellcheck"]


class BareMachine:
    """Runs config/dev with nothing on PATH but what a test adds, so it can install nothing."""

    def __init__(self, lab):
        self.lab = lab
        self.bin = lab.folder / "bin"
        self.work = lab.folder / "work"
        self.bin.mkdir()
        for tool in BASIC_TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))

    def add(self, *tools, script=""):
        for tool in tools:
            (self.bin / tool).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / tool).chmod(0o755)

    def dev(self, *arguments, **env):
        bare = dict.fromkeys(["CONDA_PREFIX", "CONDA_EXE", "MAMBA_EXE"])
        bare |= {"PATH": self.bin, "H5SAN_DEV_DIR": self.work}
        return self.lab.native([SOURCE / "config/dev", *arguments], bare | env)


@pytest.fixture
def machine(lab):
    return BareMachine(lab)


def fake_hdf5(folder, version):
    major, minor, release = version.split(".")
    (folder / "include").mkdir(parents=True)
    (folder / "lib").mkdir()
    (folder / "include/hdf5.h").write_text('#include "H5public.h"\n')
    (folder / "include/H5pubconf.h").write_text(f'#define H5_VERSION "{version}"\n')
    (folder / "include/H5public.h").write_text(
        '#include "H5pubconf.h"\n'
        f"#define H5_VERS_MAJOR {major}\n"
        f"#define H5_VERS_MINOR {minor}\n"
        f"#define H5_VERS_RELEASE {release}\n"
    )
    (folder / "lib/libhdf5.so").touch()
    return folder


def test_help_lists_the_commands(machine):
    outcome = machine.dev("--help")
    assert outcome.status == 0
    listed = {line.split()[0] for line in outcome.stdout.splitlines() if line.startswith("  ")}
    assert {"demo", "test", "sanitize", "lint", "bench", "build", "wheel"} <= listed


@pytest.mark.parametrize(
    ("arguments", "env", "complaint"),
    [
        (["tset"], {}, "unknown command 'tset'; the commands are: demo test sanitize arm lint"),
        (["lint", "--fox"], {}, "lint takes only --fix, not '--fox'"),
        (["wheel", "--out"], {}, "wheel takes only a folder, not '--out'"),
        (["bench", "grow"], {}, "unknown benchmark 'grow'; the benchmarks are: overhead sweep"),
        (["test"], {"H5SAN_DEV_ONLY": "p"}, "is 'p'; the environments are: parallel-1.14"),
    ],
)
def test_wrong_usage_gets_one_line_that_names_the_choices(machine, arguments, env, complaint):
    outcome = machine.dev(*arguments, **env)
    assert outcome.status == 2
    assert complaint in outcome.stderr
    assert len(outcome.stderr.splitlines()) == 1


def test_missing_tools_are_named_with_their_packages(machine):
    machine.add("make")
    outcome = machine.dev("build")
    assert outcome.status == 1
    assert "cannot find cc cmake\n" in outcome.stderr
    assert "apt-get install gcc libc6-dev cmake\n" in outcome.stderr


@pytest.mark.parametrize("command", ["demo", "test", "lint", "build"])
def test_without_hdf5_or_a_package_manager_it_says_what_to_install(machine, command):
    machine.add(*BUILD_TOOLS)
    outcome = machine.dev(command)
    assert outcome.status == 1
    assert "no suitable HDF5, and no micromamba, mamba or conda" in outcome.stderr
    assert "set HDF5_ROOT to a prefix with" in outcome.stderr
    assert not machine.work.exists()


@pytest.mark.parametrize(
    ("version", "reason"),
    [("1.10.8", "its HDF5 is 1.10.8, older than 1.14"), ("2.2.0", "its HDF5 is serial")],
)
def test_demo_says_why_it_passes_over_the_users_hdf5(machine, lab, version, reason):
    machine.add(*BUILD_TOOLS)
    prefix = fake_hdf5(lab.folder / "hdf5", version)
    outcome = machine.dev("demo", HDF5_ROOT=prefix)
    assert outcome.status == 1
    assert f"Not using {prefix}: {reason}\n" in outcome.stderr


@pytest.mark.parametrize("command", ["demo", "test"])
def test_failing_package_manager_is_quoted_and_ends_the_command(machine, command):
    machine.add(*BUILD_TOOLS)
    machine.add("conda", script="echo nothing provides hdf5; exit 1")
    outcome = machine.dev(command)
    assert outcome.status == 1
    assert "nothing provides hdf5" in outcome.stderr
    assert outcome.stderr.splitlines()[-1].startswith(
        f"config/dev: this failed: {machine.bin}/conda"
    )


def test_environment_is_reused_until_its_package_list_differs(machine, lab):
    machine.add(*BUILD_TOOLS, script='[ "$3" != -B ] || mkdir -p "$4"')
    machine.add("mamba", script='echo "$*" >>calls; mkdir -p "$4"')
    assert [machine.dev("build").status for _ in range(2)] == [0, 0]
    calls = (lab.folder / "calls").read_text().splitlines()
    assert len(calls) == 1
    assert "--override-channels -c conda-forge hdf5=1.14.6=mpi_openmpi* " in calls[0]

    stamp = machine.work / "envs/parallel-1.14/.made-from"
    stamp.write_text(stamp.read_text().replace("1.14.6", "1.14.5"))
    assert machine.dev("build").status == 0
    assert (lab.folder / "calls").read_text().splitlines() == calls * 2


@pytest.mark.parametrize(("processor", "suffix"), [("x86_64", "64"), ("aarch64", "aarch64")])
def test_wheel_asks_for_the_compiler_of_this_processor(machine, processor, suffix):
    machine.add("uname", script=f"echo {processor}")
    machine.add("conda", script="exit 1")
    outcome = machine.dev("wheel")
    assert outcome.status == 1
    assert f" gcc_linux-{suffix} sysroot_linux-{suffix}=2.17 " in outcome.stderr


def test_cmake_refuses_an_hdf5_older_than_1_14(lab):
    prefix = fake_hdf5(lab.folder / "hdf5", "1.12.2")
    configure = ["cmake", "-S", SOURCE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"]
    outcome = lab.native([*configure, "-DBUILD_TESTING=OFF"], {"CONDA_PREFIX": None})
    assert outcome.status != 0
    message = " ".join(outcome.stderr.split())
    assert "1.14" in message
    assert "1.12.2" in message
    assert not (lab.folder / "build/Makefile").exists()
