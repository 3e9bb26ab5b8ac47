"""Appends 3 batches of 4 samples to a dataset of 8, and forgets to resize it for the third."""

import sys

import h5py
import numpy as np


def append(dataset, start, samples):
    memory = h5py.h5s.create_simple(samples.shape)
    grown = h5py.h5s.create_simple((start + len(samples),))
    grown.select_hyperslab((start,), samples.shape)
    dataset.id.write(memory, grown, samples)


with h5py.File("log.h5", "w") as file:
    log = file.create_dataset("samples", (8,), "i4", maxshape=(None,), chunks=(16,))
    try:
        for start in (0, 4, 8):
            append(log, start, np.arange(start, start + 4, dtype="i4"))
    except (OSError, ValueError) as error:
        sys.exit(f"{type(error).__name__}: {error}")
    print("appended 12 samples; the file holds", log[:])
