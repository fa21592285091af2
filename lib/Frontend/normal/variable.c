/* What stands for each source variable in one copy of a body: a fresh variable, or, if it never
 * changes, its value. The latter is what turns `*out` into `x` when the argument is `&x`. */
#include "Frontend/normal/lower.h"

enum { MAX_SUBSTITUTED_NODES = 12 };

Frame lower_frame(Arena *arena, const Frame *caller, const Function *function, const Stmt *body)
{
    Frame frame = {.caller = caller,
                   .depth = caller ? caller->depth + 1 : 0,
                   .function = function,
                   .bindings = g_hash_table_new(NULL, NULL),
                   .modified = tree_written(arena, body)};
    VarList addressed = tree_addressed(arena, body);
    FOR_EACH (var, addressed)
        vars_add(arena, &frame.modified, var);
    return frame;
}

Expr *lower_variable(Lower *l, const Expr *use)
{
    const Expr *bound = g_hash_table_lookup(l->frame->bindings, use->var);
    if (!bound && l->frame->function && use->var->storage != STORAGE_GLOBAL)
        return lower_refuse(l, REASON_STATIC_STATE, use, use->var->name);
    return ir_clone_expr(l->arena, bound ? bound : use);
}

static void bind(Lower *l, const Var *var, Expr *value)
{
    g_hash_table_insert(l->frame->bindings, (void *)var, value);
}

Var *lower_label(Lower *l, const Var *label)
{
    if (!g_hash_table_contains(l->frame->bindings, label))
        bind(l, label, ir_var(l->arena, jumps_label(l->arena, label->name)));
    return ((Expr *)g_hash_table_lookup(l->frame->bindings, label))->var;
}

/* Declares a copy of `var` and returns a use of it. */
static Expr *declare(Lower *l, const Var *var)
{
    Var *copy = NEW(l->arena, Var, .name = var->name, .type = var->type, .location = var->location,
                    .escapes = var->escapes);
    lower_emit(l, ir_decl(l->arena, copy, NULL));
    Expr *use = ir_var(l->arena, copy);
    use->location = var->location;
    bind(l, var, use);
    return ir_clone_expr(l->arena, use);
}

typedef enum Constancy {
    VARIES,
    UNSEEN_BY_CALLEES, /* it depends on automatic variables to which nothing points */
    CONSTANT,
} Constancy;

/* `is_read` is false for an lvalue of which only the address matters. */
static Constancy constancy(const Expr *expr, bool is_read)
{
    switch (expr->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_FUNCTION:
        return CONSTANT;
    case EXPR_VAR:
        if (!is_read)
            return CONSTANT;
        return expr->var->storage == STORAGE_AUTO && !expr->var->escapes ? UNSEEN_BY_CALLEES
                                                                         : VARIES;
    case EXPR_ADDRESS:
        return constancy(expr->arg[0], false);
    case EXPR_MEMBER:
    case EXPR_CAST:
    case EXPR_UNARY:
        return constancy(expr->arg[0], is_read);
    case EXPR_INDEX:
        if (is_read)
            return VARIES;
        break;
    case EXPR_BINARY:
        if (expr->type->kind != TYPE_INT && expr->type->kind != TYPE_POINTER)
            return VARIES;
        break;
    default:
        return VARIES;
    }
    Constancy left = constancy(expr->arg[0], expr->arg[0]->type->kind != TYPE_ARRAY);
    Constancy right = constancy(expr->arg[1], true);
    return MIN(left, right);
}

static bool can_substitute(const Lower *l, const Var *var, const Expr *value, Constancy needed)
{
    return !vars_contain(&l->frame->modified, var) && tree_size(value) <= MAX_SUBSTITUTED_NODES &&
           constancy(value, true) >= needed;
}

void lower_parameter(Lower *l, Var *parameter, Expr *argument)
{
    argument = ir_cast(l->arena, parameter->type, argument);
    if (can_substitute(l, parameter, argument, UNSEEN_BY_CALLEES))
        bind(l, parameter, argument);
    else
        lower_emit(l, ir_assign(l->arena, declare(l, parameter), argument));
}

Var *lower_table(Lower *l, const Var *var)
{
    if (!var->is_const || !var->init || tree_holds_pointer(var->type))
        return NULL;
    ExprList parts = ir_subexprs(l->arena, var->init);
    FOR_EACH (part, parts)
        if (part->kind == EXPR_VAR || part->kind == EXPR_OPAQUE)
            return NULL;
    Var *copy = arena_copy(l->arena, var, sizeof *var);
    copy->spelling = NULL;
    copy->storage = STORAGE_STATIC_LOCAL;
    lower_emit(l, ir_decl(l->arena, copy, ir_clone_expr(l->arena, var->init)));
    return copy;
}

static void lower_static(Lower *l, Var *var)
{
    Var *table = lower_table(l, var);
    if (table)
        bind(l, var, ir_var(l->arena, table));
    else
        refuse(&l->job->refusal, REASON_STATIC_STATE, var->location, var->name);
}

void lower_local(Lower *l, Var *var, const Expr *init)
{
    if (var->storage != STORAGE_AUTO) {
        if (var->storage == STORAGE_STATIC_LOCAL)
            lower_static(l, var);
        return;
    }
    Expr *place = declare(l, var);
    if (!init)
        return;
    lower_initialize(l, place, init);
    const Stmt *last = l->out->list.at[l->out->list.count - 1];
    if (last->kind == STMT_ASSIGN && ir_equal(last->target, place) &&
        can_substitute(l, var, last->expr, CONSTANT) && !ir_mentions(last->expr, place->var)) {
        bind(l, var, last->expr);
        l->out->list.count--;
    }
}

static Expr *raw_address(Arena *arena, const Expr *place)
{
    return ir_cast(arena, &type_void_pointer, ir_address(arena, ir_clone_expr(arena, place)));
}

static void emit_bytes(Lower *l, Builtin builtin, const Expr *place, Expr *source, int64_t size)
{
    const char *name = builtin == BUILTIN_MEMSET ? "__builtin_memset" : "__builtin_memcpy";
    Function *function = ir_builtin(l->arena, name, builtin, &type_void_pointer);
    ir_root_var(place)->escapes = true;
    lower_emit(l, ir_eval(l->arena, IR_CALL(l->arena, function, raw_address(l->arena, place),
                                            source, ir_int(l->arena, &type_ulong, size))));
}

/* Whether the parts that `init` leaves out are better cleared all at once. */
static bool needs_clearing(const Type *type, const Expr *init)
{
    if (type->kind == TYPE_RECORD) {
        FOR_EACH (field, type->fields)
            if (field.bits >= 0)
                return true;
        return type->is_union;
    }
    if (!init || init->kind == EXPR_STRING || (int64_t)init->arity < type->length)
        return true;
    for (size_t i = 0; i < init->arity; i++)
        if (!init->arg[i])
            return true;
    return false;
}

static void initialize_aggregate(Lower *l, Expr *place, const Expr *init)
{
    Arena *arena = l->arena;
    const Type *type = place->type;
    bool cleared = needs_clearing(type, init), is_array = type->kind == TYPE_ARRAY;
    size_t given = init ? init->arity : 0;

    if (cleared)
        emit_bytes(l, BUILTIN_MEMSET, place, ir_int(arena, &type_int, 0), type->size);
    if (init && init->kind == EXPR_STRING)
        emit_bytes(l, BUILTIN_MEMCPY, place, raw_address(arena, init),
                   MIN(type->size, init->type->size));
    for (size_t i = 0; i < (cleared || is_array ? given : type->fields.count); i++) {
        const Expr *part = i < given ? init->arg[i] : NULL;
        Expr *whole = ir_clone_expr(arena, place);
        if (part || !cleared)
            lower_initialize(l,
                             is_array ? ir_index(arena, whole, ir_int(arena, &type_int, (int64_t)i))
                                      : ir_member(arena, whole, &type->fields.at[i]),
                             part);
    }
}

void lower_initialize(Lower *l, Expr *place, const Expr *init)
{
    const Type *type = place->type;
    bool is_list = !init || init->kind == EXPR_INIT || init->kind == EXPR_STRING;

    if (is_list && (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD)) {
        initialize_aggregate(l, place, init);
    } else if (type->kind == TYPE_OPAQUE) {
        lower_refuse(l, REASON_UNSUPPORTED, place, "the type of this variable");
    } else if (!init) {
        lower_emit(l, ir_assign(l->arena, place, ir_int(l->arena, type, 0)));
    } else if (init->kind == EXPR_INIT) {
        lower_initialize(l, place, init->arity ? init->arg[0] : NULL);
    } else {
        Lower full = lower_sequenced(l);
        Expr *value = place->kind == EXPR_VAR && tree_is_allocation(init)
                          ? lower_allocation(&full, init)
                          : lower_expr(&full, init, true);
        lower_emit(l, ir_assign(l->arena, place, value));
        lower_settle(&full, NULL);
    }
}
