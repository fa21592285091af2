/* Turns a plan into IR. A loop may run over more positions than have instances, since each atom
 * tests whatever the loops around it do not imply. */
#include "Transform/schedule/generate.h"

#include "Dependence/poly.h"
#include "Partition/calls.h"

Site site_if(Site site, Expr *condition)
{
    if (condition) {
        Stmt *branch = ir_if(site.arena, condition, NULL, NULL);
        ir_append(site.arena, site.block, branch);
        site.block = branch->body;
    }
    return site;
}

void site_define(Site site, Var *var, Expr *value)
{
    ir_append(site.arena, site.block, ir_decl(site.arena, var, NULL));
    ir_append(site.arena, site.block, ir_set(site.arena, var, value));
}

Var *site_let(Site site, const char *name, Expr *value)
{
    Var *var = ir_temporary(site.arena, name, value->type);
    site_define(site, var, value);
    return var;
}

Site site_for(Site site, Var *counter, Expr *first, Expr *end, Expr *stride)
{
    if (end->arity > 0)
        end = ir_var(site.arena,
                     site_let(site, arena_printf(site.arena, "%s_end", counter->name), end));
    site.loop = ir_append_for(site.arena, site.block, counter, first, end, 1, NULL);
    if (stride)
        site.loop->other->list.at[0]->expr =
            ir_binary(site.arena, OP_ADD, ir_var(site.arena, counter), stride);
    site.block = site.loop->body;
    return site;
}

Var *site_allocate(Site site, const char *name, const Type *element, Expr *count, bool zeroed)
{
    Arena *arena = site.arena;
    Expr *memory =
        RUNTIME_CALL(arena, "parcc_alloc", &type_void_pointer, ir_cast(arena, &type_ulong, count),
                     ir_int(arena, &type_ulong, element->size), ir_int(arena, &type_int, zeroed));
    return site_let(site, name, ir_cast(arena, type_pointer(arena, element), memory));
}

void site_release(Site site, Var *memory)
{
    ir_append(site.arena, site.block,
              RUNTIME_STMT(site.arena, "parcc_release", ir_var(site.arena, memory)));
}

static Expr *tidy_subscript(Expr *expr, void *arena)
{
    if (expr->kind == EXPR_INDEX)
        expr->arg[1] = poly_expr(arena, poly_from(&(PolyRules){.arena = arena}, expr->arg[1], 64));
    return expr;
}

Stmt *generate_shifted(Arena *arena, const Stmt *stmt, Var *counter, int offset)
{
    Stmt *copy = ir_clone_fresh(arena, stmt);
    ir_substitute(arena, copy, counter,
                  ir_binary(arena, OP_ADD, ir_var(arena, counter), ir_long(arena, offset)));
    ir_rewrite(copy, tidy_subscript, arena);
    return copy;
}

Site site_knowing(Site site, __isl_take isl_set *fact)
{
    site.context =
        model_own_set(site.generator->model,
                      isl_set_coalesce(isl_set_intersect(isl_set_copy(site.context), fact)));
    return site;
}

static Site where_present(Site site, const Piece *piece)
{
    isl_set *present = isl_set_params(isl_set_copy(piece->instances));
    site = site_if(
        site, formula_condition(site.generator->model->table, isl_set_copy(present), site.context));
    return site_knowing(site, present);
}

static void generate_atom(const Plan *plan, Site site)
{
    const Piece *piece = plan->part->pieces.at;
    site = where_present(site, piece);
    ir_append(site.arena, site.block, storage_stmt(site, piece, piece->atom->body, NULL));
}

static void generate_sequence(const Plan *plan, Site site)
{
    if (plan->value)
        site_define(site, plan->counter->var, plan->value);
    FOR_EACH (child, plan->children)
        generate_plan(child, site);
}

static bool has_loops(const Plan *plan)
{
    FOR_EACH (child, plan->children)
        if (child->kind == PLAN_LOOP || has_loops(child))
            return true;
    return false;
}

static void generate_loop(const Plan *plan, Site site)
{
    const Plan *child = plan->children.at[0];
    /* Tight bounds keep tests out of the loops that matter most. */
    Interval positions =
        interval_around(site.generator->model, axis_positions(plan->axis, plan->part), site.context,
                        !has_loops(plan) || plan->vectors > 0);

    site = site_if(site, positions.guard);
    Site body = site_for(site, plan->counter->var, positions.first, positions.end, NULL);
    Stmt *loop = body.loop;
    body.outer = plan->counter;
    loop->source = plan->axis->loop ? plan->axis->loop->stmt->source : NULL;
    loop->independent = plan->parallel;
    loop->vectors = plan->vectors;
    isl_set *reached =
        isl_set_intersect(isl_set_copy(positions.points), line_span(plan->counter, NULL));
    generate_plan(child, site_knowing(body, isl_set_params(reached)));
    if (plan->parallel)
        generate_jam(plan, site, loop);
    else if (plan->axis->loop && !has_loops(plan))
        generate_carry(plan, site, loop);
}

void generate_plan(const Plan *plan, Site site)
{
    if (model_failed(site.generator->model))
        return;
    Site inner = storage_open(plan, site);
    switch (plan->kind) {
    case PLAN_ATOM:
        generate_atom(plan, inner);
        break;
    case PLAN_SEQUENCE:
    case PLAN_ACROSS:
        generate_sequence(plan, inner);
        break;
    case PLAN_LOOP:
        generate_loop(plan, inner);
        break;
    case PLAN_STEP:
        generate_step(plan, inner);
        break;
    case PLAN_DIAMONDS:
        generate_diamonds(plan, inner);
        break;
    case PLAN_BLOCKED:
        generate_blocked(plan, where_present(inner, plan->part->pieces.at));
        break;
    }
    storage_close(inner, site);
}

Stmt *plan_generate(const Plan *plan)
{
    Model *model = plan->part->model;
    Generator generator = {model, plan, .prologue = ir_block(model->arena)};
    Site site = {&generator, model->arena, ir_block(model->arena),
                 .context = model_anywhere(model)};

    generate_plan(plan, site);
    ir_append(model->arena, generator.prologue, site.block);
    return generator.failed || model_failed(model) ? NULL : generator.prologue;
}
