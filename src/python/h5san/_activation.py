"""Switches checking on, before or after HDF5 has been loaded."""

from __future__ import annotations

import functools
import importlib.util
import os
import shlex
import sys
import warnings
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ._exceptions import explain_exceptions
from ._library import (
    EXTENSIONS,
    Error,
    bound,
    command,
    h5py_lock,
    has_connector,
    hdf5_address,
    hdf5_copies,
    hdf5_of,
    is_checked,
    is_preloaded,
    library,
    require_h5py_checked,
    unselected,
    wrapped,
)

# Packages that offer no way into their file access lists.
ENVIRONMENT_ONLY = ("netCDF4", "tables")


class TooLateWarning(UserWarning):
    """Part of the program was already past the point where h5san could step in."""


class State:
    enabled = False
    options = b""


class LateImport:
    """Stands in for a package's loader, since only its import shows which HDF5 it uses."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        name = module.__name__
        if not is_missed(name):
            return
        if name == "h5py":
            try:
                return wrap_h5py()
            except Error:
                pass
        warn_too_late(name, "any HDF5 package", stacklevel=3)


class LateImports:
    """The import hook that puts it there."""

    def __init__(self) -> None:
        self.finding: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in EXTENSIONS or name in self.finding or name in sys.modules:
            return None
        self.finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.finding.discard(name)
        if spec and spec.loader:
            spec.loader = LateImport(spec.loader)  # type: ignore[assignment]
        return spec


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
    pass_on(options)


def pass_on(options: str) -> None:
    """To each HDF5 that starts later, here or in a child."""
    if options and is_stacked():
        os.environ["H5SAN_OPTIONS"] = options + ":" + os.environ.get("H5SAN_OPTIONS", "")
    elif options and is_selected():
        os.environ["HDF5_VOL_CONNECTOR"] += " " + options


def select(options: str) -> None:
    """Sets the variables, and notes the copies of HDF5 for which that is too late."""
    copies = hdf5_copies()
    try:
        select_through_environment(options)
    except Error:
        # h5py can do without the variables.
        if "h5py" not in sys.modules:
            raise
    with h5py_lock():
        late = {hdf5_address(path) for path in copies if not has_connector(path)}
    # One whose file has an unusual name is found through its package.
    late |= set(map(hdf5_of, EXTENSIONS)) - set(map(hdf5_address, copies))
    for hdf5 in late - unselected - {0}:
        unselected.add(hdf5)
        library().h5san_binding_unselected(hdf5)
    if unselected:
        sys.meta_path.insert(0, LateImports())


def attach(access_list: Any) -> None:
    with h5py_lock():
        if library().h5san_binding_set_fapl(hdf5_of("h5py"), access_list.id, State.options) < 0:
            raise Error("h5san cannot check this HDF5; `h5san doctor -- python` says why")


def wrap_h5py() -> None:
    """HDF5 reads its variables only once, so each new access list is given the connector."""
    h5py, files = sys.modules["h5py"], sys.modules["h5py._hl.files"]
    hdf5 = require_h5py_checked()
    attach(h5py.h5p.create(h5py.h5p.FILE_ACCESS))
    if hdf5 in wrapped:
        return
    wrapped.add(hdf5)
    original = files.make_fapl

    @functools.wraps(original)
    def make_fapl(*arguments: Any, **keywords: Any) -> Any:
        access_list = original(*arguments, **keywords)
        attach(access_list)
        return access_list

    files.make_fapl = make_fapl  # type: ignore[attr-defined]


def configure_running(options: str) -> None:
    running = [hdf5_address(path) for path in hdf5_copies() if is_checked(path)]
    if is_stacked() and running:
        raise Error("h5san is beneath another connector; give its options in H5SAN_OPTIONS")
    if running and not hdf5_of("h5py"):
        raise Error("HDF5 has already read its options; give them before importing it")
    with bound() as loaded:
        for hdf5 in running:
            loaded.h5san_binding_configure(hdf5, os.fsencode(options))
    pass_on(options)


def is_missed(package: str) -> bool:
    """Whether it is imported, and the variables did not reach its HDF5."""
    hdf5 = hdf5_of(package)
    return hdf5 in unselected or bool(hdf5 and not is_selected())


def missed() -> list[str]:
    """What enable() came too late for: packages, and the paths of other HDF5s."""
    used = set(map(hdf5_of, EXTENSIONS))
    others = [path for path in hdf5_copies() if hdf5_address(path) in unselected - used]
    return [*filter(is_missed, ENVIRONMENT_ONLY), *others]


def warn_too_late(what: str, first: str, stacklevel: int) -> None:
    warnings.warn(
        f"it is too late to check {what}: call h5san.enable() before importing {first}, or use "
        "`h5san run`",
        TooLateWarning,
        stacklevel=stacklevel,
    )


def warn_of_open_files(h5py: ModuleType) -> None:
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


def enable(**options: object) -> None:
    """Checks the HDF5 files opened from now on. Keywords are h5san's options.

    This covers h5py, and every package whose HDF5 has not started yet. TooLateWarning names the
    rest.
    """
    if State.enabled and not options:
        return
    text = option_string(options)
    is_first = not State.enabled and not is_selected()
    if is_first:
        select(text)
    elif options:
        configure_running(text)
    State.options = b":".join(filter(None, [State.options, os.fsencode(text)]))
    if is_missed("h5py") or (options and not is_first and hdf5_of("h5py")):
        wrap_h5py()
    State.enabled = True
    explain_exceptions()
    if is_first and is_missed("h5py"):
        warn_of_open_files(sys.modules["h5py"])
    if is_first and (names := missed()):
        warn_too_late(" and ".join(names), "it" if len(names) == 1 else "them", stacklevel=3)
