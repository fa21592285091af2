/* The witness is a process in rank 0's group, which blocks every signal and waits on a socket to
 * rank 0. It sends no signal when it ends, which hides it from the program's wait(). */
#include "itermap/witness.h"

#include "itermap/support.h"

#include <stdio.h>
#include <sys/socket.h>

static int witness_link = -1;

/* It keeps standard error, because the launcher listens for as long as that is open. */
static void witness_watch(int link, int launcher)
{
    char text[40];
    unsigned long pending = 0;
    parcc_os_close(0);
    parcc_os_close(1);
    if (PARCC_SYSCALL(SYS_read, link, text, 1) == 0)
        PARCC_SYSCALL(SYS_rt_sigpending, &pending, sizeof pending);
    if (pending &= PARCC_PASSED_SIGNALS) {
        /* A command of the PMI wire protocol. */
        int length = sprintf(text, "cmd=abort exitcode=%d\n", 129 + __builtin_ctzl(pending));
        PARCC_SYSCALL(SYS_write, launcher, text, length);
    }
    parcc_exit(0);
}

PARCC_SHARED void parcc_witness_start(void)
{
    static struct parcc_signals signals;
    const char *launcher = getenv("PMI_FD");
    int links[2];
    if (!launcher || PARCC_SYSCALL(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, links))
        return;
    witness_link = parcc_os_adopt(links[0]);
    links[1] = parcc_os_adopt(links[1]);
    parcc_os_save_signals(&signals);
    if (PARCC_SYSCALL(SYS_clone) == 0) {
        parcc_witness_forget();
        witness_watch(links[1], (int)strtol(launcher, NULL, 10));
    }
    parcc_os_restore_signals(&signals);
    parcc_os_close(links[1]);
}

PARCC_SHARED void parcc_witness_dismiss(void)
{
    PARCC_SYSCALL(SYS_sendto, witness_link, "", 1, MSG_NOSIGNAL);
    parcc_witness_forget();
}

PARCC_SHARED void parcc_witness_forget(void)
{
    parcc_os_close(witness_link);
    witness_link = -1;
}
