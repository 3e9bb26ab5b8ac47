"""A datatype that is too large for an object header, and whether a newer format would hold it."""

import pytest
from lab import finding_text

WIDE = """\
import h5py, numpy as np

def table(columns):
    return np.zeros(1, [(f"column_{i}", "f8") for i in range(columns)])

f = h5py.File("a.h5", "w", libver="earliest")
for attempt in [
    lambda: f.create_dataset("wide", data=table(1500)),
    lambda: f.create_dataset("wider", data=table(4000)),
    lambda: f.__setitem__("type", table(1500).dtype),
    lambda: f.attrs.create("row", table(1500)),
]:
    try:
        attempt()
    except Exception:
        continue
    raise SystemExit("it did not fail")
h5py.File("b.h5", "w", libver="latest")["wide"] = table(1500)
"""


@pytest.mark.needs("h5py")
def test_wide_table_is_explained_and_the_proposed_format_holds_it(lab):
    outcome = lab.run(lab.script(WIDE))
    assert outcome.status == 0, outcome.stderr
    found = sorted(outcome.findings("call-failed"), key=lambda f: f["location"]["line"])
    assert [f["message"].split(": ")[1] for f in found] == [
        f"its datatype of {members} members is too large for an object header"
        for members in (1500, 4000, 1500, 1500)
    ]
    assert ['libver="latest"' in finding_text(f) for f in found] == [True, False, True, True]
