"""Collects the findings of a block of code."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import threading
from collections.abc import Iterator
from typing import ClassVar

from ._activation import enable
from ._exceptions import explain
from ._library import bound
from ._listener import listen, listener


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
    _problem: int = dataclasses.field(default=0, repr=False, compare=False)
    _allowed: bool = dataclasses.field(default=False, repr=False, compare=False)

    def __str__(self) -> str:
        return self.text.rstrip()


class Collector:
    """Keeps the findings of all threads from its start to its stop.

    If it `shows` them, the connector leaves errors and warnings off stderr.
    """

    def __init__(self, shows: bool = False) -> None:
        self.shows = shows
        self.findings: dict[tuple[str, bool], Finding] = {}

    def start(self) -> None:
        with delivered():
            State.collectors.append(self)

    def stop(self) -> None:
        with delivered():
            State.collectors = [other for other in State.collectors if other is not self]

    def take(self) -> list[Finding]:
        """What has come since the last time."""
        with delivered():
            taken, self.findings = self.findings, {}
        return list(taken.values())

    def add(self, new: Finding) -> None:
        key = new.text, new._allowed
        earlier = self.findings.get(key)
        self.findings[key] = (
            dataclasses.replace(new, count=earlier.count + new.count) if earlier else new
        )


class State:
    lock = threading.RLock()
    collectors: ClassVar[list[Collector]] = []


@contextlib.contextmanager
def delivered() -> Iterator[None]:
    """Hands what the connector has queued to every collector, and lets the block change them.

    The connector queues rather than calls back: a callback would need the GIL while HDF5's lock
    is held.
    """
    # h5py's lock comes first, since a callback of h5py's may hold it already.
    with bound() as library, State.lock:
        for fields in json.loads(library.h5san_binding_take() or b"[]"):
            finding = Finding(**fields | {"notes": tuple(fields["notes"])})
            for collector in State.collectors:
                collector.add(finding)
        yield
        shared = listen()
        shared.queues = bool(State.collectors)
        shared.shows = any(collector.shows for collector in State.collectors)


def after_fork() -> None:
    """What a child collects never reaches the parent's notebook or test, so it must print."""
    State.lock = threading.RLock()
    if any(collector.shows for collector in State.collectors):
        State.collectors = [collector for collector in State.collectors if not collector.shows]
        shared = listener()
        shared.shows, shared.queues = False, bool(State.collectors)


os.register_at_fork(after_in_child=after_fork)


@contextlib.contextmanager
def collect() -> Iterator[list[Finding]]:
    """Gives a list that, once the block ends, holds the findings made during it by any thread.

    Switches checking on if it is not.
    """
    findings: list[Finding] = []
    collector = Collector()
    enable()
    collector.start()
    try:
        yield findings
    except Exception as error:
        explain(error)
        raise
    finally:
        collector.stop()
        findings += collector.take()


def faults_among(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity in ("error", "warning")]


def as_problems(findings: list[Finding]) -> list[tuple[Finding, str]]:
    """Each problem's worst finding, and a line on how often it was seen if that was not once."""
    problems: dict[int, list[Finding]] = {}
    for finding in findings:
        problems.setdefault(finding._problem, []).append(finding)
    shown = []
    for members in problems.values():
        worst = next((finding for finding in members if finding.severity == "error"), members[0])
        count = sum(finding.count for finding in members)
        objects = len({(finding.file, finding.object) for finding in members})
        tally = f"\n  seen: {count} times" + (f", on {objects} objects" if objects > 1 else "")
        shown.append((worst, tally if count > 1 else ""))
    return shown
