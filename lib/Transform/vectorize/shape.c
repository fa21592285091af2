/* Divergence analysis: which values are the same in all lanes, which step evenly from lane to lane,
 * and which vary. A variable varies if it is given different shapes, or is assigned where only some
 * of the lanes that declared it are active. */
#include "Transform/vectorize/gang.h"

static const Shape varying = {.varies = true};

const Type *shape_lane_type(const Type *type)
{
    if (type->kind == TYPE_POINTER)
        return &type_ulong;
    if (type_is_integer(type))
        return type->size < type_int.size ? &type_int : type_integer(type->size, type->is_signed);
    if (type_equal(type, &type_float))
        return &type_float;
    return type_equal(type, &type_double) ? &type_double : NULL;
}

bool shape_is_uniform(Shape shape)
{
    return !shape.varies && shape.stride.count == 0;
}

Shape shape_of_var(const Gang *gang, const Var *var)
{
    const Shape *shape = g_hash_table_lookup(gang->shapes, var);
    return shape ? *shape : (Shape){0};
}

static Shape sum(const Gang *gang, Shape a, int64_t scale, Shape b)
{
    if (a.varies || b.varies)
        return varying;
    return (Shape){.wraps = a.wraps || b.wraps,
                   .stride = poly_add(gang->arena, a.stride, scale, b.stride)};
}

/* The shape that `narrow`, which has `shape`, has as a 64-bit value. */
static Shape widened(const Gang *gang, Expr *narrow, Shape shape)
{
    int64_t stride;

    if (shape.wraps && !shape.varies && !shape_is_uniform(shape)) {
        if (!gang->unwrapped || !poly_is_constant(shape.stride, &stride) ||
            ABS(stride) > UINT16_MAX)
            return varying;
        PUSH(gang->arena, *gang->unwrapped, narrow);
    }
    shape.wraps = false;
    return shape;
}

Shape shape_of_address(const Gang *gang, Expr *lvalue)
{
    if (lvalue->kind == EXPR_VAR)
        return shape_of_var(gang, lvalue->var);
    if (lvalue->kind == EXPR_STRING)
        return (Shape){0};
    Expr *base = lvalue->arg[0];
    Shape shape =
        base->type->kind == TYPE_POINTER ? shape_of(gang, base) : shape_of_address(gang, base);
    if (lvalue->kind != EXPR_INDEX)
        return shape;
    return sum(gang, shape, lvalue->type->size,
               widened(gang, lvalue->arg[1], shape_of(gang, lvalue->arg[1])));
}

bool shape_is_scattered(const Gang *gang, Expr *lvalue)
{
    Shape shape = shape_of_address(gang, lvalue);
    const Var *root = ir_root_var(lvalue);
    int64_t stride;

    if (root && vars_contain(&gang->moving, root))
        return false;
    return shape.varies || !poly_is_constant(shape.stride, &stride) ||
           ABS(stride) > NEAR_STRIDE * lvalue->type->size;
}

static Shape product(const Gang *gang, Shape shape, Expr *factor)
{
    if (shape.varies || !gang_is_invariant(gang, factor))
        return varying;
    Poly scale = poly_from(&(PolyRules){.arena = gang->arena}, factor, 0);
    shape.stride = poly_multiply(gang->arena, shape.stride, scale);
    return shape;
}

static Shape conversion(const Gang *gang, const Expr *cast, Shape shape)
{
    const Type *from = cast->arg[0]->type, *to = cast->type;

    if (to->size > from->size)
        return widened(gang, cast->arg[0], shape);
    shape.wraps |= to->size < type_long.size && !cast->lossless && !ir_widens(from, to);
    return shape;
}

static Shape arithmetic(const Gang *gang, Expr *expr, Shape left, Shape right)
{
    int64_t sign = expr->op == OP_SUB ? -1 : 1;

    switch (expr->op) {
    case OP_NEG:
        return sum(gang, (Shape){0}, -1, left);
    case OP_ADD:
    case OP_SUB:
        if (expr->type->kind == TYPE_POINTER)
            return sum(gang, left, sign * MAX(expr->type->base->size, 1),
                       widened(gang, expr->arg[1], right));
        return expr->arg[0]->type->kind == TYPE_POINTER ? varying : sum(gang, left, sign, right);
    case OP_MUL:
        return shape_is_uniform(left) ? product(gang, right, expr->arg[0])
                                      : product(gang, left, expr->arg[1]);
    case OP_SHL:
        if (expr->arg[1]->kind != EXPR_INT || (uint64_t)expr->arg[1]->integer > 30)
            return varying;
        return sum(gang, (Shape){0}, INT64_C(1) << expr->arg[1]->integer, left);
    default:
        return varying;
    }
}

Shape shape_of(const Gang *gang, Expr *expr)
{
    if (ir_is_memory(expr))
        return shape_is_uniform(shape_of_address(gang, expr)) ? (Shape){0} : varying;
    if (expr->kind == EXPR_VAR)
        return shape_of_var(gang, expr->var);
    if (expr->kind == EXPR_ADDRESS)
        return shape_of_address(gang, expr->arg[0]);

    Shape operands[2] = {{0}, {0}};
    bool uniform = true;
    for (size_t i = 0; i < expr->arity; i++) {
        operands[MIN(i, 1)] = shape_of(gang, expr->arg[i]);
        uniform &= shape_is_uniform(operands[MIN(i, 1)]);
    }
    if (uniform)
        return (Shape){0};
    if ((expr->type->kind != TYPE_INT && expr->type->kind != TYPE_POINTER) ||
        expr->type->size < type_int.size)
        return varying;
    if (expr->kind == EXPR_CAST)
        return conversion(gang, expr, operands[0]);
    Shape shape = arithmetic(gang, expr, operands[0], operands[1]);
    shape.wraps |= expr->type->size < type_long.size && !expr->type->is_signed;
    return shape;
}

typedef struct Analysis {
    Gang *gang;
    GHashTable *depths; /* Var -> how many divergent statements enclose its declaration, plus 1 */
    bool changed, failed;
    double votes[2]; /* for 4 and for 8 bytes */
} Analysis;

typedef struct Place {
    int depth;
    bool is_ordered;
    double frequency;
} Place;

static void widen_shape(Analysis *analysis, Var *var, Shape shape)
{
    Gang *gang = analysis->gang;
    Shape *known = g_hash_table_lookup(gang->shapes, var);

    if (!known) {
        known = arena_copy(gang->arena, &shape, sizeof shape);
        g_hash_table_insert(gang->shapes, var, known);
        analysis->changed = true;
    }
    shape.varies |= poly_add(gang->arena, shape.stride, -1, known->stride).count > 0;
    analysis->changed |= shape.varies > known->varies || shape.wraps > known->wraps;
    known->varies |= shape.varies;
    known->wraps |= shape.wraps;
    analysis->failed |= known->varies && type_is_scalar(var->type) && !shape_lane_type(var->type);
}

static void visit_assignment(Analysis *analysis, Var *var, Expr *value, Place place)
{
    int declared = GPOINTER_TO_INT(g_hash_table_lookup(analysis->depths, var)) - 1;
    bool stays = !place.is_ordered && vars_contain(&analysis->gang->lockstep, var);

    if (declared >= 0)
        widen_shape(analysis, var,
                    declared == place.depth || stays ? shape_of(analysis->gang, value) : varying);
}

static void visit_expr(Analysis *analysis, Expr *expr, Place place)
{
    if (!expr || place.is_ordered)
        return;
    for (size_t i = 0; i < expr->arity; i++)
        visit_expr(analysis, expr->arg[i], place);
    /* What holds for the active lanes may not for lane 0, which addresses are taken from. */
    if (expr->lossless && place.depth > 0 && !expr->type->is_signed)
        expr->lossless = false;
    const Type *lane = shape_lane_type(expr->type);
    if (lane && expr->op < OP_LT && expr->type->kind != TYPE_BOOL &&
        shape_of(analysis->gang, expr).varies)
        analysis->votes[lane->size == 8] += place.frequency;
}

static void visit(Analysis *analysis, Stmt *stmt, Place place)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_DECL) {
        g_hash_table_insert(analysis->depths, stmt->var, GINT_TO_POINTER(place.depth + 1));
        if (arrays_declares(stmt))
            widen_shape(analysis, stmt->var, varying);
        return;
    }
    place.is_ordered |= stmt->ordered;
    place.depth += stmt->ordered;
    visit_expr(analysis, stmt->target, place);
    visit_expr(analysis, stmt->expr, place);
    if (ir_scalar_target(stmt))
        visit_assignment(analysis, stmt->target->var, stmt->expr, place);
    FOR_EACH (child, stmt->list)
        visit(analysis, child, place);
    if (stmt->body && stmt->expr && !shape_is_uniform(shape_of(analysis->gang, stmt->expr)))
        place.depth++;
    place.frequency *= stmt->kind == STMT_LOOP ? cost_trips(stmt) : 1;
    visit(analysis, stmt->body, place);
    visit(analysis, stmt->other, place);
}

static void seed(Analysis *analysis)
{
    Gang *gang = analysis->gang;
    Arena *arena = gang->arena;
    VarList partials = ir_assigned_vars(arena, gang->before);

    widen_shape(analysis, gang->lane, (Shape){.stride = poly_constant(arena, 1)});
    FOR_EACH (partial, partials)
        widen_shape(analysis, partial, varying);
    FOR_EACH (induction, gang->inductions) {
        const Type *type = induction.var->type;
        Poly stride = poly_from(&(PolyRules){.arena = arena}, induction.stride, 0);
        int64_t unit = type->kind == TYPE_POINTER ? MAX(type->base->size, 1) : 1;
        widen_shape(analysis, induction.var,
                    (Shape){.wraps = induction.wraps && type->size < type_long.size,
                            .stride = poly_add(arena, (Poly){0}, unit, stride)});
    }
}

bool shape_analyse(Gang *gang)
{
    g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
    Analysis analysis = {gang, depths, .changed = true};

    g_hash_table_remove_all(gang->shapes);
    seed(&analysis);
    while (analysis.changed) {
        analysis = (Analysis){gang, depths, .failed = analysis.failed};
        visit(&analysis, gang->body, (Place){.frequency = 1});
    }
    gang->width = analysis.votes[1] >= analysis.votes[0] ? 8 : 4;
    return !analysis.failed;
}
