/* Polynomial arithmetic, and C's rules for when an expression equals its polynomial: signed
 * operations never overflow, and the others are right modulo 2^width. */
#include "Dependence/poly.h"

/* Larger coefficients belong to hash functions, not to subscripts, and could overflow. */
#define COEFFICIENT_LIMIT (INT64_C(1) << 31)
enum { TERM_LIMIT = 64 };

int64_t poly_gcd(int64_t a, int64_t b)
{
    return b ? poly_gcd(b, a % b) : ABS(a);
}

bool poly_divide_factors(Arena *arena, ExprList whole, ExprList part, ExprList *rest)
{
    *rest = (ExprList){0};
    FOR_EACH (factor, whole)
        PUSH(arena, *rest, factor);
    FOR_EACH (factor, part) {
        size_t i = 0;
        while (i < rest->count && !ir_equal(rest->at[i], factor))
            i++;
        if (i == rest->count)
            return false;
        rest->at[i] = rest->at[--rest->count];
    }
    return true;
}

bool poly_same_factors(Arena *arena, ExprList a, ExprList b)
{
    ExprList rest;
    if (a.count == 1 && b.count == 1)
        return ir_equal(a.at[0], b.at[0]);
    return a.count == b.count && poly_divide_factors(arena, a, b, &rest);
}

static int64_t multiply_add(int64_t a, int64_t b, int64_t c)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)c);
}

static void add_term(Arena *arena, Poly *poly, Term term)
{
    FOR_EACH (known, *poly)
        if (poly_same_factors(arena, known.factors, term.factors)) {
            known_at->coefficient = multiply_add(1, known.coefficient, term.coefficient);
            if (known_at->coefficient == 0)
                *known_at = poly->at[--poly->count];
            return;
        }
    if (term.coefficient != 0)
        PUSH(arena, *poly, term);
}

Poly poly_constant(Arena *arena, int64_t value)
{
    Poly poly = {0};
    add_term(arena, &poly, (Term){.coefficient = value});
    return poly;
}

Poly poly_atom(Arena *arena, Expr *atom)
{
    Poly poly = poly_constant(arena, 1);
    PUSH(arena, poly.at[0].factors, atom);
    return poly;
}

Poly poly_add(Arena *arena, Poly a, int64_t scale, Poly b)
{
    Poly sum = {0};
    FOR_EACH (term, a)
        PUSH(arena, sum, term);
    FOR_EACH (term, b)
        add_term(arena, &sum, (Term){multiply_add(scale, term.coefficient, 0), term.factors});
    return sum;
}

Poly poly_multiply(Arena *arena, Poly a, Poly b)
{
    Poly product = {0};
    FOR_EACH (left, a)
        FOR_EACH (right, b) {
            Term term = {.coefficient = multiply_add(left.coefficient, right.coefficient, 0)};
            FOR_EACH (factor, left.factors)
                PUSH(arena, term.factors, factor);
            FOR_EACH (factor, right.factors)
                PUSH(arena, term.factors, factor);
            add_term(arena, &product, term);
        }
    return product;
}

bool poly_is_constant(Poly poly, int64_t *value)
{
    *value = poly.count ? poly.at[0].coefficient : 0;
    return poly.count == 0 || (poly.count == 1 && poly.at[0].factors.count == 0);
}

Expr *poly_term_expr(Arena *arena, Term term)
{
    Expr *product = ir_long(arena, term.coefficient);
    FOR_EACH (factor, term.factors)
        product = ir_binary(arena, OP_MUL, product,
                            ir_cast(arena, &type_long, ir_clone_expr(arena, factor)));
    return product;
}

Expr *poly_expr(Arena *arena, Poly poly)
{
    Expr *sum = ir_long(arena, 0);
    int64_t constant = 0;
    FOR_EACH (term, poly)
        if (term.factors.count == 0)
            constant = term.coefficient;
        else if (term.coefficient > 0)
            sum = ir_binary(arena, OP_ADD, sum, poly_term_expr(arena, term));
    if (constant > 0)
        sum = ir_binary(arena, OP_ADD, sum, ir_long(arena, constant));
    FOR_EACH (term, poly)
        if (term.coefficient < 0) {
            term.coefficient = multiply_add(-1, term.coefficient, 0);
            sum = ir_binary(arena, OP_SUB, sum, poly_term_expr(arena, term));
        }
    return sum;
}

bool poly_is_tame(Poly poly)
{
    FOR_EACH (term, poly)
        if (term.coefficient >= COEFFICIENT_LIMIT || term.coefficient <= -COEFFICIENT_LIMIT)
            return false;
    return poly.count <= TERM_LIMIT;
}

static Poly product_of(PolyRules *rules, Expr *expr, Poly left, Poly right)
{
    Poly *sides[] = {&left, &right};
    int64_t constant;

    if (!poly_is_constant(left, &constant) && !poly_is_constant(right, &constant))
        for (size_t i = 0; i < 2; i++)
            if (sides[i]->count > 1 && rules->is_stride &&
                rules->is_stride(expr->arg[i], rules->data))
                *sides[i] = poly_atom(rules->arena, poly_expr(rules->arena, *sides[i]));
    return poly_is_tame(left) && poly_is_tame(right) ? poly_multiply(rules->arena, left, right)
                                                     : poly_atom(rules->arena, expr);
}

static int64_t pointee_size(const Type *pointer)
{
    return pointer->base->kind == TYPE_VOID ? 1 : pointer->base->size;
}

static Poly address_of(PolyRules *rules, Expr *lvalue, int bits)
{
    Arena *arena = rules->arena;
    if (lvalue->kind == EXPR_MEMBER)
        return poly_add(arena, address_of(rules, lvalue->arg[0], bits), 1,
                        poly_constant(arena, lvalue->field->offset));
    if (lvalue->kind != EXPR_INDEX)
        return poly_atom(arena, ir_address(arena, lvalue));
    Expr *base = lvalue->arg[0];
    return poly_add(arena,
                    base->type->kind == TYPE_POINTER ? poly_from(rules, base, bits)
                                                     : address_of(rules, base, bits),
                    lvalue->type->size, poly_from(rules, lvalue->arg[1], bits));
}

/* Applies the operation at the root of `expr`, for which is_ring_operation holds. */
static Poly expand(PolyRules *rules, Expr *expr, int bits)
{
    Arena *arena = rules->arena;
    if (expr->kind == EXPR_ADDRESS)
        return address_of(rules, expr->arg[0], bits);
    Poly left = poly_from(rules, expr->arg[0], bits);
    if (expr->kind == EXPR_CAST)
        return left;
    if (expr->op == OP_NEG)
        return poly_add(arena, (Poly){0}, -1, left);
    if (expr->op == OP_SHL)
        return product_of(rules, expr, left,
                          poly_constant(arena, INT64_C(1) << expr->arg[1]->integer));
    Poly right = poly_from(rules, expr->arg[1], bits);
    if (expr->op == OP_MUL)
        return product_of(rules, expr, left, right);
    int64_t scale = expr->type->kind == TYPE_POINTER ? pointee_size(expr->type) : 1;
    return poly_add(arena, left, expr->op == OP_SUB ? -scale : scale, right);
}

static bool is_ring_operation(const Expr *expr)
{
    if (expr->type->kind != TYPE_INT && !type_is_data_pointer(expr->type))
        return false;
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER)
        return expr->arg[0]->type->kind == TYPE_POINTER;
    if (expr->kind == EXPR_CAST)
        return type_is_integer(expr->arg[0]->type) ||
               (type_is_data_pointer(expr->arg[0]->type) && expr->type->size == 8);
    if (expr->kind == EXPR_ADDRESS || (expr->kind == EXPR_UNARY && expr->op == OP_NEG))
        return true;
    if (expr->kind != EXPR_BINARY || expr->arg[1]->type->kind == TYPE_POINTER)
        return false;
    if (expr->op == OP_SHL)
        return expr->arg[1]->kind == EXPR_INT && (uint64_t)expr->arg[1]->integer < 31;
    return expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL;
}

static bool may_wrap(const Expr *expr)
{
    if (expr->type->kind == TYPE_POINTER)
        return false;
    if (expr->kind == EXPR_CAST)
        return !expr->lossless && expr->arg[0]->type->kind != TYPE_POINTER &&
               !ir_widens(expr->arg[0]->type, expr->type);
    return !expr->type->is_signed || expr->op == OP_SHL;
}

static Poly constant_of(PolyRules *rules, Expr *expr, int bits)
{
    int64_t value = expr->integer;
    if (bits == 0 && value < 0 && !expr->type->is_signed)
        return poly_atom(rules->arena, expr);
    if (bits > 0)
        value = ir_int(rules->arena, type_integer(bits / 8, true), value)->integer;
    return poly_constant(rules->arena, value);
}

Poly poly_from(PolyRules *rules, Expr *expr, int bits)
{
    if (expr->kind == EXPR_INT)
        return constant_of(rules, expr, bits);
    if (!is_ring_operation(expr))
        return poly_atom(rules->arena, expr);
    if (!may_wrap(expr))
        return expand(rules, expr, bits);

    int width = 8 * (int)expr->type->size;
    if (bits > 0 && bits <= width) {
        rules->wrapped = true;
        return expand(rules, expr, bits);
    }
    if (!rules->fits)
        return poly_atom(rules->arena, expr);
    bool was_wrapped = rules->wrapped;
    Poly value = expand(rules, expr, width);
    bool fits = rules->fits(expr, value, rules->data);
    rules->wrapped = was_wrapped || fits;
    return fits ? value : poly_atom(rules->arena, expr);
}

Poly poly_join_divisions(Arena *arena, Poly poly)
{
    PolyRules exact = {.arena = arena};
    FOR_EACH (term, poly)
        FOR_EACH (factor, term.factors) {
            if (factor->op != OP_REM)
                continue;
            Term rest = {term.coefficient, {0}};
            poly_divide_factors(arena, term.factors, (ExprList){&factor, 1, 1}, &rest.factors);
            Poly quotient = poly_atom(
                arena, ir_operation(arena, OP_DIV, factor->type, factor->arg[0], factor->arg[1]));
            Poly zero = poly_add(
                arena, poly_multiply(arena, quotient, poly_from(&exact, factor->arg[1], 0)), 1,
                poly_atom(arena, factor));
            Poly without =
                poly_add(arena, poly, -1, poly_multiply(arena, (Poly){&rest, 1, 1}, zero));
            if (without.count + zero.count == poly.count)
                return poly_join_divisions(
                    arena, poly_add(arena, without, 1,
                                    poly_multiply(arena, (Poly){&rest, 1, 1},
                                                  poly_from(&exact, factor->arg[0], 0))));
        }
    return poly;
}
