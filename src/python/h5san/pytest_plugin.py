"""`pytest --h5san`: a finding fails the test that caused it. Without the flag this does nothing."""

from __future__ import annotations

import contextlib
import fnmatch
import gc
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from ._activation import enable
from ._findings import Finding, collect
from ._library import Error, bound, hdf5_copies, is_checked

MARKER = "h5san_allow"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--h5san", action="store_true", help="fail tests that h5san finds fault with")


def switch_on() -> None:
    try:
        enable()
    except Error as error:
        raise pytest.UsageError(f"--h5san: {error}") from error


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Runs before any conftest.py can import h5py or netCDF4."""
    if getattr(early_config.known_args_namespace, "h5san", False):
        switch_on()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{MARKER}(*checks): under --h5san, allow these checks' findings (none: all)"
    )
    if config.getoption("h5san"):
        switch_on()
        config.pluginmanager.register(Judge(), "h5san-judge")


def mark() -> int:
    with bound() as library:
        return int(library.h5san_binding_mark())


def leaks(spans: list[tuple[int, int]], report: bool) -> int:
    with bound() as library:
        return sum(library.h5san_binding_leaks(first, last, report) for first, last in spans)


def is_allowed(item: pytest.Item, finding: Finding) -> bool:
    patterns = [p for marker in item.iter_markers(MARKER) for p in marker.args or ("*",)]
    return any(fnmatch.fnmatch(finding.check, pattern.lower()) for pattern in patterns)


def faults_among(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity in ("error", "warning")]


def fail(report: pytest.TestReport | pytest.CollectReport, findings: list[Finding]) -> None:
    text = "\n".join(map(str, findings))
    if report.failed:
        report.sections.append(("h5san", text))
    elif not (report.skipped and hasattr(report, "wasxfail")):
        report.outcome = "failed"
        report.longrepr = text
        # pytest would not count the failure of a test that passed unexpectedly.
        vars(report).pop("wasxfail", None)


class Judge:
    def __init__(self) -> None:
        # The objects opened between two marks are the running test's own.
        self.spans: list[tuple[int, int]] = []
        self.since = 0
        self.in_wide_fixture = False
        self.unchecked: set[str] = set()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        """Importing a test module may use HDF5 too."""
        with collect() as findings:
            outcome = yield
        if faults_among(findings) and not outcome.excinfo:
            fail(outcome.get_result(), faults_among(findings))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        """What a fixture of wider scope opens is meant to outlive the test."""
        if fixturedef.scope == "function" or self.in_wide_fixture:
            yield
            return
        self.spans.append((self.since, mark()))
        self.in_wide_fixture = True
        yield
        self.in_wide_fixture = False
        self.since = mark()

    def look_for_leaks(self, item: pytest.Item) -> None:
        spans = [*self.spans, (self.since, mark())]
        if leaks(spans, report=False):
            gc.collect()
            capture = item.config.pluginmanager.getplugin("capturemanager")
            with capture.item_capture("teardown", item) if capture else contextlib.nullcontext():
                leaks(spans, report=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        """Holds the reports back until teardown has shown what the test left open."""
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        self.spans, self.since = [], mark()
        with collect() as findings:
            reports = runtestprotocol(item, log=False, nextitem=nextitem)
            # A failure's traceback keeps the test's objects alive.
            if all(report.passed for report in reports):
                self.look_for_leaks(item)
        faults = [finding for finding in faults_among(findings) if not is_allowed(item, finding)]
        notes = [finding for finding in findings if finding.severity == "note"]
        verdict = next((report for report in reports if report.failed), reports[-2])
        if faults or (verdict.failed and notes):
            fail(verdict, faults + notes[-1:] if verdict.failed else faults)
        if nextitem is None:
            # A report's attributes also travel from an xdist worker to the terminal.
            vars(reports[-1])["h5san_unchecked"] = [p for p in hdf5_copies() if not is_checked(p)]
        for report in reports:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.unchecked.update(getattr(report, "h5san_unchecked", ()))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """The connector says this too, but into output that pytest captures and drops."""
        for path in sorted(self.unchecked):
            terminalreporter.write_line(
                f"h5san: {path} was not checked; `h5san doctor -- python` says why", yellow=True
            )
