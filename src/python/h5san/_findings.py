"""Collects the findings of a block of code."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import sys
import threading
from collections.abc import Iterator

from ._activation import enable
from ._library import bound


@dataclasses.dataclass(frozen=True)
class Finding:
    check: str
    severity: str
    message: str
    notes: tuple[str, ...]
    help: str | None
    file: str | None
    object: str | None
    source_file: str | None
    line: int | None
    function: str | None
    text: str = dataclasses.field(repr=False)
    count: int = 1

    def __str__(self) -> str:
        return self.text.rstrip()


_lock = threading.RLock()
_collectors: list[list[Finding]] = []


def merge(findings: list[Finding], new: Finding) -> None:
    for index in reversed(range(len(findings))):
        if findings[index].text == new.text:
            findings[index] = dataclasses.replace(new, count=findings[index].count + new.count)
            return
    findings.append(new)


def deliver() -> None:
    """Hands what the connector has queued to every block that is open.

    The connector queues rather than calls back: a callback would need the GIL while HDF5's lock
    is held.
    """
    with bound() as library:
        queued = library.h5san_binding_take() or b"[]"
    for fields in json.loads(queued):
        finding = Finding(**fields | {"notes": tuple(fields["notes"])})
        for findings in _collectors:
            merge(findings, finding)


def set_queueing() -> None:
    with bound() as library:
        library.h5san_binding_queue(bool(_collectors))


@contextlib.contextmanager
def collect() -> Iterator[list[Finding]]:
    """Gives a list that, once the block ends, holds the findings made during it by any thread.

    Switches checking on if it is not. In a notebook, an exception that leaves the block keeps its
    type and gets the explanation of the failed call as a note.
    """
    findings: list[Finding] = []
    failure: BaseException | None = None
    enable()
    # h5py's lock comes first, since a callback of h5py's may hold it already.
    with bound(), _lock:
        deliver()
        _collectors.append(findings)
        set_queueing()
    try:
        yield findings
    except Exception as error:
        failure = error
        raise
    finally:
        with bound(), _lock:
            deliver()
            _collectors[:] = [other for other in _collectors if other is not findings]
            set_queueing()
        # A script gets the explanation as it ends, but a notebook never ends.
        is_interactive = hasattr(sys, "ps1") or "IPython" in sys.modules
        cause = explanation(failure, findings) if failure and is_interactive else None
        if cause and failure and hasattr(failure, "add_note"):
            failure.add_note(str(cause))


def explanation(failure: BaseException, findings: list[Finding]) -> Finding | None:
    """The latest finding from a line that the exception passed through."""
    lines = set()
    frame = failure.__traceback__
    while frame:
        lines.add((frame.tb_frame.f_code.co_name, frame.tb_lineno))
        frame = frame.tb_next
    return next((f for f in reversed(findings) if (f.function, f.line) in lines), None)
