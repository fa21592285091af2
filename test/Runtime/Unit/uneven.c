/* What the runtime does about ranks that are slow, or that share their cores. */
#include "check.h"

#include "itermap/pace.h"
#include "shmdev/load.h"
#include "shmdev/pin.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

/* The weight after some steps in which the host ran 1000 units in 100 us, and the guest as many in
 * `usual` nanoseconds, or in every fifth step in `odd`. */
static int weight_after(int *speed, int weight, long usual, long odd)
{
    for (int step = 0; step < 200; step++)
        weight =
            parcc_pace_follow(speed, weight, (struct parcc_stint){1000, step % 5 ? usual : odd},
                              (struct parcc_stint){1000, 100000});
    return weight;
}

static void shares_follow_speeds(void)
{
    enum { EVEN = PARCC_PACE_EVEN };
    int speed = EVEN;
    CHECK(weight_after(&speed, EVEN, 108000, 93000) == EVEN);
    CHECK(weight_after(&speed, EVEN, 100000, 4000000) == EVEN);
    int weight = weight_after(&speed, EVEN, 200000, 200000);
    CHECK(weight > EVEN * 46 / 100 && weight < EVEN * 54 / 100);
    CHECK(weight_after(&speed, weight, 100000, 100000) == EVEN);
    CHECK(weight_after(&speed, EVEN, 900, 900) == EVEN); /* too short to tell */
    CHECK(weight_after(&speed, EVEN, LONG_MAX, LONG_MAX) >= EVEN / 16);
}

static void bind(pid_t process, int cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    CHECK(sched_setaffinity(process, sizeof only, &only) == 0);
}

static bool is_bound(pid_t process, int cpu)
{
    cpu_set_t set;
    return sched_getaffinity(process, sizeof set, &set) == 0 && CPU_COUNT(&set) == 1 &&
           CPU_ISSET(cpu, &set);
}

static pid_t start_child(int cpu, bool spins)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0)
        for (prctl(PR_SET_PDEATHSIG, SIGKILL), alarm(60);;)
            if (!spins)
                pause();
    bind(child, cpu);
    return child;
}

static void contention_is_seen(int cpu)
{
    struct parcc_load own = {0}, spinning = {0}, stopped = {0};
    pid_t rival = start_child(cpu, true);
    while (!parcc_load_contended(&own, 0) || !parcc_load_contended(&spinning, rival))
        ;
    kill(rival, SIGSTOP);
    CHECK(waitpid(rival, NULL, WUNTRACED) == rival);
    for (int look = 0; look < 3; look++, usleep(20000))
        CHECK(!parcc_load_contended(&stopped, rival));
}

static void cores_change_hands(int mine, int other)
{
    struct parcc_loan loan = {0};
    pid_t guest = start_child(other, false);
    CHECK(parcc_pin_lend(&loan, guest) && is_bound(guest, mine));
    parcc_pin_recall(&loan, guest);
    CHECK(is_bound(guest, other) && !loan.home);
    CHECK(parcc_pin_trade(guest) && is_bound(guest, mine) && is_bound(0, other));
}

int main(void)
{
    struct sysinfo machine;
    cpu_set_t allowed;
    shares_follow_speeds();
    CHECK(sysinfo(&machine) == 0 && parcc_load_spare_memory() > 0);
    CHECK((unsigned long)parcc_load_spare_memory() < machine.totalram * machine.mem_unit);

    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    parcc_pin();
    int mine = sched_getcpu(), other = 0;
    alarm(60);
    if (access("/proc/self/schedstat", R_OK) == 0)
        contention_is_seen(mine);
    while (other < CPU_SETSIZE && (other == mine || !CPU_ISSET(other, &allowed)))
        other++;
    if (other < CPU_SETSIZE)
        cores_change_hands(mine, other);
    return 0;
}
