#include "process/lock.h"

#include "process/heap.h"

#include <pthread.h>
#include <stdatomic.h>

/* From glibc 2.32 on, whichever glibc this was built with. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern char __libc_single_threaded __attribute__((weak));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_locked;
/* Not a thread-local variable, which in a plugin costs a call into the loader. */
static void *_Atomic holder;

/* No thread that takes the lock is started while it is held, so a lone thread can skip it. */
static bool is_alone(void)
{
    return &__libc_single_threaded && __libc_single_threaded;
}

bool lock_take(void)
{
    void *self = __builtin_thread_pointer();

    if (atomic_load_explicit(&holder, memory_order_relaxed) == self)
        return false;
    if (!is_alone()) {
        pthread_mutex_lock(&lock);
        is_locked = true;
    }
    atomic_store_explicit(&holder, self, memory_order_relaxed);
    heap_set_own(true);
    return true;
}

void lock_release(void)
{
    heap_set_own(false);
    atomic_store_explicit(&holder, NULL, memory_order_relaxed);
    if (!is_locked)
        return;
    is_locked = false;
    pthread_mutex_unlock(&lock);
}
