/* Questions about normal-form trees. */
#ifndef PARCC_IR_QUERY_H
#define PARCC_IR_QUERY_H

#include "IR/build.h"

/* Every node, the root included, in pre-order. */
ExprList ir_subexprs(Arena *arena, Expr *expr);
ExprList ir_exprs_in(Arena *arena, Stmt *stmt);
StmtList ir_stmts_in(Arena *arena, Stmt *stmt);

/* Whether `expr` names memory: an element, a member, or a whole array or record. */
bool ir_is_memory(const Expr *expr);
/* Whether evaluating `expr` may read memory. Taking an address does not. */
bool ir_loads(const Expr *expr);
bool ir_mentions_any(const Expr *expr, const VarList *vars);
size_t ir_count_uses(Stmt *stmt, const Var *var);
bool ir_calls(const Expr *expr, Builtin builtin); /* `expr` itself is such a call */

/* What `call` may do through argument `i`. */
Effect ir_effect(const Expr *call, size_t i);
bool ir_has_call(Arena *arena, Stmt *stmt, Builtin builtin);
bool ir_may_set_errno(Arena *arena, Stmt *stmt);
/* Whether `expr` is ?:, && or ||, which may leave operands after the first unevaluated. */
bool ir_branches(const Expr *expr);

/* The scalar variable that `stmt` assigns, or NULL. */
Var *ir_scalar_target(const Stmt *stmt);
/* Whether `stmt` stores to memory that the runtime hands out on the spot: it appends to the log. */
bool ir_is_logged(const Stmt *stmt);
bool ir_encloses(const Stmt *outer, const Stmt *stmt); /* or is */
/* Whether a break, continue or goto inside `stmt` can leave it. */
bool ir_jumps_out(Arena *arena, Stmt *stmt);
/* A break or goto that ends `loop` before its condition does, or NULL. */
Stmt *ir_early_exit(Arena *arena, Stmt *loop);

/* Whether an integer conversion keeps every value. */
bool ir_widens(const Type *from, const Type *to);
Expr *ir_without_widening(Expr *expr);

/* A copy that can be evaluated where the program would not have: it never divides by zero. */
Expr *ir_speculative(Arena *arena, const Expr *expr);

Op ir_swapped(Op comparison); /* a < b  is  b > a */
Op ir_negated(Op comparison); /* on integers, !(a < b)  is  a >= b */

#endif
