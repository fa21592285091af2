/* A loop of a few iterations takes a few nanoseconds, so its site can afford little more than one
 * comparison. That includes loops up to `v->length` or `start[i + 1]`: the site may read what the
 * loop is about to, and anything else in the same records. */
#include "CodeGen/gate.h"

#include "IR/query.h"
#include "Partition/calls.h"

/* A licensed region must run, or not, by a rule that no measurement can change. */
enum { REQUIRED_GRAIN = 256 };

typedef struct Builder {
    Outline *outline;
    ExprList records; /* that the loop is sure to read from */
    VarList defined;
    Stmt *block;
} Builder;

/* Lets an empty range count as negative work, where that leaves the test as it was or weaker. */
static Expr *unclamped(Arena *arena, Expr *work)
{
    if (work->op == OP_MUL)
        return ir_binary(arena, OP_MUL, unclamped(arena, work->arg[0]),
                         unclamped(arena, work->arg[1]));
    for (int i = 0; i < 2 && work->op == OP_MAX; i++)
        if (ir_is_int(work->arg[i], 0))
            return ir_cast(arena, work->type, unclamped(arena, work->arg[!i]));
    return work;
}

Expr *gate_test(Outline *outline)
{
    Arena *arena = outline->arena;
    const Region *region = outline->region;
    if (region->required)
        return ir_binary(arena, OP_LT, outline_value(outline, region->work),
                         ir_long(arena, REQUIRED_GRAIN));
    return RUNTIME_CALL(arena, "parcc_is_small", &type_int,
                        outline_value(outline, unclamped(arena, region->grain)));
}

static Expr *definition_of(const Builder *builder, const Expr *expr)
{
    const Symbol *symbol =
        expr->kind == EXPR_VAR ? table_symbol(builder->outline->table, expr->var) : NULL;
    return symbol && symbol->kind == SYMBOL_INVARIANT ? symbol->definition : NULL;
}

/* The largest object in which `place` lies at a fixed offset. */
static Expr *outermost_record(Expr *place)
{
    bool is_fixed =
        place->kind == EXPR_MEMBER ||
        (place->kind == EXPR_INDEX && place->arg[0]->type->kind == TYPE_ARRAY &&
         place->arg[1]->kind == EXPR_INT && place->arg[1]->integer >= 0 &&
         place->arg[1]->integer < place->arg[0]->type->size / MAX(place->type->size, 1));
    return is_fixed ? outermost_record(place->arg[0]) : place;
}

static void note_sure_loads(Builder *builder, Expr *expr)
{
    Expr *definition = definition_of(builder, expr);
    if (definition && ir_is_memory(definition))
        PUSH(builder->outline->arena, builder->records, outermost_record(definition));
    if (definition)
        note_sure_loads(builder, definition);
    for (size_t i = 0; i < (ir_branches(expr) ? 1 : expr->arity); i++)
        note_sure_loads(builder, expr->arg[i]);
}

/* Whether all of a source-form expression is evaluated, or of what a getter in it returns. */
static bool is_straight(const Expr *expr, bool may_call)
{
    if (ir_branches(expr) || expr->kind == EXPR_BLOCK || expr->kind == EXPR_OPAQUE)
        return false;
    for (size_t i = 0; i < expr->arity; i++)
        if (expr->arg[i] && !is_straight(expr->arg[i], may_call))
            return false;
    if (expr->kind != EXPR_CALL)
        return true;
    const Stmt *body = may_call && expr->function ? expr->function->body : NULL;
    const Stmt *only = body && body->list.count == 1 ? body->list.at[0] : NULL;
    return only && only->kind == STMT_RETURN && only->expr && is_straight(only->expr, false);
}

static bool has_straight_header(Arena *arena, const Stmt *loop)
{
    StmtList inits = ir_stmts_in(arena, loop->init);
    FOR_EACH (init, inits)
        if (init->expr && !is_straight(init->expr, true))
            return false;
    return loop->expr && !loop->tests_last && is_straight(loop->expr, true);
}

/* The trip count of the source loop, if the program is sure to compute all of it. */
static Expr *sure_trips(Outline *outline)
{
    Arena *arena = outline->arena;
    const SourceLoop *source = outline->region->source;
    const Loop *loop = table_loop(outline->table, outline->table->nest->loop);
    bool is_sure = loop && loop->end && has_straight_header(arena, source->written);
    return is_sure ? ir_binary(arena, OP_SUB, loop->end, loop->first) : NULL;
}

static bool cannot_fault(const Builder *builder, Expr *place)
{
    Expr *record = outermost_record(place);
    FOR_EACH (sure, builder->records)
        if (ir_equal(sure, record))
            return true;
    return record->kind == EXPR_VAR;
}

static bool provide(Builder *builder, Expr *expr);

static bool define(Builder *builder, Var *var, Expr *definition)
{
    Outline *outline = builder->outline;
    Arena *arena = outline->arena;
    bool loads = ir_is_memory(definition);

    if (vars_contain(&builder->defined, var))
        return true;
    if ((loads && !cannot_fault(builder, definition)) || !provide(builder, definition))
        return false;
    PUSH(arena, builder->defined, var);
    ir_append(arena, builder->block, ir_decl(arena, var, NULL));
    ir_append(arena, builder->block,
              loads ? site_copy(arena, ir_address(arena, ir_var(arena, var)),
                                outline_value(outline, ir_address(arena, definition)), var)
                    : ir_set(arena, var, outline_value(outline, definition)));
    return true;
}

/* Defines the invariants that `expr` needs, or returns false. */
static bool provide(Builder *builder, Expr *expr)
{
    const Table *table = builder->outline->table;
    Expr *definition = definition_of(builder, expr);
    if (definition)
        return define(builder, expr->var, definition);
    if (expr->kind == EXPR_VAR)
        return !table_is_constant(table, expr->var) &&
               vars_contain(type_is_scalar(expr->type) ? &table->inputs : &table->free, expr->var);
    for (size_t i = 0; i < expr->arity; i++)
        if (!provide(builder, expr->arg[i]))
            return false;
    return expr->kind != EXPR_FUNCTION;
}

/* Returns the statements that define what `needed` uses, or NULL. `trips` may be NULL. */
static Stmt *definitions(Outline *outline, Expr *trips, Expr *needed)
{
    Builder builder = {.outline = outline, .block = ir_block(outline->arena)};
    if (trips)
        note_sure_loads(&builder, trips);
    return provide(&builder, needed) ? builder.block : NULL;
}

Gate gate_inline(Outline *outline)
{
    Arena *arena = outline->arena;
    const Region *region = outline->region;
    Expr *trips = sure_trips(outline), *test = gate_test(outline);
    Stmt *block;

    if (trips && !region->required) {
        Expr *trifle = RUNTIME_CALL(arena, "parcc_is_trifle", &type_int, trips, region->work);
        if ((block = definitions(outline, trips,
                                 ir_binary(arena, OP_LOGICAL_OR, trifle, region->grain))))
            return (Gate){block,
                          ir_binary(arena, OP_LOGICAL_OR, outline_value(outline, trifle), test)};
    }
    block = definitions(outline, trips, region->required ? region->work : region->grain);
    return block ? (Gate){block, test} : (Gate){0};
}
