#include "base/own_stack.h"

#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_SIZE = 8 << 20 /* of which only the pages in use take memory */
};

static struct {
    ucontext_t caller, callee;
    void (*function)(void *);
    void *argument;
    volatile bool has_run;
} task;

static void start(void)
{
    task.function(task.argument);
    task.has_run = true;
}

/* Not swapcontext, of which AddressSanitizer prints a warning. */
static void switch_to(void *stack)
{
    getcontext(&task.callee);
    task.callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    task.callee.uc_link = &task.caller;
    sigfillset(&task.callee.uc_sigmask);
    makecontext(&task.callee, start, 0);
    getcontext(&task.caller);
    if (!task.has_run)
        setcontext(&task.callee);
}

bool run_on_own_stack(void (*function)(void *), void *argument)
{
    void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);

    if (stack == MAP_FAILED)
        return false;
    task.function = function;
    task.argument = argument;
    task.has_run = false;
    switch_to(stack);
    munmap(stack, STACK_SIZE);
    return true;
}
