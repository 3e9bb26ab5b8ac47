"""Writes from threads that run the same functions, and prints the interpreter's own stacks."""

import collections
import json
import sys
import threading

from bare import Hdf5

THREADS = 24  # more than a function at first has room for copies of its bytecode

write = Hdf5(sys.argv[1], "out.h5").write
expected = collections.Counter()
start = threading.Barrier(THREADS)
hdf5_lock = threading.Lock()


def here(_):
    frame, stack = sys._getframe(1), []
    while frame:
        stack.append(f"{frame.f_code.co_name}:{frame.f_lineno}")
        frame = frame.f_back
    expected[" ".join(stack)] += 1


class Writer:
    def __init__(self):
        with hdf5_lock:
            here(write())


def work(number):
    start.wait()
    for _ in range(100):
        if number % 2:
            Writer()
        else:
            Writer()


threads = [threading.Thread(target=work, args=[number]) for number in range(THREADS)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(json.dumps(expected))
