/* The types of an LP64 target. Arithmetic types are told apart by name, as C tells long from
 * long long; records by identity. */
#include "IR/build.h"

#define INTEGER(spelling, bytes, sign)                                                             \
    {.kind = TYPE_INT, .size = (bytes), .align = (bytes), .name = (spelling), .is_signed = (sign)}
#define FLOATING(spelling, bytes)                                                                  \
    {.kind = TYPE_FLOAT, .size = (bytes), .align = (bytes), .name = (spelling), .is_signed = true}

const Type type_void = {.kind = TYPE_VOID, .size = -1, .align = 1, .name = "void"};
const Type type_bool = {.kind = TYPE_BOOL, .size = 1, .align = 1, .name = "_Bool"};
const Type type_char = INTEGER("char", 1, (char)-1 < 0);
const Type type_int = INTEGER("int", 4, true);
const Type type_long = INTEGER("long", 8, true);
const Type type_ulong = INTEGER("unsigned long", 8, false);
const Type type_float = FLOATING("float", 4);
const Type type_double = FLOATING("double", 8);
const Type type_void_pointer = {.kind = TYPE_POINTER, .size = 8, .align = 8, .base = &type_void};

const Type *type_integer(int64_t size, bool is_signed)
{
    static const Type narrow[][2] = {
        {INTEGER("unsigned char", 1, false), INTEGER("signed char", 1, true)},
        {INTEGER("unsigned short", 2, false), INTEGER("short", 2, true)},
    };
    static const Type type_uint = INTEGER("unsigned int", 4, false);

    if (size <= 2)
        return &narrow[size - 1][is_signed];
    if (size == 4)
        return is_signed ? &type_int : &type_uint;
    return is_signed ? &type_long : &type_ulong;
}

const Type *type_pointer(Arena *arena, const Type *pointee)
{
    return NEW(arena, Type, .kind = TYPE_POINTER, .size = 8, .align = 8, .base = pointee);
}

const Type *type_array(Arena *arena, const Type *element, int64_t length)
{
    return NEW(arena, Type, .kind = TYPE_ARRAY, .size = length < 0 ? -1 : length * element->size,
               .align = element->align, .base = element, .length = length);
}

const Type *type_vector(Arena *arena, const Type *element, int64_t lanes)
{
    return NEW(arena, Type, .kind = TYPE_VECTOR, .size = lanes * element->size,
               .align = lanes * element->size, .base = element, .length = lanes);
}

bool type_equal(const Type *a, const Type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_VOID:
    case TYPE_BOOL:
        return true;
    case TYPE_RECORD:
        return false;
    case TYPE_POINTER:
    case TYPE_COMPLEX:
        return type_equal(a->base, b->base);
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        return a->length == b->length && type_equal(a->base, b->base);
    default:
        return a->size == b->size && g_strcmp0(a->name, b->name) == 0;
    }
}

bool type_is_integer(const Type *type)
{
    return type->kind == TYPE_INT || type->kind == TYPE_BOOL;
}

bool type_is_scalar(const Type *type)
{
    return type_is_integer(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX ||
           type->kind == TYPE_POINTER || type->kind == TYPE_WIDE;
}

bool type_is_data_pointer(const Type *type)
{
    return type->kind == TYPE_POINTER && type->base->kind != TYPE_FUNCTION;
}

const Type *type_promoted(const Type *type)
{
    return type_is_integer(type) && type->size < type_int.size ? &type_int : type;
}

static const Type *real_type(const Type *type)
{
    return type->kind == TYPE_COMPLEX ? type->base : type;
}

const Type *type_common(const Type *a, const Type *b)
{
    a = type_promoted(a);
    b = type_promoted(b);
    if (type_is_integer(a) != type_is_integer(b))
        return type_is_integer(a) ? b : a;
    if ((a->kind == TYPE_WIDE) != (b->kind == TYPE_WIDE))
        return a->kind == TYPE_WIDE ? b : a;
    if (real_type(a)->size != real_type(b)->size)
        return real_type(a)->size > real_type(b)->size ? a : b;
    if (type_is_integer(a) || a->kind == TYPE_WIDE)
        return a->is_signed && !b->is_signed ? b : a;
    return b->kind == TYPE_COMPLEX ? b : a;
}
