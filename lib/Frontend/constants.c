/* Finds the small integers that are never changed, such as `int rows = 6;`, and makes them const.
 * Loops that they bound are then known to be short. Larger ones are of more use as symbols. */
#include "Frontend/parser.h"

enum { SMALL = 16 };

void constants_propose(Parser *parser, Var *var, Expr *value)
{
    if (value && value->kind == EXPR_INT && var->type->kind == TYPE_INT &&
        value->integer >= -SMALL && value->integer <= SMALL)
        g_hash_table_insert(parser->constants, var, value);
}

static bool drop_assigned(Expr *expr, void *constants)
{
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_POSTFIX)
        g_hash_table_remove(constants, ir_root_var(expr->arg[0]));
    return true;
}

static void accept(void *key, void *value, void *arena)
{
    Var *var = key;
    if (!var->escapes) {
        var->is_const = true;
        var->init = ir_clone_expr(arena, value);
    }
}

void constants_settle(Parser *parser)
{
    FOR_EACH (function, parser->unit->functions)
        ir_walk_exprs(function->body, drop_assigned, parser->constants);
    g_hash_table_foreach(parser->constants, accept, parser->arena);
}
