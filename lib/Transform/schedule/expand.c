/* Removes the dependences that come from reusing a scalar or a scratch array. In
 *
 *     for (i...) for (j...) { s = 0; for (k...) s += a[i][k] * b[k][j]; c[i][j] = s; }
 *
 * no value of s crosses an iteration of i or j, so s becomes s[i][j]. Uses of a scalar that share
 * no value, its webs, expand separately. */
#include "Transform/schedule/formula.h"

#include <isl/aff.h>
#include <isl/flow.h>
#include <isl/id.h>
#include <isl/space.h>

typedef struct Flow {
    Atom *reader;
    size_t webs[MODEL_ATOM_LIMIT]; /* by atom: a label that the atoms of one web share */
    int depths[MODEL_ATOM_LIMIT];  /* by atom: how many outer loops no value for it crosses */
} Flow;

static int level_before(void *first, void *second)
{
    const Atom *a = first, *b = second;
    return 2 * atom_shared_depth(a, b) + (a->index < b->index);
}

static int uncrossed_depth(__isl_keep isl_map *pairs, int depth)
{
    for (int dim = 0; dim < depth; dim++)
        if (!map_proved_empty(
                isl_map_order_lt(isl_map_copy(pairs), isl_dim_in, dim, isl_dim_out, dim)))
            return dim;
    return depth;
}

static void join_webs(Flow *flow, const Atom *a, const Atom *b)
{
    size_t from = flow->webs[a->index], to = flow->webs[b->index];
    for (size_t i = 0; i < MODEL_ATOM_LIMIT; i++)
        if (flow->webs[i] == from)
            flow->webs[i] = to;
}

static isl_stat note_flow(__isl_take isl_map *pairs, int must, void *source, void *data)
{
    Flow *flow = data;
    const Atom *writer = source, *reader = flow->reader;
    (void)must;
    if (isl_map_is_empty(pairs) != isl_bool_true) {
        int depth = uncrossed_depth(pairs, atom_shared_depth(writer, reader));
        flow->depths[reader->index] = MIN(flow->depths[reader->index], depth);
        join_webs(flow, writer, reader);
    }
    isl_map_free(pairs);
    return isl_stat_ok;
}

/* Returns false if `read` may see a value from before the nest. */
static bool trace(Flow *flow, const Use *read)
{
    isl_access_info *info = isl_access_info_alloc(isl_map_copy(read->elements), read->atom,
                                                  level_before, (int)read->store->uses.count);
    FOR_EACH (use, read->store->uses)
        if (use->is_write)
            info = isl_access_info_add_source(info, isl_map_copy(use->elements), use->certain,
                                              use->atom);
    isl_flow *sources = isl_access_info_compute_flow(info);
    flow->reader = read->atom;
    bool defined = isl_flow_foreach(sources, note_flow, flow) == isl_stat_ok &&
                   map_proved_empty(isl_flow_get_no_source(sources, 1)) &&
                   map_proved_empty(isl_flow_get_no_source(sources, 0));
    isl_flow_free(sources);
    return defined;
}

static bool trace_reads(Flow *flow, const Store *store)
{
    for (size_t i = 0; i < MODEL_ATOM_LIMIT; i++) {
        flow->webs[i] = store->array ? 0 : i;
        flow->depths[i] = MODEL_DEPTH_LIMIT;
    }
    FOR_EACH (use, store->uses)
        if (!use->is_write && !trace(flow, use))
            return false;
    return true;
}

/* var[outer counters...][the array's own subscripts...] */
static Expr *element_of(Model *model, const Store *expansion, const Use *use, int depth)
{
    Arena *arena = model->arena;
    Expr *element = ir_var(arena, expansion->var);
    for (int dim = 0; dim < depth; dim++)
        element = ir_index(arena, element, ir_var(arena, use->atom->loops[dim]->counter->var));
    for (int dim = 0; dim < isl_map_dim(use->elements, isl_dim_out); dim++)
        element = ir_index(
            arena, element,
            formula_coordinate(model->table, use->access->elements, dim, use->access->domain));
    return element;
}

static __isl_give isl_map *expanded_elements(const Use *use, int depth)
{
    isl_map *outer = isl_set_identity(isl_set_copy(use->atom->domain));
    outer = isl_map_project_out(outer, isl_dim_out, depth, use->atom->depth - depth);
    return isl_map_flat_range_product(outer, isl_map_copy(use->elements));
}

/* Whether each subscript follows one counter at most, as it does not in band[i][j - i]. */
static bool is_upright(const Use *use)
{
    isl_pw_multi_aff *subscripts = isl_pw_multi_aff_gist(
        isl_pw_multi_aff_from_map(isl_map_copy(use->elements)), isl_set_copy(use->atom->domain));
    bool upright = true;
    for (int i = 0; i < isl_map_dim(use->elements, isl_dim_out); i++) {
        isl_pw_aff *subscript = isl_pw_multi_aff_get_at(subscripts, i);
        int counters = 0;
        for (int dim = 0; dim < use->atom->depth; dim++)
            counters += isl_pw_aff_involves_dims(subscript, isl_dim_in, dim, 1) != isl_bool_false;
        upright &= counters <= 1;
        isl_pw_aff_free(subscript);
    }
    isl_pw_multi_aff_free(subscripts);
    return upright;
}

/* Whether the box around the expansion is about as large as some array that its users touch. */
static bool is_bounded(const Store *expansion)
{
    FOR_EACH (use, expansion->uses)
        FOR_EACH (other, use->atom->uses) {
            if (!other->access || !other->certain || other->access->array->is_local)
                continue;
            isl_map *owner = isl_map_apply_range(isl_map_reverse(isl_map_copy(other->elements)),
                                                 isl_map_copy(use->elements));
            isl_bool functional = isl_map_is_single_valued(owner);
            isl_map_free(owner);
            if (functional == isl_bool_true && is_upright(other))
                return true;
        }
    return false;
}

static void remove_use(UseList *uses, const Use *removed)
{
    size_t kept = 0;
    FOR_EACH (use, *uses)
        if (use != removed)
            uses->at[kept++] = use;
    uses->count = kept;
}

/* The instances of `write` whose values remain at the end of the nest. */
static __isl_give isl_set *last_writers(const Use *write)
{
    isl_set *last = isl_set_copy(write->atom->domain);
    FOR_EACH (use, write->store->uses)
        if (use->is_write)
            last = isl_set_subtract(
                last, isl_map_domain(isl_map_intersect(use_conflicts(write, use),
                                                       atom_precedes(write->atom, use->atom))));
    return isl_set_coalesce(last);
}

/* An atom that follows the last writers, and copies what they wrote into the array itself. */
static Atom *copy_out(Model *model, const Use *write, Store *expansion, int depth)
{
    Arena *arena = model->arena;
    Stmt *copy = ir_assign(arena, ir_clone_expr(arena, write->expr),
                           element_of(model, expansion, write, depth));
    Stmt *body = ir_block(arena);
    isl_set *last = last_writers(write);
    Atom *atom = atom_new(model, write->access->statement->loop, body, isl_set_copy(last));
    Store *array = NULL;

    FOR_EACH (store, model->stores)
        if (store != write->store && store->array == write->store->array)
            array = store;
    if (!array) {
        array = NEW(arena, Store, .array = write->store->array);
        PUSH(arena, model->stores, array);
    }
    ir_append(arena, body, copy);
    atom->index = write->atom->index;
    atom_add_use(model, atom, (Use){.store = expansion, .expr = copy->expr, .certain = true},
                 isl_map_intersect_domain(expanded_elements(write, depth), isl_set_copy(last)));
    atom_add_use(model, atom,
                 (Use){.store = array,
                       .access = write->access,
                       .expr = copy->target,
                       .is_write = true,
                       .certain = true},
                 isl_map_intersect_domain(isl_map_copy(write->elements), last));
    return atom;
}

static bool is_live_out(const Model *model, const Array *array)
{
    return array && !array->is_local &&
           (!array->var || vars_contain(&model->table->nest->live_out, array->var));
}

static void expand_web(Model *model, UseList web, int depth, AtomList *copies)
{
    Arena *arena = model->arena;
    const Store *store = web.at[0]->store;
    Store *expansion = NEW(arena, Store, .element = web.at[0]->expr->type);
    const Type *type = expansion->element;

    for (int dim = 0; dim < depth + isl_map_dim(web.at[0]->elements, isl_dim_out); dim++)
        type = type_array(arena, type, 1);
    expansion->var =
        ir_temporary(arena, store->array ? store->array->name : store->var->name, type);
    PUSH(arena, model->stores, expansion);
    FOR_EACH (use, web)
        if (use->is_write && is_live_out(model, store->array))
            PUSH(arena, *copies, copy_out(model, use, expansion, depth));
    FOR_EACH (use, web) {
        *use->expr = *element_of(model, expansion, use, depth);
        remove_use(&use->atom->uses, use);
        atom_add_use(model, use->atom,
                     (Use){.store = expansion,
                           .expr = use->expr,
                           .is_write = use->is_write,
                           .certain = use->certain},
                     expanded_elements(use, depth));
    }
    expansion->bounded = is_bounded(expansion);
}

/* How many outer loops leave the subscripts alone. Copies for more would be mostly unused. */
static int still_depth(const Use *use)
{
    int depth = 0;
    while (depth < use->atom->depth && use->strides[depth] == STRIDE_NONE)
        depth++;
    return depth;
}

static bool expand(Model *model, const Store *store, AtomList *copies)
{
    Flow flow;
    if (!trace_reads(&flow, store))
        return false;
    for (size_t label = 0; label < MODEL_ATOM_LIMIT; label++) {
        UseList web = {0};
        int depth = MODEL_DEPTH_LIMIT;
        FOR_EACH (use, store->uses)
            if (flow.webs[use->atom->index] == label) {
                PUSH(model->arena, web, use);
                depth = MIN(depth, flow.depths[use->atom->index]);
                depth = MIN(depth, atom_shared_depth(use->atom, web.at[0]->atom));
                depth = MIN(depth, still_depth(use));
            }
        if (web.count > 0 && store->array && !store->array->is_local && depth == 0)
            return false;
        if (web.count > 0)
            expand_web(model, web, depth, copies);
    }
    return true;
}

static size_t rank_of(const Array *array)
{
    return array->row_dims + array->strides.count;
}

/* An array is scratch if it is local, or is read and has fewer dimensions than some result. */
static bool is_scratch(const Model *model, const Store *store)
{
    const Array *array = store->array;
    bool is_read = false, is_smaller = false;

    FOR_EACH (use, store->uses) {
        if (!use->expr || !use->access->exact || (use->is_write && !use->certain) ||
            !type_is_scalar(use->expr->type) || use->expr->type->size != array->size ||
            !type_equal(use->expr->type, store->uses.at[0]->expr->type) ||
            table_has_opaque(use->access->domain))
            return false;
        is_read |= !use->is_write;
        FOR_EACH (other, use->atom->uses) /* two writes in one atom have no order of their own */
            if (other != use && other->store == store && other->is_write && use->is_write)
                return false;
    }
    FOR_EACH (other, model->table->arrays)
        is_smaller |= other->written && rank_of(other) > rank_of(array);
    return array->is_local || (array->written && !array->table && is_read && is_smaller);
}

static void insert_copies(Model *model, AtomList copies)
{
    AtomList atoms = {0};
    FOR_EACH (atom, model->atoms) {
        PUSH(model->arena, atoms, atom);
        FOR_EACH (copy, copies)
            if (copy->index == atom->index && isl_set_is_empty(copy->domain) != isl_bool_true)
                PUSH(model->arena, atoms, copy);
    }
    for (size_t i = 0; i < atoms.count; i++)
        atoms.at[i]->index = i;
    model->atoms = atoms;
}

bool model_expand(Model *model)
{
    AtomList copies = {0};
    for (size_t i = 0, count = model->stores.count; i < count; i++) {
        const Store *store = model->stores.at[i];
        bool expanded =
            (!store->array || is_scratch(model, store)) && expand(model, store, &copies);
        if (!expanded && (!store->array || store->array->is_local))
            return false;
    }
    insert_copies(model, copies);
    return model->atoms.count <= MODEL_ATOM_LIMIT;
}
