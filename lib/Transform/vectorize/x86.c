/* Cuts vectors as wide as a gang into registers, and picks x86 instructions for what GNU C's vector
 * operators cannot say or say badly. The instructions are inline assembly, which needs no header
 * and is spelled alike in gcc and clang. */
#include "IR/print.h"
#include "Transform/vectorize/gang.h"

const char vectorize_macros[] =
    "#define PARCC_UNARY(op, r, a) __asm__(op \" {%1, %0|%0, %1}\" : \"=v\"(r) : \"v\"(a))\n"
    "#define PARCC_BINARY(op, r, a, b) \\\n"
    "    __asm__(op \" {%2, %1, %0|%0, %1, %2}\" : \"=v\"(r) : \"v\"(a), \"v\"(b))\n"
    "#define PARCC_ROUND(op, r, a, mode) \\\n"
    "    __asm__(op \" {%2, %1, %0|%0, %1, %2}\" : \"=v\"(r) : \"v\"(a), \"i\"(mode))\n"
    "#define PARCC_LOAD(op, r, m) __asm__(op \" {%1, %0|%0, %1}\" : \"=v\"(r) : \"m\"(m))\n"
    "#define PARCC_SIGNS(op, r, a) __asm__(op \" {%1, %0|%0, %1}\" : \"=r\"(r) : \"x\"(a))\n"
    "#define PARCC_LOAD_IF(op, r, m, a) \\\n"
    "    __asm__(op \" {%1, %2, %0|%0, %2, %1}\" : \"=x\"(r) : \"m\"(m), \"x\"(a))\n"
    "#define PARCC_STORE_IF(op, m, a, b) \\\n"
    "    __asm__(op \" {%1, %2, %0|%0, %2, %1}\" : \"+m\"(m) : \"x\"(a), \"x\"(b))\n"
    "#define PARCC_SIGNS_K(op, k, a) __asm__(op \" {%1, %0|%0, %1}\" : \"=k\"(k) : \"v\"(a))\n"
    "#define PARCC_LOAD_IF_K(op, r, m, k) \\\n"
    "    __asm__(op \" {%1, %0%{%2%}%{z%}|%0%{%2%}%{z%}, %1}\" : \"=v\"(r) : \"m\"(m), \"Yk\"(k))\n"
    "#define PARCC_STORE_IF_K(op, m, a, k) \\\n"
    "    __asm__(op \" {%1, %0%{%2%}|%0%{%2%}, %1}\" : \"+m\"(m) : \"v\"(a), \"Yk\"(k))";

Function wide_reinterpret = {.name = "reinterpret"};
Function wide_any = {.name = "any", .result = &type_int};
Function wide_bits = {.name = "bits", .result = &type_ulong};
Function wide_load = {.name = "load"};
Function wide_store = {.name = "store"};

enum { LANES_LIMIT = 16 };

typedef struct Lowering {
    Arena *arena;
    const Isa *isa;
    GHashTable *registers; /* Var -> array of Var */
    Stmt *out;
} Lowering;

/* Some lanes of a wide vector: no more than fit a register. */
typedef struct Slice {
    int64_t first, count;
} Slice;

static Expr *lower_slice(Lowering *l, const Expr *wide, Slice slice);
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

static Expr *declared(Lowering *l, Var *var, Expr *value)
{
    ir_append(l->arena, l->out, ir_decl(l->arena, var, value));
    return ir_var(l->arena, var);
}

static Expr *named(Lowering *l, Expr *value)
{
    return value->kind == EXPR_VAR ? value
                                   : declared(l, ir_temporary(l->arena, "t", value->type), value);
}

/* Emits `macro("op", result, a, b)`, where b may be NULL, and returns the result. */
static Expr *instruction(Lowering *l, const char *macro, const char *op, Expr *result, Expr *a,
                         Expr *b)
{
    Arena *arena = l->arena;
    Expr *text = NEW(arena, Expr, .kind = EXPR_STRING, .type = type_array(arena, &type_char, -1),
                     .text = print_string_literal(arena, op));
    Function *function = ir_builtin(arena, macro, BUILTIN_RUNTIME, &type_void);

    ir_append(arena, l->out,
              ir_eval(arena, ir_call(arena, function, b ? 4 : 3, (Expr *[]){text, result, a, b})));
    return ir_clone_expr(arena, result);
}

static Expr *compute(Lowering *l, const char *macro, const char *op, const Type *type, Expr *a,
                     Expr *b)
{
    return instruction(l, macro, op, declared(l, ir_temporary(l->arena, "t", type), NULL), a, b);
}

/* The letter by which mnemonics name an integer of this size. */
static char letter(const Type *element)
{
    return " bw d   q"[element->size];
}

static const char *suffixed(Lowering *l, const char *stem, const Type *element)
{
    return arena_printf(l->arena, "%s%s", stem, element->size == 8 ? "pd" : "ps");
}

/* Lanes picks[0], picks[1]... of `a` followed by `b`. */
static Expr *shuffle(Lowering *l, Expr *a, Expr *b, const int64_t *picks, int64_t count)
{
    Expr *args[2 + LANES_LIMIT] = {a, b};
    const Type *type = type_vector(l->arena, a->type->base, count);

    for (int64_t i = 0; i < count; i++)
        args[2 + i] = ir_int(l->arena, &type_int, picks[i]);
    return ir_call(l->arena, ir_builtin(l->arena, "__builtin_shufflevector", BUILTIN_PURE, type),
                   (size_t)(2 + count), args);
}

static Expr *run_of(Lowering *l, Expr *a, Expr *b, int64_t first, int64_t step, int64_t count)
{
    int64_t picks[LANES_LIMIT];
    for (int64_t i = 0; i < count; i++)
        picks[i] = first + i * step;
    return shuffle(l, a, b ? b : ir_clone_expr(l->arena, a), picks, count);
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

static Expr *converted(Lowering *l, const Type *type, Expr *vector)
{
    return IR_CALL(l->arena, ir_builtin(l->arena, "__builtin_convertvector", BUILTIN_PURE, type),
                   vector);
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
        Expr *low = lower_slice(l, wide, (Slice){slice.first, half});
        return run_of(l, low, lower_slice(l, wide, (Slice){slice.first + half, half}), 0, 1,
                      slice.count);
    }
    Expr *operand = lower_slice(l, wide->arg[0], slice);
    const char *op = widening_instruction(from, type->base);
    if (op)
        return compute(l, "PARCC_UNARY", op, type, operand, NULL);
    if (from->kind == TYPE_INT && type->base->kind == TYPE_INT && from->size == type->base->size)
        return ir_cast(l->arena, type, operand);
    return converted(l, type, operand);
}

static Expr *selection(Lowering *l, Expr *mask, Expr *yes, Expr *no)
{
    return ir_expr(l->arena, EXPR_SELECT, yes->type, 3, (Expr *[]){named(l, mask), yes, no});
}

static Expr *extremum(Lowering *l, Op op, Expr *a, Expr *b)
{
    Arena *arena = l->arena;
    const Type *element = a->type->base;
    const char *name = op == OP_MIN ? "min" : "max";

    if (element->kind == TYPE_FLOAT)
        return compute(l, "PARCC_BINARY", suffixed(l, arena_printf(arena, "v%s", name), element),
                       a->type, a, b);
    if (element->size == 4 || l->isa->has_mask_registers)
        return compute(
            l, "PARCC_BINARY",
            arena_printf(arena, "vp%s%c%c", name, element->is_signed ? 's' : 'u', letter(element)),
            a->type, a, b);
    a = named(l, a);
    b = named(l, b);
    const Type *mask = type_vector(arena, &type_long, a->type->length);
    return selection(l, ir_operation(arena, op == OP_MIN ? OP_LT : OP_GT, mask, a, b),
                     ir_clone_expr(arena, a), ir_clone_expr(arena, b));
}

/* A bit for each lane of a mask. */
static Expr *signs(Lowering *l, Expr *mask)
{
    const Type *element = mask->type->base;
    if (!l->isa->has_mask_registers)
        return compute(l, "PARCC_SIGNS", suffixed(l, "vmovmsk", element), type_integer(4, false),
                       mask, NULL);
    return compute(l, "PARCC_SIGNS_K", arena_printf(l->arena, "vpmov%c2m", letter(element)),
                   type_integer(2, false), mask, NULL);
}

static Expr *summary(Lowering *l, const Expr *call)
{
    Arena *arena = l->arena;
    const Expr *mask = call->arg[0];
    int64_t count = lanes_per_register(l, mask->type);
    Expr *sum = NULL;

    for (int64_t first = 0; first < mask->type->length; first += count) {
        Expr *part = lower_slice(l, mask, (Slice){first, count});
        if (call->function == &wide_bits)
            part = ir_cast(arena, &type_ulong, signs(l, part));
        if (call->function == &wide_bits && first > 0)
            part = ir_binary(arena, OP_SHL, part, ir_long(arena, first));
        sum = sum ? ir_operation(arena, OP_OR, part->type, sum, part) : part;
    }
    return call->function == &wide_bits ? sum : signs(l, sum);
}

bool x86_can_access(const Isa *isa, const Type *element, int64_t stride, bool stores, bool masked)
{
    if (masked)
        return stride == 1 && (element->size >= type_int.size || isa->has_mask_registers);
    return stride != 0 && ABS(stride) <= (stores && !isa->has_mask_registers ? 1 : NEAR_STRIDE);
}

/* `count` elements from pointer[offset], as one vector lvalue. */
static Expr *view(Lowering *l, const Expr *pointer, int64_t offset, int64_t count)
{
    Arena *arena = l->arena;
    const Type *element = pointer->type->base;
    Type *type = arena_copy(arena,
                            type_vector(arena,
                                        element->size < type_int.size
                                            ? type_integer(element->size, element->is_signed)
                                            : shape_lane_type(element),
                                        count),
                            sizeof(Type));
    Expr *start = ir_binary(arena, OP_ADD, ir_clone_expr(arena, pointer), ir_long(arena, offset));

    type->align = 1;
    return ir_index(arena, ir_cast(arena, type_pointer(arena, type), start), ir_long(arena, 0));
}

static Expr *load_contiguous(Lowering *l, const Type *type, Expr *memory, Expr *mask)
{
    const Type *element = memory->type->base;
    bool is_narrow = element->size < type_int.size;
    const char *op =
        is_narrow
            ? arena_printf(l->arena, "vpmov%cx%cd", element->is_signed ? 's' : 'z', letter(element))
            : suffixed(l, l->isa->has_mask_registers ? "vmovu" : "vmaskmov", element);

    if (mask && l->isa->has_mask_registers)
        return compute(l, "PARCC_LOAD_IF_K", op, type, memory, signs(l, mask));
    if (mask)
        return compute(l, "PARCC_LOAD_IF", op, type, memory, mask);
    if (is_narrow)
        return compute(l, "PARCC_LOAD", op, type, memory, NULL);
    memory->type = type;
    return memory;
}

/* The elements from a slice's lowest to its highest. */
typedef struct Span {
    int64_t lowest, length;
} Span;

static Span span_of(int64_t stride, Slice slice)
{
    return (Span){stride * (stride > 0 ? slice.first : slice.first + slice.count - 1),
                  (slice.count - 1) * ABS(stride) + 1};
}

/* Loads everything from the first element to the last, and nothing beyond, and picks from that. */
static Expr *load_strided(Lowering *l, const Type *type, const Expr *pointer, int64_t stride,
                          Slice slice)
{
    Span span = span_of(stride, slice);
    int64_t count = slice.count, picks[LANES_LIMIT] = {0};
    Expr *result = NULL;

    for (int64_t next = 0; next < span.length; next += count) {
        int64_t start = span.lowest + MIN(next, span.length - count);
        Expr *part = load_contiguous(l, type, view(l, pointer, start, count), NULL);
        for (int64_t lane = 0; lane < count; lane++) {
            int64_t position = (slice.first + lane) * stride - start;
            if (position >= 0 && position < count)
                picks[lane] = position + (result ? count : 0);
        }
        if (!result && span.length > count) {
            result = part;
            continue;
        }
        part = result ? part : named(l, part);
        result = shuffle(l, result ? result : ir_clone_expr(l->arena, part), part, picks, count);
        for (int64_t lane = 0; lane < count; lane++)
            picks[lane] = lane;
    }
    return result;
}

static Expr *load(Lowering *l, const Expr *call, const Type *type, Slice slice)
{
    if (call->arg[1]->integer != 1)
        return load_strided(l, type, call->arg[0], call->arg[1]->integer, slice);
    return load_contiguous(l, type, view(l, call->arg[0], slice.first, slice.count),
                           call->arity > 2 ? lower_slice(l, call->arg[2], slice) : NULL);
}

static void store_under_bits(Lowering *l, Expr *memory, Expr *value, Expr *bits)
{
    const Type *element = memory->type->base;
    instruction(l, "PARCC_STORE_IF_K",
                element->size < type_int.size ? arena_printf(l->arena, "vpmovd%c", letter(element))
                                              : suffixed(l, "vmovu", element),
                memory, value, bits);
}

static void store_contiguous(Lowering *l, Expr *memory, Expr *value, Expr *mask)
{
    const Type *element = memory->type->base;

    if (mask && l->isa->has_mask_registers)
        store_under_bits(l, memory, value, signs(l, mask));
    else if (mask)
        instruction(l, "PARCC_STORE_IF", suffixed(l, "vmaskmov", element), memory, value, mask);
    else
        ir_append(
            l->arena, l->out,
            ir_assign(l->arena, memory,
                      element->size < type_int.size
                          ? converted(l, type_vector(l->arena, element, value->type->length), value)
                          : value));
}

/* Spreads the lanes out, and masks the gaps. */
static void store_strided(Lowering *l, Expr *value, const Expr *pointer, int64_t stride,
                          Slice slice)
{
    Span span = span_of(stride, slice);
    int64_t count = slice.count;

    value = named(l, value);
    for (int64_t next = 0; next < span.length; next += count) {
        int64_t start = span.lowest + MIN(next, span.length - count), picks[LANES_LIMIT] = {0},
                bits = 0;
        for (int64_t lane = 0; lane < count; lane++) {
            int64_t position = (slice.first + lane) * stride - start;
            if (position >= 0 && position < count) {
                picks[position] = lane;
                bits |= INT64_C(1) << position;
            }
        }
        Expr *spread = shuffle(l, ir_clone_expr(l->arena, value), ir_clone_expr(l->arena, value),
                               picks, count);
        if (span.length == count)
            store_contiguous(l, view(l, pointer, start, count), spread, NULL);
        else
            store_under_bits(l, view(l, pointer, start, count), spread,
                             ir_int(l->arena, type_integer(2, false), bits));
    }
}

static void store(Lowering *l, const Expr *call, Slice slice)
{
    Expr *value = lower_slice(l, call->arg[2], slice);
    if (call->arg[1]->integer != 1)
        store_strided(l, value, call->arg[0], call->arg[1]->integer, slice);
    else
        store_contiguous(l, view(l, call->arg[0], slice.first, slice.count), value,
                         call->arity > 3 ? lower_slice(l, call->arg[3], slice) : NULL);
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
        return load(l, call, type, slice);
    Expr *operand = lower_slice(l, call->arg[0], slice);
    if (call->function == &wide_reinterpret)
        return ir_cast(l->arena, type, operand);
    int mode = rounding_mode(call->function);
    if (mode == NOT_ROUNDING)
        return compute(l, "PARCC_UNARY", suffixed(l, "vsqrt", type->base), type, operand, NULL);
    return compute(l, "PARCC_ROUND",
                   suffixed(l, l->isa->has_mask_registers ? "vrndscale" : "vround", type->base),
                   type, operand, ir_int(l->arena, &type_int, mode));
}

static Expr *operation(Lowering *l, const Expr *wide, const Type *type, Slice slice)
{
    Expr *first = lower_slice(l, wide->arg[0], slice);
    if (wide->kind == EXPR_UNARY)
        return ir_operation(l->arena, wide->op, type, first, NULL);
    Expr *second = lower_slice(l, wide->arg[1], slice);
    if (wide->kind == EXPR_SELECT)
        return selection(l, first, second, lower_slice(l, wide->arg[2], slice));
    if (wide->op == OP_MIN || wide->op == OP_MAX)
        return extremum(l, wide->op, first, second);
    return ir_operation(l->arena, wide->op, type, first, second);
}

static Expr *lower_slice(Lowering *l, const Expr *wide, Slice slice)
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
        store(l, stmt->expr, slice);
        return;
    }
    Var *var = variable(l, stmt->kind == STMT_DECL ? stmt->var : stmt->target->var, slice)->var;
    Expr *value = stmt->expr ? lower_slice(l, stmt->expr, slice) : NULL;
    /* gcc would repeat the load at each use of the variable. */
    if (stmt->kind == STMT_DECL && value && value->kind == EXPR_INDEX) {
        instruction(l, "PARCC_LOAD", "vmovups", declared(l, var, NULL), value, NULL);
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
