import pytest
from jobs import EVENTS, JOB
from lab import HDF5, PARALLEL, Lab, python_has


def pytest_configure(config):
    config.addinivalue_line("markers", "parallel: needs an HDF5 built with MPI")
    config.addinivalue_line("markers", "unsanitized: cannot run under a compiler's sanitizer")
    config.addinivalue_line("markers", "needs(*modules): needs these Python modules over HDF5_ROOT")
    config.addinivalue_line("markers", "having(path): needs this file under HDF5_ROOT")


def pytest_runtest_setup(item):
    if item.get_closest_marker("parallel") and not PARALLEL:
        pytest.skip("this HDF5 is serial")
    for marker in item.iter_markers("needs"):
        for module in marker.args:
            if not python_has(module):
                pytest.skip(f"no {module} for this HDF5")
    for marker in item.iter_markers("having"):
        if not (HDF5 / marker.args[0]).exists():
            pytest.skip(f"this HDF5 has no {marker.args[0]}")


@pytest.fixture(scope="session")
def binaries(tmp_path_factory):
    return tmp_path_factory.mktemp("binaries")


@pytest.fixture
def lab(tmp_path, binaries):
    return Lab(tmp_path, binaries)


@pytest.fixture
def probe(lab):
    return lab.compile("programs/cli/probe.c")


@pytest.fixture
def job(lab):
    return lab.compile(JOB)


@pytest.fixture
def events(lab):
    return lab.compile(EVENTS)
