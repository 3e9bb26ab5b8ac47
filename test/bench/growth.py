"""How time, memory and the record grow with transfers, appends, datasets and files, at two sizes.

usage: growth.py [transfers | appends | datasets | files]...
"""

import os
import shutil
import sys

from measuring import H5SAN, measure, recording, workbench

SIZES = {"transfers": 1_000_000, "appends": 1_000_000, "datasets": 100_000, "files": 10_000}
MIB = 1 << 20


def run(lab, program, kind, count):
    records = lab.folder / "records"
    _, native_time, native_memory = measure(lab, [program, kind, count])
    _, time, memory = measure(lab, [program, kind, count], recording(records))
    size = sum(file.stat().st_size for file in records.iterdir())
    _, report_time, report_memory = measure(lab, [H5SAN, "report", records, "--format", "json"])
    shutil.rmtree(records)
    print(
        f"{count:>10,} {kind:10}{native_time:8.1f}{time - native_time:+8.1f}"
        f"{(memory - native_memory) / MIB:+10.1f}{size / MIB:10.3f}"
        f"{report_time:9.2f}{report_memory / MIB:9.1f}",
        flush=True,
    )


def main():
    if unknown := set(sys.argv[1:]) - set(SIZES):
        sys.exit(f"unknown kind {min(unknown)}; there are {', '.join(SIZES)}")
    print(f"{'':21}  native   h5san    memory    record   report   report")
    print(f"{'':21}   CPU s   CPU s       MiB       MiB    CPU s      MiB")
    with workbench() as lab:
        program = lab.compile("programs/growth.c", "-O2")
        os.chdir(lab.folder)
        for kind in sys.argv[1:] or SIZES:
            for factor in (1, 10):
                run(lab, program, kind, SIZES[kind] * factor)


if __name__ == "__main__":
    main()
