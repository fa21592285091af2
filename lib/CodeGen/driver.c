/* A driver for the loop on line 12 becomes:
 *
 *     parcc_l12_run     the loop, between parcc_stay_begin and parcc_stay_end
 *     parcc_l12         what the site calls, as for a region
 *     parcc_l12_call1   for each unseen function, a thunk that follows the user's text
 *
 * Unseen code may use any global or escaping variable, so the driver leaves those in place. */
#include "CodeGen/driver.h"

#include "CodeGen/outline.h"
#include "Dependence/hoist.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Transform/announce.h"

/* Not if every iteration suspends the stay. */
static bool is_of_use(const Nest *nest, const Driving *driving)
{
    FOR_EACH (stmt, nest->loop->body->list)
        if (stmt->kind == STMT_EXPR && ir_equal(stmt->expr, driving->suspend))
            return false;
    return nest->regions.count > 0;
}

typedef struct Linker {
    Globals *globals;
    Arena *arena;
} Linker;

/* The accessors are inlined, so a global's address escapes no more than it did. */
static Expr *reach_global(Expr *expr, void *data)
{
    const Linker *linker = data;
    Arena *arena = linker->arena;

    if (expr->kind == EXPR_FUNCTION && expr->function->type)
        return ir_cast(arena, expr->type,
                       globals_address(linker->globals, arena, expr->function->name));
    if (expr->kind != EXPR_VAR || expr->var->storage != STORAGE_GLOBAL)
        return expr;
    Expr *address = globals_address(linker->globals, arena, expr->var->spelling);
    return ir_index(arena, ir_cast(arena, type_pointer(arena, expr->type), address),
                    ir_long(arena, 0));
}

/* Renames `function` to its thunk. */
static void print_thunk(Globals *globals, Arena *arena, Function *function, const char *name)
{
    Printer *printer = globals->printer;
    const char *params = "", *args = "";

    FOR_EACH (param, function->params) {
        const char *comma = *args ? ", " : "";
        const char *arg = arena_printf(arena, "parcc_%td", param_at - function->params.at + 1);
        params = arena_printf(arena, "%s%s%s", params, comma,
                              print_declarator(printer, param->type, arg));
        args = arena_printf(arena, "%s%s%s", args, comma, arg);
    }
    const char *head = print_declarator(
        printer, function->result, arena_printf(arena, "%s(%s)", name, *params ? params : "void"));
    const char *result = function->result->kind == TYPE_VOID      ? ""
                         : function->result->kind == TYPE_POINTER ? "return (void *)"
                                                                  : "return ";
    print_line(printer, "__extension__ static %s;", head);
    PUSH(globals->arena, globals->thunks,
         arena_printf(globals->arena, "__extension__ static %s { %s(%s)(%s); }", head, result,
                      function->name, args));
    function->name = name;
}

static void print_statics(Printer *printer, Arena *arena, const char *name, Location location,
                          BulkList bulks)
{
    print_line(printer, "/* The driver of the loop on line %u. */", location.line);
    print_line(printer, "static void *%s_stay;", name);
    print_line(printer, "static struct parcc_region %s_region = {%s, %u, PARCC_SPREAD, 0, 0, 0};",
               name, print_string_literal(arena, location.file), location.line);
    outline_print_bulks(printer, arena, name, bulks, false);
}

static Table *variables_of(Arena *arena, Nest *nest)
{
    VarList free = ir_free_vars(arena, nest->body);
    nest->addressed = (VarList){0};
    FOR_EACH (var, free)
        if (type_is_scalar(var->type) && (var->escapes || var->storage != STORAGE_AUTO))
            PUSH(arena, nest->addressed, var);
    Table *table = NEW(arena, Table, .arena = arena, .nest = nest);
    hoist_variables(table);
    return table;
}

static void print_run(Printer *printer, Context *context, const Driving *driving, const char *name)
{
    Arena *arena = context->arena;
    Stmt *body = ir_block(arena);

    ir_append(arena, body, calls_decline_if(arena, ir_unary(arena, OP_NOT, driving->resume)));
    ir_append(arena, body, context_localize(context, context->table->nest->body));
    ir_append(arena, body, ir_eval(arena, driving->suspend));
    context_add_variables(context);
    context_lay_out(context, name);
    context_print_run(context, printer, name, body);
}

const char *driver_print(Globals *globals, Arena *arena, const Unit *unit, const Stmt *loop,
                         Driving driving, const char *name)
{
    driving.resume = RUNTIME_CALL(arena, "parcc_stay_begin", &type_int,
                                  calls_address_of(arena, arena_printf(arena, "%s_stay", name)));
    driving.suspend = calls_nullary(arena, "parcc_stay_end", &type_void);
    Nest *nest = normal_form_driver(arena, unit, loop, &driving);
    if (!nest || !is_of_use(nest, &driving))
        return NULL;

    printer_begin_section(globals->printer, arena);
    print_statics(globals->printer, arena, name, loop->location, announce_accesses(arena, nest));
    FOR_EACH (function, nest->unseen)
        print_thunk(globals, arena, function,
                    arena_printf(arena, "%s_call%td", name, function_at - nest->unseen.at + 1));
    ir_rewrite(nest->body, reach_global, &(Linker){globals, arena});
    Context context = {.table = variables_of(arena, nest), .arena = arena};
    print_run(globals->printer, &context, &driving, name);
    Gate gate = {ir_block(arena), calls_verbatim(arena, "!parcc_has_nodes", &type_int)};
    return site_print(&(Site){globals, &context, name, gate});
}
