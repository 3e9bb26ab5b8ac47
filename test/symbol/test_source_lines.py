"""A report gives no line or quotation from a program or source that has changed since the run."""

import os
import shutil
import socket
import subprocess
import time

import pytest
from lab import TESTS, line_with
from limits import capped_report

OVERRUN = TESTS / "cases/selection-past-extent.c"


class Build:
    """A program with an overrun, in the test's own folder so that it can be rebuilt."""

    def __init__(self, lab, *flags):
        self.lab, self.flags = lab, flags
        self.source, self.program = lab.folder / "solver.c", lab.folder / "solver"
        self.line = line_with(OVERRUN, "H5Dwrite(")
        shutil.copyfile(OVERRUN, self.source)
        self.compile()

    def compile(self):
        shutil.copy(self.lab.compile(self.source, *self.flags), self.program)

    def edit(self):
        # File times advance in steps of up to 10 ms.
        time.sleep(0.05)
        self.source.write_text("/* another line */\n" + self.source.read_text())

    def split(self):
        for flags in (
            ["--only-keep-debug", "solver", "solver.debug"],
            ["--strip-debug", "--add-gnu-debuglink=solver.debug", "solver"],
        ):
            subprocess.run(["objcopy", *flags], cwd=self.lab.folder, check=True)

    def run(self, options="print=0"):
        self.lab.selected([self.program], f"record_dir=records {options}")

    def location(self, env=None):
        outcome = capped_report(self.lab, "records", env)
        return outcome.finding("selection-out-of-extent")["location"]

    def quotes(self):
        outcome = self.lab.h5san("report", "records")
        assert outcome.status == 0, outcome.stderr
        return [line.split(" | ")[1] for line in outcome.stdout.splitlines() if " | " in line]


BUILD_IDS = pytest.mark.parametrize("build_id", ["-Wl,--build-id=sha1", "-Wl,--build-id=none"])


@BUILD_IDS
def test_rebuilt_program_gives_no_line(lab, build_id):
    build = Build(lab, build_id)
    build.run()
    assert build.location()["line"] == build.line
    assert ["H5Dwrite(" in quote for quote in build.quotes()] == [True]
    build.edit()
    build.compile()
    assert (build.location()["line"], build.location()["rebuilt"]) == (None, True)
    assert build.quotes() == []


@BUILD_IDS
def test_debug_file_of_another_build_gives_no_line(lab, build_id):
    build = Build(lab, build_id)
    build.split()
    build.run()
    assert build.location()["line"] == build.line
    build.edit()
    shutil.copy(lab.compile(build.source, build_id), lab.folder / "solver.debug")
    assert build.location()["line"] is None


@pytest.mark.parametrize("options", ["print=0", "print=1"])
def test_source_edited_after_the_run_is_not_quoted(lab, options):
    build = Build(lab)
    build.run(options)
    build.edit()
    assert (build.location()["line"], build.quotes()) == (build.line, [])


def test_source_edited_between_build_and_run_is_not_quoted(lab):
    build = Build(lab)
    build.edit()
    build.run()
    assert (build.location()["line"], build.quotes()) == (build.line, [])


def test_source_replaced_by_an_older_file_is_not_quoted(lab):
    build = Build(lab)
    build.run()
    build.edit()
    os.utime(build.source, (0, 0))
    assert build.quotes() == []


def test_missing_debug_information_is_not_fetched(lab):
    build = Build(lab, "-Wl,--build-id=sha1")
    build.split()
    (lab.folder / "solver.debug").unlink()
    os.mkfifo(lab.folder / "solver.debug")
    with socket.create_server(("127.0.0.1", 0)) as server:
        env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
            "DEBUGINFOD_CACHE_PATH": lab.folder / "cache",
            "DEBUGINFOD_TIMEOUT": 1,
        }
        lab.selected([build.program], "record_dir=records", env)
        assert (build.location(env)["function"], build.location(env)["line"]) == ("main", None)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_call_from_an_exit_handler_gets_no_line_of_the_c_library(lab):
    source = lab.folder / "left_open.c"
    source.write_text('#include <hdf5.h>\nint main(void) { H5Fcreate("a.h5", 2, 0, 0); }\n')
    lab.run([lab.compile(source)])
    (record,) = lab.records.glob("*.h5san")
    sites = [line for line in record.read_text().splitlines() if line.startswith("site\t")]
    assert ["module=" in site for site in sites] == [True, False]
