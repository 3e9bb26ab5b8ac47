"""Raises in many ways. For each, prints the checks and objects in the exception's notes as JSON."""

import concurrent.futures
import contextlib
import json
import multiprocessing
import re
import sys
import threading

import h5san

h5san.enable()

import h5py  # noqa: E402
import numpy  # noqa: E402

file = h5py.File("memory", "w", driver="core", backing_store=False)
x = file.create_dataset("x", (8,), "i8")


def notes(error):
    text = "\n".join(getattr(error, "__notes__", []))
    return [" ".join(found) for found in re.findall(r"h5san: \w+\[(.*?)\].*? (/\w+)", text)]


def caught(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return error
    raise AssertionError("nothing was raised")


def look_up(name):
    return file[name]


def overrun():
    space = h5py.h5s.create_simple((16,))
    x.id.write(space, space, numpy.zeros(16, "i8"))


def missing():
    return notes(caught(look_up, "a"))


def repeated():
    return sorted({tuple(notes(caught(look_up, "a"))) for _ in range(1000)})


def refused():
    return notes(caught(overrun))


def after_a_handled_failure():
    return notes(caught(lambda: (file.get("a"), {}["a"])))


def at_the_line_of_a_handled_failure():
    caught(look_up, "a")
    return notes(caught(look_up, 1.5))


def after_a_finding_that_raised_nothing():
    small = file.create_dataset("small", (1,), "i1")
    small[:] = numpy.array([1000])
    return notes(caught(small.__setitem__, slice(None), numpy.array(["text"])))


def chained():
    def wrap():
        try:
            look_up("a")
        except KeyError as error:
            raise ValueError from error

    error = caught(wrap)
    return [notes(error), notes(error.__cause__)]


def with_clean_up():
    def work():
        try:
            look_up("a")
        finally:
            file.get("b")
            x[:] = 1

    return notes(caught(work))


def past_what_is_looked_into():
    """A note may be missing then, but is never about another name."""
    names = [f"n{i}" for i in range(400)]
    found = {name: notes(caught(file.__getitem__, name)) for name in names}
    return [name for name in names if found[name] not in ([], [f"name-not-found /{name}"])]


def at_the_recursion_limit():
    def descend():
        with contextlib.suppress(KeyError):
            {}[0]
        descend()

    return type(caught(descend)).__name__


def thread():
    errors = []
    target = threading.Thread(target=look_up, args=["a"])
    hook, threading.excepthook = (
        threading.excepthook,
        lambda ended: (hook(ended), errors.append(ended.exc_value)),
    )
    target.start()
    target.join()
    return notes(errors[0])


def from_executor(executor, count):
    """The names whose exception does not have exactly its own note."""
    with executor:
        futures = {f"p{i}": executor.submit(look_up, f"p{i}") for i in range(count)}
    return [n for n, f in futures.items() if notes(f.exception()) != [f"name-not-found /{n}"]]


def thread_pool():
    return from_executor(concurrent.futures.ThreadPoolExecutor(4), 100)


def forked_executor():
    context = multiprocessing.get_context("fork")
    return from_executor(concurrent.futures.ProcessPoolExecutor(2, context), 4)


def forked_pool():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return notes(caught(pool.apply, overrun))


print(json.dumps({name: globals()[name]() for name in sys.argv[1:]}))
