/* Splits a loop, and then does to its process what the argument says. */
#include "check.h"
#include "loops.h"

#include "itermap/abi.h"

#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

enum { N = 1000 };

static double x[N], y[N];
static volatile sig_atomic_t interrupted;

static void sweep(const char *when)
{
    x[N - 1] = 1;
    loops_axpy(N, 1, x, y);
    printf("%s %g\n", when, y[N - 1]);
}

__attribute__((constructor(101))) static void first(void)
{
    sweep("constructor");
}

__attribute__((destructor(101))) static void last(void)
{
    sweep("destructor");
}

static void check_pristine(void)
{
    CHECK(errno == 0);
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
    CHECK(__fbufsize(stdout) > 1);
    CHECK(!getenv("PMI_RANK"));
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

/* A step of two iterations, of which the one on rank `victim` fails. If that is rank 0, the other
 * never ends. */
typedef struct Fault {
    long victim;
    int signal_number, status;
} Fault;

static void fault_kernel(const void *context, long offset, long lower, long upper,
                         struct parcc_log *log)
{
    const Fault *fault = context;
    (void)offset, (void)upper, (void)log;
    while (lower != fault->victim && fault->victim == 0)
        pause();
    if (lower != fault->victim)
        return;
    if (fault->signal_number)
        raise(fault->signal_number);
    if (fault->status < 0)
        parcc_alloc(1UL << 40, 1UL << 20, 0);
    exit(fault->status);
}

static void fault(Fault what)
{
    static struct parcc_region region;
    static struct parcc_step step = {.file = "fault", .kernel = fault_kernel};
    CHECK(parcc_enter(&region, &what, 1, 0));
    parcc_split(&step, &what, sizeof what, 0, 2, 0, 1);
    parcc_leave();
}

static void fork_in_handler(int number)
{
    (void)number;
    fork();
}

static void note_interrupt(int number)
{
    interrupted = number;
}

static void interrupt(void (*handler)(int))
{
    signal(SIGINT, handler);
    puts("ready");
    fflush(stdout);
    while (!interrupted)
        loops_axpy(N, 0, x, y);
    sweep("interrupted");
}

static void divide_by_zero(void)
{
    static int divisors[N], quotients[N];
    for (int i = 0; i < N - 1; i++)
        divisors[i] = 1;
    loops_divide(N, divisors, quotients);
}

static void count_input(void)
{
    long bytes = 0;
    while (getchar() != EOF)
        bytes++;
    printf("input %ld\n", bytes);
}

static void print_blocked_sum(void)
{
    static double terms[100 * N];
    for (int i = 0; i < 100 * N; i++)
        terms[i] = 1.0 / (i + 1);
    printf("%a %a\n", loops_blocked_sum(100L * N, terms), loops_blocked_sum(37, terms));
}

int main(int argc, char **argv)
{
    check_pristine();
    sweep("main");
#define ON(name, action)                                                                           \
    if (argc > 1 && strcmp(argv[1], name) == 0)                                                    \
    action
    ON("exit", exit(3));
    ON("_exit", _exit(4));
    ON("_Exit", _Exit(0));
    ON("quick_exit", quick_exit(5));
    ON("abort", abort());
    ON("input", count_input());
    ON("blocked-sum", print_blocked_sum());
    ON("divide", divide_by_zero());
    ON("kill-worker", fault((Fault){1, SIGKILL, 0}));
    ON("kill-rank-0", fault((Fault){0, SIGKILL, 0}));
    ON("fork-in-handler", (signal(SIGUSR1, fork_in_handler), fault((Fault){0, SIGUSR1, 0})));
    ON("exit-worker", fault((Fault){1, 0, 0}));
    ON("exhaust-worker", fault((Fault){1, 0, -1}));
    ON("interrupt", interrupt(SIG_DFL));
    ON("catch-interrupt", interrupt(note_interrupt));
    return 0;
}
