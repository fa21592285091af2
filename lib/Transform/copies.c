/* Array privatization and array reductions. Both give the kernel memory of its own and point the
 * array's variable at it. */
#include "Transform/copies.h"

#include "Dependence/dependence.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Partition/footprint.h"
#include "Transform/boundary.h"
#include "Transform/chase.h"
#include "Transform/rows.h"

enum { STACK_BYTES_LIMIT = 1 << 18 };

/* A copy has another address, which must not be compared or kept. */
static bool observes_addresses(const Split *split)
{
    Arena *arena = split->table->arena;
    ExprList exprs = ir_exprs_in(arena, split->loop->stmt);
    StmtList stmts = ir_stmts_in(arena, split->loop->stmt);

    FOR_EACH (expr, exprs) {
        bool converts = expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT;
        bool compares = expr->kind == EXPR_BINARY && expr->op != OP_LOGICAL_AND &&
                        expr->op != OP_LOGICAL_OR && type_is_data_pointer(expr->arg[1]->type) &&
                        expr->arg[1]->kind != EXPR_INT;
        if ((converts || compares) && type_is_data_pointer(expr->arg[0]->type))
            return true;
    }
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_ASSIGN && type_is_data_pointer(stmt->target->type) &&
            !ir_scalar_target(stmt))
            return true;
    return false;
}

/* Pointers that the nest sets outside the loop, or hands on from it, would miss the copy. */
static bool has_stray_pointers(const Split *split)
{
    VarList used = ir_free_vars(split->table->arena, split->loop->stmt);
    FOR_EACH (var, used) {
        const Scalar *scalar = scalars_find(&split->loop->scalars, var);
        if (type_is_data_pointer(var->type) && vars_contain(&split->table->assigned, var) &&
            (!scalar || scalar->role != SCALAR_PRIVATE || vars_contain(&split->live, var)))
            return true;
    }
    return false;
}

static Var *base_variable(const Array *array)
{
    return array->var                                     ? array->var
           : array->base && array->base->kind == EXPR_VAR ? array->base->var
                                                          : NULL;
}

/* The array whose variable leads to `array`: itself, or a plain table of its rows. */
static const Array *entrance(const Array *array)
{
    const Array *table = array->table;
    bool is_plain = table && !table->written && table->strides.count == 1 &&
                    table->size == type_void_pointer.size;
    return is_plain ? table : array;
}

/* Whether a hoisted load, or another array, is reached through `var` too. */
static bool is_shared(const Table *table, const Array *array, const Var *var)
{
    FOR_EACH (other, table->arrays)
        if (other != array && other != array->table &&
            (other->table == array || other->table == entrance(array) ||
             (other->base && ir_mentions(other->base, var))))
            return true;
    return false;
}

Var *copies_variable(const Split *split, const Array *array)
{
    Var *var = base_variable(entrance(array));
    if (!var || (array->is_local && loop_contains(split->loop, array->scope)) ||
        !ir_stmt_mentions(split->loop->stmt, var) || is_shared(split->table, array, var) ||
        observes_addresses(split) || has_stray_pointers(split))
        return NULL;
    return var;
}

Op copies_update_op(const Split *split, const Array *array, const Type **element)
{
    AccessList accesses = dependence_accesses(split->table->arena, split->loop, array);
    Op op = OP_NONE;

    if (accesses.count % 2 != 0)
        return OP_NONE;
    for (size_t i = 0; i < accesses.count; i += 2) {
        const Access *read = accesses.at[i], *write = accesses.at[i + 1];
        const Type *type = write->expr->type;
        Op own = scalars_update_op(write->statement->stmt);
        if (read->statement != write->statement || !write->is_write || type->size != array->size ||
            (own != OP_ADD && own != OP_OR && own != OP_XOR) ||
            (i > 0 && (own != op || !type_equal(type, *element))))
            return OP_NONE;
        op = own;
        *element = type;
    }
    return footprint_has_extent(split->table, array) ? op : OP_NONE;
}

static bool assume_dead_buffer(const Split *split, Copy *copy)
{
    Arena *arena = split->table->arena;
    const Nest *nest = split->table->nest;
    const Var *var = base_variable(copy->array);
    if (!vars_contain(&nest->dead_buffers, var) ||
        dependence_accesses(arena, split->loop, copy->array).count != copy->array->accesses.count)
        return false;
    if (nest->assumes_alone && var->storage != STORAGE_AUTO)
        PUSH(arena, copy->coverage.conditions,
             calls_verbatim(arena, "parcc_is_alone()", &type_int));
    return true;
}

static bool is_used_in_increment(const Loop *loop, const Array *array)
{
    FOR_EACH (access, array->accesses)
        if (ir_encloses(loop->stmt->other, access->statement->stmt))
            return true;
    return false;
}

static Readers readers_of(const Split *split, Copy *copy)
{
    const Var *var = copy->array->var;
    if (var && !vars_contain(&split->live, var))
        return split->loop->parent ? READERS_LATER_RUNS : READERS_NONE;
    return assume_dead_buffer(split, copy) ? READERS_LATER_RUNS : READERS_ANY;
}

bool copies_plan_private(const Split *split, bool asserted, Copy *copy)
{
    const Array *array = copy->array;
    Var *var = array->var;
    if (!asserted && !coverage_allows_copies(split->table, split->loop, array,
                                             readers_of(split, copy), &copy->coverage))
        return false;
    bool is_small = var && var->type->size > 0 && var->type->size <= STACK_BYTES_LIMIT;
    bool can_declare = !copy->coverage.is_live && !copy->coverage.boundary && is_small &&
                       !is_used_in_increment(split->loop, array);
    copy->kind = can_declare ? COPY_DECLARED : COPY_SCRATCH;
    if (array->table)
        return rows_can_copy(split, copy);
    if (copy->kind == COPY_SCRATCH)
        return !array->is_local && footprint_has_extent(split->table, array);

    /* Declared deeper, it leaves the loops in between independent too. */
    copy->scope = split->loop;
    FOR_EACH (inner, split->table->loops)
        if (inner->parent == copy->scope && !is_used_in_increment(inner, array) &&
            ir_count_uses(inner->stmt->body, var) == ir_count_uses(split->loop->stmt, var) &&
            !has_stray_pointers(&(Split){.table = split->table,
                                         .loop = inner,
                                         .live = table_live_after(split->table, inner)}) &&
            coverage_is_complete(split->table, inner, array))
            copy->scope = inner;
    return true;
}

static void declare_inside(Chunk *chunk, const Copy *copy)
{
    Arena *arena = chunk->arena;
    Var *var = copy->array->var, *own = ir_temporary(arena, var->name, var->type);
    Stmt *loop = copy->scope == chunk->split->loop ? chunk->loop : copy->scope->stmt;
    ir_substitute(arena, loop->body, var, ir_var(arena, own));
    chunk_prepend(arena, loop, ir_decl(arena, own, NULL));
}

/* Makes the loop find the array's extent at `memory`, through the pointer that is returned. */
static Var *redirect(Chunk *chunk, const Array *array, Extent extent, Expr *memory)
{
    Arena *arena = chunk->arena;
    Var *var = base_variable(array);
    Var *pointer = ir_temporary(arena, arena_printf(arena, "%s_own", var->name),
                                array->var ? type_pointer(arena, var->type) : var->type);
    Expr *address = ir_binary(arena, OP_SUB, memory, ir_var(arena, extent.start));

    if (array->var && array->base->arg[0]->kind != EXPR_VAR)
        address = ir_binary(
            arena, OP_SUB, address,
            ir_binary(arena, OP_SUB,
                      ir_cast(arena, memory->type, ir_clone_expr(arena, array->base)),
                      ir_cast(arena, memory->type, ir_address(arena, ir_var(arena, var)))));
    /* The loop may test whether it has such an array at all. */
    if (!array->var)
        address = ir_select(arena, ir_var(arena, var), address, ir_int(arena, address->type, 0));
    ir_append(arena, chunk->prologue, ir_decl(arena, pointer, address));
    ir_substitute(arena, chunk->loop, var,
                  array->var ? ir_index(arena, ir_var(arena, pointer), ir_long(arena, 0))
                             : ir_var(arena, pointer));
    return pointer;
}

/* for each k: if (part[k]) total[k] = total[k] op part[k]. The extent may be larger than the array,
 * so an element that no iteration changed must not be touched. */
static void combine_partial(Chunk *chunk, const Copy *copy, Extent extent, Var *memory)
{
    Arena *arena = chunk->arena;
    AccessList accesses = dependence_accesses(arena, chunk->split->loop, copy->array);
    const Type *element = accesses.at[0]->expr->type, *pointer = type_pointer(arena, element);
    Var *part =
        chunk_send_bytes(chunk, ir_cast(arena, pointer, ir_var(arena, memory)), extent.bytes);
    Var *k = ir_temporary(arena, "k", &type_long);
    Expr *total =
        ir_index(arena, ir_cast(arena, pointer, chunk_address(arena, copy->array, extent)),
                 ir_var(arena, k));
    Expr *term = ir_index(arena, ir_var(arena, part), ir_var(arena, k));
    Stmt *add =
        ir_assign(arena, total, ir_binary(arena, copy->op, ir_clone_expr(arena, total), term));
    Expr *count =
        ir_binary(arena, OP_DIV, ir_var(arena, extent.bytes), ir_long(arena, element->size));

    FOR_EACH (access, accesses)
        if (access->is_write) {
            results_make_wrapping(arena, access->statement->stmt);
            access->statement->stmt->ordered = true;
        }
    results_make_wrapping(arena, add);
    ir_append_for(arena, chunk->results, k, ir_long(arena, 0), count, 1,
                  ir_if(arena,
                        ir_binary(arena, OP_NE, ir_clone_expr(arena, term), ir_long(arena, 0)), add,
                        NULL));
    /* Each of several chunks clears, logs and adds every element, at first in fresh pages. */
    chunk->region->serial =
        ir_binary(arena, OP_ADD, chunk->region->serial,
                  ir_binary(arena, OP_MUL, ir_clone_expr(arena, count), ir_long(arena, 64)));
}

/* Iterations share the scratch, but say so in a way that lets vector lanes have one each
 * (CodeGen/kernel.h). */
static void offer_to_lanes(Chunk *chunk, const Array *array, Extent extent, Var *pointer)
{
    Arena *arena = chunk->arena;
    Stmt *loop = chunk->loop;
    Var *own = ir_temporary(arena, base_variable(array)->name, pointer->type);

    loop->independent &= !(array->var && array->base->arg[0]->kind != EXPR_VAR) &&
                         !ir_stmt_mentions(loop->other, pointer);
    if (!loop->independent)
        return;
    ir_substitute(arena, loop->body, pointer, ir_var(arena, own));
    chunk_prepend(arena, loop,
                  ir_decl(arena, own,
                          RUNTIME_CALL(arena, "parcc_own", &type_void_pointer,
                                       ir_var(arena, pointer), ir_var(arena, extent.start),
                                       ir_var(arena, extent.bytes), chunk_is_last(chunk))));
}

static void allocate_copy(Chunk *chunk, const Copy *copy)
{
    Arena *arena = chunk->arena;
    Extent extent = copy->rehearsed.bytes
                        ? copy->rehearsed
                        : footprint_extent(chunk->split->table, copy->array, chunk->region->setup);
    Var *memory = ir_temporary(arena, "memory", type_pointer(arena, &type_char));
    Expr *place = ir_var(arena, memory);

    ir_append(arena, chunk->prologue,
              ir_decl(arena, memory,
                      RUNTIME_CALL(arena, "parcc_alloc", &type_void_pointer,
                                   ir_var(arena, extent.bytes), ir_long(arena, 1),
                                   ir_int(arena, &type_int, copy->kind == COPY_PARTIAL))));
    if (table_chases(chunk->split->table))
        chase_exclude(chunk, ir_var(arena, memory), extent.bytes);
    if (copy->kind == COPY_PARTIAL)
        combine_partial(chunk, copy, extent, memory);
    else
        place = ir_select(arena, chunk_is_last(chunk), chunk_address(arena, copy->array, extent),
                          place);
    Var *pointer = redirect(chunk, copy->array, extent, place);
    if (copy->coverage.boundary || copy->rehearsed.bytes) {
        chunk->loop->independent = false; /* a lane's copy would start empty */
        ir_append(arena, chunk->prologue,
                  ir_if(arena, ir_unary(arena, OP_NOT, chunk_is_last(chunk)),
                        boundary_copy_in(chunk, copy, extent, memory), NULL));
    } else if (copy->kind == COPY_SCRATCH) {
        offer_to_lanes(chunk, copy->array, extent, pointer);
    }
    ir_append(arena, chunk->epilogue, RUNTIME_STMT(arena, "parcc_release", ir_var(arena, memory)));
}

static void allocate_rows(Chunk *chunk, const Copy *copy)
{
    Arena *arena = chunk->arena;
    const Array *table = copy->array->table;
    Extent extent = footprint_extent(chunk->split->table, table, chunk->region->setup);
    Var *memory = ir_temporary(arena, "memory", type_pointer(arena, &type_char));

    rows_allocate(chunk, copy, extent, memory);
    redirect(chunk, table, extent,
             ir_select(arena, chunk_is_last(chunk), chunk_address(arena, table, extent),
                       ir_var(arena, memory)));
    ir_append(arena, chunk->epilogue, RUNTIME_STMT(arena, "parcc_release", ir_var(arena, memory)));
}

void copies_apply(Chunk *chunk)
{
    FOR_EACH (copy, chunk->split->copies) {
        if (!split_copy_of(chunk->split, copy.array))
            continue;
        FOR_EACH (condition, copy.coverage.conditions)
            PUSH(chunk->arena, chunk->split->table->conditions, condition);
        if (copy.kind == COPY_DECLARED)
            declare_inside(chunk, copy_at);
        else if (copy.array->table)
            allocate_rows(chunk, copy_at);
        else
            allocate_copy(chunk, copy_at);
    }
}
