/* Linear recurrences, s = a * s + b: prefix sums, congruential generators, first-order filters.
 * A block of iterations then maps s to gain * s + offset. The offset is what the block makes of 0,
 * and the gain is what it makes of 1 with every b left out. Blocks find theirs independently, and
 * one short pass composes them. If neither a nor b varies, one block finds them for all.
 *
 * Integers are exact, modulo 2^n. Floating-point results change, so they need the licence. */
#include "Transform/rename/rewrite.h"

#include "Transform/chunk.h"

typedef struct Linear {
    Arena *arena;
    Var *var, *gain;
    bool failed;
} Linear;

/* Whether computing in `type` respects the arithmetic of the variable. */
static bool is_wide_enough(const Linear *l, const Type *type)
{
    const Type *own = l->var->type;
    return type->kind == own->kind && (type->kind == TYPE_FLOAT || type->size >= own->size);
}

/* The terms of `expr` that hold the variable, with the gain in its place; NULL if there are none.
 */
static Expr *homogeneous(Linear *l, const Expr *expr)
{
    Arena *arena = l->arena;
    if (!ir_mentions(expr, l->var))
        return NULL;
    if (expr->kind == EXPR_VAR)
        return ir_var(arena, l->gain);
    bool is_float = expr->type->kind == TYPE_FLOAT;
    Expr *left = homogeneous(l, expr->arg[0]);
    Expr *right = expr->arity > 1 ? homogeneous(l, expr->arg[1]) : NULL;

    l->failed |= !is_wide_enough(l, expr->type);
    if (l->failed)
        return NULL;
    if (expr->kind == EXPR_CAST)
        return ir_cast(arena, expr->type, left);
    if (expr->op == OP_NEG && is_float)
        return ir_unary(arena, OP_NEG, left);
    if (expr->op == OP_SUB && !left)
        return ir_binary(arena, OP_MUL, right, ir_int(arena, expr->type, -1));
    if (expr->op == OP_ADD || expr->op == OP_SUB)
        return left && right ? ir_binary(arena, expr->op, left, right) : left ? left : right;
    if (expr->op == OP_MUL && !left)
        return ir_binary(arena, OP_MUL, ir_clone_expr(arena, expr->arg[0]), right);
    if (!right && (expr->op == OP_MUL || (expr->op == OP_DIV && is_float) ||
                   (expr->op == OP_SHL && !expr->type->is_signed)))
        return ir_binary(arena, expr->op, left, ir_clone_expr(arena, expr->arg[1]));
    l->failed = true;
    return NULL;
}

/* If `*value` keeps the low bits of something, makes it that something and returns their mask. */
static uint64_t strip_mask(const Expr **value)
{
    const Expr *expr = *value;
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT)
        expr = expr->arg[0];
    bool masks = expr->op == OP_AND || (expr->op == OP_REM && !expr->type->is_signed);
    if (!masks || expr->arg[1]->kind != EXPR_INT)
        return UINT64_MAX;
    uint64_t mask = (uint64_t)expr->arg[1]->integer - (expr->op == OP_REM);
    if (mask & (mask + 1))
        return UINT64_MAX;
    *value = expr->arg[0];
    return mask;
}

bool scan_is_linear(const Rewrite *r, const Expr *value, Var *var)
{
    Linear l = {r->arena, var, var, false};
    strip_mask(&value);
    homogeneous(&l, value);
    if (l.failed || var->type->kind != TYPE_FLOAT)
        return !l.failed && var->type->kind == TYPE_INT;
    if (!r->licence->reassociate && ir_mentions(value, var))
        *r->hint = "-fassociative-math";
    return r->licence->reassociate;
}

/* The mask that every update of `var` applies, or 0 if they differ. */
static uint64_t common_mask(const Slice *slice, const Var *var)
{
    uint64_t common = 0;
    FOR_EACH (stmt, slice->stmts) {
        if (ir_scalar_target(stmt) != var)
            continue;
        uint64_t mask = strip_mask(&(const Expr *){stmt->expr});
        if (mask == 0 || (common && mask != common))
            return 0;
        common = mask;
    }
    bool is_applied = scalars_find(&slice->rewrite->loop->scalars, var)->always_assigned;
    return is_applied || common == UINT64_MAX ? common : 0;
}

bool scan_applies(const Slice *slice)
{
    VarList state = slice_state(slice);
    FOR_EACH (var, state) {
        FOR_EACH (stmt, slice->stmts)
            if (ir_scalar_target(stmt) == var ? !scan_is_linear(slice->rewrite, stmt->expr, var)
                                              : ir_mentions(stmt->expr, var))
                return false;
        if (!common_mask(slice, var))
            return false;
    }
    return true;
}

/* One state variable's part in the scan. */
typedef struct Lane {
    Var *var, *gain, *offset;
    Var *gains, *saved; /* for each block; `saved` holds the offsets until they are composed */
} Lane;

typedef struct Scan {
    Rewrite *r;
    const Slice *slice;
    VEC(Lane) lanes;
} Scan;

static void update_gain(const Stmt *stmt, Stmt *block, void *data)
{
    const Scan *scan = data;
    Arena *arena = scan->r->arena;
    FOR_EACH (lane, scan->lanes) {
        if (ir_scalar_target(stmt) != lane.var)
            continue;
        const Expr *value = stmt->expr;
        strip_mask(&value);
        Expr *gain = homogeneous(&(Linear){arena, lane.var, lane.gain, false}, value);
        Stmt *update = ir_set(arena, lane.gain, gain ? gain : ir_int(arena, lane.gain->type, 0));
        if (!ir_equal(update->target, update->expr))
            ir_append(arena, block, update);
    }
}

/* Appends code that finds the gains and offsets of iterations [lower, upper). */
static void summarize(Scan *scan, Stmt *block, const Expr *lower, const Expr *upper)
{
    Arena *arena = scan->r->arena;
    Stmt *copy = slice_extract(scan->slice, update_gain, scan);
    StmtList stmts = ir_stmts_in(arena, copy);

    FOR_EACH (lane, scan->lanes) {
        ir_substitute(arena, copy, lane.var, ir_var(arena, lane.offset));
        FOR_EACH (stmt, stmts)
            if (ir_scalar_target(stmt) == lane.gain || ir_scalar_target(stmt) == lane.offset)
                results_make_wrapping(arena, stmt);
        ir_append(arena, block, ir_set(arena, lane.gain, ir_int(arena, lane.var->type, 1)));
        ir_append(arena, block, ir_set(arena, lane.offset, ir_int(arena, lane.var->type, 0)));
    }
    copy->source = NULL;
    rewrite_range(scan->r, block, copy, lower, upper);
}

static void summarize_each_block(Scan *scan, int64_t size)
{
    Rewrite *r = scan->r;
    Arena *arena = r->arena;
    Block block = rewrite_blocks(r, size, true);

    summarize(scan, block.body, block.lower, block.upper);
    FOR_EACH (lane, scan->lanes) {
        lane_at->gains = rewrite_scratch(r, "gains", lane.var->type, rewrite_block_count(r, size));
        ir_append(arena, block.body,
                  ir_assign(arena, rewrite_element(r, lane_at->gains, block.index),
                            ir_var(arena, lane.gain)));
        ir_append(arena, block.body,
                  ir_assign(arena, rewrite_element(r, lane.saved, block.index),
                            ir_var(arena, lane.offset)));
    }
}

/* gain * s + offset */
static Expr *advanced(const Scan *scan, Lane lane)
{
    Arena *arena = scan->r->arena;
    bool is_float = lane.var->type->kind == TYPE_FLOAT;
    const Type *type = is_float ? lane.var->type : &type_ulong;
    Expr *state = ir_cast(arena, type, ir_var(arena, lane.var));
    Expr *product = rewrite_combine(scan->r, OP_MUL, state, ir_var(arena, lane.gain));
    Expr *sum = ir_binary(arena, OP_ADD, product, ir_var(arena, lane.offset));

    /* A gain that overflowed must not turn a zero into a NaN. */
    if (is_float)
        return ir_select(arena, state, sum, ir_var(arena, lane.offset));
    uint64_t mask = common_mask(scan->slice, lane.var);
    return mask == UINT64_MAX ? sum
                              : ir_binary(arena, OP_AND, sum, ir_int(arena, type, (int64_t)mask));
}

static void compose(const Scan *scan, int64_t size)
{
    Rewrite *r = scan->r;
    Arena *arena = r->arena;
    Block block = rewrite_blocks(r, size, false);

    FOR_EACH (lane, scan->lanes) {
        if (lane.gains) {
            ir_append(arena, block.body,
                      ir_set(arena, lane.gain, rewrite_element(r, lane.gains, block.index)));
            ir_append(arena, block.body,
                      ir_set(arena, lane.offset, rewrite_element(r, lane.saved, block.index)));
        }
        ir_append(
            arena, block.body,
            ir_assign(arena, rewrite_element(r, lane.saved, block.index), ir_var(arena, lane.var)));
        ir_append(arena, block.body, ir_set(arena, lane.var, advanced(scan, lane)));
    }
}

/* Whether every iteration does the same to the state. */
static bool is_uniform(const Slice *slice)
{
    const Rewrite *r = slice->rewrite;
    FOR_EACH (scalar, r->loop->scalars)
        FOR_EACH (stmt, slice->stmts)
            if (scalar.role == SCALAR_INDUCTION && ir_scalar_target(stmt) != scalar.var &&
                ir_mentions(stmt->expr, scalar.var))
                return false;
    return true;
}

void scan_blocks(Rewrite *r, const Slice *slice, int64_t size, VarList saved)
{
    Scan scan = {.r = r, .slice = slice};
    VarList state = slice_state(slice);

    for (size_t i = 0; i < state.count; i++) {
        Lane lane = {.var = state.at[i], .saved = saved.at[i]};
        lane.gain = rewrite_declare(r, "gain", lane.var->type);
        lane.offset = rewrite_declare(r, "offset", lane.var->type);
        PUSH(r->arena, scan.lanes, lane);
    }
    Expr *second_block = rewrite_combine(r, OP_ADD, r->loop->first, ir_long(r->arena, size));
    if (is_uniform(slice))
        summarize(&scan, r->out, r->loop->first,
                  rewrite_combine(r, OP_MIN, second_block, r->loop->end));
    else
        summarize_each_block(&scan, size);
    compose(&scan, size);
}
