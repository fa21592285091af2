/* Cuts vectors as wide as a gang into registers, and picks x86 instructions for what GNU C's vector
 * operators cannot say or say badly. */
#include "Transform/vectorize/x86.h"

Function wide_reinterpret = {.name = "reinterpret"};
Function wide_any = {.name = "any", .result = &type_int};
Function wide_bits = {.name = "bits", .result = &type_ulong};
Function wide_load = {.name = "load"};
Function wide_store = {.name = "store"};

static Expr *lower_scalar(Lowering *l, const Expr *expr);

static int64_t lanes_per_register(const Lowering *l, const Type *wide)
{
    return MIN(wide->length, l->isa->register_bytes / wide->base->size);
}

static Var **registers_of(Lowering *l, const Var *wide)
{
    Var **registers = (Var **)g_hash_table_lookup(l->registers, wide);
    int64_t count = lanes_per_register(l, wide->type), parts = wide->type->length / count;

    if (registers)
        return registers;
    registers = (Var **)arena_alloc(l->arena, (size_t)parts * sizeof(Var *));
    for (int64_t i = 0; i < parts; i++)
        registers[i] = ir_temporary(
            l->arena,
            parts > 1 ? arena_printf(l->arena, "%s_%c", wide->name, (int)('a' + i)) : wide->name,
            type_vector(l->arena, wide->type->base, count));
    g_hash_table_insert(l->registers, (Var *)wide, (void *)registers);
    return registers;
}

static Expr *run_of(Lowering *l, Expr *a, Expr *b, int64_t first, int64_t step, int64_t count)
{
    int64_t picks[LANES_LIMIT];
    for (int64_t i = 0; i < count; i++)
        picks[i] = first + i * step;
    return x86_shuffle(l, a, b ? b : ir_clone_expr(l->arena, a), picks, count);
}

static Expr *variable(Lowering *l, const Var *wide, Slice slice)
{
    int64_t count = lanes_per_register(l, wide->type);
    Expr *whole = ir_var(l->arena, registers_of(l, wide)[slice.first / count]);
    return slice.count == count ? whole
                                : run_of(l, whole, NULL, slice.first % count, 1, slice.count);
}

static Expr *assembled(Lowering *l, const Expr *wide, const Type *type, Slice slice)
{
    Expr *lanes[LANES_LIMIT];
    for (int64_t i = 0; i < slice.count; i++)
        lanes[i] = lower_scalar(l, wide->arg[wide->arity == 1 ? 0 : slice.first + i]);
    return ir_expr(l->arena, EXPR_INIT, type, (size_t)slice.count, lanes);
}

/* gcc widens a vector in two halves. */
static const char *widening_instruction(const Type *from, const Type *to)
{
    if (from->size >= to->size)
        return NULL;
    if (from->kind == TYPE_FLOAT)
        return to->kind == TYPE_FLOAT ? "vcvtps2pd" : NULL;
    if (to->kind == TYPE_FLOAT)
        return from->is_signed ? "vcvtdq2pd" : NULL;
    return from->is_signed ? "vpmovsxdq" : "vpmovzxdq";
}

static Expr *conversion(Lowering *l, const Expr *wide, const Type *type, Slice slice)
{
    const Type *from = wide->arg[0]->type->base;

    if (slice.count * from->size > l->isa->register_bytes) {
        int64_t half = slice.count / 2;
        Expr *low = x86_lower_slice(l, wide, (Slice){slice.first, half});
        return run_of(l, low, x86_lower_slice(l, wide, (Slice){slice.first + half, half}), 0, 1,
                      slice.count);
    }
    Expr *operand = x86_lower_slice(l, wide->arg[0], slice);
    const char *op = widening_instruction(from, type->base);
    if (op)
        return x86_compute(l, "PARCC_UNARY", op, type, operand, NULL);
    if (from->kind == TYPE_INT && type->base->kind == TYPE_INT && from->size == type->base->size)
        return ir_cast(l->arena, type, operand);
    return x86_converted(l, type, operand);
}

static Expr *selection(Lowering *l, Expr *mask, Expr *yes, Expr *no)
{
    return ir_expr(l->arena, EXPR_SELECT, yes->type, 3, (Expr *[]){x86_named(l, mask), yes, no});
}

static Expr *extremum(Lowering *l, Op op, Expr *a, Expr *b)
{
    Arena *arena = l->arena;
    const Type *element = a->type->base;
    const char *name = op == OP_MIN ? "min" : "max";

    if (element->kind == TYPE_FLOAT)
        return x86_compute(l, "PARCC_BINARY",
                           x86_suffixed(l, arena_printf(arena, "v%s", name), element), a->type, a,
                           b);
    if (element->size == 4 || l->isa->has_mask_registers)
        return x86_compute(l, "PARCC_BINARY",
                           arena_printf(arena, "vp%s%c%c", name, element->is_signed ? 's' : 'u',
                                        x86_letter(element)),
                           a->type, a, b);
    a = x86_named(l, a);
    b = x86_named(l, b);
    const Type *mask = type_vector(arena, &type_long, a->type->length);
    return selection(l, ir_operation(arena, op == OP_MIN ? OP_LT : OP_GT, mask, a, b),
                     ir_clone_expr(arena, a), ir_clone_expr(arena, b));
}

static Expr *summary(Lowering *l, const Expr *call)
{
    Arena *arena = l->arena;
    const Expr *mask = call->arg[0];
    int64_t count = lanes_per_register(l, mask->type);
    Expr *sum = NULL;

    for (int64_t first = 0; first < mask->type->length; first += count) {
        Expr *part = x86_lower_slice(l, mask, (Slice){first, count});
        if (call->function == &wide_bits)
            part = ir_cast(arena, &type_ulong, x86_signs(l, part));
        if (call->function == &wide_bits && first > 0)
            part = ir_binary(arena, OP_SHL, part, ir_long(arena, first));
        sum = sum ? ir_operation(arena, OP_OR, part->type, sum, part) : part;
    }
    return call->function == &wide_bits ? sum : x86_signs(l, sum);
}

enum { NOT_ROUNDING = -1, NO_INSTRUCTION = -2 };

/* The immediate operand with which the rounding instruction computes `function`. */
static int rounding_mode(const Function *function)
{
    static const struct {
        const char *name, *float_name;
        int mode;
    } modes[] = {
        {"__builtin_sqrt", "__builtin_sqrtf", NOT_ROUNDING},
        {"__builtin_rint", "__builtin_rintf", 4},
        {"__builtin_floor", "__builtin_floorf", 9},
        {"__builtin_ceil", "__builtin_ceilf", 10},
        {"__builtin_trunc", "__builtin_truncf", 11},
        {"__builtin_nearbyint", "__builtin_nearbyintf", 12},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        if (g_str_equal(function->name, modes[i].name) ||
            g_str_equal(function->name, modes[i].float_name))
            return modes[i].mode;
    return NO_INSTRUCTION;
}

bool x86_has_instruction(const Function *function)
{
    return rounding_mode(function) != NO_INSTRUCTION;
}

static Expr *function_call(Lowering *l, const Expr *call, const Type *type, Slice slice)
{
    if (call->function == &wide_load)
        return x86_load(l, call, type, slice);
    Expr *operand = x86_lower_slice(l, call->arg[0], slice);
    if (call->function == &wide_reinterpret)
        return ir_cast(l->arena, type, operand);
    int mode = rounding_mode(call->function);
    if (mode == NOT_ROUNDING)
        return x86_compute(l, "PARCC_UNARY", x86_suffixed(l, "vsqrt", type->base), type, operand,
                           NULL);
    return x86_compute(
        l, "PARCC_ROUND",
        x86_suffixed(l, l->isa->has_mask_registers ? "vrndscale" : "vround", type->base), type,
        operand, ir_int(l->arena, &type_int, mode));
}

static Expr *operation(Lowering *l, const Expr *wide, const Type *type, Slice slice)
{
    Expr *first = x86_lower_slice(l, wide->arg[0], slice);
    if (wide->kind == EXPR_UNARY)
        return ir_operation(l->arena, wide->op, type, first, NULL);
    Expr *second = x86_lower_slice(l, wide->arg[1], slice);
    if (wide->kind == EXPR_SELECT)
        return selection(l, first, second, x86_lower_slice(l, wide->arg[2], slice));
    if (wide->op == OP_MIN || wide->op == OP_MAX)
        return extremum(l, wide->op, first, second);
    return ir_operation(l->arena, wide->op, type, first, second);
}

Expr *x86_lower_slice(Lowering *l, const Expr *wide, Slice slice)
{
    const Type *type = type_vector(l->arena, wide->type->base, slice.count);

    switch (wide->kind) {
    case EXPR_VAR:
        return variable(l, wide->var, slice);
    case EXPR_INIT:
        return assembled(l, wide, type, slice);
    case EXPR_CAST:
        return conversion(l, wide, type, slice);
    case EXPR_CALL:
        return function_call(l, wide, type, slice);
    default:
        return operation(l, wide, type, slice);
    }
}

static Expr *lower_node(Expr *expr, void *data)
{
    Lowering *l = data;

    if (expr->kind != EXPR_INDEX || expr->arg[0]->type->kind != TYPE_VECTOR)
        return expr;
    int64_t lane = expr->arg[1]->integer, count = lanes_per_register(l, expr->arg[0]->type);
    return ir_index(l->arena, ir_var(l->arena, registers_of(l, expr->arg[0]->var)[lane / count]),
                    ir_long(l->arena, lane % count));
}

static Expr *lower_scalar(Lowering *l, const Expr *expr)
{
    if (!expr)
        return NULL;
    if (expr->op == OP_NOT)
        return ir_unary(l->arena, OP_NOT, lower_scalar(l, expr->arg[0]));
    if (expr->kind == EXPR_CALL && (expr->function == &wide_any || expr->function == &wide_bits))
        return summary(l, expr);
    return ir_rewrite_expr(ir_clone_expr(l->arena, expr), lower_node, l);
}

/* The vector that `stmt` declares, assigns or stores, or NULL if it is scalar code. */
static const Type *vector_type_of(const Stmt *stmt)
{
    const Type *type = stmt->kind == STMT_DECL     ? stmt->var->type
                       : stmt->kind == STMT_ASSIGN ? stmt->target->type
                       : stmt->kind == STMT_EXPR && stmt->expr->function == &wide_store
                           ? stmt->expr->arg[2]->type
                           : &type_void;
    return type->kind == TYPE_VECTOR ? type : NULL;
}

static void lower_vector_stmt(Lowering *l, const Stmt *stmt, Slice slice)
{
    if (stmt->kind == STMT_EXPR) {
        x86_store(l, stmt->expr, slice);
        return;
    }
    Var *var = variable(l, stmt->kind == STMT_DECL ? stmt->var : stmt->target->var, slice)->var;
    Expr *value = stmt->expr ? x86_lower_slice(l, stmt->expr, slice) : NULL;
    /* gcc would repeat the load at each use of the variable. */
    if (stmt->kind == STMT_DECL && value && value->kind == EXPR_INDEX) {
        x86_instruction(l, "PARCC_LOAD", "vmovups", x86_declared(l, var, NULL), value, NULL);
        return;
    }
    ir_append(l->arena, l->out,
              stmt->kind == STMT_DECL ? ir_decl(l->arena, var, value)
                                      : ir_set(l->arena, var, value));
}

static Stmt *lower_block(Lowering *l, const Stmt *stmt);

static void lower_into(Lowering *l, const Stmt *stmt)
{
    const Type *type = vector_type_of(stmt);

    if (type) {
        int64_t count = lanes_per_register(l, type);
        for (int64_t first = 0; first < type->length; first += count)
            lower_vector_stmt(l, stmt, (Slice){first, count});
    } else if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (child, stmt->list)
            lower_into(l, child);
    } else {
        Stmt *copy = arena_copy(l->arena, stmt, sizeof *stmt);
        copy->target = lower_scalar(l, stmt->target);
        copy->expr = stmt->kind == STMT_DECL && !type_is_scalar(stmt->var->type)
                         ? ir_clone_expr(l->arena, stmt->expr)
                         : lower_scalar(l, stmt->expr);
        copy->body = lower_block(l, stmt->body);
        copy->other = lower_block(l, stmt->other);
        copy->independent = false;
        ir_append(l->arena, l->out, copy);
    }
}

static Stmt *lower_block(Lowering *l, const Stmt *stmt)
{
    Stmt *outer = l->out, *block = stmt ? ir_block(l->arena) : NULL;

    l->out = block;
    if (stmt)
        lower_into(l, stmt);
    l->out = outer;
    return block;
}

Stmt *x86_lower(Arena *arena, const Isa *isa, const Stmt *wide)
{
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL);
    return lower_block(&(Lowering){arena, isa, registers, NULL}, wide);
}
