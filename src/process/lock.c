#include "process/lock.h"

#include "process/heap.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From glibc 2.32 on, whichever glibc this was built with. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern char __libc_single_threaded __attribute__((weak));

/* In a program built with ThreadSanitizer, which sees our copies but not our atomics. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void __tsan_acquire(void *address) __attribute__((weak));
void __tsan_release(void *address) __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier)

/* Not a pthread mutex, whose 60 instructions twice over are a quarter of a small MPI message. */
enum {
    FREE,
    HELD,
    WAITED_FOR
};

static atomic_int state;
/* Not a thread-local variable, which in a plugin costs a call into the loader. */
static void *_Atomic holder;

/* No thread that takes the lock is started while it is held, so a lone thread can skip it. */
static bool is_alone(void)
{
    return &__libc_single_threaded && __libc_single_threaded;
}

COLD static void futex(int operation, int value)
{
    int saved = errno;

    syscall(SYS_futex, &state, operation, value, NULL);
    errno = saved;
}

bool lock_take(void)
{
    void *self = __builtin_thread_pointer();

    if (atomic_load_explicit(&holder, memory_order_relaxed) == self)
        return false;
    if (!is_alone() && RARELY(atomic_exchange(&state, HELD) != FREE))
        while (atomic_exchange(&state, WAITED_FOR) != FREE)
            futex(FUTEX_WAIT_PRIVATE, WAITED_FOR);
    if (RARELY(__tsan_acquire))
        __tsan_acquire(&holder);
    atomic_store_explicit(&holder, self, memory_order_relaxed);
    heap_set_own(true);
    return true;
}

void lock_release(void)
{
    heap_set_own(false);
    atomic_store_explicit(&holder, NULL, memory_order_relaxed);
    if (RARELY(__tsan_release))
        __tsan_release(&holder);
    if (atomic_load_explicit(&state, memory_order_relaxed) != FREE &&
        RARELY(atomic_exchange(&state, FREE) == WAITED_FOR))
        futex(FUTEX_WAKE_PRIVATE, 1);
}
