/* The site passes the loop's scalars by value, and by address those that it changes and its arrays.
 * The function that it calls is inlined, so those addresses do not escape, and a small loop pays
 * for one comparison. */
#include "CodeGen/site.h"

#include "IR/query.h"
#include "Partition/calls.h"

/* The function that a site calls, while it is being built. */
typedef struct Entry {
    const Site *site;
    Arena *arena;
    Function *function;
    Stmt *loads, *fills, *results;          /* before the gate, before the region, and after it */
    const char *arguments, *before, *after; /* of the call at the site */
} Entry;

static Expr *add_argument(Entry *entry, const char *name, const Type *type, const char *text)
{
    Var *param = ir_temporary(entry->arena, name, type);
    PUSH(entry->arena, entry->function->params, param);
    entry->arguments =
        arena_printf(entry->arena, "%s%s%s", entry->arguments, *entry->arguments ? ", " : "", text);
    return ir_var(entry->arena, param);
}

/* A register variable has no address, so the site works on a copy. */
static Expr *address_argument(Entry *entry, const Var *var)
{
    Arena *arena = entry->arena;
    const char *object = var->spelling;

    if (var->storage == STORAGE_GLOBAL)
        return globals_address(entry->site->globals, arena, var->spelling);
    if (var->is_register) {
        bool is_input = vars_contain(&entry->site->context->table->inputs, var);
        object = arena_printf(arena, "parcc_copy_of_%s", var->name);
        entry->before = arena_printf(arena, "%s__typeof__(%s) %s = %s; ", entry->before,
                                     var->spelling, object, is_input ? var->spelling : "0");
        if (vars_contain(&entry->site->context->table->nest->live_out, var) && !var->is_const)
            entry->after = arena_printf(arena, "%sif (parcc_ran) %s = %s; ", entry->after,
                                        var->spelling, object);
    }
    return add_argument(entry, arena_printf(arena, "%s_at", var->name), &type_void_pointer,
                        arena_printf(arena, "(void *)&%s", object));
}

Stmt *site_copy(Arena *arena, Expr *to, Expr *from, const Var *var)
{
    Function *copy = ir_builtin(arena, "__builtin_memcpy", BUILTIN_MEMCPY, &type_void_pointer);
    return ir_eval(arena, IR_CALL(arena, copy, to, from, ir_long(arena, var->type->size)));
}

static const Capture *capture_of(const Context *context, const Var *var)
{
    FOR_EACH (capture, context->captures)
        if (capture.object == var)
            return capture_at;
    return NULL;
}

Argument site_argument(const Context *context, Var *var)
{
    bool is_input = context_is_input(context, var), is_output = context_is_output(context, var);
    bool by_address =
        capture_of(context, var) || is_output || (is_input && var->storage == STORAGE_GLOBAL);
    return (Argument){is_input || by_address ? var : NULL, by_address, is_output};
}

static void pass_variable(Entry *entry, Var *var)
{
    Arena *arena = entry->arena;
    const Context *context = entry->site->context;
    const Capture *capture = capture_of(context, var);
    Argument argument = site_argument(context, var);
    bool is_input = context_is_input(context, var);
    Expr *address = argument.by_address ? address_argument(entry, var) : NULL;

    if (capture) {
        ir_append(arena, entry->loads, ir_decl(arena, capture->address, address));
        ir_append(arena, entry->fills, context_store(context, capture->address));
    }
    if (is_input && address) {
        ir_append(arena, entry->loads, ir_decl(arena, var, NULL));
        ir_append(arena, entry->loads,
                  site_copy(arena, ir_address(arena, ir_var(arena, var)), address, var));
    } else if (is_input && var->type->kind == TYPE_POINTER) {
        const char *text = arena_printf(arena, "(void *)%s", var->spelling);
        Expr *value =
            add_argument(entry, arena_printf(arena, "%s_in", var->name), &type_void_pointer, text);
        ir_append(arena, entry->loads, ir_decl(arena, var, value));
    } else if (is_input) {
        add_argument(entry, var->name, var->type, var->spelling);
        entry->function->params.at[entry->function->params.count - 1] = var;
    }
    if (is_input)
        ir_append(arena, entry->fills, context_store(context, var));
    if (argument.is_result)
        ir_append(arena, entry->results,
                  site_copy(arena, address, ir_address(arena, context_member(context, var)), var));
}

bool site_gate_loads(const Site *site)
{
    return site->gate.declines && site->gate.loads->list.count > 0;
}

/* A driver skips a gate that reads memory, if that may be on another node. */
static Stmt *gate_of(Entry *entry)
{
    Arena *arena = entry->arena;
    Gate gate = entry->site->gate;
    if (!site_gate_loads(entry->site))
        return gate.declines ? calls_decline_if(arena, gate.declines) : NULL;
    ir_append(arena, gate.loads, calls_decline_if(arena, gate.declines));
    return ir_if(arena, ir_unary(arena, OP_NOT, add_argument(entry, "skips_gate", &type_int, "0")),
                 gate.loads, NULL);
}

static Stmt *entry_body(Entry *entry)
{
    Arena *arena = entry->arena;
    const Context *context = entry->site->context;
    Stmt *body = entry->loads;
    Expr *run = RUNTIME_CALL(arena, arena_printf(arena, "%s_run", entry->site->name), &type_int,
                             ir_var(arena, context->pointer));

    ir_append(arena, body, gate_of(entry));
    context_declare(context, body);
    ir_append(arena, body, entry->fills);
    ir_append(arena, body, calls_decline_if(arena, ir_unary(arena, OP_NOT, run)));
    ir_append(arena, body, entry->results);
    ir_append(arena, body, ir_return(arena, ir_int(arena, &type_int, 1)));
    return body;
}

static void declare_own(Entry *entry, const Var *var)
{
    if (var)
        entry->before =
            arena_printf(entry->arena, "%s%s = 0; ", entry->before,
                         print_declarator(entry->site->globals->printer, var->type, var->spelling));
}

/* Returns from the user's function, or ends the program, if the region says so. */
static void add_departures(Entry *entry, const Nest *nest)
{
    declare_own(entry, nest->departure);
    FOR_EACH (departure, nest->departures) {
        declare_own(entry, departure.value);
        entry->after = arena_printf(entry->arena, "%sif (%s == %td) %s; ", entry->after,
                                    nest->departure->spelling,
                                    departure_at - nest->departures.at + 1, departure.statement);
    }
}

const char *site_print(const Site *site)
{
    Arena *arena = site->context->arena;
    Entry entry = {site,
                   arena,
                   NEW(arena, Function, .name = site->name, .result = &type_int),
                   ir_block(arena),
                   ir_block(arena),
                   ir_block(arena),
                   "",
                   "",
                   ""};

    FOR_EACH (var, site->context->table->free)
        pass_variable(&entry, var);
    add_departures(&entry, site->context->table->nest);
    entry.function->body = entry_body(&entry);
    print_function(site->globals->printer, entry.function,
                   "__inline__ __attribute__((__always_inline__, __unused__))");

    const char *call = arena_printf(arena, "%s(%s)", site->name, entry.arguments);
    if (*entry.before)
        call = arena_printf(arena, "({ %sint parcc_ran = %s; %sparcc_ran; })", entry.before, call,
                            entry.after);
    /* Compilers must still see that nothing follows an endless loop. */
    return arena_printf(
        site->globals->arena,
        "%sswitch (__extension__ %s) while (parcc_original_ran(&%s_region)) case 0:",
        site->context->table->nest->always_departs ? "for (;;) " : "", call, site->name);
}
