/* All rows of the copy have the same length: the most that the loop touches of any. */
#include "Transform/rows.h"

#include "Dependence/bounds.h"
#include "Partition/calls.h"

enum { ROW_ALIGNMENT = 64 };

typedef VEC(Box) BoxList;

/* One for each convex part of `set`, which may be NULL. */
static BoxList boxes_of(Table *table, __isl_keep isl_set *set)
{
    isl_basic_set_list *parts = set ? isl_set_get_basic_set_list(set) : NULL;
    BoxList boxes = {0};

    for (int i = 0; parts && i < isl_basic_set_list_size(parts); i++) {
        isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
        PUSH(table->arena, boxes, bounds_box(table, part, true));
        isl_basic_set_free(part);
    }
    isl_basic_set_list_free(parts);
    return boxes;
}

/* The bytes that the nest touches of any row; NULLs if there is no bound. */
static Range row_bytes(Table *table, const Array *array)
{
    Arena *arena = table->arena;
    isl_set *all = isl_set_empty(isl_set_get_space(array->accesses.at[0]->elements));
    Range hull = {0};

    FOR_EACH (access, array->accesses)
        all = isl_set_union(all, table_project(isl_set_copy(access->elements), NULL, NULL));
    all = isl_set_coalesce(isl_set_project_out(all, isl_dim_set, 0, 1));
    BoxList boxes = boxes_of(table, all);
    isl_set_free(all);
    FOR_EACH (box, boxes) {
        if (!box.bounded)
            return (Range){0};
        Range part = bounds_bytes(arena, array, box.ranges.at);
        hull.first = hull.first ? ir_binary(arena, OP_MIN, hull.first, part.first) : part.first;
        hull.last = hull.last ? ir_binary(arena, OP_MAX, hull.last, part.last) : part.last;
    }
    return hull;
}

/* Rows cannot be clipped to their objects here, so only what the loop surely reads is copied in. */
bool rows_can_copy(const Split *split, const Copy *copy)
{
    BoxList boxes = boxes_of(split->table, copy->coverage.boundary);
    FOR_EACH (box, boxes)
        if (!box.bounded || !box.full || !split_is_affine(split, copy->array))
            return false;
    return row_bytes(split->table, copy->array).first != NULL;
}

static Var *let(Arena *arena, Stmt *block, const char *name, Expr *value)
{
    Var *var = ir_temporary(arena, name, &type_long);
    ir_append(arena, block, ir_decl(arena, var, ir_speculative(arena, value)));
    return var;
}

static Expr *length_of(Arena *arena, Range range)
{
    Expr *end = ir_binary(arena, OP_ADD, range.last, ir_long(arena, 1));
    return ir_binary(arena, OP_MAX, ir_binary(arena, OP_SUB, end, range.first), ir_long(arena, 0));
}

/* Rounded up to whole cache lines. */
static Expr *padded(Arena *arena, Expr *bytes)
{
    return ir_binary(arena, OP_AND,
                     ir_binary(arena, OP_ADD, bytes, ir_long(arena, ROW_ALIGNMENT - 1)),
                     ir_long(arena, -ROW_ALIGNMENT));
}

/* Pointer number `row` of the table at `base`. */
static Expr *row_pointer(Arena *arena, const Expr *base, Var *row)
{
    const Type *table = type_pointer(arena, type_pointer(arena, &type_char));
    return ir_index(arena, ir_cast(arena, table, ir_clone_expr(arena, base)), ir_var(arena, row));
}

static Stmt *copy_box(Arena *arena, const Array *array, const Expr *own, Box box)
{
    Var *row = ir_temporary(arena, "row", &type_long);
    Range bytes = bounds_bytes(arena, array, box.ranges.at + 1);
    Function *copy = ir_builtin(arena, "__builtin_memcpy", BUILTIN_MEMCPY, &type_void_pointer);
    Expr *to = ir_binary(arena, OP_ADD, row_pointer(arena, own, row), bytes.first);
    Expr *from = ir_binary(arena, OP_ADD, row_pointer(arena, array->table->base, row), bytes.first);
    Stmt *block = ir_block(arena);

    ir_append_for(arena, block, row, box.ranges.at[0].first,
                  ir_binary(arena, OP_ADD, box.ranges.at[0].last, ir_long(arena, 1)), 1,
                  ir_eval(arena, IR_CALL(arena, copy, to, from, length_of(arena, bytes))));
    Expr *is_due = box.condition;
    FOR_EACH (range, box.ranges)
        is_due = ir_binary(arena, OP_LOGICAL_AND, is_due, length_of(arena, range));
    return ir_clone(arena, ir_if(arena, is_due, block, NULL));
}

static void copy_in(const Chunk *chunk, const Copy *copy, const Expr *own, Stmt *block)
{
    BoxList boxes = boxes_of(chunk->split->table, copy->coverage.boundary);
    Touch reads = {.elements = copy->coverage.boundary};

    FOR_EACH (box, boxes)
        if (box.bounded) /* as rows_can_copy found, unless isl has given up since */
            ir_append(chunk->arena, block, copy_box(chunk->arena, copy->array, own, box));
    FOR_EACH (access, copy->array->accesses)
        reads.access = access->is_write ? reads.access : access;
    if (boxes.count > 0)
        PUSH(chunk->arena, chunk->step->touches, reads);
}

/* Makes each of the table's pointers, from `own`, point to its place from `rows` on. */
static Stmt *link_rows(Arena *arena, Extent table, const Expr *own, Expr *rows, Var *pitch)
{
    Var *row = ir_temporary(arena, "row", &type_long);
    Expr *size = ir_long(arena, type_void_pointer.size);
    Expr *first = ir_binary(arena, OP_DIV, ir_var(arena, table.start), size);
    Expr *count = ir_binary(arena, OP_DIV, ir_var(arena, table.bytes), size);
    Expr *number = ir_binary(arena, OP_SUB, ir_var(arena, row), first);
    Expr *place =
        ir_binary(arena, OP_ADD, rows, ir_binary(arena, OP_MUL, number, ir_var(arena, pitch)));
    Stmt *block = ir_block(arena);

    ir_append_for(arena, block, row, first, ir_binary(arena, OP_ADD, first, count), 1,
                  ir_assign(arena, row_pointer(arena, own, row), place));
    return ir_clone(arena, block);
}

void rows_allocate(const Chunk *chunk, const Copy *copy, Extent table, Var *memory)
{
    Arena *arena = chunk->arena;
    Stmt *setup = chunk->region->setup;
    Range bytes = row_bytes(chunk->split->table, copy->array);
    if (!bytes.first) /* isl has given up, so the region will be dropped */
        return;
    Var *start = let(arena, setup, "row_start", bytes.first);
    Var *pitch = let(arena, setup, "row_bytes", padded(arena, length_of(arena, bytes)));
    Var *head = let(arena, setup, "table_bytes", padded(arena, ir_var(arena, table.bytes)));
    Expr *count = ir_binary(arena, OP_DIV, ir_var(arena, table.bytes),
                            ir_long(arena, type_void_pointer.size));
    Expr *total = ir_binary(arena, OP_ADD, ir_var(arena, head),
                            ir_binary(arena, OP_MUL, count, ir_var(arena, pitch)));
    Expr *own = ir_binary(arena, OP_SUB, ir_var(arena, memory), ir_var(arena, table.start));
    Expr *rows = ir_binary(arena, OP_ADD, ir_var(arena, memory),
                           ir_binary(arena, OP_SUB, ir_var(arena, head), ir_var(arena, start)));
    Stmt *fill = link_rows(arena, table, own, rows, pitch);

    copy_in(chunk, copy, own, fill);
    ir_append(arena, chunk->prologue,
              ir_decl(arena, memory,
                      RUNTIME_CALL(arena, "parcc_alloc", &type_void_pointer, total,
                                   ir_long(arena, 1), ir_int(arena, &type_int, 0))));
    ir_append(arena, chunk->prologue,
              ir_if(arena, ir_unary(arena, OP_NOT, chunk_is_last(chunk)), fill, NULL));
    chunk->loop->independent = false;
}
