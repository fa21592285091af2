/* The state that the parts of the printer share. */
#ifndef PARCC_IR_PRINTER_H
#define PARCC_IR_PRINTER_H

#include "IR/build.h"
#include "IR/print.h"

typedef struct Record {
    const Type *type;
    const char *name; /* with its keyword */
    bool defined;
} Record;

struct Printer {
    Arena *arena;
    bool brief;        /* for people rather than compilers */
    GString *finished; /* earlier sections */
    GString *text;
    int depth;

    GString *definitions;
    GHashTable *defined; /* the names in `definitions` */
    VEC(Record *) records;
    size_t record_count; /* in all sections */

    GHashTable *names;   /* Var -> name */
    GHashTable *visible; /* the names in scope */
    GHashTable *uses;    /* Var -> Use */
};

/* Adds `definition` ahead of the text, unless `name` has one. Returns `name`. */
const char *printer_define(Printer *printer, const char *name, const char *definition);
/* `text` with an underscore for each character that an identifier cannot have. */
const char *printer_identifier(Printer *printer, const char *text);
/* The definitions of the records that have been named. */
const char *printer_records(Printer *printer);

const char *printer_var(Printer *printer, const Var *var);
const char *printer_condition(Printer *printer, const Expr *expr);
/* For a place that converts to the type of `expr` anyway. */
const char *printer_converted(Printer *printer, const Expr *expr);
const char *printer_assignment(Printer *printer, const Expr *target, const Expr *value);

#endif
