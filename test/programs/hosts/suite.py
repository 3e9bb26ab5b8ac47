"""A user's tests. Each name ends with what `pytest --h5san` must make of it."""

import contextlib
import unittest

import h5py
import numpy
import pytest

kept = []


def overrun(file):
    x = file.require_dataset("x", (8,), "i8")
    space = h5py.h5s.create_simple((16,))
    with contextlib.suppress(OSError):
        x.id.write(space, space, numpy.zeros(16, "i8"))


def fixture_of(scope):
    @pytest.fixture(scope=scope)
    def opened(tmp_path_factory):
        with h5py.File(tmp_path_factory.mktemp(scope) / "a.h5", "w") as file:
            yield file

    return opened


file, class_file, module_file, session_file = map(
    fixture_of, ["function", "class", "module", "session"]
)


@pytest.fixture(scope="module")
def nesting(request, tmp_path_factory):
    with h5py.File(tmp_path_factory.mktemp("nesting") / "a.h5", "w"):
        yield request.getfixturevalue("inner")


@pytest.fixture(scope="module")
def inner():
    return 1


@pytest.fixture
def faulty_teardown(file):
    yield
    overrun(file)


@pytest.fixture
def leaking(tmp_path):
    kept.append(h5py.File(tmp_path / "fixture.h5", "w"))


def test_probing_passed(file):
    assert file.get("absent") is None


@pytest.mark.parametrize("again", range(2))
def test_overrun_failed(module_file, again):
    overrun(module_file)


def test_leak_failed(tmp_path):
    kept.append(h5py.File(tmp_path / "leaked.h5", "w"))


def test_after_a_leak_passed(file):
    file["x"] = [1]


def test_leak_in_a_shared_file_failed(session_file):
    kept.append(session_file.create_group("leaked"))


def test_fixtures_leak_failed(leaking):
    pass


def test_garbage_passed(tmp_path):
    cycle = [h5py.File(tmp_path / "a.h5", "w")]
    cycle.append(cycle)


def test_nested_fixture_passed(nesting):
    pass


def test_teardown_failed(faulty_teardown):
    pass


class TestScopes:
    @pytest.mark.parametrize("name", "ab")
    def test_shared_files_passed(self, file, class_file, module_file, session_file, name):
        for each in (file, class_file, module_file, session_file):
            each[name] = [1]


class TestUnit(unittest.TestCase):
    def setUp(self):
        self.file = h5py.File("unit", "w", driver="core", backing_store=False)
        self.addCleanup(self.file.close)

    def test_unit_passed(self):
        self.file["x"] = [1]

    def test_unit_failed(self):
        overrun(self.file)


@pytest.mark.h5san_allow("selection-*")
def test_allowed_passed(file):
    overrun(file)


@pytest.mark.h5san_allow
def test_all_allowed_passed(file, leaking):
    overrun(file)


@pytest.mark.h5san_allow("object-leak")
def test_other_allowed_failed(file):
    overrun(file)


def test_plain_skipped(file):
    pytest.skip()


def test_fault_before_skip_failed(file):
    overrun(file)
    pytest.skip()


@pytest.mark.xfail
def test_expected_failure_skipped(file):
    overrun(file)
    raise ValueError


@pytest.mark.xfail
def test_unexpected_pass_failed(file):
    overrun(file)
