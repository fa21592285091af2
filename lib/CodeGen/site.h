/* Where the user's program meets a region. Private to this folder. */
#ifndef PARCC_CODEGEN_SITE_H
#define PARCC_CODEGEN_SITE_H

#include "CodeGen/context.h"
#include "CodeGen/splice.h"
#include "IR/print.h"

/* Generated code comes before the user's, so it gets the addresses of their globals and functions
 * from accessors that come after. */
typedef struct Globals {
    Arena *arena;
    Printer *printer;
    StringList names;
    bool needs_extents;
} Globals;

Expr *globals_address(Globals *globals, Arena *arena, const char *name);
/* Declares, and returns the name of, the function that lists the file's objects. */
const char *globals_extents(Globals *globals);
const char *globals_epilogue(const Globals *globals, const Unit *unit);

typedef struct Site {
    Globals *globals;
    const Context *context;
    const char *name; /* prefix of the region's functions */
    Expr *declines;   /* a test on the nest's inputs that rules out small calls, or NULL */
} Site;

/* Prints the inline function that fills the context, runs the region and hands back its results.
 * Returns the text to put before the loop. */
const char *site_print(const Site *site);

#endif
