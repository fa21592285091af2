/* Finds the expressions to which gcc gives another type or value than clang does. They become
 * opaque, since either may build the output. */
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

static unsigned line_of(Parser *parser, const File *file, int token)
{
    unsigned line;
    clang_getPresumedLocation(
        clang_getLocationForOffset(parser->clang, file->handle, file->tokens.at[token].begin), NULL,
        &line, NULL);
    return line;
}

static bool is_line_macro(const char *text)
{
    return g_str_equal(text, "__LINE__");
}

/* The lines after the first of the macro call at `name`, if it may use __LINE__. Its literals come
 * one after another, so the last answer is kept. */
static Span later_lines(Parser *parser, const File *file, int name)
{
    if (!tokens_are(file, name + 1, "("))
        return (Span){0};
    if (parser->macro_call == &file->tokens.at[name])
        return parser->later_lines;
    int end = tokens_closing(file, name + 1), at = name;
    while (at < end && !macros_mention(parser, tokens_text(file, at), is_line_macro))
        at++;
    parser->macro_call = &file->tokens.at[name];
    return parser->later_lines =
               at < end ? (Span){line_of(parser, file, name) + 1, line_of(parser, file, end) + 1}
                        : (Span){0};
}

/* In a macro whose arguments span lines, __LINE__ is the first line to gcc and the last to clang.
 * Only the result is left, so any later line's number is suspect. */
static bool may_be_line(Parser *parser, CXCursor literal)
{
    CXFile handle;
    unsigned offset;
    clang_getExpansionLocation(cursor_start(literal), &handle, NULL, NULL, &offset);
    if (!handle)
        return false;
    const File *file = tokens_read(parser, tokens_file(parser, handle));
    int name = tokens_find(file, offset);
    Span lines = later_lines(parser, file, name);
    if (lines.begin == lines.end)
        return false;
    const char *text = literal.kind == CXCursor_StringLiteral ? cursor_name(parser, literal)
                                                              : cursor_first_token(parser, literal);
    for (size_t line = lines.begin; line < lines.end; line++)
        if (strstr(text, arena_printf(parser->scratch, "%zu", line)))
            return true;
    return false;
}

const char *disputes_find(Parser *parser, CXCursor cursor, const CursorList *operands)
{
    if (cursor.kind == CXCursor_IntegerLiteral && is_oversized(parser, cursor))
        return "a decimal constant of 64 bits without the suffix U";
    if ((cursor.kind == CXCursor_IntegerLiteral || cursor.kind == CXCursor_StringLiteral) &&
        may_be_line(parser, cursor))
        return "__LINE__ in a macro call of several lines";
    if ((cursor.kind == CXCursor_UnaryExpr || cursor.kind == CXCursor_GenericSelectionExpr) &&
        operands->count > 0 && bit_field_in(parser, operands->at[0]))
        return "the type of a bit-field";
    if (computes_with_operands(cursor))
        FOR_EACH (operand, *operands)
            if (bit_field_in(parser, operand) == BIT_FIELD_HIDDEN)
                return "the type of a bit-field";
    return NULL;
}
