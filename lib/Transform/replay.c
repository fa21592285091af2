/* In
 *
 *     for (i = 0; i < n; i++) { t = f(x[i]); y[i] = t; sum += t * t; }
 *
 * only the addition needs the iterations in order, and nothing else needs its result. So the kernel
 * logs t * t in its place, and rank 0 adds up the log. The same goes for any statement: the *units*
 * are those that touch the ordered state, and whatever a unit changes is ordered state too. */
#include "Transform/replay.h"

#include "Dependence/dependence.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Partition/work.h"

/* Operations that take rank 0 no longer, in a loop that can be vectorized, than reading a record.
 */
enum { LIGHT_STATEMENT = 12 };

typedef struct Operand {
    Expr *sent;
    Var *received;
} Operand;

typedef struct Closure {
    const Split *split;
    Arena *arena;
    Replay *replay;
    VarList varying;     /* assigned by the loop */
    VarList own;         /* assigned by the unit at hand */
    AccessList accesses; /* of the unit at hand */
    AccessList kept;     /* those that rank 0 makes */
    bool computes;       /* the kernel does more than copy */
    Chunk *chunk;        /* NULL while planning */
    Stmt *writer, *reader;
    VEC(Operand) operands; /* of the record at hand */
} Closure;

static bool is_ordered(const Closure *closure, const Expr *expr)
{
    if (!expr)
        return false;
    for (size_t i = 0; i < expr->arity; i++)
        if (is_ordered(closure, expr->arg[i]))
            return true;
    FOR_EACH (access, closure->accesses)
        if (access->expr == expr && accesses_contain(&closure->replay->accesses, access))
            return true;
    if (ir_calls(expr, BUILTIN_PRINT))
        return true;
    return expr->kind == EXPR_VAR && (vars_contain(&closure->replay->scalars, expr->var) ||
                                      vars_contain(&closure->own, expr->var));
}

static void focus(Closure *closure, StmtList stmts)
{
    closure->accesses = (AccessList){0};
    FOR_EACH (stmt, stmts) {
        const Statement *statement = table_statement(closure->split->table, stmt);
        if (statement)
            FOR_EACH (access, statement->accesses)
                PUSH(closure->arena, closure->accesses, access);
    }
}

static bool find_units(Stmt *stmt, void *data)
{
    Closure *closure = data;
    closure->own = (VarList){0};
    focus(closure, (StmtList){&stmt, 1, 1});
    if (stmt->kind == STMT_DECL ||
        (!is_ordered(closure, stmt->target) && !is_ordered(closure, stmt->expr)))
        return true;
    PUSH(closure->arena, closure->replay->units, stmt);
    return false;
}

static bool is_computation(const Expr *expr)
{
    return expr->kind == EXPR_CAST
               ? is_computation(expr->arg[0])
               : expr->kind != EXPR_VAR && expr->kind != EXPR_INT && !ir_is_memory(expr);
}

static Var *send_once(Closure *closure, Expr *expr)
{
    FOR_EACH (operand, closure->operands)
        if (ir_equal(operand.sent, expr))
            return operand.received;
    Var *received = chunk_send(closure->chunk, closure->writer, closure->reader, expr,
                               expr->kind == EXPR_VAR ? expr->var->name : "operand");
    PUSH(closure->arena, closure->operands, (Operand){expr, received});
    return received;
}

/* A call's pointer may be logged, but the access through it is still the call's. */
static bool makes_access(const Expr *expr, const Access *access)
{
    for (size_t i = 0; expr->kind == EXPR_CALL && i < expr->arity; i++)
        if (expr->arg[i] == access->expr && access->expr->type->kind == TYPE_POINTER)
            return true;
    return access->expr == expr;
}

/* Logs the largest parts of `*place` that the kernel can evaluate. Unless the unit is `certain` to
 * evaluate them, that is only variables. */
static void extract(Closure *closure, Expr **place, bool is_value, bool certain)
{
    Expr *expr = *place;
    if (!expr)
        return;
    bool varies = ir_mentions_any(expr, &closure->varying) || ir_loads(expr);
    if (is_value && varies && type_is_scalar(expr->type) && !is_ordered(closure, expr) &&
        (certain || expr->kind == EXPR_VAR)) {
        closure->computes |= is_computation(expr) && expr->type->kind != TYPE_POINTER;
        if (closure->chunk)
            *place = ir_var(closure->arena, send_once(closure, expr));
        else
            PUSH(closure->arena, closure->replay->logged, expr);
        return;
    }
    FOR_EACH (access, closure->accesses)
        if (makes_access(expr, access))
            PUSH(closure->arena, closure->kept, access);
    for (size_t i = 0; i < expr->arity; i++)
        extract(closure, &expr->arg[i], expr->kind != EXPR_ADDRESS,
                certain && (i == 0 || !ir_branches(expr)));
}

static void extract_operands(Closure *closure, Stmt *unit)
{
    StmtList stmts = ir_stmts_in(closure->arena, unit);
    closure->own = ir_assigned_vars(closure->arena, unit);
    focus(closure, stmts);
    FOR_EACH (stmt, stmts) {
        bool certain = stmt == unit && stmt->kind != STMT_LOOP;
        extract(closure, &stmt->target, false, certain);
        if (stmt->kind != STMT_DECL)
            extract(closure, &stmt->expr, stmt->kind != STMT_EXPR, certain);
    }
}

/* If `access` shares an element with a write, makes it ordered, and in turn all that it shares
 * with. */
static void order_access(Closure *closure, Access *access)
{
    const Split *split = closure->split;
    Replay *replay = closure->replay;
    Array *array = access->array;

    if (accesses_contain(&replay->accesses, access) || (!array->written && !array->is_local))
        return;
    AccessList others = dependence_accesses(closure->arena, split->loop, array), sharing = {0};
    FOR_EACH (other, others)
        if (split_copy_of(split, array) || ((access->is_write || other->is_write) &&
                                            dependence_may_overlap(split->loop, access, other)))
            PUSH(closure->arena, sharing, other);
    if (sharing.count == 0 && !array->is_local)
        return;
    PUSH(closure->arena, replay->accesses, access);
    if (!arrays_contain(&replay->arrays, array))
        PUSH(closure->arena, replay->arrays, array);
    FOR_EACH (other, sharing)
        order_access(closure, other);
}

static void order_conflicts(Closure *closure, const Array *array)
{
    const Split *split = closure->split;
    AccessList accesses = dependence_accesses(closure->arena, split->loop, array);
    FOR_EACH (write, accesses)
        FOR_EACH (other, accesses) {
            if (!write->is_write || accesses_contain(&closure->replay->accesses, write))
                break;
            isl_map *carried = dependence_among(split->table, split->loop,
                                                (AccessList){(Access *[]){write, other}, 2, 2});
            if (dependence_exists(carried))
                order_access(closure, write);
            isl_map_free(carried);
        }
}

/* Adds to the ordered state all that `unit` writes, and all that it reads too late. */
static void absorb(Closure *closure, Stmt *unit)
{
    Replay *replay = closure->replay;
    VarList declared = ir_declared_vars(closure->arena, unit);

    closure->kept = (AccessList){0};
    extract_operands(closure, unit);
    FOR_EACH (var, closure->own) {
        const Scalar *scalar = scalars_find(&closure->split->loop->scalars, var);
        if (type_is_scalar(var->type) && !vars_contain(&declared, var))
            vars_add(closure->arena, &replay->scalars, var);
        if (scalar && scalar->leader)
            vars_add(closure->arena, &replay->scalars, scalar->leader);
    }
    FOR_EACH (access, closure->kept)
        order_access(closure, access);
}

static bool can_wait(Closure *closure, const Licence *licence, Stmt *unit)
{
    ExprList exprs = ir_exprs_in(closure->arena, unit);
    closure->own = ir_assigned_vars(closure->arena, unit);
    focus(closure, ir_stmts_in(closure->arena, unit));
    FOR_EACH (expr, exprs) {
        if (expr->kind != EXPR_CALL || expr->function->builtin == BUILTIN_PURE ||
            expr->function->builtin == BUILTIN_MEMSET || expr->function->builtin == BUILTIN_MEMCPY)
            continue;
        if (expr->function->builtin > BUILTIN_MATH && !ir_calls(expr, BUILTIN_PRINT))
            return false;
        /* errno must come from the sequentially last failure, in the kernel or here. */
        bool stays = is_ordered(closure, expr) || unit->kind != STMT_ASSIGN;
        if (stays && !licence->reorder_errno)
            return false;
    }
    return !ir_jumps_out(closure->arena, unit);
}

static bool is_unit(const Replay *replay, const Stmt *stmt)
{
    FOR_EACH (unit, replay->units)
        if (unit == stmt)
            return true;
    return false;
}

/* Whether the kernel keeps anything but copying and counting. */
static bool find_computation(Stmt *stmt, void *data)
{
    Closure *closure = data;
    if (is_unit(closure->replay, stmt))
        return false;
    const Var *var = ir_scalar_target(stmt);
    bool counts = var && stmt->expr->kind == EXPR_BINARY && stmt->expr->arg[1]->kind == EXPR_INT &&
                  ir_is_scalar_var(stmt->expr->arg[0]);
    closure->computes |=
        stmt->kind == STMT_ASSIGN && !counts && (!var || is_computation(stmt->expr));
    return true;
}

/* An inner loop that computes from an ordered array is a time step's sweep. Replaying it would log
 * little but subscripts, where splitting it gains. */
static bool is_swept(const Split *split, const Access *access)
{
    const Stmt *stmt = access->statement->stmt;
    return !access->is_write && access->statement->loop != split->loop &&
           (scalars_update_op(stmt) == OP_NONE || !ir_equal(stmt->target, access->expr));
}

/* The term t of a unit `sum = sum + t`, `sum = t + sum` or `sum = sum - t`; otherwise NULL. */
static Expr *term_of(const Stmt *unit)
{
    const Expr *update = unit->expr;
    if (!ir_scalar_target(unit) || (update->op != OP_ADD && update->op != OP_SUB))
        return NULL;
    if (ir_equal(update->arg[0], unit->target))
        return update->arg[1];
    return update->op == OP_ADD && ir_equal(update->arg[1], unit->target) ? update->arg[0] : NULL;
}

/* A log of nothing but terms is an array, which parcc_sum adds up faster than any loop would. */
static Var *find_sum(Closure *closure, const Licence *licence)
{
    const Replay *replay = closure->replay;
    if (!licence->speculate_fenv || replay->scalars.count != 1 || replay->accesses.count > 0 ||
        replay->scalars.at[0]->type->kind != TYPE_FLOAT ||
        chunk_slot_size(closure->arena, closure->split->loop->stmt) != type_double.size)
        return NULL;
    FOR_EACH (unit, replay->units)
        if (!term_of(unit) || ir_mentions_any(term_of(unit), &replay->scalars))
            return NULL;
    return replay->scalars.at[0];
}

static Closure begin(const Split *split, Replay *replay)
{
    Arena *arena = split->table->arena;
    return (Closure){.split = split,
                     .arena = arena,
                     .replay = replay,
                     .varying = ir_assigned_vars(arena, split->loop->stmt)};
}

bool replay_plan(Split *split, const Licence *licence, VarList scalars, ArrayList arrays)
{
    Replay *replay = &split->replay;
    Closure closure = begin(split, replay);
    Stmt *loop = split->loop->stmt;

    scalars.capacity = scalars.count; /* so that growing leaves the caller's list alone */
    *replay = (Replay){.scalars = scalars};
    FOR_EACH (array, arrays)
        order_conflicts(&closure, array);
    for (size_t known = SIZE_MAX; known != replay->scalars.count + replay->accesses.count;) {
        known = replay->scalars.count + replay->accesses.count;
        replay->units.count = replay->logged.count = 0;
        closure.computes = false;
        ir_walk(loop->body, find_units, &closure);
        ir_walk(loop->other, find_units, &closure);
        FOR_EACH (unit, replay->units)
            absorb(&closure, unit);
    }
    FOR_EACH (scalar, split->loop->scalars)
        if (scalar.role == SCALAR_INDUCTION && vars_contain(&replay->scalars, scalar.var))
            return false;
    FOR_EACH (access, replay->accesses)
        if (access->array->is_local || is_swept(split, access))
            return false;
    FOR_EACH (unit, replay->units)
        if (!can_wait(&closure, licence, unit))
            return false;
    ir_walk(loop->body, find_computation, &closure);
    replay->sum = find_sum(&closure, licence);
    return closure.computes || replay->sum;
}

/* The work of logging one statement's operands and reading them back. */
enum { REPLAY_TOLL = 3 };

Expr *replay_work(const Split *split, Stmt *stmt)
{
    return work_given(split->table, stmt, &split->replay.units, REPLAY_TOLL, split->replay.logged);
}

/* Whether rank 0 may as well run all of an inner loop, which then takes one record and not one for
 * each iteration: `for (d...) sums[c][d] += points[i][d]`. */
static bool is_replayed_whole(Closure *closure, const Loop *loop)
{
    const Split *split = closure->split;
    if (loop == split->loop || !loop->end || loop->stmt->body->list.count == 0)
        return false;
    FOR_EACH (stmt, loop->stmt->body->list)
        if (!is_unit(closure->replay, stmt) || stmt->kind != STMT_ASSIGN ||
            work_of(split->table, stmt, NULL, 0)->integer > LIGHT_STATEMENT)
            return false;
    FOR_EACH (stmt, loop->stmt->other->list)
        if (is_unit(closure->replay, stmt) || !ir_scalar_target(stmt) || ir_loads(stmt->expr))
            return false;
    focus(closure, loop->stmt->body->list);
    FOR_EACH (access, closure->accesses)
        if (!accesses_contain(&closure->replay->accesses, access) &&
            (access->array->written || access->array->is_local))
            return false;
    return true;
}

/* The kernel keeps the loop, emptied, for the sake of its counters. */
static void send_loop(Closure *closure, Stmt *loop)
{
    Arena *arena = closure->arena;
    Stmt *copy = ir_clone(arena, loop), *rest = arena_copy(arena, loop, sizeof *loop);
    VarList free = ir_free_vars(arena, loop);

    focus(closure, loop->body->list);
    FOR_EACH (access, closure->accesses)
        PUSH(arena, closure->kept, access);
    FOR_EACH (var, free)
        if (vars_contain(&closure->varying, var) && type_is_scalar(var->type) &&
            !vars_contain(&closure->replay->scalars, var))
            ir_substitute(arena, copy, var, ir_var(arena, send_once(closure, ir_var(arena, var))));
    copy->independent = false;
    ir_append(arena, closure->reader, copy);
    rest->body = ir_block(arena);
    *loop = *ir_block(arena);
    ir_append(arena, loop, closure->writer);
    ir_append(arena, loop, rest);
}

static void send_unit(Closure *closure, Stmt *unit, Expr *number)
{
    extract_operands(closure, unit);
    if (closure->writer->list.count == 0)
        chunk_send(closure->chunk, closure->writer, closure->reader, number, "unit");
    ir_append(closure->arena, closure->reader, arena_copy(closure->arena, unit, sizeof *unit));
    *unit = *closure->writer;
}

/* The statements that get a record each: units, or loops of them. */
static StmtList record_makers(Closure *closure)
{
    StmtList makers = {0};
    FOR_EACH (unit, closure->replay->units) {
        const Statement *statement = table_statement(closure->split->table, unit);
        bool is_whole = unit->kind == STMT_ASSIGN && is_replayed_whole(closure, statement->loop);
        Stmt *maker = is_whole ? statement->loop->stmt : unit;
        if (makers.count == 0 || makers.at[makers.count - 1] != maker)
            PUSH(closure->arena, makers, maker);
    }
    return makers;
}

static void send_term(Chunk *chunk, Stmt *unit)
{
    Arena *arena = chunk->arena;
    Stmt *writer = ir_block(arena);
    Expr *term = unit->expr->op == OP_SUB ? ir_unary(arena, OP_NEG, term_of(unit)) : term_of(unit);

    chunk_send(chunk, writer, ir_block(arena), ir_cast(arena, &type_double, term), "term");
    writer->ordered = true;
    *unit = *writer;
}

/* Whether `next` runs once after each run of `maker`, and at no other time. */
static bool always_follows(Arena *arena, Stmt *loop, const Stmt *maker, const Stmt *next)
{
    StmtList blocks = ir_stmts_in(arena, loop);
    FOR_EACH (block, blocks) {
        bool is_after = false;
        FOR_EACH (stmt, block->list) {
            if (stmt == next)
                return is_after;
            is_after = stmt == maker ||
                       (is_after && stmt->kind != STMT_LABEL && !ir_jumps_out(arena, stmt));
        }
    }
    return false;
}

/* Those that begin a record. The others add to the one before, which spares them a tag. */
static StmtList record_heads(const Chunk *chunk, StmtList makers)
{
    StmtList heads = {0};
    FOR_EACH (maker, makers)
        if (maker_at == makers.at ||
            !always_follows(chunk->arena, chunk->loop, maker_at[-1], maker))
            PUSH(chunk->arena, heads, maker);
    return heads;
}

/* if (tag == 0) readers[0]; else if (tag == 1) readers[1]; ... else the last */
static Stmt *choose_reader(Arena *arena, Var *tag, StmtList readers)
{
    Stmt *choice = readers.at[readers.count - 1];
    for (size_t i = readers.count - 1; i-- > 0;)
        choice =
            ir_if(arena,
                  ir_binary(arena, OP_EQ, ir_var(arena, tag), ir_int(arena, &type_int, (int64_t)i)),
                  readers.at[i], choice);
    return choice;
}

/* Returns the block that replays one record. */
static Stmt *send_records(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    Replay replay = chunk->split->replay;
    Closure closure = begin(chunk->split, &replay);
    StmtList makers = record_makers(&closure), heads = record_heads(chunk, makers), readers = {0};
    Stmt *records = ir_block(arena);
    Var *tag = NULL;

    closure.chunk = chunk;
    FOR_EACH (maker, makers) {
        Expr *number = ir_int(arena, &type_int, (int64_t)readers.count);
        bool is_head = readers.count < heads.count && heads.at[readers.count] == maker;
        closure.writer = ir_block(arena);
        closure.writer->ordered = true;
        closure.operands.count = 0;
        if (is_head && heads.count > 1) {
            Var *sent =
                chunk_send(chunk, closure.writer, tag ? ir_block(arena) : records, number, "unit");
            tag = tag ? tag : sent;
        }
        if (is_head) {
            closure.reader = ir_block(arena);
            PUSH(arena, readers, closure.reader);
        }
        if (is_unit(&replay, maker))
            send_unit(&closure, maker, number);
        else
            send_loop(&closure, maker);
    }
    ir_append(arena, records, choose_reader(arena, tag, readers));
    FOR_EACH (touch, chunk->step->touches)
        touch_at->home |= accesses_contain(&closure.kept, touch.access);
    return records;
}

static Expr *is_single(Arena *arena, const Var *sum)
{
    return ir_int(arena, &type_int, sum->type->size < type_double.size);
}

static void send_terms(Chunk *chunk)
{
    Arena *arena = chunk->arena;
    const Replay *replay = &chunk->split->replay;
    Var *since = ir_temporary(arena, "logged", &type_long), *log = chunk->step->log;

    ir_append(arena, chunk->prologue,
              ir_decl(arena, since,
                      RUNTIME_CALL(arena, "parcc_log_size", &type_long, ir_var(arena, log))));
    FOR_EACH (unit, replay->units)
        send_term(chunk, unit);
    ir_append(arena, chunk->epilogue,
              RUNTIME_STMT(arena, "parcc_digest", ir_var(arena, log), ir_var(arena, since),
                           ir_cast(arena, &type_double, ir_var(arena, replay->sum)),
                           is_single(arena, replay->sum)));
    chunk->step->recent = true;
}

void replay_apply(Chunk *chunk)
{
    if (chunk->split->replay.sum)
        send_terms(chunk);
    else if (chunk->split->replay.units.count > 0)
        chunk->record = send_records(chunk);
}

Stmt *replay_merge(const Chunk *chunk, Expr *end)
{
    Arena *arena = chunk->arena;
    Var *sum = chunk->split->replay.sum, *cursor = chunk->cursor;
    if (!sum)
        return chunk->record ? NEW(arena, Stmt, .kind = STMT_LOOP, .body = chunk->record,
                                   .expr = ir_binary(arena, OP_LT, ir_var(arena, cursor), end))
                             : NULL;
    Stmt *block = ir_block(arena);
    ir_append(arena, block,
              ir_set(arena, sum,
                     RUNTIME_CALL(arena, "parcc_sum", &type_double,
                                  ir_cast(arena, &type_double, ir_var(arena, sum)),
                                  ir_var(arena, cursor), end, is_single(arena, sum))));
    ir_append(arena, block, ir_set(arena, cursor, ir_clone_expr(arena, end)));
    return block;
}
