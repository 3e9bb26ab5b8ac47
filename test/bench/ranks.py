"""Times `h5san report` on generated records of many ranks.

    python test/bench/ranks.py PREFIX/bin/h5san 1000 10000

The job writes ten fields, split over a grid of ranks, and a step number, 100 times. Its records
hold the lines that journal.c and collective_writes.c in checks/parallel would keep of that.
"""

import argparse
import hashlib
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

FIELDS, STEPS, TILE = 10, 100, 64
CALLS = ["H5Fcreate", "H5Dcreate2", "H5Acreate2", "H5Awrite", "H5Dwrite", "H5Fclose"]
SITES = {api: 10 + i for i, api in enumerate(CALLS)}
STREAM, FILE, FIRST_DATASET = 1, 2, 100
FINISHED_AND_LEFT_MPI = 9
FAULTS = {
    "skip": "the last rank skips the last write, and the job is killed as it hangs",
    "values": "every rank writes its own last step number, so no two histories are equal",
    "overlap": "the last rank's tile reaches into its neighbour's",
}


def digest(value):
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest(), "big")


def counters(*values):
    return ",".join(f"x{value:016x}" for value in values)


def line(kind, **fields):
    return "\t".join([kind, *(f"{key}={value}" for key, value in fields.items())]) + "\n"


def calls_before_the_last_step():
    calls = [("H5Fcreate", "/run/out.h5", "truncating")]
    calls += [("H5Dcreate2", f"/field{i}", "float64, shape 6400 x 6400") for i in range(FIELDS)]
    calls += [("H5Acreate2", "attribute step of /", "int32, shape scalar")]
    return calls + [call for step in range(STEPS - 1) for call in time_step(step)]


def time_step(number):
    writes = [("H5Dwrite", f"/field{i}", "collective") for i in range(FIELDS)]
    return [("H5Awrite", "attribute step of /", f"value {number}"), *writes]


class Journal:
    """Keeps a step for each call that is not the one that followed its predecessor last time."""

    def __init__(self, start=None):
        self.follows, self.steps, self.count, self.chain, self.last = {}, [], 0, 0, 0
        if start:
            vars(self).update(vars(start), follows=dict(start.follows), steps=list(start.steps))

    def add(self, calls):
        for api, subject, arguments in calls:
            signature = digest((api, subject, arguments))
            expected = self.follows.get(self.last, self.last)
            if expected != signature:
                self.follows[self.last] = signature
                hashes = f"{signature},{digest((api, subject))},{expected},{self.last}"
                call = f"{api} on {subject} ({arguments})" if subject else api
                where = {"stream": STREAM, "index": self.count, "site": SITES[api]}
                self.steps.append(
                    line("step", **where, signature=hashes, call=call, object=subject)
                )
            self.count, self.last = self.count + 1, signature
            self.chain = digest((self.chain, signature))
        return self


def sampled_writes(ranks):
    budget = max(16, min(2048, 2**19 // ranks))
    return [n for n in range(STEPS * FIELDS) if n < budget or n % 2 ** (n.bit_length() - 4) == 0]


def header(rank, ranks, hung_in):
    state, ticks = (0, 1) if hung_in else (FINISHED_AND_LEFT_MPI, 2)
    dataset = FIRST_DATASET + FIELDS - 1 if hung_in == "H5Dwrite" else 0
    site, stream = SITES[hung_in or "H5Fclose"], STREAM if hung_in else 0
    status = counters(state, rank + 1, ranks, 1, ticks, site, dataset, stream, 1)
    who = {"host": f"n{rank // 128}", "process": f"{1000 + rank},1", "parent": "1,1", "forked": 0}
    job = {"job": "bench", "launch": 1, "started": 1 + rank, "command": "solver", "hdf5": "1.14.6"}
    return line("h5san-record", format=1, status=status, **who, **job)


def definitions(ranks):
    columns = math.isqrt(ranks)
    shape = (math.ceil(ranks / columns) * TILE, columns * TILE)
    sums = counters(STEPS, STEPS * TILE * TILE * 8, STEPS * 10**6, 0)
    text = line("group", key=1, ranks=f"0-{ranks - 1}") + line("file", id=FILE, name="out.h5")
    for api, site in SITES.items():
        text += line(
            "site",
            id=site,
            api=api,
            module="solver",
            file="solver.c",
            function="save",
            line=10 * site,
        )
    for i in range(FIELDS):
        facts = {"type": "float64", "element": 8, "layout": "contiguous"}
        facts |= {"limits": f"{shape[0]},{shape[1]}", "dimensions": counters(*shape)}
        text += line("dataset", id=FIRST_DATASET + i, file=FILE, name=f"/field{i}", **facts)
        how = {"direction": "write", "path": "sync", "selection": "hyperslab", "mode": "4,0,0"}
        how["class"] = 7
        text += line("io", dataset=FIRST_DATASET + i, site=SITES["H5Dwrite"], **how, sums=sums)
    return text


def generate(folder, ranks, fault):
    folder.mkdir(parents=True)
    start, close = Journal().add(calls_before_the_last_step()), ("H5Fclose", "", "")
    shared, writes = definitions(ranks), sampled_writes(ranks)
    for rank in range(ranks):
        ending, hung_in = [*time_step(STEPS + (rank if fault == "values" else 0)), close], None
        if fault == "skip":
            del ending[-2 if rank == ranks - 1 else -1]
            hung_in = ending[-1][0]
        journal = Journal(start).add(ending)
        calls = counters(journal.count, journal.chain, journal.last, len(journal.steps), 0)
        row, column = divmod(rank, math.isqrt(ranks))
        slip = fault == "overlap" and rank == ranks - 1 and column > 0
        box = f"{row * TILE},1,1,{TILE},{column * TILE - slip},1,1,{TILE}"
        lines = [header(rank, ranks, hung_in), shared]
        lines += [line("stream", id=STREAM, group=1, ordinal=0, file="out.h5", calls=calls)]
        lines += journal.steps
        lines += [
            f"wrote\tin={STREAM},{FIELDS + 3 + n + n // FIELDS},{2**63 + rank}"
            f"\tdataset={FIRST_DATASET + n % FIELDS}\tsite={SITES['H5Dwrite']}\tbox={box}\n"
            for n in writes
        ]
        (folder / f"n{rank // 128}-{1000 + rank}-0.h5san").write_text("".join(lines))


def measure(h5san, folder):
    began = time.perf_counter()
    with subprocess.Popen([h5san, "report", folder], stdout=subprocess.PIPE, text=True) as report:
        text = report.stdout.read()
        _, status, usage = os.wait4(report.pid, 0)
    if status:
        raise SystemExit(f"h5san report failed on {folder}")
    wall, processor = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    size = sum(record.stat().st_size for record in folder.iterdir())
    return (
        f"{size / 2**20:.0f} MiB of records, {wall:.2f} s ({processor:.2f} s of processor time), "
        f"{usage.ru_maxrss / 1024:.0f} MiB of memory, {len(text.splitlines())} lines"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("h5san", help="the command to time")
    parser.add_argument("ranks", type=int, nargs="+")
    faults = "; ".join(f"{name}: {what}" for name, what in FAULTS.items())
    parser.add_argument("--fault", choices=FAULTS, default="skip", help=faults)
    parser.add_argument("--keep", metavar="DIR", help="leave the records in DIR/RANKS")
    arguments = parser.parse_args()
    for ranks in arguments.ranks:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(arguments.keep or scratch) / str(ranks)
            generate(folder, ranks, arguments.fault)
            print(f"{ranks} ranks: {measure(arguments.h5san, folder)}", flush=True)


if __name__ == "__main__":
    main()
