/* The kernel puts up a fence (runtime/itermap/abi.h), and each chased `p->x` becomes
 * `parcc_fenced(p, sizeof *p)->x`. */
#include "Transform/chase.h"

#include "Dependence/members.h"
#include "IR/query.h"
#include "Partition/calls.h"

static ExprList chased_places(const Table *table)
{
    ExprList places = {0};
    FOR_EACH (access, table->chased)
        PUSH(table->arena, places, access->expr);
    FOR_EACH (place, table->nest->chased)
        PUSH(table->arena, places, place);
    return places;
}

static bool needs_excluding(const Array *array, ExprList places)
{
    FOR_EACH (access, array->accesses)
        FOR_EACH (place, places)
            if (access->is_write && !array->is_local &&
                (access->by_call || !members_differ(access->expr, place)))
                return true;
    return false;
}

/* A scalar that the nest assigns is in a register meanwhile. It is no member of anything. */
static bool may_read_scalar(const Table *table, ExprList places)
{
    bool has_scalar = false;
    FOR_EACH (var, table->free)
        has_scalar |=
            var->escapes && type_is_scalar(var->type) && vars_contain(&table->assigned, var);
    FOR_EACH (place, places)
        if (has_scalar && !members_is_part(place))
            return true;
    return false;
}

bool chase_is_possible(const Split *split)
{
    Table *table = split->table;
    ExprList places = chased_places(table);

    FOR_EACH (access, table->chased)
        if (!loop_contains(split->loop, access->statement->loop) || access->by_call)
            return false;
    /* Rank 0 has no fence. */
    FOR_EACH (unit, split->replay.units)
        if (ir_has_call(table->arena, unit, BUILTIN_NONE))
            return false;
    FOR_EACH (stmt, table->nest->body->list)
        if (stmt != split->loop->stmt && ir_has_call(table->arena, stmt, BUILTIN_NONE))
            return false;
    FOR_EACH (array, table->arrays)
        if (needs_excluding(array, places) && !footprint_has_extent(table, array))
            return false;
    return !may_read_scalar(table, places);
}

static bool is_fenced(const Expr *element)
{
    const Expr *pointer = element->kind == EXPR_INDEX ? element->arg[0] : element;
    while (pointer->kind == EXPR_CAST)
        pointer = pointer->arg[0];
    return pointer->kind == EXPR_CALL && g_str_equal(pointer->function->name, "parcc_fenced");
}

/* The parts of one element share a check, but a last member of length 1 may stand for more. */
static void fence_in(Arena *arena, Expr *place)
{
    while (members_is_part(place) &&
           (place->kind == EXPR_MEMBER || place->arg[0]->type->length > 1))
        place = place->arg[0];
    if (is_fenced(place))
        return;
    Expr *pointer = ir_address(arena, arena_copy(arena, place, sizeof *place));
    Expr *checked =
        IR_CALL(arena, ir_builtin(arena, "parcc_fenced", BUILTIN_PURE, &type_void_pointer),
                ir_cast(arena, &type_void_pointer, pointer), ir_long(arena, place->type->size));
    *place = *ir_index(arena, ir_cast(arena, pointer->type, checked), ir_long(arena, 0));
}

/* A helper is not translated to the mirror as a kernel is, so it does that as it loads. */
static void follow(Arena *arena, Expr *load)
{
    Function *shift = ir_builtin(arena, "parcc_follow", BUILTIN_PURE, &type_void_pointer);
    Expr *value = ir_cast(arena, &type_void_pointer, arena_copy(arena, load, sizeof *load));
    *load = *ir_cast(arena, load->type, IR_CALL(arena, shift, value));
}

static Stmt *add_to_fence(Arena *arena, Expr *start, Var *bytes, int mode)
{
    return RUNTIME_STMT(arena, "parcc_fence_add", start, ir_var(arena, bytes),
                        calls_mode(arena, mode));
}

void chase_exclude(const Chunk *chunk, Expr *start, Var *bytes)
{
    ir_append(chunk->arena, chunk->prologue, add_to_fence(chunk->arena, start, bytes, PARCC_WRITE));
}

static void open_ground(const Chunk *chunk, const char *name, const char *ground)
{
    Arena *arena = chunk->arena;
    Region *region = chunk->region;
    Var *start = ir_temporary(arena, name, type_pointer(arena, &type_char));
    Var *bytes = ir_temporary(arena, arena_printf(arena, "%s_bytes", name), &type_long);

    ir_append(arena, region->setup,
              ir_decl(arena, start,
                      RUNTIME_CALL(arena, "parcc_ground_start", start->type,
                                   calls_verbatim(arena, ground, &type_int))));
    ir_append(arena, region->setup,
              ir_decl(arena, bytes,
                      RUNTIME_CALL(arena, "parcc_ground_bytes", &type_long,
                                   calls_verbatim(arena, ground, &type_int))));
    ir_append(arena, region->measure,
              RUNTIME_STMT(arena, "parcc_roam", ir_var(arena, start), ir_var(arena, bytes)));
    PUSH(arena, chunk->step->stretches,
         (Stretch){ir_var(arena, start), ir_var(arena, bytes), PARCC_READ});
    ir_append(arena, chunk->prologue, add_to_fence(arena, ir_var(arena, start), bytes, PARCC_READ));
}

/* A kernel sees a pointer moved by the mirror's offset, and an integer as it is. */
static void begin_fence(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Var *origin = ir_temporary(arena, "origin", &type_void_pointer);
    Expr *anywhere = RUNTIME_CALL(arena, "parcc_ground_start", origin->type,
                                  calls_verbatim(arena, "PARCC_IMAGE", &type_int));

    ir_append(arena, chunk->region->setup, ir_decl(arena, origin, anywhere));
    ir_append(arena, chunk->prologue,
              RUNTIME_STMT(arena, "parcc_fence_begin", ir_var(arena, origin),
                           ir_cast(arena, &type_long, ir_var(arena, origin))));
}

void chase_apply(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Table *table = chunk->split->table;
    ExprList places = chased_places(table);

    begin_fence(chunk);
    open_ground(chunk, "heap", "PARCC_HEAP");
    open_ground(chunk, "image", "PARCC_IMAGE");
    FOR_EACH (array, table->arrays)
        if (needs_excluding(array, places)) {
            Extent extent = footprint_extent(table, array, chunk->region->setup);
            chase_exclude(chunk, chunk_address(arena, array, extent), extent.bytes);
        }
    FOR_EACH (place, places)
        fence_in(arena, place);
    FOR_EACH (load, table->nest->followed)
        follow(arena, load);
    FOR_EACH (loop, table->loops)
        loop->stmt->independent = false;
    chunk->loop->independent = false;
}
