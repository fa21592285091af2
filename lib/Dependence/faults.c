/* Finds when a hoisted load may be used, by the tests around each use that the guard can make too,
 * such as that of `p ? p->scale : 1`. As a condition, NULL is never. */
#include "Dependence/faults.h"

#include "IR/query.h"

static bool has_value_on_entry(const Table *table, const Var *var)
{
    FOR_EACH (symbol, table->symbols)
        if (symbol->var == var && symbol->definition && !symbol->is_rewritten)
            return true;
    return vars_contain(&table->free, var) && !vars_contain(&table->assigned, var);
}

static bool is_known_on_entry(const Table *table, Expr *test)
{
    ExprList nodes = ir_subexprs(table->arena, test);
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_CALL || ir_is_memory(node) || node->type->kind == TYPE_FLOAT ||
            (node->kind == EXPR_VAR && !has_value_on_entry(table, node->var)))
            return false;
    return true;
}

static Expr *either(Arena *arena, Expr *a, Expr *b)
{
    if (!a || !b)
        return a ? a : b;
    return ir_is_int(a, 1) ? a : ir_is_int(b, 1) ? b : ir_binary(arena, OP_LOGICAL_OR, a, b);
}

static Expr *only_if(const Table *table, Expr *test, bool holds, Expr *when)
{
    Arena *arena = table->arena;
    if (!when || !is_known_on_entry(table, test))
        return when;
    test = ir_speculative(arena, test);
    test = holds ? test : ir_unary(arena, OP_NOT, test);
    return ir_binary(arena, OP_LOGICAL_AND, test, when);
}

static Expr *when_read(const Table *table, Expr *expr, const Var *var)
{
    if (expr && expr->kind == EXPR_VAR && expr->var == var)
        return ir_int(table->arena, &type_int, 1);
    Expr *when = NULL;
    for (size_t i = 0; expr && i < expr->arity; i++) {
        Expr *inner = when_read(table, expr->arg[i], var);
        if (i > 0 && ir_branches(expr))
            inner = only_if(table, expr->arg[0], i == 1 && expr->op != OP_LOGICAL_OR, inner);
        when = either(table->arena, when, inner);
    }
    return when;
}

static Expr *when_used(const Table *table, Stmt *stmt, const Var *var)
{
    Arena *arena = table->arena;
    if (!stmt)
        return NULL;
    Expr *body = when_used(table, stmt->body, var), *other = when_used(table, stmt->other, var);
    if (stmt->kind == STMT_IF) {
        body = only_if(table, stmt->expr, true, body);
        other = only_if(table, stmt->expr, false, other);
    }
    Expr *when =
        either(arena, when_read(table, stmt->target, var), when_read(table, stmt->expr, var));
    FOR_EACH (child, stmt->list)
        when = either(arena, when, when_used(table, child, var));
    return either(arena, when, either(arena, body, other));
}

void faults_keep(Table *table)
{
    Arena *arena = table->arena;
    Function *can_read = ir_builtin(arena, "parcc_can_read", BUILTIN_RUNTIME, &type_int);
    FOR_EACH (symbol, table->symbols) {
        Expr *load = symbol->definition;
        Expr *when = load && ir_is_memory(load) && !ir_root_var(load)
                         ? when_used(table, table->nest->body, symbol->var)
                         : NULL;
        if (!when)
            continue;
        Expr *is_safe = IR_CALL(arena, can_read, ir_address(arena, ir_clone_expr(arena, load)),
                                ir_long(arena, load->type->size));
        PUSH(arena, table->conditions,
             ir_is_int(when, 1)
                 ? is_safe
                 : ir_binary(arena, OP_LOGICAL_OR, ir_unary(arena, OP_NOT, when), is_safe));
    }
}
