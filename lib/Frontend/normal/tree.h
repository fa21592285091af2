/* Questions about, and simplifications of, code that is lowered already. */
#ifndef PARCC_FRONTEND_NORMAL_TREE_H
#define PARCC_FRONTEND_NORMAL_TREE_H

#include "IR/query.h"

/* tree.c */

Expr *tree_uncast(const Expr *expr);
/* malloc, calloc or a variable-length array, under any casts. */
bool tree_is_allocation(const Expr *expr);
/* Whether it calls libm, and so can be neither dropped nor repeated for free. */
bool tree_has_call(const Expr *expr);
/* Whether a simple statement is a call that may touch any memory, or assigns the result of one. */
bool tree_has_effects(const Stmt *stmt);
size_t tree_size(const Expr *expr);
bool tree_holds_pointer(const Type *type);
/* The variables of which `stmt` takes the address, or that of a part. */
VarList tree_addressed(Arena *arena, const Stmt *stmt);
/* The variables that `stmt` assigns by name, in whole or in part. Accepts source form too. */
VarList tree_written(Arena *arena, const Stmt *stmt);
/* Whether running `stmt` may change the value of `expr`. */
bool tree_changes(Arena *arena, Stmt *stmt, const Expr *expr);
/* An ExprRewriter for use after substitution: simplifies &p[0], (&x)[0] and (*(T (*)[n])p)[i]. */
Expr *tree_refold(Expr *expr, void *arena);
Expr *tree_negate(Arena *arena, Expr *condition);
/* Moves the declarations that stand directly in block `from` to the end of block `to`. */
void tree_hoist_declarations(Arena *arena, Stmt *from, Stmt *to);

/* collapse.c */

/* If `block` only computes scalars of its own, empties it and returns one expression for what
 * `value` is after it. Returns `value` if not, or if that would add over `growth` nodes. */
Expr *tree_collapse(Arena *arena, Stmt *block, Expr *value, size_t growth);

/* jumps.c */

Stmt *jumps_make(Arena *arena, StmtKind kind, Var *label);
Var *jumps_label(Arena *arena, const char *name);
bool jumps_fall_through(const Stmt *stmt);
/* Replaces gotos by if-else and break where it can. None may enter `block` from outside. */
void jumps_structure(Arena *arena, Stmt *block);
/* A goto that does not go forward to a label in an enclosing block, or NULL. */
const Stmt *jumps_find_irregular(Arena *arena, const Stmt *block);

#endif
