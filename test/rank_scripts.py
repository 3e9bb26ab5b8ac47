"""Runs scripts of programs/parallel/scripted.c, which explains them, and reads the findings."""

MISMATCH = "collective-mismatch"


def run_script(lab, ranks, script, *flags):
    (lab.folder / "script.txt").write_text(script)
    program = lab.compile("programs/parallel/scripted.c")
    return lab.run(lab.mpi(ranks, [program, "script.txt"]), *flags, timeout=60)


def said_of(finding, ranks):
    """The notes on exactly that group of ranks: its call, and then where it is."""
    prefix = f"{ranks}: "
    return [note.removeprefix(prefix) for note in finding["notes"] if note.startswith(prefix)]


def mismatch_in(lab, file):
    (finding,) = lab.report(lab.records, "--file", file, "--check", MISMATCH)["findings"]
    return finding
