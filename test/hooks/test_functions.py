"""The table of public functions agrees with HDF5's headers."""

import re

from lab import HDF5, SOURCE
from prototypes import prototypes, row

ROWS = re.findall(r"^FUNCTION.*", (SOURCE / "src/runtime/functions.def").read_text(), re.M)


def without_names(line):
    return re.sub(r"\w+:", "", line)


def test_every_function_has_its_row():
    known = set(map(without_names, ROWS))
    rows = [row(name, *prototype) for name, prototype in prototypes(HDF5).items()]
    assert len(rows) > 600
    assert [line for line in rows if without_names(line) not in known] == []


def test_rows_are_sorted_for_the_search():
    names = [re.match(r"FUNCTION\((\w+)", line)[1] for line in ROWS]
    assert names == sorted(set(names))
