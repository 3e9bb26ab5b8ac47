"""Writes from every kind of frame, and prints where the interpreter itself says each write was."""

import ast
import asyncio
import collections
import functools
import json
import operator
import sys
import threading

from bare import Hdf5

write = Hdf5(sys.argv[1], "out.h5").write
expected = collections.Counter()


def here(_):
    frame = sys._getframe(1)
    expected[frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name] += 1


def größe():
    here(write())


def generate():
    yield here(write())
    yield here(write())


async def coroutine():
    await asyncio.sleep(0)
    here(write())


class Thing:
    here(write())

    def __init__(self):
        here(write())

    @property
    def value(self):
        return here(write())


def traced(frame, event, argument):
    return traced


here(write())
# Often enough for the interpreter to specialise the calls.
for _ in range(300):
    größe()
    here(Thing().value or write())
list(generate())
asyncio.run(coroutine())
[here(write()) for _ in range(2)]
(lambda: here(write()))()
thread = threading.Thread(target=größe)
thread.start()
thread.join()
sys.settrace(traced)
list(generate())
sys.settrace(None)

# Through a frame of the standard library, and one of C.
here(functools.singledispatch(operator.methodcaller("__call__"))(write))

for name in ("/a/één.py", "/a/数据.py", "/a/🙂.py"):
    exec(compile("\n" * 700 + "here(write())", name, "exec"))
exec(compile("x = 1\n" * 400 + "here(write())", "/a/long.py", "exec"))

# As in a notebook: statement by statement, each freed before the next is compiled.
for cell in (f"/a/cell{number}.py" for number in range(5)):
    for statement in ast.parse("here(write())\n" * 5).body:
        exec(compile(ast.Module([statement], []), cell, "exec"))

print(json.dumps([[*place, calls] for place, calls in expected.items()]))
