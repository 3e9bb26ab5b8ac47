"""Asks how a dataset's last read or write really ran."""

from __future__ import annotations

import ctypes
import dataclasses
from typing import Any

from ._library import Error, bound, require_h5py_checked

CAUSE_SIZE = 384


class CMode(ctypes.Structure):
    _fields_ = (
        ("io_mode", ctypes.c_int),
        ("local_cause", ctypes.c_uint32),
        ("global_cause", ctypes.c_uint32),
        ("io_mode_name", ctypes.c_char * CAUSE_SIZE),
        ("local_cause_name", ctypes.c_char * CAUSE_SIZE),
        ("global_cause_name", ctypes.c_char * CAUSE_SIZE),
    )


class CTransfer(ctypes.Structure):
    _fields_ = (
        ("direction", ctypes.c_int),
        ("path", ctypes.c_int),
        ("failed", ctypes.c_int),
        ("bytes", ctypes.c_uint64),
        ("seconds", ctypes.c_double),
        ("mode", CMode),
    )


@dataclasses.dataclass(frozen=True)
class Transfer:
    """Modes and causes have HDF5's names, as in the ledger; io_mode is None without MPI-IO."""

    direction: str
    path: str
    failed: bool
    bytes: int
    seconds: float
    io_mode: str | None
    local_cause: tuple[str, ...]
    global_cause: tuple[str, ...]


def last_transfer(dataset: Any) -> Transfer | None:
    """The last transfer of an h5py dataset, or None if it has had none."""
    identifier = dataset
    while hasattr(identifier, "id"):
        identifier = identifier.id
    if not isinstance(identifier, int):
        raise TypeError(f"expected an h5py dataset, not {type(dataset).__name__}")
    hdf5 = require_h5py_checked()
    last = CTransfer()
    with bound() as library:
        status = library.h5san_binding_last_transfer(hdf5, identifier, ctypes.byref(last))
    if status < 0:
        raise Error("this is not an open dataset in a file that was opened with h5san on")
    mode = last.mode
    if status == 0:
        return None
    return Transfer(
        direction=("read", "write")[last.direction],
        path=("sync", "async_inline", "background")[last.path],
        failed=bool(last.failed),
        bytes=last.bytes,
        seconds=last.seconds,
        io_mode=mode.io_mode_name.decode() or None,
        local_cause=tuple(mode.local_cause_name.decode().split(", ")) if mode.local_cause else (),
        global_cause=tuple(mode.global_cause_name.decode().split(", "))
        if mode.global_cause
        else (),
    )
