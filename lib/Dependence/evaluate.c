/* Executes expressions symbolically: finds their values, and records the memory that they touch. */
#include "Dependence/walk.h"
#include "IR/print.h"

enum { VALUE_SIZE_LIMIT = 160 };

Expr **walk_slot(const Walk *walk, const State *state, const Var *var)
{
    FOR_EACH (assigned, walk->table->assigned)
        if (assigned == var)
            return &state->values[assigned_at - walk->table->assigned.at];
    return NULL;
}

bool walk_tracks(const Type *type)
{
    return type_is_integer(type) || type->kind == TYPE_POINTER;
}

Symbol *walk_symbol(Walk *walk, const char *name, const Type *type)
{
    return symbol_new(walk->table, SYMBOL_OPAQUE, walk->loop, name, type);
}

Expr *walk_opaque(Walk *walk, const char *name, const Type *type)
{
    return ir_var(walk->arena, walk_symbol(walk, name, type)->var);
}

State walk_fork(Walk *walk, __isl_take isl_set *domain)
{
    return (State){(Expr **)arena_copy(walk->arena, (const void *)walk->state.values,
                                       walk->table->assigned.count * sizeof(Expr *)),
                   domain};
}

__isl_give isl_set *walk_test(Walk *walk, __isl_keep isl_set *domain, Expr *value, bool truth)
{
    Affine affine = {.table = walk->table, .domain = domain, .cautious = !walk->is_checking};
    return isl_set_coalesce(
        isl_set_intersect(affine_test(&affine, value, truth), isl_set_copy(domain)));
}

__isl_give isl_set *walk_perhaps(Walk *walk, __isl_keep isl_set *domain)
{
    return walk_test(walk, domain, walk_opaque(walk, "taken", &type_int), true);
}

__isl_give isl_set *walk_where(Walk *walk, Expr *value, bool truth)
{
    isl_set *set = walk_test(walk, walk->state.domain, value, truth);
    if (affine_is_simple(set))
        return set;
    isl_set_free(set);
    return walk_perhaps(walk, walk->state.domain);
}

Expr *walk_truth(Walk *walk, Expr *expr)
{
    Expr *value = walk_evaluate(walk, expr);
    return value ? value : walk_opaque(walk, "test", &type_int);
}

static Expr *evaluate_where(Walk *walk, Expr *expr, Expr *condition, bool truth)
{
    isl_set *domain = walk->state.domain;
    if (ir_loads(expr))
        walk->state.domain = walk_where(walk, condition, truth);
    Expr *value = walk_evaluate(walk, expr);
    if (walk->state.domain != domain || ir_loads(expr))
        isl_set_free(walk->state.domain);
    walk->state.domain = domain;
    return value;
}

/* A copy of the node with other operands. */
static Expr *rebuilt(Walk *walk, const Expr *expr, Expr *const *args)
{
    Expr *copy = arena_copy(walk->arena, expr, sizeof *expr);
    copy->arg = (Expr **)arena_copy(walk->arena, (const void *)args, expr->arity * sizeof(Expr *));
    copy->value = NULL;
    copy->read = copy->write = NULL;
    return copy;
}

Expr *walk_locate(Walk *walk, Expr *lvalue)
{
    if (lvalue->kind == EXPR_VAR)
        return ir_var(walk->arena, lvalue->var);
    if (lvalue->kind != EXPR_INDEX && lvalue->kind != EXPR_MEMBER) {
        refuse(walk->refusal, REASON_UNSUPPORTED, lvalue->location,
               arena_printf(walk->arena, "'%s' as an object", print_brief(walk->arena, lvalue)));
        return walk_opaque(walk, "object", lvalue->type);
    }
    Expr *base = lvalue->arg[0], *args[2] = {NULL, NULL};
    args[0] =
        base->type->kind == TYPE_POINTER ? walk_evaluate(walk, base) : walk_locate(walk, base);
    if (lvalue->kind == EXPR_INDEX)
        args[1] = walk_evaluate(walk, lvalue->arg[1]);
    return rebuilt(walk, lvalue, args);
}

static Expr *with_origin(Walk *walk, Expr *value, const Expr *origin, Expr *replacement)
{
    if (value == origin)
        return replacement;
    Expr *copy = rebuilt(walk, value, value->arg);
    copy->arg[0] = with_origin(walk, value->arg[0], origin, replacement);
    return copy;
}

/* (t % 2 ? a : b)[i] is a reference to each array. */
static void refer_to_both(Walk *walk, Expr *expr, Expr *place, Expr *bytes, bool is_write)
{
    Expr *select = arrays_origin(place);
    isl_set *domain = walk->state.domain;
    for (int truth = 0; truth < 2; truth++) {
        walk->state.domain = domain;
        walk->state.domain = walk_where(walk, select->arg[0], truth);
        walk_refer(walk, expr, with_origin(walk, place, select, select->arg[2 - truth]), bytes,
                   is_write);
        isl_set_free(walk->state.domain);
    }
    walk->state.domain = domain;
}

Access *walk_refer(Walk *walk, Expr *expr, Expr *place, Expr *bytes, bool is_write)
{
    Expr *origin = arrays_origin(place);
    if (origin->kind == EXPR_INT ||
        (origin->kind == EXPR_VAR && table_is_constant(walk->table, origin->var)))
        return NULL;
    if (origin->kind == EXPR_SELECT) {
        refer_to_both(walk, expr, place, bytes, is_write);
        return NULL;
    }
    Access *access = NEW(walk->arena, Access, .statement = walk->statement, .expr = expr,
                         .is_write = is_write, .domain = isl_set_copy(walk->state.domain),
                         .partial = place->kind == EXPR_MEMBER && place->field->bits >= 0);
    PUSH(walk->arena, walk->statement->accesses, access);
    PUSH(walk->arena, walk->references.all, (Reference){access, place, bytes});
    return access;
}

/* A row of one of two tables is one of two rows. */
static Expr *load_pointer(Walk *walk, Expr *lvalue, Expr *place)
{
    Expr *select = arrays_origin(place), *arms[2];
    isl_set *domain = walk->state.domain;

    if (select->kind != EXPR_SELECT) {
        Symbol *symbol = walk_symbol(walk, "loaded", lvalue->type);
        symbol->load = lvalue->read = walk_refer(walk, lvalue, place, NULL, false);
        return ir_var(walk->arena, symbol->var);
    }
    for (int truth = 0; truth < 2; truth++) {
        walk->state.domain = walk_where(walk, select->arg[0], truth);
        arms[truth] =
            load_pointer(walk, lvalue, with_origin(walk, place, select, select->arg[2 - truth]));
        isl_set_free(walk->state.domain);
        walk->state.domain = domain;
    }
    lvalue->read = NULL;
    return ir_expr(walk->arena, EXPR_SELECT, lvalue->type, 3,
                   (Expr *[]){select->arg[0], arms[1], arms[0]});
}

static Expr *load(Walk *walk, Expr *lvalue)
{
    Expr *place = walk_locate(walk, lvalue);
    if (lvalue->type->kind == TYPE_POINTER)
        return load_pointer(walk, lvalue, place);
    lvalue->read = walk_refer(walk, lvalue, place, NULL, false);
    return walk_tracks(lvalue->type) ? walk_opaque(walk, "loaded", lvalue->type) : NULL;
}

static Expr *value_of(Walk *walk, Expr *use)
{
    Expr **value = walk_slot(walk, &walk->state, use->var);
    if (!walk_tracks(use->type))
        return NULL;
    if (value && !*value)
        *value = walk_opaque(walk, use->var->name, use->type);
    use->value = value ? *value : NULL;
    return value ? *value : ir_var(walk->arena, use->var);
}

/* The array of known length that `pointer` points into, or NULL. Programs do step from one row of
 * an array into the next. */
static Expr *array_around(Expr *pointer)
{
    bool steps = false;
    for (; (pointer->kind == EXPR_CAST || pointer->kind == EXPR_BINARY) &&
           pointer->arg[0]->type->kind == TYPE_POINTER;
         pointer = pointer->arg[0])
        steps |= pointer->kind == EXPR_BINARY;
    Expr *element = pointer->kind == EXPR_ADDRESS ? pointer->arg[0] : NULL;
    Expr *array = element && element->kind == EXPR_INDEX ? element->arg[0] : NULL;
    if (!array || array->type->kind != TYPE_ARRAY || array->type->length <= 1)
        return NULL;
    return steps && array->kind == EXPR_INDEX ? NULL : array;
}

/* memset and memcpy touch a range of bytes, which starts at the place returned. A string function
 * touches any element of the string's array, and a helper one element, or any of the object. */
static Expr *place_of_argument(Walk *walk, const Expr *call, Effect effect, Expr *pointer)
{
    Arena *arena = walk->arena;
    bool is_bulk = !ir_calls(call, BUILTIN_NONE);
    Expr *index = is_bulk || effect.pointee_only ? ir_long(arena, 0)
                                                 : walk_opaque(walk, "anywhere", &type_long);
    Expr *array =
        g_str_has_prefix(call->function->name, "__builtin_str") ? array_around(pointer) : NULL;
    if (array)
        return ir_expr(arena, EXPR_INDEX, array->type->base, 2, (Expr *[]){array, index});
    const Type *element =
        !is_bulk && pointer->type->base->size > 0 ? pointer->type->base : &type_char;
    return ir_expr(arena, EXPR_INDEX, element, 2,
                   (Expr *[]){ir_cast(arena, type_pointer(arena, element), pointer), index});
}

/* Reads come first. */
static void refer_through_arguments(Walk *walk, const Expr *call, Expr *const *args)
{
    AccessList *accesses = &walk->statement->accesses;
    bool is_helper = ir_calls(call, BUILTIN_NONE);

    for (int writes = 0; writes < 2; writes++)
        for (size_t i = 0; i < call->arity; i++) {
            Effect effect = ir_effect(call, i);
            size_t first = accesses->count;
            if (!(writes ? effect.writes : effect.reads))
                continue;
            walk_refer(walk, call->arg[i], place_of_argument(walk, call, effect, args[i]),
                       is_helper ? NULL : args[2], writes);
            for (; first < accesses->count; first++) {
                accesses->at[first]->partial = is_helper;
                accesses->at[first]->by_call = true;
            }
            walk->table->has_effects |= is_helper && writes;
        }
}

static Expr *operate(Walk *walk, Expr *expr)
{
    Expr **args = (Expr **)arena_alloc(walk->arena, expr->arity * sizeof(Expr *));
    bool is_logical = expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR;
    bool is_known = expr->kind != EXPR_CALL;

    for (size_t i = 0; i < expr->arity; i++) {
        if (i == 0 && (is_logical || expr->kind == EXPR_SELECT))
            args[i] = walk_truth(walk, expr->arg[i]);
        else if (is_logical || expr->kind == EXPR_SELECT)
            args[i] =
                evaluate_where(walk, expr->arg[i], args[0], i == 1 && expr->op != OP_LOGICAL_OR);
        else
            args[i] = walk_evaluate(walk, expr->arg[i]);
        is_known &= args[i] != NULL;
    }
    if (expr->kind == EXPR_CALL)
        refer_through_arguments(walk, expr, args);
    if (!walk_tracks(expr->type))
        return NULL;
    return is_known ? rebuilt(walk, expr, args) : walk_opaque(walk, "result", expr->type);
}

Expr *walk_evaluate(Walk *walk, Expr *expr)
{
    if (ir_is_memory(expr))
        return load(walk, expr);
    if (expr->kind == EXPR_VAR)
        return value_of(walk, expr);
    if (expr->kind == EXPR_ADDRESS)
        return rebuilt(walk, expr, (Expr *[]){walk_locate(walk, expr->arg[0])});
    return operate(walk, expr);
}

void walk_bind(Walk *walk, State *state, const Var *var, Expr *value)
{
    if (value && ir_subexprs(walk->arena, value).count > VALUE_SIZE_LIMIT)
        value = walk_opaque(walk, var->name, var->type);
    *walk_slot(walk, state, var) = value;
}
