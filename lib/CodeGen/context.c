/* Captures variables, and lays them out. */
#include "CodeGen/context.h"

#include "IR/query.h"
#include "Partition/calls.h"

#include <string.h>

/* An array goes by the address of its first element, so that `a[i]` reads as it did. */
static Var *address_variable(Context *context, Var *object)
{
    const Type *type = object->type;
    FOR_EACH (capture, context->captures)
        if (capture.object == object)
            return capture.address;
    const char *name = type_is_scalar(type)
                           ? arena_printf(context->arena, "%s_address", object->name)
                           : object->name;
    Var *address =
        ir_temporary(context->arena, name,
                     type_pointer(context->arena, type->kind == TYPE_ARRAY ? type->base : type));
    PUSH(context->arena, context->captures, (Capture){object, address});
    vars_add(context->arena, &context->members, address);
    return address;
}

static bool is_outside(const Context *context, const Expr *expr)
{
    return expr->kind == EXPR_VAR && vars_contain(&context->table->free, expr->var) &&
           !table_is_constant(context->table, expr->var);
}

/* (*(T (*)[n])p)[i] is p[i]. */
static Expr *without_array_cast(Arena *arena, Expr *element)
{
    Expr *array = element->arg[0];
    if (array->kind != EXPR_INDEX || array->type->kind != TYPE_ARRAY ||
        !ir_is_int(array->arg[1], 0) || array->arg[0]->kind != EXPR_CAST ||
        !type_equal(array->arg[0]->arg[0]->type, type_pointer(arena, element->type)))
        return element;
    element->arg[0] = array->arg[0]->arg[0];
    return element;
}

static Expr *localize(Expr *expr, void *data)
{
    Context *context = data;
    Arena *arena = context->arena;

    if (expr->kind == EXPR_ADDRESS && is_outside(context, expr->arg[0]))
        return ir_var(arena, address_variable(context, expr->arg[0]->var));
    if (expr->kind == EXPR_ADDRESS)
        return ir_cast(arena, expr->type, ir_address(arena, expr->arg[0]));
    if (expr->kind == EXPR_CAST && expr->arg[0]->kind == EXPR_CAST &&
        expr->type->kind == TYPE_POINTER && expr->arg[0]->arg[0]->type->kind == TYPE_POINTER &&
        expr->arg[0]->type->kind == TYPE_POINTER)
        return ir_cast(arena, expr->type, expr->arg[0]->arg[0]);
    if (expr->kind == EXPR_INDEX)
        return without_array_cast(arena, expr);
    if (!is_outside(context, expr) || type_is_scalar(expr->type))
        return expr;
    Expr *address = ir_var(arena, address_variable(context, expr->var));
    return ir_index(arena, ir_cast(arena, type_pointer(arena, expr->type), address),
                    ir_long(arena, 0));
}

Stmt *context_localize(Context *context, const Stmt *stmt)
{
    Stmt *copy = ir_clone(context->arena, stmt);
    ir_rewrite(copy, localize, context);
    return copy;
}

void context_add_inputs(Context *context, Stmt *body, VarList params)
{
    VarList exposed = scalars_exposed(context->arena, body),
            free = ir_free_vars(context->arena, body);
    FOR_EACH (var, exposed)
        if (!vars_contain(&params, var) && vars_contain(&free, var))
            vars_add(context->arena, &context->members, var);
}

bool context_is_input(const Context *context, const Var *var)
{
    return type_is_scalar(var->type) && vars_contain(&context->table->inputs, var);
}

bool context_is_output(const Context *context, const Var *var)
{
    const Table *table = context->table;
    return type_is_scalar(var->type) && vars_contain(&table->assigned, var) &&
           vars_contain(&table->nest->live_out, var);
}

void context_add_variables(Context *context)
{
    FOR_EACH (var, context->table->free)
        if (context_is_input(context, var) || context_is_output(context, var))
            vars_add(context->arena, &context->members, var);
}

static int64_t round_up(int64_t size, int64_t align)
{
    return (size + align - 1) / align * align;
}

static bool has_field(const Type *record, const char *name)
{
    FOR_EACH (field, record->fields)
        if (g_str_equal(field.name, name))
            return true;
    return false;
}

void context_lay_out(Context *context, const char *name)
{
    Arena *arena = context->arena;
    Type *type = NEW(arena, Type, .kind = TYPE_RECORD, .align = 1,
                     .name = arena_printf(arena, "%s_context", name + strlen("parcc_")));

    if (context->members.count == 0)
        PUSH(arena, context->members, ir_temporary(arena, "unused", &type_char));
    FOR_EACH (var, context->members) {
        Field field = {var->name, var->type, round_up(type->size, var->type->align),
                       var->type->size, -1};
        while (has_field(type, field.name))
            field.name = arena_printf(arena, "%s_%zu", field.name, type->fields.count);
        PUSH(arena, type->fields, field);
        type->size = field.offset + field.size;
        type->align = MAX(type->align, var->type->align);
    }
    type->size = round_up(type->size, type->align);
    context->type = type;
    context->pointer = ir_temporary(arena, "context", type_pointer(arena, type));
}

void context_declare(const Context *context, Stmt *block)
{
    Arena *arena = context->arena;
    Var *storage = ir_temporary(arena, "storage", context->type);

    ir_append(arena, block, ir_decl(arena, storage, NULL));
    ir_append(arena, block,
              ir_decl(arena, context->pointer, ir_address(arena, ir_var(arena, storage))));
    /* Padding too, as the runtime compares contexts. */
    ir_append(arena, block, calls_clear(arena, storage));
}

Expr *context_member(const Context *context, const Var *var)
{
    Arena *arena = context->arena;
    FOR_EACH (member, context->members)
        if (member == var)
            return ir_member(arena,
                             ir_index(arena, ir_var(arena, context->pointer), ir_long(arena, 0)),
                             &context->type->fields.at[member_at - context->members.at]);
    return NULL;
}

Stmt *context_store(const Context *context, Var *var)
{
    return ir_assign(context->arena, context_member(context, var), ir_var(context->arena, var));
}

Function *context_function(const Context *context, const char *name, const Type *result,
                           VarList params, Stmt *body)
{
    Arena *arena = context->arena;
    Function *function =
        NEW(arena, Function, .name = name, .result = result, .body = ir_block(arena));
    VarList free = ir_free_vars(arena, body), exposed = scalars_exposed(arena, body);

    FOR_EACH (param, params)
        PUSH(arena, function->params, param);
    ir_append(arena, function->body, ir_decl(arena, context->pointer, ir_var(arena, params.at[0])));
    FOR_EACH (var, free)
        if (table_is_constant(context->table, var))
            ir_append(arena, function->body, ir_decl(arena, var, ir_clone_expr(arena, var->init)));
        else if (var != context->pointer && !vars_contain(&params, var))
            ir_append(arena, function->body,
                      ir_decl(arena, var,
                              vars_contain(&exposed, var) ? context_member(context, var) : NULL));
    FOR_EACH (stmt, body->list)
        ir_append(arena, function->body, stmt);
    return function;
}

void context_print_run(const Context *context, Printer *printer, const char *name, Stmt *body)
{
    Arena *arena = context->arena;
    VarList params = {0};

    FOR_EACH (var, context->table->free)
        if (context_is_output(context, var))
            ir_append(arena, body, context_store(context, var));
    ir_append(arena, body, ir_return(arena, ir_int(arena, &type_int, 1)));
    PUSH(arena, params, ir_temporary(arena, "captured", &type_void_pointer));
    print_function(
        printer,
        context_function(context, arena_printf(arena, "%s_run", name), &type_int, params, body),
        "__attribute__((__noinline__))");
}
