/* The stages of a wait, and the futex behind a bell.
 *
 * A ringer uses no fence, so its news may still be in its store buffer when it finds the bell
 * unarmed. A sleeper therefore arms the bell, yields, and looks once more before it sleeps, by when
 * the news has arrived in practice. Were it later still, the time limit on every sleep ends the
 * wait. */
#include "shmdev/wait.h"

#include "shmdev/libc.h"

#include <limits.h>
#include <linux/futex.h>

/* Waking a sleeper takes about 50 us, so after 4 ms of waiting it adds about 1%. */
enum {
    WAIT_SPINS = 1000,
    WAIT_YIELD_NS = 4000000,
    WAIT_CROWDED_YIELD_NS = 200000,
    WAIT_SLEEP_NS = 50000000
};

static bool wait_is_crowded;

PARCC_SHARED void parcc_wait_crowded(void)
{
    wait_is_crowded = true;
}

PARCC_SHARED void parcc_wait_uncrowded(void)
{
    wait_is_crowded = false;
}

PARCC_SHARED bool parcc_wait_is_crowded(void)
{
    return wait_is_crowded;
}

static void wait_relax(void)
{
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ __volatile__("isb");
#endif
}

static unsigned wait_arm(struct parcc_bell *bell)
{
    return __atomic_or_fetch(&bell->ticket, 1, __ATOMIC_SEQ_CST);
}

static void wait_sleep(struct parcc_bell *bell, unsigned ticket, long nanoseconds)
{
    struct parcc_timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    PARCC_SYSCALL(SYS_futex, &bell->ticket, FUTEX_WAIT, ticket, &limit);
}

PARCC_SHARED bool parcc_wait_step(struct parcc_wait *wait, struct parcc_bell *bell)
{
    if (wait->steps < WAIT_SPINS && !wait_is_crowded) {
        wait->steps++;
        wait_relax();
        return false;
    }
    if (wait->ticket) {
        wait_sleep(bell, wait->ticket, wait->longest_sleep ? wait->longest_sleep : WAIT_SLEEP_NS);
        wait->ticket = 0;
        return true;
    }
    long now = parcc_os_nanoseconds();
    if (!wait->began)
        wait->began = now;
    if (now - wait->began > (wait_is_crowded ? WAIT_CROWDED_YIELD_NS : WAIT_YIELD_NS))
        wait->ticket = wait_arm(bell);
    PARCC_SYSCALL(SYS_sched_yield);
    return false;
}

PARCC_SHARED void parcc_wait_rest(struct parcc_wait *wait)
{
    wait->steps = WAIT_SPINS;
    wait->began = parcc_os_nanoseconds() - WAIT_YIELD_NS - 1;
}

PARCC_SHARED bool parcc_bell_sleep(struct parcc_bell *bell, long nanoseconds)
{
    unsigned ticket = wait_arm(bell);
    wait_sleep(bell, ticket, nanoseconds);
    return __atomic_load_n(&bell->ticket, __ATOMIC_RELAXED) != ticket;
}

PARCC_SHARED void parcc_bell_wake(struct parcc_bell *bell)
{
    unsigned armed = __atomic_load_n(&bell->ticket, __ATOMIC_RELAXED) | 1;
    if (__atomic_compare_exchange_n(&bell->ticket, &armed, armed + 1, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_RELAXED))
        PARCC_SYSCALL(SYS_futex, &bell->ticket, FUTEX_WAKE, INT_MAX);
}
