"""Compiles programs and runs them natively, under the environment variable or under `h5san run`.

H5SAN_PREFIX names the install under test and HDF5_ROOT the HDF5 that the programs use.
"""

import functools
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from unittest import SkipTest

TESTS = Path(__file__).resolve().parent
SOURCE = TESTS.parent
PREFIX = Path(os.environ["H5SAN_PREFIX"]).resolve()
HDF5 = Path(os.environ["HDF5_ROOT"]).resolve()
H5SAN = PREFIX / "bin/h5san"
PLUGINS = PREFIX / "lib/h5san/plugin"
SELECTION = {"HDF5_VOL_CONNECTOR": "h5san", "HDF5_PLUGIN_PATH": PLUGINS}
IMPORTABLE = {"PYTHONPATH": PREFIX / "lib/h5san/python"}
HDF5_CONFIGURATION = (HDF5 / "include/H5pubconf.h").read_text()
HDF5_VERSION = tuple(
    map(int, re.findall(r'H5_VERSION "(\d+)\.(\d+)\.(\d+)', HDF5_CONFIGURATION)[0])
)
PARALLEL = "#define H5_HAVE_PARALLEL 1" in HDF5_CONFIGURATION
PYTHON = HDF5 / "bin/python" if (HDF5 / "bin/python").exists() else Path(sys.executable)
COMPILERS = {".c": ["cc", "-std=c11"], ".cpp": ["c++", "-std=c++17"], ".f90": ["gfortran"]}
# A library built with a compiler's sanitizer needs programs that are.
SANITIZE = [f"-fsanitize={os.environ['H5SAN_SANITIZE']}"] if "H5SAN_SANITIZE" in os.environ else []

# The command that runs h5san and the compiled programs, if they are for another processor.
EMULATOR = os.environ.get("H5SAN_EMULATOR")

# Lets Open MPI start more ranks than there are cores, also as root in a container.
SMALL_MACHINE = {
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "UCX_MEM_EVENTS": "no",
    # Its shared-memory store needs an address range that the sanitizers have taken.
    "PMIX_MCA_gds": "hash",
    "OMPI_MCA_btl": "self,sm",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


@functools.cache
def python_has(module):
    """Whether the interpreter that belongs to the HDF5 under test can import `module`."""
    if not PYTHON.is_relative_to(HDF5) and not Path(sys.prefix).samefile(HDF5):
        return False
    probe = f"import importlib.util as u, sys; sys.exit(not u.find_spec({module!r}))"
    return subprocess.run([PYTHON, "-c", probe], check=False).returncode == 0


def line_with(source, text):
    """The number of the only line that holds `text`."""
    lines = (TESTS / source).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number


def marked_line(source, mark):
    """The number of the line with the comment `mark`."""
    return line_with(source, f"/* {mark} */")


def marked_place(source, mark):
    """That line as a report names it: leaks.c:57."""
    return f"{Path(source).name}:{marked_line(source, mark)}"


def scenarios(source):
    """The names in a program's table of scenarios."""
    return re.findall(r"SCENARIO\((\w+)\)", (TESTS / source).read_text())


def finding_text(finding):
    return "\n".join([finding["message"], *finding["notes"], finding["help"] or ""])


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    report: dict = field(default_factory=dict)

    def findings(self, check=None):
        return [f for f in self.report["findings"] if check in (None, f["check"])]

    def finding(self, check):
        """The only finding of `check`."""
        found = self.findings(check)
        assert len(found) == 1, (self.findings(), self.stdout, self.stderr)
        return found[0]

    def text(self, check):
        return finding_text(self.finding(check))

    @property
    def alarms(self):
        return [f for f in self.findings() if f["severity"] != "note"]

    @property
    def problems(self):
        """The alarms that are more than advice."""
        return [f for f in self.alarms if f["severity"] != "advice"]


class Lab:
    """One test's working folder. `env` adds variables to a run; a value of None removes one."""

    def __init__(self, folder, binaries):
        self.folder = folder
        self.binaries = binaries
        self.runs = 0

    def compile(self, source, *flags, link_h5san=False):
        """Builds a file (absolute, or relative to test/) once per session."""
        source = TESTS / source
        flags = [*map(str, flags), *SANITIZE]
        if link_h5san:
            flags += [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib"]
            flags += ["-lh5san"]
        key = hashlib.sha256(repr((source, source.read_bytes(), flags)).encode()).hexdigest()
        program = self.binaries / key[:12] / source.stem
        if not program.exists():
            program.parent.mkdir(exist_ok=True)
            command = [*COMPILERS[source.suffix], "-g", "-pthread", source, "-o", program]
            command += [f"-I{HDF5}/include", f"-L{HDF5}/lib", f"-Wl,-rpath,{HDF5}/lib", *flags]
            command += ["-lhdf5", "-lm", *(["-lmpi"] if PARALLEL else [])]
            env = self.fortran_environment(source) if source.suffix == ".f90" else None
            subprocess.run(command, check=True, cwd=program.parent, env=env)
        return program

    def fortran_environment(self, source):
        """A module file can be read only by the compiler release that made it, or a later one,
        so a gfortran beside this HDF5 comes first."""
        trial = ["gfortran", "-fsyntax-only", f"-I{HDF5}/include", source]
        if "different version of GNU Fortran" in self.native(trial, {"LC_ALL": "C"}).stderr:
            raise SkipTest("this gfortran cannot read this HDF5's modules")
        return self.environment()

    def script(self, text, name="script.py"):
        """The command that runs `text` as a Python script."""
        (self.folder / name).write_text(text)
        return [PYTHON, self.folder / name]

    @staticmethod
    def mpi(ranks, command):
        return ["mpirun", "-n", str(ranks), *command]

    def launch(self, where, ranks, command, *flags):
        """The command for a job with `h5san run` "outside" or "inside" mpirun."""
        run = [H5SAN, "run", *flags, "--"]
        if where == "inside":
            return self.mpi(ranks, [*run, *command])
        return [*run, *self.mpi(ranks, command)]

    @staticmethod
    def environment(env=None):
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("HDF5_", "H5SAN_"))}
        variables |= SMALL_MACHINE | {"PATH": f"{PREFIX}/bin:{HDF5}/bin:{os.environ['PATH']}"}
        return {k: str(v) for k, v in (variables | (env or {})).items() if v is not None}

    def emulated(self, command):
        """The command with the emulator before h5san, and before the program that it runs."""
        for before, word in zip(["--", *command], command, strict=False):
            if before == "--" and (word == H5SAN or Path(word).is_relative_to(self.binaries)):
                yield EMULATOR
            yield word

    def start(self, command, env=None, cwd=None):
        command = self.emulated(command) if EMULATOR else command
        return subprocess.Popen(
            [os.fspath(word) if isinstance(word, Path) else str(word) for word in command],
            cwd=cwd or self.folder,
            env=self.environment(env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    @staticmethod
    def finish(process, stdin="", timeout=120):
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            # mpirun ends its ranks on SIGTERM; they are in process groups of their own.
            os.killpg(process.pid, signal.SIGTERM)
            try:
                process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
            raise
        return Outcome(process.returncode, stdout, stderr)

    def native(self, command, env=None, cwd=None, stdin="", timeout=120):
        return self.finish(self.start(command, env, cwd), stdin, timeout)

    def selected(self, command, options=None, env=None, **how):
        """Runs with HDF5_VOL_CONNECTOR alone."""
        return self.native(command, SELECTION | {"H5SAN_OPTIONS": options} | (env or {}), **how)

    def h5san(self, *arguments, **how):
        return self.native([H5SAN, *arguments], **how)

    def report(self, folder, *flags):
        outcome = self.h5san("report", folder, "--format", "json", *flags)
        assert outcome.status == 0, outcome.stderr
        return json.loads(outcome.stdout)

    def run(self, command, *flags, options=None, env=None, **how):
        """Runs under `h5san run` and reads the JSON report of its records."""
        self.runs += 1
        self.records = self.folder / f"records-{self.runs}"
        env = {"H5SAN_OPTIONS": options} | (env or {})
        outcome = self.h5san("run", "--out", self.records, *flags, "--", *command, env=env, **how)
        assert any(self.records.glob("*.h5san")), outcome.stderr
        outcome.report = self.report(self.records)
        return outcome

    def like_native(self, command, env=None):
        """Runs under `h5san run`, after showing that the program prints the same without it."""
        native = self.native(command, env)
        assert native.status == 0, native.stderr
        outcome = self.run(command, env=env)
        assert outcome.stdout == native.stdout, outcome.stderr
        return outcome
