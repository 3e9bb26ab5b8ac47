"""numbers_property.py SEED DIRECTION: converts seeded values between random numeric types.

Prints, for each dataset or attribute, the bytes that arrived and the losses that Python's exact
arithmetic finds among the selected values.
"""

import json
import math
import random
import sys

import h5py
import numpy as np

CASES = 150
SHAPE = (3, 5)
INTEGERS = [kind + size for kind in "iu" for size in "1248"]
TYPES = [np.dtype(order + code) for order in "<>" for code in [*INTEGERS, "f2", "f4", "f8"]]
TYPES += [np.dtype(code) for code in ["f4", "f8", "f4", "f8", "i8", "i4"]]


def limits(dtype):
    if dtype.kind == "f":
        return -int(np.finfo(dtype).max), int(np.finfo(dtype).max)
    return np.iinfo(dtype).min, np.iinfo(dtype).max


def draw(chance, source, target):
    """Values at and around the target's limits; every large float among them is whole."""
    low, high = limits(target)
    pool = [0, 1, -1, 100, low, high, 2 * high, 2 * low, 4099, 2**24 + 1, 2**53 + 1]
    if target.kind != "f":
        pool += [low - 1, high + 1]
    pool = [value for value in pool if limits(source)[0] <= value <= limits(source)[1]]
    if source.kind == "f" and target.kind == "f":
        whole_below = 2 ** (np.finfo(source).nmant - 8)
        pool = [value for value in pool if not whole_below < abs(value) <= high]
        pool += [math.nan]
    if source.kind == "f":
        pool = [*map(float, pool), 0.25, -0.5, math.inf, -math.inf]
    pool = chance.sample(pool, chance.randint(1, len(pool)))
    return np.array(chance.choices(pool, k=math.prod(SHAPE)), source).reshape(SHAPE)


def loss_of(value, source, target):
    low, high = limits(target)
    if not math.isfinite(value):
        return None if target.kind == "f" else "clamps"
    if not low <= math.trunc(value) <= high:
        return "clamps"
    is_round = source.kind == "f" and len(str(abs(int(value))).rstrip("0")) <= 6
    if target.kind == "f" and value == int(value) and not is_round:
        return "changes" if np.array(value, source).astype(target).item() != value else None
    return None


def hdf5_keeps_quiet(source, target):
    """Whether HDF5 can lose a value on a read without telling the conversion callback."""
    if source == np.float16:
        return target.kind != "f" and target.isnative and limits(target)[1] > limits(source)[1]
    only_swaps = source.itemsize == target.itemsize and source.isnative != target.isnative
    return source.kind != "f" and (
        target.str[1:] == "f2" or (only_swaps and {source.kind, target.kind} == {"i", "u"})
    )


def select(chance, kind):
    """A dataspace with 6 elements selected, or all, and their indices in transfer order."""
    space = h5py.h5s.create_simple(SHAPE)
    cells = list(np.ndindex(SHAPE))
    if kind == "points":
        cells = chance.sample(cells, 6)
        space.select_elements(cells)
    elif kind != "all":
        space.select_hyperslab((0, 0), (2, 3), (1, 1 if kind == "offset" else 2))
        cells = [(row, 2 * column) for row in range(2) for column in range(3)]
    if kind == "offset":
        space.offset_simple((1, 2))
        cells = [(row + 1, column + 2) for row in range(2) for column in range(3)]
    return space, cells


def one_case(chance, file, name, writing):
    source, target = chance.choices(TYPES, k=2)
    while not writing and hdf5_keeps_quiet(source, target):
        source, target = chance.choices(TYPES, k=2)
    values = draw(chance, source, target)
    way = chance.choice(["attribute", "all", "part", "part"])
    kinds = chance.choices(["points", "hyperslab", "offset"] if way == "part" else ["all"], k=2)
    (memory, in_memory), (stored, in_file) = (select(chance, kind) for kind in kinds)
    result = np.zeros(SHAPE, target)
    if way == "attribute":
        group = file.create_group(name)
        group.attrs["a"] = result if writing else values
        attribute = group.attrs.get_id("a")
        if writing:
            attribute.write(values)
        attribute.read(result)
    else:
        chunks = chance.choice([None, (2, 2)]) if writing else None
        dataset = file.create_dataset(name, data=result if writing else values, chunks=chunks)
        if writing:
            dataset.id.write(memory, stored, values)
            dataset.id.read(h5py.h5s.ALL, h5py.h5s.ALL, result)
        else:
            dataset.id.read(memory, stored, result)
    losses = {}
    for here, there in zip(in_memory, in_file, strict=True):
        value = values[here if writing else there].item()
        loss = loss_of(value, source, target)
        if loss == "clamps" or (loss and writing):
            losses.setdefault(loss, {"index": there, "values": []})["values"].append(value)
    return {
        "types": f"{source} to {target}",
        "bytes": result.tobytes().hex(),
        "size": target.itemsize,
        "losses": losses,
    }


def main(seed, direction):
    chance = random.Random(seed)
    with h5py.File("numbers.h5", "w") as file:
        names = [f"/case{i}" for i in range(CASES)]
        print(json.dumps({n: one_case(chance, file, n, direction == "write") for n in names}))


main(*sys.argv[1:])
