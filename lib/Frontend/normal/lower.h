/* Lowering: one pass over source form that emits statements for side effects and returns
 * expressions that have none. It inlines as it goes and skips code that it finds dead, so only
 * code that can run is ever refused. `return`, `continue` and `switch` leave as forward gotos. */
#ifndef PARCC_FRONTEND_NORMAL_LOWER_H
#define PARCC_FRONTEND_NORMAL_LOWER_H

#include "Frontend/normal.h"
#include "Frontend/normal/tree.h"

/* A recursive function, specialized to the functions that it is passed. */
typedef struct Helper {
    const Function *source;
    ExprList targets;
    Function *copy;
    ExprList inputs;    /* the values of the copy's last parameters, in terms of earlier ones */
    uint64_t chases;    /* the set of parameters that may be given a pointer that a helper loaded */
    uint64_t only_adds; /* the set of pointer parameters p that serve only for p[0] += e */
} Helper;

typedef VEC(Helper *) HelperList;

/* A variable that a helper is taken to reach in no way but by its name. */
typedef struct Unaliased {
    Var *var;
    const Function *function;
} Unaliased;

enum { LOWER_MAX_SIZE = 40000, HELPER_MAX_PARAMETERS = 63 };

/* What the lowering of one nest accumulates. A copy is a checkpoint. */
typedef struct Job {
    const Unit *unit;
    const Stmt *source;
    Nest nest;
    Refusal refusal;
    Var *end;                /* the label after the nest, if that runs in order; otherwise NULL */
    size_t size, size_limit; /* in expressions lowered */
    const Driving *driving;  /* NULL unless the nest is a driver, which runs in order */
    HelperList helpers;
    int open_helpers; /* whose bodies are being lowered */
    bool may_chase;   /* helpers may load pointers */
    VEC(Unaliased) unaliased;
    ExprList fixed_pointers; /* streams, and the function pointers of `nest.assumptions` */
} Job;

/* One copy of a function's body, or the nest itself. */
typedef struct Frame {
    const struct Frame *caller;
    int depth;                /* the number of callers */
    const Function *function; /* NULL for the nest */
    GHashTable *bindings;     /* a source variable or label -> the Expr that stands for it */
    VarList modified;         /* source variables that are assigned or whose address is taken */
    Var *result;              /* NULL if the caller ignores it */
    Var *exit;                /* the label that `return` goes to */
} Frame;

/* A place at which to emit code. */
typedef struct Lower {
    Arena *arena;
    Job *job;
    Frame *frame;
    Stmt *out;                    /* the block being filled */
    const struct Lower *previous; /* whose block always runs just before `out`; may be NULL */
    Stmt *deferred;               /* postfix updates that are due at the next sequence point */
    int loops;                    /* around it */
    bool decides_exit;            /* in a condition, one of whose outcomes ends the program */
    const Stmt *on_break, *on_continue; /* the jumps that they become; NULL leaves the nest */
} Lower;

/* emit.c */

/* A new block that will run after what `l` holds now. */
Lower lower_aside(const Lower *l);
void lower_emit(Lower *l, Stmt *stmt);
void lower_splice(Lower *l, const Stmt *block);
Var *lower_temporary(Lower *l, const char *name, const Type *type);
Expr *lower_spill(Lower *l, Expr *value);
/* Gives a call that may touch memory a statement of its own. Returns its value, if `used`. */
Expr *lower_effects(Lower *l, Expr *call, bool used);
/* Drops `value`, but for calls that may set errno. */
void lower_discard(Lower *l, Expr *value);
/* An expression that gives, once `later` has run, what `value` gives now. */
Expr *lower_preserve(Lower *l, Expr *value, Stmt *later);
/* Likewise makes `place` go on naming the same object. */
void lower_pin(Lower *l, Expr *place, Stmt *later);
/* Starts code that ends in a sequence point, at which it must call lower_settle. */
Lower lower_sequenced(const Lower *l);
/* Emits the deferred updates and preserves `value`, which may be NULL, across them. */
Expr *lower_settle(Lower *l, Expr *value);
/* Takes allocations to succeed, and marks those for which that needs a guard. */
bool lower_is_nonnull(const Lower *l, Expr *pointer);
/* Returns a stand-in for the value of `site`. */
Expr *lower_refuse(Lower *l, Reason reason, const Expr *site, const char *culprit);
bool lower_failed(const Lower *l);

/* expression.c */

/* The value of `expr`; NULL if it is void or not `used`. */
Expr *lower_expr(Lower *l, const Expr *expr, bool used);
/* Likewise, followed by a sequence point. */
Expr *lower_full(Lower *l, const Expr *expr, bool used);
/* `value` as a condition: a constant if its truth is known. */
Expr *lower_truth(Lower *l, Expr *value);
/* Likewise for a whole controlling expression, which may decide whether the program ends. */
Expr *lower_condition(const Lower *l, const Expr *expr, bool decides_exit);

/* variable.c */

Frame lower_frame(Arena *arena, const Frame *caller, const Function *function, const Stmt *body);
Expr *lower_variable(Lower *l, const Expr *use);
Var *lower_label(Lower *l, const Var *label);
/* Declares a fresh copy of `var`. `init` is in source form and may be NULL. */
void lower_local(Lower *l, Var *var, const Expr *init);
void lower_parameter(Lower *l, Var *parameter, Expr *argument);
/* Declares and returns a copy of a const variable with static storage; NULL if it is not one. */
Var *lower_table(Lower *l, const Var *var);
/* Stores `init`, which is in source form, in `place`. NULL stands for zero. */
void lower_initialize(Lower *l, Expr *place, const Expr *init);

/* statement.c */

void lower_stmt(Lower *l, const Stmt *stmt);
/* The first `count` statements of a list. */
void lower_list(Lower *l, Stmt *const *stmts, size_t count);

/* loop.c */

void lower_loop(Lower *l, const Stmt *source);

/* call.c */

Expr *lower_call(Lower *l, const Expr *site, bool used);
/* The call of an allocator, for the right-hand side of an assignment to a variable. */
Expr *lower_allocation(Lower *l, const Expr *site);
Expr *lower_inline(Lower *l, const Function *function, Expr *const *args, bool used);

/* helper.c */

/* Arguments that point to functions must be EXPR_FUNCTION. */
Expr *lower_helper_call(Lower *l, const Expr *site, const Function *function, Expr *const *args,
                        bool used);
/* The helper that `expr` itself calls, or NULL. */
Helper *helper_called(const Job *job, const Expr *expr);
/* Lists the helpers in the nest, once `addressed` is known. */
void lower_finish_helpers(Arena *arena, Job *job);

/* inputs.c and effects.c. Each completes a group of helpers, or returns false. */

bool inputs_lift(Arena *arena, Job *job, const HelperList *group);
/* Appends the arguments that `call` lacks. */
void inputs_pass(Arena *arena, const Helper *helper, Expr *call, bool from_nest);
bool effects_find(Arena *arena, Job *job, const HelperList *group);

/* exits.c */

/* The first run of statements that, once entered, surely ends the program; empty if none does. */
Span exits_among(Stmt *const *stmts, size_t count);
/* Likewise for one that leaves the nest with a complaint on stderr or a negative status. */
Span exits_failure(const Lower *l, Stmt *const *stmts, size_t count);
bool exits_in(const Expr *expr);
bool exits_on_entry(const Stmt *stmt); /* may be NULL */
void lower_exit(Lower *l, Location location);

/* host.c */

/* Whether a path that ends the program is to be lowered like any other. */
bool host_may_exit(const Lower *l);
/* Each returns false, and does nothing, unless the nest runs in order and can do such a thing. */
bool host_return(Lower *l, const Stmt *stmt);
bool host_goto(Lower *l, const Stmt *stmt);
bool host_exit(Lower *l, const Expr *site);
bool host_can_call(const Lower *l, const Expr *site);
/* `call` is one of those, with lowered arguments. */
Expr *host_call(Lower *l, Expr *call, bool used);
/* Makes a call of which normal_moves_much holds look like a helper's, if rank 0 is to run it. */
void host_blur(Lower *l, Expr *call);
/* Ends the nest's body. */
void host_finish(Lower *l);

/* driver.c */

void driver_lower_loop(Lower *l, const Stmt *loop);
/* `site`, or for a failed assertion a copy that spells out the name of its function. */
const Expr *driver_name_function(const Lower *l, const Expr *site);
/* A function that tests what `function` tests before it does anything, and only then calls it as
 * if it had no body. NULL if there is no such test. */
Function *driver_screen(Arena *arena, const Function *function);
/* `call` is `site` with lowered arguments. */
Expr *driver_call_unseen(Lower *l, const Expr *site, Expr *call, bool used);

/* output.c */

bool output_is_call(const Expr *call);
bool output_is_literal(const Expr *pointer);
/* Whether `pointer` is a literal with which printf only reads its arguments. */
bool output_is_plain_format(const Expr *pointer);
/* `call` is one of those, with lowered arguments. */
void lower_output(Lower *l, Expr *call);

/* records.c */

/* Splits the structs that `l->out` declares, and the `free` ones that it writes to, which no
 * pointer from outside may reach. Those of them that are `live` are stored back at the end. */
void lower_split_records(Lower *l, const VarList *free, const VarList *live);

/* nest.c */

/* Checks the jumps of a whole body and drops its unused declarations. */
void lower_finish(Lower *l);

#endif
