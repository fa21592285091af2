/* The schedule check accepts the planner's plans, and rejects each way of spoiling one. */
#include "Frontend/frontend.h"
#include "Transform/schedule/plan.h"

#include <stdio.h>
#include <string.h>

static const char stencil[] = "double a[999], b[999];\n"
                              "void f(int n) {\n"
                              "    for (int t = 0; t < 500; t++) {\n"
                              "        for (int i = 1; i < n; i++) b[i] = a[i - 1] + a[i + 1];\n"
                              "        for (int i = 1; i < n; i++) a[i] = b[i];\n"
                              "    }\n"
                              "}\n";

static const char solver[] =
    "double l[999][999], x[999][999];\n"
    "void f(int n) {\n"
    "    for (int i = 0; i < n; i++)\n"
    "        for (int j = 0; j < n; j++)\n"
    "            for (int k = 0; k < i; k++) x[i][j] -= l[i][k] * x[k][j];\n"
    "}\n";

/* Returns whether it changed the node. */
typedef bool Spoiler(Plan *plan);

static bool reverse_sequence(Plan *plan)
{
    if (plan->kind != PLAN_SEQUENCE || plan->children.count != 2 || plan->value)
        return false;
    Plan *first = plan->children.at[0];
    plan->children.at[0] = plan->children.at[1];
    plan->children.at[1] = first;
    return true;
}

static bool drop_child(Plan *plan)
{
    if (plan->kind != PLAN_SEQUENCE || plan->children.count != 2)
        return false;
    plan->children.count--;
    return true;
}

static bool repeat_child(Plan *plan)
{
    if (plan->kind == PLAN_SEQUENCE)
        plan_add(plan, plan->children.at[0]);
    return plan->kind == PLAN_SEQUENCE;
}

static bool is_source_recurrence(const Plan *plan)
{
    return plan->kind == PLAN_LOOP && plan->axis->loop && !plan->parallel;
}

static bool claim_parallel(Plan *plan)
{
    return is_source_recurrence(plan) && (plan->parallel = true);
}

static bool vectorize(Plan *plan)
{
    return is_source_recurrence(plan) && (plan->vectors = 1);
}

static bool share_out_rows(Plan *plan)
{
    if (plan->kind != PLAN_STEP)
        return false;
    Model *model = plan->part->model;
    plan->axis = axis_of_loop(model, model->table->loops.at[0]);
    const Part *chunk = part_at(plan->part, plan->axis, line_span(plan->first, plan->end));
    plan->children.at[0] = plan_loops(chunk, (Scope){.unblocked = 1});
    return true;
}

/* A whole tile, in place of its core, reads what it writes. */
static bool block_whole_tile(Plan *plan)
{
    if (plan->kind != PLAN_SEQUENCE || plan->children.count != 3)
        return false;
    const Contraction *contraction = plan->children.at[1]->contraction;
    *plan = *plan_new(PLAN_BLOCKED, plan->part, plan_loops(plan->part, (Scope){.unblocked = 1}));
    plan->contraction = contraction;
    return true;
}

/* Time steps, in place of sweeps, make the cone too narrow. */
static bool narrow_cone(Plan *plan)
{
    if (plan->kind != PLAN_DIAMONDS)
        return false;
    Model *model = plan->part->model;
    const Diamond *diamond = plan->diamond;
    const Part *tile = plan->part;
    ((Cone *)diamond->cone)->levels = axis_of_loop(model, model->table->loops.at[0]);
    for (int side = -1; side <= 1; side += 2)
        tile = part_at(tile, cone_edge(diamond->cone, side, diamond->center),
                       line_span(diamond->bottom, diamond->top));
    plan->children.at[0] = plan_loops(tile, (Scope){0});
    return true;
}

static bool spoil_first(Plan *plan, Spoiler *spoil)
{
    if (spoil(plan))
        return true;
    FOR_EACH (child, plan->children)
        if (spoil_first(child, spoil))
            return true;
    return false;
}

static bool find_loop(Stmt *stmt, void *loop)
{
    if (stmt->kind == STMT_LOOP)
        *(Stmt **)loop = stmt;
    return stmt->kind != STMT_LOOP;
}

static bool is_caught(const char *text, Spoiler *spoil)
{
    Arena *arena = arena_new();
    isl_ctx *isl = isl_ctx_alloc();
    Unit *unit = frontend_parse(arena, "nest.c", text, strlen(text), &(StringList){0});
    Stmt *loop = NULL;
    Refusal refusal = {0};

    frontend_link(arena, &(UnitList){&unit, 1, 1});
    ir_walk(unit->functions.at[0]->body, find_loop, (void *)&loop);
    Table *table = table_build(arena, isl, normal_form(arena, unit, loop, &refusal), &refusal);
    Model model = {table, arena, .licence = &(Licence){.speculate_fenv = true}};
    bool caught = model_extract(&model);
    if (caught) {
        model_find_dependences(&model);
        Plan *plan = plan_steps(part_whole(&model));
        caught = plan_check(plan) && spoil_first(plan, spoil) && !plan_check(plan);
    }
    model_free(&model);
    table_free(table);
    isl_ctx_free(isl);
    arena_free(arena);
    return caught;
}

int main(void)
{
    static const struct {
        const char *name, *nest;
        Spoiler *spoil;
    } cases[] = {
        {"reversed sequence", stencil, reverse_sequence},
        {"dropped instances", stencil, drop_child},
        {"repeated instances", stencil, repeat_child},
        {"false parallel mark", stencil, claim_parallel},
        {"false vector mark", stencil, vectorize},
        {"dependent diamonds", stencil, narrow_cone},
        {"dependent chunks", solver, share_out_rows},
        {"operands copied too early", solver, block_whole_tile},
    };
    int missed = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (!is_caught(cases[i].nest, cases[i].spoil)) {
            printf("not caught: %s\n", cases[i].name);
            missed++;
        }
    return missed;
}
