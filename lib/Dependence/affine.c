/* Values as piecewise quasi-affine isl expressions. What is not affine becomes a symbol, with its
 * range where that is known. What is affine unless it wraps around becomes an Assumption. */
#include "Dependence/subscripts.h"

#include <isl/space.h>
#include <isl/val.h>

enum {
    PIECE_LIMIT = 8,
    CAUTIOUS_COEFFICIENT = 1 << 16,
    SCRAMBLING_COEFFICIENT = 1 << 18,
    DIVISOR_LIMIT = 1 << 20
};

bool affine_is_simple(__isl_keep isl_set *set)
{
    return set && isl_set_n_basic_set(set) <= PIECE_LIMIT;
}

static __isl_give isl_set *everywhere(const Affine *affine)
{
    return isl_set_universe(isl_space_unit(affine->table->isl));
}

static __isl_give isl_pw_aff *constant(const Affine *affine, int64_t value)
{
    return isl_pw_aff_val_on_domain(everywhere(affine),
                                    isl_val_int_from_si(affine->table->isl, value));
}

static bool never(const Affine *affine, __isl_take isl_set *set)
{
    isl_bool disjoint = isl_set_is_disjoint(set, affine->domain);
    isl_set_free(set);
    return disjoint == isl_bool_true;
}

static bool is_nonnegative(const Affine *affine, __isl_keep isl_pw_aff *value)
{
    return never(affine, isl_pw_aff_lt_set(isl_pw_aff_copy(value), constant(affine, 0)));
}

static __isl_give isl_pw_aff *confine(__isl_take isl_pw_aff *value, __isl_take isl_pw_aff *least,
                                      __isl_take isl_pw_aff *greatest)
{
    isl_set *above = isl_pw_aff_ge_set(isl_pw_aff_copy(value), least);
    isl_set *below = isl_pw_aff_le_set(isl_pw_aff_copy(value), greatest);
    return isl_pw_aff_intersect_domain(value, isl_set_intersect(above, below));
}

static void type_range(const Type *type, int64_t *least, int64_t *greatest)
{
    int bits = type->kind == TYPE_BOOL ? 1 : 8 * (int)type->size - type->is_signed;
    *greatest = bits >= 63 ? INT64_MAX : (INT64_C(1) << bits) - 1;
    *least = type->is_signed ? -*greatest - 1 : 0;
}

/* Confines the invariants of `set` to what their types and the guard allow. */
static __isl_give isl_set *with_type_ranges(__isl_take isl_set *set)
{
    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++) {
        int64_t least, greatest;
        type_range(symbol_of_parameter(set, i)->var->type, &least, &greatest);
        isl_ctx *isl = isl_set_get_ctx(set);
        set = isl_set_lower_bound_val(set, isl_dim_param, i,
                                      isl_val_int_from_si(isl, MAX(least, -TABLE_MAGNITUDE)));
        set = isl_set_upper_bound_val(set, isl_dim_param, i,
                                      isl_val_int_from_si(isl, MIN(greatest, TABLE_MAGNITUDE)));
    }
    return set;
}

/* For a one-dimensional assumption: true if it always holds, false if it never does. Otherwise,
 * like isl, "error". */
static isl_bool decide(const Assumption *assumption)
{
    isl_ctx *isl = isl_set_get_ctx(assumption->subscripts);
    isl_set *all = with_type_ranges(isl_set_copy(assumption->subscripts));
    isl_set *good = isl_set_universe(isl_set_get_space(all));
    good =
        isl_set_lower_bound_val(good, isl_dim_set, 0, isl_val_int_from_si(isl, assumption->least));
    good = isl_set_upper_bound_val(good, isl_dim_set, 0,
                                   isl_val_int_from_si(isl, assumption->greatest));
    isl_set *fails = isl_set_params(isl_set_subtract(isl_set_copy(all), good));
    all = isl_set_params(all);
    isl_bool verdict = isl_set_is_empty(fails) == isl_bool_true          ? isl_bool_true
                       : isl_set_is_subset(all, fails) != isl_bool_false ? isl_bool_false
                                                                         : isl_bool_error;
    isl_set_free(all);
    isl_set_free(fails);
    return verdict;
}

static void record(Table *table, Assumption assumption)
{
    FOR_EACH (known, table->assumptions)
        if (known.least == assumption.least && known.greatest == assumption.greatest &&
            known.strides.count == 1 && assumption.strides.count == 1 &&
            isl_set_is_subset(assumption.subscripts, known.subscripts) == isl_bool_true) {
            isl_set_free(assumption.subscripts);
            return;
        }
    PUSH(table->arena, table->assumptions, assumption);
}

/* The product that makes a seed or a hash is meant to wrap around. */
static bool is_scrambled(Poly value)
{
    FOR_EACH (term, value)
        if (term.factors.count > 0 && ABS(term.coefficient) > SCRAMBLING_COEFFICIENT)
            return true;
    return false;
}

static bool assume_fits(Affine *affine, const Expr *expr, Poly value)
{
    Assumption assumption = {0};
    type_range(expr->type, &assumption.least, &assumption.greatest);
    assumption.subscripts =
        table_project(subscripts_of_value(affine, value, &assumption.strides), NULL, NULL);

    isl_bool verdict = isl_set_is_bounded(assumption.subscripts) != isl_bool_true ? isl_bool_false
                       : assumption.strides.count == 1 ? decide(&assumption)
                                                       : isl_bool_error;
    if (verdict == isl_bool_error && !(affine->cautious && expr->type->size < type_int.size) &&
        !(expr->type->size <= type_int.size && is_scrambled(value))) {
        record(affine->table, assumption);
        return true;
    }
    isl_set_free(assumption.subscripts);
    return verdict == isl_bool_true;
}

static bool fits(Expr *expr, Poly value, void *data)
{
    Affine *affine = data;
    bool accepted = poly_is_tame(value) && assume_fits(affine, expr, value);
    affine->rejected |= !accepted && (!affine->watched || ir_mentions(expr, affine->watched));
    return accepted;
}

static bool is_stride(Expr *expr, void *data)
{
    return table_is_invariant(((Affine *)data)->table, expr);
}

Poly affine_poly(Affine *affine, Expr *value, int bits)
{
    PolyRules rules = {affine->table->arena, fits, is_stride, affine, false};
    return poly_from(&rules, value, bits);
}

static __isl_give isl_pw_aff *unknown(Affine *affine, Expr *value)
{
    Symbol *symbol = symbol_for(affine->table, value);
    isl_pw_aff *result = symbol_affine(symbol);
    int64_t least, greatest;

    type_range(symbol->var->type, &least, &greatest);
    if (symbol->kind != SYMBOL_OPAQUE)
        return result;
    if (symbol->range)
        return isl_pw_aff_intersect_domain(result, isl_set_copy(symbol->range));
    if (symbol->var->type->size < type_int.size)
        return confine(result, constant(affine, least), constant(affine, greatest));
    if (least == 0)
        return isl_pw_aff_intersect_domain(result, isl_pw_aff_nonneg_set(isl_pw_aff_copy(result)));
    return result;
}

/* x % m as x or x - m, which is how periodic boundaries use it; NULL unless 0 <= x < 2m. */
static __isl_give isl_pw_aff *wrapped_once(Affine *affine, Expr *value)
{
    if (table_is_opaque(affine->table, value))
        return NULL;
    Affine probe = {.table = affine->table, .domain = affine->domain, .cautious = true};
    isl_pw_aff *x = affine_value(&probe, value->arg[0]), *m = affine_value(&probe, value->arg[1]);
    isl_pw_aff *less = isl_pw_aff_sub(isl_pw_aff_copy(x), isl_pw_aff_copy(m));
    bool is_near = is_nonnegative(affine, x) &&
                   never(affine, isl_pw_aff_ge_set(isl_pw_aff_copy(less), isl_pw_aff_copy(m)));

    m = isl_pw_aff_sub(m, constant(affine, 1));
    x = confine(x, constant(affine, 0), isl_pw_aff_copy(m));
    x = isl_pw_aff_union_max(x, confine(less, constant(affine, 0), m));
    return is_near ? x : isl_pw_aff_free(x);
}

/* x % m for a variable m. At worst it is a symbol: 0 <= x % m < m, or -m < x % m if x may be
 * negative. */
static __isl_give isl_pw_aff *variable_remainder(Affine *affine, Expr *value)
{
    Table *table = affine->table;
    Expr *modulus = value->arg[1];
    if (!table_is_invariant(table, modulus) || table_is_invariant(table, value) || affine->cautious)
        return unknown(affine, value);

    isl_pw_aff *periodic = wrapped_once(affine, value);
    if (periodic)
        return periodic;
    bool nonnegative = !value->type->is_signed;
    if (!nonnegative) {
        Affine probe = {.table = table, .domain = affine->domain, .cautious = true};
        isl_pw_aff *dividend = affine_value(&probe, value->arg[0]);
        nonnegative = is_nonnegative(affine, dividend);
        isl_pw_aff_free(dividend);
    }
    PUSH(table->arena, table->conditions,
         ir_binary(table->arena, OP_GT, modulus, ir_int(table->arena, modulus->type, 0)));
    isl_pw_aff *greatest = isl_pw_aff_sub(affine_value(affine, modulus), constant(affine, 1));
    isl_pw_aff *least =
        nonnegative ? constant(affine, 0) : isl_pw_aff_neg(isl_pw_aff_copy(greatest));
    return confine(unknown(affine, value), least, greatest);
}

/* The positive constant that `value` divides by, or takes a remainder by; otherwise 0. */
static int64_t constant_divisor(const Expr *value)
{
    int64_t operand = value->arg[1]->kind == EXPR_INT ? value->arg[1]->integer : -1;
    if (operand < 0 || operand > DIVISOR_LIMIT)
        return 0;
    if (value->op == OP_SHR)
        return operand < 20 ? INT64_C(1) << operand : 0;
    if (value->op == OP_AND)
        return operand & (operand + 1) ? 0 : operand + 1;
    return operand;
}

static __isl_give isl_pw_aff *division(Affine *affine, Expr *value)
{
    bool is_remainder = value->op == OP_REM || value->op == OP_AND;
    int64_t divisor = constant_divisor(value);

    if (value->op == OP_AND && value->arg[1]->kind == EXPR_INT && value->arg[1]->integer >= 0 &&
        (!divisor || table_is_opaque(affine->table, value)))
        return confine(unknown(affine, value), constant(affine, 0),
                       constant(affine, value->arg[1]->integer));
    if (value->op == OP_REM && (!divisor || table_is_opaque(affine->table, value)))
        return variable_remainder(affine, value);
    if (!divisor)
        return unknown(affine, value);

    isl_pw_aff *dividend = affine_value(affine, value->arg[0]);
    bool truncates = (value->op == OP_DIV || value->op == OP_REM) && value->type->is_signed;
    if (truncates && !is_nonnegative(affine, dividend))
        return is_remainder ? isl_pw_aff_tdiv_r(dividend, constant(affine, divisor))
                            : isl_pw_aff_tdiv_q(dividend, constant(affine, divisor));
    isl_val *by = isl_val_int_from_si(affine->table->isl, divisor);
    return is_remainder ? isl_pw_aff_mod_val(dividend, by)
                        : isl_pw_aff_floor(isl_pw_aff_scale_down_val(dividend, by));
}

/* x ^ 1 is x + 1 - 2 * (x mod 2). */
static __isl_give isl_pw_aff *flipped(Affine *affine, Expr *value)
{
    isl_pw_aff *x = affine_value(affine, value);
    isl_pw_aff *bit =
        isl_pw_aff_mod_val(isl_pw_aff_copy(x), isl_val_int_from_si(affine->table->isl, 2));
    x = isl_pw_aff_sub(isl_pw_aff_add(x, constant(affine, 1)), isl_pw_aff_copy(bit));
    return isl_pw_aff_sub(x, bit);
}

static bool has_simple_domain(__isl_keep isl_pw_aff *value)
{
    isl_set *domain = isl_pw_aff_domain(isl_pw_aff_copy(value));
    bool is_simple = affine_is_simple(domain);
    isl_set_free(domain);
    return is_simple;
}

/* `value`, which is `test ? yes : no`. To join the arms, isl subtracts the domain of each from that
 * of the other, in time that is exponential in their pieces. */
static __isl_give isl_pw_aff *choice(Affine *affine, Expr *value, Expr *test, Expr *yes, Expr *no)
{
    isl_pw_aff *arms[2];
    for (int truth = 0; truth < 2; truth++) {
        isl_set *taken = affine_test(affine, test, truth);
        Affine arm = *affine;
        arm.domain = isl_set_intersect(isl_set_copy(affine->domain), isl_set_copy(taken));
        arms[truth] = isl_pw_aff_intersect_domain(affine_value(&arm, truth ? yes : no), taken);
        isl_set_free(arm.domain);
    }
    if (has_simple_domain(arms[0]) && has_simple_domain(arms[1]))
        return isl_pw_aff_coalesce(isl_pw_aff_union_max(arms[0], arms[1]));
    isl_pw_aff_free(arms[0]);
    isl_pw_aff_free(arms[1]);
    return unknown(affine, value);
}

static __isl_give isl_pw_aff *atom(Affine *affine, Expr *value)
{
    Arena *arena = affine->table->arena;
    if (value->kind == EXPR_SELECT && value->type->kind != TYPE_POINTER)
        return choice(affine, value, value->arg[0], value->arg[1], value->arg[2]);
    if (ir_is_comparison(value->op) || value->op == OP_NOT || value->op == OP_LOGICAL_AND ||
        value->op == OP_LOGICAL_OR)
        return choice(affine, value, value, ir_long(arena, 1), ir_long(arena, 0));
    if (value->op == OP_MIN || value->op == OP_MAX) {
        isl_pw_aff *left = affine_value(affine, value->arg[0]);
        isl_pw_aff *right = affine_value(affine, value->arg[1]);
        return value->op == OP_MIN ? isl_pw_aff_min(left, right) : isl_pw_aff_max(left, right);
    }
    if (value->op == OP_DIV || value->op == OP_REM || value->op == OP_FLOOR_DIV ||
        value->op == OP_SHR || value->op == OP_AND)
        return division(affine, value);
    if (value->op == OP_XOR && ir_is_int(value->arg[1], 1) &&
        !table_is_opaque(affine->table, value))
        return flipped(affine, value->arg[0]);
    if (value->op == OP_SUB && value->arg[1]->type->kind == TYPE_POINTER) {
        Expr *bytes = ir_binary(arena, OP_SUB, ir_cast(arena, &type_long, value->arg[0]),
                                ir_cast(arena, &type_long, value->arg[1]));
        return affine_value(affine,
                            ir_binary(arena, OP_FLOOR_DIV, bytes,
                                      ir_long(arena, MAX(value->arg[0]->type->base->size, 1))));
    }
    /* An invariant sum, kept whole as a stride. */
    if (type_equal(value->type, &type_long) && (value->op == OP_ADD || value->op == OP_SUB) &&
        table_is_invariant(affine->table, value) && affine_poly(affine, value, 0).count > 1)
        return affine_value(affine, value);
    return unknown(affine, value);
}

__isl_give isl_pw_aff *affine_term(Affine *affine, Term term)
{
    if (term.factors.count == 0)
        return constant(affine, term.coefficient);
    Expr *product = term.factors.count == 1
                        ? term.factors.at[0]
                        : poly_term_expr(affine->table->arena, (Term){1, term.factors});
    isl_pw_aff *value = term.factors.count == 1 ? atom(affine, product) : unknown(affine, product);
    if (isl_pw_aff_n_piece(value) > PIECE_LIMIT) {
        isl_pw_aff_free(value);
        value = unknown(affine, product);
    }
    return isl_pw_aff_scale_val(value, isl_val_int_from_si(affine->table->isl, term.coefficient));
}

/* Seeds and hashes make poor parameters: the guard would have to bound them. */
static bool looks_random(const Affine *affine, Expr *value)
{
    ExprList nodes = ir_subexprs(affine->table->arena, value);
    FOR_EACH (node, nodes) {
        if (node->op == OP_MUL)
            for (size_t i = 0; i < 2; i++)
                if (node->arg[i]->kind == EXPR_INT &&
                    (uint64_t)node->arg[i]->integer + CAUTIOUS_COEFFICIENT >
                        2UL * CAUTIOUS_COEFFICIENT)
                    return true;
        const Symbol *symbol =
            node->kind == EXPR_VAR ? table_symbol(affine->table, node->var) : NULL;
        bool is_small = node->type->size < type_int.size || type_equal(node->type, &type_int);
        if (node->kind == EXPR_VAR && type_is_integer(node->type) && !is_small &&
            (!symbol || (symbol->kind == SYMBOL_INVARIANT &&
                         isl_set_find_dim_by_id(affine->domain, isl_dim_param, symbol->id) < 0)))
            return true;
    }
    return false;
}

__isl_give isl_pw_aff *affine_sum(Affine *affine, Poly poly)
{
    isl_pw_aff *sum = constant(affine, 0);
    FOR_EACH (term, poly) {
        sum = isl_pw_aff_add(sum, affine_term(affine, term));
        if (isl_pw_aff_n_piece(sum) > PIECE_LIMIT) {
            isl_pw_aff_free(sum);
            return unknown(affine, poly_expr(affine->table->arena, poly));
        }
    }
    return sum;
}

__isl_give isl_pw_aff *affine_value(Affine *affine, Expr *value)
{
    return affine_sum(affine, affine_poly(affine, value, 0));
}

static __isl_give isl_set *compare(Op op, __isl_take isl_pw_aff *left, __isl_take isl_pw_aff *right)
{
    static isl_set *(*const comparisons[])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LT] = isl_pw_aff_lt_set, [OP_LE] = isl_pw_aff_le_set, [OP_GT] = isl_pw_aff_gt_set,
        [OP_GE] = isl_pw_aff_ge_set, [OP_EQ] = isl_pw_aff_eq_set, [OP_NE] = isl_pw_aff_ne_set,
    };
    return comparisons[op](left, right);
}

/* A truth value of which nothing is known, except that it is the same each time it is asked for. */
static __isl_give isl_set *unknown_test(Affine *affine, Expr *value, bool truth)
{
    Arena *arena = affine->table->arena;
    Expr *negation = ir_operation(arena, OP_NOT, &type_int, value, NULL);
    return compare(truth ? OP_LE : OP_GT, symbol_affine(symbol_for(affine->table, negation)),
                   constant(affine, 0));
}

static __isl_give isl_set *test_logical(Affine *affine, Expr *value, bool truth)
{
    bool goes_on = value->op == OP_LOGICAL_AND;
    isl_set *undecided = affine_test(affine, value->arg[0], goes_on);
    Affine rest = *affine;
    rest.domain = isl_set_intersect(isl_set_copy(affine->domain), isl_set_copy(undecided));
    isl_set *set = isl_set_intersect(undecided, affine_test(&rest, value->arg[1], truth));
    isl_set_free(rest.domain);
    affine->rejected |= rest.rejected;
    if (truth != goes_on)
        set = isl_set_union(set, affine_test(affine, value->arg[0], truth));
    return isl_set_coalesce(set);
}

static __isl_give isl_set *test_directly(Affine *affine, Expr *value, bool truth)
{
    if (value->op == OP_NOT)
        return affine_test(affine, value->arg[0], !truth);
    if (value->op == OP_LOGICAL_AND || value->op == OP_LOGICAL_OR)
        return test_logical(affine, value, truth);
    bool is_comparison = ir_is_comparison(value->op);
    const Type *type = is_comparison ? value->arg[0]->type : value->type;
    bool is_unknown =
        !is_comparison && value->kind == EXPR_VAR && table_is_opaque(affine->table, value);
    if (is_unknown ||
        (affine->cautious && (type->kind == TYPE_POINTER || looks_random(affine, value))))
        return unknown_test(affine, value, truth);
    if (!is_comparison)
        return compare(truth ? OP_NE : OP_EQ, affine_value(affine, value), constant(affine, 0));
    isl_pw_aff *left = affine_value(affine, value->arg[0]);
    return compare(truth ? value->op : ir_negated(value->op), left,
                   affine_value(affine, value->arg[1]));
}

__isl_give isl_set *affine_test(Affine *affine, Expr *value, bool truth)
{
    isl_set *set = test_directly(affine, value, truth);
    if (affine_is_simple(set))
        return set;
    isl_set_free(set);
    return unknown_test(affine, value, truth);
}
