/* Runs clang over the text as gcc would read it, and converts what it finds. */
#include "Frontend/census.h"
#include "Frontend/parser.h"

#include <stdio.h>
#include <string.h>

/* Neither the file's name nor what gcc only warns about must stop clang. */
static const char *const leniency[] = {
    "-xc",
    "-Wno-everything",
    "-Wignored-attributes", /* for is_error */
    "-ferror-limit=20",
    "-fbracket-depth=512",
};

/* Makes glibc's headers call functions by their standard names. */
static const char *const plain_calls[] = {"-U_FORTIFY_SOURCE", "-D__NO_CTYPE", "-D__NO_INLINE__"};

/* The output is most likely built by the gcc that built parcc, so the user's conditionals should
 * see that one. The C library then expects a few things of the compiler that clang lacks. */
static const char *const disguise[] = {
#ifdef __clang__
    "-fgnuc-version=12.2.0",
#else
    "-fgnuc-version=" G_STRINGIFY(__GNUC__) "." G_STRINGIFY(__GNUC_MINOR__) "." G_STRINGIFY(
        __GNUC_PATCHLEVEL__),
#endif
    "-D_Float32=float",        "-D_Float64=double",      "-D_Float32x=double",
    "-D_Float64x=long double", "-D_Float128=__float128", "-D__malloc__(...)=__malloc__",
};

/* With -fopenmp, libclang would hide the bodies of OpenMP constructs. */
static const char *translate_flag(const char *flag)
{
    if (strcmp(flag, "-fopenmp") == 0)
        return "-D_OPENMP=201511";
    return g_str_has_prefix(flag, "-fopenmp") || g_str_has_prefix(flag, "-W") ||
                   g_str_has_prefix(flag, "-pedantic")
               ? NULL
               : flag;
}

static void append_all(Arena *arena, StringList *list, const char *const *items, size_t count)
{
    for (size_t k = 0; k < count; k++)
        PUSH(arena, *list, items[k]);
}

static StringList clang_arguments(Arena *arena, const StringList *flags)
{
    StringList arguments = {0};
    g_auto(GStrv) identity = g_strsplit(PARSE_CLANG_MACROS, " ", 0);

    append_all(arena, &arguments, disguise, G_N_ELEMENTS(disguise));
    for (size_t k = 0; identity[k]; k++)
        PUSH(arena, arguments, arena_printf(arena, "-U%s", identity[k]));
    FOR_EACH (flag, *flags)
        if (translate_flag(flag))
            PUSH(arena, arguments, translate_flag(flag));
    append_all(arena, &arguments, leniency, G_N_ELEMENTS(leniency));
    append_all(arena, &arguments, plain_calls, G_N_ELEMENTS(plain_calls));
    return arguments;
}

static void print_diagnostic(CXDiagnostic diagnostic)
{
    CXString text = clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation |
                                                           CXDiagnostic_DisplayColumn);
    fprintf(stderr, "%s\n", clang_getCString(text));
    clang_disposeString(text);
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned k = 0; k < clang_getNumDiagnosticsInSet(notes); k++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, k);
        print_diagnostic(note);
        clang_disposeDiagnostic(note);
    }
}

/* Options that only gcc knows are not errors in the C. An attribute that comes after a definition
 * is, since gcc heeds what clang drops. */
static bool is_error(Arena *arena, CXDiagnostic diagnostic)
{
    const char *text = cursor_string(arena, clang_getDiagnosticSpelling(diagnostic));
    if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
        return g_str_equal(text, "attribute declaration must precede definition");
    return !g_str_has_prefix(text, "unknown argument");
}

static bool report_errors(Arena *arena, CXTranslationUnit clang)
{
    bool found = false;
    for (unsigned k = 0, count = clang_getNumDiagnostics(clang); k < count; k++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(clang, k);
        if (is_error(arena, diagnostic)) {
            print_diagnostic(diagnostic);
            found = true;
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return found;
}

static void convert(Arena *arena, Arena *scratch, CXTranslationUnit clang, const StringList *flags,
                    Unit *unit)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) entities = cursor_table_new();
    g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
    Parser parser = {.arena = arena,
                     .scratch = scratch,
                     .clang = clang,
                     .unit = unit,
                     .files = files,
                     .macros = macros,
                     .sites = sites,
                     .entities = entities,
                     .hidden = hidden,
                     .constants = constants};

    FOR_EACH (flag, *flags) {
        parser.has_openmp |= strcmp(flag, "-fopenmp") == 0;
        parser.wraps |= words_contain("-fwrapv -fno-strict-overflow", flag);
    }
    unit->starts_threads = parser.has_openmp;
    parser.main_file = tokens_file(&parser, clang_getFile(clang, unit->path));
    parser.main_file->name = unit->path;
    tokens_count_readings(&parser);
    CursorList top_level = cursor_children(&parser, clang_getTranslationUnitCursor(clang));
    macros_record(&parser, &top_level);
    parse_preprocessor_facts(&parser, &top_level);
    parse_name_facts(&parser);
    parse_declarations(&parser, &top_level);
    constants_settle(&parser);
    census_take(unit);
}

Unit *frontend_parse(Arena *arena, const char *path, const char *text, size_t size,
                     const StringList *flags)
{
    Arena *scratch = arena_new();
    CXIndex index = clang_createIndex(0, 0);
    StringList arguments = clang_arguments(scratch, flags);
    struct CXUnsavedFile contents = {path, text, size};
    CXTranslationUnit clang = NULL;
    Unit *unit = NULL;

    if (clang_parseTranslationUnit2(index, path, arguments.at, (int)arguments.count, &contents, 1,
                                    CXTranslationUnit_DetailedPreprocessingRecord |
                                        CXTranslationUnit_VisitImplicitAttributes,
                                    &clang) != CXError_Success) {
        fprintf(stderr, "%s: error: clang cannot parse the file with these options\n", path);
    } else if (!report_errors(scratch, clang)) {
        unit = NEW(arena, Unit, .arena = arena, .path = path, .text = text, .size = size);
        convert(arena, scratch, clang, flags, unit);
    }
    clang_disposeTranslationUnit(clang);
    clang_disposeIndex(index);
    arena_free(scratch);
    return unit;
}
