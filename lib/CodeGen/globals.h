/* Generated code comes before the user's, so it gets the addresses of their globals and functions
 * from accessors that come after. Private to this folder. */
#ifndef PARCC_CODEGEN_GLOBALS_H
#define PARCC_CODEGEN_GLOBALS_H

#include "Frontend/frontend.h"
#include "IR/print.h"
#include "Support/strings.h"

typedef struct Globals {
    Arena *arena;
    Printer *printer;  /* of the generated code */
    StringList names;  /* that have accessors */
    StringList thunks; /* definitions, through which drivers call functions */
    bool needs_extents;
} Globals;

Expr *globals_address(Globals *globals, Arena *arena, const char *name);
/* Declares, and returns the name of, the function that lists the file's objects. */
const char *globals_extents(Globals *globals);
/* Defines all of those, to follow the user's text. */
const char *globals_epilogue(const Globals *globals, const Unit *unit);

#endif
