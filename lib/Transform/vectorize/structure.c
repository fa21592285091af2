/* Reduces control flow to if and while, which masks can express. Each label gets a flag that a jump
 * to it clears, and that guards everything up to the label:
 *
 *     while (c) { A; if (d) break; B; }   =>   go = 1; while (go && c) { A; if (d) go = 0;
 *                                                                        if (go) B; }
 */
#include "Transform/vectorize/scalar.h"

/* `done` lists what has been evaluated already, and so is safe. */
static bool may_trap(const Expr *expr, const ExprList *done)
{
    FOR_EACH (safe, *done)
        if (ir_equal(safe, expr))
            return false;
    if (expr->kind == EXPR_ADDRESS ? ir_loads(expr) : ir_is_memory(expr))
        return true;
    if (expr->kind == EXPR_CALL && !ir_calls(expr, BUILTIN_PURE))
        return true;
    if ((expr->op == OP_DIV || expr->op == OP_REM || expr->op == OP_FLOOR_DIV) &&
        type_is_integer(expr->type) &&
        (expr->arg[1]->kind != EXPR_INT || expr->arg[1]->integer < 1))
        return true;
    const Expr *node = expr;
    if (expr->kind == EXPR_ADDRESS)
        for (node = expr->arg[0]; ir_is_memory(node) && node->arity > 0; node = node->arg[0])
            if (node->kind == EXPR_INDEX && may_trap(node->arg[1], done))
                return true;
    for (size_t i = 0; i < node->arity; i++)
        if (may_trap(node->arg[i], done))
            return true;
    return false;
}

bool structure_may_trap(const Expr *expr)
{
    return may_trap(expr, &(ExprList){0});
}

static Expr *truth(Arena *arena, bool value)
{
    return ir_int(arena, &type_bool, value);
}

/* Moves the conditional operands of `expr` that may trap into ifs at the end of `block`. */
static Expr *lift(Arena *arena, Stmt *block, Expr *expr)
{
    size_t certain = expr && ir_branches(expr) ? 1 : expr ? expr->arity : 0;
    for (size_t i = 0; i < certain; i++)
        expr->arg[i] = lift(arena, block, expr->arg[i]);
    if (!expr || certain == expr->arity)
        return expr;
    ExprList done = ir_subexprs(arena, expr->arg[0]);
    if (!may_trap(expr->arg[1], &done) && !may_trap(expr->arg[expr->arity - 1], &done))
        return expr;

    bool selects = expr->kind == EXPR_SELECT;
    Var *result = ir_temporary(arena, "choice", selects ? expr->type : &type_bool);
    Expr *arms[] = {expr->op == OP_LOGICAL_OR ? truth(arena, true) : expr->arg[1],
                    expr->op == OP_LOGICAL_AND ? truth(arena, false) : expr->arg[expr->arity - 1]};
    Stmt *branches[] = {ir_block(arena), ir_block(arena)};
    for (size_t i = 0; i < 2; i++)
        ir_append(arena, branches[i], ir_set(arena, result, lift(arena, branches[i], arms[i])));
    ir_append(arena, block, ir_decl(arena, result, NULL));
    ir_append(arena, block, ir_if(arena, expr->arg[0], branches[0], branches[1]));
    return ir_cast(arena, expr->type, ir_var(arena, result));
}

/* `if (e < v) v = e` is `v = e < v ? e : v`, which may be a single instruction. */
static void recognize_extremum(Arena *arena, Stmt *stmt)
{
    if (stmt->kind != STMT_IF || stmt->other || stmt->body->list.count != 1 ||
        !ir_is_comparison(stmt->expr->op))
        return;
    Stmt *update = stmt->body->list.at[0];
    Expr **sides = stmt->expr->arg;
    for (size_t i = 0; i < 2 && ir_scalar_target(update) && !update->ordered; i++)
        if (ir_equal(sides[i], update->target) && ir_equal(sides[1 - i], update->expr)) {
            Expr *kept = ir_clone_expr(arena, update->target);
            update->expr = ir_select(arena, stmt->expr, update->expr, kept);
            update->ordered = stmt->ordered;
            *stmt = *update;
            return;
        }
}

static Stmt *last_store(const Stmt *block)
{
    Stmt *last = block && block->list.count > 0 ? block->list.at[block->list.count - 1] : NULL;
    return last && last->kind == STMT_ASSIGN && ir_is_memory(last->target) &&
                   type_is_scalar(last->target->type) && !last->ordered && !ir_is_logged(last)
               ? last
               : NULL;
}

void structure_merge_stores(Arena *arena, Stmt *block)
{
    StmtList stmts = block ? scope_take(block) : (StmtList){0};

    FOR_EACH (stmt, stmts) {
        if (!stmt->ordered) {
            structure_merge_stores(arena, stmt->body);
            structure_merge_stores(arena, stmt->other);
        }
        Stmt *yes = last_store(stmt->body), *no = last_store(stmt->other), *merged = NULL;
        VarList own = yes && no ? ir_declared_vars(arena, stmt) : (VarList){0};
        if (stmt->kind == STMT_IF && !stmt->ordered && yes && no &&
            ir_equal(yes->target, no->target) && !ir_mentions_any(yes->target, &own)) {
            Var *value = ir_temporary(arena, "value", yes->target->type);
            merged = ir_assign(arena, yes->target, ir_var(arena, value));
            yes->target = ir_var(arena, value);
            no->target = ir_var(arena, value);
            ir_append(arena, block, ir_decl(arena, value, NULL));
        }
        ir_append(arena, block, stmt);
        ir_append(arena, block, merged);
    }
}

static bool lift_in(Stmt *block, void *arena)
{
    StmtList stmts = scope_take(block);
    FOR_EACH (stmt, stmts) {
        recognize_extremum(arena, stmt);
        if (stmt->kind != STMT_LOOP && stmt->kind != STMT_DECL && !stmt->ordered) {
            stmt->expr = lift(arena, block, stmt->expr);
            stmt->target = lift(arena, block, stmt->target);
        }
        ir_append(arena, block, stmt);
    }
    return !block->ordered;
}

typedef struct Exits {
    Var *next, *done; /* the labels that continue and break go to */
} Exits;

static bool name_target(Stmt *stmt, void *data)
{
    const Exits *exits = data;
    if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) {
        stmt->var = stmt->kind == STMT_BREAK ? exits->done : exits->next;
        stmt->kind = STMT_GOTO;
    }
    return stmt->kind != STMT_LOOP;
}

static Stmt *with_label(Arena *arena, StmtKind kind, Var *label)
{
    return NEW(arena, Stmt, .kind = kind, .var = label);
}

static Exits name_targets(Arena *arena, Stmt *body)
{
    Exits exits = {ir_temporary(arena, "active", &type_bool),
                   ir_temporary(arena, "looping", &type_bool)};
    ir_walk(body, name_target, &exits);
    ir_append(arena, body, with_label(arena, STMT_LABEL, exits.next));
    return exits;
}

typedef struct Structure {
    Arena *arena;
    VarList *lockstep;
} Structure;

static size_t count_assignments(Arena *arena, Stmt *stmt, const Var *var)
{
    StmtList stmts = ir_stmts_in(arena, stmt);
    size_t count = 0;
    FOR_EACH (inner, stmts)
        count += ir_scalar_target(inner) == var;
    return count;
}

/* A lane that has left `loop` never returns, so a counter that every iteration advances is the same
 * for all that remain. A copy keeps the value with which each lane left. */
static void keep_in_lockstep(Structure *s, Stmt *before, Stmt *loop, Stmt *steps)
{
    Arena *arena = s->arena;
    StmtList stmts = scope_take(steps);
    VarList counters = {0};

    FOR_EACH (step, stmts) {
        Var *var = ir_scalar_target(step);
        if (var && var->type->kind != TYPE_FLOAT && ir_mentions(step->expr, var))
            vars_add(arena, &counters, var);
        ir_append(arena, steps, step);
    }
    FOR_EACH (var, counters) {
        VarList declared = ir_declared_vars(arena, loop);
        if (count_assignments(arena, loop, var) != 1 || vars_contain(&declared, var))
            continue;
        Var *counter = ir_temporary(arena, var->name, var->type);
        ir_substitute(arena, loop, var, ir_var(arena, counter));
        Expr *start = trips_start(arena, before, before->list.count, var);
        ir_append(
            arena, before,
            ir_decl(arena, counter, start ? ir_clone_expr(arena, start) : ir_var(arena, var)));
        PUSH(arena, *s->lockstep, counter);
        stmts = scope_take(steps);
        FOR_EACH (step, stmts) {
            ir_append(arena, steps, step);
            if (ir_scalar_target(step) == counter)
                ir_append(arena, steps, ir_set(arena, var, ir_var(arena, counter)));
        }
    }
}

static bool skips_ahead(Arena *arena, Stmt *body)
{
    StmtList stmts = ir_stmts_in(arena, body);
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_CONTINUE || stmt->kind == STMT_LABEL)
            return true;
    return false;
}

static bool needs_lifting(Arena *arena, const Expr *expr)
{
    Stmt *lifted = ir_block(arena);
    lift(arena, lifted, ir_clone_expr(arena, expr));
    return lifted->list.count > 0;
}

/* Appends `loop` to `block`, with gotos for its breaks and continues. A loop that can be left from
 * within gets its step, and a test that is not harmless, moved into its body. */
static void open_loop(Structure *s, Stmt *block, Stmt *loop)
{
    Arena *arena = s->arena;
    bool exits_early = ir_early_exit(arena, loop);
    bool tests_inside = loop->expr && (loop->tests_last || needs_lifting(arena, loop->expr) ||
                                       (exits_early && structure_may_trap(loop->expr)));

    if (loop->other)
        keep_in_lockstep(s, block, loop, loop->other);
    if (!skips_ahead(arena, loop->body))
        keep_in_lockstep(s, block, loop, loop->body);
    Exits exits = name_targets(arena, loop->body);
    if (exits_early || tests_inside) {
        Stmt *test = !tests_inside ? NULL
                                   : ir_if(arena, ir_unary(arena, OP_NOT, loop->expr),
                                           with_label(arena, STMT_GOTO, exits.done), NULL);
        Stmt *body = ir_block(arena);
        ir_walk(loop->other, name_target, &exits);
        ir_append(arena, body, loop->tests_last ? NULL : test);
        ir_append(arena, body, loop->body);
        ir_append(arena, body, loop->other);
        ir_append(arena, body, loop->tests_last ? test : NULL);
        loop->body = body;
        loop->other = NULL;
        loop->expr = tests_inside ? NULL : loop->expr;
    }
    loop->tests_last = false;
    ir_append(arena, block, loop);
    ir_append(arena, block, with_label(arena, STMT_LABEL, exits.done));
}

static void open_loops(Structure *s, Stmt *block)
{
    StmtList stmts = block ? scope_take(block) : (StmtList){0};
    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_LOOP)
            open_loop(s, block, stmt);
        else
            ir_append(s->arena, block, stmt);
        open_loops(s, stmt->kind == STMT_BLOCK ? stmt : stmt->body);
        open_loops(s, stmt->other);
    }
}

static Expr *all_of(Arena *arena, const VarList *flags, Expr *last)
{
    FOR_EACH (flag, *flags)
        last = last ? ir_binary(arena, OP_LOGICAL_AND, ir_var(arena, flag), last)
                    : ir_var(arena, flag);
    return last;
}

static bool remove_var(VarList *vars, const Var *var)
{
    FOR_EACH (member, *vars)
        if (member == var) {
            *member_at = vars->at[--vars->count];
            return true;
        }
    return false;
}

static VarList guard_jumps(Arena *arena, Stmt *stmt);

static VarList guard_block(Arena *arena, Stmt *block)
{
    StmtList stmts = scope_take(block);
    Stmt *outer = ir_block(arena), *current = outer;
    VarList pending = {0};
    bool guarded = true;

    FOR_EACH (stmt, stmts) {
        if (stmt->kind == STMT_LABEL && remove_var(&pending, stmt->var)) {
            ir_append(arena, block, ir_decl(arena, stmt->var, truth(arena, true)));
            current = outer;
            guarded = pending.count == 0;
        }
        if (stmt->kind == STMT_DECL)
            ir_append(arena, block, stmt);
        if (stmt->kind == STMT_DECL || stmt->kind == STMT_LABEL)
            continue;
        if (!guarded) {
            Stmt *guard = ir_if(arena, all_of(arena, &pending, NULL), NULL, NULL);
            guard->frequency = 1;
            ir_append(arena, current, guard);
            current = guard->body;
        }
        ir_append(arena, current, stmt);
        VarList more = guard_jumps(arena, stmt);
        FOR_EACH (flag, more)
            vars_add(arena, &pending, flag);
        guarded = more.count == 0;
    }
    ir_append(arena, block, outer);
    return pending;
}

/* Returns the flags of the jumps that leave `stmt`. A label's variable becomes its flag. */
static VarList guard_jumps(Arena *arena, Stmt *stmt)
{
    VarList pending = {0};

    if (stmt->kind == STMT_BLOCK)
        return guard_block(arena, stmt);
    if (stmt->kind == STMT_GOTO) {
        stmt->var->type = &type_bool;
        PUSH(arena, pending, stmt->var);
        *stmt = *ir_set(arena, stmt->var, truth(arena, false));
    }
    Stmt *parts[] = {stmt->body, stmt->other};
    for (size_t i = 0; i < 2 && parts[i]; i++) {
        VarList more = guard_block(arena, parts[i]);
        FOR_EACH (flag, more)
            vars_add(arena, &pending, flag);
    }
    if (stmt->kind == STMT_LOOP)
        stmt->expr = all_of(arena, &pending, stmt->expr);
    return pending;
}

void structure_control(Arena *arena, Stmt *loop_body, VarList *lockstep)
{
    open_loops(&(Structure){arena, lockstep}, loop_body);
    scope_narrow(arena, loop_body);
    guard_block(arena, loop_body);
    scope_narrow(arena, loop_body);

    ir_walk(loop_body, lift_in, arena);
    scope_narrow(arena, loop_body);
}

void structure_name_continue(Arena *arena, Stmt *loop_body)
{
    name_targets(arena, loop_body);
}
