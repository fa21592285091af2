/* Moves a linear recurrence from memory into a scalar, where a scan can take it up:
 *
 *     x[i] = x[i-1] * a[i] + b[i];      becomes      s = s * a[i] + b[i]; x[i] = s;
 *
 * with s loaded before the loop. */
#include "Transform/rename/rewrite.h"

#include "Dependence/dependence.h"

typedef struct Carry {
    const Rewrite *r;
    const Access *read;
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
    return expr->read == carry->read ? ir_var(carry->r->arena, carry->var) : expr;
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
    Carry carry = {r, read, rewrite_preload(r, name, first)};
    Stmt *copy = rewrite_copy(r);
    StmtList stmts = copy->body->list;
    bool is_linear = false;

    ir_rewrite(copy, use_scalar, &carry);
    copy->body->list = (StmtList){0};
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_ASSIGN && stmt->target->write == write) {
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
