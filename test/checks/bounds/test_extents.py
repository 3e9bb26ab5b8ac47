"""Transfers that leave their dataset or dataspace: the verdict, the bytes and the explanation."""

import re
from dataclasses import dataclass

import pytest
from lab import TESTS, Outcome, scenarios

OUTSIDE = "selection-out-of-extent"
COUNT = "selection-count-mismatch"
MISMATCH = "dataspace-mismatch"
LAYOUTS = ["contiguous", "compact", "chunked"]
CALLS = [f"H5D{verb}{form}" for form in ("", "_multi", "_async") for verb in ("write", "read")]
ROWS_8_TO_11 = {"file_start": (8, 0), "file_count": (4, 6)}


def arguments(settings):
    return [
        f"{name}={','.join(map(str, value)) if isinstance(value, tuple) else value}"
        for name, value in settings.items()
    ]


def assert_mentions(text, *facts):
    """Each fact stands by itself: 9 is not found in 19, nor H5Dwrite in H5Dwrite_async."""
    for fact in facts:
        assert re.search(rf"(?<![\w-]){re.escape(str(fact))}(?!\w)", text), (fact, text)


@dataclass
class Transfer:
    outcome: Outcome
    verdict: str
    deepest_error: str

    def explanation(self, check=OUTSIDE):
        """The text of the only error or warning, which must be of `check`."""
        checks = [f["check"] for f in self.outcome.problems]
        assert checks == [check], self.outcome.alarms
        return self.outcome.text(check)


@pytest.fixture
def transfer(lab):
    """Runs programs/one_transfer.c, by default on a contiguous /grid of 10 x 6."""

    def run(options=None, **settings):
        command = [lab.compile("programs/one_transfer.c")]
        outcome = lab.run(command + arguments({"shape": (10, 6)} | settings), options=options)
        lines = outcome.stdout.splitlines()
        assert len(lines) == 2, (outcome.stdout, outcome.stderr)
        return Transfer(outcome, *lines)

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("call", CALLS)
def test_refuses_transfer_through_a_larger_dataspace(transfer, call, layout):
    result = transfer(call=call, layout=layout, file=(12, 6), **ROWS_8_TO_11)
    assert result.verdict == "refused untouched"
    assert_mentions(result.explanation(), call, "/grid", "out.h5", "dimension 0", "8..11", 9)
    assert_mentions(result.explanation(), "10 x 6", "12 x 6")
    assert_mentions(result.deepest_error, "/grid", "8..11")
    finding = result.outcome.finding(OUTSIDE)
    assert (finding["severity"], finding["object"], finding["count"]) == ("error", "/grid", 1)
    assert result.outcome.status == 1

    source = (TESTS / "programs/one_transfer.c").read_text().splitlines()
    location = finding["location"]
    assert location["file"].endswith("one_transfer.c")
    assert location["function"] == "transfer"
    assert f"return {call}(" in source[location["line"] - 1]


def test_refuses_with_the_programs_own_transfer_list(transfer):
    result = transfer(own_list=1, file=(12, 6), **ROWS_8_TO_11)
    assert result.verdict == "refused untouched"
    assert_mentions(result.deepest_error, "/grid", "8..11")


@pytest.mark.parametrize("call", CALLS)
def test_explains_what_hdf5_rejects_and_keeps_its_stack(transfer, call):
    result = transfer(call=call, file=(10, 6), **ROWS_8_TO_11)
    assert result.verdict == "failed untouched"
    assert "not within extent" in result.deepest_error
    assert_mentions(result.explanation(), call, "/grid", "dimension 0", "8..11", "10 x 6")


def test_explains_no_word_of_an_error_that_the_program_silenced(transfer):
    assert "synchronously" not in transfer(file=(10, 6), **ROWS_8_TO_11).explanation()


def test_shows_the_hyperslab_arithmetic_of_the_bad_dimension(transfer):
    result = transfer(
        shape=(2, 50),
        file=(2, 80),
        file_start=(0, 13),
        file_stride=(1, 7),
        file_count=(2, 6),
        file_block=(1, 5),
    )
    assert result.verdict == "refused untouched"
    assert_mentions(result.explanation(), "dimension 1", "13..52", 49)
    assert_mentions(result.explanation(), "start", "stride", "count", "block", 7, 6, 5)


REFUSED = {
    "all_of_a_larger_dataspace": ({"file": (12, 6)}, ["0..11", "10 x 6"]),
    "irregular_hyperslab": (
        {"file": (12, 6), "file_start": (2, 0), "file_count": (2, 2), "file_also": (11, 5)},
        ["dimension 0", 11],
    ),
    "first_bad_point": ({"file": (12, 8), "file_points": (1, 1, 3, 7, 11, 0)}, ["(3, 7)"]),
    "hyperslab_moved_by_an_offset": (
        {"file": (12, 6), "file_start": (5, 0), "file_count": (4, 6), "file_offset": (3, 0)},
        ["8..11", "offset", 3],
    ),
    "point_moved_by_an_offset": (
        {"file": (12, 6), "file_points": (9, 2), "file_offset": (1, 0)},
        ["offset"],
    ),
    "wider_rows_whose_coordinates_fit": (
        {"file": (10, 8), "file_start": (9, 0), "file_count": (1, 4)},
        [60, 75, "10 x 8"],
    ),
    "flat_dataspace_one_too_long": ({"file": (61,)}, [60]),
    "memory_is_h5s_all": ({"file": (12, 6), "memory": "all", **ROWS_8_TO_11}, ["8..11"]),
    "two_elements_of_a_scalar": ({"shape": "scalar", "file": (2,)}, []),
}


@pytest.mark.parametrize(("settings", "facts"), REFUSED.values(), ids=REFUSED)
def test_refuses_selection_that_hdf5_would_carry_past_the_dataset(transfer, settings, facts):
    result = transfer(**settings)
    assert result.verdict == "refused untouched"
    assert_mentions(result.explanation(), "/grid", *facts)


# HDF5 itself lets some of these through, depending on its release.
STOPPED = {
    "scalar_dataspace_on_a_null_dataset": ({"shape": "null", "file": "scalar"}, []),
    "one_element_of_an_empty_dataset": ({"shape": (0,), "layout": "chunked", "file": (1,)}, []),
    "point_one_past_the_end": ({"file": (10, 6), "file_points": (0, 0, 10, 2)}, ["(10, 2)"]),
    "point_one_past_its_row": ({"file": (10, 6), "file_points": (3, 6)}, ["(3, 6)"]),
    "point_far_past_the_end": ({"file": (10, 6), "file_points": (3, 4, 15, 4)}, ["(15, 4)"]),
    "selection_in_the_transfer_list": ({"file": "plist", **ROWS_8_TO_11}, ["8..11", "10 x 6"]),
    "offset_below_zero": (
        {"file": (10, 6), "file_start": (1, 0), "file_count": (4, 6), "file_offset": (-3, 0)},
        ["offset", -2],
    ),
    "sign_extended_start": ({"file": (10, 6), "file_start": (-7, 0), "file_count": (2, 6)}, [-7]),
    "sign_extended_point": ({"file": (10, 6), "file_points": (2, -5)}, [-5]),
    "start_of_minus_one_whose_end_wraps_around": (
        {"file": (10, 6), "file_start": (-1, 0), "file_count": (3, 6)},
        [-1],
    ),
    "memory_hyperslab_past_its_dataspace": (
        {"memory": (11, 6), "memory_start": (3, 0), "memory_count": (10, 6)},
        ["memory", "3..12", "11 x 6"],
    ),
    "memory_point_one_past_its_dataspace": (
        {"shape": (2,), "memory": (3, 4), "memory_points": (0, 0, 3, 1)},
        ["memory", "(3, 1)", "3 x 4"],
    ),
}


@pytest.mark.parametrize(("settings", "facts"), STOPPED.values(), ids=STOPPED)
def test_selection_out_of_bounds_moves_no_byte_and_is_explained(transfer, settings, facts):
    result = transfer(**settings)
    assert result.verdict in ("refused untouched", "failed untouched")
    assert_mentions(result.explanation(), "/grid", *facts)


HARMLESS = {
    "h5s_all_twice": {"file": "all", "memory": "all"},
    "last_element": {"file": (10, 6), "file_points": (9, 5)},
    "selection_in_the_transfer_list": {"file": "plist", "file_start": (6, 0), "file_count": (4, 6)},
    "more_rows_unused": {"file": (12, 6), "file_start": (6, 0), "file_count": (4, 6)},
    "fewer_rows": {"file": (4, 6)},
    "flat_dataspace_of_the_right_size": {"file": (60,)},
    "offset_back_inside": {"file": (12, 6), "file_offset": (-2, 0), **ROWS_8_TO_11},
    "stride_past_the_end_after_the_last_block": {
        "file": (10, 6),
        "file_start": (0, 5),
        "file_stride": (9, 100),
        "file_count": (2, 1),
    },
    "scalar": {"shape": "scalar", "file": "scalar", "memory": "scalar"},
    "one_element_dataspace_on_a_scalar": {"shape": "scalar", "file": (1,)},
    "last_chunk_partly_outside": {
        "call": "H5Dwrite_chunk",
        "layout": "chunked",
        "shape": (9, 5),
        "chunk": (8, 4),
    },
    "read_of_the_last_chunk": {"call": "H5Dread_chunk", "layout": "chunked", "chunk": (8, 4)},
}


@pytest.mark.parametrize("settings", HARMLESS.values(), ids=HARMLESS)
def test_forwards_selection_that_fits_without_a_word(transfer, settings):
    result = transfer(**settings)
    assert (result.verdict, result.outcome.findings()) == ("done moved", [])


EMPTY = {
    "none_of_a_larger_dataspace": {"file": (12, 8), "file_none": 1},
    "zero_count_past_the_end": {"file": (10, 6), "file_start": (50, 0), "file_count": (0, 6)},
    "null_dataspaces": {"file": "null", "memory": "null"},
    "null_dataset": {"shape": "null", "memory": "all"},
    "empty_dataset": {"shape": (0, 6), "layout": "chunked", "file": (0, 6)},
}


@pytest.mark.parametrize("settings", EMPTY.values(), ids=EMPTY)
def test_forwards_empty_selection_without_a_word(transfer, settings):
    result = transfer(**settings)
    assert (result.verdict, result.outcome.findings()) == ("done untouched", [])


@pytest.mark.parametrize("call", ["H5Dwrite_chunk", "H5Dread_chunk"])
@pytest.mark.parametrize(("chunk", "dimension"), [((10, 0), 0), ((0, 6), 1), ((14, 0), 0)])
def test_stops_direct_chunk_at_or_past_the_extent(transfer, call, chunk, dimension):
    result = transfer(call=call, layout="chunked", chunk=chunk)
    assert result.verdict in ("refused untouched", "failed untouched")
    assert call in result.explanation()
    assert_mentions(result.explanation(), "/grid", f"dimension {dimension}", max(chunk), "10 x 6")


@pytest.mark.parametrize("call", ["H5Dwrite", "H5Dread", "H5Dwrite_multi"])
def test_count_mismatch_gives_both_counts_and_shapes(transfer, call):
    result = transfer(call=call, memory=(12, 8))
    assert result.verdict.startswith("failed")
    assert "different number of elements" in result.deepest_error
    assert_mentions(result.explanation(COUNT), call, "/grid", 96, 60, "12 x 8", "10 x 6")


def test_count_mismatch_of_a_scalar_memory_dataspace(transfer):
    result = transfer(memory="scalar")
    assert result.verdict == "failed untouched"
    assert_mentions(result.explanation(COUNT), 1, 60)


def test_stale_dataspace_is_a_dataspace_mismatch(transfer):
    result = transfer(layout="chunked", file=(4, 6), file_start=(4, 0), file_count=(4, 6))
    assert result.verdict == "failed untouched"
    assert_mentions(result.explanation(MISMATCH), "4..7", "4 x 6", "10 x 6", "H5Dget_space")


@pytest.mark.parametrize("layout", ["contiguous", "compact"])
def test_shape_that_puts_values_in_other_cells_is_a_warning_and_forwarded(transfer, layout):
    result = transfer(layout=layout, file=(15, 4), file_start=(1, 0), file_count=(1, 4))
    assert result.verdict == "done moved"
    assert_mentions(result.explanation(MISMATCH), "/grid", "15 x 4", "10 x 6")
    assert result.outcome.finding(MISMATCH)["severity"] == "warning"
    assert result.outcome.status == 0


def test_enforce_0_reports_and_forwards(transfer):
    result = transfer(options="enforce=0", file=(12, 6), **ROWS_8_TO_11)
    assert (result.verdict, result.deepest_error) == ("done moved", "")
    assert_mentions(result.explanation(), "8..11")
    assert "was refused" not in result.explanation()


@pytest.mark.parametrize("route", scenarios("programs/extent_changes.c"))
def test_follows_the_extent_as_it_grows_and_shrinks(lab, route):
    outcome = lab.selected([lab.compile("programs/extent_changes.c"), route])
    assert outcome.stdout.split() == ["refused", "done", "refused"], outcome.stderr
    assert_mentions(outcome.stderr, f"error[{OUTSIDE}]", "/x", "8..11", "extent_changes.c")


H5PY_OVERRUN = """
import h5py, numpy

with h5py.File("out.h5", "w") as file:
    a, b = (file.create_dataset(name, data=numpy.ones(8, "i4")) for name in "ab")
    memory, larger = h5py.h5s.create_simple((4,)), h5py.h5s.create_simple((12,))
    larger.select_hyperslab((8,), (4,))
    try:
        a.id.write(memory, larger, numpy.zeros(4, "i4"))
    except OSError as error:
        print(error)
with h5py.File("out.h5") as file:
    print("b sums to", file["b"][:].sum())
"""


@pytest.mark.needs("h5py")
def test_h5py_exception_carries_the_explanation(lab):
    outcome = lab.selected(lab.script(H5PY_OVERRUN))
    assert outcome.status == 0, outcome.stderr
    assert_mentions(outcome.stdout, "h5san", "/a", "8..11", "b sums to 8")


PAST = {"file_start": 10, "file_count": 4}
COLLECTIVE_FAULTS = {
    "larger_dataspace": (OUTSIDE, {"file": 16, **PAST}),
    "larger_dataspace_chunked": (OUTSIDE, {"layout": "chunked", "file": 16, **PAST}),
    "outside_file_dataspace": (OUTSIDE, {"file": 12, **PAST}),
    "outside_file_dataspace_in_a_read": (OUTSIDE, {"call": "H5Dread", "file": 12, **PAST}),
    "outside_in_the_transfer_list": (OUTSIDE, {"file": "plist", **PAST}),
    "outside_in_a_multi_call": (OUTSIDE, {"call": "H5Dwrite_multi", "file": 12, **PAST}),
    "point_one_past_the_end": (OUTSIDE, {"file": 12, "file_points": (4, 12)}),
    "outside_memory_dataspace": (OUTSIDE, {"memory": 4, "memory_start": 2, "memory_count": 4}),
    "stale_dataspace": (MISMATCH, {"file": 4, "file_start": 4, "file_count": 4}),
    "count_mismatch": (COUNT, {"memory": 5}),
    "count_mismatch_in_a_chunked_read": (
        COUNT,
        {"call": "H5Dread", "layout": "chunked", "memory": 5},
    ),
}


@pytest.mark.parallel
@pytest.mark.parametrize(("check", "settings"), COLLECTIVE_FAULTS.values(), ids=COLLECTIVE_FAULTS)
def test_faulty_rank_fails_alone_and_the_others_finish(lab, check, settings):
    command = [lab.compile("programs/collective_transfer.c"), *arguments(settings)]
    outcome = lab.run(lab.mpi(3, command), timeout=40)
    lines = sorted(outcome.stdout.splitlines())
    assert len(lines) == 3, outcome.stderr

    call = settings.get("call", "H5Dwrite")
    original = list(range(1, 13))
    written = [100] * 4 + original[4:8] + [102] * 4
    for rank, line in enumerate(lines):
        head, *lists = (part.split() for part in line.split("|"))
        buffer, x, y = ([int(word) for word in words] for words in lists)
        assert head[1] in (("refused", "failed") if rank == 1 else ("done",))
        has_read = call == "H5Dread" and rank != 1
        assert buffer == (original[4 * rank : 4 * rank + 4] if has_read else [100 + rank] * 4)
        assert x == (original if call == "H5Dread" else written)
        assert y == (written if call == "H5Dwrite_multi" else original)
    assert [(f["check"], f["object"], f["ranks"]) for f in outcome.alarms] == [(check, "/x", [1])]


MANY_BLOCKS = """\
import contextlib, h5py, numpy as np
with h5py.File("a.h5", "w") as f:
    x = f.create_dataset("x", (600, 600), "i1")
    for row in (599, 600):
        space = x.id.get_space()
        space.select_hyperslab((0, 0), (290, 300), (2, 2))
        space.select_hyperslab((row, 0), (1, 3), op=h5py.h5s.SELECT_OR)
        with contextlib.suppress(OSError):
            x.id.write(h5py.h5s.create_simple((8,)), space, np.ones(8, "i1"))
"""


@pytest.mark.needs("h5py")
def test_last_of_many_blocks_is_found_outside(lab):
    findings = lab.run(lab.script(MANY_BLOCKS)).report["findings"]
    assert sorted((finding["check"], finding["count"]) for finding in findings) == [
        ("selection-count-mismatch", 2),
        ("selection-out-of-extent", 1),
    ]
    assert "the first block outside is number 87000, counting from 0: (600, 0)" in str(findings)
