/* Comes between the guard and the region's footprint function, and counts the pieces. When they run
 * out it jumps out of that function, which holds nothing that would be lost. */
#include "itermap/ration.h"

#include <setjmp.h>

#define RATION_PIECE_NS 50.0

enum {
    RATION_FREE_PIECES = 8192, /* which any guard may have */
    RATION_FIRST_SHARE = 64,   /* of the expected time, which is a guess */
    RATION_PATIENCE = 24       /* times as long as the last attempt took */
};

static struct {
    parcc_footprint_fn *footprint;
    void (*take_piece)(struct parcc_footprint *footprint);
    long left;
    jmp_buf way_out;
} ration_self;

static void ration_take_piece(struct parcc_footprint *footprint)
{
    if (--ration_self.left < 0)
        longjmp(ration_self.way_out, 1);
    ration_self.take_piece(footprint);
}

static void ration_footprint(const void *context, long first, long end,
                             struct parcc_footprint *footprint)
{
    ration_self.take_piece = footprint->take_piece;
    footprint->take_piece = ration_take_piece;
    if (_setjmp(ration_self.way_out) == 0)
        ration_self.footprint(context, first, end, footprint);
    else
        footprint->failed = true;
}

PARCC_SHARED bool parcc_rationed_guard(struct parcc_ration *ration, double expected,
                                       const struct parcc_region *region, const void *context,
                                       struct parcc_memo *memo, parcc_spans *touched)
{
    struct parcc_region counted = *region;
    long began = parcc_os_nanoseconds();
    long pieces = (long)PARCC_MIN(expected / RATION_FIRST_SHARE / RATION_PIECE_NS, 1e15);
    if (began < ration->resumes)
        return false;
    ration_self.left = pieces = PARCC_MAX(RATION_FREE_PIECES + pieces, 2 * ration->pieces);
    ration_self.footprint = region->footprint;
    counted.footprint = region->footprint ? ration_footprint : NULL;
    if (parcc_guard(&counted, context, memo, touched))
        return true;
    if (ration_self.left < 0)
        *ration = (struct parcc_ration){pieces,
                                        began + RATION_PATIENCE * (parcc_os_nanoseconds() - began)};
    return false;
}
