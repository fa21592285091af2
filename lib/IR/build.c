/* Constructors of expressions and statements. They fold only what leaves every defined value as
 * it was. */
#include "IR/build.h"

Var *ir_temporary(Arena *arena, const char *name, const Type *type)
{
    return NEW(arena, Var, .name = name, .type = type);
}

Function *ir_builtin(Arena *arena, const char *name, Builtin builtin, const Type *result)
{
    return NEW(arena, Function, .name = name, .result = result, .builtin = builtin);
}

Expr *ir_expr(Arena *arena, ExprKind kind, const Type *type, size_t arity, Expr *const *args)
{
    Expr *expr = NEW(arena, Expr, .kind = kind, .type = type, .arity = arity);
    if (arity > 0)
        expr->arg = (Expr **)arena_copy(arena, (const void *)args, arity * sizeof(Expr *));
    if (arity > 0 && args[0])
        expr->location = args[0]->location;
    return expr;
}

Expr *ir_operation(Arena *arena, Op op, const Type *type, Expr *left, Expr *right)
{
    Expr *expr = ir_expr(arena, right ? EXPR_BINARY : EXPR_UNARY, type, right ? 2 : 1,
                         (Expr *[]){left, right});
    expr->op = op;
    return expr;
}

static int64_t wrap(const Type *type, int64_t value)
{
    if (type->kind == TYPE_BOOL)
        return value != 0;
    if (type->kind != TYPE_INT || type->size == 8)
        return value;
    uint64_t modulus = UINT64_C(1) << (8 * type->size), low = (uint64_t)value & (modulus - 1);
    return (int64_t)(type->is_signed && low >= modulus / 2 ? low - modulus : low);
}

Expr *ir_int(Arena *arena, const Type *type, int64_t value)
{
    if (type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX || type->kind == TYPE_WIDE)
        return ir_cast(arena, type, ir_long(arena, value));
    return NEW(arena, Expr, .kind = EXPR_INT, .type = type, .integer = wrap(type, value));
}

Expr *ir_long(Arena *arena, int64_t value)
{
    return NEW(arena, Expr, .kind = EXPR_INT, .type = &type_long, .integer = value);
}

Expr *ir_var(Arena *arena, Var *var)
{
    return NEW(arena, Expr, .kind = EXPR_VAR, .type = var->type, .var = var);
}

static bool is_first_element(const Expr *expr)
{
    return expr->kind == EXPR_INDEX && ir_is_int(expr->arg[1], 0);
}

Expr *ir_index(Arena *arena, Expr *base, Expr *index)
{
    if (base->kind == EXPR_ADDRESS && ir_is_int(index, 0))
        return base->arg[0];
    /* Not &a[i][0], from which programs run on into the next row. */
    if (base->kind == EXPR_ADDRESS && is_first_element(base->arg[0]) &&
        base->arg[0]->arg[0]->kind == EXPR_VAR)
        base = base->arg[0]->arg[0];
    return ir_expr(arena, EXPR_INDEX, base->type->base, 2, (Expr *[]){base, index});
}

Expr *ir_member(Arena *arena, Expr *record, const Field *field)
{
    Expr *expr = ir_expr(arena, EXPR_MEMBER, field->type, 1, &record);
    expr->field = field;
    return expr;
}

Expr *ir_address(Arena *arena, Expr *lvalue)
{
    if (is_first_element(lvalue) && lvalue->arg[0]->type->kind == TYPE_POINTER)
        return lvalue->arg[0];
    return ir_expr(arena, EXPR_ADDRESS, type_pointer(arena, lvalue->type), 1, &lvalue);
}

Expr *ir_cast(Arena *arena, const Type *type, Expr *operand)
{
    if (type_equal(type, operand->type))
        return operand;
    if (operand->kind == EXPR_INT &&
        (type_is_integer(type) || (type->kind == TYPE_POINTER && operand->integer == 0)))
        return NEW(arena, Expr, .kind = EXPR_INT, .type = type, .location = operand->location,
                   .integer = wrap(type, operand->integer));
    return ir_expr(arena, EXPR_CAST, type, 1, &operand);
}

static Expr *promote(Arena *arena, Expr *expr)
{
    return ir_cast(arena, type_promoted(expr->type), expr);
}

Expr *ir_unary(Arena *arena, Op op, Expr *operand)
{
    if (op == OP_REAL || op == OP_IMAG) {
        const Type *type = operand->type;
        return ir_operation(arena, op, type->kind == TYPE_COMPLEX ? type->base : type, operand,
                            NULL);
    }
    if (op == OP_NOT)
        return operand->kind == EXPR_INT ? ir_int(arena, &type_int, !operand->integer)
                                         : ir_operation(arena, op, &type_int, operand, NULL);
    operand = promote(arena, operand);
    if (operand->kind != EXPR_INT)
        return ir_operation(arena, op, operand->type, operand, NULL);
    uint64_t bits = (uint64_t)operand->integer;
    return ir_int(arena, operand->type, (int64_t)(op == OP_NEG ? -bits : ~bits));
}

static bool fold_division(Op op, bool is_signed, int64_t a, int64_t b, int64_t *result)
{
    if (b == 0 || (is_signed && b == -1))
        return false;
    int64_t quotient = is_signed ? a / b : (int64_t)((uint64_t)a / (uint64_t)b);
    int64_t remainder = (int64_t)((uint64_t)a - (uint64_t)quotient * (uint64_t)b);
    *result = op == OP_REM ? remainder : quotient - (op == OP_FLOOR_DIV && remainder < 0);
    return true;
}

/* Computes `a op b` in `type`, unless that would trap or shift too far. */
static bool fold(Op op, const Type *type, int64_t a, int64_t b, int64_t *result)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    bool less = type->is_signed ? a < b : x < y;

    if (op == OP_DIV || op == OP_REM || op == OP_FLOOR_DIV)
        return fold_division(op, type->is_signed, a, b, result);
    if (op == OP_SHL || op == OP_SHR) {
        if (b < 0 || b >= 8 * type->size)
            return false;
        *result = op == OP_SHL ? (int64_t)(x << y) : type->is_signed ? a >> b : (int64_t)(x >> y);
        return true;
    }
    const uint64_t values[] = {
        [OP_ADD] = x + y,
        [OP_SUB] = x - y,
        [OP_MUL] = x * y,
        [OP_AND] = x & y,
        [OP_OR] = x | y,
        [OP_XOR] = x ^ y,
        [OP_LT] = less,
        [OP_LE] = less || a == b,
        [OP_GT] = !less && a != b,
        [OP_GE] = !less,
        [OP_EQ] = a == b,
        [OP_NE] = a != b,
        [OP_LOGICAL_AND] = a && b,
        [OP_LOGICAL_OR] = a || b,
        [OP_MIN] = less ? x : y,
        [OP_MAX] = less ? y : x,
    };
    *result = (int64_t)values[op];
    return true;
}

static bool is_identity(Op op, const Expr *operand)
{
    if (op == OP_ADD || op == OP_SUB)
        return ir_is_int(operand, 0);
    return (op == OP_MUL || op == OP_DIV || op == OP_FLOOR_DIV) && ir_is_int(operand, 1);
}

/* The operands have been converted. */
static Expr *folded_binary(Arena *arena, Op op, const Type *type, Expr *left, Expr *right)
{
    int64_t value;

    if (left->kind == EXPR_INT && right->kind == EXPR_INT && type_is_integer(left->type) &&
        fold(op, left->type, left->integer, right->integer, &value))
        return ir_int(arena, type, value);
    if (type_is_integer(right->type) && is_identity(op, right))
        return left;
    if ((op == OP_ADD || op == OP_MUL) && type_is_integer(left->type) && is_identity(op, left))
        return right;
    return ir_operation(arena, op, type, left, right);
}

static Expr *pointer_binary(Arena *arena, Op op, Expr *left, Expr *right)
{
    if (ir_is_comparison(op)) {
        const Type *type = left->type->kind == TYPE_POINTER ? left->type : right->type;
        return ir_operation(arena, op, &type_int, ir_cast(arena, type, left),
                            ir_cast(arena, type, right));
    }
    if (left->type->kind != TYPE_POINTER)
        return folded_binary(arena, op, right->type, right, left);
    return folded_binary(arena, op, right->type->kind == TYPE_POINTER ? &type_long : left->type,
                         left, right);
}

/* A real operand stays real beside a complex one: x * (a + bi) is not (x + 0i) * (a + bi). */
static Expr *convert_operand(Arena *arena, const Type *common, Expr *operand)
{
    bool stays_real = common->kind == TYPE_COMPLEX && operand->type->kind != TYPE_COMPLEX;
    return ir_cast(arena, stays_real ? common->base : common, operand);
}

Expr *ir_binary(Arena *arena, Op op, Expr *left, Expr *right)
{
    if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
        return folded_binary(arena, op, &type_int, left, right);
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return pointer_binary(arena, op, left, right);
    if (op == OP_SHL || op == OP_SHR)
        return folded_binary(arena, op, type_promoted(left->type), promote(arena, left),
                             promote(arena, right));
    const Type *common = type_common(left->type, right->type);
    return folded_binary(arena, op, ir_is_comparison(op) ? &type_int : common,
                         convert_operand(arena, common, left),
                         convert_operand(arena, common, right));
}

Expr *ir_select(Arena *arena, Expr *condition, Expr *yes, Expr *no)
{
    const Type *type = no->type->kind == TYPE_POINTER ? no->type : yes->type;
    if (!type_equal(yes->type, no->type) && type->kind != TYPE_POINTER)
        type = type_common(yes->type, no->type);
    yes = ir_cast(arena, type, yes);
    no = ir_cast(arena, type, no);
    if (condition->kind == EXPR_INT)
        return condition->integer ? yes : no;
    return ir_expr(arena, EXPR_SELECT, type, 3, (Expr *[]){condition, yes, no});
}

Expr *ir_call(Arena *arena, Function *function, size_t arity, Expr *const *args)
{
    Expr *call = ir_expr(arena, EXPR_CALL, function->result, arity, args);
    call->function = function;
    return call;
}

Stmt *ir_stmt(Arena *arena, StmtKind kind)
{
    return NEW(arena, Stmt, .kind = kind);
}

Stmt *ir_block(Arena *arena)
{
    return ir_stmt(arena, STMT_BLOCK);
}

void ir_append(Arena *arena, Stmt *block, Stmt *stmt)
{
    if (stmt)
        PUSH(arena, block->list, stmt);
}

Stmt *ir_decl(Arena *arena, Var *var, Expr *init)
{
    if (init && type_is_scalar(var->type))
        init = ir_cast(arena, var->type, init);
    return NEW(arena, Stmt, .kind = STMT_DECL, .location = var->location, .var = var, .expr = init);
}

Stmt *ir_return(Arena *arena, Expr *value)
{
    return NEW(arena, Stmt, .kind = STMT_RETURN, .expr = value);
}

Stmt *ir_eval(Arena *arena, Expr *expr)
{
    return NEW(arena, Stmt, .kind = STMT_EXPR, .location = expr->location, .expr = expr);
}

Stmt *ir_assign(Arena *arena, Expr *target, Expr *value)
{
    return NEW(arena, Stmt, .kind = STMT_ASSIGN,
               .location = target->location.file ? target->location : value->location,
               .target = target, .expr = ir_cast(arena, target->type, value));
}

Stmt *ir_set(Arena *arena, Var *var, Expr *value)
{
    return ir_assign(arena, ir_var(arena, var), value);
}

static Stmt *as_block(Arena *arena, Stmt *stmt)
{
    if (stmt && stmt->kind == STMT_BLOCK)
        return stmt;
    Stmt *block = ir_block(arena);
    ir_append(arena, block, stmt);
    return block;
}

Stmt *ir_if(Arena *arena, Expr *condition, Stmt *yes, Stmt *no)
{
    return NEW(arena, Stmt, .kind = STMT_IF, .location = condition->location, .expr = condition,
               .body = as_block(arena, yes), .other = no ? as_block(arena, no) : NULL);
}

Stmt *ir_append_for(Arena *arena, Stmt *block, Var *counter, Expr *first, Expr *end, int64_t stride,
                    Stmt *body)
{
    Expr *next = ir_binary(
        arena, OP_ADD, ir_var(arena, counter),
        ir_int(arena, type_is_integer(counter->type) ? counter->type : &type_long, stride));
    Stmt *loop = NEW(arena, Stmt, .kind = STMT_LOOP, .body = as_block(arena, body),
                     .expr = ir_binary(arena, OP_LT, ir_var(arena, counter), end),
                     .other = as_block(arena, ir_set(arena, counter, next)));
    ir_append(arena, block, ir_decl(arena, counter, NULL));
    ir_append(arena, block, ir_set(arena, counter, first));
    ir_append(arena, block, loop);
    return loop;
}
