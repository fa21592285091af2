/* A driver for the loop on line 12 becomes:
 *
 *     parcc_l12_run     the loop, between parcc_stay_begin and parcc_stay_end
 *     parcc_l12         what the site calls, as for a region
 *     parcc_l12_call1   for each unseen function, a thunk that follows the user's text
 *
 * Unseen code may use any global or escaping variable, so the driver leaves those in place. */
#include "CodeGen/driver.h"

#include "Dependence/hoist.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Transform/announce.h"

#include <string.h>

/* Regions. */

static bool is_claim(const Stmt *stmt)
{
    return stmt->kind == STMT_SPLIT && !stmt->step->kernel;
}

static bool touches_memory(Arena *arena, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(arena, stmt);
    FOR_EACH (inner, stmts)
        if ((inner->target && ir_is_memory(inner->target)) ||
            (inner->expr && inner->expr->kind != EXPR_INIT && ir_loads(inner->expr)))
            return true;
    return ir_has_call(arena, stmt, BUILTIN_MEMCPY) || ir_has_call(arena, stmt, BUILTIN_MEMSET) ||
           ir_has_call(arena, stmt, BUILTIN_NONE);
}

/* Whether a claim stands before each statement that touches memory. Within its own region, rank 0
 * may well know that what it touches is at home. */
static bool claims_all(Arena *arena, Stmt *stmt, bool is_claimed)
{
    if (!stmt || !touches_memory(arena, stmt))
        return true;
    StmtList stmts = ir_stmts_in(arena, stmt);
    bool has_steps = false;
    FOR_EACH (inner, stmts)
        has_steps |= inner->kind == STMT_SPLIT;
    if (!has_steps)
        return is_claimed;
    FOR_EACH (child, stmt->list)
        if (!claims_all(arena, child, child_at > stmt->list.at && is_claim(child_at[-1])))
            return false;
    return (is_claimed || !ir_loads(stmt->expr)) && claims_all(arena, stmt->body, false) &&
           claims_all(arena, stmt->other, false);
}

/* A guard may read memory only by peeking, and a checkpoint would miss what is away. */
static bool is_resident(Arena *arena, const Region *region)
{
    return !region->speculative && !region->measure && !touches_memory(arena, region->setup) &&
           claims_all(arena, region->body, false);
}

/* Analysis works on copies of some variables. NULL if the loop's text does not name this one. */
static Var *as_written(Arena *arena, const SourceLoop *source, const Var *var)
{
    VarList free = ir_free_vars(arena, (Stmt *)source->written);
    FOR_EACH (written, free)
        if (written->spelling && g_str_equal(written->spelling, var->spelling))
            return written;
    return NULL;
}

static bool describe_arguments(const Site *site, const Region *region, Outlined *outlined)
{
    FOR_EACH (var, region->table->free) {
        Argument argument = site_argument(site->context, var);
        bool is_global = var->storage == STORAGE_GLOBAL;
        if (!argument.var || (is_global && !type_is_scalar(var->type)))
            continue;
        argument.var = is_global ? var : as_written(region->table->arena, region->source, var);
        if (!argument.var)
            return false;
        PUSH(site->globals->arena, outlined->arguments, argument);
    }
    return true;
}

Outlined *driver_describe(const Site *site, const Region *region)
{
    Arena *arena = site->globals->arena;
    const char *name = arena_printf(arena, "%s", site->name);
    /* The gate of a region that must run is part of the result, so it cannot be skipped. */
    bool skips_gate = site_gate_loads(site), may_skip = !region->required;
    Outlined *outlined = NEW(
        arena, Outlined,
        .conclusion = RUNTIME_CALL(arena, "parcc_original_ran", &type_int,
                                   calls_address_of(arena, arena_printf(arena, "%s_region", name))),
        .is_resident = is_resident(region->table->arena, region) && (may_skip || !skips_gate));

    if (skips_gate)
        outlined->last_argument = calls_verbatim(arena, may_skip ? "parcc_away" : "0", &type_int);
    if (!region->table->nest->departure && describe_arguments(site, region, outlined))
        outlined->entry = ir_builtin(arena, name, BUILTIN_NONE, &type_int);
    return region->across_nodes && !(outlined->entry && outlined->is_resident) ? NULL : outlined;
}

/* Drivers. */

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
    FOR_EACH (bulk, bulks)
        print_line(printer, "static struct parcc_bulk %s = PARCC_BULK(%s, %u);", bulk.name,
                   print_string_literal(arena, bulk.location.file), bulk.location.line);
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
    print_statics(globals->printer, arena, name, loop->location,
                  announce_accesses(arena, nest, name));
    FOR_EACH (function, nest->unseen)
        print_thunk(globals, arena, function,
                    arena_printf(arena, "%s_call%td", name, function_at - nest->unseen.at + 1));
    ir_rewrite(nest->body, reach_global, &(Linker){globals, arena});
    Context context = {.table = variables_of(arena, nest), .arena = arena};
    print_run(globals->printer, &context, &driving, name);
    Gate gate = {ir_block(arena), calls_verbatim(arena, "!parcc_has_nodes", &type_int)};
    return site_print(&(Site){globals, &context, name, gate});
}
