/* The printer's output: indented, wrapped lines, and the definitions that go before them. */
#include "IR/printer.h"

#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 4 };

Printer *printer_new(Arena *arena)
{
    return NEW(arena, Printer, .arena = arena, .finished = g_string_new(NULL),
               .text = g_string_new(NULL), .definitions = g_string_new(NULL),
               .defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
               .names = g_hash_table_new(NULL, NULL),
               .visible = g_hash_table_new(g_str_hash, g_str_equal),
               .uses = g_hash_table_new(NULL, NULL));
}

void printer_begin_section(Printer *printer, Arena *arena)
{
    const char *records = printer_records(printer);
    g_string_append_printf(printer->finished, "%s%s%s", printer->definitions->str, records,
                           printer->text->str);
    g_string_truncate(printer->definitions, 0);
    g_string_truncate(printer->text, 0);
    memset(&printer->records, 0, sizeof printer->records);
    printer->arena = arena;
}

const char *printer_finish(Printer *printer)
{
    printer_begin_section(printer, printer->arena);
    const char *text = arena_printf(printer->arena, "%s", printer->finished->str);
    g_string_free(printer->finished, TRUE);
    g_string_free(printer->text, TRUE);
    g_string_free(printer->definitions, TRUE);
    g_hash_table_unref(printer->defined);
    g_hash_table_unref(printer->names);
    g_hash_table_unref(printer->visible);
    g_hash_table_unref(printer->uses);
    return text;
}

const char *printer_define(Printer *printer, const char *name, const char *definition)
{
    if (g_hash_table_add(printer->defined, g_strdup(name)))
        g_string_append_printf(printer->definitions, "%s\n", definition);
    return name;
}

const char *printer_identifier(Printer *printer, const char *text)
{
    char *name = arena_printf(printer->arena, "%s", text);
    return g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
}

/* The space at which to break an overlong line: the last that fits among the least nested, after a
 * comma or an operator. NULL if there is none. */
static const char *break_point(const char *line, int room)
{
    const char *best = NULL;
    int nesting = 0, best_nesting = INT_MAX;

    for (const char *c = line; *c && *c != '"' && (c - line <= room || !best); c++) {
        nesting += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (*c == ' ' && c - line > room / 3 && strchr(",;+-*/%&|^<>=?:", c[-1]) &&
            nesting <= best_nesting) {
            best = c;
            best_nesting = nesting;
        }
    }
    return best;
}

static void append_wrapped(GString *text, int indent, const char *line)
{
    int continued = indent + INDENT;

    while (indent + strlen(line) > LINE_WIDTH) {
        const char *space = break_point(line, MAX(LINE_WIDTH - indent, LINE_WIDTH / 2));
        if (!space)
            break;
        g_string_append_printf(text, "%*s%.*s\n", indent, "", (int)(space - line), line);
        line = space + 1;
        indent = continued;
    }
    g_string_append_printf(text, "%*s%s\n", indent, "", line);
}

void print_line(Printer *printer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);

    if (line[0] == '}' && printer->depth > 0)
        printer->depth--;
    if (line[0] == '\0' || line[0] == '#' || strchr(line, '\n'))
        g_string_append_printf(printer->text, "%s\n", line);
    else
        append_wrapped(printer->text, INDENT * printer->depth, line);
    if (g_str_has_suffix(line, "{"))
        printer->depth++;
}

const char *print_string_literal(Arena *arena, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    g_autoptr(GString) literal = g_string_new(escaped);
    g_string_replace(literal, "?", "\\?", 0); /* no trigraphs */
    return arena_printf(arena, "\"%s\"", literal->str);
}
