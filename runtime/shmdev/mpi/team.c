/* The algorithms, chosen by size: the fewest steps for short data, the fewest copies for long.
 * Reductions combine straight out of the sender's packets. */
#include "shmdev/mpi/team.h"

#include "shmdev/mpi/device.h"

#include <string.h>

enum {
    SLICE = 32 << 10, /* trees pass long data on in slices, so that their levels overlap */
    SHORT = 4 << 10,
    WINDOW = 8, /* exchanges of short pieces in flight at once */
    MAX_CHILDREN = 32
};

static struct transfer sending(const struct team *team, int to, const void *bytes, size_t size)
{
    return (struct transfer){
        .envelope = {.context = team->context, .source = team->rank, .size = size},
        .bytes = (char *)bytes,
        .peer = team->peers[to]};
}

static struct transfer receiving(const struct team *team, int from, void *bytes, size_t size)
{
    return (struct transfer){
        .envelope = {.context = team->context, .source = from}, .bytes = bytes, .capacity = size};
}

/* The lower rank's operand is on the left, so that two ranks compute the very same thing. */
static struct transfer combining(const struct team *team, int from, combine_fn *combine,
                                 const void *own, void *out, size_t size)
{
    struct transfer receive = receiving(team, from, out, size);
    receive.combine = combine;
    receive.own = own;
    receive.own_is_left = team->rank < from;
    return receive;
}

static void receive_now(struct transfer receive)
{
    device_receive(&receive, NULL);
    device_wait(&receive);
}

static void exchange(struct transfer send, struct transfer receive)
{
    device_send(&send);
    device_receive(&receive, NULL);
    device_wait(&receive);
    device_wait(&send);
}

static void copy(void *to, const void *from, size_t size)
{
    if (to != from)
        memcpy(to, from, size);
}

/* The member `distance` places on, or back if that is negative. */
static int around(const struct team *team, int from, int distance)
{
    int to = from + distance;
    return to < 0 ? to + team->size : to < team->size ? to : to - team->size;
}

void team_send(const struct team *team, int to, const void *bytes, size_t size)
{
    struct transfer send = sending(team, to, bytes, size);
    device_send(&send);
    device_wait(&send);
}

void team_receive(const struct team *team, int from, void *bytes, size_t size)
{
    receive_now(receiving(team, from, bytes, size));
}

/* Dissemination: after the round at distance d, a member has heard from the 2d before it. */
void team_barrier(const struct team *team)
{
    char nothing = 0;
    for (int distance = 1; distance < team->size; distance *= 2)
        exchange(sending(team, around(team, team->rank, distance), &nothing, 0),
                 receiving(team, around(team, team->rank, -distance), &nothing, 0));
}

struct tree {
    int parent; /* negative at the root */
    int count, children[MAX_CHILDREN];
};

/* A chain if there are slices enough to fill it, and otherwise a binomial tree. */
static void plant(struct tree *tree, const struct team *team, int root, size_t size)
{
    int place = around(team, team->rank, -root);
    bool chain = size / SLICE >= (size_t)team->size;
    int up = chain ? 1 : place & -place, reach = chain ? 2 : place ? up : team->size;
    tree->parent = place ? around(team, team->rank, -up) : -1;
    tree->count = 0;
    for (int down = 1; down < reach && place + down < team->size; down *= 2)
        tree->children[tree->count++] = around(team, team->rank, down);
}

static size_t slice_at(size_t at, size_t size)
{
    return PARCC_MIN(size - at, SLICE);
}

void team_broadcast(const struct team *team, void *bytes, size_t size, int root)
{
    struct tree tree;
    plant(&tree, team, root, size);
    for (size_t at = 0; at < size; at += SLICE) {
        if (tree.parent >= 0)
            team_receive(team, tree.parent, (char *)bytes + at, slice_at(at, size));
        for (int i = tree.count - 1; i >= 0; i--)
            team_send(team, tree.children[i], (char *)bytes + at, slice_at(at, size));
    }
}

void team_reduce(const struct team *team, const struct reduction *reduction, const void *in,
                 void *out, int root)
{
    static _Alignas(64) char passing[SLICE];
    size_t size = reduction->count * reduction->width;
    struct tree tree;
    plant(&tree, team, root, size);
    for (size_t at = 0; at < size; at += SLICE) {
        const char *partial = (const char *)in + at;
        char *total = tree.parent < 0 ? (char *)out + at : passing;
        for (int i = 0; i < tree.count; i++, partial = total)
            receive_now(combining(team, tree.children[i], reduction->combine, partial, total,
                                  slice_at(at, size)));
        if (tree.parent >= 0)
            team_send(team, tree.parent, partial, slice_at(at, size));
        else
            copy(total, partial, slice_at(at, size));
    }
}

/* A vector cut into one piece for each member, or the same piece for all. */
struct pieces {
    char *bytes;
    size_t count, width;
    bool same;
};

static char *piece_at(const struct team *team, const struct pieces *pieces, int member)
{
    return pieces->bytes + (pieces->same ? 0 : pieces->count * member / team->size * pieces->width);
}

static size_t piece_size(const struct team *team, const struct pieces *pieces, int member)
{
    if (pieces->same)
        return pieces->count * pieces->width;
    return (size_t)(piece_at(team, pieces, member + 1) - piece_at(team, pieces, member));
}

static struct transfer sending_piece(const struct team *team, const struct pieces *pieces, int to)
{
    return sending(team, to, piece_at(team, pieces, to), piece_size(team, pieces, to));
}

/* Piece j of member i's `in` becomes piece i of member j's `out`, by a cyclic shift a round. */
static void transpose(const struct team *team, struct pieces in, struct pieces out)
{
    struct transfer transfers[2 * WINDOW];
    int window = piece_size(team, &out, team->rank) <= SHORT ? WINDOW : 1, distance = 1;
    bool copied = false;
    while (distance < team->size || !copied) {
        int count = 0;
        for (; count < 2 * window && distance < team->size; distance++) {
            int from = around(team, team->rank, -distance);
            transfers[count] = sending_piece(team, &in, around(team, team->rank, distance));
            device_send(&transfers[count++]);
            transfers[count] =
                receiving(team, from, piece_at(team, &out, from), piece_size(team, &out, from));
            device_receive(&transfers[count++], NULL);
        }
        if (!copied)
            copy(piece_at(team, &out, team->rank), piece_at(team, &in, team->rank),
                 piece_size(team, &out, team->rank));
        copied = true;
        while (count > 0)
            device_wait(&transfers[--count]);
    }
}

void team_allgather(const struct team *team, const void *in, void *out, size_t size)
{
    transpose(team, (struct pieces){(char *)in, 1, size, true},
              (struct pieces){out, team->size, size, false});
}

void team_alltoall(const struct team *team, const void *in, void *out, size_t size)
{
    transpose(team, (struct pieces){(char *)in, team->size, size, false},
              (struct pieces){out, team->size, size, false});
}

/* Recursive doubling among a power of two, with which the other members leave their operands. */
static void allreduce_short(const struct team *team, combine_fn *combine, const void *in, void *out,
                            size_t size)
{
    static _Alignas(64) char spare[SLICE];
    int core = 1 << (31 - __builtin_clz(team->size)), twin = team->rank ^ core;
    if (team->rank >= core) {
        team_send(team, twin, in, size);
        team_receive(team, twin, out, size);
        return;
    }
    if (twin < team->size) {
        receive_now(combining(team, twin, combine, in, out, size));
        in = out;
    }
    for (int bit = 1; bit < core; bit *= 2) {
        void *total = in == out ? spare : out; /* not what is still being sent */
        exchange(sending(team, team->rank ^ bit, in, size),
                 combining(team, team->rank ^ bit, combine, in, total, size));
        in = total;
    }
    copy(out, in, size);
    if (twin < team->size)
        team_send(team, twin, out, size);
}

/* Each member reduces one piece, and then gives it to all. */
static void allreduce_long(const struct team *team, const struct reduction *reduction,
                           const void *in, void *out)
{
    struct pieces operands = {(char *)in, reduction->count, reduction->width, false};
    struct pieces totals = {out, reduction->count, reduction->width, false};
    char *partial = piece_at(team, &operands, team->rank);
    char *total = piece_at(team, &totals, team->rank);
    size_t size = piece_size(team, &totals, team->rank);
    for (int distance = 1; distance < team->size; distance++, partial = total)
        exchange(sending_piece(team, &operands, around(team, team->rank, distance)),
                 combining(team, around(team, team->rank, -distance), reduction->combine, partial,
                           total, size));
    transpose(team, (struct pieces){partial, 1, size, true}, totals);
}

void team_allreduce(const struct team *team, const struct reduction *reduction, const void *in,
                    void *out)
{
    size_t size = reduction->count * reduction->width;
    if (size <= SLICE)
        allreduce_short(team, reduction->combine, in, out, size);
    else
        allreduce_long(team, reduction, in, out);
}

void team_gather(const struct team *team, const void *in, void *out, size_t size)
{
    if (team->rank > 0) {
        team_send(team, 0, in, size);
        return;
    }
    copy(out, in, size);
    for (int member = 1; member < team->size; member++)
        team_receive(team, member, (char *)out + member * size, size);
}

void team_scatter(const struct team *team, const void *in, void *out, size_t size)
{
    if (team->rank > 0) {
        team_receive(team, 0, out, size);
        return;
    }
    for (int member = 1; member < team->size; member++)
        team_send(team, member, (const char *)in + member * size, size);
    copy(out, in, size);
}
