"""Ids that are closed, of the wrong kind or never valid, and the lines that leak them."""

import pytest
from lab import HDF5_CONFIGURATION, TESTS, finding_text, marked_place

SOURCE = TESTS / "programs/causes/ids.c"


def run(lab, scenario, **how):
    return lab.run([lab.compile(SOURCE, "-ldl"), scenario], **how)


def by(function, mark):
    return f"{function} at {marked_place(SOURCE, mark)}"


def texts(outcome):
    """Of the invalid-id findings, without the source's folder."""
    found = "\n".join(map(finding_text, outcome.findings("invalid-id")))
    return found.replace(f"{SOURCE.parent}/", "")


@pytest.mark.parametrize("options", ["internals=1", "internals=0"])
def test_every_kind_of_id_is_named_above_and_in_the_connector(lab, options):
    outcome = run(lab, "every_kind", options=options)
    assert [f["check"] for f in outcome.findings()] == ["invalid-id"] * 11
    for fact in [
        "group_id is the group /g in a.h5, which was already closed",
        "attr_id is the attribute units of /x in a.h5, which was closed",
        "type_id is a datatype that was closed",
        "file_space_id is a dataspace that was closed",
        "/y in a.h5: space_id is a dataspace that was closed",
        "type_id is the datatype /t in a.h5",
        "is a property list that was closed",
        "is an event set that was already closed",
        "type_id is a dataspace, but a datatype is needed",
        "loses its kind in a 32-bit integer",
        "is the file a.h5, which was closed",
        f"made by {by('H5Dget_space', 'asked')}",
        f"closed by {by('H5Sclose', 'asked closed')}",
        f"closed by {by('H5Tclose', 'type closed')}",
    ]:
        assert fact in texts(outcome)


@pytest.mark.parametrize(
    ("scenario", "facts"),
    [
        ("references", [by("H5Idec_ref", "last reference"), "it had 2 references"]),
        ("strong_close", ["/x in a.h5, which was closed with its file", by("H5Fclose", "strong")]),
        ("wrong_close", ["the file a.h5, but a group is needed", "close it with H5Fclose"]),
        ("forked", [by("H5Screate", "space")]),
        pytest.param(
            "finalized",
            [by("MPI_Finalize", "finalize"), by("H5Dcreate2", "x")],
            marks=pytest.mark.parallel,
        ),
        pytest.param(
            "threads",
            [by("H5Dclose", "in thread")],
            marks=pytest.mark.skipif(
                "#define H5_HAVE_THREADSAFE 1" not in HDF5_CONFIGURATION, reason="no threads"
            ),
        ),
    ],
)
def test_the_close_is_named_and_no_leak_is_blamed(lab, scenario, facts):
    outcome = run(lab, scenario)
    assert {f["check"] for f in outcome.alarms} == {"invalid-id"}
    for fact in facts:
        assert fact in texts(outcome)


def test_calls_with_a_failed_result_hang_under_the_failure(lab):
    outcome = run(lab, "failed_result")
    assert len(outcome.findings("invalid-id")) == 4
    assert "1 failed call in 1 process" in outcome.stderr
    assert by("H5Fopen", "missing") in texts(outcome)


def test_environment_alone_blames_h5close_and_no_leak(lab):
    outcome = lab.selected([lab.compile(TESTS / "cases/h5close-under-other-writer.c")])
    assert "h5close-second.h5, which H5close closed" in " ".join(outcome.stderr.split())
    assert "object-leak" not in outcome.stderr


def test_leak_before_h5close_is_still_reported(lab):
    assert len(run(lab, "leak_before_h5close").findings("object-leak")) == 2


def test_history_is_bounded_and_keeps_an_old_id_that_was_closed_lately(lab):
    outcome = run(lab, "long_run")
    assert int(outcome.stdout) < 500_000
    assert "a dataspace's id that is not open" in texts(outcome)
    assert by("H5Sclose", "old space closed") in texts(outcome)
    assert outcome.findings("id-leak") == []


def test_leaking_lines_come_largest_first(lab):
    many, few = run(lab, "leaks").finding("id-leak")["notes"]
    assert many.startswith("3000 came from H5Scopy") and marked_place(SOURCE, "many") in many
    assert few.startswith("1000 came from H5Screate") and marked_place(SOURCE, "few") in few


def test_without_interception_only_the_connector_speaks(lab):
    assert run(lab, "every_kind", options="intercept=0").findings("invalid-id") == []
    text = run(lab, "leaks", options="intercept=0").text("id-leak")
    assert "4000 came from calls that no connector sees" in text


@pytest.mark.needs("h5py")
def test_python_line_that_leaks_is_named_beside_short_lived_ids(lab):
    script = lab.script("""import ctypes, h5py
h5py.File("a.h5", "w").close()
for i in range(1500):
    brief = [h5py.h5s.create_simple((1,)) for _ in range(3)]
    del brief
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(h5py.h5s.create_simple((2,))))
""")
    first = lab.run(script).finding("id-leak")["notes"][0]
    assert first.startswith("1500 came from") and "script.py:6" in first
