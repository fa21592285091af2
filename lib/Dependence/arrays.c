/* Each reference is an anchor plus an offset. References with the same anchor form an array. An
 * anchor is an invariant pointer, an object, a fresh allocation, or a pointer loaded from another
 * array, which makes the reference part of a row. */
#include "Dependence/arrays.h"

#include "Dependence/exchange.h"
#include "Dependence/flat.h"
#include "Dependence/hoist.h"
#include "Dependence/subscripts.h"
#include "IR/print.h"

#include <isl/id.h>
#include <isl/space.h>
#include <stdlib.h>

enum { FLAT_RANK_LIMIT = 4 };

typedef struct Bound {
    Expr *subscript;
    int64_t length;
    bool is_outermost;
} Bound;

typedef struct Path Path;
struct Path {
    Reference reference;
    Expr *anchor;
    Offset offset; /* up to the first member... */
    Poly within;   /* ...and in bytes from there */
    bool in_record, is_placed;
    Poly bytes;
    VEC(Bound) bounds;  /* which C guarantees */
    const Path *row_of; /* loads the anchor */
    isl_pw_aff_list *subscripts;
};

typedef VEC(Path *) PathList;

typedef struct Builder {
    Table *table;
    const References *references;
    PathList paths;
    Refusal *refusal;
} Builder;

Expr *arrays_origin(Expr *value)
{
    while (value->kind == EXPR_ADDRESS || value->kind == EXPR_INDEX || value->kind == EXPR_MEMBER ||
           value->kind == EXPR_BINARY ||
           (value->kind == EXPR_CAST && value->arg[0]->type->kind == TYPE_POINTER))
        value = value->arg[0];
    return value;
}

/* An unsigned long such as ~i is taken to be positive, though as an offset it is negative. */
static bool hides_sign(const Table *table, Poly value)
{
    FOR_EACH (term, value)
        FOR_EACH (factor, term.factors)
            if (factor->type->kind == TYPE_INT && !ir_widens(factor->type, &type_long) &&
                (factor->kind == EXPR_SELECT || !table_is_invariant(table, factor)))
                return true;
    return false;
}

static void add_part(Affine *affine, Path *path, int64_t stride, Expr *index)
{
    Arena *arena = affine->table->arena;
    /* Addresses wrap like unsigned longs, so only a bound on an opaque value needs the true one. */
    int bits = table_is_opaque(affine->table, index) ? 0 : 64;
    Poly value = poly_join_divisions(arena, affine_poly(affine, index, bits));
    if (bits > 0 && hides_sign(affine->table, value))
        value = poly_join_divisions(arena, affine_poly(affine, index, 0));
    if (!poly_is_tame(value)) /* times the stride, it could overflow */
        value = poly_atom(arena, index);
    if (path->in_record)
        path->within = poly_add(arena, path->within, stride, value);
    else if (value.count > 0)
        PUSH(arena, path->offset, (Part){stride, value});
}

/* `s->u` and `s->v` have shapes of their own, unless `s` is itself an array. */
static bool starts_array(const Table *table, const Path *path, const Expr *member)
{
    Expr *origin = arrays_origin(path->anchor);
    return member->type->kind == TYPE_ARRAY && origin->kind == EXPR_VAR && !path->offset.count &&
           table_is_invariant(table, member) && !hoist_is_indexed(table, origin->var);
}

static void trace_pointer(Affine *affine, Path *path, Expr *pointer);

static void trace_place(Affine *affine, Path *path, Expr *place, bool is_accessed)
{
    Arena *arena = affine->table->arena;
    if (place->kind == EXPR_VAR) {
        path->anchor = ir_address(arena, place);
    } else if (place->kind == EXPR_MEMBER) {
        trace_place(affine, path, place->arg[0], is_accessed);
        path->in_record = !starts_array(affine->table, path, place);
        if (path->in_record) {
            path->within =
                poly_add(arena, path->within, 1, poly_constant(arena, place->field->offset));
        } else {
            path->anchor = ir_address(arena, place);
            path->within = (Poly){0};
        }
    } else {
        const Type *base = place->arg[0]->type;
        if (base->kind == TYPE_POINTER)
            trace_pointer(affine, path, place->arg[0]);
        else
            trace_place(affine, path, place->arg[0], is_accessed);
        add_part(affine, path, place->type->size, place->arg[1]);
        /* A last member of length 1 often stands for a longer one. */
        if (is_accessed && base->kind == TYPE_ARRAY && base->length > 1)
            PUSH(arena, path->bounds,
                 (Bound){place->arg[1], base->length, place->arg[0]->kind == EXPR_VAR});
    }
}

static void trace_pointer(Affine *affine, Path *path, Expr *pointer)
{
    Arena *arena = affine->table->arena;
    if (pointer->kind == EXPR_ADDRESS) {
        trace_place(affine, path, pointer->arg[0], false);
    } else if (pointer->kind == EXPR_CAST && pointer->arg[0]->type->kind == TYPE_POINTER) {
        trace_pointer(affine, path, pointer->arg[0]);
    } else if (pointer->kind == EXPR_BINARY) {
        Expr *index = pointer->arg[1];
        if (pointer->op == OP_SUB)
            index = ir_unary(arena, OP_NEG, ir_cast(arena, &type_long, index));
        trace_pointer(affine, path, pointer->arg[0]);
        add_part(affine, path, MAX(pointer->type->base->size, 1), index);
    } else {
        path->anchor = pointer;
    }
}

/* `(n + 1) * sizeof *a` for an int n wraps only if it is negative, and no memset survives that. */
static Poly bulk_size(Affine *affine, Expr *bytes)
{
    if (!table_is_opaque(affine->table, bytes))
        return affine_poly(affine, bytes, 0);
    Poly size = affine_poly(affine, bytes, 64);
    FOR_EACH (term, size)
        if (ABS(term.coefficient) > INT16_MAX || term.factors.count > 1 ||
            (term.factors.count == 1 && term.factors.at[0]->type->size > type_int.size))
            return affine_poly(affine, bytes, 0);
    return size;
}

static Path *trace(Builder *builder, Reference reference)
{
    Arena *arena = builder->table->arena;
    Affine affine = {.table = builder->table, .domain = reference.access->domain};
    Path *path = NEW(arena, Path, .reference = reference);
    Expr *place = reference.place;

    trace_place(&affine, path, place, !reference.bytes);
    path->bytes = reference.bytes
                      ? bulk_size(&affine, reference.bytes)
                      : poly_constant(arena, place->kind == EXPR_MEMBER ? place->field->size
                                                                        : place->type->size);
    const Symbol *symbol =
        path->anchor->kind == EXPR_VAR ? table_symbol(builder->table, path->anchor->var) : NULL;
    FOR_EACH (earlier, builder->paths)
        if (symbol && earlier->reference.access == symbol->load)
            path->row_of = earlier;
    return path;
}

static int64_t constant_term(Poly poly)
{
    FOR_EACH (term, poly)
        if (term.factors.count == 0)
            return term.coefficient;
    return 0;
}

/* Rows are one array if their pointers are the same member of one table's elements. */
static bool same_array(const Path *a, const Path *b)
{
    if (!a->row_of || !b->row_of)
        return ir_equal(a->anchor, b->anchor);
    return same_array(a->row_of, b->row_of) &&
           constant_term(a->row_of->within) == constant_term(b->row_of->within);
}

static bool cannot_trace(Builder *builder, const Path *path)
{
    const Expr *expr = path->reference.access->expr;
    return refuse(builder->refusal, REASON_POINTER, expr->location,
                  print_brief(builder->table->arena, expr));
}

static bool chase(Builder *builder, PathList paths, Array *array)
{
    Table *table = builder->table;
    FOR_EACH (path, paths) {
        if (path->reference.access->is_write)
            return cannot_trace(builder, paths.at[0]);
        PUSH(table->arena, table->chased, path->reference.access);
    }
    array->is_local = table->has_effects = true;
    return true;
}

static bool identify(Builder *builder, PathList paths, Array *array)
{
    Table *table = builder->table;
    const Path *path = paths.at[0];
    Expr *origin = arrays_origin(path->anchor);
    const Symbol *symbol = origin->kind == EXPR_VAR ? table_symbol(table, origin->var) : NULL;

    array->name = origin->kind == EXPR_VAR ? origin->var->name : "memory";
    if (path->row_of && path->row_of->reference.access->array->is_local)
        return chase(builder, paths, array);
    if (path->row_of) {
        array->table = path->row_of->reference.access->array;
        array->row_dims = array->table->row_dims + array->table->strides.count;
        array->name = arena_printf(table->arena, "%s_rows", array->table->name);
        return true;
    }
    if (symbol && symbol->allocation) {
        array->allocation = symbol->allocation;
        array->is_local = true;
        array->scope = symbol->scope;
        return true;
    }
    if (origin->kind == EXPR_VAR && !type_is_scalar(origin->type))
        array->var = origin->var;
    FOR_EACH (local, builder->references->locals)
        if (local.var == array->var) {
            array->is_local = true;
            array->scope = local.scope;
            return true;
        }
    /* A record that is assigned as a whole is among the assigned variables, but does not move. */
    if (!array->var && !table_is_invariant(table, path->anchor))
        return chase(builder, paths, array);
    array->base = path->anchor;
    array->plane = array->base->kind == EXPR_BINARY ? array->base->arg[1] : NULL;
    if (path->anchor->kind == EXPR_ADDRESS && path->anchor->arg[0]->kind == EXPR_MEMBER)
        array->name = path->anchor->arg[0]->field->name;
    return true;
}

static int64_t common_divisor(int64_t divisor, int64_t scale, Poly poly)
{
    FOR_EACH (term, poly)
        divisor = poly_gcd(divisor, scale * term.coefficient);
    return divisor;
}

/* The largest unit in which every reference starts and ends on a whole number. */
static int64_t element_size(PathList paths)
{
    int64_t size = 0;
    FOR_EACH (path, paths) {
        size = common_divisor(common_divisor(size, 1, path->within), 1, path->bytes);
        FOR_EACH (part, path->offset)
            size = common_divisor(size, part.stride, part.value);
    }
    return MAX(size, 1);
}

/* The offset in the terms of subscripts.h. It is flat if rows cannot be told apart anyway. */
static Offset whole_offset(Arena *arena, const Path *path, bool flat)
{
    Offset offset = {0};
    FOR_EACH (part, path->offset)
        PUSH(arena, offset,
             flat ? (Part){1, poly_add(arena, (Poly){0}, part.stride, part.value)} : part);
    PUSH(arena, offset, (Part){1, path->within});
    return offset;
}

/* Of a[i * n + j], a bound would say nothing but that the access might not be made. */
static bool has_rows(const Table *table, Expr *subscript)
{
    Poly poly = poly_from(&(PolyRules){.arena = table->arena}, subscript, 64);
    FOR_EACH (term, poly)
        FOR_EACH (factor, term.factors)
            if (term.factors.count > 1 && table_is_invariant(table, factor))
                return true;
    return false;
}

static __isl_give isl_set *within_bounds(Affine *affine, const Path *path)
{
    isl_set *domain = isl_set_copy(affine->domain);
    FOR_EACH (bound, path->bounds) {
        if (has_rows(affine->table, bound.subscript))
            continue;
        isl_pw_aff *subscript = affine_value(affine, bound.subscript);
        isl_pw_aff *length = affine_term(affine, (Term){.coefficient = bound.length});
        isl_set *valid = isl_pw_aff_nonneg_set(isl_pw_aff_copy(subscript));
        valid = isl_set_intersect(valid, isl_pw_aff_lt_set(subscript, length));
        if (table_has_opaque(valid) || (bound.is_outermost && table_has_opaque(affine->domain)))
            domain = isl_set_intersect(domain, isl_set_copy(valid));
        isl_set_free(valid);
    }
    return domain;
}

static bool has_opaque(__isl_keep isl_pw_aff_list *values)
{
    bool found = false;
    for (int d = 0; d < isl_pw_aff_list_size(values); d++) {
        isl_set *line = isl_set_from_pw_aff(isl_pw_aff_list_get_at(values, d));
        found |= table_has_opaque(line);
        isl_set_free(line);
    }
    return found;
}

/* The subscripts that `access` may ever have, without those that select a row. */
static __isl_give isl_set *subscripts_in_row(const Access *access)
{
    isl_set *elements = isl_set_copy(access->elements);
    return table_project(isl_set_project_out(elements, isl_dim_set, 0, access->array->row_dims),
                         NULL, NULL);
}

/* Whether no subscript but the first can reach as far as the stride before it, as with the members
 * of `atoms[next[j]]`. Distinct subscripts then name distinct bytes, with no need of a guard. */
static bool is_well_nested(const Array *array, const Access *access)
{
    isl_set *subscripts = subscripts_in_row(access);
    isl_set *nested = isl_set_universe(isl_set_get_space(subscripts));
    bool is_constant = true;

    for (size_t d = 1; d < array->strides.count && is_constant; d++) {
        const Expr *outer = array->strides.at[d - 1], *inner = array->strides.at[d];
        is_constant = outer->kind == EXPR_INT && inner->kind == EXPR_INT;
        int64_t length = is_constant ? MIN(outer->integer / inner->integer, INT32_MAX) : 0;
        nested = isl_set_lower_bound_si(nested, isl_dim_set, d, 0);
        nested = isl_set_upper_bound_si(nested, isl_dim_set, d, (int)length - 1);
    }
    bool holds = is_constant && isl_set_is_subset(subscripts, nested) == isl_bool_true;
    isl_set_free(subscripts);
    isl_set_free(nested);
    return holds;
}

/* The guard cannot vouch for the rows of an array that a subscript may run out of, nor for those
 * of an array that does not exist yet. Such an access may be to any element. */
static void blur_unverifiable(const Array *array)
{
    bool is_nested = true;
    if (array->strides.count == 1 || !array->written)
        return;
    FOR_EACH (access, array->accesses)
        is_nested = is_nested && is_well_nested(array, access);
    FOR_EACH (access, array->accesses) {
        isl_set *subscripts = subscripts_in_row(access);
        if (!is_nested && (array->is_local || isl_set_is_bounded(subscripts) != isl_bool_true)) {
            access->elements = isl_set_eliminate(access->elements, isl_dim_set, array->row_dims,
                                                 array->strides.count);
            access->exact = false;
            access->partial = true;
        }
        isl_set_free(subscripts);
    }
}

static bool is_zero(__isl_keep isl_pw_aff_list *subscripts, size_t d)
{
    isl_set *others = isl_pw_aff_non_zero_set(isl_pw_aff_list_get_at(subscripts, (int)d));
    bool holds = isl_set_is_empty(others) == isl_bool_true;
    isl_set_free(others);
    return holds;
}

/* How far the reference reaches in each of the last few dimensions: a call may span whole rows. */
static __isl_give isl_pw_aff_list *extents_of(Affine *affine, const Array *array, const Path *path)
{
    Arena *arena = affine->table->arena;
    isl_pw_aff_list *extents = isl_pw_aff_list_alloc(affine->table->isl, 1);
    Poly units = poly_add(arena, (Poly){0}, 1, path->bytes);
    int64_t count;

    FOR_EACH (term, units)
        term_at->coefficient /= array->size;
    for (size_t d = array->lengths.count; d-- > 0 && array->written;) {
        Expr *rows =
            path->reference.bytes && is_zero(path->subscripts, array->row_dims + d)
                ? flat_count_rows(affine->table, poly_expr(arena, units), array->lengths.at[d])
                : NULL;
        if (!rows)
            break;
        extents = isl_pw_aff_list_insert(extents, 0, affine_term(affine, array->lengths.at[d]));
        units = affine_poly(affine, rows, 0);
    }
    return poly_is_constant(units, &count) && count == 1
               ? extents
               : isl_pw_aff_list_insert(extents, 0, affine_sum(affine, units));
}

static void find_elements(Table *table, Array *array, Path *path, Shape shape, Offset offset)
{
    Access *access = path->reference.access;
    Affine affine = {.table = table, .domain = access->domain};

    affine.domain = within_bounds(&affine, path);
    path->subscripts = subscripts_of_offset(&affine, shape, offset);
    if (array->table)
        path->subscripts = isl_pw_aff_list_concat(isl_pw_aff_list_copy(path->row_of->subscripts),
                                                  path->subscripts);
    isl_pw_aff_list *extents = extents_of(&affine, array, path);
    access->exact = !has_opaque(path->subscripts) && !has_opaque(extents);
    access->elements = subscripts_set(&affine, isl_pw_aff_list_copy(path->subscripts), extents);
    isl_pw_aff_list_free(extents);
    access->elements = isl_set_set_tuple_id(access->elements, isl_id_copy(array->id));
    access->addressed = table_keep(table, isl_set_copy(access->elements));
    isl_set_free(affine.domain);
}

/* A call that spans rows, or an array that no guard will see, has no use for constant strides. */
static bool is_flat(const Array *array, PathList paths)
{
    FOR_EACH (path, paths)
        if (path->reference.bytes && path->offset.count == 0)
            return true;
    return array->is_local;
}

static bool build_array(Builder *builder, PathList paths)
{
    Table *table = builder->table;
    Arena *arena = table->arena;
    Array *array = NEW(arena, Array, .size = element_size(paths));
    Offset *offsets = arena_alloc(arena, paths.count * sizeof(Offset));

    if (!identify(builder, paths, array))
        return false;
    array->id = isl_id_alloc(table->isl, array->name, array);
    PUSH(arena, table->arrays, array);
    for (size_t i = 0; i < paths.count; i++) {
        Access *access = paths.at[i]->reference.access;
        access->array = array;
        array->written |= access->is_write;
        PUSH(arena, array->accesses, access);
        offsets[i] = whole_offset(arena, paths.at[i], is_flat(array, paths));
    }
    Shape shape = subscripts_shape(table, offsets, paths.count, array->size);
    array->strides = subscripts_strides(table, shape);
    for (size_t d = 1; d < shape.count; d++)
        PUSH(arena, array->lengths, subscripts_length(table, shape, d));
    for (size_t i = 0; i < paths.count; i++)
        find_elements(table, array, paths.at[i], shape, offsets[i]);
    blur_unverifiable(array);
    return true;
}

/* The guard sees the rows as they are on entry, so their pointers must not change. */
static bool check_row(Builder *builder, const Path *path)
{
    const Access *load = path->row_of->reference.access;
    isl_set *pointers = table_project(isl_set_copy(load->elements), NULL, NULL);
    bool stable = true;

    FOR_EACH (access, load->array->accesses)
        if (access->is_write) {
            isl_set *written = table_project(isl_set_copy(access->elements), NULL, NULL);
            stable &= isl_set_is_disjoint(written, pointers) == isl_bool_true;
            isl_set_free(written);
        }
    isl_set_free(pointers);
    if (!stable && builder->table->nest->in_order)
        stable = load->array->permuted =
            exchange_spares(builder->table, load, path->reference.access);
    if (load->array->table && load->array->table->permuted)
        stable = false;
    return stable || cannot_trace(builder, path);
}

static PathList group_of(const Builder *builder, const Path *first)
{
    PathList group = {0};
    FOR_EACH (path, builder->paths)
        if (same_array(first, path))
            PUSH(builder->table->arena, group, path);
    return group;
}

/* Finds rows of constant length. Planes become arrays of their own, which the guard can tell apart
 * better than isl can. */
static void separate_planes(Builder *builder, PathList paths)
{
    Table *table = builder->table;
    Arena *arena = table->arena;
    Offset *offsets = arena_alloc(arena, paths.count * sizeof(Offset));
    isl_set **domains = (isl_set **)arena_alloc(arena, paths.count * sizeof(isl_set *));
    Expr *origin = arrays_origin(paths.at[0]->anchor);
    bool is_movable =
        !paths.at[0]->row_of && origin->kind == EXPR_VAR && table_is_invariant(table, origin);

    for (size_t i = 0; i < paths.count; i++) {
        offsets[i] = paths.at[i]->offset;
        domains[i] = paths.at[i]->reference.access->domain;
    }
    for (int rank = 1;
         rank < FLAT_RANK_LIMIT && subscripts_split_rows(table, offsets, domains, paths.count);
         rank++)
        for (size_t i = 0; i < paths.count; i++)
            paths.at[i]->offset = offsets[i];
    Shape shape = subscripts_shape(table, offsets, paths.count, element_size(paths));
    FOR_EACH (path, paths) {
        Poly plane = is_movable ? subscripts_take_plane(table, shape, &path->offset) : (Poly){0};
        path->is_placed = true;
        if (plane.count > 0)
            path->anchor = ir_binary(arena, OP_ADD,
                                     ir_cast(arena, type_pointer(arena, &type_char), path->anchor),
                                     poly_expr(arena, plane));
    }
}

static bool build_arrays(Builder *builder)
{
    FOR_EACH (path, builder->paths)
        if (!path->is_placed)
            separate_planes(builder, group_of(builder, path));
    FOR_EACH (path, builder->paths)
        if (!path->reference.access->array && !build_array(builder, group_of(builder, path)))
            return false;
    FOR_EACH (path, builder->paths)
        if (path->reference.access->array->table && !check_row(builder, path))
            return false;
    return true;
}

bool arrays_build(Table *table, const References *references, Refusal *refusal)
{
    Builder builder = {.table = table, .references = references, .refusal = refusal};
    FOR_EACH (reference, references->all)
        PUSH(table->arena, builder.paths, trace(&builder, reference));
    bool built = build_arrays(&builder);
    FOR_EACH (path, builder.paths)
        isl_pw_aff_list_free(path->subscripts);
    return built;
}
