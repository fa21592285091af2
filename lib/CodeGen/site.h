/* Where the user's program meets a region. Private to this folder. */
#ifndef PARCC_CODEGEN_SITE_H
#define PARCC_CODEGEN_SITE_H

#include "CodeGen/context.h"
#include "CodeGen/globals.h"

/* Rules out small calls, from the nest's inputs and the addresses that it captures. */
typedef struct Gate {
    Stmt *loads;
    Expr *declines;
} Gate;

typedef struct Site {
    Globals *globals;
    const Context *context;
    const char *name; /* prefix of the region's functions */
    Gate gate;        /* may be empty */
} Site;

/* Copies as many bytes as `var` has. The user's types and ours are alike but not compatible, so
 * only bytes may pass between them. */
Stmt *site_copy(Arena *arena, Expr *to, Expr *from, const Var *var);

/* How the site passes one of the nest's free variables. Its `var` is NULL if it does not. */
Argument site_argument(const Context *context, Var *var);
/* If so, its function has a last parameter that says to skip the gate. */
bool site_gate_loads(const Site *site);

/* Prints the inline function that fills the context, runs the region and hands back its results.
 * Returns the text to put before the loop. */
const char *site_print(const Site *site);

#endif
