"""Public calls are seen however the program is linked and loaded, and the program cannot tell."""

import subprocess
from collections import Counter

import pytest

SOURCE = "programs/intercepted.c"
SHARED = ["-shared", "-fPIC"]
SEEN = {"H5Pset_chunk": 1, "H5Tcreate": 200, "H5Screate_simple": 1}
PROCESSOR = subprocess.check_output(["cc", "-dumpmachine"], text=True).split("-")[0]
OWN_WAYS = {
    "x86_64": ["-fPIC -mcmodel=large", "-fcf-protection -Wl,-z,ibtplt,-z,norelro"],
    "aarch64": ["-fno-plt", "-O2 -fpic -fno-plt", "-mcmodel=tiny -fno-plt"],
}
pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.skipif(PROCESSOR not in OWN_WAYS, reason="no interception on this processor"),
]


def failures(report):
    counts = Counter()
    for finding in report["findings"]:
        if finding["check"] == "call-failed":
            counts[finding["message"].split()[0]] += finding["count"]
    return counts


@pytest.mark.parametrize(
    "flags",
    [
        "-Wl,-z,lazy",
        "-Wl,-z,now,-z,relro",
        "-O2 -fno-plt",
        "-fno-pie -no-pie",
        *OWN_WAYS.get(PROCESSOR, []),
    ],
)
def test_any_linking_is_seen_and_unchanged(lab, flags):
    outcome = lab.like_native([lab.compile(SOURCE, *flags.split())])
    assert "equal 1 1 1\nstatus -1, errno 1, handled 1\n" in outcome.stdout
    assert failures(outcome.report) == SEEN


def test_library_is_seen_each_time_that_it_is_loaded(lab):
    outcome = lab.like_native([lab.compile(SOURCE), lab.compile(SOURCE, "-DLIBRARY", *SHARED)])
    assert failures(outcome.report) == SEEN | {"H5Tset_size": 3}


def test_second_copy_with_versioned_symbols_keeps_its_calls(lab):
    other = lab.compile(SOURCE, "-DOTHER_COPY", "-Wl,--default-symver", *SHARED)
    library = lab.compile(SOURCE, "-DLIBRARY", other, *SHARED)
    outcome = lab.run([lab.compile(SOURCE), library, "deep"], options="preload=0")
    assert outcome.stdout.count("other copy\n") == 3
    assert failures(outcome.report) == SEEN


def test_preloaded_wrapper_keeps_its_calls(lab):
    tool = {"LD_PRELOAD": lab.compile(SOURCE, "-DTOOL", *SHARED)}
    outcome = lab.like_native([lab.compile(SOURCE)], tool)
    assert outcome.stdout.count("tool\n") == 1
    assert failures(outcome.report) == SEEN


@pytest.mark.parametrize("way", ["selected", "native"])
def test_variables_alone_and_registering_in_code(lab, way):
    flags = ["-DREGISTER"] if way == "native" else []
    program = lab.compile(SOURCE, *flags, link_h5san=bool(flags))
    outcome = getattr(lab, way)([program], env={"H5SAN_OPTIONS": "record_dir=records"})
    assert outcome.status == 0
    assert failures(lab.report("records")) == SEEN


def test_intercept_0_sees_none(lab):
    assert failures(lab.run([lab.compile(SOURCE)], options="intercept=0").report) == {}


def test_says_once_that_it_cannot_attach(lab):
    locked = {"LD_PRELOAD": lab.compile(SOURCE, "-DLOCKED", *SHARED)}
    outcome = lab.selected([lab.compile(SOURCE, "-Wl,-z,now,-z,relro")], env=locked)
    assert outcome.status == 0
    assert outcome.stderr.count("cannot be intercepted (Permission denied)") == 1


@pytest.mark.needs("h5py")
def test_h5py_is_seen_and_what_it_handles_is_no_alarm(lab):
    script = """import h5py
h5py.File("out.h5", "w").close()
try:
    h5py.h5p.create(h5py.h5p.DATASET_CREATE).set_deflate(12)
except ValueError:
    pass
"""
    outcome = lab.run(lab.script(script))
    assert outcome.alarms == []
    assert "the level is 12" in outcome.text("call-failed")
    assert outcome.finding("call-failed")["location"]["line"] == 4
