/* Loads and stores of one register: contiguous, masked, or at a short stride. */
#include "Transform/vectorize/x86.h"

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
        is_narrow ? arena_printf(l->arena, "vpmov%cx%cd", element->is_signed ? 's' : 'z',
                                 x86_letter(element))
                  : x86_suffixed(l, l->isa->has_mask_registers ? "vmovu" : "vmaskmov", element);

    if (mask && l->isa->has_mask_registers)
        return x86_compute(l, "PARCC_LOAD_IF_K", op, type, memory, x86_signs(l, mask));
    if (mask)
        return x86_compute(l, "PARCC_LOAD_IF", op, type, memory, mask);
    if (is_narrow)
        return x86_compute(l, "PARCC_LOAD", op, type, memory, NULL);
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
        part = result ? part : x86_named(l, part);
        result =
            x86_shuffle(l, result ? result : ir_clone_expr(l->arena, part), part, picks, count);
        for (int64_t lane = 0; lane < count; lane++)
            picks[lane] = lane;
    }
    return result;
}

Expr *x86_load(Lowering *l, const Expr *call, const Type *type, Slice slice)
{
    if (call->arg[1]->integer != 1)
        return load_strided(l, type, call->arg[0], call->arg[1]->integer, slice);
    return load_contiguous(l, type, view(l, call->arg[0], slice.first, slice.count),
                           call->arity > 2 ? x86_lower_slice(l, call->arg[2], slice) : NULL);
}

static void store_under_bits(Lowering *l, Expr *memory, Expr *value, Expr *bits)
{
    const Type *element = memory->type->base;
    x86_instruction(l, "PARCC_STORE_IF_K",
                    element->size < type_int.size
                        ? arena_printf(l->arena, "vpmovd%c", x86_letter(element))
                        : x86_suffixed(l, "vmovu", element),
                    memory, value, bits);
}

static void store_contiguous(Lowering *l, Expr *memory, Expr *value, Expr *mask)
{
    const Type *element = memory->type->base;

    if (mask && l->isa->has_mask_registers)
        store_under_bits(l, memory, value, x86_signs(l, mask));
    else if (mask)
        x86_instruction(l, "PARCC_STORE_IF", x86_suffixed(l, "vmaskmov", element), memory, value,
                        mask);
    else
        ir_append(l->arena, l->out,
                  ir_assign(l->arena, memory,
                            element->size < type_int.size
                                ? x86_converted(
                                      l, type_vector(l->arena, element, value->type->length), value)
                                : value));
}

/* Spreads the lanes out, and masks the gaps. */
static void store_strided(Lowering *l, Expr *value, const Expr *pointer, int64_t stride,
                          Slice slice)
{
    Span span = span_of(stride, slice);
    int64_t count = slice.count;

    value = x86_named(l, value);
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
        Expr *spread = x86_shuffle(l, ir_clone_expr(l->arena, value),
                                   ir_clone_expr(l->arena, value), picks, count);
        if (span.length == count)
            store_contiguous(l, view(l, pointer, start, count), spread, NULL);
        else
            store_under_bits(l, view(l, pointer, start, count), spread,
                             ir_int(l->arena, type_integer(2, false), bits));
    }
}

void x86_store(Lowering *l, const Expr *call, Slice slice)
{
    Expr *value = x86_lower_slice(l, call->arg[2], slice);
    if (call->arg[1]->integer != 1)
        store_strided(l, value, call->arg[0], call->arg[1]->integer, slice);
    else
        store_contiguous(l, view(l, call->arg[0], slice.first, slice.count), value,
                         call->arity > 3 ? x86_lower_slice(l, call->arg[3], slice) : NULL);
}
