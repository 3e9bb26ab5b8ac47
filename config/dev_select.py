"""A pytest plugin that gives each environment of config/dev its share of the tests."""

from fnmatch import fnmatch

SERIAL_MODULES = {"netCDF4", "tables", "xarray", "pandas"}
SERIAL_FILES = ["test_clients.py", "test_python*.py"]
# These build h5san afresh, which takes minutes and depends little on the HDF5.
SERIAL_ONLY_FILES = ["test_packages.py", "test_wheel.py"]
MAIN_ONLY_FILES = ["test_cluster.py"]


def pytest_addoption(parser):
    parser.addoption("--environment", default="", help="the config/dev environment under test")


def is_in(item, patterns):
    return any(fnmatch(item.path.name, pattern) for pattern in patterns)


def belongs(item, environment):
    if is_in(item, MAIN_ONLY_FILES):
        return environment in ("", "own", "parallel-1.14")
    if environment.startswith("serial"):
        needed = {module for marker in item.iter_markers("needs") for module in marker.args}
        return bool(needed & SERIAL_MODULES) or is_in(item, SERIAL_FILES + SERIAL_ONLY_FILES)
    return not (environment.startswith("parallel") and is_in(item, SERIAL_ONLY_FILES))


def pytest_collection_modifyitems(config, items):
    environment = config.getoption("environment")
    config.hook.pytest_deselected(items=[item for item in items if not belongs(item, environment)])
    items[:] = [item for item in items if belongs(item, environment)]
