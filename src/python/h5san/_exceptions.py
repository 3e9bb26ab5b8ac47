"""Attaches the explanation of a failed HDF5 call to the exception that it caused.

The connector keeps each thread's latest explanation, with the Python instruction that made the
call. It belongs to the exception which that instruction raises, and is handed out once.
"""

from __future__ import annotations

import atexit
import ctypes
import functools
import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ._library import library
from ._listener import listener

HELD_BACK = "_h5san_explanation"
SPARE_TOOLS = (4, 3)  # of sys.monitoring; the others are meant for debuggers and the like

# Without sys.monitoring, an exception is seen where it leaves its task: as these methods' argument.
EXITS = (
    ("concurrent.futures", "Future", "set_exception"),
    ("concurrent.futures.process", "_ExceptionWithTraceback", "__init__"),
    ("multiprocessing.pool", "ExceptionWithTraceback", "__init__"),
)


class State:
    # pytest.raises(match=...) and doctest compare notes too, so there they wait for `release`.
    holds_back = False
    reword: Callable[[str], str] = str


class InWorkers:
    """Unpickling this, as a spawned worker does with its parent's settings, loads the module."""

    def __reduce__(self) -> tuple[Callable[[bool], None], tuple[bool]]:
        return start_in_worker, (State.holds_back,)


def start_in_worker(holds_back: bool) -> None:
    State.holds_back = holds_back
    explain_exceptions()


@functools.cache
def fetcher() -> Callable[[int, int], bytes | None]:
    """This keeps the GIL: giving it up for each exception would slow threads down."""
    prototype = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p, ctypes.c_int)
    return prototype(("h5san_binding_explanation", library()))


def attach(error: BaseException, code: object, offset: int) -> str | None:
    found = fetcher()(id(code), offset)
    if not found:
        return None
    text = State.reword(found.decode(errors="backslashreplace").rstrip())
    vars(error)[HELD_BACK] = text
    if not State.holds_back:
        release(error)
    return text


def release(error: BaseException) -> None:
    """add_note came with Python 3.11, but pytest shows __notes__ on any."""
    if HELD_BACK in vars(error):
        vars(error).setdefault("__notes__", []).append(vars(error).pop(HELD_BACK))


def chain(error: BaseException | None) -> Iterator[BaseException]:
    """The exception, and those that its traceback shows with it."""
    waiting, seen = [error], set()
    while waiting:
        error = waiting.pop()
        if isinstance(error, BaseException) and id(error) not in seen:
            seen.add(id(error))
            yield error
            waiting.append(error.__cause__ if error.__suppress_context__ else error.__context__)
            if any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
                waiting += error.exceptions  # type: ignore[attr-defined]


def explain(error: BaseException | None) -> str | None:
    """For an exception of this thread that was not seen as it was raised. Gives the new note."""
    for link in chain(error):
        entry = link.__traceback__
        while entry:
            if text := attach(link, entry.tb_frame.f_code, entry.tb_lasti):
                return text
            entry = entry.tb_next
    return None


def notes_of(error: BaseException | None) -> list[str]:
    """The explanations that its traceback shows."""
    notes = (str(note) for link in chain(error) for note in vars(link).get("__notes__", ()))
    return [note for note in notes if note.startswith("h5san: ")]


def watch_raises(monitoring: Any, tool: int) -> None:
    shared = listener()

    def on_raise(code: object, offset: int, error: BaseException) -> None:
        # Newer interpreters give an `offset` in the cache that follows the instruction.
        if shared.explanations and (entry := error.__traceback__):
            attach(error, code, entry.tb_lasti)

    monitoring.use_tool_id(tool, "h5san")
    monitoring.register_callback(tool, monitoring.events.RAISE, on_raise)
    monitoring.set_events(tool, monitoring.events.RAISE)
    # The interpreter goes on raising while it takes this module apart.
    atexit.register(monitoring.register_callback, tool, monitoring.events.RAISE, None)


def explain_before(owner: object, name: str, error_among: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def explaining(*arguments: Any, **keywords: Any) -> Any:
        explain(error_among(*arguments, **keywords))
        return original(*arguments, **keywords)

    setattr(owner, name, explaining)


def watch_exits() -> None:
    explain_before(threading, "excepthook", lambda arguments: arguments.exc_value)
    explain_before(sys, "excepthook", lambda kind, error, frames: error)
    for module, owner, name in EXITS:
        explain_before(
            getattr(importlib.import_module(module), owner),
            name,
            lambda self, exception, *rest: exception,
        )


@functools.cache
def explain_exceptions() -> None:
    listener().explains = True
    fetcher()
    monitoring: Any = getattr(sys, "monitoring", None)
    spare = [tool for tool in SPARE_TOOLS if monitoring and not monitoring.get_tool(tool)]
    if spare:
        watch_raises(monitoring, spare[0])
    else:
        watch_exits()
    importlib.import_module("multiprocessing").current_process()._config["h5san"] = InWorkers()
