/* Each array, or row of one, is a piece, and each convex part of what is read or written of it is a
 * box. A part with no bound, such as x[col[k]], stands for the whole object around the base. */
#include "Partition/boxes.h"

#include "Dependence/poly.h"
#include "Partition/calls.h"

#include <isl/id.h>

/* Beyond this many parts, their hull is quicker to describe and hardly larger. But bytes that
 * only may be written have to travel, so sure writes get more. */
enum { PART_LIMIT = 3, FULL_PART_LIMIT = 9 };
enum { RANK_LIMIT = 16, VAST_RANGE = 1 << 24 };

Describer boxes_begin(Table *table, Var *sink, Stmt *block)
{
    Arena *arena = table->arena;
    Var *dims = ir_temporary(arena, "dims", type_array(arena, calls_dim_type(), RANK_LIMIT));
    ir_append(arena, block, ir_decl(arena, dims, NULL));
    return (Describer){table, arena, sink, dims, false};
}

static Expr *dim(const Describer *describer, size_t d)
{
    Arena *arena = describer->arena;
    return ir_index(arena, ir_var(arena, describer->dims), ir_long(arena, (int64_t)d));
}

static void set_dim(const Describer *describer, Stmt *block, size_t d, const Expr *stride,
                    Range range)
{
    Arena *arena = describer->arena;
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_set_dim", ir_address(arena, dim(describer, d)),
                           ir_clone_expr(arena, stride), range.first, range.last));
}

/* Appends the code that fills `dims`. Returns the block in which they hold. */
static Stmt *set_dims(const Describer *describer, Stmt *block, const Box *box, ExprList strides)
{
    Arena *arena = describer->arena;
    if (!ir_is_int(box->condition, 1)) {
        Stmt *branch = ir_if(arena, box->condition, NULL, NULL);
        ir_append(arena, block, branch);
        block = branch->body;
    }
    for (size_t d = 0; d < strides.count && box->bounded; d++)
        set_dim(describer, block, d, strides.at[d], box->ranges.at[d]);
    return block;
}

/* The values of the parameters modulo constants, as in the steps that read one of two buffers. */
static __isl_give isl_basic_set *phase_of(__isl_take isl_basic_set *part)
{
    int rank = isl_basic_set_dim(part, isl_dim_set);
    part = isl_basic_set_remove_divs_involving_dims(isl_basic_set_remove_unknown_divs(part),
                                                    isl_dim_set, 0, rank);
    part = isl_basic_set_drop_constraints_involving_dims(part, isl_dim_set, 0, rank);
    isl_basic_set *plain = isl_basic_set_remove_divs(isl_basic_set_copy(part));
    return isl_basic_set_gist(part, plain);
}

/* A hull for each phase. */
static __isl_give isl_set *hulls_of(__isl_keep isl_set *set)
{
    isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
    isl_set *hulls = isl_set_empty(isl_set_get_space(set));

    while (isl_basic_set_list_size(parts) > 0) {
        isl_basic_set *phase = phase_of(isl_basic_set_list_get_at(parts, 0));
        isl_set *alike = isl_set_empty(isl_set_get_space(set));
        for (int i = isl_basic_set_list_size(parts) - 1; i >= 0; i--) {
            isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
            if (i == 0 || isl_basic_set_is_subset(part, phase) == isl_bool_true) {
                alike = isl_set_union(alike, isl_set_from_basic_set(isl_basic_set_copy(part)));
                parts = isl_basic_set_list_drop(parts, i, 1);
            }
            isl_basic_set_free(part);
        }
        isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(alike));
        hulls = isl_set_union(hulls, isl_set_from_basic_set(isl_basic_set_intersect(hull, phase)));
    }
    isl_basic_set_list_free(parts);
    return hulls;
}

/* Clears PARCC_FULL in `mode`, unless that is NULL, if the parts hold more than the set. */
static __isl_give isl_basic_set_list *parts_of(__isl_take isl_set *set, int *mode)
{
    set = isl_set_coalesce(set);
    isl_set *hulls = isl_set_n_basic_set(set) > PART_LIMIT ? hulls_of(set) : NULL;
    bool widens = hulls && isl_set_is_bounded(hulls) == isl_bool_true &&
                  (!mode || !(*mode & PARCC_FULL) || isl_set_n_basic_set(set) > FULL_PART_LIMIT);
    isl_basic_set_list *parts = isl_set_get_basic_set_list(widens ? hulls : set);

    if (widens && mode)
        *mode &= ~PARCC_FULL;
    isl_set_free(hulls);
    isl_set_free(set);
    return parts;
}

/* Makes `box` all of a declared array, if its subscripts can say that. An object that is found from
 * an address may include the one before it. */
static void fill_declared(Arena *arena, const Array *array, Box *box)
{
    const Expr *base = array->base;
    if (!base || base->kind != EXPR_ADDRESS || base->arg[0]->kind != EXPR_VAR ||
        base->arg[0]->type->kind != TYPE_ARRAY)
        return;
    int64_t bytes = base->arg[0]->type->size;
    Box whole = {.condition = box->condition, .bounded = true};
    FOR_EACH (stride, array->strides) {
        if (bytes <= 0 || stride->kind != EXPR_INT || stride->integer <= 0 ||
            bytes % stride->integer != 0)
            return;
        PUSH(arena, whole.ranges,
             (Range){ir_long(arena, 0), ir_long(arena, bytes / stride->integer - 1)});
        bytes = stride->integer;
    }
    *box = whole;
}

static void describe_use(const Describer *describer, Stmt *block, const Array *array, int mode,
                         __isl_take isl_set *elements)
{
    Arena *arena = describer->arena;
    isl_basic_set_list *parts = parts_of(isl_set_copy(elements), &mode);

    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
        Box box = bounds_box(describer->table, part, mode & PARCC_FULL);
        if (!box.bounded)
            fill_declared(arena, array, &box);
        if (describer->is_guard && array->written && array->strides.count > 1)
            bounds_tighten(describer->table, &box, elements);
        Expr *sink = ir_var(arena, describer->sink);
        Expr *how = calls_mode(arena, box.full ? mode : mode & ~PARCC_FULL);
        ir_append(arena, set_dims(describer, block, &box, array->strides),
                  box.bounded
                      ? RUNTIME_STMT(arena, "parcc_box", sink, how, ir_long(arena, array->size),
                                     ir_int(arena, &type_int, (int64_t)array->strides.count),
                                     ir_address(arena, dim(describer, 0)))
                      : RUNTIME_STMT(arena, "parcc_object", sink, how));
        isl_basic_set_free(part);
    }
    isl_basic_set_list_free(parts);
    isl_set_free(elements);
}

Expr *boxes_address(Arena *arena, const Array *array, ExprList subscripts)
{
    const Type *bytes = type_pointer(arena, &type_char);
    ExprList outer = {subscripts.at, array->row_dims, 0};
    Expr *address = array->table ? RUNTIME_CALL(arena, "parcc_peek_pointer", bytes,
                                                boxes_address(arena, array->table, outer))
                                 : ir_cast(arena, bytes, ir_clone_expr(arena, array->base));
    for (size_t d = array->row_dims; d < subscripts.count; d++)
        address = ir_binary(arena, OP_ADD, address,
                            ir_binary(arena, OP_MUL,
                                      ir_clone_expr(arena, array->strides.at[d - array->row_dims]),
                                      ir_clone_expr(arena, subscripts.at[d])));
    return address;
}

/* How far the array's base is from the program's pointer. Only that is sure to be in the object. */
static Expr *plane_of(Arena *arena, const Array *array)
{
    return array->plane ? ir_clone_expr(arena, array->plane) : ir_long(arena, 0);
}

static Expr *origin_of(Arena *arena, const Array *array, ExprList subscripts)
{
    Array whole = *array;
    whole.base = array->plane ? array->base->arg[0] : array->base;
    return boxes_address(arena, &whole, subscripts);
}

Range boxes_clip(const Describer *describer, Stmt *block, const Array *array, ExprList outer,
                 const Expr *stride, Range range)
{
    Arena *arena = describer->arena;
    const Type *dim_type = calls_dim_type();
    bool is_bounded = range.first && range.last;
    Expr *is_vast = is_bounded
                        ? ir_binary(arena, OP_GT, ir_binary(arena, OP_SUB, range.last, range.first),
                                    ir_long(arena, VAST_RANGE))
                        : NULL;
    Stmt *clip = RUNTIME_STMT(arena, "parcc_clip", origin_of(arena, array, outer),
                              plane_of(arena, array), ir_address(arena, dim(describer, 0)));

    if (is_bounded && (ir_is_int(is_vast, 0) || ir_equal(range.first, range.last)))
        return range;
    set_dim(describer, block, 0, stride,
            (Range){range.first ? range.first : ir_long(arena, -INT32_MAX),
                    range.last ? range.last : ir_long(arena, INT32_MAX)});
    ir_append(arena, block,
              is_bounded ? ir_if(arena, ir_clone_expr(arena, is_vast), clip, NULL) : clip);
    /* Variables, as the next call uses `dims` again. */
    Var *first = ir_temporary(arena, "least", &type_long),
        *last = ir_temporary(arena, "greatest", &type_long);
    ir_append(arena, block,
              ir_decl(arena, first, ir_member(arena, dim(describer, 0), &dim_type->fields.at[1])));
    ir_append(arena, block,
              ir_decl(arena, last, ir_member(arena, dim(describer, 0), &dim_type->fields.at[2])));
    return (Range){ir_var(arena, first), ir_var(arena, last)};
}

static Range first_range(Table *table, __isl_take isl_set *set)
{
    set = isl_set_project_out(set, isl_dim_set, 1, isl_set_dim(set, isl_dim_set) - 1);
    isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(set));
    Box box = bounds_box(table, hull, false);
    isl_basic_set_free(hull);
    return box.ranges.count ? box.ranges.at[0] : (Range){0};
}

Range boxes_first_range(Table *table, UseList uses)
{
    Arena *arena = table->arena;
    isl_set *all = isl_set_copy(uses.at[0].elements);
    FOR_EACH (use, uses)
        all = isl_set_union(all, isl_set_copy(use.elements));
    Range hull = first_range(table, isl_set_copy(all)), range = {0};
    isl_basic_set_list *parts = isl_set_get_basic_set_list(all);
    int count = hull.first && hull.last ? 0 : isl_basic_set_list_size(parts);

    for (int i = 0; i < count; i++) {
        Range part =
            first_range(table, isl_set_from_basic_set(isl_basic_set_list_get_at(parts, i)));
        if (!part.first || !part.last) {
            range = (Range){0};
            break;
        }
        range.first = i ? ir_binary(arena, OP_MIN, range.first, part.first) : part.first;
        range.last = i ? ir_binary(arena, OP_MAX, range.last, part.last) : part.last;
    }
    isl_basic_set_list_free(parts);
    isl_set_free(all);
    return range.first ? range : hull;
}

/* Appends a loop over the next row subscript, and makes that a parameter of `uses`. */
static Stmt *loop_over_rows(const Describer *describer, Stmt *block, const Array *array,
                            UseList uses, ExprList *rows)
{
    Arena *arena = describer->arena;
    while (array->row_dims > rows->count)
        array = array->table;
    Range range =
        boxes_clip(describer, block, array, *rows, array->strides.at[rows->count - array->row_dims],
                   boxes_first_range(describer->table, uses));
    Var *row = ir_temporary(arena, "row", &type_long),
        *end = ir_temporary(arena, "rows", &type_long);
    isl_id *id = table_parameter(describer->table, row)->id;

    FOR_EACH (use, uses) {
        int count = isl_set_dim(use.elements, isl_dim_param);
        use.elements = isl_set_move_dims(use.elements, isl_dim_param, count, isl_dim_set, 0, 1);
        use_at->elements = isl_set_set_dim_id(use.elements, isl_dim_param, count, isl_id_copy(id));
    }
    PUSH(arena, *rows, ir_var(arena, row));
    ir_append(arena, block,
              ir_decl(arena, end, ir_binary(arena, OP_ADD, range.last, ir_long(arena, 1))));
    return ir_append_for(arena, block, row, range.first, ir_var(arena, end), 1, NULL)->body;
}

static void begin_piece(const Describer *describer, Stmt *block, const Array *array, ExprList rows)
{
    Arena *arena = describer->arena;
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_piece", ir_var(arena, describer->sink),
                           origin_of(arena, array, rows)));
    if (array->plane)
        ir_append(arena, block,
                  RUNTIME_STMT(arena, "parcc_plane", ir_var(arena, describer->sink),
                               plane_of(arena, array)));
}

void boxes_of_array(const Describer *describer, Stmt *block, const Array *array, UseList uses)
{
    ExprList rows = {0};
    if (uses.count == 0)
        return;
    while (rows.count < array->row_dims)
        block = loop_over_rows(describer, block, array, uses, &rows);
    begin_piece(describer, block, array, rows);
    FOR_EACH (use, uses)
        describe_use(describer, block, array, use.mode, use.elements);
}

void boxes_of_bytes(const Describer *describer, Stmt *block, Expr *base, Expr *bytes, int mode)
{
    Arena *arena = describer->arena;
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_bytes", ir_var(arena, describer->sink), base,
                           calls_mode(arena, mode), bytes));
}

void boxes_of_assumption(const Describer *describer, Stmt *block, const Assumption *assumption)
{
    Arena *arena = describer->arena;
    isl_basic_set_list *parts = parts_of(isl_set_copy(assumption->subscripts), NULL);

    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
        Box box = bounds_box(describer->table, part, false);
        /* An empty interval fails the guard. */
        ir_append(
            arena, set_dims(describer, block, &box, assumption->strides),
            RUNTIME_STMT(arena, "parcc_fits", ir_var(arena, describer->sink),
                         ir_long(arena, box.bounded ? assumption->least : 1),
                         ir_long(arena, box.bounded ? assumption->greatest : 0),
                         ir_int(arena, &type_int, box.bounded ? (int64_t)box.ranges.count : 0),
                         ir_address(arena, dim(describer, 0))));
        isl_basic_set_free(part);
    }
    isl_basic_set_list_free(parts);
}
