/* Lowers expressions. Where C leaves the order of side effects open, it is gcc's. */
#include "Frontend/normal/lower.h"

static Expr *lower_value(Lower *l, const Expr *expr)
{
    return lower_expr(l, expr, true);
}

static void lower_pair(Lower *l, const Expr *first, const Expr *second, Expr **first_value,
                       Expr **second_value)
{
    Lower later = lower_aside(l);
    *first_value = lower_value(l, first);
    *second_value = lower_value(&later, second);
    *first_value = lower_preserve(l, *first_value, later.out);
    lower_splice(l, later.out);
}

static Expr *lower_place(Lower *l, const Expr *expr);

/* (&a[k])[d] is a[k + d], unless `a` is part of a larger object that the program may run over. */
static Expr *subscript(Arena *arena, Expr *base, Expr *index)
{
    if (base->kind != EXPR_ADDRESS || base->arg[0]->kind != EXPR_INDEX || ir_is_int(index, 0))
        return ir_index(arena, base, index);
    Expr *array = base->arg[0]->arg[0], *offset = base->arg[0]->arg[1];
    if (ir_is_int(offset, 0) || (array->type->kind == TYPE_ARRAY && array->kind != EXPR_VAR))
        return ir_index(arena, base, index);
    index = ir_binary(arena, OP_ADD, ir_cast(arena, &type_long, offset),
                      ir_cast(arena, &type_long, index));
    return ir_index(arena, array, index);
}

static Expr *lower_index(Lower *l, const Expr *expr)
{
    Expr *base, *index;
    if (expr->arg[0]->type->kind == TYPE_POINTER) {
        lower_pair(l, expr->arg[0], expr->arg[1], &base, &index);
    } else {
        Lower later = lower_aside(l);
        base = lower_place(l, expr->arg[0]);
        index = lower_value(&later, expr->arg[1]);
        lower_pin(l, base, later.out);
        lower_splice(l, later.out);
    }
    return subscript(l->arena, base, index);
}

static Expr *lower_literal(Lower *l, const Expr *expr)
{
    Var *var = lower_temporary(l, "literal", expr->type);
    lower_initialize(l, ir_var(l->arena, var), expr);
    return ir_var(l->arena, var);
}

static Expr *place_of(Lower *l, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_VAR:
        return lower_variable(l, expr);
    case EXPR_STRING:
        return ir_clone_expr(l->arena, expr);
    case EXPR_INDEX:
        return lower_index(l, expr);
    case EXPR_MEMBER:
        return ir_member(l->arena, lower_place(l, expr->arg[0]), expr->field);
    case EXPR_INIT:
        return lower_literal(l, expr);
    case EXPR_UNARY:
        return lower_refuse(l, REASON_UNSUPPORTED, expr, "a store to part of a complex number");
    default: {
        /* A struct that is returned, assigned or selected; or a scalar compound literal. */
        Expr *value = lower_value(l, expr);
        return value->kind == EXPR_VAR ? value : lower_spill(l, value);
    }
    }
}

static Expr *lower_place(Lower *l, const Expr *expr)
{
    Expr *place = place_of(l, expr);
    place->location = expr->location;
    return place;
}

static Expr *lower_address(Lower *l, const Expr *expr)
{
    Expr *place = lower_place(l, expr->arg[0]);
    Var *root = ir_root_var(place);
    if (root && !root->spelling)
        root->escapes = true;
    return ir_cast(l->arena, expr->type, ir_address(l->arena, place));
}

Expr *lower_truth(Lower *l, Expr *value)
{
    if (value->type->kind == TYPE_POINTER && lower_is_nonnull(l, tree_uncast(value)))
        return ir_int(l->arena, &type_int, 1);
    /* __builtin_expect and its like wrap conditions in conversions that widen. */
    value = ir_without_widening(value);
    return value->kind == EXPR_INT ? ir_int(l->arena, &type_int, value->integer != 0) : value;
}

Expr *lower_condition(const Lower *l, const Expr *expr, bool decides_exit)
{
    Lower test = *l;
    test.decides_exit = decides_exit;
    return lower_truth(&test, lower_full(&test, expr, true));
}

/* 1 or 0. */
static Expr *as_boolean(Lower *l, Expr *value)
{
    value = lower_truth(l, value);
    if (ir_is_comparison(value->op) || value->op == OP_NOT || value->op == OP_LOGICAL_AND ||
        value->op == OP_LOGICAL_OR)
        return value;
    return ir_binary(l->arena, OP_NE, value, ir_int(l->arena, value->type, 0));
}

/* One of the two ways that a condition can go. */
typedef struct Arm {
    Lower code;
    Expr *value;
} Arm;

static Arm lower_arm(const Lower *l, const Expr *expr, bool used)
{
    Arm arm = {.code = lower_aside(l)};
    arm.value = lower_full(&arm.code, expr, used);
    return arm;
}

static bool is_plain(const Arm *arm)
{
    return arm->code.out->list.count == 0 && arm->value && type_is_scalar(arm->value->type);
}

static Expr *emit_branch(Lower *l, Expr *condition, Arm yes, Arm no)
{
    Var *chosen = yes.value ? lower_temporary(l, "chosen", yes.value->type) : NULL;
    if (chosen) {
        lower_emit(&yes.code, ir_set(l->arena, chosen, yes.value));
        lower_emit(&no.code, ir_set(l->arena, chosen, no.value));
    }
    lower_emit(l, ir_if(l->arena, condition, yes.code.out, no.code.out));
    return chosen ? ir_var(l->arena, chosen) : NULL;
}

static Expr *lower_select(Lower *l, const Expr *expr, bool used)
{
    Expr *condition =
        lower_condition(l, expr->arg[0], exits_in(expr->arg[1]) || exits_in(expr->arg[2]));
    if (condition->kind == EXPR_INT)
        return lower_expr(l, expr->arg[condition->integer ? 1 : 2], used);
    Arm yes = lower_arm(l, expr->arg[1], used), no = lower_arm(l, expr->arg[2], used);
    if (is_plain(&yes) && is_plain(&no))
        return ir_select(l->arena, condition, yes.value, no.value);
    return emit_branch(l, condition, yes, no);
}

static Expr *lower_logical(Lower *l, const Expr *expr, bool used)
{
    bool decisive = expr->op == OP_LOGICAL_OR;
    Expr *left = lower_truth(l, lower_full(l, expr->arg[0], true));
    Arm skipped = {lower_aside(l), used ? ir_int(l->arena, &type_int, decisive) : NULL};
    if (ir_is_int(left, decisive))
        return skipped.value;

    Arm right = lower_arm(l, expr->arg[1], used);
    if (left->kind == EXPR_INT) {
        lower_splice(l, right.code.out);
        return used ? as_boolean(l, right.value) : NULL;
    }
    if (is_plain(&right)) {
        Expr *truth = lower_truth(l, right.value);
        if (ir_is_int(truth, decisive) && !tree_has_call(left))
            return truth;
        return ir_binary(l->arena, expr->op, left, truth);
    }
    right.value = used ? as_boolean(&right.code, right.value) : NULL;
    return emit_branch(l, decisive ? tree_negate(l->arena, left) : left, right, skipped);
}

static bool is_symmetric(Op op)
{
    return op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR ||
           ir_is_comparison(op);
}

static Expr *lower_binary(Lower *l, const Expr *expr)
{
    Expr *left, *right;
    if (is_symmetric(expr->op) && expr->arg[0]->kind == EXPR_VAR &&
        expr->type->kind != TYPE_POINTER)
        lower_pair(l, expr->arg[1], expr->arg[0], &right, &left);
    else
        lower_pair(l, expr->arg[0], expr->arg[1], &left, &right);

    if ((expr->op == OP_EQ || expr->op == OP_NE) && left->type->kind == TYPE_POINTER &&
        (ir_is_int(left, 0) || ir_is_int(right, 0))) {
        Expr *truth = lower_truth(l, ir_is_int(left, 0) ? right : left);
        if (truth->kind == EXPR_INT)
            return ir_int(l->arena, &type_int, truth->integer == (expr->op == OP_NE));
    }
    return ir_binary(l->arena, expr->op, left, right);
}

/* The right-hand side comes first, unless it is nothing but a call. */
static Expr *lower_sides(Lower *l, const Expr *expr, Expr **place)
{
    Lower later = lower_aside(l);
    Expr *value;
    if (expr->op == OP_NONE && expr->arg[1]->kind == EXPR_CALL) {
        *place = lower_place(l, expr->arg[0]);
        value = lower_value(&later, expr->arg[1]);
        lower_pin(l, *place, later.out);
    } else {
        value = lower_value(l, expr->arg[1]);
        *place = lower_place(&later, expr->arg[0]);
        value = lower_preserve(l, value, later.out);
    }
    lower_splice(l, later.out);
    return value;
}

/* Emits `store` and returns the value that it leaves in its target. */
static Expr *emit_store(Lower *l, Stmt *store, bool used)
{
    Expr *target = store->target;
    bool is_bit_field = target->kind == EXPR_MEMBER && target->field->bits >= 0;
    bool reads_back = target->kind == EXPR_VAR || is_bit_field;

    if (used && reads_back)
        lower_pin(l, target, store);
    else if (used && store->expr->arity > 0 && tree_uncast(store->expr)->kind != EXPR_INT)
        store->expr = lower_spill(l, store->expr);
    lower_emit(l, store);
    return used ? ir_clone_expr(l->arena, reads_back ? target : store->expr) : NULL;
}

/* No callee can see such a variable, so its update may wait for the next sequence point. */
static bool can_defer(const Expr *place)
{
    return place->kind == EXPR_VAR && place->var->storage == STORAGE_AUTO && !place->var->escapes &&
           (place->type->kind == TYPE_INT || place->type->kind == TYPE_POINTER);
}

static Expr *lower_assignment(Lower *l, const Expr *expr, bool used)
{
    Arena *arena = l->arena;
    Expr *place, *old = NULL;

    if (expr->op == OP_NONE && expr->arg[0]->kind == EXPR_VAR && tree_is_allocation(expr->arg[1])) {
        place = lower_place(l, expr->arg[0]);
        return emit_store(l, ir_assign(arena, place, lower_allocation(l, expr->arg[1])), used);
    }
    Expr *value = lower_sides(l, expr, &place);
    if (place->kind == EXPR_VAR && ir_stmt_mentions(l->deferred, place->var))
        value = lower_settle(l, value); /* i = f(i++) */

    bool wants_old = used && expr->kind == EXPR_POSTFIX;
    if (wants_old && !can_defer(place))
        old = lower_spill(l, ir_clone_expr(arena, place));
    if (expr->op != OP_NONE)
        value = ir_binary(arena, expr->op, ir_cast(arena, expr->via, ir_clone_expr(arena, place)),
                          value);
    Stmt *store = ir_assign(arena, place, value);
    if (!wants_old)
        return emit_store(l, store, used);
    ir_append(arena, old ? l->out : l->deferred, store);
    return old ? old : ir_clone_expr(arena, place);
}

static Expr *lower_block(Lower *l, const Expr *expr, bool used)
{
    const StmtList *list = &expr->block->list;
    lower_list(l, list->at, list->count - used);
    if (!used)
        return NULL;
    const Stmt *last = list->at[list->count - 1];
    if (last->kind != STMT_EXPR)
        return lower_refuse(l, REASON_UNSUPPORTED, expr, "this statement expression");
    return lower_full(l, last->expr, true);
}

static bool is_named_constant(const Var *var)
{
    return var->is_const && var->init && type_is_scalar(var->type) &&
           !type_is_data_pointer(var->type);
}

static Expr *lower_cast(Lower *l, const Expr *expr, bool used)
{
    Expr *operand = lower_expr(l, expr->arg[0], used);
    if (used && expr->type->kind == TYPE_BOOL)
        operand = lower_truth(l, operand);
    return used ? ir_cast(l->arena, expr->type, operand) : NULL;
}

static Expr *lower_unary(Lower *l, const Expr *expr)
{
    Expr *operand = lower_value(l, expr->arg[0]);
    return ir_unary(l->arena, expr->op, expr->op == OP_NOT ? lower_truth(l, operand) : operand);
}

/* May return a value that is not `used`. */
static Expr *value_of(Lower *l, const Expr *expr, bool used)
{
    switch (expr->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_FUNCTION:
        return ir_clone_expr(l->arena, expr);
    case EXPR_VAR:
        return is_named_constant(expr->var) ? lower_value(l, expr->var->init) : place_of(l, expr);
    case EXPR_STRING:
    case EXPR_INDEX:
    case EXPR_MEMBER:
    case EXPR_INIT:
        return place_of(l, expr);
    case EXPR_ADDRESS:
        return lower_address(l, expr);
    case EXPR_CAST:
        return lower_cast(l, expr, used);
    case EXPR_UNARY:
        return lower_unary(l, expr);
    case EXPR_BINARY:
        if (expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR)
            return lower_logical(l, expr, used);
        return lower_binary(l, expr);
    case EXPR_SELECT:
        return lower_select(l, expr, used);
    case EXPR_CALL:
        return lower_call(l, expr, used);
    case EXPR_ASSIGN:
    case EXPR_POSTFIX:
        return lower_assignment(l, expr, used);
    case EXPR_COMMA:
        lower_full(l, expr->arg[0], false);
        return lower_expr(l, expr->arg[1], used);
    case EXPR_BLOCK:
        return lower_block(l, expr, used);
    case EXPR_OPAQUE:
        break;
    }
    return lower_refuse(l, REASON_UNSUPPORTED, expr, expr->text);
}

Expr *lower_expr(Lower *l, const Expr *expr, bool used)
{
    used &= expr->type->kind != TYPE_VOID;
    Expr *value = ++l->job->size > l->job->size_limit || lower_failed(l)
                      ? lower_refuse(l, REASON_LIMIT, expr, "code size after inlining")
                      : value_of(l, expr, used);
    if (!used) {
        if (value)
            lower_discard(l, value);
        return NULL;
    }
    value = ir_cast(l->arena, expr->type, value);
    if (!value->location.file || value->arity == 0)
        value->location = expr->location;
    return value;
}

Expr *lower_full(Lower *l, const Expr *expr, bool used)
{
    Lower full = lower_sequenced(l);
    return lower_settle(&full, lower_expr(&full, expr, used));
}
