"""h5san diff: problems and costs of two runs, with lines that have moved."""

import json
import random

import pytest
from lab import TESTS

pytestmark = pytest.mark.needs("h5py")

HEAD = """\
import h5py, numpy as np
def save(f, name, values):
    f.create_dataset(name, (len(values),), "i4")[:] = values
f = h5py.File("out.h5", "w")
"""
GOOD, BAD = "np.arange(4)", "np.arange(4) + 2**40"


def record(lab, body, name="script.py"):
    lab.run(lab.script(HEAD + body + "\nf.close()\n", name))
    return lab.records


def diff(lab, a, b, *flags):
    outcome = lab.h5san("diff", a, b, "--format", "json", *flags)
    return outcome.status, json.loads(outcome.stdout)


def objects(changes):
    return {
        state: sorted(problem["object"] for problem in changes[state])
        for state in ("new", "gone", "unchanged")
    }


def test_problems_are_new_gone_and_unchanged_although_lines_moved(lab):
    a = record(lab, f"save(f, 'kept', {BAD})\nsave(f, 'fixed', {BAD})\nsave(f, 'broken', {GOOD})")
    b = record(
        lab,
        f"\n\nsave(f, 'broken', {BAD})\nsave(f, 'fixed', {GOOD})\n\nsave(f, 'kept', {BAD})",
        "renamed.py",
    )
    status, changes = diff(lab, a, b)
    assert objects(changes) == {"new": ["/broken"], "gone": ["/fixed"], "unchanged": ["/kept"]}
    [kept] = changes["unchanged"]
    assert (kept["before"]["stack"][-1]["line"], kept["stack"][-1]["line"]) == (5, 10)
    assert status == 1
    assert diff(lab, a, b, "--fail-on", "never")[0] == 0
    (lab.folder / "known").write_text("lossy-conversion:/broken\n")
    assert diff(lab, a, b, "--suppressions", "known")[0] == 0

    text = lab.h5san("diff", a, b).stdout
    assert text.startswith("h5san: problems: 1 new, 1 gone, 1 unchanged\n")
    assert "new:\n  error   lossy-conversion at renamed.py:3: /broken\n" in text
    assert "Counts are exact; times vary" in text

    status, same = diff(lab, a, a)
    assert (status, objects(same)) == (0, {"new": [], "gone": [], "unchanged": ["/fixed", "/kept"]})


def test_same_line_is_the_same_problem_on_another_dataset_but_another_line_is_not(lab):
    a = record(lab, f"save(f, 'monday', {BAD})")
    renamed = record(lab, f"save(f, 'tuesday', {BAD})")
    elsewhere = record(lab, f"save(f, 'monday', {GOOD})\nsave(f, 'other', {BAD})")
    assert objects(diff(lab, a, renamed)[1]) == {"new": [], "gone": [], "unchanged": ["/tuesday"]}
    assert objects(diff(lab, a, elsewhere)[1]) == {
        "new": ["/other"],
        "gone": ["/monday"],
        "unchanged": [],
    }


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_keep_each_line_with_itself(lab, seed):
    chance = random.Random(seed)
    lines = [f"f['d{i}'] = np.zeros({i + 1})" for i in range(40)]
    edited = [line for line in lines if chance.random() < 0.8]
    for i in range(10):
        edited.insert(chance.randrange(len(edited)), chance.choice(["", f"f.create_group('g{i}')"]))
    edited = edited[25:] + edited[:25]
    _, changes = diff(lab, record(lab, "\n".join(lines)), record(lab, "\n".join(edited)))
    moves = {
        line["a"]["location"]["line"] - 5: line["b"] and line["b"]["location"]["line"] - 5
        for line in changes["lines"]
        if line["a"] and line["a"]["bytes"]
    }
    assert moves == {i: edited.index(one) if one in edited else None for i, one in enumerate(lines)}


def test_lines_give_exact_counts_with_the_largest_change_first(lab):
    start = "x = f.create_dataset('x', (4000,), 'f8')\nf['y'] = np.ones(10)\n"
    a = record(lab, start + "for i in range(4000): x[i] = 1.0")
    b = record(lab, "\n" + start + "x[:] = np.ones(4000)")
    _, changes = diff(lab, a, b)
    first = changes["lines"][0]
    assert [(first[run]["location"]["line"], first[run]["bytes"]) for run in "ab"] == [
        (7, 32000),
        (8, 32000),
    ]
    assert first["a"]["calls"] >= 4000 and first["b"]["calls"] < 20
    assert changes["a"]["calls"] == sum(
        line["a"]["calls"] for line in changes["lines"] if line["a"]
    )
    assert changes["noisy"] == ["seconds"]
    assert "script.py:8 (was script.py:7)" in lab.h5san("diff", a, b).stdout


@pytest.mark.parallel
@pytest.mark.needs("mpi4py")
def test_collective_share(lab):
    folders = []
    for context in "nullcontext()", "x.collective":
        script = f"""from contextlib import nullcontext
import h5py, numpy as np
from mpi4py import MPI
with h5py.File("out.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
    x = f.create_dataset("x", (2, 8), "f8")
    with {context}:
        x[MPI.COMM_WORLD.rank] = np.ones(8)
"""
        lab.run(lab.mpi(2, lab.script(script)))
        folders.append(lab.records)
    first = diff(lab, *folders)[1]["lines"][0]
    assert [(first[run]["collective_transfers"], first[run]["mpi_transfers"]) for run in "ab"] == [
        (0, 2),
        (2, 2),
    ]
    assert "0% -> 100%" in lab.h5san("diff", *folders).stdout


def test_run_that_died_early_fixes_nothing(lab):
    a = record(lab, f"save(f, 'x', {BAD})")
    b = record(lab, "import os; os.kill(os.getpid(), 9)")
    outcome = lab.h5san("diff", a, b)
    assert "B is not a whole run" in outcome.stdout
    assert outcome.status == 1


def test_stored_records_compare_by_their_transfers(lab):
    stored = TESTS / "records" / "format-1"
    outcome = lab.h5san("diff", stored, record(lab, ""))
    assert "only reads and writes count" in outcome.stdout
    assert outcome.status == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["one"], "compares two record folders, but got 1"),
        (["absent", "."], "absent"),
        (["a", "b", "--format", "html"], "text and json, not 'html'"),
    ],
)
def test_wrong_usage(lab, arguments, words):
    outcome = lab.h5san("diff", *arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert words in outcome.stderr
