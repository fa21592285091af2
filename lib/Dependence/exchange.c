/* An exchange is three statements in a row:  t = a[k]; a[k] = a[p]; a[p] = t;  */
#include "Dependence/exchange.h"

#include "IR/query.h"

static size_t position_of(const Table *table, const Statement *statement)
{
    size_t position = 0;
    while (table->statements.at[position] != statement)
        position++;
    return position;
}

static bool is_exchange(Arena *arena, Statement *const three[3])
{
    const Stmt *save = three[0]->stmt, *move = three[1]->stmt, *restore = three[2]->stmt;
    const Var *saved = ir_scalar_target(save);

    for (int i = 1; i < 3; i++)
        if (three[i]->stmt->kind != STMT_ASSIGN || three[i]->loop != three[0]->loop ||
            isl_set_is_equal(three[i]->domain, three[0]->domain) != isl_bool_true ||
            ir_loads(ir_address(arena, three[i]->stmt->target)) ||
            ir_mentions(three[i]->stmt->target, saved))
            return false;
    return saved && ir_equal(save->expr, move->target) && ir_equal(move->expr, restore->target) &&
           restore->expr->kind == EXPR_VAR && restore->expr->var == saved;
}

bool exchange_spares(const Table *table, const Access *load, const Access *use)
{
    AccessList writes = {0};
    FOR_EACH (access, load->array->accesses)
        if (access->is_write)
            PUSH(table->arena, writes, access);
    if (writes.count != 2 || load->array->table || load->array->size != load->expr->type->size)
        return false;

    const Loop *loop = writes.at[0]->statement->loop;
    size_t middle = position_of(table, writes.at[0]->statement);
    return loop && !loop->parent && load->statement->loop && middle > 0 &&
           position_of(table, writes.at[1]->statement) == middle + 1 &&
           is_exchange(table->arena, &table->statements.at[middle - 1]) &&
           (position_of(table, use->statement) < middle ||
            position_of(table, load->statement) > middle + 1) &&
           use->statement->loop;
}
