/* Writes the output file. In order:
 *
 *     floating-point pragmas
 *     a check that the build has the macros that the translation had
 *     the runtime's interface, and the prelude        no macro of the user's is in force
 *     -D, -U and -include, then the user's text       under #line
 *     the epilogue, and the runtime                   no macro of the user's is in force */
#include "CodeGen/splice.h"

#include "CodeGen/embed.h"
#include "IR/print.h"
#include "Support/strings.h"

#include <string.h>

#define emit g_string_append_printf

/* A loop and its region must round alike, whatever the compiler is told. With -ffast-math, clang
 * fuses in its back end unless operations may trap. */
static const char exact_arithmetic[] =
    "#ifdef __clang__\n"
    "#pragma float_control(precise, on)\n"
    "#pragma STDC CX_LIMITED_RANGE OFF\n"
    "#ifdef __FAST_MATH__\n"
    "#pragma clang fp exceptions(maytrap)\n"
    "#endif\n"
    "#pragma clang fp contract(off) reassociate(off)\n"
    "#else\n"
    "#pragma GCC optimize(\"fp-contract=off\")\n"
    "#if __GCC_IEC_559_COMPLEX == 0\n"
    "#pragma GCC optimize(\"no-fast-math\", \"no-associative-math\", \"no-reciprocal-math\")\n"
    "#pragma GCC optimize(\"no-finite-math-only\", \"signed-zeros\", \"no-cx-limited-range\")\n"
    "#endif\n"
    "#endif\n";

/* See parcc_check_contraction in the runtime. Kernels may use instructions that the file does not.
 */
static const char contraction_check[] =
    "#ifdef __clang__\n"
    "void parcc_check_contraction(double (*)(double));\n"
    "#ifdef __x86_64__\n"
    "__attribute__((__target__(\"fma\")))\n"
    "#endif\n"
    "static __attribute__((__noinline__)) double parcc_probe(double x) { return x * x - 1; }\n"
    "static __attribute__((__constructor__(101))) void parcc_probe_contraction(void)\n"
    "{\n    parcc_check_contraction(parcc_probe);\n}\n"
    "#endif\n";

/* Before 12.3, gcc 12 fuses vectorized complex products regardless. */
static const char no_fused_instructions[] =
    "#if __GNUC__ == 12 && __GNUC_MINOR__ < 3 && defined __FMA__\n"
    "#pragma GCC target(\"no-fma,no-avx512f\")\n"
    "#endif\n";

/* Whether the program itself asks for instructions that `no_fused_instructions` would deny it. */
static bool wants_fused_instructions(const Unit *unit)
{
    return strings_match(&unit->files, "intrin\\.h$") ||
           strings_match(&unit->assumptions, "^defined __(FMA|FP_FAST|AVX512)") ||
           g_regex_match_simple("\\b(__builtin_)?fmaf? *\\(", unit->text, G_REGEX_RAW, 0);
}

/* The user's choice of warnings is about the user's text. -Wall and -Wextra stay as they are. */
static void begin_own_code(GString *out)
{
    static const char *const warnings[] = {
        "pragmas",
        "unknown-warning-option",
        "pedantic",
        "bad-function-cast",
        "cast-align",
        "cast-qual",
        "conversion",
        "declaration-after-statement",
        "double-promotion",
        "float-conversion",
        "float-equal",
        "long-long",
        "type-limits",
        "nested-externs",
        "redundant-decls",
        "shadow",
        "sign-conversion",
        "switch-default",
        "switch-enum",
        "unused-macros",
        "variadic-macros",
        "vla",
        "missing-prototypes",
        "deprecated",
    };
    emit(out, "#pragma GCC diagnostic push\n");
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++)
        emit(out, "#pragma GCC diagnostic ignored \"-W%s\"\n", warnings[i]);
}

static size_t count_lines(const char *text, size_t size)
{
    size_t lines = 0;
    for (size_t i = 0; i < size; i++)
        lines += text_ends_line(text + i, text + size);
    return lines;
}

/* Command-line macros. Regions hold them expanded, so the build must not change them. */

/* Compilers differ in these, so a difference says nothing of the command line. */
static bool may_be_predefined(const char *name)
{
    return g_regex_match_simple("^(_[_A-Z]|(linux|unix|i386)$)", name, 0, 0);
}

static bool is_given(const SpliceOptions *options, const char *name)
{
    FOR_EACH (definition, options->definitions)
        if (definition.body && g_str_equal(definition.name, name))
            return true;
    return false;
}

static void check_value(GString *out, const Definition *given)
{
    emit(out,
         "#ifdef %s\n"
         "__extension__ _Static_assert(!__builtin_strcmp(PARCC_TEXT(%s%s), PARCC_TEXT(%s)),\n"
         "    \"parcc translated this file with another value of %s: translate it again\");\n"
         "#endif\n",
         given->name, given->name, given->parameters, given->body, given->name);
}

static void check_undefined(GString *out, const char *name, const SpliceOptions *options)
{
    if (strings_contain(&options->forced_macros, name))
        emit(out, "#if defined %s && !defined PARCC_FORCED\n", name);
    else
        emit(out, "#ifdef %s\n", name);
    emit(out, "#error \"parcc translated this file without -D%s: translate it again\"\n#endif\n",
         name);
}

static void check_macros(GString *out, const Unit *unit, const SpliceOptions *options)
{
    if (options->forced_macros.count)
        emit(out, "#ifdef %s\n#define PARCC_FORCED /* -include was repeated */\n#endif\n",
             options->forced_macros.at[0]);
    if (options->definitions.count)
        emit(out, "#define PARCC_QUOTE(...) #__VA_ARGS__\n"
                  "#define PARCC_TEXT(...) PARCC_QUOTE(__VA_ARGS__)\n");
    FOR_EACH (definition, options->definitions)
        if (definition.body && !may_be_predefined(definition.name))
            check_value(out, &definition);
    FOR_EACH (name, unit->tested)
        if (!is_given(options, name) && !may_be_predefined(name))
            check_undefined(out, name, options);
}

/* Regions spell out what plain char and enums were. */
static void check_types(GString *out, const SpliceOptions *options)
{
    emit(out,
         "enum parcc_probe { PARCC_PROBE };\n"
         "__extension__ _Static_assert((char)-1 %s 0 && sizeof(enum parcc_probe) == sizeof(%s),\n"
         "    \"parcc translated this file with other kinds of char or enum: translate it "
         "again\");\n",
         options->unsigned_char ? ">" : "<", options->short_enums ? "char" : "int");
}

/* Another compiler or processor is no mistake, so there the program runs as written. */
static void check_assumptions(GString *out, const Unit *unit)
{
    FOR_EACH (condition, unit->assumptions)
        emit(out,
             "#if !(%s) && !defined PARCC_SITES_OFF\n"
             "#define PARCC_SITES_OFF\n"
             "#pragma message \"parcc assumed %s, so here every loop stays sequential\"\n"
             "#endif\n",
             condition, condition);
    emit(out, "#ifdef PARCC_SITES_OFF\n#define PARCC_SITE(...)\n"
              "#else\n#define PARCC_SITE(...) __VA_ARGS__\n#endif\n");
}

static bool is_conditional(const Unit *unit, const Generated *generated)
{
    return unit->assumptions.count && generated->insertions.count;
}

static void emit_generated(GString *out, const char *text, bool conditional)
{
    if (text)
        emit(out, conditional ? "#ifndef PARCC_SITES_OFF\n%s\n#endif\n" : "%s\n", text);
}

static void suspend_macros(GString *out, const SpliceOptions *options)
{
    FOR_EACH (definition, options->definitions)
        emit(out, "#undef %s\n", definition.name);
    FOR_EACH (name, options->forced_macros)
        emit(out, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
}

static void resume_macros(GString *out, const SpliceOptions *options)
{
    FOR_EACH (definition, options->definitions)
        if (definition.body)
            emit(out, "#define %s%s %s\n", definition.name, definition.parameters, definition.body);
    FOR_EACH (name, options->forced_macros)
        emit(out, "#pragma pop_macro(\"%s\")\n", name);
    FOR_EACH (path, options->forced)
        emit(out, "#import \"%s\" /* unless -include has read it */\n", path);
}

/* The user's text. */

/* Replaces the bytes [begin, end) of the user's text. */
typedef struct Edit {
    size_t begin, end;
    char *text;
} Edit;

static void clear_edit(void *edit)
{
    g_free(((Edit *)edit)->text);
}

static int compare_edits(const void *a, const void *b)
{
    size_t left = ((const Edit *)a)->begin;
    size_t right = ((const Edit *)b)->begin;
    return (left > right) - (left < right);
}

static char *existing_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

/* A quoted name is first sought beside the including file, and that file is moving to `folder`.
 * Returns the header that `include` meant, if it would no longer find it. */
static char *displaced_header(const Unit *unit, Include include, const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(unit->path);
    g_autofree char *from = g_canonicalize_filename(parent, NULL);
    g_autofree char *to = folder ? g_canonicalize_filename(folder, NULL) : NULL;
    if (g_strcmp0(from, to) == 0)
        return NULL;
    char *own = existing_file(from, include.name);
    g_autofree char *usurper = to && !own ? existing_file(to, include.name) : NULL;
    return usurper && include.path ? g_canonicalize_filename(include.path, NULL) : own;
}

/* Names a displaced header by its full path, or as written if the output has left the machine. */
static void anchor_include(GString *out, GArray *edits, const Unit *unit, Include include,
                           const char *folder)
{
    g_autofree char *path = displaced_header(unit, include, folder);
    if (!path || strpbrk(path, "\"\r\n"))
        return;
    Edit edit = {include.begin, include.end, g_strdup_printf(" PARCC_HEADER_%u", edits->len)};
    emit(out, "#if __has_include(\"%s\")\n#define%s \"%s\"\n", path, edit.text, path);
    emit(out, "#else\n#define%s \"%s\"\n#endif\n", edit.text, include.name);
    g_array_append_val(edits, edit);
}

static bool is_listed(const Unit *unit, size_t begin)
{
    FOR_EACH (include, unit->includes)
        if (include.begin == begin)
            return true;
    return false;
}

/* The text is searched too, for __has_include and for branches that were skipped. */
static void anchor_includes(GString *out, GArray *edits, const Unit *unit, const char *folder)
{
    g_autoptr(GRegex) quoted =
        g_regex_new("(?:^[ \t]*#[ \t]*include|\\b__has_include *\\()[ \t]*\"([^\"\\\\\r\n]+)\"",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    FOR_EACH (include, unit->includes)
        anchor_include(out, edits, unit, include, folder);
    g_regex_match_full(quoted, unit->text, (gssize)unit->size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int begin = 0, end = 0;
        g_match_info_fetch_pos(match, 1, &begin, &end);
        g_autofree char *name = g_match_info_fetch(match, 1);
        Include found = {(size_t)begin - 1, (size_t)end + 1, name, NULL};
        if (!is_listed(unit, found.begin))
            anchor_include(out, edits, unit, found, folder);
    }
}

/* Other compilers warn of parcc's pragmas. */
static Edit blanking_edit(const Unit *unit, Span span)
{
    size_t lines = count_lines(unit->text + span.begin, span.end - span.begin);
    return (Edit){span.begin, span.end, g_strnfill(lines, '\n')};
}

static Edit insertion_edit(Insertion insertion, bool conditional)
{
    char *text = g_strdup_printf(conditional ? " PARCC_SITE(%s) " : " %s ", insertion.text);
    return (Edit){insertion.offset, insertion.offset, text};
}

/* A site governs only the loop that a macro starts with, which gcc would take for a mistake. */
static bool prefixes_macro(const Unit *unit, const Generated *generated)
{
    g_autoptr(GRegex) keyword =
        g_regex_new("\\s*(for|while|do)\\b", G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    FOR_EACH (insertion, generated->insertions)
        if (!g_regex_match_full(keyword, unit->text, (gssize)unit->size, (int)insertion.offset, 0,
                                NULL, NULL))
            return true;
    return false;
}

static void emit_user_text(GString *out, const Unit *unit, const Generated *generated,
                           const char *folder)
{
    g_autoptr(GArray) edits = g_array_new(false, false, sizeof(Edit));
    g_array_set_clear_func(edits, clear_edit);
    anchor_includes(out, edits, unit, folder);
    FOR_EACH (insertion, generated->insertions) {
        Edit edit = insertion_edit(insertion, is_conditional(unit, generated));
        g_array_append_val(edits, edit);
    }
    FOR_EACH (pragma, unit->own_pragmas) {
        Edit edit = blanking_edit(unit, pragma);
        g_array_append_val(edits, edit);
    }
    g_array_sort(edits, compare_edits); /* stable */

    static const char bom[] = "\xEF\xBB\xBF"; /* allowed only at the start of a file */
    size_t done =
        unit->size >= strlen(bom) && !memcmp(unit->text, bom, strlen(bom)) ? strlen(bom) : 0;
    emit(out, "#line 1 %s\n", print_string_literal(unit->arena, unit->path));
    for (unsigned i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        g_string_append_len(out, unit->text + done, (gssize)(edit->begin - done));
        g_string_append(out, edit->text);
        done = edit->end;
    }
    g_string_append_len(out, unit->text + done, (gssize)(unit->size - done));
    emit(out, "\n\n"); /* the first may be spliced away by a final backslash */
    emit(out, "#line %zu __BASE_FILE__\n", count_lines(out->str, out->len) + 2);
}

/* The whole. */

static void redirect_library_calls(GString *out, const SpliceOptions *options)
{
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (call, options->offloaded)
        if (g_hash_table_add(done, (void *)call.name))
            emit(out, "#define PARCC_CALLS_%s\n#pragma redefine_extname %s parcc_%s\n", call.name,
                 call.name, call.name);
}

static void emit_runtime(GString *out, const Unit *unit, const SpliceOptions *options)
{
    emit(out, "\n/* The parcc runtime. */\n\n");
    if (options->link_runtime)
        emit(out,
             "static long *const parcc_linked __attribute__((__used__)) = &parcc_threshold;\n");
    embed_runtime(out, unit, options);
}

GString *splice_unit(const Unit *unit, const Generated *generated, const SpliceOptions *options)
{
    /* Without the runtime, every rank would run main. */
    bool needs_runtime = generated->insertions.count || options->offloaded.count ||
                         strings_contain(&unit->externals, "main");
    bool conditional = is_conditional(unit, generated);
    GString *out = g_string_new(SPLICE_BANNER);
    g_string_append(out, exact_arithmetic);
    if (!wants_fused_instructions(unit))
        g_string_append(out, no_fused_instructions);
    begin_own_code(out);
    check_macros(out, unit, options);
    check_types(out, options);
    if (conditional)
        check_assumptions(out, unit);
    suspend_macros(out, options);
    if (needs_runtime) {
        emit(out, "\n%s\n", embed_interface());
        emit_generated(out, generated->prelude, conditional);
    }
    if (generated->insertions.count)
        g_string_append(out, contraction_check);

    emit(out, "\n/* The program. */\n\n");
    redirect_library_calls(out, options);
    resume_macros(out, options);
    emit(out, "#pragma GCC diagnostic pop\n");
    if (prefixes_macro(unit, generated))
        emit(out, "#if __GNUC__ >= 8\n#pragma GCC diagnostic ignored "
                  "\"-Wmultistatement-macros\"\n#endif\n");
    emit_user_text(out, unit, generated, options->folder);

    emit(out, "#pragma pack()\n");
    begin_own_code(out);
    FOR_EACH (name, unit->macros)
        emit(out, "#undef %s\n", name);
    embed_hide_impostors(out, unit);
    if (needs_runtime) {
        FOR_EACH (var, unit->foreign)
            emit(out, "extern char %s[] __asm__(\"%s\");\n", var->spelling, var->name);
        emit_generated(out, generated->epilogue, conditional);
        emit_runtime(out, unit, options);
    }
    emit(out, "#pragma GCC diagnostic pop\n");
    return out;
}
