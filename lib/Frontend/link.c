/* Sees the units as one program: which definition each external name means, and what any of them
 * observes. */
#include "Frontend/link.h"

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
    const Unit *library = link_library(program, name);
    if (library && strings_contain(&library->externals, name))
        FOR_EACH (function, library->functions)
            if (g_str_equal(function->name, name))
                return (Definition){library, function};
    return (Definition){0};
}

/* What a call to the undefined `name` from `caller` is sure to run. A name that a system header
 * declares may be the library's in one program and a sibling's in another. */
Definition link_resolve(Program *program, const Unit *unit, const Unit *caller, const char *name)
{
    DefinitionList found = link_candidates(program, unit, name);
    bool is_users = strings_contain(&caller->undefined, name);
    if (found.count == 0 && !is_users)
        return library_definition(program, name);
    bool is_usable = found.count == 1 && is_users && !found.at[0].unit->ignores_openmp;
    return is_usable ? found.at[0] : (Definition){0};
}

/* What one unit observes, all do. With the whole program in view, nothing else need be feared. */
static void share_observers(Program *program, const UnitList *units)
{
    bool has_main = false, is_closed = true, reads_errno = false, reads_fenv = false;
    bool configures_library = false, starts_threads = false, lends_memory = false;
    FOR_EACH (unit, *units) {
        has_main |= unit->has_main;
        reads_errno |= unit->reads_errno;
        reads_fenv |= unit->reads_fenv;
        starts_threads |= unit->starts_threads;
        configures_library |= unit->configures_library;
        lends_memory |= unit->lends_memory;
        FOR_EACH (name, unit->undefined)
            is_closed &= g_hash_table_contains(program->externals, name) != 0;
    }
    program->keeps_library_state = has_main && is_closed && !configures_library;
    FOR_EACH (unit, *units) {
        unit->observes_errno = reads_errno || !has_main || !is_closed;
        unit->has_threads = starts_threads || !has_main || !is_closed;
        unit->observes_fenv = reads_fenv || !has_main;
        unit->lends_memory = lends_memory;
    }
}

void frontend_link(Arena *arena, const UnitList *units)
{
    g_autoptr(GHashTable) externals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) internals = g_hash_table_new(NULL, NULL);
    Program program = {.arena = arena, .externals = externals, .internals = internals};

    FOR_EACH (unit, *units)
        index_unit(&program, unit);
    share_observers(&program, units);
    FOR_EACH (unit, *units)
        link_import(&program, unit);
}
