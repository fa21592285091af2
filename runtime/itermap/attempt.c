/* Once one iteration has failed, those after it work on data that the program would never have
 * given them. Generated code checks their stores and bounds their loops. A wild load or a division
 * by zero is caught here, at no cost to the kernel. */
#include "itermap/attempt.h"

#include "itermap/helpers.h"

#include <setjmp.h>
#include <signal.h>

static const int attempt_faults[] = {SIGSEGV, SIGBUS, SIGFPE};
static unsigned long attempt_actions[PARCC_LENGTH(attempt_faults)][4]; /* the program's */
static long attempt_thread;                                            /* 0 unless they are taken */
static unsigned long attempt_blocked; /* those that the program had blocked on that thread */
static volatile sig_atomic_t attempt_is_running;
static jmp_buf attempt_start;

PARCC_SHARED void parcc_abandon(void)
{
    longjmp(attempt_start, 1);
}

PARCC_SHARED void parcc_exhausted(void)
{
    if (attempt_is_running)
        parcc_abandon();
    parcc_fail("out of memory in a split loop");
}

PARCC_SHARED void parcc_attempts_end(void)
{
    int i;
    for (i = 0; attempt_thread && i < PARCC_LENGTH(attempt_faults); i++)
        PARCC_SYSCALL(SYS_rt_sigaction, attempt_faults[i], attempt_actions[i], NULL,
                      sizeof(uint64_t));
    if (attempt_blocked && PARCC_SYSCALL(SYS_gettid) == attempt_thread)
        parcc_os_mask(PARCC_BLOCK, attempt_blocked);
    attempt_thread = 0;
}

/* Any other fault happens again on returning, and then meets the program's own action. */
/* NOLINTBEGIN(bugprone-signal-handler): it makes system calls, and leaves only a kernel */
static void attempt_catch(int fault)
{
    bool is_ours = attempt_is_running && PARCC_SYSCALL(SYS_gettid) == attempt_thread;
    parcc_os_mask(PARCC_UNBLOCK, PARCC_SIGNAL_BIT(fault));
    parcc_attempts_end();
    if (is_ours)
        parcc_abandon();
}
/* NOLINTEND(bugprone-signal-handler) */

/* A fault that is blocked would end the process, handler or not. */
static void attempt_take_faults(void)
{
    unsigned long faults = 0;
    int i;
    for (i = 0; i < PARCC_LENGTH(attempt_faults); i++) {
        PARCC_SYSCALL(SYS_rt_sigaction, attempt_faults[i], NULL, attempt_actions[i],
                      sizeof(uint64_t));
        signal(attempt_faults[i], attempt_catch);
        faults |= PARCC_SIGNAL_BIT(attempt_faults[i]);
    }
    attempt_blocked = parcc_os_mask(PARCC_UNBLOCK, faults) & faults;
    attempt_thread = PARCC_SYSCALL(SYS_gettid);
}

PARCC_SHARED bool parcc_attempt(parcc_kernel_fn *kernel, const void *context, long offset,
                                struct parcc_run iterations, struct parcc_log *log)
{
    if (!attempt_thread)
        attempt_take_faults();
    if (_setjmp(attempt_start)) {
        attempt_is_running = false;
        return false;
    }
    attempt_is_running = true;
    kernel(context, offset, iterations.first, iterations.end, log);
    attempt_is_running = false;
    return true;
}
