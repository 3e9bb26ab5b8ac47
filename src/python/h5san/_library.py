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

# The package lies in PREFIX/lib/h5san/python/h5san.
PREFIX = Path(__file__).resolve().parents[4]


class Error(RuntimeError):
    """h5san cannot do what was asked; the message says why."""


def command(*arguments: str) -> str:
    """Runs the h5san command and returns what it prints."""
    done = subprocess.run([PREFIX / "bin/h5san", *arguments], capture_output=True, check=False)
    if done.returncode != 0:
        raise Error(os.fsdecode(done.stderr).strip().removeprefix("h5san: "))
    return os.fsdecode(done.stdout)


@functools.cache
def library() -> ctypes.CDLL:
    # CDLL releases the GIL, so a call cannot deadlock with a thread that is inside HDF5.
    loaded = ctypes.CDLL(str(PREFIX / "lib/libh5san.so.0"))
    loaded.h5san_set_fapl.argtypes = [ctypes.c_int64, ctypes.c_char_p]
    loaded.h5san_last_transfer.argtypes = [ctypes.c_int64, ctypes.c_void_p]
    loaded.h5san_binding_attach.argtypes = [ctypes.c_void_p]
    loaded.h5san_binding_take.restype = ctypes.c_char_p
    loaded.h5san_binding_mark.restype = ctypes.c_uint64
    loaded.h5san_binding_leaks.argtypes = [ctypes.c_uint64, ctypes.c_uint64, ctypes.c_int]
    return loaded


def loaded_hdf5() -> str | None:
    """A loaded file through which HDF5's functions can be found, h5py's for choice."""
    definitions = sys.modules.get("h5py.defs")
    if definitions is not None:
        return definitions.__file__
    maps = Path("/proc/self/maps").read_bytes()
    found = re.search(rb"/.*/libhdf5(_serial|_openmpi|_mpich|-\w+)?\.so[.\d]*$", maps, re.MULTILINE)
    return os.fsdecode(found[0]) if found else None


@contextlib.contextmanager
def bound() -> Iterator[ctypes.CDLL]:
    """The library, bound to HDF5 if one is loaded, and under h5py's lock."""
    objects = sys.modules.get("h5py._objects")
    with objects.phil if objects else contextlib.nullcontext():
        if not library().h5san_binding_attach(None) and (path := loaded_hdf5()):
            library().h5san_binding_attach(ctypes.cast(ctypes.CDLL(path).H5open, ctypes.c_void_p))
        yield library()
