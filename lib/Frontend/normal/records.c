/* Scalar replacement: a struct that is only ever copied whole or used member by member becomes
 * one variable for each member. Members that are structs are split in the next round. */
#include "Frontend/normal/lower.h"

enum { MAX_MEMBERS = 32 };

typedef struct Splitter {
    Arena *arena;
    GHashTable *members; /* a struct to be split -> an array of its members' variables */
} Splitter;

/* How many scalars the type splits into; more than MAX_MEMBERS if it does not. */
static size_t scalar_count(const Type *type)
{
    if (type_is_scalar(type))
        return 1;
    size_t count = type->kind != TYPE_RECORD || type->is_union ? MAX_MEMBERS + 1 : 0;
    FOR_EACH (field, type->fields)
        count += field.bits < 0 ? scalar_count(field.type) : MAX_MEMBERS + 1;
    return count;
}

static void add_candidate(const Splitter *s, Var *var)
{
    const Type *type = var->type;
    if (type->kind != TYPE_RECORD || var->storage != STORAGE_AUTO ||
        scalar_count(type) > MAX_MEMBERS)
        return;
    Var **members = (Var **)arena_alloc(s->arena, type->fields.count * sizeof(Var *));
    for (size_t i = 0; i < type->fields.count; i++) {
        const Field *field = &type->fields.at[i];
        members[i] = ir_temporary(s->arena, arena_printf(s->arena, "%s_%s", var->name, field->name),
                                  field->type);
        members[i]->location = var->location;
    }
    g_hash_table_insert(s->members, var, (void *)members);
}

static Var **members_of(const Splitter *s, const Var *var)
{
    return (Var **)g_hash_table_lookup(s->members, var);
}

static void keep_whole(const Splitter *s, const Expr *expr)
{
    if (expr->kind == EXPR_VAR)
        g_hash_table_remove(s->members, expr->var);
}

static bool reject_operands(Expr *expr, void *data)
{
    const Splitter *s = data;
    if (expr->kind == EXPR_ADDRESS)
        g_hash_table_remove(s->members, ir_root_var(expr->arg[0]));
    for (size_t i = 0; expr->kind != EXPR_MEMBER && i < expr->arity; i++)
        if (expr->arg[i])
            keep_whole(s, expr->arg[i]);
    return true;
}

static bool reject_uncopyable(Stmt *stmt, void *data)
{
    if (stmt->kind == STMT_RETURN)
        keep_whole(data, stmt->expr);
    if (stmt->kind == STMT_ASSIGN &&
        (stmt->expr->kind == EXPR_CALL || stmt->expr->kind == EXPR_CAST))
        keep_whole(data, stmt->target);
    return true;
}

static bool is_split(const Splitter *s, const Expr *expr)
{
    return expr->kind == EXPR_VAR && members_of(s, expr->var);
}

static void copy_members(Lower *l, Stmt *copy)
{
    Arena *arena = l->arena;
    const Type *type = copy->target->type;
    /* In `node = nodes[node.next]`, every member comes from the same element. */
    lower_pin(l, copy->target, copy);
    lower_pin(l, copy->expr, copy);
    for (size_t i = 0; i < type->fields.count; i++) {
        Expr *target = ir_clone_expr(arena, copy->target),
             *source = ir_clone_expr(arena, copy->expr);
        lower_emit(l, ir_assign(arena, ir_member(arena, target, &type->fields.at[i]),
                                ir_member(arena, source, &source->type->fields.at[i])));
    }
}

static bool split_statements(Stmt *block, void *data)
{
    const Splitter *s = data;
    StmtList all = block->list;
    Lower l = {.arena = s->arena, .out = block};

    block->list = (StmtList){0};
    FOR_EACH (stmt, all) {
        Var **members = stmt->kind == STMT_DECL ? members_of(s, stmt->var) : NULL;
        if (members) {
            for (size_t i = 0; i < stmt->var->type->fields.count; i++)
                lower_emit(&l, ir_decl(s->arena, members[i], NULL));
        } else if (stmt->kind == STMT_ASSIGN &&
                   (is_split(s, stmt->target) || is_split(s, stmt->expr))) {
            copy_members(&l, stmt);
        } else {
            lower_emit(&l, stmt);
        }
    }
    return true;
}

static Expr *replace_member(Expr *expr, void *data)
{
    const Splitter *s = data;
    if (expr->kind != EXPR_MEMBER || !is_split(s, expr->arg[0]))
        return expr;
    const Var *record = expr->arg[0]->var;
    Expr *member = NULL;
    for (size_t i = 0; !member; i++)
        if (g_str_equal(record->type->fields.at[i].name, expr->field->name))
            member = ir_var(s->arena, members_of(s, record)[i]);
    member->location = expr->location;
    return member;
}

static void choose(const Splitter *s, Stmt *body, const VarList *vars)
{
    FOR_EACH (var, *vars)
        add_candidate(s, var);
    ir_walk_exprs(body, reject_operands, (void *)s);
    ir_walk(body, reject_uncopyable, (void *)s);
}

static bool split_once(Arena *arena, Stmt *body)
{
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    Splitter s = {arena, members};
    VarList declared = ir_declared_vars(arena, body);

    choose(&s, body, &declared);
    ir_walk(body, split_statements, &s);
    ir_rewrite(body, replace_member, &s);
    return g_hash_table_size(members) > 0;
}

/* Makes the body work on a local copy of each free struct that could then be split. */
static void localize(Lower *l, const VarList *free, const VarList *live)
{
    Arena *arena = l->arena;
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    Splitter s = {arena, members};
    Lower front = lower_aside(l), back = lower_aside(l);
    VarList written = tree_written(arena, l->out);

    choose(&s, l->out, free);
    FOR_EACH (var, written) {
        if (!members_of(&s, var))
            continue;
        Var *copy = lower_temporary(&front, var->name, var->type);
        copy->location = var->location;
        ir_substitute(arena, l->out, var, ir_var(arena, copy));
        lower_emit(&front, ir_set(arena, copy, ir_var(arena, var)));
        if (vars_contain(live, var))
            lower_emit(&back, ir_set(arena, var, ir_var(arena, copy)));
    }
    lower_splice(&front, l->out);
    lower_splice(&front, back.out);
    l->out->list = front.out->list;
}

void lower_split_records(Lower *l, const VarList *free, const VarList *live)
{
    localize(l, free, live);
    while (split_once(l->arena, l->out))
        continue;
}
