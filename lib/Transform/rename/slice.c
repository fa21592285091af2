/* Backward slices of one loop. A variable brings in every assignment to it, and a statement brings
 * in the conditions around it and the jumps that could skip it. */
#include "Transform/rename/rewrite.h"

#include "Dependence/dependence.h"

bool slice_reads_old_value(const Rewrite *r, const Access *read)
{
    if (read->array->is_local)
        return false;
    AccessList accesses = dependence_accesses(r->arena, r->loop, read->array);
    bool may_precede = true;
    FOR_EACH (write, accesses) {
        /* Accesses are listed in the order in which an iteration first makes them. */
        may_precede &= write != read;
        if (write->is_write && (dependence_is_carried(r->loop, write, read) ||
                                ((may_precede || read->statement->loop != r->loop) &&
                                 dependence_is_within(r->loop, write, read))))
            return false;
    }
    return true;
}

bool slice_has(const Slice *slice, const Stmt *stmt)
{
    FOR_EACH (member, slice->stmts)
        if (member == stmt)
            return true;
    return false;
}

static void add_operands(Slice *slice, const Stmt *stmt, const Expr *expr)
{
    const Rewrite *r = slice->rewrite;
    const Statement *statement = table_statement(r->table, stmt);
    ExprList parts = ir_subexprs(r->arena, (Expr *)expr);

    FOR_EACH (part, parts) {
        if (ir_is_scalar_var(part))
            slice_add_variable(slice, part->var);
        slice->failed |= part->kind == EXPR_CALL && part->function->builtin > BUILTIN_MATH;
        if (statement)
            FOR_EACH (access, statement->accesses)
                slice->failed = slice->failed || (access->expr == part && !access->is_write &&
                                                  !slice_reads_old_value(r, access));
    }
}

static void add_statement(Slice *slice, Stmt *stmt)
{
    if (slice->failed || slice_has(slice, stmt))
        return;
    PUSH(slice->rewrite->arena, slice->stmts, stmt);
    slice_add_use(slice, stmt, stmt->expr);
}

static bool add_own_breaks(Stmt *stmt, void *data)
{
    if (stmt->kind == STMT_BREAK)
        add_statement(data, stmt);
    return stmt->kind != STMT_LOOP;
}

void slice_add_use(Slice *slice, const Stmt *stmt, const Expr *expr)
{
    const Stmt *loop = slice->rewrite->loop->stmt;
    StmtList all = ir_stmts_in(slice->rewrite->arena, loop->body);

    add_operands(slice, stmt, expr);
    FOR_EACH (other, all) {
        bool controls = other->body && other != stmt && ir_encloses(other, stmt);
        if (controls || other->kind == STMT_GOTO || other->kind == STMT_LABEL)
            add_statement(slice, other);
    }
    if (stmt->kind == STMT_LOOP)
        ir_walk(stmt->body, add_own_breaks, slice);
}

void slice_add_variable(Slice *slice, Var *var)
{
    Arena *arena = slice->rewrite->arena;
    if (slice->failed || vars_contain(&slice->vars, var))
        return;
    StmtList all = ir_stmts_in(arena, slice->rewrite->loop->stmt);
    FOR_EACH (stmt, all)
        if (ir_scalar_target(stmt) == var) {
            vars_add(arena, &slice->vars, var);
            add_statement(slice, stmt);
        }
}

Slice slice_begin(const Rewrite *r)
{
    Slice slice = {.rewrite = r};
    slice_add_variable(&slice, r->counter);
    return slice;
}

VarList slice_state(const Slice *slice)
{
    VarList state = {0};
    FOR_EACH (scalar, slice->rewrite->loop->scalars)
        if (scalar.role != SCALAR_PRIVATE && scalar.role != SCALAR_INDUCTION &&
            vars_contain(&slice->vars, scalar.var))
            PUSH(slice->rewrite->arena, state, scalar.var);
    return state;
}

typedef struct Extraction {
    const Slice *slice;
    SliceHook *hook;
    void *data;
} Extraction;

static Stmt *extract_block(const Extraction *e, const Stmt *block);

static Stmt *extract_statement(const Extraction *e, const Stmt *stmt)
{
    Arena *arena = e->slice->rewrite->arena;
    Stmt *copy = arena_copy(arena, stmt, sizeof *stmt);
    copy->target = ir_clone_expr(arena, stmt->target);
    copy->expr = ir_clone_expr(arena, stmt->expr);
    copy->body = extract_block(e, stmt->body);
    copy->other = extract_block(e, stmt->other);
    return copy;
}

static Stmt *extract_block(const Extraction *e, const Stmt *block)
{
    Arena *arena = e->slice->rewrite->arena;
    if (!block)
        return NULL;
    Stmt *copy = ir_block(arena);
    FOR_EACH (stmt, block->list) {
        if (e->hook)
            e->hook(stmt, copy, e->data);
        if (stmt->kind == STMT_BLOCK)
            ir_append(arena, copy, extract_block(e, stmt));
        else if (stmt->kind == STMT_DECL ? stmt->expr || vars_contain(&e->slice->vars, stmt->var)
                                         : slice_has(e->slice, stmt))
            ir_append(arena, copy, extract_statement(e, stmt));
    }
    return copy;
}

Stmt *slice_extract(const Slice *slice, SliceHook *hook, void *data)
{
    return extract_statement(&(Extraction){slice, hook, data}, slice->rewrite->loop->stmt);
}
