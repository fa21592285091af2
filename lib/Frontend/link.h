/* What linking and importing share. Private to this folder. */
#ifndef PARCC_FRONTEND_LINK_H
#define PARCC_FRONTEND_LINK_H

#include "Frontend/frontend.h"

#include <glib.h>

typedef struct Definition {
    const Unit *unit;
    Function *function; /* NULL for a variable */
} Definition;

typedef VEC(Definition) DefinitionList;

typedef struct Program {
    Arena *arena;
    GHashTable *externals;    /* name -> DefinitionList */
    GHashTable *internals;    /* the Functions and Vars that only their own unit can name */
    Unit *library;            /* parsed when first needed */
    bool keeps_library_state; /* the locale and the parameters of erand48 stay as they start */
} Program;

DefinitionList link_candidates(Program *program, const Unit *unit, const char *name);
Definition link_resolve(Program *program, const Unit *unit, const Unit *caller, const char *name);
const Unit *link_library(Program *program, const char *name);
void link_import(Program *program, Unit *unit);

#endif
