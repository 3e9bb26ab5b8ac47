"""Runs h5san on input that could make it spin or swell."""

import json

from lab import H5SAN


def capped(lab, *arguments, env=None):
    """Runs h5san with 10 s of CPU and, unless a sanitizer needs its shadow, 200 MB of memory."""
    memory = "" if b"__asan_init" in H5SAN.read_bytes() else "ulimit -v 200000;"
    command = ["sh", "-c", f'ulimit -t 10; {memory} exec "$@"', "sh", H5SAN, *arguments]
    return lab.native(command, env)


def capped_report(lab, folder, env=None):
    outcome = capped(lab, "report", folder, "--format", "json", env=env)
    assert outcome.status == 0, outcome.stderr
    outcome.report = json.loads(outcome.stdout)
    return outcome
