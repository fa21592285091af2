/* What only a driver does (normal.h): it calls the regions of the loops inside it, and any function
 * that cannot be inlined. Such a function may do anything, so the stay is suspended around it. */
#include "Frontend/normal/lower.h"
#include "IR/print.h"

#include <string.h>

enum { MAX_UNSEEN_CALLS = 64 };

static void emit_call(Lower *l, const Expr *call)
{
    lower_emit(l, ir_eval(l->arena, ir_clone_expr(l->arena, call)));
}

/* A call outside the stay, whose value is `used` or not. */
static Expr *lower_suspended(Lower *l, Expr *call, bool used)
{
    emit_call(l, l->job->driving->suspend);
    Expr *value = lower_effects(l, call, used);
    emit_call(l, l->job->driving->resume);
    return value;
}

/* Generated code has its own names for the program's types, but C converts to and from these. */
static const Type *neutral(const Type *type)
{
    return type->kind == TYPE_POINTER                        ? &type_void_pointer
           : type_is_scalar(type) || type->kind == TYPE_VOID ? type
                                                             : NULL;
}

static bool is_imported(const Lower *l)
{
    return l->frame->function && l->frame->function->is_imported;
}

static bool has_thunk(const Lower *l, const Expr *call)
{
    bool fits = neutral(call->type);
    for (size_t i = 0; i < call->arity; i++)
        fits = fits && neutral(call->arg[i]->type);
    return fits && call->function->is_at_file_scope && !is_imported(l) &&
           !g_str_equal(call->function->name, "alloca") &&
           l->job->nest.unseen.count < MAX_UNSEEN_CALLS;
}

Expr *driver_call_unseen(Lower *l, const Expr *site, Expr *call, bool used)
{
    Arena *arena = l->arena;
    if (!has_thunk(l, call))
        return lower_refuse(l, REASON_CALL, site, call->function->name);
    call->type = neutral(call->type);
    call->function = ir_builtin(arena, call->function->name, BUILTIN_NONE, call->type);
    for (size_t i = 0; i < call->arity; i++) {
        call->arg[i] = ir_cast(arena, neutral(call->arg[i]->type), call->arg[i]);
        PUSH(arena, call->function->params, ir_temporary(arena, "argument", call->arg[i]->type));
    }
    PUSH(arena, l->job->nest.unseen, call->function);
    return lower_suspended(l, call, used);
}

/* Compilers differ on __PRETTY_FUNCTION__, so it is opaque. In C, gcc gives the bare name. */
const Expr *driver_name_function(const Lower *l, const Expr *site)
{
    Arena *arena = l->arena;
    if (!site->function || !g_str_equal(site->function->name, "__assert_fail") || site->arity != 4)
        return site;
    const char *name =
        (l->frame->function ? l->frame->function : l->job->source->source->function)->name;
    Expr *copy = ir_clone_expr(arena, site);
    Expr *text = NEW(arena, Expr, .kind = EXPR_STRING, .text = print_string_literal(arena, name),
                     .type = type_array(arena, &type_char, (int64_t)strlen(name) + 1));
    copy->arg[3] = ir_address(arena, ir_index(arena, text, ir_long(arena, 0)));
    return copy;
}

static bool is_pure_test(Arena *arena, const Stmt *stmt)
{
    if (stmt->kind != STMT_IF || stmt->other)
        return false;
    ExprList nodes = ir_subexprs(arena, stmt->expr);
    FOR_EACH (node, nodes)
        if (node->kind >= EXPR_CALL)
            return false;
    return true;
}

/* When `body`, which returns nothing, has work to do: it begins `if (c) return;`, or is all one
 * `if`. NULL if it is neither. */
static Expr *first_test(Arena *arena, const Stmt *body)
{
    FOR_EACH (stmt, body->list) {
        if (stmt->kind == STMT_DECL && (!stmt->expr || stmt->var->storage != STORAGE_AUTO))
            continue;
        if (!is_pure_test(arena, stmt))
            return NULL;
        const Stmt *first = stmt->body->list.count ? stmt->body->list.at[0] : NULL;
        if (first && first->kind == STMT_RETURN && !first->expr)
            return ir_unary(arena, OP_NOT, stmt->expr);
        return stmt_at + 1 == body->list.at + body->list.count ? stmt->expr : NULL;
    }
    return NULL;
}

/* An output routine is often called in every step, to decide for itself that nothing is due. */
Function *driver_screen(Arena *arena, const Function *function)
{
    bool is_procedure = function->body && function->result->kind == TYPE_VOID;
    Expr *test = is_procedure ? first_test(arena, function->body) : NULL;
    if (!test)
        return NULL;
    Function *screen = arena_copy(arena, function, sizeof *function);
    Function *unseen = arena_copy(arena, function, sizeof *function);
    ExprList args = {0};

    FOR_EACH (param, function->params)
        PUSH(arena, args, ir_var(arena, param));
    unseen->body = NULL;
    screen->body =
        ir_if(arena, test, ir_eval(arena, ir_call(arena, unseen, args.count, args.at)), NULL);
    return screen;
}

/* Appends what stands for `argument` to `args`, unless it is global, and to `after` what takes in
 * its result. The region reads and writes an escaping scalar unannounced, so the driver goes
 * through the motions too. */
static void pass_argument(Lower *l, Argument argument, ExprList *args, Lower *after)
{
    Arena *arena = l->arena;
    Expr *place = lower_variable(l, ir_var(arena, argument.var)), *passed = place;
    bool is_scalar = type_is_scalar(place->type);

    if (is_scalar && (argument.var->escapes || argument.var->storage != STORAGE_AUTO))
        lower_spill(l, ir_clone_expr(arena, place));
    else if (is_scalar && argument.by_address)
        passed = lower_spill(l, ir_clone_expr(arena, place));
    if (argument.is_result)
        lower_emit(after,
                   ir_assign(arena, ir_clone_expr(arena, place), ir_clone_expr(arena, passed)));
    if (argument.by_address)
        passed = ir_address(arena, passed);
    if (argument.var->storage != STORAGE_GLOBAL)
        PUSH(arena, *args, ir_cast(arena, neutral(passed->type), passed));
}

/* Returns whether the region ran. */
static Expr *call_region(Lower *l, const Outlined *region)
{
    Arena *arena = l->arena;
    Lower after = lower_aside(l);
    ExprList args = {0};

    FOR_EACH (argument, region->arguments)
        pass_argument(l, argument, &args, &after);
    if (region->last_argument)
        PUSH(arena, args, ir_clone_expr(arena, region->last_argument));
    Expr *call = ir_call(arena, region->entry, args.count, args.at);
    Expr *ran = region->is_resident ? lower_effects(l, call, true) : lower_suspended(l, call, true);
    if (region->is_resident)
        PUSH(arena, l->job->nest.regions, region->entry);
    lower_splice(l, after.out);
    return ran;
}

void driver_lower_loop(Lower *l, const Stmt *loop)
{
    const Outlined *region =
        loop == l->job->source ? NULL : g_hash_table_lookup(l->job->driving->regions, loop->source);

    /* A loop that has a region, here or in its own unit, must not run without it. */
    if (region ? !region->entry
               : is_imported(l) &&
                     !g_hash_table_contains(l->job->driving->leaders, l->frame->function)) {
        refuse(&l->job->refusal, REASON_UNSUPPORTED, loop->location, "a region out of reach");
    } else if (region) {
        Expr *ran = call_region(l, region);
        Lower declined = lower_aside(l);
        lower_loop(&declined, loop);
        emit_call(&declined, region->conclusion);
        lower_emit(l, ir_if(l->arena, tree_negate(l->arena, ran), declined.out, NULL));
    } else {
        lower_loop(l, loop);
    }
}
