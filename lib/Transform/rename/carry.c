/* Moves what a loop carries in memory into a scalar, where a reduction or a scan can take it up.
 *
 *   promote   w[i] += b[k] * w[k];                s += b[k] * w[k];
 *   carry     x[k] = x[k-1] * a[k] + b[k];        s = s * a[k] + b[k]; x[k] = s;
 *   forward   y[k] = s * a + x[k]; s = y[k];      y[k] = s * a + x[k]; s = s * a + x[k];
 */
#include "Transform/rename/rewrite.h"

#include "Dependence/dependence.h"

typedef struct Carry {
    const Rewrite *r;
    const Expr *place;
    Var *var;
} Carry;

static bool always_happens(const Rewrite *r, const Access *access)
{
    return access->exact && access->statement->loop == r->loop &&
           isl_set_is_subset(r->loop->domain, access->domain) == isl_bool_true;
}

/* Whether each iteration but the first reads what the one before it wrote. */
static bool reads_previous(const Rewrite *r, const Access *write, const Access *read)
{
    if (!always_happens(r, read) || !type_equal(read->expr->type, write->expr->type) ||
        read->expr->type->size != read->array->size)
        return false;
    isl_set *iterations = isl_set_reset_tuple_id(table_domain(r->table, write->statement));
    isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(iterations), iterations);
    isl_map *next = isl_map_deltas_map(pairs);
    next = isl_set_unwrap(isl_map_domain(isl_map_fix_si(next, isl_dim_out, 0, 1)));
    isl_map *flow = dependence_between(r->loop, write, read);
    bool is_next = isl_map_is_equal(flow, next) == isl_bool_true;
    isl_map_free(flow);
    isl_map_free(next);
    return is_next;
}

/* The only write to `array`, if it is a whole statement of the loop's body. */
static const Access *sole_write(const Rewrite *r, const Array *array)
{
    AccessList accesses = dependence_accesses(r->arena, r->loop, array);
    const Access *found = NULL;
    FOR_EACH (access, accesses) {
        if (access->is_write && found)
            return NULL;
        found = access->is_write ? access : found;
    }
    return found && !found->partial && found->expr->write == found && always_happens(r, found)
               ? found
               : NULL;
}

static Expr *use_scalar(Expr *expr, void *data)
{
    const Carry *carry = data;
    return ir_equal(expr, carry->place) ? ir_var(carry->r->arena, carry->var) : expr;
}

/* What the first iteration reads; NULL unless the subscripts follow from the iteration's number. */
static Expr *first_read(const Rewrite *r, const Access *read)
{
    Stmt *holder = ir_eval(r->arena, table_closed_form(r->table, read->expr));
    ir_substitute(r->arena, holder, r->loop->counter->var, r->loop->first);
    return ir_mentions_any(holder->expr, &r->table->assigned) ? NULL : holder->expr;
}

/* Returns whether the recurrence is linear. */
static bool carry_in_scalar(Rewrite *r, const Access *write, const Access *read, Expr *first)
{
    Arena *arena = r->arena;
    const char *name = arena_printf(arena, "%s_previous", read->array->name);
    Carry carry = {r, read->expr, rewrite_preload(r, name, first)};
    Stmt *copy = rewrite_copy(r);
    StmtList stmts = copy->body->list;
    bool is_linear = false;

    copy->body->list = (StmtList){0};
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_ASSIGN && stmt->target->write == write) {
            stmt->expr = ir_rewrite_expr(stmt->expr, use_scalar, &carry);
            is_linear = scan_is_linear(r, stmt->expr, carry.var);
            ir_append(arena, copy->body, ir_set(arena, carry.var, stmt->expr));
            stmt->expr = ir_var(arena, carry.var);
        }
        ir_append(arena, copy->body, stmt);
    }
    rewrite_range(r, r->out, copy, r->loop->first, r->loop->end);
    return is_linear;
}

/* The read of the previous element, if it is the only one that depends on `write`. */
static const Access *recurrence_of(const Rewrite *r, const Access *write)
{
    AccessList accesses = dependence_accesses(r->arena, r->loop, write->array);
    const Access *found = NULL;
    FOR_EACH (access, accesses) {
        if (!dependence_is_carried(r->loop, write, access))
            continue;
        if (found || access->statement != write->statement || access->expr->read != access ||
            !reads_previous(r, write, access))
            return NULL;
        found = access;
    }
    return found;
}

const char *rewrite_carry(Rewrite *r)
{
    FOR_EACH (array, r->table->arrays) {
        const Access *write = sole_write(r, array);
        const Access *read =
            write && type_is_scalar(write->expr->type) ? recurrence_of(r, write) : NULL;
        Expr *first = read ? first_read(r, read) : NULL;
        if (first)
            return carry_in_scalar(r, write, read, first)
                       ? arena_printf(r->arena, "scalar replacement of %s", array->name)
                       : NULL;
    }
    return NULL;
}

/* Whether every iteration makes `write` to one and the same element, which the loop reaches by no
 * other name. */
static bool is_fixed_cell(const Rewrite *r, const Access *write, AccessList accesses)
{
    VarList assigned = ir_assigned_vars(r->arena, r->loop->stmt);
    if (write->expr->write != write || write->partial || !type_is_scalar(write->expr->type) ||
        !always_happens(r, write) || ir_mentions_any(write->expr, &assigned))
        return false;
    FOR_EACH (other, accesses)
        if (!ir_equal(other->expr, write->expr) && dependence_is_within(r->loop, write, other))
            return false;
    return true;
}

static void promote(Rewrite *r, const Access *write)
{
    Arena *arena = r->arena;
    const char *name = arena_printf(arena, "%s_element", write->array->name);
    Carry carry = {r, write->expr, rewrite_preload(r, name, ir_clone_expr(arena, write->expr))};
    Stmt *copy = rewrite_copy(r);

    ir_rewrite(copy, use_scalar, &carry);
    rewrite_range(r, r->out, copy, r->loop->first, r->loop->end);
    ir_append(arena, r->out,
              ir_if(arena, rewrite_combine(r, OP_LT, r->loop->first, r->loop->end),
                    ir_assign(arena, ir_clone_expr(arena, write->expr), ir_var(arena, carry.var)),
                    NULL));
}

static bool takes_address(const Rewrite *r, const Expr *place)
{
    ExprList exprs = ir_exprs_in(r->arena, r->loop->stmt);
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_ADDRESS && ir_equal(expr->arg[0], place))
            return true;
    return false;
}

const char *rewrite_promote(Rewrite *r)
{
    FOR_EACH (array, r->table->arrays) {
        AccessList accesses = dependence_accesses(r->arena, r->loop, array);
        FOR_EACH (write, accesses)
            if (!split_copy_of(r->split, array) && is_fixed_cell(r, write, accesses) &&
                !takes_address(r, write->expr)) {
                promote(r, write);
                return arena_printf(r->arena, "scalar replacement of %s", array->name);
            }
    }
    return NULL;
}

typedef struct Forwarding {
    Arena *arena;
    const Stmt *definition;
} Forwarding;

static Expr *use_definition(Expr *expr, void *data)
{
    const Forwarding *f = data;
    return ir_equal(expr, f->definition->target) ? ir_clone_expr(f->arena, f->definition->expr)
                                                 : expr;
}

/* Whether both sides of `assign` mean after it what they did before. */
static bool is_stable(const Rewrite *r, const Stmt *assign)
{
    const Access *write = assign->target->write;
    if (!write)
        return ir_scalar_target(assign) && !ir_mentions(assign->expr, assign->target->var);
    FOR_EACH (access, write->statement->accesses)
        if (access != write && access->array == write->array)
            return false;
    return !write->partial && !takes_address(r, assign->target);
}

/* Puts what `definition` stores into `update`, which follows it, if that makes `update` linear. */
static bool forward(const Rewrite *r, const Stmt *definition, Stmt *update)
{
    Var *var = ir_scalar_target(update);
    const Scalar *scalar = scalars_find(&r->loop->scalars, var);
    if (!scalar || scalar->role != SCALAR_CARRIED || definition->kind != STMT_ASSIGN ||
        !ir_mentions(definition->expr, var) || !is_stable(r, definition))
        return false;
    Expr *value = ir_rewrite_expr(ir_clone_expr(r->arena, update->expr), use_definition,
                                  &(Forwarding){r->arena, definition});
    if (ir_equal(value, update->expr) || !scan_is_linear(r, value, var))
        return false;
    update->expr = value;
    return true;
}

const char *rewrite_forward(Rewrite *r)
{
    Stmt *copy = rewrite_copy(r);
    StmtList stmts = copy->body->list;
    for (size_t i = 1; i < stmts.count; i++)
        if (forward(r, stmts.at[i - 1], stmts.at[i])) {
            rewrite_range(r, r->out, copy, r->loop->first, r->loop->end);
            return "forward substitution";
        }
    return NULL;
}
