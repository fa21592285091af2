/* Pastes the runtime's files into one text, and keeps its names and the program's apart.
 *
 * The program comes first and is never edited, so the runtime gives way, at two levels. In C, each
 * file-scope name of the program is defined to another before the runtime and its headers are
 * read. In the object file, a definition of `read` would still receive the runtime's calls, so
 * those calls look past it with dlsym. */
#define _GNU_SOURCE
#include "CodeGen/embed.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>

static const char interface_name[] = "itermap/abi.h";

const EmbeddedFile *embed_find(const EmbeddedFile *table, const char *name)
{
    for (const EmbeddedFile *file = table; file->name; file++)
        if (g_str_equal(file->name, name))
            return file;
    return NULL;
}

const char *embed_interface(void)
{
    return embed_find(runtime_files, interface_name)->text;
}

/* The file that `line` includes with quotes, or NULL if it is another kind of line. */
static const EmbeddedFile *included_file(const EmbeddedFile *from, const char *line)
{
    if (!g_str_has_prefix(line, "#include \""))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(line, "\"", 3);
    g_autofree char *folder = g_path_get_dirname(from->name);
    g_autofree char *sibling = g_build_filename(folder, parts[1], NULL);
    const EmbeddedFile *file = embed_find(runtime_files, sibling);
    return file ? file : embed_find(runtime_files, parts[1]);
}

static void paste(GString *out, const EmbeddedFile *file, GHashTable *pasted)
{
    if (!g_hash_table_add(pasted, (void *)file))
        return;
    g_auto(GStrv) lines = g_strsplit(file->text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const EmbeddedFile *header = included_file(file, *line);
        if (header)
            paste(out, header, pasted);
        else
            g_string_append_printf(out, "%s\n", *line);
    }
}

static GString *amalgamate(bool core, bool scalapack)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) pasted = g_hash_table_new(NULL, NULL);
    g_hash_table_add(pasted, (void *)embed_find(runtime_files, interface_name));
    for (const EmbeddedFile *file = runtime_files; file->name; file++)
        if (g_str_has_suffix(file->name, ".c") &&
            (g_str_has_prefix(file->name, "scalapack/") ? scalapack : core))
            paste(text, file, pasted);
    return text;
}

/* Adds the first group of each match of `pattern` to `set`. */
static void collect(GHashTable *set, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(set, g_match_info_fetch(match, 1));
}

/* Members of the interface's structs were declared before the program, so they cannot be renamed
 * after it. The runtime's macros displace the program's names by themselves. */
static void rename_program_names(GString *out, const Unit *unit, const char *runtime)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collect(kept, "^    \\w[^(;\n]*?(\\w+)(?=(?:, \\*?\\w+)*;)", embed_interface());
    collect(kept, ", \\*?(\\w+)(?=(?:, \\*?\\w+)*;)", embed_interface());
    collect(kept, "\\(\\*(\\w+)\\)\\(", embed_interface());
    collect(kept, "^#define (\\w+)", runtime);
    g_hash_table_add(kept, g_strdup("defined"));
    FOR_EACH (name, unit->names)
        if (!g_hash_table_contains(kept, name))
            g_string_append_printf(out, "#define %s parcc_own_%s\n", name, name);
}

static bool is_libc_function(const char *name)
{
    void *libraries = dlopen(LIBM_SO, RTLD_LAZY); /* and libc, on which it depends */
    void *address = dlsym(libraries, name);
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    bool found = address && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT);
    dlclose(libraries);
    return found && !(symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT);
}

static bool defines(const Unit *unit, const StringList *externals, const char *name)
{
    FOR_EACH (function, unit->functions)
        if (function->body && g_str_equal(function->name, name))
            return true;
    FOR_EACH (global, unit->globals)
        if (g_str_equal(global->name, name))
            return true;
    return strings_contain(externals, name);
}

static const char *const allocator[] = {
    "malloc", "calloc",  "realloc",       "free",           "memalign",
    "valloc", "pvalloc", "aligned_alloc", "posix_memalign", "malloc_usable_size",
    NULL,
};

/* The runtime defines these too, unless the program does. */
static bool manages_memory(const Unit *unit, const StringList *externals)
{
    for (const char *const *name = allocator; *name; name++)
        if (defines(unit, externals, *name))
            return true;
    return defines(unit, externals, "mmap") || defines(unit, externals, "mprotect") ||
           defines(unit, externals, "madvise");
}

/* Whether the program has taken the name of a function of libc or MPI. The allocator is different:
 * libc lets a program replace it, and then everyone must use the replacement. */
static bool is_impostor(const char *name, const StringList *externals)
{
    if (g_strv_contains(allocator, name) && strings_contain(externals, name))
        return false;
    return g_str_has_prefix(name, "MPI_") || is_libc_function(name);
}

/* Rewrites the runtime's calls of `name`, or of its alias parcc_libc_`name`. Calls are told from
 * declarations by being indented. */
static void redirect_calls(GString *runtime, const char *name)
{
    g_autofree char *pattern =
        g_strdup_printf("^\\w.*(*SKIP)(*FAIL)|(?<![\\w.>])(?:parcc_libc_)?(%s)(?=\\()", name);
    g_autoptr(GRegex) call = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    const char *target = g_str_has_prefix(name, "MPI_") ? "P\\1" : "PARCC_NEXT(\\0, \"\\1\")";
    g_autofree char *text = g_regex_replace(call, runtime->str, -1, 0, target, 0, NULL);
    g_string_assign(runtime, text);
}

static void redirect_impostors(GString *runtime, const StringList *names,
                               const StringList *externals)
{
    FOR_EACH (name, *names)
        if (is_impostor(name, externals))
            redirect_calls(runtime, name);
}

/* See PARCC_INTERPOSE. */
static void withdraw_interposer(GString *runtime, const char *name)
{
    g_autofree char *line = g_strdup_printf("\nPARCC_INTERPOSE(%s,", name);
    const char *begin = strstr(runtime->str, line);
    if (begin)
        g_string_erase(runtime, begin - runtime->str, strchr(begin + 1, '\n') - begin);
}

/* Extensions come too late for the headers that the program included, but not for the others. */
static const char extensions[] = "#undef _FEATURES_H\n"
                                 "#undef _GNU_SOURCE\n"
                                 "#define _GNU_SOURCE 1\n"
                                 "#include <features.h>\n";

/* Every build compiles the runtime, which takes half as long again at -O2 and gains little. */
static const char light_optimization[] = "#if defined __OPTIMIZE__ && !defined __clang__\n"
                                         "#pragma GCC optimize(\"O1\")\n"
                                         "#endif\n";

static const char libc_lookup[] =
    "extern void *parcc_next_symbol(void *, const char *) __asm__(\"dlsym\");\n"
    "#define PARCC_NEXT(f, name) ((__typeof__(&f))parcc_next_symbol((void *)-1L /* RTLD_NEXT */, "
    "name))\n";

void embed_runtime(GString *out, const Unit *unit, const SpliceOptions *options)
{
    g_autoptr(GString) runtime = amalgamate(!options->link_runtime, options->offloaded.count > 0);
    if (!runtime->len)
        return;
    redirect_impostors(runtime, &unit->names, &options->externals);
    redirect_impostors(runtime, &options->externals, &options->externals);
    FOR_EACH (name, unit->names)
        withdraw_interposer(runtime, name);
    FOR_EACH (name, options->externals)
        withdraw_interposer(runtime, name);
    rename_program_names(out, unit, runtime->str);
    g_string_append(out, extensions);
    g_string_append(out, light_optimization);
    if (manages_memory(unit, &options->externals))
        g_string_append(out, "#define PARCC_OWN_MEMORY 1\n");
    if (strstr(runtime->str, "PARCC_NEXT("))
        g_string_append(out, libc_lookup);
    g_string_append_printf(out, "\n%s", runtime->str);
}

void embed_hide_impostors(GString *out, const Unit *unit)
{
    FOR_EACH (name, unit->externals)
        if (is_impostor(name, &unit->externals))
            g_string_append_printf(
                out,
                "#ifdef __clang__\n"
                "__asm__(\".hidden %s\");\n"
                "#else\n"
                "extern __typeof__(%s) %s __attribute__((__visibility__(\"hidden\")));\n"
                "#endif\n",
                name, name, name);
}
