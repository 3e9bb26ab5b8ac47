"""Finds this install's command and library, and binds the library to the process's HDF5."""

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
    loaded.h5san_set_fapl.argtypes = [ctypes.c_int64, ctypes.c_char_p]
    loaded.h5san_last_transfer.argtypes = [ctypes.c_int64, ctypes.c_void_p]
    loaded.h5san_binding_attach.argtypes = [ctypes.c_void_p]
    loaded.h5san_binding_checks.argtypes = [ctypes.c_void_p]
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


def loaded_hdf5() -> str | None:
    """A loaded file through which HDF5's functions can be found, h5py's for choice."""
    definitions = sys.modules.get("h5py.defs")
    if definitions is not None:
        return definitions.__file__
    return next(iter(hdf5_copies()), None)


@functools.cache
def hdf5_address(path: str) -> ctypes.c_void_p:
    return ctypes.cast(ctypes.CDLL(path).H5open, ctypes.c_void_p)


@contextlib.contextmanager
def bound() -> Iterator[ctypes.CDLL]:
    """The library, bound to HDF5 if one is loaded, and under h5py's lock."""
    objects = sys.modules.get("h5py._objects")
    with objects.phil if objects else contextlib.nullcontext():
        if not library().h5san_binding_attach(None) and (path := loaded_hdf5()):
            library().h5san_binding_attach(hdf5_address(path))
        yield library()


def is_checked(path: str | None) -> bool:
    """Whether the HDF5 that this loaded file is, or uses, is the one that h5san checks."""
    with bound() as loaded:
        return bool(path and loaded.h5san_binding_checks(hdf5_address(path)))


def require_h5py_checked() -> None:
    if not is_checked(loaded_hdf5()):
        raise Error(
            "h5py's HDF5 is not being checked: it is of an unknown release, or a second copy in "
            "this process; `h5san doctor -- python` says which"
        )
