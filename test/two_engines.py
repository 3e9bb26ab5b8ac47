"""An xarray script with a fault through each engine, where each engine has an HDF5 of its own. It
can be run with any install of h5san."""

import shutil

import imitations
from imitations import HOSTS
from lab import line_with

SCRIPT = HOSTS / "two_engines.py"
ENGINES = ("netcdf4", "h5netcdf")


def prepare(folder):
    """Puts the script and the imitated wheels into `folder`. Returns it and its variables."""
    return shutil.copy(SCRIPT, folder), imitations.wheels(folder)


def assert_both_are_reported(report):
    """Takes the JSON report of its run."""
    (process,) = report["processes"]
    copies = sorted(
        name.rpartition("/")[2][:9] for name in [process["hdf5"], *process["further_hdf5"]]
    )
    assert copies == ["libhdf5-3", "libhdf5-n"]
    found = {
        (
            f["file"].rpartition("/")[2],
            f["location"]["file"].rpartition("/")[2],
            f["location"]["line"],
        )
        for f in report["findings"]
        if f["check"] == "file-still-open"
    }
    assert found == {
        (f"{engine}.nc", SCRIPT.name, line_with(SCRIPT, f"through {engine}")) for engine in ENGINES
    }
