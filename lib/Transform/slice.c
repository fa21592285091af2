/* Slicing repeats until the set of variables that it needs stops growing. */
#include "Transform/slice.h"

#include "IR/query.h"

static Expr *use(Slice *slice, Expr *expr)
{
    ExprList nodes = ir_subexprs(slice->arena, expr);
    FOR_EACH (node, nodes) {
        PUSH(slice->arena, slice->evaluated, node);
        if (ir_is_scalar_var(node))
            vars_add(slice->arena, &slice->needed, node->var);
    }
    return ir_clone_expr(slice->arena, expr);
}

static void report(Slice *slice, Stmt *block, const Access *access)
{
    Arena *arena = slice->arena;
    Expr *place = access->expr;
    for (size_t i = 0; i < place->arity; i++)
        use(slice, place->arg[i]);
    slice->report(slice, block, access, ir_address(arena, ir_clone_expr(arena, place)));
}

/* Reports the accesses within `expr`, under the conditions under which they happen. */
static void slice_expr(Slice *slice, Stmt *block, const Statement *statement, Expr *expr)
{
    Arena *arena = slice->arena;
    if (!expr || !statement)
        return;
    for (size_t i = 0; i < expr->arity; i++) {
        Stmt *inner = ir_branches(expr) && i > 0 ? ir_block(arena) : block;
        slice_expr(slice, inner, statement, expr->arg[i]);
        if (inner == block || inner->list.count == 0)
            continue;
        Expr *test = use(slice, expr->arg[0]);
        bool on_true = i == 1 && expr->op != OP_LOGICAL_OR;
        ir_append(arena, block,
                  ir_if(arena, on_true ? test : ir_unary(arena, OP_NOT, test), inner, NULL));
    }
    FOR_EACH (access, statement->accesses)
        if (access->expr == expr && arrays_contain(&slice->arrays, access->array) &&
            !(access->is_write && slice->reads_only))
            report(slice, block, access);
}

static bool does_anything(Arena *arena, Stmt *block)
{
    StmtList stmts = ir_stmts_in(arena, block);
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EXPR)
            return true;
    return ir_jumps_out(arena, block);
}

static bool uses_counter(const Slice *slice, Stmt *body)
{
    FOR_EACH (scalar, slice->split->loop->scalars)
        if (scalar.role == SCALAR_INDUCTION && ir_stmt_mentions(body, scalar.var))
            return true;
    return false;
}

static Stmt *slice_block(Slice *slice, Stmt *source);

static void slice_stmt(Slice *slice, Stmt *block, Stmt *stmt)
{
    Arena *arena = slice->arena;
    const Statement *statement = table_statement(slice->split->table, stmt);
    Stmt *copy = arena_copy(arena, stmt, sizeof *stmt);

    slice_expr(slice, block, statement, stmt->expr);
    slice_expr(slice, block, statement, stmt->target);
    if (stmt->kind == STMT_BLOCK) {
        copy = slice_block(slice, stmt);
    } else if (stmt->kind == STMT_IF || stmt->kind == STMT_LOOP) {
        copy->body = slice_block(slice, stmt->body);
        copy->other = slice_block(slice, stmt->other);
        copy->independent = false;
        if (!does_anything(arena, copy))
            return;
        if (stmt->kind == STMT_LOOP && stmt->source == slice->split->loop->stmt->source)
            slice->moves = uses_counter(slice, copy->body);
        copy->expr = use(slice, stmt->expr);
        if (stmt->kind == STMT_LOOP && slice->visit_loop)
            slice->visit_loop(slice, block, stmt, copy);
    } else if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EXPR) {
        if (!vars_contain(&slice->needed, ir_scalar_target(stmt)))
            return;
        copy = ir_set(arena, stmt->target->var, use(slice, stmt->expr));
    }
    ir_append(arena, block, copy);
}

static Stmt *slice_block(Slice *slice, Stmt *source)
{
    Stmt *block = ir_block(slice->arena);
    if (source)
        FOR_EACH (stmt, source->list)
            slice_stmt(slice, block, stmt);
    return block;
}

Stmt *slice_of(Slice *slice, Stmt *block)
{
    Stmt *copy;
    size_t known;
    do {
        known = slice->needed.count;
        copy = slice_block(slice, block);
    } while (known != slice->needed.count);
    return copy;
}

Stmt *slice_of_chunk(Slice *slice, const Chunk *chunk)
{
    Arena *arena = slice->arena;
    Stmt *loop = arena_copy(arena, chunk->loop, sizeof *loop), *block = ir_block(arena);

    FOR_EACH (stmt, chunk->prologue->list)
        ir_append(arena, block, stmt);
    ir_append(arena, block, loop->init);
    ir_append(arena, block, loop);
    loop->init = NULL;
    return slice_of(slice, block);
}

bool slice_evaluates(const Slice *slice, const Access *access)
{
    FOR_EACH (expr, slice->evaluated)
        if (expr == access->expr)
            return true;
    return false;
}

static bool is_reportable(const Slice *slice, const Access *access)
{
    Stmt *stmt = access->statement->stmt;
    const Expr *expr = access->expr;
    return stmt->kind != STMT_EXPR && stmt->kind != STMT_LOOP && !access->array->is_local &&
           ir_is_memory(expr) && (expr->kind != EXPR_MEMBER || expr->field->bits < 0) &&
           (stmt->kind == STMT_IF || !ir_has_call(slice->arena, stmt, BUILTIN_NONE));
}

bool slice_is_faithful(const Slice *slice)
{
    FOR_EACH (expr, slice->evaluated)
        if (expr->kind == EXPR_CALL && expr->function->builtin != BUILTIN_PURE &&
            expr->function->builtin != BUILTIN_MATH)
            return false;
    FOR_EACH (array, slice->split->table->arrays)
        FOR_EACH (access, array->accesses)
            if ((arrays_contain(&slice->arrays, array) &&
                 loop_contains(slice->split->loop, access->statement->loop) &&
                 !is_reportable(slice, access)) ||
                (slice_evaluates(slice, access) && (array->written || array->is_local)))
                return false;
    return true;
}
