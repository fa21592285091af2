/* The meeting, over a socket to each guest:
 *
 *     guest -> host   its rank and its allowed processors
 *     host -> guest   the number of cores, with the segments' file and the caller's file attached
 *     guest -> host   that it has mapped the segments
 *     host -> guest   that all have
 *
 * A rank that fails closes its sockets, which fails the others. */
#include "shmdev/node.h"

#include "shmdev/libc.h"
#include "shmdev/pin.h"
#include "shmdev/socket.h"
#include "shmdev/wait.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/poll.h>
#include <sys/socket.h>

enum { NODE_PATIENCE_SECONDS = 10, NODE_FILES = 2 };

struct node_greeting {
    int rank, cores;
    struct parcc_cpus cpus;
};

/* For the child of a fork, which must not keep its parent's links open. */
static struct parcc_node node_met;

static bool node_readable(int link, long seconds)
{
    struct pollfd request = {link, POLLIN, 0};
    struct parcc_timespec limit = {seconds, 0};
    long ready;
    do
        ready = PARCC_SYSCALL(SYS_ppoll, &request, 1, &limit);
    while (ready == -EINTR);
    return ready > 0;
}

static bool node_is_trusted(int link)
{
    struct parcc_peer peer;
    return parcc_socket_peer(link, &peer) && peer.user == (unsigned)PARCC_SYSCALL(SYS_geteuid);
}

/* One message, with room for files. */
struct node_letter {
    struct msghdr header;
    struct iovec body;
    union {
        char bytes[CMSG_SPACE(NODE_FILES * sizeof(int))];
        size_t alignment;
    } enclosure;
};

static void node_address_letter(struct node_letter *letter, struct node_greeting *body, int files)
{
    memset(letter, 0, sizeof *letter);
    letter->body = (struct iovec){body, sizeof *body};
    letter->header.msg_iov = &letter->body;
    letter->header.msg_iovlen = 1;
    letter->header.msg_control = letter->enclosure.bytes;
    letter->header.msg_controllen = files ? CMSG_SPACE(files * sizeof(int)) : 0;
}

static bool node_send(int link, struct node_greeting *body, const int *files, int count)
{
    struct node_letter letter;
    node_address_letter(&letter, body, count);
    if (count) {
        struct cmsghdr *control = letter.header.msg_control;
        control->cmsg_len = CMSG_LEN(count * sizeof *files);
        control->cmsg_level = SOL_SOCKET;
        control->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(control), files, count * sizeof *files);
    }
    return PARCC_SYSCALL(SYS_sendmsg, link, &letter.header, MSG_NOSIGNAL) == (long)sizeof *body;
}

/* `files` may be null. Only the host runs out of patience, so that all agree on the outcome. */
static bool node_receive(int link, struct node_greeting *body, int *files)
{
    struct node_letter letter;
    long length;
    node_address_letter(&letter, body, files ? NODE_FILES : 0);
    do
        length = PARCC_SYSCALL(SYS_recvmsg, link, &letter.header, MSG_CMSG_CLOEXEC);
    while (length == -EINTR);
    const struct cmsghdr *control = length > 0 ? CMSG_FIRSTHDR(&letter.header) : NULL;
    if (files && control)
        memcpy(files, CMSG_DATA(control), control->cmsg_len - CMSG_LEN(0));
    return length == (long)sizeof *body && !(letter.header.msg_flags & MSG_CTRUNC);
}

static bool node_hear(int link, struct node_greeting *body)
{
    return node_readable(link, NODE_PATIENCE_SECONDS) && node_receive(link, body, NULL);
}

/* Pins this rank, and only then touches its segment, so that the pages are on its NUMA node. */
static bool node_settle(struct parcc_node *node, int file)
{
    size_t page = parcc_os_page_size(), at;
    if (node->size <= node->cores)
        parcc_pin();
    else
        parcc_wait_crowded();
    node->segments = file < 0 ? NULL : parcc_os_map(0, node->size * node->segment_size, file, 0);
    if (!node->segments)
        return false;
    for (at = 0; at < node->segment_size; at += page)
        (void)*(volatile char *)(node->segments + node->rank * node->segment_size + at);
    return true;
}

/* Accepts every guest, and gathers the processors that they may use. */
static bool node_admit(struct parcc_node *node, int listener, struct parcc_cpus *cpus)
{
    struct node_greeting guest;
    int missing = node->size - 1;
    while (missing > 0 && node_readable(listener, NODE_PATIENCE_SECONDS)) {
        int link = parcc_os_adopt(PARCC_SYSCALL(SYS_accept4, listener, NULL, NULL, SOCK_CLOEXEC));
        if (link < 0)
            return false;
        if (node_is_trusted(link) && node_hear(link, &guest) && guest.rank > 0 &&
            guest.rank < node->size && node->links[guest.rank] < 0) {
            node->links[guest.rank] = link;
            parcc_cpus_add(cpus, &guest.cpus);
            missing--;
        } else {
            parcc_os_close(link);
        }
    }
    return missing == 0;
}

static bool node_host(struct parcc_node *node, const char *address, struct node_greeting *greeting)
{
    int listener = parcc_socket_open(), guest;
    bool ok = parcc_socket_bind(listener, address) &&
              PARCC_SYSCALL(SYS_listen, listener, node->size) == 0;
    int files[NODE_FILES] = {parcc_os_memory_file(node->size * node->segment_size), node->memory};
    ok = ok && node_admit(node, listener, &greeting->cpus);
    parcc_os_close(listener);
    node->cores = greeting->cores = parcc_cpus_capacity(&greeting->cpus);
    for (guest = 1; ok && guest < node->size; guest++)
        ok = node_send(node->links[guest], greeting, files, node->memory < 0 ? 1 : NODE_FILES);
    ok = ok && node_settle(node, files[0]);
    parcc_os_close(files[0]);
    for (guest = 1; ok && guest < node->size; guest++)
        ok = node_hear(node->links[guest], greeting);
    for (guest = 1; ok && guest < node->size; guest++)
        node_send(node->links[guest], greeting, NULL, 0);
    return ok;
}

/* The host may not be listening yet. */
static bool node_connect(int link, const char *address)
{
    long began = parcc_os_nanoseconds(), waited = 0, result;
    while ((result = parcc_socket_connect(link, address)) == -ECONNREFUSED &&
           waited < NODE_PATIENCE_SECONDS * 1000000000L) {
        parcc_os_nap(waited / 16);
        waited = parcc_os_nanoseconds() - began;
    }
    return result == 0 && node_is_trusted(link);
}

static bool node_visit(struct parcc_node *node, const char *address, struct node_greeting *greeting)
{
    int link = node->links[0] = parcc_socket_open(), files[NODE_FILES] = {-1, -1};
    bool ok = node_connect(link, address) && node_send(link, greeting, NULL, 0) &&
              node_receive(link, greeting, files);
    node->cores = greeting->cores;
    node->memory = files[1];
    ok = ok && node_settle(node, files[0]);
    parcc_os_close(files[0]);
    return ok && node_send(link, greeting, NULL, 0) && node_receive(link, greeting, NULL);
}

PARCC_SHARED void parcc_node_leave(void)
{
    for (; node_met.size > 0; node_met.size--)
        parcc_os_close(node_met.links[node_met.size - 1]);
}

PARCC_SHARED bool parcc_node_meet(struct parcc_node *node, const char *job)
{
    char address[PARCC_SOCKET_NAME];
    struct node_greeting greeting = {.rank = node->rank};
    sprintf(address, "parcc-%ld-%.63s", PARCC_SYSCALL(SYS_geteuid), job);
    parcc_cpus_add_allowed(&greeting.cpus);
    node->segment_size = parcc_round_up(node->segment_size, parcc_os_page_size());
    node->segments = NULL;
    node->links = parcc_os_map(0, node->size * sizeof *node->links, -1, 0);
    if (!node->links)
        return false;
    memset(node->links, -1, node->size * sizeof *node->links);
    node_met = *node;
    if ((node->rank == 0 ? node_host : node_visit)(node, address, &greeting)) {
        parcc_os_at_fork(NULL, NULL, parcc_node_leave);
        return true;
    }
    parcc_node_leave();
    parcc_pin_loosen();
    return false;
}

/* Nothing is sent after the meeting, so a link becomes readable only by closing. */
PARCC_SHARED bool parcc_node_alive(const struct parcc_node *node, int rank)
{
    return !node_readable(node->links[rank], 0);
}

static void node_exit(int signal_number)
{
    (void)signal_number;
    PARCC_SYSCALL(SYS_exit_group, 0); /* NOLINT(bugprone-signal-handler): a bare system call */
}

PARCC_SHARED void parcc_node_follow_host(const struct parcc_node *node)
{
    enum { NODE_F_SETFL = 4, NODE_F_SETOWN = 8, NODE_O_ASYNC = 020000, NODE_SIGIO = 29 };
    signal(NODE_SIGIO, node_exit);
    parcc_os_mask(PARCC_UNBLOCK, PARCC_SIGNAL_BIT(NODE_SIGIO));
    PARCC_SYSCALL(SYS_fcntl, node->links[0], NODE_F_SETOWN, PARCC_SYSCALL(SYS_getpid));
    PARCC_SYSCALL(SYS_fcntl, node->links[0], NODE_F_SETFL, NODE_O_ASYNC);
    if (!parcc_node_alive(node, 0))
        node_exit(NODE_SIGIO);
}
