/* A region for the loop on line 12 becomes:
 *
 *     parcc_l12_guard        its footprint and assumptions
 *     parcc_l12_1_kernel     for each step: a chunk of iterations,
 *     parcc_l12_1_footprint  what that touches,
 *     parcc_l12_1_merge      and how rank 0 takes in its results
 *     parcc_l12_run          the code around the steps
 *     parcc_l12              what the site calls (site.c)
 *
 * driver.c has what a driver becomes.
 */
#include "CodeGen/emit.h"

#include "CodeGen/callable.h"
#include "CodeGen/driver.h"
#include "CodeGen/embed.h"
#include "CodeGen/kernel.h"
#include "CodeGen/run.h"
#include "IR/query.h"

struct Emitter {
    const Unit *unit;
    const Licence *licence;
    Globals globals;
    VEC(unsigned) lines;  /* that have given a region its name */
    GHashTable *outlined; /* SourceLoop -> Outlined */
    size_t sections;
    Generated generated;
};

static bool calls_libm(Arena *arena, const Nest *nest, const Outline *outline)
{
    Stmt *all = ir_block(arena);
    FOR_EACH (code, outline->steps)
        ir_append(arena, all, code.kernel.body);
    FOR_EACH (helper, nest->helpers)
        ir_append(arena, all, helper->body);
    return ir_has_call(arena, all, BUILTIN_MATH);
}

static bool has_inexact_access(const Table *table)
{
    FOR_EACH (array, table->arrays)
        FOR_EACH (access, array->accesses)
            if (!array->is_local && (!access->exact || table_has_opaque(access->domain)))
                return true;
    return false;
}

static void print_descriptor(Globals *globals, Outline *outline)
{
    Arena *arena = outline->arena;
    const Region *region = outline->region;
    const char *extents =
        region->speculative || has_inexact_access(outline->table) ? globals_extents(globals) : "0";
    const char *flags[] = {calls_libm(arena, outline->table->nest, outline) ? "PARCC_LIBM" : NULL,
                           region->improved ? "PARCC_IMPROVED" : NULL,
                           outline->is_vectorized ? "PARCC_VECTORIZED" : NULL,
                           region->across_nodes ? "PARCC_SPREAD" : NULL,
                           region->doubtful ? "PARCC_DOUBTFUL" : NULL,
                           table_chases(outline->table) ? "PARCC_CHASING" : NULL,
                           region->required ? "PARCC_REQUIRED" : NULL,
                           region->speculative ? "PARCC_SPECULATIVE" : NULL};

    print_line(globals->printer, "static struct parcc_region %s_region = {", outline->name);
    print_line(globals->printer, "%s, %u, %s, %s, %s, 0",
               print_string_literal(arena, region->source->location.file),
               region->source->location.line, outline_flags(arena, flags, G_N_ELEMENTS(flags)),
               outline->guard.name, extents);
    print_line(globals->printer, "};");
}

static const char *unique_name(Emitter *emitter, Arena *arena, Location location)
{
    bool is_first = true;
    FOR_EACH (line, emitter->lines)
        is_first &= line != location.line;
    PUSH(emitter->globals.arena, emitter->lines, location.line);
    return is_first ? arena_printf(arena, "parcc_l%u", location.line)
                    : arena_printf(arena, "parcc_l%ur%zu", location.line, emitter->sections);
}

static void print_helpers(Emitter *emitter, const Nest *nest)
{
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (helper, nest->helpers) {
            Function head = *helper;
            head.body = pass ? helper->body : NULL;
            print_function(emitter->globals.printer, &head, "");
        }
}

/* Ends the section of one loop. An imported loop has no site, and only drivers call its region. */
static void add_site(Emitter *emitter, const SourceLoop *source, const char *text)
{
    Globals *globals = &emitter->globals;
    emitter->sections++;
    if (source->offset >= 0)
        PUSH(globals->arena, emitter->generated.insertions,
             (Insertion){(size_t)source->offset, text});
    printer_begin_section(globals->printer, globals->arena);
}

Emitter *emit_begin(Arena *arena, const Unit *unit, const Licence *licence)
{
    return NEW(arena, Emitter, .unit = unit, .licence = licence,
               .globals = {arena, printer_new(arena)}, .outlined = g_hash_table_new(NULL, NULL));
}

bool emit_region(Emitter *emitter, const Region *region)
{
    Table *table = region->table;
    Globals *globals = &emitter->globals;
    Outline outline = {.printer = globals->printer,
                       .licence = emitter->licence,
                       .region = region,
                       .table = table,
                       .arena = table->arena,
                       .name = unique_name(emitter, table->arena, region->source->location),
                       .context = {.table = table, .arena = table->arena}};

    outline_pieces(&outline);
    if (isl_ctx_last_error(table->isl) != isl_error_none)
        return false;
    if (emitter->sections == 0)
        kernel_print_support(globals->printer);
    printer_begin_section(globals->printer, table->arena);
    print_line(globals->printer, "/* The loop on line %u. */", region->source->location.line);
    Run run = run_prepare(globals, &outline);
    context_lay_out(&outline.context, outline.name);
    print_helpers(emitter, table->nest);
    run_call_steps(&outline);
    outline_print(&outline);
    print_descriptor(globals, &outline);
    run_print(&run);
    Site site = {globals, &outline.context, outline.name, run.gate};
    add_site(emitter, region->source, site_print(&site));
    g_hash_table_insert(emitter->outlined, (void *)region->source,
                        callable_describe(&site, region));
    return true;
}

bool emit_driver(Emitter *emitter, Arena *arena, const Stmt *loop, GHashTable *leaders)
{
    const char *text = driver_print(&emitter->globals, arena, emitter->unit, loop,
                                    (Driving){.regions = emitter->outlined, .leaders = leaders},
                                    unique_name(emitter, arena, loop->source->location));
    if (text)
        add_site(emitter, loop->source, text);
    return text != NULL;
}

/* A variable that the loop only might read may well be unset when its site passes it in.
 * Bounds from isl know nothing of types. */
static const char quiet_prelude[] = "#pragma GCC diagnostic push\n"
                                    "#pragma GCC diagnostic ignored \"-Wuninitialized\"\n"
                                    "#pragma GCC diagnostic ignored \"-Wtype-limits\"\n"
                                    "#ifndef __clang__\n"
                                    "#pragma GCC diagnostic ignored \"-Wmaybe-uninitialized\"\n"
                                    "#endif\n"
                                    "%s\n%s"
                                    "#pragma GCC diagnostic pop\n";

Generated emit_finish(Emitter *emitter)
{
    Generated generated = emitter->generated;
    const char *regions = printer_finish(emitter->globals.printer);

    g_hash_table_unref(emitter->outlined);
    if (generated.insertions.count > 0) {
        generated.prelude =
            arena_printf(emitter->globals.arena, quiet_prelude,
                         embed_find(runtime_files, "itermap/helpers.h")->text, regions);
        generated.epilogue = globals_epilogue(&emitter->globals, emitter->unit);
    }
    return generated;
}
