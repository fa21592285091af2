// MPI's own threads do not take a signal that the program has blocked.
// RUN: %differential %s
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static double a[1000];

int main(void)
{
    sigset_t set;
    int taken;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    usleep(20000);
    sigwait(&set, &taken);
    for (int i = 0; i < 1000; i++) // splits
        a[i] = i + taken;
    printf("%g\n", a[999]);
}
