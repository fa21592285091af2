/* Finds the expressions to which gcc gives another type than clang does. They become opaque, since
 * either may build the output. */
#include "Frontend/parser.h"

#include <string.h>

/* To gcc, a bit-field's value has a type of just that width, which promotes to int. To clang it has
 * the declared type, which it promotes likewise only where it still sees the member. */
typedef enum BitField {
    BIT_FIELD_NONE,
    BIT_FIELD_INT, /* its declared type promotes to int too */
    BIT_FIELD_SEEN,
    BIT_FIELD_HIDDEN,
} BitField;

static BitField bit_field_named(Parser *parser, CXCursor member)
{
    if (!clang_Cursor_isBitField(clang_getCursorReferenced(member)))
        return BIT_FIELD_NONE;
    return type_equal(type_promoted(parse_type_of(parser, member)), &type_int) ? BIT_FIELD_INT
                                                                               : BIT_FIELD_SEEN;
}

static BitField bit_field_in(Parser *parser, CXCursor value);

static BitField bit_field_of_child(Parser *parser, CXCursor value, bool last, bool hides)
{
    CursorList children = cursor_children(parser, value);
    BitField found = children.count == 0
                         ? BIT_FIELD_NONE
                         : bit_field_in(parser, children.at[last ? children.count - 1 : 0]);
    return found == BIT_FIELD_SEEN && hides ? BIT_FIELD_HIDDEN : found;
}

static BitField bit_field_in(Parser *parser, CXCursor value)
{
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(value);
    enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(value);

    if (value.kind == CXCursor_MemberRefExpr)
        return bit_field_named(parser, value);
    if (value.kind == CXCursor_StmtExpr || value.kind == CXCursor_CompoundStmt ||
        unary == CXUnaryOperator_PostInc || unary == CXUnaryOperator_PostDec)
        return bit_field_of_child(parser, value, true, true);
    if (value.kind == CXCursor_ParenExpr || value.kind == CXCursor_UnexposedExpr ||
        unary == CXUnaryOperator_PreInc || unary == CXUnaryOperator_PreDec ||
        unary == CXUnaryOperator_Extension || binary >= CXBinaryOperator_Assign)
        return bit_field_of_child(parser, value, binary == CXBinaryOperator_Comma, false);
    return BIT_FIELD_NONE;
}

static bool computes_with_operands(CXCursor cursor)
{
    enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(cursor);
    if (cursor.kind == CXCursor_BinaryOperator)
        return binary != CXBinaryOperator_Assign && binary != CXBinaryOperator_Comma;
    return cursor.kind == CXCursor_UnaryOperator || cursor.kind == CXCursor_ConditionalOperator ||
           cursor.kind == CXCursor_CompoundAssignOperator;
}

/* gcc makes such a literal an __int128, and clang an unsigned long long. */
static bool is_oversized(Parser *parser, CXCursor literal)
{
    int64_t value;
    if (!parse_constant(literal, &value) || value >= 0)
        return false;
    const char *text = cursor_first_token(parser, literal);
    return text[0] != '0' && !strpbrk(text, "uU");
}

const char *disputes_find(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    if (cursor.kind == CXCursor_IntegerLiteral && is_oversized(parser, cursor))
        return "a decimal constant of 64 bits without the suffix U";
    if ((cursor.kind == CXCursor_UnaryExpr || cursor.kind == CXCursor_GenericSelectionExpr) &&
        operands->count > 0 && bit_field_in(parser, operands->at[0]))
        return "the type of a bit-field";
    if (computes_with_operands(cursor))
        FOR_EACH (operand, *operands)
            if (bit_field_in(parser, operand) == BIT_FIELD_HIDDEN)
                return "the type of a bit-field";
    return NULL;
}
