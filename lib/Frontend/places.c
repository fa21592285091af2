/* Converts subscripts, members and addresses.
 *
 * An lvalue of variable-length array type is represented by a pointer to its first fixed-size
 * element. For it, decay, & and * change nothing, and subscripts are scaled. */
#include "Frontend/parser.h"

CXType parse_pointee(CXCursor pointer)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(pointer));
    return parse_is_array(type) ? clang_getElementType(type) : clang_getPointeeType(type);
}

/* `count` objects of type `pointee`, in units of the flattened pointer. */
Expr *parse_scaled(Parser *parser, Expr *count, CXType pointee)
{
    if (count->type->kind == TYPE_WIDE)
        count = ir_cast(parser->arena, &type_long, count);
    if (!parse_is_vla(pointee))
        return count;
    Expr *stride = parse_flat_count(parser, pointee);
    return stride
               ? ir_binary(parser->arena, OP_MUL, ir_cast(parser->arena, &type_long, count), stride)
               : NULL;
}

/* A last member such as data[1] is the old way to write a flexible array. */
static bool may_be_flexible(const Expr *array)
{
    if (array->kind != EXPR_MEMBER || array->type->length > 1)
        return false;
    const Type *record = array->arg[0]->type;
    return record->is_union || array->field == &record->fields.at[record->fields.count - 1];
}

/* a[i] stays within the array a, which (&a[0])[i] need not. */
static Expr *indexed(Arena *arena, Expr *base, bool has_decayed, Expr *index)
{
    if (!has_decayed || base->kind != EXPR_ADDRESS || base->arg[0]->kind != EXPR_INDEX ||
        base->arg[0]->arg[0]->type->kind != TYPE_ARRAY)
        return ir_index(arena, base, index);
    Expr *array = base->arg[0]->arg[0];
    if (may_be_flexible(array))
        return ir_index(arena, ir_binary(arena, OP_ADD, base, index), ir_long(arena, 0));
    return ir_index(arena, array, index);
}

Expr *parse_element(Parser *parser, CXCursor base_cursor, Expr *index)
{
    Expr *base = parse_expr(parser, base_cursor);
    CXType pointee = parse_pointee(base_cursor);
    if (base->type->kind != TYPE_POINTER || base->type->base->kind == TYPE_VOID)
        return NULL;
    if (base->type->base->kind == TYPE_FUNCTION)
        return base;
    if (!parse_is_vla(pointee))
        return indexed(parser->arena, base, base_cursor.kind == CXCursor_UnexposedExpr,
                       parse_scaled(parser, index, pointee));
    index = ir_is_int(index, 0) ? index : parse_scaled(parser, index, pointee);
    return index ? ir_binary(parser->arena, OP_ADD, base, index) : NULL;
}

Expr *parse_subscript(Parser *parser, const CursorList *operands)
{
    bool swapped = parse_type_of(parser, operands->at[0])->kind != TYPE_POINTER;
    return parse_element(parser, operands->at[swapped], parse_expr(parser, operands->at[!swapped]));
}

/* Finds `target` in `record`, or in the anonymous members that libclang steps over. */
static Expr *find_member(Parser *parser, Expr *object, CXCursor target)
{
    const Record *owner =
        parse_record(parser, clang_getCursorType(clang_getCursorSemanticParent(target)));
    for (size_t k = 0; k < object->type->fields.count; k++) {
        const Field *field = &object->type->fields.at[k];
        if (object->type == owner->type && clang_equalCursors(owner->fields.at[k], target))
            return ir_member(parser->arena, object, field);
        if (object->type != owner->type && field->name &&
            g_str_has_prefix(field->name, "parcc_member")) {
            Expr *inner = find_member(parser, ir_member(parser->arena, object, field), target);
            if (inner)
                return inner;
        }
    }
    return NULL;
}

Expr *parse_member(Parser *parser, CXCursor cursor, CXCursor base)
{
    Expr *object = parse_expr(parser, base);
    if (object->kind == EXPR_OPAQUE)
        return parse_opaque(parser, cursor, object->text);
    if (object->type->kind == TYPE_POINTER)
        object = ir_index(parser->arena, object, ir_long(parser->arena, 0));
    Expr *found = find_member(parser, object, clang_getCursorReferenced(cursor));
    if (!found)
        return parse_opaque(parser, cursor, "a member of a packed record");
    /* gcc computes with these in their own width, and clang in 64 bits. */
    if (found->field->bits >= 32 && found->field->bits < 8 * found->type->size)
        return parse_opaque(parser, cursor, "a bit-field wider than an int");
    return found;
}

Expr *parse_address(Parser *parser, CXCursor cursor, CXCursor operand)
{
    Expr *lvalue = parse_expr(parser, operand);
    const Type *type = parse_type_of(parser, cursor);
    if (lvalue->kind == EXPR_OPAQUE)
        return parse_opaque(parser, cursor, lvalue->text);
    /* A function or a variable-length array is represented by its address already. */
    if (lvalue->type->kind == TYPE_POINTER && type_equal(lvalue->type, type))
        return lvalue;
    return ir_cast(parser->arena, type, ir_address(parser->arena, lvalue));
}
