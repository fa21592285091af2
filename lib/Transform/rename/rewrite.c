/* What the rewrites share: running any range of a loop's iterations, blocks, and scratch arrays. */
#include "Transform/rename/rewrite.h"

#include "Dependence/dependence.h"
#include "Dependence/induction.h"
#include "Partition/calls.h"
#include "Partition/work.h"

enum { BLOCK_WORK = 4096, MAX_BLOCK_SIZE = 256, MIN_BLOCKS = 32, LINE_ELEMENTS = 8 };

Var *rewrite_declare(Rewrite *r, const char *name, const Type *type)
{
    Var *var = ir_temporary(r->arena, name, type);
    ir_append(r->arena, r->out, ir_decl(r->arena, var, NULL));
    return var;
}

Rewrite rewrite_begin(const Split *split, const Licence *licence, const char **hint)
{
    Arena *arena = split->table->arena;
    Rewrite r = {.arena = arena,
                 .table = split->table,
                 .loop = split->loop,
                 .split = split,
                 .licence = licence,
                 .hint = hint,
                 .out = ir_block(arena),
                 .scratch = ir_block(arena)};

    r.counter = r.loop->primary ? r.loop->primary : rewrite_declare(&r, "trip", &type_long);
    FOR_EACH (scalar, r.loop->scalars) {
        Var *start = NULL;
        if (scalar.role == SCALAR_INDUCTION && scalar.var != r.counter) {
            start = rewrite_declare(&r, arena_printf(arena, "%s_start", scalar.var->name),
                                    scalar.var->type);
            ir_append(arena, r.out, ir_set(arena, start, ir_var(arena, scalar.var)));
        }
        PUSH(arena, r.starts, start);
    }
    return r;
}

Expr *rewrite_combine(const Rewrite *r, Op op, const Expr *a, const Expr *b)
{
    return ir_binary(r->arena, op, ir_speculative(r->arena, a), ir_speculative(r->arena, b));
}

Expr *rewrite_trips(const Rewrite *r)
{
    return rewrite_combine(r, OP_MAX, rewrite_combine(r, OP_SUB, r->loop->end, r->loop->first),
                           ir_long(r->arena, 0));
}

/* Gives the induction variables their values at the top of `iteration`. */
static void seek(const Rewrite *r, Stmt *block, const Expr *iteration)
{
    Arena *arena = r->arena;
    Stmt *count = ir_set(arena, r->counter, ir_speculative(arena, iteration));
    const Scalar *primary = scalars_find(&r->loop->scalars, r->counter);

    if (primary && count->expr->kind == EXPR_CAST)
        count->expr->lossless = !primary->wraps;
    ir_append(arena, block, count);
    for (size_t i = 0; i < r->starts.count; i++) {
        const Scalar *scalar = &r->loop->scalars.at[i];
        if (r->starts.at[i])
            ir_append(
                arena, block,
                ir_set(arena, scalar->var,
                       induction_after(arena, scalar, ir_var(arena, r->starts.at[i]),
                                       ir_speculative(arena, scalar->stride),
                                       rewrite_combine(r, OP_SUB, iteration, r->loop->first))));
    }
}

void rewrite_finish(Rewrite *r)
{
    seek(r, r->out, rewrite_combine(r, OP_MAX, r->loop->end, r->loop->first));
}

Stmt *rewrite_copy(const Rewrite *r)
{
    return ir_clone(r->arena, r->loop->stmt);
}

void rewrite_range(const Rewrite *r, Stmt *block, Stmt *copy, const Expr *lower, const Expr *upper)
{
    Arena *arena = r->arena;
    Expr *counter = ir_cast(arena, &type_long, ir_var(arena, r->counter));

    copy->expr = rewrite_combine(r, OP_LT, counter, upper);
    copy->tests_last = false;
    if (!r->loop->primary)
        ir_append(
            arena, copy->other,
            ir_set(arena, r->counter, rewrite_combine(r, OP_ADD, counter, ir_long(arena, 1))));
    seek(r, block, lower);
    ir_append(arena, block, ir_clone_fresh(arena, copy));
}

void rewrite_number(const Rewrite *r, Stmt *copy, Var *position, const Expr *bias)
{
    Arena *arena = r->arena;
    StmtList rest = copy->body->list;
    Expr *counter = ir_cast(arena, &type_long, ir_var(arena, r->counter));

    copy->body->list = (StmtList){0};

    ir_append(arena, copy->body,
              ir_set(arena, position, rewrite_combine(r, OP_SUB, counter, bias)));
    FOR_EACH (stmt, rest)
        ir_append(arena, copy->body, stmt);
}

Var *rewrite_preload(Rewrite *r, const char *name, Expr *value)
{
    Arena *arena = r->arena;
    Var *var = rewrite_declare(r, name, value->type);
    Expr *runs = rewrite_combine(r, OP_LT, r->loop->first, r->loop->end);

    ir_append(arena, r->out,
              ir_set(arena, var, ir_select(arena, runs, value, ir_int(arena, var->type, 0))));
    return var;
}

Var *rewrite_scratch(Rewrite *r, const char *name, const Type *element, const Expr *count)
{
    Arena *arena = r->arena;
    Var *pointer = ir_temporary(arena, name, type_pointer(arena, element));
    Expr *bytes = rewrite_combine(r, OP_MUL, count, ir_long(arena, element->size));

    table_parameter(r->table, pointer);
    ir_append(
        arena, r->scratch,
        ir_decl(arena, pointer, RUNTIME_CALL(arena, "parcc_scratch", &type_void_pointer, bytes)));
    return pointer;
}

Expr *rewrite_element(const Rewrite *r, Var *array, Var *index)
{
    return ir_index(r->arena, ir_var(r->arena, array), ir_var(r->arena, index));
}

bool rewrite_conflicts(const Rewrite *r, const Array *array)
{
    if (split_copy_of(r->split, array))
        return false;
    isl_map *carried = dependence_carried(r->table, r->loop, array);
    bool exists = dependence_exists(carried);
    isl_map_free(carried);
    return exists;
}

int64_t rewrite_block_size(const Rewrite *r)
{
    double work = work_guess(work_of(r->table, r->loop->stmt->body, NULL, 0));
    int64_t trips = table_constant_trips(r->table, r->loop), size = MAX_BLOCK_SIZE;

    while (size > 1 && ((double)size * work > BLOCK_WORK ||
                        (trips >= 0 && size > LINE_ELEMENTS && trips < MIN_BLOCKS * size)))
        size /= 2;
    /* Vector lanes take a block each, and at a power-of-two stride would share one cache set. */
    return size > 2 * LINE_ELEMENTS ? size - LINE_ELEMENTS : size;
}

Expr *rewrite_block_count(const Rewrite *r, int64_t size)
{
    Expr *padded = rewrite_combine(r, OP_ADD, rewrite_trips(r), ir_long(r->arena, size - 1));
    return ir_binary(r->arena, OP_FLOOR_DIV, padded, ir_long(r->arena, size));
}

Block rewrite_blocks(Rewrite *r, int64_t size, bool may_split)
{
    Arena *arena = r->arena;
    Var *index = ir_temporary(arena, "block", &type_long);
    Stmt *loop = ir_append_for(arena, r->out, index, ir_long(arena, 0),
                               rewrite_block_count(r, size), 1, NULL);
    Expr *skipped = rewrite_combine(r, OP_MUL, ir_long(arena, size), ir_var(arena, index));
    Expr *lower = rewrite_combine(r, OP_ADD, r->loop->first, skipped);
    Expr *upper = rewrite_combine(r, OP_ADD, lower, ir_long(arena, size));

    loop->location = r->loop->stmt->location;
    loop->source = may_split ? r->loop->stmt->source : NULL;
    return (Block){loop->body, index, lower, rewrite_combine(r, OP_MIN, upper, r->loop->end)};
}
