/* What a time loop may do between its steps, where rank 0 alone runs it.
 *
 * It may jump out, return or end the program. That sets `departure` and jumps to the end of the
 * nest, and the site does the rest once all results are back in the program's variables.
 *
 * It may call the library functions below, which touch no memory of the program's but through their
 * arguments. The runtime declares them under names that need no header. */
#include "Frontend/normal/lower.h"

#include <string.h>

enum { FEW_BYTES = 1 << 14 };

/* A letter for each parameter: a value or a stream; memory that is read, or written; one object
 * that is written; a format, after which any pointer is read. */
static const char *signature_of(const Expr *call)
{
    static const char *const library[][2] = {
        {"clock", ""},     {"clock_gettime", "vo"}, {"drand48", ""},
        {"fclose", "v"},   {"fflush", "v"},         {"fopen", "rr"},
        {"fprintf", "vf"}, {"fputc", "vv"},         {"fputs", "rv"},
        {"fread", "wvvv"}, {"fwrite", "rvvv"},      {"gettimeofday", "oo"},
        {"perror", "r"},   {"printf", "f"},         {"putc", "vv"},
        {"putchar", "v"},  {"puts", "r"},           {"rand", ""},
        {"random", ""},    {"snprintf", "wvf"},     {"sprintf", "wf"},
        {"time", "o"},
    };
    for (size_t k = 0; call->function && !call->function->body && k < G_N_ELEMENTS(library); k++)
        if (g_str_equal(library[k][0], call->function->name))
            return library[k][1];
    return NULL;
}

static bool is_on_host(const Lower *l)
{
    return l->job->end && l->job->open_helpers == 0;
}

bool host_can_call(const Lower *l, const Expr *site)
{
    const char *signature = is_on_host(l) ? signature_of(site) : NULL;
    size_t arity = signature ? strlen(signature) : 0;

    if (!signature || site->arity < arity)
        return false;
    return strchr(signature, 'f') ? output_is_plain_format(site->arg[arity - 1])
                                  : site->arity == arity;
}

static Effect effect_of(char letter, const Expr *arg)
{
    if (letter == 'v' || arg->type->kind != TYPE_POINTER || output_is_literal(arg))
        return (Effect){0};
    return (Effect){
        .reads = true, .writes = letter == 'w' || letter == 'o', .pointee_only = letter == 'o'};
}

/* Without a conversion to void *, the array keeps the shape that it has elsewhere. */
static Expr *as_typed(Expr *arg)
{
    return arg->kind == EXPR_CAST && type_equal(arg->type, &type_void_pointer) &&
                   arg->arg[0]->type->kind == TYPE_POINTER
               ? arg->arg[0]
               : arg;
}

Expr *host_call(Lower *l, Expr *call, bool used)
{
    Arena *arena = l->arena;
    const char *letter = signature_of(call);
    const char *prefix = output_is_call(call) ? "parcc" : "parcc_host";
    const Type *result = call->type;

    call->type = result->kind == TYPE_POINTER ? &type_void_pointer : result;
    call->function = ir_builtin(arena, arena_printf(arena, "%s_%s", prefix, call->function->name),
                                BUILTIN_NONE, call->type);
    for (size_t i = 0; i < call->arity; i++, letter += *letter != 'f') {
        PUSH(arena, call->function->effects, effect_of(*letter, call->arg[i]));
        call->arg[i] = as_typed(call->arg[i]);
    }
    return lower_effects(l, used ? ir_cast(arena, result, call) : call, used);
}

bool normal_moves_much(const Expr *call)
{
    return (ir_calls(call, BUILTIN_MEMCPY) || ir_calls(call, BUILTIN_MEMSET)) &&
           !(call->arg[2]->kind == EXPR_INT && call->arg[2]->integer <= FEW_BYTES);
}

/* Its exact range of bytes would cost the arrays their rows, so it is taken to reach anywhere. */
void host_blur(Lower *l, Expr *call)
{
    if (!is_on_host(l) || l->job->driving || l->loops != 1 || !normal_moves_much(call))
        return;
    Function *function = ir_builtin(l->arena, call->function->name, BUILTIN_NONE, call->type);
    for (size_t i = 0; i < call->arity; i++) {
        PUSH(l->arena, function->effects, ir_effect(call, i));
        call->arg[i] = as_typed(call->arg[i]);
        if (ir_loads(call->arg[i]))
            call->arg[i] = lower_spill(l, call->arg[i]);
    }
    call->function = function;
}

static Var *site_variable(Arena *arena, const char *name, const Type *type)
{
    Var *var = ir_temporary(arena, name, type);
    var->spelling = arena_printf(arena, "parcc_%s", name);
    return var;
}

/* `value` is lowered, and may be NULL. */
static void depart(Lower *l, const char *keyword, Expr *value)
{
    Arena *arena = l->arena;
    Nest *nest = &l->job->nest;
    size_t number = nest->departures.count + 1;
    Departure departure = {keyword, NULL};

    if (!nest->departure)
        nest->departure = site_variable(arena, "departure", &type_int);
    if (value) {
        departure.value =
            site_variable(arena, arena_printf(arena, "result%zu", number),
                          value->type->kind == TYPE_POINTER ? &type_void_pointer : value->type);
        departure.statement = arena_printf(arena, "%s(%s)", keyword, departure.value->spelling);
        lower_emit(l, ir_set(arena, departure.value, value));
    }
    PUSH(arena, nest->departures, departure);
    lower_emit(l, ir_set(arena, nest->departure, ir_long(arena, (int64_t)number)));
    lower_emit(l, jumps_make(arena, STMT_GOTO, l->job->end));
}

bool host_return(Lower *l, const Stmt *stmt)
{
    const Type *type = stmt->expr ? stmt->expr->type : NULL;
    if (!is_on_host(l) || l->frame->function ||
        (type && !type_is_integer(type) && type->kind != TYPE_FLOAT && !type_is_data_pointer(type)))
        return false;
    depart(l, "return", type ? lower_full(l, stmt->expr, true) : NULL);
    return true;
}

bool host_goto(Lower *l, const Stmt *stmt)
{
    if (is_on_host(l))
        depart(l, arena_printf(l->arena, "goto %s", stmt->var->name), NULL);
    return is_on_host(l);
}

/* In an inner loop, such a path is better ruled out by the guard, so that the loop may split. */
bool host_may_exit(const Lower *l)
{
    return is_on_host(l) && (l->loops == 1 || l->job->driving);
}

bool host_exit(Lower *l, const Expr *site)
{
    const char *name = host_may_exit(l) && !site->function->body ? site->function->name : "";
    if (g_str_equal(name, "exit") && site->arity == 1)
        depart(l, "__builtin_exit", lower_full(l, site->arg[0], true));
    else if (g_str_equal(name, "abort"))
        depart(l, "__builtin_abort()", NULL);
    else
        return false;
    return true;
}

/* Whether the loop has no condition, and no jump to a label that follows it in `body`. */
static bool is_endless(Arena *arena, Stmt *loop, const Stmt *body)
{
    StmtList stmts = ir_stmts_in(arena, loop);
    FOR_EACH (jump, stmts)
        FOR_EACH (label, body->list)
            if (jump->kind == STMT_GOTO && label->kind == STMT_LABEL && jump->var == label->var)
                return false;
    return !loop->expr;
}

void host_finish(Lower *l)
{
    Arena *arena = l->arena;
    Nest *nest = &l->job->nest;
    StmtList rest = l->out->list;

    if (!nest->departure || lower_failed(l))
        return;
    nest->always_departs = is_endless(arena, nest->loop, l->out);
    l->out->list = (StmtList){0};
    ir_append(arena, l->out, ir_set(arena, nest->departure, ir_long(arena, 0)));
    FOR_EACH (departure, nest->departures)
        if (departure.value)
            ir_append(arena, l->out,
                      ir_set(arena, departure.value, ir_int(arena, departure.value->type, 0)));
    FOR_EACH (stmt, rest)
        ir_append(arena, l->out, stmt);
    ir_append(arena, l->out, jumps_make(arena, STMT_LABEL, l->job->end));
}
