"""h5py's own tests end the same way, one by one, with and without h5san."""

from xml.etree import ElementTree

import pytest
from lab import PYTHON

# The tests left out reach for servers on the internet.
SUITE = [PYTHON, "-m", "pytest", "--pyargs", "h5py", "-k", "not ros3", "-m", "not network"]
SUITE += ["-q", "-p", "no:cacheprovider"]
HOW = {"env": {"PYTEST_ADDOPTS": None, "PYTHONDONTWRITEBYTECODE": "1"}, "timeout": 600}

# What these tests of h5py's do on purpose: overflow a tiny float type, and read absent sources.
TRUE_ALARMS = {
    ("lossy-conversion", "test_custom_float_promotion"),
    ("virtual-source-missing", "test_relative_vds"),
    ("virtual-source-missing", "test_virtual_prefix"),
}


def outcomes(junit_file):
    """Each test's name, and whether it passed or how it did not."""
    results = {}
    for case in ElementTree.parse(junit_file).iter("testcase"):
        endings = [child.tag for child in case if child.tag in ("failure", "error", "skipped")]
        results.setdefault(f"{case.get('classname')}.{case.get('name')}", []).extend(
            endings or ["passed"]
        )
    return results


def passed(results):
    return sum(endings == ["passed"] for endings in results.values())


@pytest.mark.needs("h5py", "pytest")
def test_suite_ends_test_for_test_as_it_does_natively(lab):
    lab.native([*SUITE, "--junitxml=native.xml"], **HOW)
    checked = lab.run([*SUITE, "--junitxml=h5san.xml"], **HOW)

    native = outcomes(lab.folder / "native.xml")
    assert passed(native) > 500
    assert outcomes(lab.folder / "h5san.xml") == native, checked.stdout
    assert sum(row["calls"] for row in checked.report["io"]) > 500
    assert {(f["check"], f["location"]["function"]) for f in checked.problems} == TRUE_ALARMS


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py", "pytest_mpi")
def test_mpi_tests_end_on_each_rank_as_they_do_natively(lab):
    def on_two_ranks(name):
        own_file = f'exec "$@" --junitxml={name}-"${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}".xml'
        return lab.mpi(2, ["sh", "-c", own_file, "sh", *SUITE, "--only-mpi"])

    lab.native(on_two_ranks("native"), **HOW)
    checked = lab.run(on_two_ranks("h5san"), **HOW)

    for rank in (0, 1):
        native = outcomes(lab.folder / f"native-{rank}.xml")
        assert passed(native) >= 4
        assert outcomes(lab.folder / f"h5san-{rank}.xml") == native, checked.stdout
    assert {0, 1} <= {process["rank"] for process in checked.report["processes"]}
    assert checked.alarms == []
