"""What the tests of programs/jobs/ share. Jobs leave their records in the folder `records`."""

import json
import time

from lab import marked_line, marked_place

JOB = "programs/jobs/job.c"
EVENTS = "programs/jobs/events.c"


def line_of(mark):
    return marked_line(JOB, mark)


def place(mark):
    return marked_place(JOB, mark)


def launch(lab, where, ranks, command, *flags):
    return lab.launch(where, ranks, command, "--out", "records", *flags)


def is_open_mpi(lab):
    return "HYDRA" not in lab.native(["mpirun", "--version"]).stdout


def report_when(lab, condition):
    """Asks for the report on a running job until it meets the condition."""
    for _ in range(600):
        outcome = lab.h5san("report", "records", "--format", "json")
        if outcome.status == 0 and condition(report := json.loads(outcome.stdout)):
            return report
        time.sleep(0.1)
    raise AssertionError(outcome)


def calls(report):
    return [process["call"] and process["call"]["function"] for process in report["processes"]]
