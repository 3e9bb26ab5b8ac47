"""The structure through which the module and the connector tell each other what they want."""

from __future__ import annotations

import ctypes
import functools

from ._library import Error, bound, library

TEXT_SIZE = 4096


class Listener(ctypes.Structure):
    """The start of `struct listener`; runtime/listener.h describes the members."""

    _fields_ = (
        ("explanations", ctypes.c_uint64),
        ("record", ctypes.c_char * TEXT_SIZE),
        ("job", ctypes.c_char * TEXT_SIZE),
        ("allowed", ctypes.c_char * TEXT_SIZE),
        ("queues", ctypes.c_bool),
        ("shows", ctypes.c_bool),
        ("explains", ctypes.c_bool),
        ("judges", ctypes.c_bool),
        ("drops_record", ctypes.c_bool),
    )


def listen() -> Listener:
    """Has the connector take note of the structure, and bring it and the record up to date."""
    library().h5san_binding_listen.restype = ctypes.c_void_p
    with bound() as loaded:
        address = loaded.h5san_binding_listen()
    if not address:
        raise Error("the process has no room for another thread-specific value")
    return Listener.from_address(address)


@functools.cache
def listener() -> Listener:
    """The same structure, without a call into the connector after the first."""
    return listen()
