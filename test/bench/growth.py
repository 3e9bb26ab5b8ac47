"""How time, memory and the record grow with transfers, appends, datasets and files, at two sizes.

usage: growth.py [KIND[=COUNT]]...

`sites` and `few-sites` are transfers on one dataset from 2,048 and from 4 stacks. The report is
timed as JSON, which has every dataset, and as text.
"""

import os
import shutil
import sys

from measuring import H5SAN, measure, recording, workbench

SIZES = {"transfers": 1_000_000, "appends": 1_000_000, "datasets": 100_000, "files": 10_000}
SIZES |= {"sites": 1_000_000, "few-sites": 1_000_000}
MIB = 1 << 20


def run(lab, program, kind, count):
    records = lab.folder / "records"
    _, native_time, native_memory = measure(lab, [program, kind, count])
    _, time, memory = measure(lab, [program, kind, count], recording(records))
    size = sum(file.stat().st_size for file in records.iterdir())
    _, report_time, report_memory = measure(lab, [H5SAN, "report", records, "--format", "json"])
    _, text_time, text_memory = measure(lab, [H5SAN, "report", records])
    shutil.rmtree(records)
    print(
        f"{count:>10,} {kind:10}{native_time:8.1f}{time - native_time:+8.1f}"
        f"{(memory - native_memory) / MIB:+10.1f}{size / MIB:10.3f}"
        f"{report_time:9.2f}{report_memory / MIB:9.1f}{text_time:9.2f}{text_memory / MIB:9.1f}",
        flush=True,
    )


def main():
    wanted = [word.partition("=") for word in sys.argv[1:] or SIZES]
    if unknown := {kind for kind, _, _ in wanted} - set(SIZES):
        sys.exit(f"unknown kind {min(unknown)}; there are {', '.join(SIZES)}")
    print(f"{'':21}  native   h5san    memory    record     JSON     JSON     text     text")
    print(f"{'':21}   CPU s   CPU s       MiB       MiB    CPU s      MiB    CPU s      MiB")
    with workbench() as lab:
        program = lab.compile("programs/growth.c", "-O2")
        os.chdir(lab.folder)
        for kind, _, count in wanted:
            for size in [int(count)] if count else [SIZES[kind], 10 * SIZES[kind]]:
                run(lab, program, kind, size)


if __name__ == "__main__":
    main()
