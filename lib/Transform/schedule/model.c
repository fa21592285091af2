/* The model's bookkeeping, and small questions about atoms. */
#include "Transform/schedule/model.h"

#include <isl/aff.h>
#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

/* isl's time grows with the square of the number of convex pieces, or faster. */
enum { SET_PIECE_LIMIT = 10, MAP_PIECE_LIMIT = 64 };

/* Uses up the budget, so that whatever is asked of isl from here on fails at once. */
static void give_up(const Model *model)
{
    isl_ctx_set_error(model->table->isl, isl_error_quota);
    isl_ctx_set_max_operations(model->table->isl, 1);
}

bool model_failed(const Model *model)
{
    return isl_ctx_last_error(model->table->isl) != isl_error_none;
}

__isl_keep isl_set *model_own_set(Model *model, __isl_take isl_set *set)
{
    if (set && isl_set_n_basic_set(set) > SET_PIECE_LIMIT)
        give_up(model);
    PUSH(model->arena, model->sets, set);
    return set;
}

__isl_keep isl_map *model_own_map(Model *model, __isl_take isl_map *map)
{
    if (map && isl_map_n_basic_map(map) > MAP_PIECE_LIMIT)
        give_up(model);
    PUSH(model->arena, model->maps, map);
    return map;
}

__isl_keep isl_set *model_anywhere(Model *model)
{
    return model_own_set(model, isl_set_universe(isl_space_unit(model->table->isl)));
}

Symbol *model_new_counter(Model *model, const char *name)
{
    return table_parameter(model->table, ir_temporary(model->arena, name, &type_long));
}

void model_free(Model *model)
{
    FOR_EACH (set, model->sets)
        isl_set_free(set);
    FOR_EACH (map, model->maps)
        isl_map_free(map);
    FOR_EACH (id, model->ids)
        isl_id_free(id);
}

bool set_proved_empty(__isl_take isl_set *set)
{
    isl_bool empty = isl_set_is_empty(set);
    isl_set_free(set);
    return empty == isl_bool_true;
}

bool map_proved_empty(__isl_take isl_map *map)
{
    return set_proved_empty(isl_map_wrap(map));
}

bool set_proved_single(__isl_take isl_set *set)
{
    isl_set *copy = isl_set_copy(set);
    return map_proved_empty(isl_set_lex_lt_set(set, copy));
}

Atom *atom_new(Model *model, Loop *loop, Stmt *body, __isl_take isl_set *domain)
{
    Atom *atom = NEW(model->arena, Atom, .depth = loop ? loop->depth + 1 : 0, .body = body);
    for (; loop; loop = loop->parent)
        atom->loops[loop->depth] = loop;
    atom->id =
        isl_id_alloc(model->table->isl, arena_printf(model->arena, "A%zu", model->ids.count), atom);
    PUSH(model->arena, model->ids, atom->id);
    atom->domain = model_own_set(model, isl_set_set_tuple_id(domain, isl_id_copy(atom->id)));
    return atom;
}

static Stride stride_along(__isl_keep isl_multi_aff *subscripts, int dim)
{
    Stride stride = STRIDE_NONE;
    int rank = isl_multi_aff_size(subscripts);
    for (int i = 0; i < rank; i++) {
        isl_aff *subscript = isl_multi_aff_get_at(subscripts, i);
        isl_val *step = isl_val_abs(isl_aff_get_coefficient_val(subscript, isl_dim_in, dim));
        if (isl_aff_involves_dims(subscript, isl_dim_in, dim, 1) != isl_bool_false)
            stride = stride == STRIDE_NONE && i == rank - 1 &&
                             isl_val_is_one(step) == isl_bool_true &&
                             isl_aff_involves_locals(subscript) == isl_bool_false
                         ? STRIDE_UNIT
                         : STRIDE_FAR;
        isl_val_free(step);
        isl_aff_free(subscript);
    }
    return stride;
}

static isl_stat widen_strides(__isl_take isl_set *where, __isl_take isl_multi_aff *subscripts,
                              void *data)
{
    Use *use = data;
    for (int dim = 0; dim < use->atom->depth; dim++)
        use->strides[dim] = MAX(use->strides[dim], stride_along(subscripts, dim));
    isl_set_free(where);
    isl_multi_aff_free(subscripts);
    return isl_stat_ok;
}

static void find_strides(Use *use)
{
    if (isl_map_is_single_valued(use->elements) != isl_bool_true) {
        for (int dim = 0; dim < use->atom->depth; dim++)
            use->strides[dim] = STRIDE_FAR;
        return;
    }
    isl_pw_multi_aff *subscripts = isl_pw_multi_aff_from_map(isl_map_copy(use->elements));
    isl_pw_multi_aff_foreach_piece(subscripts, widen_strides, use);
    isl_pw_multi_aff_free(subscripts);
}

Use *atom_add_use(Model *model, Atom *atom, Use use, __isl_take isl_map *elements)
{
    Use *added = arena_copy(model->arena, &use, sizeof use);
    added->atom = atom;
    added->elements =
        model_own_map(model, isl_map_set_tuple_id(elements, isl_dim_in, isl_id_copy(atom->id)));
    find_strides(added);
    PUSH(model->arena, atom->uses, added);
    PUSH(model->arena, use.store->uses, added);
    return added;
}

int atom_shared_depth(const Atom *a, const Atom *b)
{
    int depth = 0;
    while (depth < a->depth && a->loops[depth] == b->loops[depth])
        depth++;
    return depth;
}

__isl_give isl_map *atom_precedes(const Atom *a, const Atom *b)
{
    isl_space *space = isl_space_map_from_domain_and_range(
        isl_space_drop_all_params(isl_set_get_space(a->domain)),
        isl_space_drop_all_params(isl_set_get_space(b->domain)));
    int depth = atom_shared_depth(a, b);
    return a->index < b->index ? isl_map_lex_le_first(space, depth)
                               : isl_map_lex_lt_first(space, depth);
}

__isl_give isl_map *atom_counter(const Atom *atom, int dim)
{
    isl_space *space = isl_space_drop_all_params(isl_set_get_space(atom->domain));
    return isl_map_from_aff(
        isl_aff_var_on_domain(isl_local_space_from_space(space), isl_dim_set, dim));
}

static bool count_operation(Expr *expr, void *data)
{
    *(int *)data += expr->kind == EXPR_CALL ? 10 : expr->op == OP_DIV ? 4 : expr->arity > 1;
    return expr->kind != EXPR_INDEX;
}

int atom_cost(const Atom *atom)
{
    int cost = 0;
    ir_walk_exprs(atom->body, count_operation, &cost);
    return MAX(cost, 1);
}

__isl_give isl_map *use_conflicts(const Use *a, const Use *b)
{
    return isl_map_apply_range(isl_map_copy(a->elements),
                               isl_map_reverse(isl_map_copy(b->elements)));
}
