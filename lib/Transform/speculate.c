/* The iterations after one that fails run all the same, on data that the program would never have
 * given them. They must do no harm that cannot be undone. The runtime catches their faults. Here,
 * each store that might stray is checked against its array, and each loop that might not end burns
 * fuel. */
#include "Transform/speculate.h"

#include "IR/query.h"
#include "Partition/calls.h"
#include "Transform/chase.h"

/* Steps of data-dependent loops that one iteration may take: a second or more. */
#define FUEL (INT64_C(1) << 30)

enum { SAVED_BYTES_PER_OPERATION = 2 };

/* The bytes [base + start, base + start + bytes). */
typedef struct Room {
    Expr *base, *start, *bytes;
} Room;

/* A check of a pointer alone comes before the read, so no iteration ever sees wrong data. */
static bool may_go_wrong(const Split *split)
{
    return split->table->traps.count + split->windows.count > 0;
}

static bool may_run_away(const Table *table, const Loop *loop)
{
    return !loop->end || table_is_opaque(table, loop->first) || table_is_opaque(table, loop->end);
}

static bool is_in_runaway(const Split *split, const Statement *statement)
{
    for (const Loop *loop = statement->loop; loop && loop != split->loop; loop = loop->parent)
        if (may_run_away(split->table, loop))
            return true;
    return false;
}

static bool is_replayed(const Split *split, const Access *access)
{
    FOR_EACH (unit, split->replay.units)
        if (ir_encloses(unit, access->statement->stmt))
            return true;
    return false;
}

static bool is_confined(const Split *split, const Access *access)
{
    FOR_EACH (window, split->windows)
        if (accesses_contain(&window.confined, access))
            return true;
    return false;
}

/* An array that the kernel declares, whose size is that of its type. */
static bool is_declared(const Split *split, const Array *array)
{
    const Copy *copy = split_copy_of(split, array);
    return array->var && (array->is_local || (copy && copy->kind == COPY_DECLARED));
}

static bool stays_in_variable(const Access *access)
{
    const Array *array = access->array;
    if (array->strides.count > 1 || array->var->type->size > INT32_MAX)
        return false;
    isl_set *inside = isl_set_lower_bound_si(isl_set_copy(access->elements), isl_dim_set, 0, 0);
    inside = isl_set_upper_bound_si(inside, isl_dim_set, 0,
                                    (int)(array->var->type->size / array->size) - 1);
    bool stays = isl_set_is_subset(access->elements, inside) == isl_bool_true;
    isl_set_free(inside);
    return stays;
}

/* The guard vouches for an affine store to the program's memory. But the table takes a subscript of
 * a named array that data decides on to be within bounds, as it is in a correct run. */
static bool may_stray(const Split *split, const Access *access)
{
    const Array *array = access->array;
    if (!access->is_write || !may_go_wrong(split) ||
        !loop_contains(split->loop, access->statement->loop) || is_replayed(split, access) ||
        is_confined(split, access))
        return false;
    if (!access->exact || is_in_runaway(split, access->statement) ||
        (array->var && table_has_opaque(access->domain)))
        return true;
    return is_declared(split, array) ? !stays_in_variable(access) : array->is_local;
}

static Expr *allocated_bytes(const Table *table, const Stmt *allocation)
{
    const Expr *call = allocation->expr;
    Expr *bytes = ir_long(table->arena, 1);

    call = call->kind == EXPR_CAST ? call->arg[0] : call;
    for (size_t i = 0; i < call->arity; i++)
        bytes = ir_binary(table->arena, OP_MUL, bytes, table_closed_form(table, call->arg[i]));
    return ir_cast(table->arena, &type_long, bytes);
}

/* `(c ? a : b)[i]` is an access to each of two arrays. */
static bool is_ambiguous(const Access *access)
{
    FOR_EACH (other, access->statement->accesses)
        if (other->expr == access->expr && other->array != access->array)
            return true;
    return false;
}

/* Of calls, only memset and memcpy say how far they reach. */
static bool has_known_size(const Access *access)
{
    const Expr *call = access->statement->stmt->expr;
    return !access->by_call || ir_calls(call, BUILTIN_MEMSET) || ir_calls(call, BUILTIN_MEMCPY);
}

static bool can_check(const Split *split, const Access *access)
{
    const Array *array = access->array;
    if (!is_confined(split, access) && !may_stray(split, access))
        return true;
    if (is_ambiguous(access) || !has_known_size(access))
        return false;
    if (is_confined(split, access))
        return split->replay.sum || !is_replayed(split, access);
    return array->is_local || is_declared(split, array) ||
           footprint_has_extent(split->table, array);
}

/* Output cannot be taken back, and no check reaches into a helper. The other kinds of split have
 * rank 0 run part of the loop beforehand. */
static bool can_undo(const Split *split)
{
    Table *table = split->table;
    if (ir_has_call(table->arena, table->nest->body, BUILTIN_PRINT) ||
        (table->nest->helpers.count > 0 && may_go_wrong(split)) || split->regroups ||
        split->period ||
        split->measured.count + split->inspected.count + split->rehearsed.count > 0)
        return false;
    FOR_EACH (trap, table->traps)
        if (!ir_encloses(split->loop->stmt, trap))
            return false;
    FOR_EACH (symbol, table->symbols) {
        Expr *bytes = symbol->allocation ? allocated_bytes(table, symbol->allocation) : NULL;
        if (bytes && may_go_wrong(split) && (ir_loads(bytes) || !table_is_invariant(table, bytes)))
            return false;
    }
    FOR_EACH (array, table->arrays)
        FOR_EACH (access, array->accesses)
            if (!can_check(split, access))
                return false;
    return !table_chases(table) || chase_is_possible(split);
}

bool speculate_plan(Split *split, const Licence *licence)
{
    Table *table = split->table;
    WindowList windows = {0};
    Window window;
    Split trial;

    if (!licence->roll_back)
        return false;
    FOR_EACH (array, split->conflicting)
        if (window_assume(table, split->loop, array, &window))
            PUSH(table->arena, windows, window);
    bool splits = (windows.count > 0 || table_needs_checks(table)) &&
                  split_plan(table, split->loop, licence, &trial, &(Refusal){0});
    trial.windows = windows;
    FOR_EACH (guess, windows)
        splits = splits && !arrays_contain(&trial.conflicting, guess.array);
    if (!splits || !can_undo(&trial)) {
        FOR_EACH (guess, windows)
            window_retract(guess_at);
        return false;
    }
    *split = trial;
    split->speculates = true;
    split->weak |= may_go_wrong(split);
    split_summarize(split);
    return true;
}

/* Makes the access go through parcc_within. */
static void check_access(const Chunk *chunk, const Access *access, Room room)
{
    Arena *arena = chunk->arena;
    const Stmt *stmt = access->statement->stmt;
    bool is_bulk = access->by_call;
    Expr *place = access->expr;

    /* The members of one element then share a check. */
    while (!is_bulk && place->kind == EXPR_MEMBER)
        place = place->arg[0];
    Expr *old = arena_copy(arena, place, sizeof *place);
    Expr *pointer = is_bulk ? old : ir_address(arena, old);
    Expr *base = ir_cast(arena, type_pointer(arena, &type_char), ir_clone_expr(arena, room.base));
    Expr *checked = IR_CALL(
        arena, ir_builtin(arena, "parcc_within", BUILTIN_PURE, &type_void_pointer),
        ir_cast(arena, &type_void_pointer, pointer),
        is_bulk ? ir_clone_expr(arena, stmt->expr->arg[2]) : ir_long(arena, place->type->size),
        ir_binary(arena, OP_ADD, base, ir_clone_expr(arena, room.start)),
        ir_clone_expr(arena, room.bytes));

    checked = ir_cast(arena, pointer->type, checked);
    *place = *(is_bulk ? checked : ir_index(arena, checked, ir_long(arena, 0)));
    place->read = old->read;
    place->write = old->write;
    chunk->loop->independent = false;
    for (const Loop *loop = access->statement->loop; loop; loop = loop->parent)
        loop->stmt->independent = false;
}

/* Declares a long at the top of each iteration. */
static Expr *in_each_iteration(const Chunk *chunk, const char *name, Expr *value)
{
    Arena *arena = chunk->arena;
    Var *var = ir_temporary(arena, name, &type_long);
    Stmt *declaration = ir_decl(arena, var, ir_speculative(arena, value));

    ir_substitute(arena, declaration, chunk->split->loop->counter->var,
                  ir_cast(arena, &type_long, chunk->loop->init->target));
    chunk_prepend(arena, chunk->loop, declaration);
    return ir_var(arena, var);
}

/* An address is known to be in a box only if the box has no gaps. One that has gets no room. */
static Room window_room(const Chunk *chunk, const Window *window)
{
    Arena *arena = chunk->arena;
    const Array *array = window->array;
    Expr *start = ir_long(arena, 0), *span = ir_long(arena, array->size), *bytes = span;

    for (size_t d = 0; d < array->strides.count; d++) {
        Range range = window->box.ranges.at[d];
        Expr *stride = array->strides.at[d];
        Expr *steps = ir_binary(arena, OP_SUB, range.last, range.first);
        Expr *count = ir_binary(arena, OP_ADD, steps, ir_long(arena, 1));
        start = ir_binary(arena, OP_ADD, start, ir_binary(arena, OP_MUL, stride, range.first));
        span = ir_binary(arena, OP_ADD, span, ir_binary(arena, OP_MUL, stride, steps));
        bytes = ir_binary(arena, OP_MUL, bytes, ir_binary(arena, OP_MAX, count, ir_long(arena, 0)));
    }
    Expr *is_solid = ir_binary(arena, OP_LOGICAL_AND, window->box.condition,
                               ir_binary(arena, OP_EQ, span, bytes));
    bytes = in_each_iteration(chunk, "window_bytes",
                              ir_select(arena, is_solid, bytes, ir_long(arena, 0)));
    return (Room){array->base, in_each_iteration(chunk, "window_start", start), bytes};
}

static Expr *remember_allocation(const Chunk *chunk, Stmt *allocation)
{
    Arena *arena = chunk->arena;
    Var *start = ir_temporary(arena, "allocated", allocation->target->type);
    StmtList blocks = ir_stmts_in(arena, chunk->loop);

    ir_append(arena, chunk->prologue, ir_decl(arena, start, ir_int(arena, start->type, 0)));
    FOR_EACH (block, blocks) {
        StmtList stmts = block->list;
        block->list = (StmtList){0};
        FOR_EACH (stmt, stmts) {
            ir_append(arena, block, stmt);
            if (stmt == allocation)
                ir_append(arena, block, ir_set(arena, start, ir_clone_expr(arena, stmt->target)));
        }
    }
    return ir_var(arena, start);
}

/* All that the runtime saves of the array, or the whole of one that is the kernel's own. */
static Room array_room(const Chunk *chunk, const Array *array)
{
    Arena *arena = chunk->arena;
    Table *table = chunk->split->table;
    Region *region = chunk->region;

    if (is_declared(chunk->split, array))
        return (Room){ir_address(arena, ir_var(arena, array->var)), ir_long(arena, 0),
                      ir_long(arena, array->var->type->size)};
    if (array->is_local)
        return (Room){remember_allocation(chunk, array->allocation), ir_long(arena, 0),
                      allocated_bytes(table, array->allocation)};
    Extent extent = footprint_extent(table, array, region->setup);
    Expr *base = ir_cast(arena, type_pointer(arena, &type_char), ir_clone_expr(arena, array->base));
    ir_append(arena, region->measure,
              RUNTIME_STMT(arena, "parcc_keep",
                           ir_binary(arena, OP_ADD, base, ir_var(arena, extent.start)),
                           ir_var(arena, extent.bytes)));
    return (Room){array->base, ir_var(arena, extent.start), ir_var(arena, extent.bytes)};
}

static void check_accesses(const Chunk *chunk)
{
    FOR_EACH (window, chunk->split->windows) {
        Room room = window_room(chunk, window_at);
        FOR_EACH (access, window.confined)
            check_access(chunk, access, room);
    }
    FOR_EACH (array, chunk->split->table->arrays) {
        Room room = {0};
        FOR_EACH (access, array->accesses)
            if (may_stray(chunk->split, access)) {
                room = room.base ? room : array_room(chunk, array);
                check_access(chunk, access, room);
            }
    }
}

static Stmt *abandon_if(Arena *arena, Expr *condition)
{
    Function *abandon = ir_builtin(arena, "parcc_abandon", BUILTIN_RUNTIME, &type_void);
    return ir_if(arena, condition, ir_eval(arena, ir_call(arena, abandon, 0, NULL)), NULL);
}

/* Returns whether any loop needed fuel. */
static bool bound_loops(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    const Table *table = chunk->split->table;
    StmtList stmts = ir_stmts_in(arena, chunk->loop->body);
    Var *fuel = NULL;

    FOR_EACH (stmt, stmts) {
        const Loop *loop = table_loop(table, stmt);
        if (stmt->kind != STMT_LOOP || (loop && !may_run_away(table, loop)))
            continue;
        fuel = fuel ? fuel : in_each_iteration(chunk, "fuel", ir_long(arena, FUEL))->var;
        Expr *rest = ir_binary(arena, OP_SUB, ir_var(arena, fuel), ir_long(arena, 1));
        chunk_prepend(arena, stmt, abandon_if(arena, ir_unary(arena, OP_NOT, ir_var(arena, fuel))));
        chunk_prepend(arena, stmt, ir_set(arena, fuel, rest));
    }
    return fuel != NULL;
}

/* An exit only raises a flag, which vector lanes can do too, unless it may be what ends a loop. */
static void replace_traps(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    const Table *table = chunk->split->table;
    Var *failed = ir_temporary(arena, "failed", &type_int);

    ir_append(arena, chunk->prologue, ir_decl(arena, failed, ir_long(arena, 0)));
    FOR_EACH (trap, table->traps) {
        Expr *raised = ir_binary(arena, OP_OR, ir_var(arena, failed), ir_int(arena, &type_int, 1));
        *trap = *(is_in_runaway(chunk->split, table_statement(table, trap))
                      ? abandon_if(arena, ir_long(arena, 1))->body
                      : ir_set(arena, failed, raised));
    }
    ir_append(arena, chunk->epilogue, abandon_if(arena, ir_var(arena, failed)));
}

static void charge_for_saving(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Table *table = chunk->split->table;
    Region *region = chunk->region;

    FOR_EACH (array, table->arrays)
        if (array->written && footprint_has_extent(table, array)) {
            Expr *bytes = ir_var(arena, footprint_extent(table, array, region->setup).bytes);
            region->serial = ir_binary(
                arena, OP_ADD, region->serial,
                ir_binary(arena, OP_DIV, bytes, ir_long(arena, SAVED_BYTES_PER_OPERATION)));
        }
}

void speculate_apply(Chunk *chunk)
{
    chunk->region->speculative = chunk->step->speculative = true;
    chunk->region->measure = ir_block(chunk->arena);
    if (table_chases(chunk->split->table))
        chase_apply(chunk);
    check_accesses(chunk);
    /* The work of data-dependent loops is a guess, and too low a one to weigh a cost against. */
    if (may_go_wrong(chunk->split) && !bound_loops(chunk))
        charge_for_saving(chunk);
    if (chunk->split->table->traps.count > 0)
        replace_traps(chunk);
}
