"""`pytest --h5san`: a finding fails the test that caused it. Without the flag this does nothing."""

from __future__ import annotations

import contextlib
import gc
import sys
import threading
from collections.abc import Generator, Iterator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from . import _exceptions
from ._activation import enable, is_selected
from ._findings import Collector, Finding, as_problems, faults_among
from ._library import Error, bound, hdf5_copies, is_checked
from ._listener import TEXT_SIZE, listener

MARKER = "h5san_allow"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--h5san", action="store_true", help="fail tests that h5san finds fault with")


def switch_on() -> None:
    try:
        enable()
    except Error as error:
        raise pytest.UsageError(f"--h5san: {error}") from error
    listener().judges = True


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
        config.add_cleanup(lambda: setattr(listener(), "judges", False))
        config.pluginmanager.register(Judge(), "h5san-judge")
    if config.getoption("h5san") or is_selected():
        config.pluginmanager.register(Explainer(), "h5san-explainer")


def mark() -> int:
    with bound() as library:
        return int(library.h5san_binding_mark())


def leaks(spans: list[tuple[int, int]], report: bool) -> int:
    with bound() as library:
        return sum(library.h5san_binding_leaks(first, last, report) for first, last in spans)


def allowed_checks(item: pytest.Item) -> bytes | None:
    """As the option `disable` would list them. None if the markers do not give names."""
    names = [name for marker in item.iter_markers(MARKER) for name in marker.args or ("*",)]
    if not all(isinstance(name, str) for name in names):
        return None
    allowed = ",".join(dict.fromkeys(names)).encode()
    return allowed if len(allowed) < TEXT_SIZE else None


def fail(
    report: pytest.TestReport | pytest.CollectReport, findings: list[Finding], shown: list[str]
) -> None:
    """`shown` are the explanations in the report's traceback."""
    problems = [(f, tally) for f, tally in as_problems(findings) if str(f) not in shown]
    text = "\n".join(str(finding) + tally for finding, tally in problems)
    if not problems or (report.skipped and hasattr(report, "wasxfail")):
        return
    if report.failed:
        report.sections.append(("h5san", text))
        return
    report.outcome = "failed"
    # The short summary repeats the first line.
    report.longrepr = f"h5san found {', '.join(sorted({f.check for f in findings}))}\n{text}"
    # pytest would not count the failure of a test that passed unexpectedly.
    vars(report).pop("wasxfail", None)


def revealed(error: BaseException | None) -> list[str]:
    """Adds the explanations that were held back, and gives all that the traceback will show."""
    _exceptions.explain(error)
    for link in _exceptions.chain(error):
        _exceptions.release(link)
    return _exceptions.notes_of(error)


class Explainer:
    """An exception gets its note only once it escapes the test, which may compare its text."""

    def pytest_configure(self) -> None:
        _exceptions.State.holds_back = True

    def pytest_unconfigure(self) -> None:
        _exceptions.State.holds_back = False

    def pytest_sessionstart(self) -> None:
        """pytest's own hook turns the exception that ends a thread into a warning."""
        original = threading.excepthook

        def reveal(arguments: threading.ExceptHookArgs) -> None:
            revealed(arguments.exc_value)
            original(arguments)

        threading.excepthook = reveal

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        """Comes after the hook that finds a unittest's exception, and before the report is made."""
        revealed(call.excinfo.value if call.excinfo else None)

    def pytest_exception_interact(self, call: pytest.CallInfo[None], report: Any) -> None:
        """A collection error has been put into words before any hook sees its exception."""
        if isinstance(report, pytest.CollectReport) and call.excinfo:
            report.sections += [("h5san", note) for note in revealed(call.excinfo.value)]


class Judge:
    def __init__(self) -> None:
        self.collector = Collector(shows=True)
        # The objects opened between two marks are the running test's own.
        self.spans: list[tuple[int, int]] = []
        self.since = 0
        self.in_wide_fixture = False
        self.has_passed = True
        self.is_last = False
        # The report that decides the running test, until it is logged.
        self.verdict: pytest.TestReport | None = None
        self.unchecked: set[str] = set()

    @contextlib.contextmanager
    def collecting(self, allowed: bytes) -> Iterator[None]:
        listener().allowed = allowed
        self.collector.start()
        try:
            yield
        finally:
            self.collector.stop()
            listener().allowed = b""
            # No report has taken these: the run was interrupted, or a plugin made them.
            for finding, tally in as_problems(self.faults()[0]):
                print(str(finding) + tally, file=sys.stderr)

    def faults(self) -> tuple[list[Finding], list[Finding]]:
        """Those since the last time, and the last note."""
        findings = self.collector.take()
        notes = [finding for finding in findings if finding.severity == "note"]
        return [finding for finding in faults_among(findings) if not finding._allowed], notes[-1:]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        """Importing a test module may use HDF5 too."""
        with self.collecting(b""):
            outcome = yield
            if not outcome.excinfo:
                fail(outcome.get_result(), self.faults()[0], [])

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
            # pytest itself lets go of the fixtures' values a moment later.
            (getattr(item, "funcargs", None) or {}).clear()
            gc.collect()
            leaks(spans, report=True)

    @pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_protocol")
    def pytest_around_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, None, None]:
        self.is_last = nextitem is None
        with self.collecting(allowed_checks(item) or b""):
            yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> object:
        """Stands in for pytest's own protocol only, so that teardown can still fail the test."""
        manager = item.config.pluginmanager
        wrappers = [
            hook.plugin
            for hook in manager.hook.pytest_runtest_protocol.get_hookimpls()
            if hook.hookwrapper or getattr(hook, "wrapper", False)
        ]
        others = manager.subset_hook_caller(
            "pytest_runtest_protocol", [*wrappers, manager.get_plugin("runner")]
        )
        if (result := others(item=item, nextitem=nextitem)) is not None:
            return result
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for report in runtestprotocol(item, log=False, nextitem=nextitem):
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, None, None]:
        """Each attempt at a test starts afresh."""
        self.spans, self.since, self.has_passed, self.verdict = [], mark(), True, None
        yield

    @pytest.hookimpl(specname="pytest_runtest_setup")
    def pytest_check_marker(self, item: pytest.Item) -> None:
        if allowed_checks(item) is None:
            pytest.fail(f"{MARKER} takes names of checks, each as a string", pytrace=False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        # A failure's traceback keeps the test's objects alive.
        self.has_passed &= report.passed
        if call.when == "setup" and report.passed:
            return
        if call.when != "teardown":
            self.verdict = report
        elif self.has_passed:
            self.look_for_leaks(item)
        faults, last_note = self.faults()
        shown = revealed(call.excinfo.value if call.excinfo else None)
        if report.failed:
            fail(report, faults if shown else faults + last_note, shown)
        else:
            fail(self.verdict or report, faults, [])
        if call.when == "teardown" and self.is_last:
            # A report's attributes also travel from an xdist worker to the terminal.
            vars(report)["h5san_unchecked"] = [p for p in hdf5_copies() if not is_checked(p)]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report is self.verdict:
            self.verdict = None
        self.unchecked.update(getattr(report, "h5san_unchecked", ()))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """The connector says this too, but into output that pytest captures and drops."""
        for path in sorted(self.unchecked):
            terminalreporter.write_line(
                f"h5san: {path} was not checked; `h5san doctor -- python` says why", yellow=True
            )
