/* Gives a unit copies of the functions that its loops call in other units.
 *
 * A copy runs in the importing unit, so it can use only what that unit can reach: external
 * variables by their symbols, and constants by their values. The rest becomes opaque. */
#include "Frontend/link.h"
#include "Frontend/typemap.h"

#include <string.h>

enum { MAX_IMPORTS = 1000 };

/* A function whose body is yet to be copied, or searched for calls. */
typedef struct Task {
    Function *own;
    Definition source;
} Task;

typedef struct Importer {
    Program *program;
    Arena *arena;
    Unit *unit;
    TypeMap types;
    GHashTable *functions, *globals; /* name -> this unit's Function or Var */
    GHashTable *reached;             /* Function, here or static elsewhere -> the one here */
    GHashTable *imported;            /* the Functions here whose bodies come from elsewhere */
    VEC(Task) tasks;

    /* The function being copied. */
    Function *own;
    const Unit *home;
    GHashTable *locals; /* Var -> its copy */
    Stmt *constants;    /* declares the copies of its home's constants */
} Importer;

static void strings_merge(Arena *arena, StringList *list, const StringList *more)
{
    FOR_EACH (item, *more)
        if (!strings_contain(list, item))
            PUSH(arena, *list, item);
}

static Var *copy_var(Importer *importer, const Var *var)
{
    Var *copy = arena_copy(importer->arena, var, sizeof *var);
    copy->type = type_map(&importer->types, var->type);
    copy->init = NULL;
    copy->observers = 0;
    return copy;
}

/* Schedules the copying of `source` into `own`, whose parameters its callers need at once. */
static void schedule(Importer *importer, Function *own, Definition source)
{
    if (!source.function || !source.function->body ||
        g_hash_table_size(importer->imported) >= MAX_IMPORTS)
        return;
    own->result = type_map(&importer->types, source.function->result);
    g_hash_table_add(importer->imported, own);
    own->is_imported = true;
    own->returns_twice = source.function->returns_twice;
    own->location = source.function->location;
    FOR_EACH (param, source.function->params)
        PUSH(importer->arena, own->params, copy_var(importer, param));
    PUSH(importer->arena, importer->tasks, (Task){own, source});
}

/* This unit's function for a callee of a function of `caller`. */
static Function *reach(Importer *importer, const Unit *caller, Function *callee)
{
    bool is_internal = g_hash_table_contains(importer->program->internals, callee);
    const char *name = callee->name;
    Function *own = is_internal ? NULL : g_hash_table_lookup(importer->functions, name);
    if (is_internal && caller == importer->unit)
        own = callee;
    Function *known = g_hash_table_lookup(importer->reached, own ? own : callee);
    if (known)
        return known;
    if (!own) {
        own = NEW(importer->arena, Function, .name = name, .type = callee->type,
                  .result = type_map(&importer->types, callee->result));
        if (!is_internal)
            g_hash_table_insert(importer->functions, (void *)own->name, own);
    }
    g_hash_table_insert(importer->reached, is_internal ? callee : own, own);
    if (own->body)
        PUSH(importer->arena, importer->tasks, (Task){.own = own});
    else if (is_internal)
        schedule(importer, own, (Definition){caller, callee});
    else
        schedule(importer, own,
                 strings_contain(&caller->externals, callee->name) && !caller->ignores_openmp
                     ? (Definition){caller, callee}
                     : link_resolve(importer->program, importer->unit, caller, callee->name));
    return own;
}

static Expr *opaque(Importer *importer, Expr *expr, const char *what, const char *name)
{
    return NEW(importer->arena, Expr, .kind = EXPR_OPAQUE, .type = expr->type,
               .location = expr->location,
               .text = arena_printf(importer->arena, "%s '%s'", what, name));
}

static bool passes_as(const Type *given, const Type *taken)
{
    return type_equal(given, taken) || (given->kind == taken->kind && given->size == taken->size &&
                                        (given->kind == TYPE_POINTER || given->kind == TYPE_INT));
}

/* Whether a call means the same with its callee inlined. Nothing has checked across files. */
static bool fits(const Expr *call, const Function *callee)
{
    if (call->arity != callee->params.count || !passes_as(callee->result, call->type))
        return false;
    for (size_t k = 0; k < call->arity; k++)
        if (!passes_as(call->arg[k]->type, callee->params.at[k]->type))
            return false;
    return true;
}

/* Converts the arguments of a call to an imported function. One that does not fit, or that may
 * mean a sibling's function rather than a builtin, gets a callee about which nothing is known. */
static Expr *bind_call(Importer *importer, const Unit *caller, Expr *call)
{
    Function *callee = call->function;
    bool is_builtin = g_str_has_prefix(callee->name, "__builtin_");
    const char *name = callee->name + (is_builtin ? strlen("__builtin_") : 0);

    if (is_builtin && link_candidates(importer->program, importer->unit, name).count == 0)
        return call;
    callee = is_builtin ? NULL : reach(importer, caller, callee);
    if (callee == call->function && !g_hash_table_contains(importer->imported, callee))
        return call;
    if (!callee || !fits(call, callee)) {
        call->function = ir_builtin(importer->arena, name, BUILTIN_NONE, call->type);
        return call;
    }
    for (size_t k = 0; k < call->arity; k++)
        call->arg[k] = ir_cast(importer->arena, callee->params.at[k]->type, call->arg[k]);
    const Type *expected = call->type;
    call->function = callee;
    call->type = callee->result;
    return ir_cast(importer->arena, expected, call);
}

static Expr *bind_own_call(Expr *expr, void *data)
{
    Importer *importer = data;
    return expr->kind == EXPR_CALL && expr->function ? bind_call(importer, importer->unit, expr)
                                                     : expr;
}

static Expr *import_expr(Expr *expr, void *data);

static Var *import_local(Importer *importer, Var *var)
{
    Var *copy = g_hash_table_lookup(importer->locals, var);
    if (copy)
        return copy;
    copy = copy_var(importer, var);
    g_hash_table_insert(importer->locals, var, copy);
    copy->init = ir_rewrite_expr(ir_clone_expr(importer->arena, var->init), import_expr, importer);
    if (var->storage == STORAGE_GLOBAL) {
        copy->storage = STORAGE_STATIC_LOCAL;
        ir_append(importer->arena, importer->constants, ir_decl(importer->arena, copy, NULL));
    }
    return copy;
}

/* Two files may declare one array with and without its length. */
static bool declares_alike(const Type *a, const Type *b)
{
    return a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY ? type_equal(a->base, b->base)
                                                          : type_equal(a, b);
}

static Var *import_external(Importer *importer, const Var *var)
{
    if (strings_contain(&importer->unit->internals, var->name))
        return NULL;
    Var *own = g_hash_table_lookup(importer->globals, var->name);
    if (!own) {
        own = copy_var(importer, var);
        own->spelling = arena_printf(importer->arena, "parcc_extern_%s", var->name);
        g_hash_table_insert(importer->globals, (void *)own->name, own);
        PUSH(importer->arena, importer->unit->foreign, own);
    }
    bool is_same = own->storage == STORAGE_GLOBAL &&
                   declares_alike(own->type, type_map(&importer->types, var->type));
    return is_same ? own : NULL;
}

static Expr *import_var(Importer *importer, Expr *expr)
{
    Var *var = expr->var;
    bool is_internal = g_hash_table_contains(importer->program->internals, var);
    if (var->storage != STORAGE_GLOBAL || (is_internal && var->init))
        expr->var = import_local(importer, var);
    else
        expr->var = is_internal ? NULL : import_external(importer, var);
    if (!expr->var)
        return opaque(importer, expr, "another file's variable", var->name);
    expr->type = expr->var->type;
    return expr;
}

static Expr *import_member(Importer *importer, Expr *expr)
{
    FOR_EACH (field, expr->arg[0]->type->fields)
        if (g_strcmp0(field.name, expr->field->name) == 0 && field.offset == expr->field->offset &&
            type_equal(field.type, expr->type)) {
            expr->field = field_at;
            return expr;
        }
    return opaque(importer, expr, "another file's view of member", expr->field->name);
}

static Expr *import_expr(Expr *expr, void *data)
{
    Importer *importer = data;
    expr->type = type_map(&importer->types, expr->type);
    switch (expr->kind) {
    case EXPR_VAR:
        return import_var(importer, expr);
    case EXPR_MEMBER:
        return import_member(importer, expr);
    case EXPR_FUNCTION:
        return opaque(importer, expr, "another file's pointer to", expr->function->name);
    case EXPR_CALL:
        return expr->function ? bind_call(importer, importer->home, expr) : expr;
    case EXPR_ASSIGN:
    case EXPR_POSTFIX:
        expr->via = expr->via ? type_map(&importer->types, expr->via) : NULL;
        return expr;
    default:
        return expr;
    }
}

static bool import_stmt(Stmt *stmt, void *data)
{
    Importer *importer = data;
    if (stmt->var)
        stmt->var = import_local(importer, stmt->var);
    if (stmt->source) {
        PragmaKind kind = stmt->source->pragma.kind;
        importer->own->has_lost_pragmas |= kind == PRAGMA_PARALLEL;
        stmt->source = NEW(importer->arena, SourceLoop, .location = stmt->source->location,
                           .function = importer->own, .written = stmt, .offset = -1,
                           .pragma.kind = kind == PRAGMA_SERIAL ? PRAGMA_SERIAL : PRAGMA_NONE);
    }
    return true;
}

static void import_body(Importer *importer, Function *own, Definition source)
{
    Arena *arena = importer->arena;
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    Stmt *body = ir_clone(arena, source.function->body);

    importer->own = own;
    importer->home = source.unit;
    importer->locals = locals;
    importer->constants = own->body = ir_block(arena);
    for (size_t k = 0; k < own->params.count; k++)
        g_hash_table_insert(locals, source.function->params.at[k], own->params.at[k]);
    ir_walk(body, import_stmt, importer);
    ir_rewrite(body, import_expr, importer);
    FOR_EACH (stmt, body->list)
        ir_append(arena, own->body, stmt);
    strings_merge(arena, &importer->unit->files, &source.unit->files);
    strings_merge(arena, &importer->unit->assumptions, &source.unit->assumptions);
}

static bool adopt_expr(Expr *expr, void *data)
{
    Importer *importer = data;
    type_map_adopt(&importer->types, expr->type);
    if (expr->kind == EXPR_VAR && expr->var->storage != STORAGE_AUTO && expr->var->escapes &&
        !g_hash_table_contains(importer->globals, expr->var->name))
        g_hash_table_insert(importer->globals, (void *)expr->var->name, expr->var);
    Function *callee = expr->kind == EXPR_CALL ? expr->function : NULL;
    if (callee && !g_hash_table_contains(importer->program->internals, callee))
        g_hash_table_insert(importer->functions, (void *)callee->name, callee);
    return true;
}

/* Notes the names and types that the unit has already. */
static void adopt_unit(Importer *importer)
{
    FOR_EACH (global, importer->unit->globals) {
        g_hash_table_insert(importer->globals, (void *)global->name, global);
        type_map_adopt(&importer->types, global->type);
    }
    FOR_EACH (function, importer->unit->functions) {
        if (!g_hash_table_contains(importer->program->internals, function))
            g_hash_table_insert(importer->functions, (void *)function->name, function);
        ir_walk_exprs(function->body, adopt_expr, importer);
    }
}

static bool bind_loop(Stmt *stmt, void *importer)
{
    if (stmt->kind == STMT_LOOP)
        ir_rewrite(stmt, bind_own_call, importer);
    return stmt->kind != STMT_LOOP;
}

void link_import(Program *program, Unit *unit)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) imported = g_hash_table_new(NULL, NULL);
    Importer importer = {.program = program,
                         .arena = program->arena,
                         .unit = unit,
                         .types = type_map_new(program->arena),
                         .functions = functions,
                         .globals = globals,
                         .reached = reached,
                         .imported = imported};

    adopt_unit(&importer);
    FOR_EACH (function, unit->functions)
        ir_walk(function->body, bind_loop, &importer);
    for (size_t k = 0; k < importer.tasks.count; k++) {
        Task task = importer.tasks.at[k];
        if (task.source.function)
            import_body(&importer, task.own, task.source);
        else
            ir_rewrite(task.own->body, bind_own_call, &importer);
    }
    type_map_clear(&importer.types);
}
