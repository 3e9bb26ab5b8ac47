"""usage: lookups.py SIZE...    Prints, as sweep does, the cost of handling h5py's KeyError."""

import contextlib
import sys
import time

import h5py

STEPS = 1000


def measure(name, size, mapping):
    for first in (0, STEPS):
        start = time.process_time()
        for number in range(first, first + STEPS):
            with contextlib.suppress(KeyError):
                mapping[f"result_{number:012}"]
    print(name, size, STEPS, time.process_time() - start)


for size in map(int, sys.argv[1:]):
    with h5py.File("lookups.h5", "w", libver="latest") as file:
        group = file.create_group("group")
        for number in range(size):
            group.id.links.create_soft(f"sample_{number:012}".encode(), b"/")
        measure("h5py-key-error", size, group)
