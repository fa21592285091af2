/* The system calls behind socket.h. */
#include "shmdev/socket.h"

#include <asm/socket.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

PARCC_SHARED int parcc_socket_open(void)
{
    return parcc_os_adopt(PARCC_SYSCALL(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
}

static long socket_call(long number, int fd, const char *name)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    strncpy(address.sun_path + 1, name, PARCC_SOCKET_NAME);
    return PARCC_SYSCALL(number, fd, &address, sizeof address);
}

PARCC_SHARED bool parcc_socket_bind(int fd, const char *name)
{
    return socket_call(SYS_bind, fd, name) == 0;
}

PARCC_SHARED long parcc_socket_connect(int fd, const char *name)
{
    return socket_call(SYS_connect, fd, name);
}

PARCC_SHARED bool parcc_socket_peer(int fd, struct parcc_peer *peer)
{
    unsigned length = sizeof *peer;
    return PARCC_SYSCALL(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, peer, &length) == 0;
}
