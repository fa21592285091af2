/* Scalars that outlive the loop. Each chunk logs its own result, and rank 0 combines these in the
 * order of the chunks, so ties and last values come out as they would sequentially. */
#include "Transform/chunk.h"

#include "IR/query.h"

typedef struct Wrapping {
    Arena *arena;
    const Expr *target;
} Wrapping;

static bool holds(const Expr *expr, const Expr *target)
{
    for (size_t i = 0; i < expr->arity && (expr->kind == EXPR_BINARY || expr->kind == EXPR_CAST);
         i++)
        if (holds(expr->arg[i], target))
            return true;
    return ir_equal(expr, target);
}

static Expr *wrapping(Expr *expr, void *data)
{
    const Wrapping *context = data;
    Arena *arena = context->arena;
    if ((expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_MUL) ||
        expr->type->kind != TYPE_INT || !expr->type->is_signed || !holds(expr, context->target))
        return expr;
    const Type *type = type_integer(expr->type->size, false);
    return ir_cast(arena, expr->type,
                   ir_binary(arena, expr->op, ir_cast(arena, type, expr->arg[0]),
                             ir_cast(arena, type, expr->arg[1])));
}

void results_make_wrapping(Arena *arena, Stmt *update)
{
    update->expr = ir_rewrite_expr(update->expr, wrapping, &(Wrapping){arena, update->target});
}

static Expr *floating(Arena *arena, const Type *type, const char *text, bool negative)
{
    Expr *value = NEW(arena, Expr, .kind = EXPR_FLOAT, .type = &type_double, .text = text);
    return ir_cast(arena, type, negative ? ir_unary(arena, OP_NEG, value) : value);
}

static Expr *identity(Arena *arena, const Type *type, Op op)
{
    if (op == OP_MIN || op == OP_MAX)
        return floating(arena, type, "__builtin_nan(\"\")", false);
    if (op == OP_ADD && !type_is_integer(type))
        return floating(arena, type, "0.0", true);
    return ir_int(arena, type, op == OP_MUL ? 1 : op == OP_AND ? -1 : 0);
}

/* `update`, which is `var = fmax(var, e)` or its mirror image, with `part` for e. */
static Expr *library_combination(Arena *arena, const Stmt *update, Var *var, Var *part)
{
    const Expr *call = update->expr->kind == EXPR_CAST ? update->expr->arg[0] : update->expr;
    Expr *args[2] = {ir_cast(arena, call->type, ir_var(arena, var)),
                     ir_cast(arena, call->type, ir_var(arena, part))};
    bool mirrored = !ir_mentions(call->arg[0], var);
    return IR_CALL(arena, call->function, args[mirrored], args[!mirrored]);
}

static void apply_reduction(Chunk *chunk, const Scalar *scalar)
{
    Arena *arena = chunk->arena;
    Var *var = scalar->var;
    StmtList stmts = ir_stmts_in(arena, chunk->loop);
    Var *part =
        chunk_send_result(chunk, ir_var(arena, var), arena_printf(arena, "%s_part", var->name));
    Expr *combined = NULL;

    ir_append(arena, chunk->prologue, ir_set(arena, var, identity(arena, var->type, scalar->op)));
    FOR_EACH (stmt, stmts)
        if (ir_scalar_target(stmt) == var) {
            results_make_wrapping(arena, stmt);
            combined = scalar->op == OP_MIN || scalar->op == OP_MAX
                           ? library_combination(arena, stmt, var, part)
                           : ir_binary(arena, scalar->op, ir_var(arena, var), ir_var(arena, part));
        }
    Stmt *combine = ir_set(arena, var, combined);
    results_make_wrapping(arena, combine);
    ir_append(arena, chunk->results, combine);
}

static Var *new_flag(Chunk *chunk, const Var *var, const char *meaning)
{
    Arena *arena = chunk->arena;
    Var *flag = ir_temporary(arena, arena_printf(arena, "%s_%s", var->name, meaning), &type_int);
    ir_append(arena, chunk->prologue, ir_decl(arena, flag, ir_long(arena, 0)));
    return flag;
}

/* Makes `stmt` run `extra` as well, first. */
static void precede(Arena *arena, Stmt *stmt, Stmt *extra)
{
    Stmt *block = ir_block(arena);
    ir_append(arena, block, extra);
    ir_append(arena, block, arena_copy(arena, stmt, sizeof *stmt));
    *stmt = *block;
}

static Stmt *raise_flag(Arena *arena, Var *flag)
{
    return ir_set(arena, flag, ir_long(arena, 1));
}

/* Appends to `block` the code that gives `var` the value that the chunk left in it. */
static void take_value(Chunk *chunk, Stmt *block, Var *var)
{
    Arena *arena = chunk->arena;
    Var *last =
        chunk_send_result(chunk, ir_var(arena, var), arena_printf(arena, "%s_last", var->name));
    ir_append(arena, block, ir_set(arena, var, ir_var(arena, last)));
}

static void apply_last_value(Chunk *chunk, const Scalar *scalar)
{
    Arena *arena = chunk->arena;
    if (scalar->always_assigned) {
        take_value(chunk, chunk->results, scalar->var);
        return;
    }
    Var *flag = new_flag(chunk, scalar->var, "assigned");
    StmtList stmts = ir_stmts_in(arena, chunk->loop);
    FOR_EACH (stmt, stmts)
        if (ir_scalar_target(stmt) == scalar->var)
            precede(arena, stmt, raise_flag(arena, flag));
    Stmt *take =
        ir_if(arena, ir_var(arena, chunk_send_result(chunk, ir_var(arena, flag), flag->name)), NULL,
              NULL);
    take_value(chunk, take->body, scalar->var);
    ir_append(arena, chunk->results, take);
}

/* Raises `flag` whenever an update takes its candidate. */
static void flag_wins(Chunk *chunk, const Scalar *scalar, Var *flag)
{
    Arena *arena = chunk->arena;
    StmtList stmts = ir_stmts_in(arena, chunk->loop);
    Challenge challenge;

    FOR_EACH (stmt, stmts)
        if (scalars_challenge(stmt, scalar->var, &challenge)) {
            Expr *candidate = challenge.candidate;
            if (stmt->kind == STMT_ASSIGN)
                *stmt = *ir_if(arena,
                               ir_binary(arena, challenge.op, ir_clone_expr(arena, candidate),
                                         ir_var(arena, scalar->var)),
                               ir_set(arena, scalar->var, ir_clone_expr(arena, candidate)), NULL);
            ir_append(arena, stmt->body, raise_flag(arena, flag));
        }
}

/* In `v = v > e ? v : e`, a NaN makes v forget all that came before it. Returns a flag that has bit
 * 0 set if any update ran, and bit 1 if one saw a NaN. */
static Var *flag_nans(Chunk *chunk, const Scalar *scalar)
{
    Arena *arena = chunk->arena;
    StmtList stmts = ir_stmts_in(arena, chunk->loop);
    Var *seen = new_flag(chunk, scalar->var, "seen");
    Challenge challenge;

    FOR_EACH (stmt, stmts)
        if (scalars_challenge(stmt, scalar->var, &challenge)) {
            Expr *is_nan = ir_binary(arena, OP_NE, ir_clone_expr(arena, challenge.candidate),
                                     ir_clone_expr(arena, challenge.candidate));
            Expr *bits =
                ir_select(arena, is_nan, ir_int(arena, &type_int, 3), ir_int(arena, &type_int, 1));
            precede(arena, stmt,
                    ir_set(arena, seen, ir_binary(arena, OP_OR, ir_var(arena, seen), bits)));
        }
    bool is_maximum = scalar->op == OP_GT || scalar->op == OP_GE;
    ir_append(arena, chunk->prologue,
              ir_set(arena, scalar->var,
                     floating(arena, scalar->var->type, "__builtin_inf()", is_maximum)));
    return seen;
}

/* A chunk starts from the value before the step, and its result challenges the running one. Under a
 * strict comparison that first value can never win, so no flag is needed. */
static void apply_extremum(Chunk *chunk, const Scalar *scalar)
{
    Arena *arena = chunk->arena;
    Var *var = scalar->var;
    Var *part =
        chunk_send_result(chunk, ir_var(arena, var), arena_printf(arena, "%s_part", var->name));
    Expr *wins = ir_binary(arena, scalar->op, ir_var(arena, part), ir_var(arena, var));

    if (scalar->takes_nan) {
        Var *seen = flag_nans(chunk, scalar);
        seen = chunk_send_result(chunk, ir_var(arena, seen), seen->name);
        wins = ir_unary(
            arena, OP_NOT,
            ir_binary(arena, ir_negated(scalar->op), ir_var(arena, part), ir_var(arena, var)));
        wins = ir_binary(arena, OP_LOGICAL_OR,
                         ir_binary(arena, OP_GT, ir_var(arena, seen), ir_long(arena, 1)),
                         ir_binary(arena, OP_LOGICAL_AND, ir_var(arena, seen), wins));
    } else if (scalar->op == OP_LE || scalar->op == OP_GE) {
        Var *found = new_flag(chunk, var, "found");
        flag_wins(chunk, scalar, found);
        wins = ir_binary(arena, OP_LOGICAL_AND,
                         ir_var(arena, chunk_send_result(chunk, ir_var(arena, found), found->name)),
                         wins);
    }
    Stmt *take = ir_if(arena, wins, ir_set(arena, var, ir_var(arena, part)), NULL);
    FOR_EACH (follower, chunk->split->loop->scalars)
        if (follower.leader == var)
            take_value(chunk, take->body, follower.var);
    ir_append(arena, chunk->results, take);
}

void results_apply(Chunk *chunk)
{
    const Split *split = chunk->split;
    FOR_EACH (scalar, split->loop->scalars) {
        if (vars_contain(&split->replay.scalars, scalar.var))
            continue;
        if (scalar.role == SCALAR_REDUCTION)
            apply_reduction(chunk, scalar_at);
        else if (scalar.role == SCALAR_EXTREMUM)
            apply_extremum(chunk, scalar_at);
        else if (scalar.role == SCALAR_PRIVATE && !scalar.leader &&
                 vars_contain(&split->live, scalar.var))
            apply_last_value(chunk, scalar_at);
    }
}
