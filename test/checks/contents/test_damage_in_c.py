"""Damage, SWMR and second writers without h5py, so on every release of HDF5."""


def test_each_fault_of_a_c_program_is_named(lab):
    outcome = lab.run([lab.compile("programs/damage.c")])
    chunk, header = outcome.stdout.split()
    found = {(f["check"], f["severity"], f["message"].split(": ")[-1]) for f in outcome.alarms}
    assert found == {
        ("file-damaged", "error", "the chunk of elements 300 to 399 is damaged"),
        ("file-damaged", "error", f"an object header at offset {header} is damaged"),
        ("swmr-misuse", "warning", "the file was created in a format that is too old for SWMR"),
        ("swmr-misuse", "warning", "H5Gcreate2 creates /late in live.h5 after SWMR writing began"),
        ("call-failed", "error", "its datatype of 3000 members is too large for an object header"),
        (
            "concurrent-writers",
            "error",
            "two processes have shared.h5 open for writing at once, without MPI-IO",
        ),
    }
    assert f"the 404 bytes at offset {chunk}" in str(outcome.findings("file-damaged"))
