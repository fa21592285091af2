/* A region was made on the premise that it starts with all data at home. It can do without that if
 * rank 0 claims all that it touches, and if the guard only peeks. */
#include "CodeGen/callable.h"

#include "IR/query.h"
#include "Partition/calls.h"

static bool is_claim(const Stmt *stmt)
{
    return stmt->kind == STMT_SPLIT && !stmt->step->kernel;
}

static bool touches_memory(Arena *arena, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(arena, stmt);
    FOR_EACH (inner, stmts)
        if ((inner->target && ir_is_memory(inner->target)) ||
            (inner->expr && inner->expr->kind != EXPR_INIT && ir_loads(inner->expr)))
            return true;
    return ir_has_call(arena, stmt, BUILTIN_MEMCPY) || ir_has_call(arena, stmt, BUILTIN_MEMSET) ||
           ir_has_call(arena, stmt, BUILTIN_NONE);
}

/* Whether a claim stands before each statement that touches memory. Within its own region, rank 0
 * may well know that what it touches is at home. */
static bool claims_all(Arena *arena, Stmt *stmt, bool is_claimed)
{
    if (!stmt || !touches_memory(arena, stmt))
        return true;
    StmtList stmts = ir_stmts_in(arena, stmt);
    bool has_steps = false;
    FOR_EACH (inner, stmts)
        has_steps |= inner->kind == STMT_SPLIT;
    if (!has_steps)
        return is_claimed;
    FOR_EACH (child, stmt->list)
        if (!claims_all(arena, child, child_at > stmt->list.at && is_claim(child_at[-1])))
            return false;
    return (is_claimed || !ir_loads(stmt->expr)) && claims_all(arena, stmt->body, false) &&
           claims_all(arena, stmt->other, false);
}

/* A checkpoint would miss what is away. */
static bool is_resident(Arena *arena, const Region *region)
{
    return !region->speculative && !region->measure && !touches_memory(arena, region->setup) &&
           claims_all(arena, region->body, false);
}

/* Analysis works on copies of some variables. NULL if the loop's text does not name this one. */
static Var *as_written(Arena *arena, const SourceLoop *source, const Var *var)
{
    VarList free = ir_free_vars(arena, (Stmt *)source->written);
    FOR_EACH (written, free)
        if (written->spelling && g_str_equal(written->spelling, var->spelling))
            return written;
    return NULL;
}

static bool describe_arguments(const Site *site, const Region *region, Outlined *outlined)
{
    FOR_EACH (var, region->table->free) {
        Argument argument = site_argument(site->context, var);
        bool is_global = var->storage == STORAGE_GLOBAL;
        if (!argument.var || (is_global && !type_is_scalar(var->type)))
            continue;
        argument.var = is_global ? var : as_written(region->table->arena, region->source, var);
        if (!argument.var)
            return false;
        PUSH(site->globals->arena, outlined->arguments, argument);
    }
    return true;
}

Outlined *callable_describe(const Site *site, const Region *region)
{
    Arena *arena = site->globals->arena;
    const char *name = arena_printf(arena, "%s", site->name);
    /* The gate of a region that must run is part of the result, so it cannot be skipped. */
    bool skips_gate = site_gate_loads(site), may_skip = !region->required;
    Outlined *outlined = NEW(
        arena, Outlined,
        .conclusion = RUNTIME_CALL(arena, "parcc_original_ran", &type_int,
                                   calls_address_of(arena, arena_printf(arena, "%s_region", name))),
        .is_resident = is_resident(region->table->arena, region) && (may_skip || !skips_gate));

    if (skips_gate)
        outlined->last_argument = calls_verbatim(arena, may_skip ? "parcc_away" : "0", &type_int);
    if (!region->table->nest->departure && describe_arguments(site, region, outlined))
        outlined->entry = ir_builtin(arena, name, BUILTIN_NONE, &type_int);
    return region->across_nodes && !(outlined->entry && outlined->is_resident) ? NULL : outlined;
}
