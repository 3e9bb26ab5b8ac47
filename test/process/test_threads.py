"""The connector's own locking. `config/dev sanitize` also runs this under ThreadSanitizer."""

import pytest
from lab import TESTS


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=pytest.mark.parallel)])
def test_threads_that_write_ask_and_fork_lose_no_count(lab, ranks):
    program = lab.compile("programs/threads.c", link_h5san=True)
    outcome = lab.run(lab.mpi(ranks, [program, "mpi"]) if ranks > 1 else [program])
    assert "ThreadSanitizer" not in outcome.stderr, outcome.stderr
    assert outcome.stdout == "1200 writes, 600 findings\n" * ranks
    assert sum(row["calls"] for row in outcome.report["io"]) == 1200 * ranks
    assert sum(finding["count"] for finding in outcome.alarms) == 600 * ranks


UNDER_THE_LOCK = """
#include "process/heap.h"
#include "process/lock.h"
#include <pthread.h>
#include <stdio.h>
struct heap_map *heap_map = &(struct heap_map){0};
static int count;
static void *work(void *unused) {
    for (int i = 0; i < 20000; i++) {
        lock_take();
        count++;
        lock_release();
    }
    return unused;
}
int main(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("%d", count);
}
"""


@pytest.mark.unsanitized
def test_thread_sanitizer_in_the_program_alone_sees_the_lock(lab):
    source = TESTS.parent / "src"
    flags = ["-D_GNU_SOURCE", f"-I{source}"]
    lock = lab.compile(source / "process/lock.c", *flags, "-c", "-fPIC")
    (lab.folder / "count.c").write_text(UNDER_THE_LOCK)
    outcome = lab.native([lab.compile(lab.folder / "count.c", *flags, lock, "-fsanitize=thread")])
    assert (outcome.stdout, outcome.stderr) == ("80000", "")
