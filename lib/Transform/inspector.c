/* The inspector reports each address to the runtime, which connects iterations that share one. */
#include "Transform/inspector.h"

#include "Partition/calls.h"
#include "Transform/slice.h"

typedef struct Inspector {
    Slice slice;
    Var *inspection, *iteration;
} Inspector;

static void report(Slice *slice, Stmt *block, const Access *access, Expr *address)
{
    const Inspector *inspector = (Inspector *)slice;
    Arena *arena = slice->arena;
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_inspect", ir_var(arena, inspector->inspection),
                           ir_var(arena, inspector->iteration),
                           calls_mode(arena, access->is_write ? PARCC_WRITE : PARCC_READ), address,
                           ir_long(arena, access->array->size)));
}

static Inspector new_inspector(const Split *split, ArrayList arrays)
{
    Arena *arena = split->table->arena;
    return (Inspector){
        {.split = split, .arena = arena, .arrays = arrays, .report = report},
        ir_temporary(arena, "inspection", calls_handle_type(arena, "struct parcc_inspection")),
        ir_temporary(arena, "iteration", &type_long)};
}

bool inspector_is_possible(const Split *split, ArrayList arrays)
{
    Inspector inspector = new_inspector(split, arrays);
    Stmt *block = ir_block(split->table->arena);

    FOR_EACH (array, arrays)
        FOR_EACH (access, array->accesses)
            if (access->expr->type->size != array->size)
                return false;
    ir_append(split->table->arena, block, split->loop->stmt);
    slice_of(&inspector.slice, block);
    return inspector.slice.moves && slice_is_faithful(&inspector.slice);
}

void inspector_apply(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Step *step = chunk->step;
    Inspector inspector = new_inspector(chunk->split, chunk->split->inspected);
    Stmt *sliced = slice_of_chunk(&inspector.slice, chunk);
    Expr *next = ir_binary(arena, OP_ADD, ir_var(arena, inspector.iteration), ir_long(arena, 1));

    ir_append(arena, sliced->list.at[sliced->list.count - 1]->other,
              ir_set(arena, inspector.iteration, next));
    step->inspection = inspector.inspection;
    step->inspector = ir_block(arena);
    ir_append(arena, step->inspector,
              ir_decl(arena, inspector.iteration, ir_var(arena, step->first)));
    ir_append(arena, step->inspector, sliced);
    FOR_EACH (touch, step->touches)
        touch_at->inspected = slice_evaluates(&inspector.slice, touch.access);
}
