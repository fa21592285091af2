/* Local sockets that carry whole messages. Their names are in the abstract namespace, so a name is
 * free again the moment its owner ends, however it ends. */
#ifndef PARCC_SHMDEV_SOCKET_H
#define PARCC_SHMDEV_SOCKET_H

#include "shmdev/os.h"

enum { PARCC_SOCKET_NAME = 100 };

struct parcc_peer {
    int process;
    unsigned user, group;
};

/* Negative on failure. */
int parcc_socket_open(void);
bool parcc_socket_bind(int fd, const char *name);
/* Returns 0 or minus an error number. */
long parcc_socket_connect(int fd, const char *name);
bool parcc_socket_peer(int fd, struct parcc_peer *peer);

#endif
