"""Switches checking on, before or after HDF5 has been loaded."""

from __future__ import annotations

import functools
import os
import shlex
import sys
import warnings
from types import ModuleType
from typing import Any

from ._library import Error, bound, command, is_preloaded, loaded_hdf5, require_h5py_checked

# Packages that offer no way into their file access lists.
ENVIRONMENT_ONLY = ("netCDF4", "tables")


class TooLateWarning(UserWarning):
    """Part of the program was already past the point where h5san could step in."""


class State:
    enabled = False
    options = b""
    wraps_h5py = False


class LateImports:
    """An import hook that finds nothing, and warns of a package that will go unchecked."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name in ENVIRONMENT_ONLY:
            warnings.warn(
                f"it is too late to check {name}: call h5san.enable() before importing h5py, or "
                "use `h5san run`",
                TooLateWarning,
                stacklevel=2,
            )


def is_stacked() -> bool:
    return "under_vol=453" in os.environ.get("HDF5_VOL_CONNECTOR", "")


def is_selected() -> bool:
    return os.environ.get("HDF5_VOL_CONNECTOR", "").split()[:1] == ["h5san"] or is_stacked()


def option_string(options: dict[str, object]) -> str:
    def item(name: str, value: object) -> str:
        if isinstance(value, (list, tuple, set, frozenset)):
            value = ",".join(value)
        text = str(int(value)) if isinstance(value, bool) else str(value)
        return name + '="' + text.replace('"', '"\'"\'"') + '"'

    return ":".join(item(name, value) for name, value in options.items())


def select_through_environment(options: str) -> None:
    if os.environ.get("HDF5_PLUGIN_PRELOAD") == "::":
        raise Error("HDF5_PLUGIN_PRELOAD=:: switches HDF5's plugins off, and h5san is one")
    # The command looks there for the filters that netCDF4 bundles.
    packages = ":".join(os.path.abspath(folder) for folder in sys.path)
    for word in shlex.split(command("env", PYTHONPATH=packages)):
        name, _, value = word.partition("=")
        if name == "HDF5_VOL_CONNECTOR" or (name == "HDF5_PLUGIN_PATH" and not is_preloaded()):
            os.environ[name] = value
    if options and is_stacked():
        os.environ["H5SAN_OPTIONS"] = options + ":" + os.environ.get("H5SAN_OPTIONS", "")
    elif options:
        os.environ["HDF5_VOL_CONNECTOR"] += " " + options


def attach(access_list: Any) -> None:
    with bound() as library:
        if library.h5san_set_fapl(access_list.id, State.options) < 0:
            raise Error("h5san cannot check this HDF5; `h5san doctor -- python` says why")


def wrap_h5py(h5py: ModuleType) -> None:
    """HDF5 reads its variables only once, so each new access list is given the connector."""
    require_h5py_checked()
    attach(h5py.h5p.create(h5py.h5p.FILE_ACCESS))
    if State.wraps_h5py:
        return
    State.wraps_h5py = True
    files = sys.modules["h5py._hl.files"]
    original = files.make_fapl

    @functools.wraps(original)
    def make_fapl(*arguments: Any, **keywords: Any) -> Any:
        access_list = original(*arguments, **keywords)
        attach(access_list)
        return access_list

    files.make_fapl = make_fapl  # type: ignore[attr-defined]


def warn_of_what_is_missed(h5py: ModuleType | None) -> None:
    missed = [name for name in ENVIRONMENT_ONLY if name in sys.modules]
    if h5py:
        kinds = h5py.h5f.OBJ_FILE | h5py.h5f.OBJ_GROUP | h5py.h5f.OBJ_DATASET
        names = {os.fsdecode(h5py.h5f.get_name(i)) for i in h5py.h5f.get_obj_ids(types=kinds)}
        if names:
            warnings.warn(
                f"it is too late to check {', '.join(sorted(names))}, already open: close and "
                "reopen, or call h5san.enable() earlier; HDF5 also refuses copies and links "
                "between checked and unchecked files",
                TooLateWarning,
                stacklevel=3,
            )
    if missed or not h5py:
        warnings.warn(
            f"it is too late to check {' and '.join(missed) or 'the HDF5 that is loaded'}: call "
            "h5san.enable() before importing it, or use `h5san run`",
            TooLateWarning,
            stacklevel=3,
        )


def enable(**options: object) -> None:
    """Checks the HDF5 files opened from now on. Keywords are h5san's options.

    Before any HDF5 package is imported, this covers them all. Afterwards it covers h5py, and
    TooLateWarning names what it cannot cover.
    """
    h5py = sys.modules.get("h5py")
    was_on = State.enabled or is_selected()
    text = option_string(options)
    State.options = b":".join(filter(None, [State.options, os.fsencode(text)]))
    if State.enabled and not options:
        return
    if not loaded_hdf5():
        select_through_environment(text)
    elif h5py and (options or not was_on):
        if is_stacked():
            raise Error("h5san is beneath another connector; give its options in H5SAN_OPTIONS")
        wrap_h5py(h5py)
    elif options:
        raise Error("HDF5 has already read its options; give them before importing it")
    State.enabled = True
    if not was_on and not is_selected():
        sys.meta_path.insert(0, LateImports)
        warn_of_what_is_missed(h5py)
