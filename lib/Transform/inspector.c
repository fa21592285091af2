/* The inspector reports every address to the runtime, which connects the iterations that share one.
 */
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

static Stmt *slice_loop(Inspector *inspector, const Split *split, ArrayList arrays, Stmt *loop)
{
    Arena *arena = split->table->arena;
    Stmt *block = ir_block(arena);

    *inspector = (Inspector){
        {.split = split, .arena = arena, .arrays = arrays, .report = report},
        ir_temporary(arena, "inspection", calls_handle_type(arena, "struct parcc_inspection")),
        ir_temporary(arena, "iteration", &type_long)};
    ir_append(arena, block, loop);
    return slice_of(&inspector->slice, block);
}

bool inspector_is_possible(const Split *split, ArrayList arrays)
{
    Inspector inspector;
    FOR_EACH (array, arrays)
        FOR_EACH (access, array->accesses)
            if (access->expr->type->size != array->size)
                return false;
    slice_loop(&inspector, split, arrays, split->loop->stmt);
    return slice_is_faithful(&inspector.slice);
}

void inspector_apply(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Step *step = chunk->step;
    Inspector inspector;
    Stmt *sliced = slice_loop(&inspector, chunk->split, chunk->split->inspected, chunk->loop);
    Stmt *loop = sliced->list.at[0];
    Expr *next = ir_binary(arena, OP_ADD, ir_var(arena, inspector.iteration), ir_long(arena, 1));

    step->inspection = inspector.inspection;
    step->inspector = ir_clone(arena, chunk->prologue);
    ir_append(arena, step->inspector,
              ir_decl(arena, inspector.iteration, ir_var(arena, step->first)));
    ir_append(arena, step->inspector, ir_clone(arena, loop->init));
    ir_append(arena, step->inspector, loop);
    ir_append(arena, loop->other, ir_set(arena, inspector.iteration, next));
    loop->init = NULL;
    FOR_EACH (touch, step->touches)
        touch_at->inspected = slice_evaluates(&inspector.slice, touch.access);
}
