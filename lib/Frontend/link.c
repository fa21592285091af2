/* Sees the units as one program: which definition each external name means, and what any of them
 * observes. */
#include "Frontend/link.h"

/* Library functions that are simple enough to define here. test/Frontend compares the results. */
static const char library_source[] =
    "#ifdef __gnu_linux__\n"
    "int rand_r(unsigned *seed)\n"
    "{\n"
    "    unsigned high = *seed * 1103515245 + 12345, middle = high * 1103515245 + 12345;\n"
    "    *seed = middle * 1103515245 + 12345;\n"
    "    return (high >> 16 & 2047) << 20 | (middle >> 16 & 1023) << 10 | (*seed >> 16 & 1023);\n"
    "}\n"
    "#endif\n";

bool link_has_name(const StringList *list, const char *text)
{
    FOR_EACH (item, *list)
        if (g_str_equal(item, text))
            return true;
    return false;
}

static void index_entity(Program *program, GHashTable *exported, const char *name, void *entity,
                         Definition definition)
{
    if (!g_hash_table_contains(exported, name)) {
        g_hash_table_add(program->internals, entity);
        return;
    }
    DefinitionList *list = g_hash_table_lookup(program->externals, name);
    if (!list) {
        list = NEW(program->arena, DefinitionList, 0);
        g_hash_table_insert(program->externals, (void *)name, list);
    }
    PUSH(program->arena, *list, definition);
}

static void index_unit(Program *program, const Unit *unit)
{
    g_autoptr(GHashTable) exported = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (name, unit->externals)
        g_hash_table_add(exported, (void *)name);
    FOR_EACH (function, unit->functions)
        index_entity(program, exported, function->name, function, (Definition){unit, function});
    FOR_EACH (global, unit->globals)
        index_entity(program, exported, global->name, global, (Definition){unit, NULL});
}

/* The definitions that `name` could mean in `unit`. Two units with a main are two programs. */
DefinitionList link_candidates(Program *program, const Unit *unit, const char *name)
{
    const DefinitionList *all = g_hash_table_lookup(program->externals, name);
    DefinitionList found = {0};
    for (size_t k = 0; all && k < all->count; k++)
        if (all->at[k].unit == unit || !unit->has_main || !all->at[k].unit->has_main)
            PUSH(program->arena, found, all->at[k]);
    return found;
}

static Definition library_definition(Program *program, const char *name)
{
    if (!g_str_equal(name, "rand_r"))
        return (Definition){0};
    if (!program->library) {
        Unit *library = frontend_parse(program->arena, "<libc>", library_source,
                                       sizeof library_source - 1, &(StringList){0});
        library->files.count = 0;
        program->library = library;
    }
    return (Definition){program->library, program->library->functions.count
                                              ? program->library->functions.at[0]
                                              : NULL};
}

/* What a call to the undefined `name` from `caller` is sure to run. A name that a system header
 * declares may be the library's in one program and a sibling's in another. */
Definition link_resolve(Program *program, const Unit *unit, const Unit *caller, const char *name)
{
    DefinitionList found = link_candidates(program, unit, name);
    bool is_users = link_has_name(&caller->undefined, name);
    if (found.count == 0 && !is_users)
        return library_definition(program, name);
    bool is_usable = found.count == 1 && is_users && !found.at[0].unit->ignores_openmp;
    return is_usable ? found.at[0] : (Definition){0};
}

/* What one unit observes, all do. With the whole program in view, nothing else need be feared. */
static void share_observers(Program *program, const UnitList *units)
{
    bool has_main = false, is_closed = true, reads_errno = false, reads_fenv = false;
    FOR_EACH (unit, *units) {
        has_main |= unit->has_main;
        reads_errno |= unit->reads_errno;
        reads_fenv |= unit->reads_fenv;
        FOR_EACH (name, unit->undefined)
            is_closed &= g_hash_table_contains(program->externals, name) != 0;
    }
    FOR_EACH (unit, *units) {
        unit->observes_errno = reads_errno || !has_main || !is_closed;
        unit->observes_fenv = reads_fenv || !has_main;
    }
}

void frontend_link(Arena *arena, const UnitList *units)
{
    g_autoptr(GHashTable) externals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) internals = g_hash_table_new(NULL, NULL);
    Program program = {.arena = arena, .externals = externals, .internals = internals};

    FOR_EACH (unit, *units)
        index_unit(&program, unit);
    FOR_EACH (unit, *units)
        link_import(&program, unit);
    share_observers(&program, units);
}
