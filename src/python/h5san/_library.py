"""Finds this install's command and library, and binds the library to the process's HDF5s."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# The package lies in PREFIX/lib/h5san/python/h5san, unless it came in a wheel and holds PREFIX.
PACKAGE = Path(__file__).resolve().parent
PREFIX = PACKAGE / "_prefix" if (PACKAGE / "_prefix").is_dir() else PACKAGE.parents[3]

# For each package that may bring an HDF5, an extension through which its functions can be found.
EXTENSIONS = {"h5py": "h5py.defs", "netCDF4": "netCDF4._netCDF4", "tables": "tables.utilsextension"}

# An HDF5 is known by the address of its H5open. These started before h5san set its variables.
unselected: set[int] = set()
# Those of them whose files h5py opens with h5san all the same.
wrapped: set[int] = set()


class Error(RuntimeError):
    """h5san cannot do what was asked; the message says why."""


def command(*arguments: str, **variables: str) -> str:
    """Runs the h5san command and returns what it prints."""
    done = subprocess.run(
        [PREFIX / "bin/h5san", *arguments],
        capture_output=True,
        check=False,
        env={**os.environ, **variables},
    )
    if done.returncode != 0:
        raise Error(os.fsdecode(done.stderr).strip().removeprefix("h5san: "))
    return os.fsdecode(done.stdout)


@functools.cache
def library() -> ctypes.CDLL:
    # CDLL releases the GIL, so a call cannot deadlock with a thread that is inside HDF5.
    loaded = ctypes.CDLL(str(PREFIX / "lib/h5san/plugin/libh5san.so"))
    loaded.h5san_binding_set_fapl.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_char_p]
    loaded.h5san_binding_last_transfer.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p]
    loaded.h5san_binding_configure.argtypes = [ctypes.c_void_p, ctypes.c_char_p]
    loaded.h5san_binding_attach.argtypes = [ctypes.c_void_p]
    loaded.h5san_binding_unselected.argtypes = [ctypes.c_void_p]
    loaded.h5san_binding_take.restype = ctypes.c_char_p
    loaded.h5san_binding_mark.restype = ctypes.c_uint64
    loaded.h5san_binding_leaks.argtypes = [ctypes.c_uint64, ctypes.c_uint64, ctypes.c_int]
    return loaded


def hdf5_copies() -> list[str]:
    """The paths of the HDF5 libraries in this process."""
    maps = Path("/proc/self/maps").read_bytes()
    pattern = rb"/.*/libhdf5(?:_serial|_openmpi|_mpich|_debug|-\w+)?\.so[.\d]*$"
    return sorted({os.fsdecode(path) for path in re.findall(pattern, maps, re.MULTILINE)})


def is_preloaded() -> bool:
    """Whether `h5san run` shows HDF5 our plugin folder without the variable."""
    return b"/libh5san_preload.so" in Path("/proc/self/maps").read_bytes()


@functools.cache
def hdf5_address(path: str) -> int:
    """The HDF5 that this loaded file is, or uses; 0 if it does not export one."""
    try:
        function = ctypes.CDLL(path, os.RTLD_NOLOAD).H5open
    except (OSError, AttributeError):
        return 0
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def hdf5_of(package: str) -> int:
    """0 unless the package is imported."""
    path = getattr(sys.modules.get(EXTENSIONS[package]), "__file__", None)
    return hdf5_address(path) if path else 0


def has_connector(path: str) -> bool:
    """Starts that HDF5 if it is not running, and it then reads the variables."""
    hdf5 = ctypes.CDLL(path, os.RTLD_NOLOAD) if hdf5_address(path) else None
    ask = getattr(hdf5, "H5VLis_connector_registered_by_name", None)
    return bool(ask and ask(b"h5san") > 0)


def h5py_lock() -> contextlib.AbstractContextManager[object]:
    objects = sys.modules.get("h5py._objects")
    return getattr(objects, "phil", contextlib.nullcontext())


@contextlib.contextmanager
def bound() -> Iterator[ctypes.CDLL]:
    """The library, bound to an HDF5 if a checked one is loaded, and under h5py's lock."""
    with h5py_lock():
        if not library().h5san_binding_attach(None):
            any(map(is_checked, hdf5_copies()))
        yield library()


def is_checked(path: str) -> bool:
    """Whether h5san checks the HDF5 that this loaded file is, or uses."""
    hdf5 = hdf5_address(path)
    with h5py_lock():
        is_on = hdf5 in wrapped or (hdf5 not in unselected and has_connector(path))
        return is_on and bool(library().h5san_binding_attach(hdf5))


def require_h5py_checked() -> int:
    """Returns h5py's HDF5."""
    hdf5 = hdf5_of("h5py")
    with h5py_lock():
        if not hdf5 or not library().h5san_binding_attach(hdf5):
            raise Error("h5py's HDF5 is not being checked; `h5san doctor -- python` says why")
    return hdf5
