/* Brings one loop into normal form, the subset of the IR that every later pass works on.
 *
 * Guarantees, for the copy that it returns:
 * - Calls are inlined. Expressions have no side effects: they call only BUILTIN_PURE and
 *   BUILTIN_MATH functions. No source-form node remains, nor STMT_RETURN.
 * - Any other call is a whole STMT_EXPR, or the whole right-hand side, but for a cast, of an
 *   assignment to a variable. Allocations are taken to succeed: see Expr.recoverable.
 * - STMT_DECL has no initializer, except for const tables with static storage.
 * - Loops have no `init`, and their `body` and `other` are blocks. A loop's condition names the
 *   counter itself where it can.
 * - Jumps go forward, to a label in an enclosing block, and are gone wherever if-else can say the
 *   same. None leaves the nest, except by STMT_BREAK.
 * - Local structs are split into scalars, and (&x)[0] is x, wherever no address remains. So a
 *   scalar variable is memory exactly if it is listed in `addressed`. */
#ifndef PARCC_FRONTEND_NORMAL_H
#define PARCC_FRONTEND_NORMAL_H

#include "Frontend/frontend.h"
#include "IR/refusal.h"

#include <glib.h>

/* A way to leave a nest that its site must finish, such as `return`. */
typedef struct Departure {
    const char *statement; /* C text, which may name `value` */
    Var *value;            /* may be NULL */
} Departure;

typedef struct Nest {
    Stmt *body; /* a block: the loop's initialization, `loop`, and whatever must follow it */
    Stmt *loop;
    VarList addressed; /* scalars that are still the operand of an & in `body` */
    /* Free variables of `body`, arrays too, whose contents code after the loop may read. */
    VarList live_out;
    /* Free arrays, and free pointers to memory of their own, that nothing but the loop reads. */
    VarList dead_buffers;
    bool assumes_alone; /* for the static ones, that holds only if no other file's code runs */
    /* Conditions on free variables that must hold on entry: a function pointer's targets. */
    ExprList assumptions;
    /* Normal-form copies of recursive callees. They reach memory only through their parameters,
     * but for the lvalues in them that are `chased`: read through a pointer that may be one of
     * those that they load, which are `followed`. */
    FunctionList helpers;
    ExprList chased, followed;
    /* If there are any, `departure` ends as 0, or as 1 + the index of the one that is due. These
     * variables are free and live, and the site declares them. */
    VEC(Departure) departures;
    Var *departure;
    bool always_departs;
    bool in_order; /* from normal_form_in_order: only inner loops will be split */
    /* What a driver calls: regions that may leave data on other nodes, and the program's functions
     * that it could not inline, each with the types that this one call passes. */
    FunctionList regions, unseen;
} Nest;

/* `loop` is a source-form loop of `unit`, and is not changed. Returns NULL on refusal. */
Nest *normal_form(Arena *arena, const Unit *unit, const Stmt *loop, Refusal *refusal);
/* The same for a loop that rank 0 is to run in order, around loops that split. The rest of it may
 * also return, exit, and call parts of the C library as if they were helpers (normal/host.c). */
Nest *normal_form_in_order(Arena *arena, const Unit *unit, const Stmt *loop);

/* A variable that a region's site takes. A global one is not passed. */
typedef struct Argument {
    Var *var;
    bool by_address, is_result;
} Argument;

/* How to do what a loop's site does. */
typedef struct Outlined {
    Function *entry; /* returns whether the region ran; NULL if only the site can call it */
    VEC(Argument) arguments;
    Expr *last_argument; /* may be NULL */
    Expr *conclusion;    /* follows the loop if that runs as written */
    bool is_resident;    /* it may be called while data is on other nodes */
} Outlined;

typedef struct Driving {
    GHashTable *regions;    /* SourceLoop -> Outlined */
    GHashTable *leaders;    /* the set of functions that may run one of them */
    Expr *suspend, *resume; /* bracket code that does not announce its accesses */
} Driving;

/* The *driver* of a time loop: a copy for rank 0 to run as it is, with no analysis and no guard, so
 * that it presumes nothing of allocations and error paths. Each loop inside first tries its own
 * region, and what cannot be inlined is called. NULL on refusal. */
Nest *normal_form_driver(Arena *arena, const Unit *unit, const Stmt *loop, const Driving *driving);

/* Whether `call` is a memcpy or memset that may be long. normal_form_in_order treats those so too.
 */
bool normal_moves_much(const Expr *call);

#endif
