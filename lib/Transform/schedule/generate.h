/* What the files that turn a plan into IR share. */
#ifndef PARCC_TRANSFORM_SCHEDULE_GENERATE_H
#define PARCC_TRANSFORM_SCHEDULE_GENERATE_H

#include "Partition/step.h"
#include "Transform/schedule/plan.h"

typedef struct Buffer Buffer;
typedef struct Promotion Promotion;

typedef struct Generator {
    Model *model;
    const Plan *root;
    Stmt *prologue; /* runs once, on rank 0 */
    bool failed;
} Generator;

/* Where code goes, and what holds there. */
typedef struct Site {
    Generator *generator;
    Arena *arena;
    Stmt *block;
    isl_set *context;
    Stmt *loop;          /* the innermost around it, or NULL */
    const Symbol *outer; /* the counter of the innermost that the plan has, or NULL */
    bool in_step;
    const Buffer *buffers;
    const Promotion *promotions;
} Site;

/* The site inside `if (condition)`; the same block if `condition` is NULL. */
Site site_if(Site site, Expr *condition);
/* The same place, with `fact` added to the context. */
Site site_knowing(Site site, __isl_take isl_set *fact);
/* The site inside a new loop over [first, end). A NULL `stride` is 1. */
Site site_for(Site site, Var *counter, Expr *first, Expr *end, Expr *stride);
/* Declares a variable that holds `value`. */
void site_define(Site site, Var *var, Expr *value);
Var *site_let(Site site, const char *name, Expr *value);
/* Memory of the running rank's own, until site_release. */
Var *site_allocate(Site site, const char *name, const Type *element, Expr *count, bool zeroed);
void site_release(Site site, Var *memory);

void generate_plan(const Plan *plan, Site site);
void generate_step(const Plan *plan, Site site);
void generate_diamonds(const Plan *plan, Site site);
void generate_blocked(const Plan *plan, Site site);
/* Unrolls and jams `loop`, the code for `plan` and the last at the site, if that saves loads. */
void generate_jam(const Plan *plan, Site site, Stmt *loop);
/* Likewise, passes in variables what each iteration of an innermost loop stores for the next. */
void generate_carry(const Plan *plan, Site site, Stmt *loop);
/* A copy for iteration `counter + offset`, with equal subscripts spelled alike. */
Stmt *generate_shifted(Arena *arena, const Stmt *stmt, Var *counter, int offset);

/* A step of one iteration, whose kernel is still empty. */
Step *share_new_step(Site site, Var *first, Var *end);
/* The operations in a part, roughly, as a double. */
Expr *share_work(const Part *part, Site site);
/* The instances of `piece` whose `use` is to be in a step's footprint. */
typedef __isl_give isl_set *Toucher(const Plan *plan, const Piece *piece, const Use *use);
void share_list_touches(const Plan *plan, Step *step, Toucher *touching);
/* Appends the step. Returns the site in its kernel. */
Site share_enter(Site site, Step *step);

/* Gives memory to each expansion that `plan` does not divide among its children or iterations, and
 * holds in variables the elements that a loop writes throughout. storage_close ends both. */
Site storage_open(const Plan *plan, Site site);
void storage_close(Site inner, Site outer);
/* Lists the scratch memory that `part` uses. */
void storage_announce(const Part *part, Site site, Step *step);

/* Copies of the piece's code for the site. `counters` gives, by depth, the values of the free
 * counters that the code mentions. */
Stmt *storage_stmt(Site site, const Piece *piece, const Stmt *stmt, Expr *const *counters);
Expr *storage_expr(Site site, const Piece *piece, const Expr *expr, Expr *const *counters);

#endif
