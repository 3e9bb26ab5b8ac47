"""concurrent-writers: pipes put the opens and closes of two processes in a fixed order."""

import re

import pytest
from lab import finding_text

pytestmark = pytest.mark.needs("h5py")

PRELUDE = """\
import functools, os, h5py

File = functools.partial(h5py.File, locking=False)


def child(action):
    '''Forks now, so that it inherits no later handle. It acts when the result is called.'''
    wait, go = os.pipe()
    pid = os.fork()
    if pid == 0:
        os.read(wait, 1)
        action()
        os._exit(0)

    def run():
        os.write(go, b"x")
        assert os.waitpid(pid, 0)[1] == 0
        return pid

    return run


def new(name):
    File(name, "w").close()
    return name

"""


def line_of(text, mark):
    return (PRELUDE + text).partition(mark)[0].count("\n") + 1


def test_both_writers_are_named_with_their_lines(lab):
    text = """
second = child(lambda: File("a", "r+").close())  # second
with File(new("a"), "r+"):  # first
    print(os.getpid(), second())
"""
    outcome = lab.run(lab.script(PRELUDE + text))
    finding = outcome.finding("concurrent-writers")
    assert (finding["severity"], finding["file"]) == ("error", "a")
    for pid, mark in zip(outcome.stdout.split(), ["# first", "# second"], strict=True):
        place = rf"process {pid} .* at \S*script.py:{line_of(text, mark)}\b"
        assert re.search(place, finding_text(finding))


def test_writers_are_found_by_the_file_and_for_as_long_as_it_is_held(lab):
    text = """
os.link(new("original"), "hard-link")
second = child(lambda: File("hard-link", "r+").close())
with File("original", "r+"):
    second()

second = child(lambda: File("never-closed", "r+").id.id and os._exit(0))
with File(new("never-closed"), "r+"):
    second()

second = child(lambda: File("held-by-group", "r+").close())
group = File(new("held-by-group"), "r+")["/"]
second()
del group

second = child(lambda: File("opened-often", "r+").close())
new("opened-often")
for turn in range(50):
    with File("opened-often", "r+"):
        if turn == 49:
            second()

second = child(lambda: File("stdio", "r+", driver="stdio").close())
with File(new("stdio"), "r+", driver="stdio"):
    second()
"""
    outcome = lab.run(lab.script(PRELUDE + text))
    found = {f["file"] for f in outcome.findings("concurrent-writers")}
    assert found == {"hard-link", "never-closed", "held-by-group", "opened-often", "stdio"}
    lines = [path.read_bytes().count(b"\nhold\t") for path in lab.records.glob("*.h5san")]
    assert 16 < max(lines) < 40


def test_what_only_looks_like_a_second_writer_is_silent(lab):
    text = """
for _ in range(20):
    File("turns", "a").close()
    child(lambda: File("turns", "a").close())()

reader = child(lambda: File("swmr", "r", swmr=True)["x"][:])
writer = child(lambda: File("swmr", "r+").close())
with File("swmr", "w", libver="latest") as f:
    x = f.create_dataset("x", data=[1], maxshape=(None,))
    f.swmr_mode = True
    x.refresh()
    reader()
writer()

in_memory = functools.partial(File, new("memory"), "r+", driver="core", backing_store=False)
second = child(lambda: in_memory().close())
with in_memory():
    second()

with File("inherited", "w") as f:
    f.flush()
    child(lambda: list(f))()
    child(f.close)()

second = child(lambda: new("replaced"))
with File("replaced", "w"):
    os.remove("replaced")
    second()

os.remove(new("inode"))
child(lambda: new("inode-again"))()

child(lambda: File("died", "w", libver="earliest").id.id and os._exit(0))()
new("died")
"""
    outcome = lab.run(lab.script(PRELUDE + text))
    assert outcome.status == 0, outcome.stderr
    assert outcome.findings("concurrent-writers") == []


@pytest.mark.parametrize(
    ("network", "hosts", "overlap", "found"),
    [(1, "ab", 10, 1), (1, "ab", 1, 0), (0, "ab", 10, 0), (1, "aa", 1, 1)],
)
def test_other_nodes_count_on_a_shared_file_system_and_beyond_clock_skew(
    lab, network, hosts, overlap, found
):
    lab.run(lab.script(PRELUDE + 'child(lambda: new("a"))()\nnew("a")'))
    for path, host, opened in zip(
        sorted(lab.records.glob("*.h5san")), hosts, [100, 120 - overlap], strict=True
    ):
        span = f"clock=5\tnetwork={network}\tspan=1,7,{opened * 10**9},{(opened + 20) * 10**9}"
        text = re.sub(r"\thost=[^\t]*", f"\thost={host}", path.read_text())
        path.write_text(re.sub(r"(?m)^(hold\t.*)clock=.*", rf"\1{span}", text))
    checks = [f["check"] for f in lab.report(lab.records)["findings"]]
    assert checks == ["concurrent-writers"] * found
