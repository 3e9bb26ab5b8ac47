"""Random correct programs raise nothing; with one rank's call changed, that call is reported."""

import random
from dataclasses import dataclass

import pytest
from lab import finding_text
from rank_scripts import MISMATCH, mismatch_in, run_script, said_of

pytestmark = pytest.mark.parallel
FILES = 24


@dataclass(frozen=True)
class Call:
    line: str
    shown: str  # how a finding describes it
    mutant: "Call | None" = None

    @property
    def waits(self):
        return self.line.startswith(("write", "read", "flush"))


def pair(line, shown, usual, odd):
    return Call(line.format(usual), shown.format(usual), Call(line.format(odd), shown.format(odd)))


def random_call(rng, index):
    name, number = f"o{index}", rng.randrange(1, 9)
    size, other = 100 + index, rng.randrange(9, 20)
    choices = [
        pair("group F {}", "H5Gcreate2 on /{} ", name, "odd"),
        pair(f"dataset F {name} shape={{}}", f"on /{name} (int32, shape {{}})", number, other),
        pair(f"dataset F {name} shape=20 chunk={{}}", "chunks {})", number, other),
        pair(f"dataset F {name} shape=2 fill={{}}", "fill value {})", number, other),
        pair("attribute F {}", "H5Acreate2 on attribute {} of", name, "odd"),
        pair("commit F {}", "H5Tcommit2 on /{} ", name, "odd"),
        pair(f"link F {name} /{{}}", f"on /{name} (to /{{}},", "x", "odd"),
        pair("extend F x shape={}", "H5Dset_extent on /x (shape {})", size, 10_000),
    ]
    return rng.choice(choices)


def random_loop(rng):
    """Repetition is what the journal leaves out, so mutations must land in it too."""
    value = rng.randrange(3)
    body = [
        pair("set F n value={}", "H5Awrite on attribute n of / (value {})", value, value + 1),
        pair("set F n value={}", "H5Awrite on attribute n of / (value {})", 7, value),
        Call("write F x", "H5Dwrite on /x", Call("write F y", "H5Dwrite on /y")),
        Call("read F y", "H5Dread on /y", Call("flush F", "H5Fflush")),
        Call("flush F", "H5Fflush", Call("read F x", "H5Dread on /x")),
    ]
    return rng.choices(body, weights=[6, 6, 1, 1, 1], k=rng.randint(1, 3)) * rng.randint(1, 5)


def random_program(rng):
    calls = [
        Call("create F", "H5Fcreate"),
        Call("dataset F x shape=8 chunk=512", "H5Dcreate2 on /x"),
        Call("dataset F y shape=8", "H5Dcreate2 on /y"),
        Call("attribute F n", "H5Acreate2 on attribute n"),
    ]
    for i in range(rng.randint(3, 10)):
        calls += random_loop(rng) if rng.random() < 0.4 else [random_call(rng, i)]
    return calls


def lines_of(rng, ranks, file, calls):
    """The calls on all ranks, with independent calls of single ranks strewn in."""
    lines = []
    for i, call in enumerate(calls):
        lines.append(f"* {call.line}")
        if i > 2 and rng.random() < 0.2:
            alone = ["look F x", "read F y all=1 independent=1", "write F y all=1 independent=1"]
            lines.append(f"{rng.randrange(ranks)} {rng.choice(alone)}")
    return [line.replace(" F", f" {file}") for line in lines]


@pytest.mark.parametrize("ranks", range(1, 9))
def test_random_correct_programs_raise_nothing(lab, ranks):
    rng = random.Random(ranks)
    programs = [
        [*lines_of(rng, ranks, f"{i}.h5", random_program(rng)), f"* close {i}.h5"]
        for i in range(FILES // 2)
    ]
    lines = []
    while programs := [program for program in programs if program]:
        lines.append(rng.choice(programs).pop(0))
    # These programs do read elements that they have not written.
    outcome = run_script(lab, ranks, "\n".join(lines), "--options", "disable=unwritten-read")
    assert outcome.problems == []
    assert (outcome.status, outcome.stderr.count("HDF5-DIAG")) == (0, 0)


@pytest.mark.parametrize("ranks", range(2, 9))
def test_the_mutated_call_is_the_one_reported(lab, ranks):
    """Only the last program may hang; the others go on to their next call that would wait."""
    rng = random.Random(100 + ranks)
    lines, expected = [], []
    while len(expected) < FILES:
        file, calls = f"{len(expected)}.h5", random_program(rng)
        at, rank = rng.randrange(4, len(calls)), rng.randrange(ranks)
        call, is_last = calls[at], len(expected) == FILES - 1
        if call.waits != is_last:
            continue
        rest = calls[at + 1 :]
        rest = rest[: next((i for i, later in enumerate(rest) if later.waits), len(rest))]
        lines += [*lines_of(rng, ranks, file, calls[:at]), "* barrier"]
        ending = [f"!{rank} {call.line}", f"{rank} {call.mutant.line}"]
        ending += [f"* {later.line}" for later in rest]
        lines += [line.replace(" F", f" {file}") for line in ending]
        expected.append((file, at, rank, call, calls[at - 1]))
    outcome = run_script(
        lab, ranks, "\n".join([*lines, "* barrier", "* vanish"]), "--hang-timeout", "1"
    )

    assert outcome.findings(MISMATCH)
    for file, at, rank, call, before in expected:
        finding = mismatch_in(lab, file)
        assert finding["message"].endswith(f"at collective call {at + 1}"), file
        assert call.mutant.shown in said_of(finding, f"rank {rank}")[0], file
        others = [note for note in finding["notes"][:2] if not note.startswith(f"rank {rank}:")]
        assert call.shown in others[0], file
        assert before.shown in finding_text(finding).split("they shared was ")[1].split("\n")[0]
