/* What generated code calls. This text opens every output file, so it includes no header, builds
 * as C89, and names nothing without the prefix parcc_ or PARCC_ at file scope.
 *
 * Rank 0 runs a region as
 *
 *     if (work < parcc_threshold || !parcc_enter(&region, &context, work, serial)) return 0;
 *     ... parcc_split(&step, &context, sizeof context, lower, upper, 0, work) ...
 *     parcc_leave();
 *
 * and runs the loop as it was written when that returns 0. A context is plain bytes. Every pointer
 * in it, or anywhere in memory, has rank 0's value; a kernel adds `offset` to reach its mirror. */
#ifndef PARCC_ABI_H
#define PARCC_ABI_H

/* Footprints: the memory that some iterations may touch, as strided boxes. */
struct parcc_footprint;

struct parcc_dim {
    long stride;      /* in bytes, of any sign */
    long first, last; /* inclusive; the box is empty if last < first */
};

enum {
    PARCC_READ = 1,
    PARCC_WRITE = 2, /* some bytes of the box may be written */
    PARCC_FULL = 4,  /* with PARCC_WRITE: all of them are */
    PARCC_HOME = 8,  /* touched by `merge`, on rank 0, and not by the kernel */
    PARCC_LOOSE = 16 /* may be cut to the object around the piece's base, if the guard needs that */
};

/* Starts a piece: one array, or one row of it. The guard fails if a written box overlaps a box of
 * another piece, or if two different subscripts of one piece may name a written byte. */
void parcc_piece(struct parcc_footprint *footprint, const void *base);
/* Moves the piece's boxes by `bytes`. Its object is still the one around its base. */
void parcc_plane(struct parcc_footprint *footprint, long bytes);
/* Adds the elements of `size` bytes at base + sum of stride * subscript. The boxes of a piece have
 * the same strides and size. A box may reach into unmapped memory, which is then never touched. */
void parcc_box(struct parcc_footprint *footprint, int mode, long size, int rank,
               const struct parcc_dim *dims);
/* Adds all of the object that the piece's base points into, or just past. */
void parcc_object(struct parcc_footprint *footprint, int mode);
/* The guard fails unless every sum of stride * subscript lies within [least, greatest]. */
void parcc_fits(struct parcc_footprint *footprint, long least, long greatest, int rank,
                const struct parcc_dim *dims);
/* Narrows dim->first and dim->last to the subscripts that stay in the object around `base`, when
 * counted from `plane` bytes past it. */
void parcc_clip(const void *base, long plane, struct parcc_dim *dim);
/* Copies `size` bytes, or zeros if they are not mapped: a load that the program may never make. */
void parcc_peek(void *to, const void *from, long size);

/* A footprint may begin by naming each value that it takes from the context, and do nothing more if
 * parcc_unchanged then says that the runtime knows the rest. A guard that does so reads memory only
 * through parcc_peek; a step's footprint reads only memory that its region never writes. */
void parcc_depends(struct parcc_footprint *footprint, long value);
int parcc_unchanged(struct parcc_footprint *footprint);

/* Where parcc_exact says that it is worth the time, a step's footprint may follow indirect
 * subscripts, and name the bytes that are read in place of a box or object around them. In a stay,
 * the subscripts must come from constants. */
int parcc_exact(struct parcc_footprint *footprint, int from_constants);
void parcc_reads(struct parcc_footprint *footprint, const void *address, long size);
/* Likewise bytes that are surely written, by iterations that the inspector keeps together. */
void parcc_writes(struct parcc_footprint *footprint, const void *address, long size);

typedef void parcc_footprint_fn(const void *context, long first, long end,
                                struct parcc_footprint *footprint);

/* The log carries a chunk's results to rank 0: partial reductions, last values, and the operands of
 * statements that must run in order. A kernel appends at `next`. Each chunk's log starts at a
 * multiple of 16 bytes. */
struct parcc_log {
    char *next, *limit;
};

/* Makes room for `size` more bytes, keeping what was appended. */
void parcc_log_grow(struct parcc_log *log, long size);

/* An ordered sum, of floats if `single` is set. The kernel logs its terms as doubles, and then
 * calls parcc_digest with the size that the log had before, and a recent value of the sum. For the
 * merge, parcc_sum adds them one by one, only faster. Both may raise flags that the additions would
 * not. */
long parcc_log_size(const struct parcc_log *log);
void parcc_digest(struct parcc_log *log, long since, double sum, int single);
double parcc_sum(double sum, const char *log, const char *end, int single);

/* Tells the inspector that an iteration touches `size` bytes at an address of rank 0. Two reports
 * either have the same address or do not overlap. Iterations are reported in order. */
struct parcc_inspection;
void parcc_inspect(struct parcc_inspection *inspection, long iteration, int mode,
                   const void *address, long size);

/* A file-scope object, so that parcc_object knows where it ends. */
struct parcc_extent {
    const void *base;
    long size;
};

enum {
    PARCC_UNEVEN = 1,    /* step: iterations differ in cost */
    PARCC_FIXED = 2,     /* step: chunk boundaries may depend on `lower` and `upper` alone */
    PARCC_LIBM = 4,      /* region: calls libm */
    PARCC_IMPROVED = 8,  /* region: faster than the original even on one rank */
    PARCC_REQUIRED = 16, /* region: its result differs from the original's, so cost has no say */
    PARCC_ORDERED = 32,  /* step: the log grows with the number of iterations */
    PARCC_SPREAD = 64,   /* region: only keeps data on other nodes; the original has regions too */
    PARCC_VECTORIZED = 128, /* region: likely to beat the original even on one rank */
    PARCC_SLIDING = 256, /* step: its bounds move between calls, but iteration i keeps its data */
    PARCC_ONCE = 512,    /* step: it is in no loop of its region */
    PARCC_SPECULATIVE = 1024, /* a region, and its one step, which has a merge: see parcc_abandon */
    PARCC_RECENT = 2048, /* step: kernels do best to see what the merges have made of the context */
    PARCC_ROVING = 4096, /* step: its merge needs only context and log, so can run anywhere */
    PARCC_DOUBTFUL = 8192, /* region: may well lose to the original, or to the regions in that */
    PARCC_CHASING = 16384  /* region: follows pointers, so another node would need the whole heap */
};

struct parcc_region {
    const char *file;
    int line, flags;
    parcc_footprint_fn *footprint; /* of the whole region; ignores `first` and `end` */
    const struct parcc_extent *(*extents)(void); /* the file's, ending with a null base */
    void *state;                                 /* the runtime's; null at first */
};

struct parcc_step {
    const char *file;
    int line, flags;
    void (*kernel)(const void *context, long offset, long first, long end, struct parcc_log *log);
    parcc_footprint_fn *footprint;
    /* May be null. Runs on rank 0 for each chunk, in order, perhaps while later chunks run. It
     * updates the caller's context; kernels see the context as it was when the step began. */
    void (*merge)(void *context, const char *log, const char *log_end);
    /* May be null. Reports depend only on the context and on the bytes in `inspected`. */
    void (*inspector)(const void *context, long first, long end,
                      struct parcc_inspection *inspection);
    parcc_footprint_fn *inspected;
    void *state;
    /* May be null. Does what the kernel and then the merge would, without a log, on rank 0. */
    void (*fused)(void *context, long first, long end);
    /* If not 0, a second dimension is parallel too, and this is 1 + the offset in the context of
     * two longs: its first index and its end. Kernel and footprint keep within whatever part of
     * that range a copy of the context gives them. Such a step has no merge, period or inspector.
     */
    long across;
};

/* Regions with less work than this are not worth a call. Work is counted in operations. */
extern long parcc_threshold;

/* Asks the cost model and tests the guard. The region does `work` operations in steps and `serial`
 * on rank 0; the original loop does about `work`. Returns 0 if the original must run. */
int parcc_enter(struct parcc_region *region, const void *context, double work, double serial);
/* `if (parcc_timing) parcc_original_done(&region);` follows the original loop, so that the cost
 * model and the profile can learn its time. */
extern int parcc_timing;
void parcc_original_done(struct parcc_region *region);
/* Runs iterations [lower, upper) and returns when all are done and merged. Those a multiple of a
 * nonzero `period` apart, or that the inspector connects, run in order on one rank; such steps have
 * no merge. `work` is negative if unknown, but each iteration is surely worth sending. Leaves errno
 * and exception flags as running the iterations in order would. */
void parcc_split(struct parcc_step *step, void *context, long context_size, long lower, long upper,
                 long period, double work);
/* Announces that rank 0 is about to touch the program's memory between two steps. */
void parcc_claim(parcc_footprint_fn *footprint, const void *context);
/* Returns 0 if a kernel gave up. Memory is then as it was on entering, and the original must run.
 */
int parcc_leave(void);
/* In a speculative kernel: gives up. So does a fault. */
void parcc_abandon(void) __attribute__((__noreturn__));
/* In a speculative region's guard: more bytes than its boxes that a kernel might write. */
void parcc_keep(const void *address, long size);

/* A speculative kernel may follow pointers within a fence. It begins that with some pointer, as it
 * and as rank 0 sees it, and adds the bytes that are open to it (PARCC_READ) and those that are
 * not, after all (PARCC_WRITE). parcc_fence_move gives up unless some bytes are within the fence,
 * and otherwise makes [start, end) as much around them as is. */
extern struct parcc_fence {
    unsigned long start, end;
    long offset;
} parcc_fence;
void parcc_fence_begin(const void *mirrored, long address);
void parcc_fence_add(const void *start, long bytes, int mode);
void parcc_fence_move(const void *address, long size);
/* On rank 0, the grounds that a fence may open. The guard names them to parcc_roam. */
enum { PARCC_HEAP, PARCC_IMAGE };
char *parcc_ground_start(int ground);
long parcc_ground_bytes(int ground);
void parcc_roam(const void *start, long bytes);

/* A stay lets regions leave their data on other nodes. `*state` is the runtime's, and null at
 * first. Returns 0 if that is of no use; the calls below are then harmless. Until parcc_stay_end,
 * which fetches everything, rank 0 must announce each access that it makes while `parcc_away` is
 * set. */
int parcc_stay_begin(void **state);
void parcc_stay_end(void);
extern int parcc_away;
extern int parcc_has_nodes; /* a stay may be of use */
/* Announces `size` bytes, or if that is negative the object around `address`. */
void parcc_fetch(const void *address, long size, int mode);
/* Announces all of memory, and clears `parcc_away`. */
void parcc_recall(void);
/* Announces that a block from malloc is about to be freed, or has just been cleared. Returns it. */
void *parcc_discard(void *address);

/* Stands in for an automatic object, which other nodes could hold after its scope has ended. */
struct parcc_local {
    void *address; /* null at first */
    long size;
};

/* Replaces its memory, or frees it if `size` is negative. Failure ends the job. */
void parcc_resize(struct parcc_local *local, long size);

/* memmove and memset, of which each node does its own part. Each call has a site of its own. */
struct parcc_bulk {
    struct parcc_region region;
    struct parcc_step step;
    int is_step; /* of the running region, whose guard covers it; otherwise it is in a stay */
};

#define PARCC_BULK(file, line, is_step)                                                            \
    {{file, line, 0, 0, 0, 0}, {file, line, 0, 0, 0, 0, 0, 0, 0, 0, 0}, is_step}

void parcc_copy(struct parcc_bulk *site, void *to, const void *from, long size);
void parcc_fill(struct parcc_bulk *site, void *to, int value, long size);

/* For the profile, on any thread: a loop ran as written from parcc_clock() until now. Only the
 * file, line and state of `loop` are used. */
long parcc_clock(void);
void parcc_timed(struct parcc_region *loop, long since);

/* Between parcc_enter and parcc_leave, on rank 0: memory that steps can reach, aligned to 64 bytes
 * and freed on leaving. */
void *parcc_scratch(long size);
/* Likewise on rank 0: how many ranks a step may be given. */
long parcc_ranks(void);
/* In a kernel: memory of that rank's own, aligned to 64 bytes. Failure ends the job. */
void *parcc_alloc(unsigned long count, unsigned long size, int zeroed);
void parcc_release(void *memory);
/* In a kernel: the data cache of the given level, 1 to 3, in bytes for one core. */
long parcc_cache_size(int level);
/* In a kernel: 2 with AVX-512 (F, DQ, BW and VL), 1 with AVX2, otherwise 0. */
int parcc_vector_level(void);

#endif
