/* Spreads a floating sum that may be regrouped over a fixed number of partial sums. The grouping is
 * in the scalar code, so it is the same for every instruction set:
 *
 *     for (; i < n; i++) s += e;
 * =>  for (; n - i >= 32;) for (k = 0; k < 32; k++, i++) parts[k] += e;
 *     for (; i < n; i++) s += e;
 */
#include "Dependence/scalars.h"
#include "Transform/vectorize/scalar.h"

enum { PARTS = 32 };

typedef struct Regrouping {
    Arena *arena;
    VarList sums, parts;
    bool changed;
} Regrouping;

static Expr *part(const Regrouping *r, size_t sum, Var *number)
{
    return ir_index(r->arena, ir_var(r->arena, r->parts.at[sum]), ir_var(r->arena, number));
}

static Stmt *append_parts_loop(const Regrouping *r, Stmt *block, Var *number, Stmt *body)
{
    return ir_append_for(r->arena, block, number, ir_long(r->arena, 0), ir_long(r->arena, PARTS), 1,
                         body);
}

static Stmt *one_round(const Regrouping *r, const Stmt *loop)
{
    Arena *arena = r->arena;
    Var *number = ir_temporary(arena, "part", &type_long);
    Stmt *block = ir_block(arena), *copy = ir_clone_fresh(arena, loop);

    for (size_t i = 0; i < r->sums.count; i++)
        ir_substitute(arena, copy, r->sums.at[i], part(r, i, number));
    Stmt *round = append_parts_loop(r, block, number, copy->body);
    ir_append(arena, round->other, copy->other);
    round->independent = true;
    round->source = loop->source;
    return block;
}

static bool spread(Stmt *loop, void *data)
{
    Regrouping *r = data;
    Arena *arena = r->arena;
    VarList assigned = ir_assigned_vars(arena, loop);
    bool adds = false;

    FOR_EACH (sum, r->sums)
        adds |= vars_contain(&assigned, sum);
    if (!adds || !loop->independent || trips_has_inner_loop(arena, loop))
        return adds;
    Expr *trips = trips_exact(arena, loop);
    if (!trips || loop->tests_last || ir_early_exit(arena, loop))
        return false;

    Stmt *block = ir_block(arena), *rest = arena_copy(arena, loop, sizeof *loop);
    Var *rounds = ir_temporary(arena, "rounds", &type_long);
    ir_append(arena, block,
              ir_decl(arena, rounds, ir_binary(arena, OP_DIV, trips, ir_long(arena, PARTS))));
    ir_append_for(arena, block, ir_temporary(arena, "round", &type_long), ir_long(arena, 0),
                  ir_var(arena, rounds), 1, one_round(r, loop));
    rest->frequency = PARTS / 2.0;
    ir_append(arena, block, rest);
    *loop = *block;
    r->changed = true;
    return false;
}

static void append_regrouped(Arena *arena, Stmt *block, Stmt *loop)
{
    Regrouping r = {.arena = arena};
    ScalarList scalars = scalars_classify(arena, loop);
    Stmt *clear = ir_block(arena), *combine = ir_block(arena), *declarations = ir_block(arena);
    Var *first = ir_temporary(arena, "part", &type_long),
        *last = ir_temporary(arena, "part", &type_long);

    FOR_EACH (scalar, scalars) {
        Var *sum = scalar.var;
        if (scalar.role != SCALAR_REDUCTION || scalar.op != OP_ADD || sum->type->kind != TYPE_FLOAT)
            continue;
        size_t index = r.sums.count;
        PUSH(arena, r.sums, sum);
        PUSH(arena, r.parts,
             ir_temporary(arena, arena_printf(arena, "%s_parts", sum->name),
                          type_array(arena, sum->type, PARTS)));
        ir_append(arena, declarations, ir_decl(arena, r.parts.at[index], NULL));
        ir_append(arena, clear, ir_assign(arena, part(&r, index, first), ir_long(arena, 0)));
        ir_append(arena, combine,
                  ir_set(arena, sum,
                         ir_binary(arena, OP_ADD, ir_var(arena, sum), part(&r, index, last))));
    }
    ir_walk(loop, spread, &r);
    if (r.changed) {
        ir_append(arena, block, declarations);
        append_parts_loop(&r, block, first, clear);
    }
    ir_append(arena, block, loop);
    if (r.changed)
        append_parts_loop(&r, block, last, combine);
}

void regroup_sums(Arena *arena, Stmt *body)
{
    StmtList stmts = scope_take(body);
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_LOOP)
            append_regrouped(arena, body, stmt);
        else
            ir_append(arena, body, stmt);
    }
}
