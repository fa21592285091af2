/* Each convex part of the boundary is copied as one stretch of bytes, from its first element to its
 * last. The last chunk may be writing elements in between, but their values are never used. */
#include "Transform/boundary.h"

#include "Dependence/bounds.h"
#include "Partition/calls.h"

enum { PART_LIMIT = 4, COPIED_BYTES_PER_OPERATION = 8 };

/* The part of `bytes` that is within `extent`, and in the object: a read that data decides on may
 * never be made. */
static Extent clip(Arena *arena, Stmt *block, const Array *array, Extent extent, Range bytes)
{
    const Type *type = calls_dim_type();
    Var *dim = ir_temporary(arena, "boundary", type);
    Extent clipped = {ir_temporary(arena, "boundary_start", &type_long),
                      ir_temporary(arena, "boundary_bytes", &type_long)};
    Expr *end = ir_binary(arena, OP_ADD, ir_var(arena, extent.start), ir_var(arena, extent.bytes));
    Expr *origin = array->plane ? array->base->arg[0] : array->base;

    ir_append(arena, block, ir_decl(arena, dim, NULL));
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_set_dim", ir_address(arena, ir_var(arena, dim)),
                           ir_long(arena, 1),
                           ir_binary(arena, OP_MAX, bytes.first, ir_var(arena, extent.start)),
                           ir_binary(arena, OP_MIN, bytes.last,
                                     ir_binary(arena, OP_SUB, end, ir_long(arena, 1)))));
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_clip", ir_clone_expr(arena, origin),
                           array->plane ? ir_clone_expr(arena, array->plane) : ir_long(arena, 0),
                           ir_address(arena, ir_var(arena, dim))));
    Expr *first = ir_member(arena, ir_var(arena, dim), &type->fields.at[1]);
    Expr *last = ir_member(arena, ir_var(arena, dim), &type->fields.at[2]);
    Expr *count = ir_binary(arena, OP_SUB, ir_binary(arena, OP_ADD, last, ir_long(arena, 1)),
                            ir_var(arena, clipped.start));
    ir_append(arena, block, ir_decl(arena, clipped.start, first));
    ir_append(arena, block,
              ir_decl(arena, clipped.bytes, ir_binary(arena, OP_MAX, count, ir_long(arena, 0))));
    return clipped;
}

static Extent bytes_of(const Chunk *chunk, const Array *array, Extent extent,
                       __isl_take isl_basic_set *part)
{
    Arena *arena = chunk->arena;
    Region *region = chunk->region;
    Box box = bounds_box(chunk->split->table, part, false);
    Range bytes = box.bounded ? bounds_bytes(arena, array, box.ranges.at)
                              : (Range){ir_long(arena, -INT64_MAX), ir_long(arena, INT64_MAX)};
    Extent own = clip(arena, region->setup, array, extent, bytes);

    isl_basic_set_free(part);
    region->serial = ir_binary(arena, OP_ADD, region->serial,
                               ir_binary(arena, OP_DIV, ir_var(arena, own.bytes),
                                         ir_long(arena, COPIED_BYTES_PER_OPERATION)));
    return own;
}

static Stmt *copy_part(const Chunk *chunk, const Array *array, Extent extent, Var *memory,
                       Extent part)
{
    Arena *arena = chunk->arena;
    Expr *from = chunk_address(arena, array, part);
    Expr *to =
        ir_binary(arena, OP_ADD, ir_var(arena, memory),
                  ir_binary(arena, OP_SUB, ir_var(arena, part.start), ir_var(arena, extent.start)));
    Function *copy = ir_builtin(arena, "__builtin_memcpy", BUILTIN_MEMCPY, &type_void_pointer);

    PUSH(arena, chunk->step->stretches,
         (Stretch){ir_clone_expr(arena, from), ir_var(arena, part.bytes), PARCC_READ});
    return ir_if(arena, ir_var(arena, part.bytes),
                 ir_eval(arena, IR_CALL(arena, copy, to, from, ir_var(arena, part.bytes))), NULL);
}

Stmt *boundary_copy_in(const Chunk *chunk, const Copy *copy, Extent extent, Var *memory)
{
    if (!copy->coverage.boundary)
        return copy_part(chunk, copy->array, extent, memory, extent);
    Stmt *block = ir_block(chunk->arena);
    isl_set *boundary = isl_set_copy(copy->coverage.boundary);
    if (isl_set_n_basic_set(boundary) > PART_LIMIT)
        boundary = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(boundary)));
    isl_basic_set_list *parts = isl_set_get_basic_set_list(boundary);

    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        Extent part = bytes_of(chunk, copy->array, extent, isl_basic_set_list_get_at(parts, i));
        ir_append(chunk->arena, block, copy_part(chunk, copy->array, extent, memory, part));
    }
    isl_basic_set_list_free(parts);
    isl_set_free(boundary);
    return block;
}
