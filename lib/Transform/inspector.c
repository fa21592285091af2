/* The inspector is the backward slice of the loop that computes the addresses of the conflicting
 * accesses. It exists if that slice reads no memory that the loop writes. */
#include "Transform/inspector.h"

#include "Dependence/dependence.h"
#include "IR/query.h"
#include "Partition/calls.h"

typedef struct Slice {
    const Split *split;
    Arena *arena;
    ArrayList arrays;
    VarList needed;
    ExprList evaluated; /* the expressions of the loop that the slice copies */
    Expr *iteration;
    Var *inspection;
} Slice;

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
    ir_append(arena, block,
              RUNTIME_STMT(arena, "parcc_inspect", ir_var(arena, slice->inspection),
                           ir_clone_expr(arena, slice->iteration),
                           calls_mode(arena, access->is_write ? PARCC_WRITE : PARCC_READ),
                           ir_address(arena, ir_clone_expr(arena, place)),
                           ir_long(arena, place->type->size)));
}

/* Reports the accesses within `expr`, under the conditions under which they happen. */
static void slice_expr(Slice *slice, Stmt *block, const Statement *statement, Expr *expr)
{
    Arena *arena = slice->arena;
    if (!expr || !statement)
        return;
    bool branches =
        expr->kind == EXPR_SELECT || expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR;
    for (size_t i = 0; i < expr->arity; i++) {
        Stmt *inner = branches && i > 0 ? ir_block(arena) : block;
        slice_expr(slice, inner, statement, expr->arg[i]);
        if (inner == block || inner->list.count == 0)
            continue;
        Expr *test = use(slice, expr->arg[0]);
        bool on_true = i == 1 && expr->op != OP_LOGICAL_OR;
        ir_append(arena, block,
                  ir_if(arena, on_true ? test : ir_unary(arena, OP_NOT, test), inner, NULL));
    }
    FOR_EACH (access, statement->accesses)
        if (access->expr == expr && arrays_contain(&slice->arrays, access->array))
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
        copy->expr = use(slice, stmt->expr);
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

/* A copy of `loop` with just the slice in it. */
static Stmt *slice_loop(Slice *slice, Stmt *loop)
{
    Stmt *copy = arena_copy(slice->arena, loop, sizeof *loop);
    size_t known;

    copy->expr = use(slice, loop->expr);
    do {
        known = slice->needed.count;
        copy->body = slice_block(slice, loop->body);
        copy->other = slice_block(slice, loop->other);
    } while (known != slice->needed.count);
    return copy;
}

static Slice begin(const Split *split, ArrayList arrays, Expr *iteration)
{
    Arena *arena = split->table->arena;
    return (Slice){.split = split,
                   .arena = arena,
                   .arrays = arrays,
                   .iteration = iteration,
                   .inspection = ir_temporary(arena, "inspection",
                                              calls_handle_type(arena, "struct parcc_inspection"))};
}

static bool evaluates(const Slice *slice, const Access *access)
{
    FOR_EACH (expr, slice->evaluated)
        if (expr == access->expr)
            return true;
    return false;
}

bool inspector_is_possible(const Split *split, ArrayList arrays)
{
    Slice slice = begin(split, arrays, ir_long(split->table->arena, 0));

    slice_loop(&slice, split->loop->stmt);
    FOR_EACH (expr, slice.evaluated)
        if (expr->kind == EXPR_CALL && expr->function->builtin > BUILTIN_MATH)
            return false;
    FOR_EACH (array, split->table->arrays)
        FOR_EACH (access, array->accesses) {
            /* Reports must be of whole elements, and be made where the access is. */
            const Stmt *stmt = access->statement->stmt;
            bool is_plain = stmt->kind != STMT_EXPR && stmt->kind != STMT_LOOP &&
                            ir_is_memory(access->expr) &&
                            !ir_has_call(slice.arena, (Stmt *)stmt, BUILTIN_NONE) &&
                            access->expr->type->size == array->size &&
                            !(access->expr->kind == EXPR_MEMBER && access->expr->field->bits >= 0);
            if ((arrays_contain(&arrays, array) && (!is_plain || array->is_local)) ||
                (evaluates(&slice, access) && (array->written || array->is_local)))
                return false;
        }
    return true;
}

void inspector_apply(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Var *iteration = ir_temporary(arena, "iteration", &type_long);
    Slice slice = begin(chunk->split, chunk->split->inspected, ir_var(arena, iteration));
    Stmt *loop = slice_loop(&slice, chunk->loop), *inspector = ir_clone(arena, chunk->prologue);

    ir_append(arena, loop->other,
              ir_set(arena, iteration,
                     ir_binary(arena, OP_ADD, ir_var(arena, iteration), ir_long(arena, 1))));
    ir_append(arena, inspector, ir_decl(arena, iteration, ir_var(arena, chunk->step->first)));
    ir_append(arena, inspector, ir_clone(arena, loop->init));
    loop->init = NULL;
    ir_append(arena, inspector, loop);
    chunk->step->inspector = inspector;
    chunk->step->inspection = slice.inspection;
    FOR_EACH (touch, chunk->step->touches)
        touch_at->inspected = evaluates(&slice, touch.access);
}
