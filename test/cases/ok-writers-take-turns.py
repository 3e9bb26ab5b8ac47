# 1 rank. Two worker processes write to one file with locking off, under a lock of their own.
import multiprocessing

import h5py

context = multiprocessing.get_context("fork")
lock = context.Lock()


def work(i):
    with lock, h5py.File("a.h5", "a", locking=False) as f:
        f[f"r{i}"] = [i] * 100


with context.Pool(2) as pool:
    pool.map(work, range(8), 1)
with h5py.File("a.h5") as f:
    print(len(f), "datasets")
