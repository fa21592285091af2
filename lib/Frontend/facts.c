/* What the code around the generated text must know of the unit: the names that it takes, the
 * files that it reads, and the macros that its meaning depends on. */
#include "Frontend/parser.h"

#include <string.h>

/* A list without repeats, in order of insertion. */
typedef struct NameSet {
    Arena *arena;
    StringList *list;
    GHashTable *members;
} NameSet;

static NameSet name_set(Parser *parser, StringList *list)
{
    return (NameSet){parser->arena, list, g_hash_table_new(g_str_hash, g_str_equal)};
}

static void name_set_clear(NameSet *set)
{
    g_hash_table_unref(set->members);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameSet, name_set_clear)

static void add(NameSet *set, const char *name)
{
    if (g_hash_table_add(set->members, (void *)name))
        PUSH(set->arena, *set->list, arena_printf(set->arena, "%s", name));
}

static bool is_identifier(const char *text)
{
    return text[0] == '_' || g_ascii_isalpha(text[0]) || (unsigned char)text[0] >= 0x80;
}

static bool is_predefined(CXCursor definition)
{
    CXString file;
    clang_getPresumedLocation(clang_getCursorLocation(definition), &file, NULL, NULL);
    bool result = strcmp(clang_getCString(file), "<built-in>") == 0;
    clang_disposeString(file);
    return result;
}

/* The names that conditionals ask about. */
typedef struct Questions {
    Parser *parser;
    NameSet tested, assumptions;
    GHashTable *expanded;
} Questions;

static void ask_range(Questions *questions, const File *file, int begin, int end);

/* The replacement of a macro that is one integer, or NULL. */
static const char *integer_value(Parser *parser, CXCursor definition)
{
    CXToken *tokens;
    unsigned count;
    clang_tokenize(parser->clang, clang_getCursorExtent(definition), &tokens, &count);
    const char *text = count == 2 ? cursor_string(parser->scratch,
                                                  clang_getTokenSpelling(parser->clang, tokens[1]))
                                  : "";
    clang_disposeTokens(parser->clang, tokens, count);
    return g_ascii_isdigit(text[0]) && !strchr(text, '.') ? text : NULL;
}

/* Compilers predefine __x, _OPENMP and a few system names; users own the rest. */
static bool belongs_to_compiler(const char *name)
{
    return g_str_has_prefix(name, "__") ||
           words_contain("_OPENMP _REENTRANT _LP64 linux unix", name);
}

static void ask(Questions *questions, const char *name, bool wants_value)
{
    Parser *parser = questions->parser;
    const CursorList *definitions = macros_named(parser, name);
    const CXCursor *first = definitions->count ? definitions->at : NULL;

    if (g_str_has_prefix(name, "__has_") || words_contain("__LINE__ __COUNTER__ __VA_ARGS__", name))
        return;
    if (!belongs_to_compiler(name)) {
        if (!first || !cursor_in_system_header(*first))
            add(&questions->tested, name);
    } else if (!first || (words_contain(PARSE_CLANG_MACROS, name))) {
        add(&questions->assumptions, arena_printf(parser->scratch, "!defined %s", name));
    } else if (is_predefined(*first)) {
        const char *value = wants_value ? integer_value(parser, *first) : NULL;
        add(&questions->assumptions, value ? arena_printf(parser->scratch, "%s == %s", name, value)
                                           : arena_printf(parser->scratch, "defined %s", name));
    }
    if (!wants_value || !g_hash_table_add(questions->expanded, (void *)name))
        return;
    FOR_EACH (definition, *definitions) {
        int begin, end;
        const File *file = macros_body(parser, definition, &begin, &end);
        if (file && !file->is_system)
            ask_range(questions, file, begin, end);
    }
}

static void ask_range(Questions *questions, const File *file, int begin, int end)
{
    for (int at = begin; at < end; at++) {
        const char *text = tokens_text(file, at);
        if (g_str_has_prefix(text, "__has_") && tokens_are(file, at + 1, "("))
            at = MAX(at, tokens_closing(file, at + 1));
        else if (is_identifier(text) && strcmp(text, "defined") != 0)
            ask(questions, text,
                !tokens_are(file, at - 1, "defined") && !tokens_are(file, at - 2, "defined ("));
    }
}

/* Conditionals that were skipped count too: the one that starts a skipped range is part of it. */
static void ask_file(Questions *questions, File *file)
{
    pragmas_scan(questions->parser, file);
    for (int at = 0; (size_t)at < file->tokens.count; at++) {
        const char *directive = tokens_text(file, at + 1);
        if (file->tokens.at[at].directive != at)
            continue;
        if (words_contain("if elif", directive))
            ask_range(questions, file, at + 2, tokens_directive_end(file, at));
        else if (words_contain("ifdef ifndef elifdef elifndef", directive))
            ask(questions, tokens_text(file, at + 2), false);
    }
}

static bool is_quoted(const char *text)
{
    return text[0] == '"' || g_str_equal(text, "#");
}

static void note_include(Parser *parser, CXCursor directive, const File *included)
{
    int hash;
    const File *file = tokens_spelled_at(parser, clang_getCursorLocation(directive), &hash);
    if (file != parser->main_file || !tokens_are(file, hash + 1, "include"))
        return;
    const char *operand = tokens_text(file, hash + 2);
    if (is_quoted(operand) || macros_mention(parser, operand, is_quoted))
        PUSH(parser->arena, parser->unit->includes,
             (Include){file->tokens.at[hash + 2].begin,
                       file->tokens.at[tokens_directive_end(file, hash) - 1].end,
                       cursor_name(parser, directive), included->name});
}

void parse_preprocessor_facts(Parser *parser, const CursorList *top_level)
{
    Unit *unit = parser->unit;
    g_auto(NameSet) macros = name_set(parser, &unit->macros);
    g_auto(NameSet) files = name_set(parser, &unit->files);
    g_autoptr(GHashTable) expanded = g_hash_table_new(g_str_hash, g_str_equal);
    Questions questions = {parser, name_set(parser, &unit->tested),
                           name_set(parser, &unit->assumptions), expanded};

    add(&files, unit->path);
    ask_file(&questions, tokens_read(parser, parser->main_file));
    FOR_EACH (cursor, *top_level) {
        if (cursor.kind == CXCursor_MacroDefinition && !cursor_in_system_header(cursor) &&
            !is_predefined(cursor) &&
            !words_contain(PARSE_SHIM_MACROS, cursor_name(parser, cursor)))
            add(&macros, cursor_name(parser, cursor));
        if (cursor.kind != CXCursor_InclusionDirective || !clang_getIncludedFile(cursor))
            continue;
        File *included = tokens_file(parser, clang_getIncludedFile(cursor));
        if (!included->is_system && !g_hash_table_contains(files.members, included->name))
            ask_file(&questions, tokens_read(parser, included));
        if (g_str_has_suffix(included->name, "/assert.h"))
            add(&questions.tested, "NDEBUG");
        parser->includes_itself |= included == parser->main_file;
        add(&files, included->name);
        if (!cursor_in_system_header(cursor))
            note_include(parser, cursor, included);
    }
    if (unit->ignores_openmp)
        add(&questions.assumptions, "!defined _OPENMP");
    name_set_clear(&questions.tested);
    name_set_clear(&questions.assumptions);
}

typedef struct Names {
    Parser *parser;
    NameSet user, system, externals, internals;
} Names;

static bool defines_external(CXCursor cursor)
{
    if (clang_getCursorLinkage(cursor) != CXLinkage_External)
        return false;
    if (cursor.kind == CXCursor_VarDecl)
        return clang_isCursorDefinition(cursor) ||
               clang_Cursor_getStorageClass(cursor) != CX_SC_Extern;
    return cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor);
}

static void note_name(Names *names, CXCursor declaration)
{
    const char *name = cursor_string(names->parser->scratch, clang_getCursorSpelling(declaration));
    bool is_system = cursor_in_system_header(declaration);
    if (!is_identifier(name) || strchr(name, ' ') || g_str_has_prefix(name, "__builtin_"))
        return;
    add(is_system ? &names->system : &names->user, name);
    if (clang_getCursorLinkage(declaration) == CXLinkage_Internal)
        add(&names->internals, name);
    if (!is_system && defines_external(declaration))
        add(&names->externals, name);
}

/* Inside a function, only names with linkage can clash with a later declaration. */
static enum CXChildVisitResult visit_local(CXCursor cursor, CXCursor parent, CXClientData names)
{
    (void)parent;
    CXCursor target =
        cursor.kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(cursor) : cursor;
    if ((target.kind == CXCursor_FunctionDecl || target.kind == CXCursor_VarDecl) &&
        clang_getCursorLinkage(target) == CXLinkage_External)
        note_name(names, target);
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult visit_global(CXCursor cursor, CXCursor parent, CXClientData names)
{
    (void)parent;
    if (!clang_isDeclaration(cursor.kind) || cursor.kind == CXCursor_ParmDecl)
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_FieldDecl)
        note_name(names, cursor);
    if (cursor.kind == CXCursor_FunctionDecl && !cursor_in_system_header(cursor))
        clang_visitChildren(cursor, visit_local, names);
    bool has_members = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
                       cursor.kind == CXCursor_EnumDecl;
    return has_members ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

void parse_name_facts(Parser *parser)
{
    Unit *unit = parser->unit;
    StringList user = {0}, system = {0};
    Names names = {parser, name_set(parser, &user), name_set(parser, &system),
                   name_set(parser, &unit->externals), name_set(parser, &unit->internals)};

    clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), visit_global, &names);
    FOR_EACH (name, user)
        if (!g_hash_table_contains(names.system.members, name))
            PUSH(parser->arena, unit->names, name);
    unit->has_main = g_hash_table_contains(names.externals.members, "main");
    name_set_clear(&names.user);
    name_set_clear(&names.system);
    name_set_clear(&names.externals);
    name_set_clear(&names.internals);
}
