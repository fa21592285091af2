/* A plan is a tree that gives every instance of the nest its place in time.
 *
 * steps.c and tiles.c decide what rank 0 loops over and what it shares out, loops.c orders the
 * instances inside a step, check.c verifies the result without trusting either, and generate.c
 * prints it as IR. */
#ifndef PARCC_TRANSFORM_SCHEDULE_PLAN_H
#define PARCC_TRANSFORM_SCHEDULE_PLAN_H

#include "Transform/schedule/cone.h"
#include "Transform/schedule/contraction.h"

/* X(name, words for the report) */
#define TECHNIQUES(X)                                                                              \
    X(WAVEFRONT, "wavefront")                                                                      \
    X(DIAMONDS, "diamond tiling")                                                                  \
    X(TILING, "tiling")                                                                            \
    X(BLOCKING, "register blocking")                                                               \
    X(INTERCHANGE, "interchange")                                                                  \
    X(SKEWING, "skewing")                                                                          \
    X(JAMMING, "outer-loop vectorization")                                                         \
    X(PIVOT, "index-set splitting")                                                                \
    X(DISTRIBUTION, "distribution")

typedef enum Technique {
    TECHNIQUE_NONE,
#define X(name, words) TECHNIQUE_##name,
    TECHNIQUES(X)
#undef X
} Technique;

#define USING(name) (1U << TECHNIQUE_##name)

typedef enum PlanKind {
    PLAN_ATOM,     /* at most one instance */
    PLAN_SEQUENCE, /* the children, in order */
    PLAN_LOOP,     /* the child for each position `counter` along the axis, upwards */
    PLAN_STEP,     /* the child for chunks [first, end) of positions; without an axis, just once */
    PLAN_ACROSS,   /* the child of a step: the same along a second axis */
    PLAN_BLOCKED,  /* the core of a contraction; the child runs it when it is small */
    PLAN_DIAMONDS, /* the child for each tile of a cone's plane, a step for each wave of them */
} PlanKind;

/* The instances whose positions along both edges of the cone are in [bottom, top). */
typedef struct Diamond {
    const Cone *cone;
    Symbol *center, *bottom, *top;
    Symbol *first_row, *end_row; /* of a chunk of diamonds */
    int radius;                  /* the least that makes good use of the cache */
} Diamond;

typedef struct Plan Plan;
struct Plan {
    PlanKind kind;
    const Part *part;
    VEC(Plan *) children;
    Technique technique;

    const Axis *axis;
    Symbol *counter, *first, *end;
    bool parallel; /* no dependence joins two positions */
    int vectors;   /* as in Stmt */
    bool uneven;   /* as in Step */
    const Contraction *contraction;
    const Diamond *diamond;
    Expr *value; /* if set, a sequence first stores it in `counter`, for its children to test */
};

/* What the loops around a part have settled. */
typedef struct Scope {
    AxisList band;      /* candidates for loops, besides those of the source */
    Dims tiled;         /* counters whose ranges already fit the cache */
    uint64_t unblocked; /* atoms, a bit for each index, that are to get no blocked kernel */
    bool in_lanes;      /* inside a vectorized loop */
} Scope;

/* The loop that a part would like to have outermost. Neighbours that agree on it share it. */
typedef struct Choice {
    const Part *part;
    const Axis *axis; /* NULL if none */
    bool parallel;
    int vectors;
    Technique technique;
    Scope inner;
} Choice;

typedef VEC(Choice) ChoiceList;
typedef Choice Chooser(const Part *part, Scope scope);

/* The side of a contraction's tile when its rows or columns are coupled. Smaller tiles leave less
 * to plain loops, and larger ones copy operands less often. */
enum { COUPLED_TILE = 96 };
/* A loop with fewer iterations does not fill a vector. */
enum { SHORT_LOOP = 6 };

Plan *plan_new(PlanKind kind, const Part *part, Plan *child);
/* A loop without its child yet. Sets `body` to the instances of one iteration. */
Plan *plan_new_loop(const Part *part, const Axis *axis, const Part **body);
/* Likewise a PLAN_STEP or a PLAN_ACROSS, and the instances of one chunk. */
Plan *plan_new_share(PlanKind kind, const Part *part, const Axis *axis, const Part **chunk);
void plan_add(Plan *parent, Plan *child);    /* ignores NULL */
Plan *plan_adopt(Plan *parent, Plan *child); /* adds the child, and returns it */
/* Distributes `part` into `components`, and fuses again the neighbours that choose one loop. */
ChoiceList plan_fuse(const Part *part, PartList components, Chooser *choose, Scope scope);
/* A contraction among the deepest pieces, or NULL. */
const Contraction *plan_contraction(const Part *part, Scope scope);
/* The free counter of `piece` along which it moves least through memory; -1 if there is none. */
int plan_nearest_dim(const Piece *piece, Dims among);
/* How many ranks the running program may give a step. */
Expr *plan_ranks(Arena *arena);

Plan *plan_steps(const Part *part);
/* The outermost loop around steps. NULL unless there is parallelism inside it. */
Plan *plan_in_order(const Part *part);
/* For a component whose loops all carry dependences. NULL if it cannot be tiled. */
Plan *plan_tiles(const Part *part, AxisList band);
Plan *plan_loops(const Part *part, Scope scope);

/* Whether `atom`, or any atom if it is NULL, runs in a step that is shared out. */
bool plan_shares_out(const Plan *plan, const Atom *atom);
/* A union of USING bits. */
unsigned plan_techniques(const Plan *plan);

/* Whether the plan runs each instance of the model once, and keeps every dependence. */
bool plan_check(const Plan *plan);

/* NULL if an expansion would need unbounded memory. */
Stmt *plan_generate(const Plan *plan);

#endif
