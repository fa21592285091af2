/* A search that remembers only where its best element is becomes one that remembers the value too,
 * which makes it a reduction:
 *
 *     if (x[k] < x[m]) m = k;      becomes      if (x[k] < best) { best = x[k]; m = k; }
 *
 * best = x[m] holds before the loop and after each update, if the loop does not change x. */
#include "Transform/rename/rewrite.h"

/* m = c ? k : m  and  m = c ? m : k  as ifs. */
static Stmt *as_branch(Arena *arena, Stmt *stmt)
{
    const Expr *choice = stmt->expr;
    if (!ir_scalar_target(stmt) || choice->kind != EXPR_SELECT)
        return stmt;
    Stmt *yes = ir_assign(arena, ir_clone_expr(arena, stmt->target), choice->arg[1]);
    Stmt *no = ir_assign(arena, stmt->target, choice->arg[2]);
    if (ir_equal(no->target, no->expr))
        return ir_if(arena, choice->arg[0], yes, NULL);
    return ir_equal(yes->target, yes->expr)
               ? ir_if(arena, ir_unary(arena, OP_NOT, choice->arg[0]), no, NULL)
               : stmt;
}

static bool is_written(const Rewrite *r, const Array *array)
{
    FOR_EACH (access, array->accesses)
        if (access->is_write && loop_contains(r->loop, access->statement->loop))
            return true;
    return false;
}

/* Whether only `index` can change the value of `key` while the loop runs. */
static bool is_function_of(const Rewrite *r, Expr *key, const Var *index)
{
    VarList assigned = ir_assigned_vars(r->arena, r->loop->stmt);
    ExprList parts = ir_subexprs(r->arena, key);
    size_t assignments = 0;

    FOR_EACH (part, parts)
        if ((part->kind == EXPR_VAR && part->var != index && vars_contain(&assigned, part->var)) ||
            (part->read ? is_written(r, part->read->array)
                        : ir_is_memory(part) && type_is_scalar(part->type)))
            return false;
    StmtList stmts = ir_stmts_in(r->arena, r->loop->stmt);
    FOR_EACH (stmt, stmts)
        assignments += ir_scalar_target(stmt) == index;
    return assignments == 1 &&
           (r->licence->reorder_errno || !ir_may_set_errno(r->arena, ir_eval(r->arena, key)));
}

/* What `update` stores; or the counter, if it stores that converted. */
static const Expr *new_index(const Rewrite *r, const Stmt *update)
{
    const Expr *value = update->expr;
    bool converts = value->kind == EXPR_CAST && value->type->kind == TYPE_INT &&
                    value->type->size >= type_int.size && value->arg[0]->kind == EXPR_VAR &&
                    value->arg[0]->var == r->counter && !r->loop->parent;
    return converts ? value->arg[0] : value;
}

/* Has the guard check that converting the counter changes nothing. */
static void assume_counter_fits(const Rewrite *r)
{
    PUSH(r->arena, r->table->conditions,
         rewrite_combine(r, OP_GE, r->loop->first, ir_long(r->arena, 0)));
    PUSH(r->arena, r->table->conditions,
         rewrite_combine(r, OP_LT, r->loop->end, ir_long(r->arena, INT32_MAX)));
}

/* The operand of `comparison` that `update` turns into the other, or NULL. */
static Expr **find_incumbent(const Rewrite *r, Expr *comparison, const Stmt *update)
{
    const Var *index = ir_scalar_target(update);
    const Scalar *scalar = scalars_find(&r->loop->scalars, index);
    if (!scalar || scalar->role != SCALAR_CARRIED || !ir_is_comparison(comparison->op))
        return NULL;
    for (size_t side = 0; side < 2; side++) {
        Expr *key = comparison->arg[side], *challenger = comparison->arg[!side];
        Stmt *updated = ir_eval(r->arena, ir_clone_expr(r->arena, key));
        ir_substitute(r->arena, updated, index, new_index(r, update));
        if (ir_equal(updated->expr, challenger) && !ir_mentions(challenger, index) &&
            is_function_of(r, key, index))
            return &comparison->arg[side];
    }
    return NULL;
}

static bool remember_value(Rewrite *r, Stmt *branch)
{
    Arena *arena = r->arena;
    if (branch->kind != STMT_IF || branch->other || branch->body->list.count != 1)
        return false;
    Expr *comparison = branch->expr->op == OP_NOT ? branch->expr->arg[0] : branch->expr;
    Stmt *update = branch->body->list.at[0];
    Expr **incumbent = find_incumbent(r, comparison, update);
    if (!incumbent)
        return false;

    if (new_index(r, update) != update->expr)
        assume_counter_fits(r);
    Expr *challenger = comparison->arg[incumbent == comparison->arg];
    Var *best = rewrite_declare(r, "best", (*incumbent)->type);
    Stmt *preload = ir_set(arena, best, *incumbent), *loop = r->loop->stmt;
    ir_append(arena, r->out, ir_set(arena, best, ir_int(arena, best->type, 0)));
    ir_append(arena, r->out,
              loop->tests_last ? preload
                               : ir_if(arena, ir_clone_expr(arena, loop->expr), preload, NULL));
    *incumbent = ir_var(arena, best);
    branch->body->list.at[0] = ir_set(arena, best, ir_clone_expr(arena, challenger));
    ir_append(arena, branch->body, update);
    return true;
}

const char *rewrite_extremum(Rewrite *r)
{
    Stmt *copy = rewrite_copy(r);
    bool found = false;

    /* The first iteration must be sure to make the comparison. */
    FOR_EACH (stmt, copy->body->list) {
        Stmt *branch = as_branch(r->arena, stmt);
        if (remember_value(r, branch)) {
            *stmt_at = branch;
            found = true;
        }
        if (ir_jumps_out(r->arena, stmt))
            break;
    }
    if (found)
        ir_append(r->arena, r->out, ir_clone_fresh(r->arena, copy));
    return found ? "search by value" : NULL;
}
