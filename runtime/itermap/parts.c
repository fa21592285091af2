/* The three ways to cut a share. */
#include "itermap/parts.h"

enum { PARTS_SIDE = 3, PARTS_NARROWEST = 256 /* columns */ };

/* The interior goes first, and then the two ends of the block, which are what needs a halo. */
static struct parcc_part parts_halo(struct parcc_part share, int part)
{
    static const int widths[] = {1, 6, 1}, places[] = {1, 0, 2};
    share.units = parcc_table_share(share.units, widths, PARCC_HALO_PARTS, places[part]);
    return share;
}

/* Results that stream home go in equal parts. A plane is cut both ways, and covered by ever larger
 * squares, so that the first part needs little of either operand of a product. */
static struct parcc_part parts_streamed(struct parcc_part share, int part, bool planar)
{
    static const int rows[] = {0, 0, 1, 1, 0, 1, 2, 2, 2}, columns[] = {0, 1, 0, 1, 2, 2, 0, 1, 2};
    if (!planar || share.window.end - share.window.first < PARTS_NARROWEST * PARTS_SIDE) {
        share.units = parcc_table_share(share.units, NULL, PARCC_STREAMED_PARTS, part);
    } else {
        share.units = parcc_table_share(share.units, NULL, PARTS_SIDE, rows[part]);
        share.window = parcc_grid_window(share.window, NULL, PARTS_SIDE, columns[part]);
    }
    return share;
}

/* Each part is the window in one cycle, counting from that in which the dimension begins. */
static struct parcc_part parts_cyclic(struct parcc_part share, int part,
                                      const struct parcc_grid *grid)
{
    long into = (grid->whole.first % grid->period + grid->period) % grid->period;
    long origin = grid->whole.first - into + part * grid->period;
    share.window.first = PARCC_MAX(origin + share.window.first, grid->whole.first);
    share.window.end = PARCC_MIN(origin + share.window.end, grid->whole.end);
    return share;
}

PARCC_SHARED void parcc_parts_cut(struct parcc_deal *deal, const struct parcc_grid *grid, int sites)
{
    int i;
    for (i = 0; i < deal->parts * sites; i++) {
        struct parcc_part share = grid->shares[i % sites];
        if (deal->parts == PARCC_HALO_PARTS)
            share = parts_halo(share, i / sites);
        else if (deal->parts == PARCC_CYCLIC_PARTS)
            share = parts_cyclic(share, i / sites, grid);
        else if (deal->parts == PARCC_STREAMED_PARTS)
            share = parts_streamed(share, i / sites, grid->columns > 1);
        if (grid->columns > 1 && share.window.first >= share.window.end)
            share.units.end = share.units.first;
        deal->shares[i] = share;
    }
}

/* Rank 0 needs the bytes that changes will land on. Streamed results start for it as soon as they
 * can travel while a later part computes. */
static void parts_add_returns(struct parcc_deal *deal, int sites)
{
    int part, site;
    for (part = 0; part < deal->parts; part++) {
        struct parcc_access *home = &deal->accesses[(long)part * sites];
        for (site = 1; site < sites; site++) {
            parcc_bytes_append(&home->needed, &home[site].partial);
            if (deal->parts == PARCC_STREAMED_PARTS && part >= 2)
                parcc_bytes_append(&home->needed, &home[site - 2 * sites].full);
        }
        parcc_spans_normalize(&home->needed.ranges);
    }
}

/* Both halos travel while the interior computes. */
static void parts_join_halos(struct parcc_deal *deal, int sites)
{
    struct parcc_access *ends = deal->accesses + sites;
    int site;
    for (site = 0; site < sites; site++) {
        parcc_bytes_append(&ends[site].needed, &ends[site + sites].needed);
        parcc_spans_normalize(&ends[site].needed.ranges);
    }
}

PARCC_SHARED void parcc_parts_prefetch(struct parcc_deal *deal, int sites)
{
    if (deal->parts == PARCC_HALO_PARTS)
        parts_join_halos(deal, sites);
    parts_add_returns(deal, sites);
}
