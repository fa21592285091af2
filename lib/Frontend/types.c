/* Converts types. A variable-length array becomes a pointer to its fixed-size elements, and so does
 * a pointer to one. A record is kept only if declaring its fields in order reproduces it. */
#include "Frontend/parser.h"

#include <string.h>

static const Type *convert(Parser *parser, CXType source, bool by_value);

bool parse_is_array(CXType source)
{
    enum CXTypeKind kind = clang_getCanonicalType(source).kind;
    return kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
           kind == CXType_VariableArray;
}

bool parse_is_vla(CXType source)
{
    source = clang_getCanonicalType(source);
    return source.kind == CXType_VariableArray ||
           (parse_is_array(source) && parse_is_vla(clang_getArrayElementType(source)));
}

static Type *named(Parser *parser, TypeKind kind, CXType source)
{
    return NEW(parser->arena, Type, .kind = kind, .size = MAX(clang_Type_getSizeOf(source), -1),
               .align = MAX(clang_Type_getAlignOf(source), 1),
               .name = cursor_string(parser->arena, clang_getTypeSpelling(source)));
}

static const Type *arithmetic(Parser *parser, TypeKind kind, CXType source, bool is_signed)
{
    Type *type = named(parser, kind, source);
    type->is_signed = is_signed;
    return type;
}

static const Type *complex_type(Parser *parser, CXType source)
{
    const Type *component = convert(parser, clang_getElementType(source), true);
    Type *type = named(parser, component->kind == TYPE_FLOAT ? TYPE_COMPLEX : TYPE_OPAQUE, source);
    type->base = component;
    return type;
}

static const Type *pointer_to(Parser *parser, CXType pointee)
{
    while (parse_is_vla(pointee))
        pointee = clang_getArrayElementType(clang_getCanonicalType(pointee));
    return type_pointer(parser->arena, convert(parser, pointee, false));
}

static int64_t round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* A record being laid out by the System V rules. */
typedef struct Layout {
    Parser *parser;
    Record *record;
    int64_t next_bit, align;
    bool is_natural;
} Layout;

static void add_field(Layout *layout, CXCursor cursor, Field field)
{
    Record *record = layout->record;
    PUSH(layout->parser->arena, record->type->fields, field);
    PUSH(layout->parser->scratch, record->fields, cursor);
}

/* Stands in for an alignment attribute. */
static void pad_to(Layout *layout, int64_t offset)
{
    Arena *arena = layout->parser->arena;
    int64_t from = layout->record->type->is_union ? 0 : round_up(layout->next_bit, 8) / 8;
    add_field(layout, clang_getNullCursor(),
              (Field){arena_printf(arena, "parcc_pad%zu", layout->record->fields.count),
                      type_array(arena, &type_char, offset - from), from, offset - from, -1});
    layout->next_bit = 8 * offset;
}

static int64_t natural_bit(const Layout *layout, const Field *field)
{
    int64_t unit = 8 * field->type->align, bit = layout->next_bit;
    if (layout->record->type->is_union)
        return 0;
    return field->bits > 0 && bit % unit + field->bits <= unit ? bit : round_up(bit, unit);
}

static const char *field_name(Layout *layout, CXCursor cursor, const Type *type)
{
    const char *name = cursor_name(layout->parser, cursor);
    bool is_unnamed = name[0] == '\0' || strchr(name, ' ');
    if (is_unnamed && !type_is_integer(type))
        return arena_printf(layout->parser->arena, "parcc_member%zu", layout->record->fields.count);
    return is_unnamed ? NULL : name;
}

static enum CXVisitorResult place_field(CXCursor cursor, CXClientData data)
{
    Layout *layout = data;
    const Type *type = convert(layout->parser, clang_getCursorType(cursor), true);
    int64_t bit = clang_Cursor_getOffsetOfField(cursor);
    Field field = {field_name(layout, cursor, type), type, bit / 8, MAX(type->size, 0),
                   clang_getFieldDeclBitWidth(cursor)};

    if (field.bits < 0 && bit > natural_bit(layout, &field))
        pad_to(layout, field.offset);
    if (bit != natural_bit(layout, &field) || (field.bits >= 0 && !type_is_integer(type)))
        layout->is_natural = false;
    int64_t end = bit + (field.bits >= 0 ? field.bits : 8 * field.size);
    field.size = round_up(end, 8) / 8 - field.offset;
    layout->next_bit = MAX(layout->next_bit, end);
    if (field.name)
        layout->align = MAX(layout->align, type->align);
    add_field(layout, cursor, field);
    return CXVisit_Continue;
}

/* Adjacent bit-fields are one memory location: a store to one may rewrite them all. */
static void merge_bit_fields(Type *type)
{
    Field *fields = type->fields.at;
    for (size_t first = 0, end; first < type->fields.count; first = MAX(end, first + 1)) {
        int64_t offset = fields[first].offset, limit = 0;
        for (end = first; end < type->fields.count && fields[end].bits > 0; end++)
            limit = MAX(limit, fields[end].offset + fields[end].size);
        for (size_t k = first; k < end; k++) {
            fields[k].offset = offset;
            fields[k].size = limit - offset;
        }
    }
}

static void lay_out(Parser *parser, Record *record)
{
    Type *type = record->type;
    if (record->is_laid_out || type->size < 0)
        return;
    record->is_laid_out = true;

    Layout layout = {
        .parser = parser, .record = record, .align = 1, .is_natural = !parser->reorders_bytes};
    clang_Type_visitFields(record->source, place_field, &layout);
    if (8 * type->size > round_up(layout.next_bit, 8 * layout.align))
        pad_to(&layout, type->size);
    merge_bit_fields(type);
    if (layout.is_natural && layout.align <= type->align &&
        !cursor_has_attribute(parser, clang_getTypeDeclaration(record->source), "may_alias")) {
        type->align = layout.align;
    } else {
        type->kind = TYPE_OPAQUE;
        type->fields.count = 0;
    }
}

static const char *record_name(Parser *parser, CXCursor declaration)
{
    const char *name = cursor_name(parser, declaration);
    return name[0] == '\0' || strchr(name, ' ') ? "anonymous" : name;
}

/* A record that is only pointed to is laid out later, as it may contain the one in hand. */
static Record *find_record(Parser *parser, CXType source, bool by_value)
{
    CXCursor declaration = clang_getTypeDeclaration(source);
    Record *record = cursor_lookup(parser, declaration);
    if (!record) {
        record = NEW(parser->scratch, Record, .source = source,
                     .type = named(parser, TYPE_RECORD, source));
        record->type->name = record_name(parser, declaration);
        record->type->is_union = declaration.kind == CXCursor_UnionDecl;
        cursor_bind(parser, declaration, record);
        PUSH(parser->scratch, parser->pending_records, record);
    }
    if (by_value)
        lay_out(parser, record);
    return record;
}

static const Type *convert(Parser *parser, CXType source, bool by_value)
{
    source = clang_getUnqualifiedType(clang_getCanonicalType(source));
    if (parse_is_vla(source))
        return pointer_to(parser, source);
    switch (source.kind) {
    case CXType_Void:
        return &type_void;
    case CXType_Bool:
        return &type_bool;
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
        return type_integer(clang_Type_getSizeOf(source), true);
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
        return type_integer(clang_Type_getSizeOf(source), false);
    case CXType_Char_S:
    case CXType_LongLong:
        return arithmetic(parser, TYPE_INT, source, true);
    case CXType_Char_U:
    case CXType_ULongLong:
        return arithmetic(parser, TYPE_INT, source, false);
    case CXType_Int128:
    case CXType_UInt128:
        return arithmetic(parser, TYPE_WIDE, source, source.kind == CXType_Int128);
    case CXType_Float:
        return &type_float;
    case CXType_Double:
        return &type_double;
    case CXType_LongDouble:
        return arithmetic(parser, TYPE_FLOAT, source, true);
    case CXType_Complex:
        return complex_type(parser, source);
    case CXType_Enum:
        if (clang_Type_getSizeOf(source) < 0) /* never defined, so it has no integer type */
            return named(parser, TYPE_OPAQUE, source);
        return convert(parser, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(source)),
                       true);
    case CXType_Pointer:
        return pointer_to(parser, clang_getPointeeType(source));
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
        return type_array(parser->arena, convert(parser, clang_getElementType(source), by_value),
                          clang_getArraySize(source));
    case CXType_Record:
        return find_record(parser, source, by_value)->type;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return named(parser, TYPE_FUNCTION, source);
    default:
        return named(parser, TYPE_OPAQUE, source);
    }
}

static const Type *completed(Parser *parser, const Type *type)
{
    while (parser->pending_records.count > 0)
        lay_out(parser, parser->pending_records.at[--parser->pending_records.count]);
    return type;
}

const Type *parse_type(Parser *parser, CXType source)
{
    return completed(parser, convert(parser, source, true));
}

/* libclang reports a parameter, and any value computed from it, with the array or function type
 * that it was written with. */
const Type *parse_value_type(Parser *parser, CXType source)
{
    if (parse_is_array(source))
        return completed(parser,
                         pointer_to(parser, clang_getElementType(clang_getCanonicalType(source))));
    const Type *type = parse_type(parser, source);
    return type->kind == TYPE_FUNCTION ? type_pointer(parser->arena, type) : type;
}

const Type *parse_type_of(Parser *parser, CXCursor value)
{
    return parse_value_type(parser, clang_getCursorType(value));
}

/* Typedefs are known by name, since libclang finds no declaration behind typeof or __auto_type. */
bool parse_may_alias(Parser *parser, CXType source)
{
    return parser->may_alias_names.count > 0 &&
           strings_contain(&parser->may_alias_names,
                           cursor_string(parser->scratch, clang_getTypedefName(source)));
}

void parse_typedef(Parser *parser, CXCursor declaration)
{
    if (cursor_has_attribute(parser, declaration, "may_alias") ||
        parse_may_alias(parser, clang_getTypedefDeclUnderlyingType(declaration)))
        PUSH(parser->scratch, parser->may_alias_names, cursor_name(parser, declaration));
}

const Record *parse_record(Parser *parser, CXType source)
{
    const Record *record = find_record(parser, clang_getCanonicalType(source), true);
    completed(parser, record->type);
    return record;
}
