/* Declarators, and the records and vector types that they name. */
#include "IR/printer.h"

#include <inttypes.h>

static Record *find_record(Printer *printer, const Type *type)
{
    FOR_EACH (record, printer->records)
        if (record->type == type)
            return record;

    const char *tag = printer_identifier(printer, type->name ? type->name : "record");
    const char *name =
        arena_printf(printer->arena, "%s parcc_%s_%zu", type->is_union ? "union" : "struct", tag,
                     ++printer->record_count);
    PUSH(printer->arena, printer->records, NEW(printer->arena, Record, .type = type, .name = name));
    return printer->records.at[printer->records.count - 1];
}

/* A vector that is less aligned than its size is a view of array elements. */
static const char *vector_name(Printer *printer, const Type *type)
{
    bool is_view = type->align < type->size;
    const char *name = arena_printf(printer->arena, "parcc_%s%" PRId64 "%s",
                                    printer_identifier(printer, type->base->name), type->length,
                                    is_view ? "_view" : "");
    return printer_define(
        printer, name,
        arena_printf(
            printer->arena, "typedef %s %s __attribute__((__vector_size__(%" PRId64 ")%s));",
            type->base->name, name, type->size, is_view ? ", __aligned__(1), __may_alias__" : ""));
}

static bool is_declared_elsewhere(const Type *record)
{
    return record->name && g_str_has_prefix(record->name, "struct parcc_");
}

static const char *specifier(Printer *printer, const Type *type)
{
    switch (type->kind) {
    case TYPE_RECORD:
    case TYPE_OPAQUE:
        if (is_declared_elsewhere(type) || (printer->brief && type->name))
            return type->name;
        return find_record(printer, type)->name;
    case TYPE_VECTOR:
        return vector_name(printer, type);
    case TYPE_COMPLEX:
        return arena_printf(printer->arena, "_Complex %s", type->base->name);
    default:
        return type->name;
    }
}

const char *print_declarator(Printer *printer, const Type *type, const char *name)
{
    Arena *arena = printer->arena;

    if (type->kind == TYPE_POINTER)
        return print_declarator(printer, type->base, arena_printf(arena, "*%s", name));
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_FUNCTION)
        return arena_printf(arena, "%s%s%s", specifier(printer, type), *name ? " " : "", name);
    if (name[0] == '*')
        name = arena_printf(arena, "(%s)", name);
    if (type->kind == TYPE_FUNCTION)
        return arena_printf(arena, "void %s(void)", name);
    return print_declarator(printer, type->base,
                            type->length < 0
                                ? arena_printf(arena, "%s[]", name)
                                : arena_printf(arena, "%s[%" PRId64 "]", name, type->length));
}

static void define_record(Printer *printer, GString *out, Record *record);

/* Defines the records that must be complete before something can be declared with `type`. */
static void complete(Printer *printer, GString *out, const Type *type)
{
    while (type->kind == TYPE_POINTER &&
           (type->base->kind == TYPE_POINTER || type->base->kind == TYPE_ARRAY))
        type = type->base;
    if (type->kind == TYPE_ARRAY)
        complete(printer, out, type->base);
    else if ((type->kind == TYPE_RECORD || type->kind == TYPE_OPAQUE) &&
             !is_declared_elsewhere(type))
        define_record(printer, out, find_record(printer, type));
}

static void append_field(Printer *printer, GString *out, const Field *field)
{
    const char *name = field->name && field->bits != 0 ? field->name : "";
    g_string_append_printf(out, "    %s", print_declarator(printer, field->type, name));
    if (field->bits >= 0)
        g_string_append_printf(out, " : %d", field->bits);
    g_string_append(out, ";\n");
}

static void define_record(Printer *printer, GString *out, Record *record)
{
    const Type *type = record->type;

    if (record->defined || type->size < 0)
        return;
    record->defined = true;
    FOR_EACH (field, type->fields)
        complete(printer, out, field.type);
    g_string_append_printf(out, "__extension__ %s {\n", record->name);
    if (type->kind == TYPE_OPAQUE)
        g_string_append_printf(
            out, "    char bytes[%" PRId64 "] __attribute__((__aligned__(%" PRId64 ")));\n",
            type->size, MAX(type->align, 1));
    else
        FOR_EACH (field, type->fields)
            append_field(printer, out, &field);
    g_string_append(out, "};\n");
}

/* A tag that a member first mentions has file scope, so only incomplete records are declared. */
const char *printer_records(Printer *printer)
{
    g_autoptr(GString) out = g_string_new(NULL);

    for (size_t i = 0; i < printer->records.count; i++) {
        Record *record = printer->records.at[i];
        if (record->type->size < 0)
            g_string_append_printf(out, "%s;\n", record->name);
        define_record(printer, out, record);
    }
    return arena_printf(printer->arena, "%s%s", out->str, out->len ? "\n" : "");
}
