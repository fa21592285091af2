/* Outlines a loop into a step. The kernel is the user's loop, started in the middle:
 *
 *     each induction variable = its value in iteration `first`
 *     for (counter = first; counter < end; counter++) { body; increments }
 *     log the chunk's results
 */
#include "Transform/chunk.h"

#include "Dependence/dependence.h"
#include "Dependence/induction.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Partition/touch.h"
#include "Partition/work.h"
#include "Transform/copies.h"
#include "Transform/follower.h"
#include "Transform/grid.h"
#include "Transform/in_place.h"
#include "Transform/inspector.h"
#include "Transform/rehearsal.h"
#include "Transform/replay.h"
#include "Transform/speculate.h"

/* An iteration's log is held whole, so this bounds the replayed work of one. */
enum { LOG_LIMIT = 1 << 23 };

static const Type const_char = {.kind = TYPE_INT, .size = 1, .align = 1, .name = "const char"};

static Expr *append_to_log(Chunk *chunk, Expr *bytes)
{
    return RUNTIME_CALL(chunk->arena, "parcc_append", &type_void_pointer,
                        ir_var(chunk->arena, chunk->step->log), bytes);
}

static Stmt *skip_in_log(Chunk *chunk, Expr *bytes)
{
    Arena *arena = chunk->arena;
    return ir_set(arena, chunk->cursor,
                  ir_binary(arena, OP_ADD, ir_var(arena, chunk->cursor), bytes));
}

static Expr *object_at(Arena *arena, const Type *type, Expr *pointer)
{
    return ir_index(arena, ir_cast(arena, type_pointer(arena, type), pointer), ir_long(arena, 0));
}

Var *chunk_send(Chunk *chunk, Stmt *writer, Stmt *reader, Expr *value, const char *name)
{
    Arena *arena = chunk->arena;
    Var *received = ir_temporary(arena, name, value->type);
    int64_t bytes = MAX(chunk->slot, value->type->size);

    ir_append(arena, writer,
              ir_assign(arena,
                        object_at(arena, value->type, append_to_log(chunk, ir_long(arena, bytes))),
                        value));
    ir_append(
        arena, reader,
        ir_decl(arena, received, object_at(arena, value->type, ir_var(arena, chunk->cursor))));
    ir_append(arena, reader, skip_in_log(chunk, ir_long(arena, bytes)));
    return received;
}

Var *chunk_send_result(Chunk *chunk, Expr *value, const char *name)
{
    Arena *arena = chunk->arena;
    chunk->result_bytes = ir_binary(arena, OP_ADD, chunk->result_bytes,
                                    ir_long(arena, MAX(chunk->slot, value->type->size)));
    return chunk_send(chunk, chunk->epilogue, chunk->results, value, name);
}

static Expr *whole_slots(Chunk *chunk, const Var *bytes)
{
    Arena *arena = chunk->arena;
    Expr *padded =
        ir_binary(arena, OP_ADD, ir_var(arena, (Var *)bytes), ir_long(arena, chunk->slot - 1));
    return ir_binary(arena, OP_AND, padded, ir_long(arena, -chunk->slot));
}

Var *chunk_send_bytes(Chunk *chunk, Expr *pointer, const Var *bytes)
{
    Arena *arena = chunk->arena;
    Var *received = ir_temporary(arena, "part", pointer->type);
    Function *copy = ir_builtin(arena, "__builtin_memcpy", BUILTIN_MEMCPY, &type_void_pointer);

    ir_append(arena, chunk->epilogue,
              ir_eval(arena, IR_CALL(arena, copy, append_to_log(chunk, whole_slots(chunk, bytes)),
                                     pointer, ir_var(arena, (Var *)bytes))));
    ir_append(arena, chunk->results, ir_decl(arena, received, ir_var(arena, chunk->cursor)));
    ir_append(arena, chunk->results, skip_in_log(chunk, whole_slots(chunk, bytes)));
    chunk->result_bytes = ir_binary(arena, OP_ADD, chunk->result_bytes, whole_slots(chunk, bytes));
    return received;
}

void chunk_prepend(Arena *arena, Stmt *loop, Stmt *first)
{
    Stmt *body = ir_block(arena);

    ir_append(arena, body, first);
    FOR_EACH (stmt, loop->body->list)
        ir_append(arena, body, stmt);
    loop->body = body;
}

Expr *chunk_is_last(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    return ir_binary(arena, OP_EQ, ir_var(arena, chunk->step->end),
                     ir_clone_expr(arena, chunk->step->upper));
}

Expr *chunk_address(Arena *arena, const Array *array, Extent extent)
{
    Expr *base = ir_cast(arena, type_pointer(arena, &type_char), ir_clone_expr(arena, array->base));
    return ir_binary(arena, OP_ADD, base, ir_var(arena, extent.start));
}

int64_t chunk_slot_size(Arena *arena, Stmt *loop)
{
    ExprList exprs = ir_exprs_in(arena, loop);
    int64_t slot = type_long.size;
    FOR_EACH (expr, exprs)
        if (type_is_scalar(expr->type))
            slot = MAX(slot, expr->type->align);
    return slot;
}

/* The elements that an access touches if its chunk is the step's last, and otherwise none. */
static isl_set *in_last_chunk(Table *table, const Step *step, __isl_keep isl_set *elements)
{
    isl_set *is_last =
        isl_pw_aff_ge_set(table_parameter_value(table_parameter(table, step->end)),
                          table_parameter_value(table_parameter(table, step->upper->var)));
    return table_keep(table, isl_set_intersect_params(isl_set_copy(elements), is_last));
}

static void add_touches(const Split *split, Step *step)
{
    Step all = {0};
    touch_statements(split->table, &all, ir_stmts_in(split->table->arena, split->loop->stmt));
    FOR_EACH (touch, all.touches) {
        const Copy *copy = split_copy_of(split, touch.access->array);
        touch.home = copy && copy->kind == COPY_PARTIAL;
        touch.perhaps = copy != NULL;
        if (copy && copy->kind == COPY_SCRATCH)
            touch.elements = in_last_chunk(split->table, step, touch.elements);
        if ((!copy || copy->kind != COPY_DECLARED) &&
            !arrays_contain(&split->rehearsed, touch.access->array))
            PUSH(split->table->arena, step->touches, touch);
    }
    touch_locate(split->table, step, split->loop->stmt, split->loop->parent);
}

/* Leaves out the accesses in statements that are marked `ordered` instead. */
static AccessList unordered_accesses(const Split *split, const Loop *loop, const Array *array)
{
    const Copy *copy = split_copy_of(split, array);
    AccessList all = dependence_accesses(split->table->arena, loop, array), unordered = {0};
    if (copy && (copy->kind == COPY_PARTIAL || loop_contains(loop, copy->scope)))
        return unordered;
    FOR_EACH (access, all)
        if (!accesses_contain(&split->replay.accesses, access))
            PUSH(split->table->arena, unordered, access);
    return unordered;
}

static void mark_independent_loops(const Split *split)
{
    Table *table = split->table;
    FOR_EACH (loop, table->loops) {
        bool independent = loop != split->loop && loop_contains(split->loop, loop) && loop->end;
        FOR_EACH (array, table->arrays)
            if (independent) {
                isl_map *carried =
                    dependence_among(table, loop, unordered_accesses(split, loop, array));
                independent = !dependence_exists(carried) &&
                              !(array->measured && (array->table || array->strides.count > 1));
                isl_map_free(carried);
            }
        loop->stmt->independent |= independent;
    }
}

static bool has_free_iterations(const Split *split)
{
    return !split->period && split->inspected.count == 0;
}

static Stmt *advance(Arena *arena, const Scalar *induction, Expr *iterations)
{
    return ir_set(arena, induction->var,
                  induction_after(arena, induction, ir_var(arena, induction->var),
                                  ir_speculative(arena, induction->stride), iterations));
}

/* The loop over a chunk, and before it, in the prologue, the start of its induction variables. */
static Stmt *chunk_loop(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    const Loop *loop = chunk->split->loop;
    Stmt *stmt = arena_copy(arena, loop->stmt, sizeof(Stmt));
    Var *counter = loop->primary;

    FOR_EACH (scalar, loop->scalars)
        if (scalar.role == SCALAR_INDUCTION && scalar.var != counter)
            ir_append(arena, chunk->prologue,
                      advance(arena, scalar_at,
                              ir_binary(arena, OP_SUB, ir_var(arena, chunk->step->first),
                                        counter ? ir_clone_expr(arena, chunk->step->lower)
                                                : ir_long(arena, 0))));
    if (!counter) {
        counter = ir_temporary(arena, "trip", &type_long);
        stmt->other = stmt->other ? stmt->other : ir_block(arena);
        ir_append(arena, chunk->prologue, ir_decl(arena, counter, NULL));
        ir_append(arena, stmt->other,
                  ir_set(arena, counter,
                         ir_binary(arena, OP_ADD, ir_var(arena, counter), ir_long(arena, 1))));
    }
    stmt->init = ir_set(arena, counter, ir_var(arena, chunk->step->first));
    stmt->expr = ir_binary(arena, OP_LT, ir_var(arena, counter),
                           ir_cast(arena, counter->type, ir_var(arena, chunk->step->end)));
    stmt->tests_last = false;
    stmt->independent = has_free_iterations(chunk->split);
    return stmt;
}

/* Appends `loop` to `block`, its initialization first as normal form has it. */
static Stmt *with_loop(Arena *arena, Stmt *block, Stmt *loop)
{
    ir_append(arena, block, loop->init);
    loop->init = NULL;
    ir_append(arena, block, loop);
    return block;
}

/* Whether one rank does better without the log, and gets the same result. */
static bool is_worth_fusing(const Split *split)
{
    bool logs_much = split->replay.units.count > 0 && !split->replay.sum;
    FOR_EACH (copy, split->copies)
        logs_much |= copy.kind == COPY_PARTIAL;
    return logs_much && !split->regroups && !split->speculates;
}

/* It has the statements that the kernel leaves to the merge, so no loop of it is independent. */
static Stmt *fused_form(const Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Stmt *fused = with_loop(arena, ir_clone(arena, chunk->prologue), ir_clone(arena, chunk->loop));
    StmtList stmts = ir_stmts_in(arena, fused);
    FOR_EACH (stmt, stmts)
        stmt->independent = false;
    return fused;
}

static Step *new_step(const Split *split)
{
    Arena *arena = split->table->arena;
    return NEW(arena, Step, .location = split->loop->stmt->location,
               .lower = ir_var(arena, ir_temporary(arena, "lower", &type_long)),
               .upper = ir_var(arena, ir_temporary(arena, "upper", &type_long)),
               .counter = split->loop->counter, .first = ir_temporary(arena, "first", &type_long),
               .end = ir_temporary(arena, "end", &type_long),
               .log = ir_temporary(arena, "log", calls_handle_type(arena, "struct parcc_log")),
               .log_end = ir_temporary(arena, "log_end", type_pointer(arena, &const_char)),
               .work =
                   ir_cast(arena, &type_double, work_of(split->table, split->loop->stmt, NULL, 0)),
               .uneven = work_is_uneven(split->table, split->loop), .period = split->period,
               .fixed_chunks = split->regroups, .ordered = split->replay.units.count > 0);
}

static void build_merge(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Stmt *merge = ir_block(arena);
    Expr *limit =
        ir_binary(arena, OP_SUB, ir_var(arena, chunk->step->log_end), chunk->result_bytes);

    ir_append(arena, merge, replay_merge(chunk, limit));
    FOR_EACH (stmt, chunk->results->list)
        ir_append(arena, merge, stmt);
    /* Rank 0 waits for the outcome only of a step that has a merge. */
    chunk->step->merge = merge->list.count || chunk->step->speculative ? merge : NULL;
    chunk->step->cursor = chunk->cursor;
}

static void add_costs(const Split *split, Region *region)
{
    Table *table = split->table;
    Arena *arena = table->arena;
    Expr *work = work_of(table, split->loop->stmt, NULL, 0),
         *serial = replay_work(split, split->loop->stmt);

    /* With two ranks, splitting stops paying once half of the work is serial. */
    if (!split->replay.sum)
        work = ir_binary(arena, OP_SUB, work, ir_binary(arena, OP_MUL, ir_long(arena, 2), serial));
    /* Digests may make a sum nearly free, but a loop that is little else must show that first. */
    if (!split->replay.sum || (split->weak && !split->loop->parent))
        region->serial =
            ir_binary(arena, OP_ADD, region->serial, replay_work(split, table->nest->body));
    region->serial = ir_binary(arena, OP_ADD, region->serial, work_of_calls(table, split->loop));
    region->grain =
        ir_binary(arena, OP_MAX, region->grain, work_average(table, split->loop->parent, work));
    region->required |= split->regroups;
    if (split->replay.units.count > 0 && !split->regroups) {
        Expr *logged =
            work_average(table, split->loop, replay_work(split, split->loop->stmt->body));
        if (logged->kind != EXPR_INT || logged->integer > LOG_LIMIT)
            PUSH(arena, table->conditions,
                 ir_binary(arena, OP_LE, logged, ir_long(arena, LOG_LIMIT)));
    }
    FOR_EACH (condition, split->conditions)
        PUSH(arena, table->conditions, condition);
}

/* What replaces the loop on rank 0: the step, and then the last values of induction variables. */
static Stmt *host_code(const Split *split, Step *step)
{
    Arena *arena = split->table->arena;
    const Loop *loop = split->loop;
    Var *trips = ir_temporary(arena, "trips", &type_long);
    Expr *count = ir_speculative(arena, induction_count(arena, loop->stmt, &loop->scalars).trips);
    Expr *first = loop->primary ? ir_var(arena, loop->primary) : ir_long(arena, 0);
    Expr *end = ir_binary(arena, OP_ADD, ir_clone_expr(arena, step->lower), ir_var(arena, trips));
    Stmt *host = ir_block(arena);

    ir_append(arena, host, ir_decl(arena, step->lower->var, first));
    ir_append(arena, host,
              ir_decl(arena, trips, ir_binary(arena, OP_MAX, count, ir_long(arena, 0))));
    ir_append(arena, host, ir_decl(arena, step->upper->var, end));
    ir_append(arena, host, NEW(arena, Stmt, .kind = STMT_SPLIT, .step = step));
    FOR_EACH (scalar, loop->scalars)
        if (scalar.role == SCALAR_INDUCTION && vars_contain(&split->live, scalar.var))
            ir_append(arena, host, advance(arena, scalar_at, ir_var(arena, trips)));
    return host;
}

static Chunk new_chunk(const Split *split, Region *region)
{
    Arena *arena = split->table->arena;
    return (Chunk){.split = split,
                   .region = region,
                   .arena = arena,
                   .step = new_step(split),
                   .prologue = ir_block(arena),
                   .epilogue = ir_block(arena),
                   .results = ir_block(arena),
                   .result_bytes = ir_long(arena, 0),
                   .cursor = ir_temporary(arena, "log", type_pointer(arena, &const_char)),
                   .slot = chunk_slot_size(arena, split->loop->stmt)};
}

/* What copies or slices the loop comes before what changes it. */
static void build_kernel(Chunk *chunk)
{
    const Split *split = chunk->split;
    Step *step = chunk->step;

    chunk->loop = chunk_loop(chunk);
    if (split->inspected.count > 0)
        inspector_apply(chunk);
    if (!split->speculates)
        follower_apply(chunk);
    if (is_worth_fusing(split))
        step->fused = fused_form(chunk);
    replay_apply(chunk);
    if (split->speculates)
        speculate_apply(chunk);
    results_apply(chunk);
    copies_apply(chunk);
    step->kernel = with_loop(chunk->arena, chunk->prologue, chunk->loop);
    FOR_EACH (stmt, chunk->epilogue->list)
        ir_append(chunk->arena, step->kernel, stmt);
}

void split_apply(const Split *split, Region *region)
{
    Chunk chunk = new_chunk(split, region);
    Stmt *host = host_code(split, chunk.step);

    in_place_allow(split);
    add_costs(split, region);
    if (split->rehearsed.count > 0)
        rehearsal_apply(&chunk);
    add_touches(split, chunk.step);
    mark_independent_loops(split);
    build_kernel(&chunk);
    build_merge(&chunk);
    grid_apply(&chunk, host);
    *split->loop->stmt = *host;
}
