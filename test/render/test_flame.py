"""The page's flame graph."""

import pytest
from browser import ask

SCRIPT = """\
import h5py, numpy as np
def save(f, name):
    f.create_dataset(name, data=np.arange(400000.0), compression="gzip")
with h5py.File("out.h5", "w") as f:
    for name in "abc":
        save(f, name)
    save(f, "d")
"""


@pytest.mark.needs("h5py")
def test_bars_follow_the_stacks_and_widen_on_a_click(lab):
    calls = lab.run(lab.script(SCRIPT)).report["calls"]
    seen = ask(
        lab,
        """const bar = (words) => all(".flame button").find((node) => node.title.startsWith(words));
        const share = (words) => bar(words).offsetWidth / bar("all calls").offsetWidth;
        const seen = { share: share("script.py:6"), top: bar("all calls").title };
        bar("script.py:7").click();
        seen.zoomed = texts(".flame button");
        seen.widened = share("script.py:7");
        bar("all calls").click();
        seen.back = share("script.py:6");
        return seen;""",
    )
    in_loop = sum(call["seconds"] for call in calls if call["stack"][-1]["line"] == 6)
    assert seen["share"] == pytest.approx(in_loop / sum(c["seconds"] for c in calls), abs=0.01)
    assert seen["top"].endswith(f"(100%) in {sum(call['calls'] for call in calls):,} calls")
    assert seen["zoomed"][:3] == ["all calls", "script.py:7 in <module>", "script.py:3 in save"]
    assert "H5Dwrite" in seen["zoomed"]
    assert (seen["widened"], seen["back"]) == (1, seen["share"])
