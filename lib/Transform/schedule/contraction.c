/* Recognizes contractions, and finds the instances that the blocked kernel may run. */
#include "Transform/schedule/contraction.h"

enum { OPERAND_LIMIT = 4, HEAD_ROUNDS = 3 };

typedef struct Matcher {
    Arena *arena;
    Contraction *contraction;
    VarList locals;
} Matcher;

/* The kernel also computes on padding, which must neither trap nor set errno. */
static bool is_harmless(const Expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return expr->function->builtin == BUILTIN_PURE;
    if (expr->kind == EXPR_CAST && type_is_integer(expr->type))
        return type_is_integer(expr->arg[0]->type);
    if (type_is_integer(expr->type) &&
        (expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_SHL || expr->op == OP_SHR))
        return expr->arg[1]->kind == EXPR_INT && expr->arg[1]->integer > 0;
    return type_is_integer(expr->type) || expr->type->kind == TYPE_FLOAT;
}

static bool varies_with(const Contraction *contraction, const Expr *expr, int dim)
{
    return ir_mentions(expr, contraction->atom->loops[dim]->counter->var);
}

static bool is_operand(const Matcher *matcher, Expr *expr)
{
    const Contraction *contraction = matcher->contraction;
    ExprList parts = ir_subexprs(matcher->arena, expr);
    FOR_EACH (part, parts)
        if (ir_equal(part, contraction->accumulator->expr))
            return false;
    return !ir_mentions_any(expr, &matcher->locals) &&
           !(varies_with(contraction, expr, contraction->row) &&
             varies_with(contraction, expr, contraction->column));
}

static void add_operand(Arena *arena, ExprList *operands, Expr *expr)
{
    FOR_EACH (known, *operands)
        if (ir_equal(known, expr))
            return;
    PUSH(arena, *operands, expr);
}

static bool all_harmless(const Expr *expr)
{
    for (size_t i = 0; i < expr->arity && !ir_is_memory(expr); i++)
        if (!all_harmless(expr->arg[i]))
            return false;
    return is_harmless(expr);
}

static bool match_expr(Matcher *matcher, Expr *expr)
{
    Contraction *c = matcher->contraction;
    if (ir_equal(expr, c->accumulator->expr))
        return true;
    if (!is_operand(matcher, expr)) {
        for (size_t i = 0; i < expr->arity; i++)
            if (ir_is_memory(expr) || !match_expr(matcher, expr->arg[i]))
                return false;
    } else if (varies_with(c, expr, c->column)) {
        add_operand(matcher->arena, &c->column_operands, expr);
    } else if (ir_loads(expr) || varies_with(c, expr, c->row) || varies_with(c, expr, c->term)) {
        add_operand(matcher->arena, &c->row_operands, expr);
    }
    return true;
}

static bool match_body(Arena *arena, Contraction *c)
{
    Matcher matcher = {arena, c, ir_declared_vars(arena, c->atom->body)};
    StmtList stmts = ir_stmts_in(arena, c->atom->body);

    FOR_EACH (stmt, stmts)
        if (stmt->expr && !(all_harmless(stmt->expr) && match_expr(&matcher, stmt->expr)))
            return false;
    return c->row_operands.count > 0 && c->column_operands.count > 0 &&
           c->row_operands.count <= OPERAND_LIMIT && c->column_operands.count <= OPERAND_LIMIT;
}

/* Operands are copied ahead of the conditions that guard them, so some read must be unguarded. */
static bool is_always_read(const Use *use)
{
    FOR_EACH (other, use->atom->uses)
        if (other->certain && !other->is_write && use->expr && ir_equal(other->expr, use->expr))
            return true;
    return false;
}

/* The one place that the atom writes. */
static const Use *find_accumulator(const Atom *atom)
{
    const Use *found = NULL;
    FOR_EACH (use, atom->uses) {
        if (!is_always_read(use) || (use->is_write && found && !ir_equal(found->expr, use->expr)))
            return NULL;
        found = use->is_write ? use : found;
    }
    return found && is_harmless(found->expr) && !(found->access && found->access->partial) ? found
                                                                                           : NULL;
}

static bool is_floating(Arena *arena, const Atom *atom)
{
    ExprList exprs = ir_exprs_in(arena, atom->body);
    FOR_EACH (expr, exprs)
        if (expr->type->kind == TYPE_FLOAT)
            return true;
    return false;
}

/* Operands are computed whether or not a condition goes on to use them. */
static bool is_conditional(Arena *arena, const Atom *atom)
{
    ExprList exprs = ir_exprs_in(arena, atom->body);
    FOR_EACH (expr, exprs)
        if (ir_branches(expr))
            return true;
    FOR_EACH (stmt, atom->body->list)
        if (stmt->kind != STMT_ASSIGN && stmt->kind != STMT_DECL)
            return true;
    return false;
}

static int innermost(Dims dims)
{
    return g_bit_nth_msf(dims, -1);
}

const Contraction *contraction_find(Model *model, const Piece *piece)
{
    const Use *accumulator = find_accumulator(piece->atom);
    Dims moving = 0, unit = 0;
    bool is_strict = !model->licence->speculate_fenv && is_floating(model->arena, piece->atom);

    if (!accumulator || (is_strict && is_conditional(model->arena, piece->atom)))
        return NULL;
    for (int dim = 0; dim < piece->atom->depth; dim++) {
        if (ir_mentions(accumulator->expr, piece->atom->loops[dim]->counter->var))
            moving |= DIM(dim) & piece->free;
        if (accumulator->strides[dim] == STRIDE_UNIT)
            unit |= DIM(dim) & piece->free;
    }
    int column = innermost(unit ? unit : moving), term = innermost(piece->free & ~moving);
    for (int row = innermost(moving); row >= 0 && column >= 0 && term >= 0; row--) {
        Contraction c = {piece->atom,           row, column, term, .accumulator = accumulator,
                         .is_strict = is_strict};
        if (row != column && moving & DIM(row) && match_body(model->arena, &c) &&
            !piece_is_short(piece, row, FEWEST_ROWS) &&
            !piece_is_short(piece, column, FEWEST_COLUMNS) &&
            !piece_is_short(piece, term, FEWEST_TERMS))
            return arena_copy(model->arena, &c, sizeof c);
    }
    return NULL;
}

static __isl_give isl_set *spread(__isl_take isl_set *set, int dim)
{
    return isl_set_eliminate(set, isl_dim_set, dim, 1);
}

/* Points that are no instances, though their accumulator takes other terms and another along
 * `dims` takes this one. */
static __isl_give isl_set *gaps(const Contraction *c, __isl_keep isl_set *instances, Dims dims)
{
    isl_set *terms = isl_set_copy(instances);
    for (int dim = 0; dim < c->atom->depth; dim++)
        if (dims & DIM(dim))
            terms = spread(terms, dim);
    isl_set *box = isl_set_intersect(terms, spread(isl_set_copy(instances), c->term));
    return isl_set_subtract(box, isl_set_copy(instances));
}

/* Whether no dependence involves another atom, or joins two values of counter `dim`. */
static bool is_parallel_alone(const Part *part, const Atom *atom, int dim)
{
    const Axis *axis = axis_of_loop(part->model, atom->loops[dim]);
    FOR_EACH (dependence, part->dependences)
        if (dependence.source != atom || dependence.sink != atom)
            return false;
    return axis_order(axis, part) == ORDER_PARALLEL;
}

bool contraction_is_coupled(const Contraction *contraction, const Part *part, int dim)
{
    const Piece *piece = part_find(part, contraction->atom);
    const Axis *axis = axis_of_loop(part->model, piece->atom->loops[dim]);

    FOR_EACH (other, part->pieces)
        if (!axis->positions[other.atom->index])
            return true;
    return axis_order(axis, part) != ORDER_PARALLEL ||
           !set_proved_empty(gaps(contraction, piece->instances, DIM(dim)));
}

/* The core for the parameters that give every row the same columns, and otherwise nothing. */
static __isl_give isl_set *where_rectangular(const Contraction *c, __isl_take isl_set *core)
{
    isl_set *box = isl_set_intersect(spread(isl_set_copy(core), c->row),
                                     spread(isl_set_copy(core), c->column));
    isl_set *ragged = isl_set_params(isl_set_subtract(box, isl_set_copy(core)));
    return isl_set_coalesce(
        isl_set_intersect_params(core, isl_set_complement(isl_set_coalesce(ragged))));
}

static __isl_give isl_set *core_instances(const Contraction *c, const Part *part)
{
    isl_set *instances = part_find(part, c->atom)->instances;
    isl_set *spoiled = gaps(c, instances, DIM(c->row) | DIM(c->column));

    FOR_EACH (use, c->atom->uses) {
        isl_set *written = ir_equal(use->expr, c->accumulator->expr)
                               ? NULL
                               : part_elements(part, use->store, true);
        if (written) {
            isl_set *readers = isl_set_apply(written, isl_map_reverse(isl_map_copy(use->elements)));
            spoiled = isl_set_union(spoiled, isl_set_intersect(readers, isl_set_copy(instances)));
        }
    }
    spoiled = isl_set_coalesce(spread(spread(spoiled, c->row), c->column));
    isl_set *core = isl_set_coalesce(isl_set_subtract(isl_set_copy(instances), spoiled));
    return c->is_strict ? where_rectangular(c, core) : core;
}

/* By atom; NULL stands for no instances. */
typedef struct Selection {
    isl_set *instances[MODEL_ATOM_LIMIT];
} Selection;

static __isl_give isl_set *selected(const Piece *piece, void *data)
{
    isl_set *instances = ((const Selection *)data)->instances[piece->atom->index];
    return instances ? isl_set_copy(instances) : isl_set_empty(isl_set_get_space(piece->instances));
}

static __isl_give isl_set *not_selected(const Piece *piece, void *data)
{
    return isl_set_subtract(isl_set_copy(piece->instances), selected(piece, data));
}

/* Adds what the selection waits for. Returns whether there was any. */
static bool add_predecessors(const Part *part, Selection *selection)
{
    bool grew = false;
    FOR_EACH (dependence, part->dependences) {
        if (dependence.commutes)
            continue;
        const Piece *source = part_find(part, dependence.source);
        isl_set *known = selected(source, selection);
        isl_set *awaited = isl_set_apply(selected(part_find(part, dependence.sink), selection),
                                         isl_map_reverse(isl_map_copy(dependence.pairs)));
        if (isl_set_is_subset(awaited, known) == isl_bool_true) {
            isl_set_free(awaited);
            isl_set_free(known);
            continue;
        }
        selection->instances[source->atom->index] =
            model_own_set(part->model, isl_set_coalesce(isl_set_union(known, awaited)));
        grew = true;
    }
    return grew;
}

static bool any_dependence(const Part *whole, const Part *from, const Part *to)
{
    FOR_EACH (dependence, whole->dependences) {
        const Piece *source = part_find(from, dependence.source);
        const Piece *sink = part_find(to, dependence.sink);
        if (source && sink && !dependence.commutes &&
            !set_proved_empty(isl_set_intersect(
                isl_set_apply(isl_set_copy(source->instances), isl_map_copy(dependence.pairs)),
                isl_set_copy(sink->instances))))
            return true;
    }
    return false;
}

PartList contraction_split(const Contraction *contraction, const Part *part)
{
    Arena *arena = part->model->arena;
    const Atom *atom = contraction->atom;
    Selection in_core = {0};
    PartList parts = {0};

    in_core.instances[atom->index] = model_own_set(part->model, core_instances(contraction, part));
    Part *core = part_filter(part, selected, &in_core);
    if (core->pieces.count == 0 || !is_parallel_alone(core, atom, contraction->row) ||
        !is_parallel_alone(core, atom, contraction->column))
        return parts;

    Selection early = in_core;
    for (int round = 0; add_predecessors(part, &early); round++)
        if (round == HEAD_ROUNDS)
            return parts;
    Part *head = part_filter(part_filter(part, selected, &early), not_selected, &in_core);
    if (any_dependence(part, core, head))
        return parts;
    PUSH(arena, parts, head);
    PUSH(arena, parts, core);
    PUSH(arena, parts, part_filter(part, not_selected, &early));
    return parts;
}
