/* Making, copying, comparing and walking IR. Constructors adopt their operands. */
#ifndef PARCC_IR_BUILD_H
#define PARCC_IR_BUILD_H

#include "IR/ir.h"

#include <glib.h>

/* Types. The target is LP64. */
extern const Type type_void, type_bool, type_char, type_int, type_long, type_ulong, type_float,
    type_double, type_void_pointer;
const Type *type_integer(int64_t size, bool is_signed);
const Type *type_pointer(Arena *arena, const Type *pointee);
const Type *type_array(Arena *arena, const Type *element, int64_t length);
const Type *type_vector(Arena *arena, const Type *element, int64_t lanes);
const Type *type_promoted(const Type *type);           /* the integer promotions */
const Type *type_common(const Type *a, const Type *b); /* the usual arithmetic conversions */
bool type_equal(const Type *a, const Type *b);
bool type_is_integer(const Type *type);      /* with _Bool */
bool type_is_scalar(const Type *type);       /* arithmetic or pointer */
bool type_is_data_pointer(const Type *type); /* not to a function */

/* A new automatic variable. */
Var *ir_temporary(Arena *arena, const char *name, const Type *type);
Function *ir_builtin(Arena *arena, const char *name, Builtin builtin, const Type *result);

/* Expressions. They fold integer constants, x + 0, x * 1, (&x)[0] and &p[0]. */
Expr *ir_expr(Arena *arena, ExprKind kind, const Type *type, size_t arity, Expr *const *args);
/* Unary if `right` is NULL. Neither converts nor folds. */
Expr *ir_operation(Arena *arena, Op op, const Type *type, Expr *left, Expr *right);
Expr *ir_int(Arena *arena, const Type *type, int64_t value);
Expr *ir_long(Arena *arena, int64_t value);
Expr *ir_var(Arena *arena, Var *var);
Expr *ir_index(Arena *arena, Expr *base, Expr *index);
Expr *ir_member(Arena *arena, Expr *record, const Field *field);
Expr *ir_address(Arena *arena, Expr *lvalue);
Expr *ir_cast(Arena *arena, const Type *type, Expr *operand); /* `operand` if it has that type */
Expr *ir_unary(Arena *arena, Op op, Expr *operand);
Expr *ir_binary(Arena *arena, Op op, Expr *left, Expr *right); /* adds C's usual conversions */
Expr *ir_select(Arena *arena, Expr *condition, Expr *yes, Expr *no);
Expr *ir_call(Arena *arena, Function *function, size_t arity, Expr *const *args);
#define IR_CALL(arena, function, ...)                                                              \
    ir_call(arena, function, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *),                     \
            (Expr *[]){__VA_ARGS__})

/* Statements. */
Stmt *ir_stmt(Arena *arena, StmtKind kind);
Stmt *ir_block(Arena *arena);
void ir_append(Arena *arena, Stmt *block, Stmt *stmt); /* ignores NULL */
Stmt *ir_decl(Arena *arena, Var *var, Expr *init);     /* converts `init`, which may be NULL */
Stmt *ir_return(Arena *arena, Expr *value);            /* which may be NULL */
Stmt *ir_eval(Arena *arena, Expr *expr);
Stmt *ir_assign(Arena *arena, Expr *target, Expr *value); /* converts `value` */
Stmt *ir_set(Arena *arena, Var *var, Expr *value);        /* likewise */
Stmt *ir_if(Arena *arena, Expr *condition, Stmt *yes, Stmt *no);
/* Appends `T counter; counter = first; for (; counter < end; counter += stride) body` to `block`
 * and returns the loop. */
Stmt *ir_append_for(Arena *arena, Stmt *block, Var *counter, Expr *first, Expr *end, int64_t stride,
                    Stmt *body);

/* Deep copies; NULL stays NULL. */
Expr *ir_clone_expr(Arena *arena, const Expr *expr);
Stmt *ir_clone(Arena *arena, const Stmt *stmt);
/* Also gives the copy variables and labels of its own for those declared inside `stmt`. */
Stmt *ir_clone_fresh(Arena *arena, const Stmt *stmt);

bool ir_equal(const Expr *a, const Expr *b); /* structurally, ignoring notes and locations */
bool ir_is_int(const Expr *expr, int64_t value);
bool ir_is_comparison(Op op);
/* An EXPR_VAR of scalar type. */
bool ir_is_scalar_var(const Expr *expr);
/* The variable that an lvalue is part of (a in a[i].f, for an array a), or NULL behind a pointer.
 */
Var *ir_root_var(const Expr *lvalue);
bool ir_mentions(const Expr *expr, const Var *var);
bool ir_stmt_mentions(const Stmt *stmt, const Var *var);

/* Pre-order walks: a visitor returns whether to descend. NULL roots are fine. They do not enter
 * the step of a STMT_SPLIT. */
typedef bool ExprVisitor(Expr *expr, void *data);
typedef bool StmtVisitor(Stmt *stmt, void *data);
void ir_walk_expr(Expr *expr, ExprVisitor *visit, void *data);
void ir_walk_exprs(Stmt *stmt, ExprVisitor *visit, void *data);
void ir_walk(Stmt *stmt, StmtVisitor *visit, void *data);

/* Post-order rewriting in place: each expression is replaced by what `rewrite` returns. */
typedef Expr *ExprRewriter(Expr *expr, void *data);
Expr *ir_rewrite_expr(Expr *expr, ExprRewriter *rewrite, void *data);
void ir_rewrite(Stmt *stmt, ExprRewriter *rewrite, void *data);
/* Replaces each use of `var` by a clone of `value`. */
void ir_substitute(Arena *arena, Stmt *stmt, const Var *var, const Expr *value);

/* Variable lists as sets, in order of insertion, so that output is deterministic. */
bool vars_contain(const VarList *vars, const Var *var);
void vars_add(Arena *arena, VarList *vars, Var *var);
VarList ir_declared_vars(Arena *arena, Stmt *stmt);
VarList ir_assigned_vars(Arena *arena, Stmt *stmt); /* as a whole, by STMT_ASSIGN or STMT_DECL */
VarList ir_free_vars(Arena *arena, Stmt *stmt);     /* used inside, declared outside */

#endif
