"""h5san refuses exactly the transfers that brute force finds outside their dataset."""

import pytest

DATASETS = 210
FEATURES = {
    *("compact", "contiguous", "chunked", "virtual"),
    *(f"rank_{rank}" for rank in range(5)),
    *("same", "larger", "smaller", "other_shape", "other_rank"),
    *("all", "none", "points", "regular", "irregular"),
    *("offset", "no_offset", "read", "write"),
}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_refuses_exactly_what_lands_outside_and_then_moves_no_byte(lab, seed):
    outcome = lab.selected([lab.compile("programs/extent_property.c"), seed, DATASETS])
    assert outcome.status == 0, outcome.stderr[-2000:]
    cases = [line.split() for line in outcome.stdout.splitlines()]
    assert len(cases) > 3000

    wrong = [
        f"case {number} ({' '.join(drawn)}): {given}, not {expected}"
        for number, (*drawn, expected, given) in enumerate(cases)
        if given not in (("done", "failed") if expected == "forwarded" else (expected,))
    ]
    assert not wrong, "\n".join([f"{len(wrong)} wrong verdicts", *wrong[:20]])

    def features(verdict):
        return {word for *drawn, expected, _ in cases if expected == verdict for word in drawn}

    assert features("done") == FEATURES
    # Only a point can leave a dataset through a dataspace that is no larger, on some releases.
    assert features("refused") >= FEATURES - {"none", "same", "smaller"}
    assert features("failed") >= {"points", "regular", "irregular", "offset"}
