"""Buffers on the heap or in no memory at all, and the preload beside other allocators."""

import ctypes.util
import shutil

import pytest
from lab import TESTS, finding_text, line_with

pytestmark = pytest.mark.unsanitized
SOURCE = TESTS / "programs/buffers/heap.c"
OPTIONS = "detect_leaks=0"
JEMALLOC = ctypes.util.find_library("jemalloc")


def run(lab, scenario, *flags, options="", **how):
    program = lab.compile(SOURCE, "-w", *flags)
    return lab.run([program, scenario], options=f"{OPTIONS} {options}", **how)


def texts(outcome, check):
    assert {f["check"] for f in outcome.problems} == {check}, outcome.stderr
    return {f["object"]: finding_text(f) for f in outcome.findings(check)}


def place(mark, source=SOURCE):
    return f"{source.name}:{line_with(source, mark)}"


def test_knows_the_size_of_each_kind_of_block(lab):
    found = texts(run(lab, "too_small"), "buffer-overrun")
    sizes = {"malloc": 72, "calloc": 40, "realloc": 64, "reallocarray": 56, "aligned_alloc": 64}
    sizes |= {"posix_memalign": 48, "crowded": 40, "empty": 0}
    for name, size in sizes.items():
        assert f"needs 80 bytes, but its heap block has {size}" in found[f"/{name}"]
    assert "needs 100040 bytes, but its heap block has 100000" in found["/inside"]
    assert f"allocated at {place('/* malloc */')}" in found["/malloc"]
    assert "too wide" in found["/calloc"] and "too wide" not in found["/malloc"]


def test_refuses_only_a_read_that_passes_the_usable_size(lab):
    outcome = run(lab, "reads")
    assert outcome.stdout == "-1 0 -1 -1 0\n"
    assert set(texts(outcome, "buffer-overrun")) == {"/far", "/slack", "/", "/multi", "/chunk"}


def test_says_where_a_buffer_was_freed(lab):
    found = texts(run(lab, "freed"), "buffer-freed")
    assert set(found) == {"/small", "/inside", "/moved", "/thread"}
    assert f"freed at {place('/* free */')}" in found["/small"]
    assert f"freed at {place('/* realloc */')}" in found["/moved"]


@pytest.mark.parametrize("options", ["", "preload=0"])
def test_explains_memory_that_cannot_be_used(lab, options):
    outcome = run(lab, "no_access", options=options)
    found = texts(outcome, "buffer-overrun")
    assert outcome.stdout == "-1 -1\n"
    assert "not mapped" in found["/unmapped"] and "not writable" in found["/read-only"]


def test_finds_elements_that_were_never_set_only_when_asked(lab):
    assert not run(lab, "unset").problems
    found = texts(run(lab, "unset", options="enable=uninitialised-write"), "uninitialised-write")
    assert set(found) == {"/tail", "/grown"}
    assert "3 of 10, the first at index 7" in found["/tail"]
    assert "6 of 10, the first at index 4" in found["/grown"]


@pytest.mark.parametrize("beside", ["", "asan", "valgrind", "jemalloc", "preloaded jemalloc"])
def test_correct_program_runs_as_before(lab, beside):
    if "jemalloc" in beside and not JEMALLOC:
        pytest.skip("jemalloc is not installed")
    if beside == "valgrind" and not shutil.which("valgrind"):
        pytest.skip("Valgrind is not installed")
    flags = {"asan": ["-fsanitize=address"], "jemalloc": [f"-l:{JEMALLOC}"]}.get(beside, [])
    start = (
        ["valgrind", "-q", "--undef-value-errors=no", "--error-exitcode=9"]
        if beside == "valgrind"
        else []
    )
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    env["LD_PRELOAD"] = JEMALLOC if beside == "preloaded jemalloc" else None
    program = lab.compile(SOURCE, "-w", *flags)
    outcome = lab.run([*start, program, "correct"], options=OPTIONS, env=env)
    assert (outcome.status, outcome.stdout, outcome.problems) == (0, "0 0\n", []), outcome.stderr


@pytest.mark.parametrize("flag", ["-fsanitize=address", f"-l:{JEMALLOC}"], ids=["asan", "jemalloc"])
def test_knows_the_blocks_of_another_allocator(lab, flag):
    if flag == "-l:None":
        pytest.skip("jemalloc is not installed")
    text = run(lab, "one_too_small", flag).text("buffer-overrun")
    assert "needs 80 bytes, but its heap block has 64" in text
    assert f"allocated at {place('/* only */')}" in text


def test_address_sanitizer_says_where_a_buffer_was_freed(lab):
    text = run(lab, "freed", "-fsanitize=address").text("buffer-freed")
    assert f"freed at {place('/* free */')}" in text


def test_cpp_arrays_and_vectors(lab):
    source = SOURCE.with_suffix(".cpp")
    outcome = lab.run([lab.compile(source, "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX")])
    assert f"allocated at {place('/* new */', source)}" in outcome.text("buffer-overrun")
    assert "40 bytes that has been freed" in outcome.text("buffer-freed")


@pytest.mark.having("lib/libhdf5_fortran.so")
def test_fortran_allocatable(lab):
    source = SOURCE.with_suffix(".f90")
    text = lab.run([lab.compile(source, "-lhdf5_fortran")]).text("buffer-overrun")
    assert "needs 96 bytes, but its heap block has 80" in text
    assert f"allocated at {place('! allocate', source)}" in text


@pytest.mark.needs("h5py")
def test_numpy_array_but_not_its_views(lab):
    script = lab.script(
        "import h5py, numpy\n"
        "with h5py.File('heap.h5', 'w') as f:\n"
        "    x = f.create_dataset('x', data=numpy.ones(100))\n"
        "    x.read_direct(numpy.zeros(1000)[900:])\n"
        "    x.id.read(h5py.h5s.ALL, h5py.h5s.ALL, numpy.zeros(50))\n"
    )
    outcome = lab.run(script)
    assert "needs 800 bytes, but its heap block has 400" in outcome.text("buffer-overrun")
    assert "OSError" in outcome.stderr
