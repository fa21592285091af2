/* Finds calls by asking the runtime's text which routines it has stand-ins for. */
#include "CodeGen/offload.h"

#include "CodeGen/embed.h"
#include "IR/build.h"
#include "Support/strings.h"

#include <string.h>

typedef struct Search {
    Arena *arena;
    const Unit *unit;
    LibraryCallList calls;
} Search;

static bool has_stand_in(const char *name)
{
    g_autofree char *guard = g_strdup_printf("#ifdef PARCC_CALLS_%s\n", name);
    return strstr(embed_find(runtime_files, "scalapack/calls.c")->text, guard) != NULL;
}

static bool visit(Expr *expr, void *data)
{
    Search *search = data;
    const Function *callee = expr->kind == EXPR_CALL ? expr->function : NULL;
    if (callee && !callee->body && has_stand_in(callee->name) &&
        !strings_contain(&search->unit->externals, callee->name))
        PUSH(search->arena, search->calls, (LibraryCall){callee->name, expr->location});
    return true;
}

LibraryCallList offload_find_calls(Arena *arena, const Unit *unit)
{
    Search search = {.arena = arena, .unit = unit};
    FOR_EACH (function, unit->functions)
        ir_walk_exprs(function->body, visit, &search);
    return search.calls;
}
