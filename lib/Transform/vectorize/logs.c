/* A loop whose iterations each append the same amount to the log reserves it all beforehand. Its
 * appends are then stores like any other, which lanes can make at once:
 *
 *     for (; i < n; i++) *append(8) = e;   =>   next = append(8 * (n - i));
 *                                               for (; i < n; i++) { *next = e; next += 8; }
 */
#include "Dependence/table.h"
#include "Transform/vectorize/scalar.h"

bool logs_is_append(const Expr *expr)
{
    return ir_calls(expr, BUILTIN_RUNTIME) && g_str_equal(expr->function->name, "parcc_append");
}

static ExprList appends_in(Arena *arena, Stmt *stmt)
{
    ExprList nodes = ir_exprs_in(arena, stmt), appends = {0};
    FOR_EACH (node, nodes)
        if (logs_is_append(node))
            PUSH(arena, appends, node);
    return appends;
}

static bool appends_evenly(Arena *arena, Stmt *loop)
{
    VarList assigned = ir_assigned_vars(arena, loop);
    ExprList appends = appends_in(arena, loop);
    size_t certain = 0;

    FOR_EACH (append, appends)
        if (ir_mentions_any(append->arg[1], &assigned) || structure_may_trap(append->arg[1]))
            return false;
    FOR_EACH (stmt, loop->body->list) {
        if (ir_jumps_out(arena, stmt))
            break;
        certain += stmt->kind == STMT_ASSIGN ? appends_in(arena, stmt).count : 0;
    }
    return certain > 0 && certain == appends.count && !ir_early_exit(arena, loop);
}

/* Returns the statement that makes the reservation. */
static Stmt *reserve(Arena *arena, Stmt *loop, Expr *trips, Access *note)
{
    ExprList appends = appends_in(arena, loop);
    Expr *reservation = ir_clone_expr(arena, appends.at[0]), *bytes = ir_long(arena, 0);
    Var *next = ir_temporary(arena, "next", type_pointer(arena, &type_char));

    FOR_EACH (stmt, loop->body->list)
        if (ir_is_logged(stmt))
            stmt->target->write = note;
    FOR_EACH (append, appends) {
        Expr *place = ir_binary(arena, OP_ADD, ir_var(arena, next), ir_clone_expr(arena, bytes));
        bytes = ir_binary(arena, OP_ADD, bytes, ir_cast(arena, &type_long, append->arg[1]));
        *append = *ir_cast(arena, append->type, place);
    }
    loop->other = loop->other ? loop->other : ir_block(arena);
    ir_append(arena, loop->other,
              ir_set(arena, next, ir_binary(arena, OP_ADD, ir_var(arena, next), bytes)));
    reservation->arg[1] = ir_binary(arena, OP_MUL, trips, ir_clone_expr(arena, bytes));
    return ir_decl(arena, next, reservation);
}

/* The number of iterations of block[index], or NULL. */
static Expr *exact_trips(Arena *arena, const Stmt *block, size_t index)
{
    Expr *trips = trips_exact(arena, block->list.at[index]);
    int64_t known = trips_constant(arena, block, index);

    if (known >= 0)
        return ir_long(arena, known);
    if (!trips)
        return NULL;
    return ir_binary(arena, OP_MAX, trips_on_entry(arena, block, index, trips), ir_long(arena, 0));
}

static void reserve_in(Arena *arena, Stmt *block, Access *note)
{
    for (size_t i = 0; block && i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i];
        reserve_in(arena, stmt->kind == STMT_BLOCK ? stmt : stmt->body, note);
        reserve_in(arena, stmt->other, note);
        if (stmt->kind != STMT_LOOP || appends_in(arena, stmt).count == 0)
            continue;
        scope_narrow(arena, stmt->body);
        Expr *trips = appends_evenly(arena, stmt) ? exact_trips(arena, block, i) : NULL;
        if (!trips)
            continue;
        block->list.at[i] = ir_block(arena);
        ir_append(arena, block->list.at[i], reserve(arena, stmt, trips, note));
        ir_append(arena, block->list.at[i], stmt);
    }
}

/* Appends show their order by themselves, and lose it once they are reserved. */
static bool unmark(Stmt *stmt, void *data)
{
    bool only_appends = stmt->kind == STMT_BLOCK;
    FOR_EACH (child, stmt->list)
        only_appends &= ir_is_logged(child);
    stmt->ordered &= !only_appends && !ir_is_logged(stmt);
    (void)data;
    return true;
}

void logs_reserve(Arena *arena, Stmt *block)
{
    ir_walk(block, unmark, NULL);
    /* To alias analysis, the log is one more array. */
    reserve_in(arena, block, NEW(arena, Access, .array = NEW(arena, Array, .name = "log")));
    scope_narrow(arena, block);
}
