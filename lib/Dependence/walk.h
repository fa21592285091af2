/* The symbolic execution that builds the table: once through the nest, in source order. The state
 * is the value of each assigned variable, and the set of symbol values at which control gets here.
 * A condition that is not affine is an opaque symbol, so that set is exact in terms of symbols.
 * Private to this folder. */
#ifndef PARCC_DEPENDENCE_WALK_H
#define PARCC_DEPENDENCE_WALK_H

#include "Dependence/arrays.h"

typedef struct State {
    Expr **values;   /* for each of table->assigned; NULL until it has one */
    isl_set *domain; /* NULL after a jump */
} State;

typedef struct Jump {
    const Stmt *stmt;
    State state;
} Jump;

typedef struct Walk {
    Table *table;
    Arena *arena;
    State state;
    Loop *loop;
    Statement *statement;
    bool is_checking; /* the condition at hand leads to a trap, so it must be understood */
    VEC(Jump) jumps;
    References references;
    VEC(Statement *) allocations; /* not freed yet */
    Expr *allocated;              /* the bytes of all those of invariant size, as a double */
    Refusal *refusal;
} Walk;

/* evaluate.c */
Expr **walk_slot(const Walk *walk, const State *state, const Var *var);
bool walk_tracks(const Type *type);
Symbol *walk_symbol(Walk *walk, const char *name, const Type *type);
Expr *walk_opaque(Walk *walk, const char *name, const Type *type);
State walk_fork(Walk *walk, __isl_take isl_set *domain);
__isl_give isl_set *walk_test(Walk *walk, __isl_keep isl_set *domain, Expr *value, bool truth);
/* Some unknown part of `domain`. */
__isl_give isl_set *walk_perhaps(Walk *walk, __isl_keep isl_set *domain);
__isl_give isl_set *walk_where(Walk *walk, Expr *value, bool truth);
Expr *walk_truth(Walk *walk, Expr *expr);
/* Records what `expr` reads. Returns its value, or NULL if it is not an integer or a pointer. */
Expr *walk_evaluate(Walk *walk, Expr *expr);
Expr *walk_locate(Walk *walk, Expr *lvalue);
/* Returns NULL unless the reference is exactly one access. */
Access *walk_refer(Walk *walk, Expr *expr, Expr *place, Expr *bytes, bool is_write);
void walk_bind(Walk *walk, State *state, const Var *var, Expr *value);

/* loops.c */
void walk_loop(Walk *walk, Stmt *stmt);

/* table.c */
void walk_begin_statement(Walk *walk, Stmt *stmt);
/* A condition on invariants that keeps control out of `set`, if the guard can be expected to pass.
 */
Expr *walk_rule_out(Walk *walk, __isl_take isl_set *set);
void walk_land(Walk *walk, size_t since, StmtKind kind, const Var *label);
void walk_stmt(Walk *walk, Stmt *stmt);

#endif
