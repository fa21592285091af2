/* A panel is a range of addresses that repeats at a stride, such as some columns of a matrix. It
 * stands for all of its rows, so that planning takes no time for each. */
#ifndef PARCC_ITERMAP_PANEL_H
#define PARCC_ITERMAP_PANEL_H

#include "itermap/spans.h"

struct parcc_panel {
    struct parcc_range first; /* row */
    uintptr_t stride, rows;   /* rows do not overlap */
};
typedef PARCC_VECTOR(struct parcc_panel) parcc_panels;

#define PARCC_ONE_ROW(range) ((struct parcc_panel){range, 0, 1})

struct parcc_range parcc_panel_hull(struct parcc_panel panel);
long parcc_panel_bytes(struct parcc_panel panel);
/* Adds the panel's bytes within a range to a set, which may then need normalizing. */
void parcc_panel_unfold(struct parcc_panel panel, struct parcc_range within, parcc_spans *set);
/* Appends a panel, or widens the last if they lie side by side. */
void parcc_panels_add(parcc_panels *panels, struct parcc_panel panel);
long parcc_panels_bytes(const parcc_panels *panels);

/* A set of addresses: a normal set of ranges, and any panels of several rows. They may overlap. */
struct parcc_bytes {
    parcc_spans ranges;
    parcc_panels panels;
};

/* Counts through the ranges, and then the panels. */
struct parcc_panel parcc_bytes_item(const struct parcc_bytes *bytes, long index);
/* The ranges may then need normalizing. */
void parcc_bytes_append(struct parcc_bytes *bytes, const struct parcc_bytes *other);
/* Turns the panels into ranges. */
void parcc_bytes_unfold(struct parcc_bytes *bytes);

#endif
