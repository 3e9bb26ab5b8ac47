"""`%load_ext h5san`: findings appear under the cell that caused them, and %h5san shows a report."""

from __future__ import annotations

import atexit
import contextlib
import html
import importlib
import os
import shlex
import shutil
import sys
import tempfile
from typing import Any

from . import _activation, _exceptions
from ._cells import Cells
from ._findings import Collector, as_problems, faults_among
from ._library import Error, command
from ._listener import listen, listener

MAGIC = "h5san"
PROBLEMS_SHOWN = 20
# The page's scripts and styles cannot reach the notebook, nor the notebook's the page.
FRAME = (
    '<iframe title="h5san report" sandbox="allow-scripts" srcdoc="{}" '
    'style="width: 100%; height: 600px; border: 0; resize: vertical"></iframe>'
)


class Report:
    """IPython shows the richest of these that its front end can."""

    def __init__(self, text: str, page: str) -> None:
        self.text, self.page = text, page

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str | None:
        """--help gives no page."""
        return FRAME.format(html.escape(self.page)) if self.page.startswith("<") else None


class Extension:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.cells = Cells(shell)
        self.collector = Collector(shows=True)

    def load(self) -> None:
        self.collector.start()
        _exceptions.State.reword = self.cells.reword
        self.shell.events.register("post_run_cell", self.after_cell)
        self.shell.register_magic_function(self.report, "line", MAGIC)
        atexit.register(self.stop_collecting)

    def unload(self) -> None:
        atexit.unregister(self.stop_collecting)
        self.shell.magics_manager.magics["line"].pop(MAGIC, None)
        self.shell.events.unregister("post_run_cell", self.after_cell)
        _exceptions.State.reword = str
        self.stop_collecting()

    def stop_collecting(self) -> None:
        self.collector.stop()
        self.after_cell(None)

    def after_cell(self, result: Any) -> None:
        error = result.error_in_exec if result else None
        late = _exceptions.explain(error)
        above = _exceptions.notes_of(error)
        texts = [late] if late else []
        for finding, tally in as_problems(faults_among(self.collector.take())):
            text = self.cells.reword(str(finding))
            if text not in above:
                texts.append(text + tally)
        if len(texts) > PROBLEMS_SHOWN:
            texts[PROBLEMS_SHOWN:] = [
                f"h5san: and {len(texts) - PROBLEMS_SHOWN} more; %h5san --all shows them"
            ]
        if texts:
            sys.stdout.flush()
            print(*texts, sep="\n", file=sys.stderr, flush=True)

    def report(self, line: str) -> Report | None:
        """Shows h5san's report on all that has run so far, with its advice.

        Takes the flags of `h5san report`, as in `%h5san --all --dataset '/frames/*'`.
        """
        shared = listen()
        if not shared.record:
            print("h5san: there is no record so far: no HDF5 file was checked, or none can be kept")
            return None
        job = ["--job", os.fsdecode(shared.job)] if shared.job else []
        folder = os.path.dirname(os.fsdecode(shared.record))
        try:
            words = ["report", *job, *shlex.split(line), "--color", "never"]
            text = command(*words, "--format", "text", "--", folder)
            page = command(*words, "--format", "html", "--", folder)
        except (Error, ValueError) as error:
            usage_error = importlib.import_module("IPython.core.error").UsageError
            raise usage_error(f"%{MAGIC}: {error}") from None
        return Report(self.cells.reword(printable(text).rstrip()), self.cells.reword_page(page))


_loaded: dict[Any, Extension] = {}


def printable(text: str) -> str:
    return os.fsencode(text).decode(errors="backslashreplace")


def remove_record(folder: str, owner: int) -> None:
    if os.getpid() == owner:
        listener().drops_record = True
        listen()
        shutil.rmtree(folder, ignore_errors=True)


def enable_with_record() -> None:
    """The report needs a record. Unless the user has chosen a folder, it gets a temporary one."""
    given = [os.environ.get(name, "") for name in ("H5SAN_OPTIONS", "HDF5_VOL_CONNECTOR")]
    if not any("record_dir" in text for text in [*given, os.fsdecode(_activation.State.options)]):
        folder = tempfile.mkdtemp(prefix="h5san-")
        atexit.register(remove_record, folder, os.getpid())
        # It may be too late for options, and yet not for checking.
        with contextlib.suppress(Error):
            _activation.enable(record_dir=folder, job=os.path.basename(folder))
    _activation.enable()


def load_ipython_extension(shell: Any) -> None:
    if shell not in _loaded:
        enable_with_record()
        _loaded[shell] = Extension(shell)
        _loaded[shell].load()


def unload_ipython_extension(shell: Any) -> None:
    """Checking cannot be switched off, so findings go to stderr from now on, as in a script."""
    if shell in _loaded:
        _loaded.pop(shell).unload()
