"""1 rank. Correct: a pool ends its worker while that is inside an HDF5 call."""

import multiprocessing
import time

import h5py


def wait_in_call(ready):
    with h5py.File("case.h5", "r") as f:
        f.visit(lambda name: (ready.set(), time.sleep(60)))


if __name__ == "__main__":
    with h5py.File("case.h5", "w") as f:
        f["x"] = [1, 2, 3]
    for method in ("fork", "spawn", "forkserver"):
        context = multiprocessing.get_context(method)
        ready = context.Event()
        worker = context.Process(target=wait_in_call, args=[ready])
        worker.start()
        assert ready.wait(60)
        worker.terminate()
        worker.join()
