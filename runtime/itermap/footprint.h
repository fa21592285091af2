/* Evaluates the footprint functions that the compiler emits, in one of two ways: for the guard of a
 * region, or for the sets of bytes that must move for a step. */
#ifndef PARCC_ITERMAP_FOOTPRINT_H
#define PARCC_ITERMAP_FOOTPRINT_H

#include "itermap/memo.h"
#include "itermap/table.h"

enum {
    PARCC_MOST_DIMS = 32,
    PARCC_SOLID = 256,   /* a mode: the box stands for every byte of its hull */
    PARCC_FOLLOWED = 512 /* likewise: it is one of many, from parcc_reads or parcc_writes */
};

/* What a footprint function's calls are passed on to. */
struct parcc_footprint {
    void (*take_piece)(struct parcc_footprint *footprint); /* may be null */
    /* Gets boxes that are not empty. `hull` runs from the first byte to the last. May be null. */
    void (*take_box)(struct parcc_footprint *footprint, int mode, struct parcc_range hull,
                     long size, int rank, const struct parcc_dim *dims);
    /* Answers parcc_unchanged, given the values that the footprint depends on. May be null. */
    bool (*knows)(struct parcc_footprint *footprint, const struct parcc_buffer *inputs);
    bool exact; /* answers parcc_exact */

    const void *base; /* of the current piece */
    long plane;
    bool failed, saw_loose;
};

/* For the running region: its file-scope objects, and whether loose boxes are cut. */
void parcc_footprint_configure(const struct parcc_extent *extents, bool cut_loose);

/* A range around the object that `base` points into or just past. */
struct parcc_range parcc_footprint_object(const void *base);

/* The file-scope object that holds a byte, or an empty range. */
struct parcc_range parcc_footprint_extent(uintptr_t address);

/* A box's dimension, without its direction. */
struct parcc_axis {
    uintptr_t stride, steps;
};

/* Orders the dimensions that matter by stride, and returns how many they are. */
int parcc_footprint_axes(int rank, const struct parcc_dim *dims, struct parcc_axis *axes);

/* Whether the region's pieces are as distinct as the compiler assumed. If so, leaves ranges
 * in no order that cover its footprint. `memo` may be null. */
bool parcc_guard(const struct parcc_region *region, const void *context, struct parcc_memo *memo,
                 parcc_spans *touched);
/* Those of them that a speculative region, whose guard has just passed, may write. */
const parcc_spans *parcc_guard_writes(void);

/* Appends to `inputs` the values that a step's footprint depends on. False if it names none. */
bool parcc_footprint_inputs(parcc_footprint_fn *function, const void *context,
                            struct parcc_buffer *inputs);

/* Keeps the parts of a set that are mapped and readable. */
void parcc_keep_mapped(parcc_spans *set);

#endif
