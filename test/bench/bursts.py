"""Runs a burst of about 10 ms of each workload that standard input names, and prints its seconds.

usage: bursts.py FILE
"""

import sys
import time

import h5py
import numpy

ROWS = 1000
ROW = numpy.linspace(0, 1, 8)
BULK = numpy.arange(2.0**21)


def rows_of(turn, count):
    return [row % ROWS for row in range(turn * count, (turn + 1) * count)]


def write(dataset, turn):
    for row in rows_of(turn, 100):
        dataset[row] = ROW


def read(dataset, turn):
    for row in rows_of(turn, 200):
        dataset[row]


def read_by_name(dataset, turn):
    file, name = dataset.file, dataset.name
    for row in rows_of(turn, 50):
        file[name][row]


def write_bulk(dataset, turn):
    dataset[turn % len(dataset)] = BULK


# What is done, and how the dataset is made.
TABLE = {"shape": (ROWS, ROW.size), "dtype": "f8"}
WORKLOADS = {
    "writing rows": (write, TABLE),
    "writing rows to float32": (write, TABLE | {"dtype": "f4"}),
    "writing rows to chunks": (write, TABLE | {"chunks": (100, ROW.size)}),
    "reading rows": (read, TABLE),
    "reading rows from chunks": (read, TABLE | {"chunks": (100, ROW.size)}),
    "reading rows by name": (read_by_name, TABLE),
    "16 MiB writes": (write_bulk, {"shape": (4, BULK.size), "dtype": "f8"}),
}


def main():
    with h5py.File(sys.argv[1], "w") as file:
        for turn, line in enumerate(sys.stdin):
            name = line.strip()
            work, layout = WORKLOADS[name]
            if name not in file:
                file.create_dataset(name, data=numpy.ones(layout["shape"]), **layout)
            dataset = file[name]
            start = time.perf_counter()
            work(dataset, turn)
            print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
