/* Prints normal-form IR as warning-free GNU C that needs no header and builds under any -std. */
#ifndef PARCC_IR_PRINT_H
#define PARCC_IR_PRINT_H

#include "IR/ir.h"

typedef struct Printer Printer;

Printer *printer_new(Arena *arena);
/* Frees the printer. Returns its text, preceded by the definitions that the text needs: records
 * and vectors, under names that start with parcc_. A record whose own name starts with
 * "struct parcc_" is the runtime's, and is not defined. */
const char *printer_finish(Printer *printer);

/* Ends a section: writes out the definitions that it needs and forgets its types, which may then be
 * freed, as may the printer's arena. What follows is allocated in `arena`. */
void printer_begin_section(Printer *printer, Arena *arena);

/* Writes one line. A line that ends in '{' indents those after it, until one starts with '}'. */
void print_line(Printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The function around it must be marked __extension__. */
void print_stmt(Printer *printer, const Stmt *stmt);
/* A static function, or its prototype if it has no body. No variable in it hides another.
 * `attributes` may be "". */
void print_function(Printer *printer, const Function *function, const char *attributes);

/* Text in the arena. `name` is "" for a bare type name. */
const char *print_declarator(Printer *printer, const Type *type, const char *name);
const char *print_expr(Printer *printer, const Expr *expr);

/* For messages and dumps: source names, no conversions. Accepts source form too. */
const char *print_brief(Arena *arena, const Expr *expr);
/* `text` as a C string literal. */
const char *print_string_literal(Arena *arena, const char *text);

#endif
