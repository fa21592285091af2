/* Decides where values live. An expansion gets memory at the innermost node that holds all the uses
 * of each element, and only for the subscripts that vary within that node: so s[i][j] is a scalar
 * again if the loops over i and j stayed outside its uses. */
#include "Transform/schedule/generate.h"

#include "Partition/calls.h"

enum { STACK_ELEMENTS = 1024 };

struct Buffer {
    const Buffer *outer;
    const Store *store;
    Var *memory;
    VarList origins, extents; /* by subscript; NULL where it is fixed */
    Expr *bytes;              /* of scratch memory */
};

struct Promotion {
    const Promotion *outer;
    const Use *use;
    Var *value;
    Stmt *write_back;
};

static const Buffer *buffer_of(Site site, const Var *expansion)
{
    const Buffer *buffer = site.buffers;
    while (buffer && buffer->store->var != expansion)
        buffer = buffer->outer;
    return buffer;
}

static Expr *offset_in(Arena *arena, const Buffer *buffer, const Expr *element, size_t rank)
{
    if (rank == 0)
        return ir_long(arena, 0);
    Expr *offset = offset_in(arena, buffer, element->arg[0], rank - 1);
    if (!buffer->origins.at[rank - 1])
        return offset;
    Expr *within =
        ir_binary(arena, OP_SUB, element->arg[1], ir_var(arena, buffer->origins.at[rank - 1]));
    if (!ir_is_int(offset, 0))
        offset = ir_binary(arena, OP_MUL, offset, ir_var(arena, buffer->extents.at[rank - 1]));
    return ir_binary(arena, OP_ADD, offset, within);
}

typedef struct Copier {
    Site site;
    const Atom *atom;
} Copier;

static Expr *relocate(Expr *expr, void *data)
{
    const Copier *copier = data;
    Arena *arena = copier->site.arena;

    for (const Promotion *promotion = copier->site.promotions; promotion;
         promotion = promotion->outer)
        if (promotion->use->atom == copier->atom && ir_equal(promotion->use->expr, expr))
            return ir_var(arena, promotion->value);
    const Var *root = type_is_scalar(expr->type) ? ir_root_var(expr) : NULL;
    const Buffer *buffer = root ? buffer_of(copier->site, root) : NULL;
    if (!buffer)
        return expr;
    Expr *memory = ir_var(arena, buffer->memory);
    return buffer->memory->type == buffer->store->element
               ? memory
               : ir_index(arena, memory, offset_in(arena, buffer, expr, buffer->origins.count));
}

Stmt *storage_stmt(Site site, const Piece *piece, const Stmt *stmt, Expr *const *counters)
{
    Stmt *copy = ir_clone_fresh(site.arena, stmt);
    ir_rewrite(copy, relocate, &(Copier){site, piece->atom});
    for (int dim = 0; dim < piece->atom->depth; dim++) {
        const Var *counter = piece->atom->loops[dim]->counter->var;
        if (!ir_stmt_mentions(copy, counter))
            continue;
        Expr *value = counters ? counters[dim] : NULL;
        if (!value) {
            isl_set *values = line_projection(isl_set_copy(piece->instances), dim);
            value = formula_coordinate(site.generator->model->table, values, 0, site.context);
            isl_set_free(values);
        }
        ir_substitute(site.arena, copy, counter, value);
    }
    return copy;
}

Expr *storage_expr(Site site, const Piece *piece, const Expr *expr, Expr *const *counters)
{
    return storage_stmt(site, piece, ir_eval(site.arena, ir_clone_expr(site.arena, expr)), counters)
        ->expr;
}

/* Whether each element is touched at one position of the axis alone. */
static bool iterations_divide(const Plan *plan, const Store *store)
{
    isl_map *places = NULL;
    FOR_EACH (use, store->uses) {
        const Piece *piece = part_find(plan->part, use->atom);
        if (!piece)
            continue;
        isl_map *place =
            isl_map_intersect_domain(isl_map_copy(use->elements), isl_set_copy(piece->instances));
        place = isl_map_apply_range(isl_map_reverse(place),
                                    isl_map_copy(plan->axis->positions[use->atom->index]));
        places = places ? isl_map_union(places, place) : place;
    }
    isl_bool single = isl_map_is_single_valued(places);
    isl_map_free(places);
    return single == isl_bool_true;
}

static bool children_divide(const Plan *plan, const Store *store)
{
    isl_set *seen = NULL;
    bool disjoint = true;
    FOR_EACH (child, plan->children) {
        isl_set *elements = part_elements(child->part, store, false);
        if (seen && elements)
            disjoint &= isl_set_is_disjoint(seen, elements) == isl_bool_true;
        seen = seen && elements ? isl_set_union(seen, elements) : seen ? seen : elements;
    }
    isl_set_free(seen);
    return disjoint;
}

static bool must_hold(const Plan *plan, const Store *store)
{
    bool is_used = false;
    FOR_EACH (use, store->uses)
        is_used |= part_find(plan->part, use->atom) != NULL;
    if (!is_used || plan->kind == PLAN_ATOM || plan->kind == PLAN_BLOCKED)
        return is_used;
    return !(plan->axis ? iterations_divide(plan, store) : children_divide(plan, store));
}

/* Measures, among the elements that `whole` touches, the subscripts that vary within `part`.
 * Returns the number of elements, or NULL if none varies. */
static Expr *lay_out(Buffer *buffer, const Part *part, const Part *whole, Site site)
{
    Arena *arena = site.arena;
    isl_set *own = model_own_set(part->model, part_elements(part, buffer->store, false));
    isl_set *all = model_own_set(part->model, part_elements(whole, buffer->store, false));
    Expr *count = NULL;

    for (int dim = 0; dim < isl_set_dim(own, isl_dim_set); dim++) {
        Var *origin = NULL, *extent = NULL;
        if (!set_proved_single(line_projection(isl_set_copy(own), dim))) {
            Interval interval = interval_around(
                part->model, line_projection(isl_set_copy(all), dim), site.context, false);
            Expr *length = interval_length(arena, interval);
            origin = site_let(site, "origin", interval.first);
            extent = site_let(site, "extent", ir_clone_expr(arena, length));
            length = length->kind == EXPR_INT ? length : ir_var(arena, extent);
            count = count ? ir_binary(arena, OP_MUL, count, length) : length;
        }
        PUSH(arena, buffer->origins, origin);
        PUSH(arena, buffer->extents, extent);
    }
    return count;
}

/* Scratch memory lasts as long as the region, so it is made once, outside every loop. */
static Expr *share(Buffer *buffer, const Part *part, Site site)
{
    Arena *arena = site.arena;
    const Type *element = buffer->store->element;

    site.block = site.generator->prologue;
    site.context = model_anywhere(part->model);
    Expr *count = lay_out(buffer, part, site.generator->root->part, site);
    buffer->bytes =
        ir_binary(arena, OP_MUL, count ? count : ir_long(arena, 1), ir_long(arena, element->size));
    Expr *memory = RUNTIME_CALL(arena, "parcc_scratch", &type_void_pointer,
                                ir_clone_expr(arena, buffer->bytes));
    buffer->memory = site_let(site, buffer->store->var->name,
                              ir_cast(arena, type_pointer(arena, element), memory));
    return count;
}

static Expr *keep_private(Buffer *buffer, const Part *part, Site site)
{
    Arena *arena = site.arena;
    const Type *element = buffer->store->element;
    const char *name = buffer->store->var->name;
    Expr *count = lay_out(buffer, part, part, site);

    if (!count) {
        buffer->memory = site_let(site, name, ir_int(arena, element, 0));
    } else if (count->kind == EXPR_INT && count->integer <= STACK_ELEMENTS) {
        buffer->memory =
            ir_temporary(arena, name, type_array(arena, element, MAX(count->integer, 1)));
        ir_append(arena, site.block, ir_decl(arena, buffer->memory, NULL));
    } else {
        buffer->memory = site_allocate(site, name, element, count, false);
    }
    return count;
}

static Site add_buffer(const Part *part, const Store *store, Site site)
{
    Buffer *buffer = NEW(site.arena, Buffer, .outer = site.buffers, .store = store);
    Expr *count = site.in_step ? keep_private(buffer, part, site) : share(buffer, part, site);
    site.generator->failed |= count && count->kind != EXPR_INT && !store->bounded;
    site.buffers = buffer;
    return site;
}

static bool is_in_variable(Site site, const Use *use)
{
    for (const Promotion *promotion = site.promotions; promotion; promotion = promotion->outer)
        if (promotion->use->atom == use->atom && ir_equal(promotion->use->expr, use->expr))
            return true;
    const Buffer *buffer = use->store->element ? buffer_of(site, use->store->var) : NULL;
    return use->store->element && (!buffer || buffer->memory->type == use->store->element);
}

/* Whether the piece writes one element throughout, which the part names in no other way. */
static bool is_promotable(const Part *part, const Piece *piece, const Use *use, Site site)
{
    VarList varying = ir_declared_vars(site.arena, piece->atom->body);
    for (int dim = 0; dim < piece->atom->depth; dim++)
        if (piece->free & DIM(dim))
            PUSH(site.arena, varying, piece->atom->loops[dim]->counter->var);
    if (!use->is_write || !use->certain || !use->expr || !type_is_scalar(use->expr->type) ||
        ir_mentions_any(use->expr, &varying) || is_in_variable(site, use))
        return false;
    FOR_EACH (other, use->store->uses) {
        const Piece *user = part_find(part, other->atom);
        if (!user || (user == piece && ir_equal(other->expr, use->expr)))
            continue;
        isl_set *users = isl_set_apply(isl_set_copy(piece->instances), use_conflicts(use, other));
        if (!set_proved_empty(isl_set_intersect(users, isl_set_copy(user->instances))))
            return false;
    }
    return true;
}

static Site promote(const Piece *piece, const Use *use, Site site)
{
    Arena *arena = site.arena;
    Expr *element = storage_expr(site, piece, use->expr, NULL);
    Expr *runs = formula_condition(site.generator->model->table,
                                   isl_set_params(isl_set_copy(piece->instances)), site.context);
    Var *value = site_let(site, "held", ir_int(arena, element->type, 0));
    Stmt *write_back = ir_assign(arena, ir_clone_expr(arena, element), ir_var(arena, value));

    ir_append(arena, site_if(site, ir_clone_expr(arena, runs)).block,
              ir_set(arena, value, element));
    site.promotions = NEW(arena, Promotion, site.promotions, use, value,
                          runs ? ir_if(arena, runs, write_back, NULL) : write_back);
    return site;
}

Site storage_open(const Plan *plan, Site site)
{
    FOR_EACH (store, plan->part->model->stores)
        if (store->element && !buffer_of(site, store->var) && must_hold(plan, store))
            site = add_buffer(plan->part, store, site);
    if (plan->kind != PLAN_LOOP || plan->parallel || !site.in_step)
        return site;
    FOR_EACH (piece, plan->part->pieces)
        FOR_EACH (use, piece.atom->uses)
            if (is_promotable(plan->part, piece_at, use, site))
                site = promote(piece_at, use, site);
    return site;
}

void storage_close(Site inner, Site outer)
{
    for (const Promotion *held = inner.promotions; held != outer.promotions; held = held->outer)
        ir_append(inner.arena, inner.block, held->write_back);
    for (const Buffer *buffer = inner.buffers; buffer != outer.buffers; buffer = buffer->outer)
        if (inner.in_step && buffer->memory->type != buffer->store->element &&
            buffer->memory->type->kind == TYPE_POINTER)
            site_release(inner, buffer->memory);
}

void storage_announce(const Part *part, Site site, Step *step)
{
    for (const Buffer *buffer = site.buffers; buffer; buffer = buffer->outer) {
        bool used = false, written = false;
        FOR_EACH (use, buffer->store->uses) {
            used |= part_find(part, use->atom) != NULL;
            written |= part_find(part, use->atom) && use->is_write;
        }
        if (used)
            PUSH(site.arena, step->stretches,
                 (Stretch){ir_var(site.arena, buffer->memory),
                           ir_clone_expr(site.arena, buffer->bytes),
                           PARCC_READ | (written ? PARCC_WRITE : 0)});
    }
}
