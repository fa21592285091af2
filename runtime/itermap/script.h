/* A script is one site's share of a call of a step: some parts, each of which moves data and then
 * runs units. Rank 0 writes every site's script, and plays its own as the others do.
 *
 *     script: any number of parcc_part, each followed by its moves
 *     move:   parcc_move, and its panels
 *
 * Each of these is a multiple of 16 bytes. */
#ifndef PARCC_ITERMAP_SCRIPT_H
#define PARCC_ITERMAP_SCRIPT_H

#include "itermap/panel.h"
#include "itermap/task.h"

struct parcc_part {
    struct parcc_run units, window;
    long size; /* of its moves */
    int hops;  /* in which they go: a relay sends in one what it received in the one before */
    int early; /* its first hop may run while the part before it computes */
};

/* In place of a hop, for moves that move nothing. */
enum {
    PARCC_TWIN = -1, /* the part may write these single rows */
    PARCC_BULK = -2  /* it touches most of these, which are large */
};

struct parcc_move {
    int hop, site;
    int sends, panels;
};

struct parcc_player {
    const char *next, *end;
    const struct parcc_part *part; /* the current one */
    bool started;                  /* the next part's first hop */
};

struct parcc_player parcc_script_start(const struct parcc_buffer *script);
/* Moves data until there are units to run, and puts them in the assignment. False at the end, when
 * every message has been completed. */
bool parcc_script_next(struct parcc_player *player, struct parcc_assignment *assignment);
/* The ranges that the current part may write, for which rank 0 expects changes. */
const struct parcc_panel *parcc_script_twinned(const struct parcc_player *player, long *count);

void parcc_script_each_bulk(const struct parcc_buffer *script, void (*action)(struct parcc_range));

#endif
