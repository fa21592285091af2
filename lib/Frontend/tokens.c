/* The tokens of a file as written, for what the syntax tree does not keep: directives, pragmas and
 * the punctuation of a `for`. */
#include "Frontend/parser.h"

#include <string.h>

static gboolean is_same_file(void *handle, void *file G_GNUC_UNUSED, void *other)
{
    return clang_File_isEqual(handle, other);
}

/* A file has a handle for each path by which it was reached. */
File *tokens_file(Parser *parser, CXFile handle)
{
    File *file = g_hash_table_lookup(parser->files, handle);
    if (file)
        return file;
    file = g_hash_table_find(parser->files, is_same_file, handle);
    if (!file)
        file = NEW(parser->scratch, File, .handle = handle,
                   .name = cursor_string(parser->arena, clang_getFileName(handle)),
                   .is_system = clang_Location_isInSystemHeader(
                       clang_getLocationForOffset(parser->clang, handle, 0)));
    g_hash_table_insert(parser->files, handle, file);
    return file;
}

static void count_reading(CXFile handle, CXSourceLocation *stack G_GNUC_UNUSED,
                          unsigned depth G_GNUC_UNUSED, CXClientData parser)
{
    tokens_file(parser, handle)->readings++;
}

void tokens_count_readings(Parser *parser)
{
    clang_getInclusions(parser->clang, count_reading, parser);
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* Whether the white space text[begin, end) holds a line end that is not spliced away. */
static bool ends_line(const char *text, unsigned begin, unsigned end)
{
    bool spliced = false;
    for (unsigned at = begin; at < end; at++) {
        bool is_line_end = text_ends_line(text + at, text + end);
        if (is_line_end && !spliced)
            return true;
        spliced = text[at] == '\\' || (spliced && !is_line_end);
    }
    return false;
}

/* A token that follows a line splice is spelled with it. */
static const char *spelling(Parser *parser, CXToken token)
{
    const char *text = cursor_string(parser->scratch, clang_getTokenSpelling(parser->clang, token));
    while (text[0] == '\\' && g_ascii_isspace(text[1]))
        text += 1 + strspn(text + 1, " \t\r\n");
    return text;
}

/* libclang answers for a file's first reading alone, and another may take what that one skips. */
static void mark_skipped(Parser *parser, File *file)
{
    if (file->readings > 1)
        return;
    CXSourceRangeList *ranges = clang_getSkippedRanges(parser->clang, file->handle);
    for (unsigned k = 0; k < ranges->count; k++) {
        unsigned end = offset_of(clang_getRangeEnd(ranges->ranges[k]));
        size_t at = (size_t)tokens_find(file, offset_of(clang_getRangeStart(ranges->ranges[k])));
        for (; at < file->tokens.count && file->tokens.at[at].begin < end; at++)
            file->tokens.at[at].skipped = true;
    }
    clang_disposeSourceRangeList(ranges);
}

File *tokens_read(Parser *parser, File *file)
{
    if (file->tokens.count > 0)
        return file;
    size_t size = 0;
    const char *text = clang_getFileContents(parser->clang, file->handle, &size);
    CXSourceRange all =
        clang_getRange(clang_getLocationForOffset(parser->clang, file->handle, 0),
                       clang_getLocationForOffset(parser->clang, file->handle, (unsigned)size));
    CXToken *tokens;
    unsigned count, previous_end = 0;
    int directive = -1;
    bool starts_line = true;

    clang_tokenize(parser->clang, all, &tokens, &count);
    for (unsigned k = 0; k < count; k++) {
        CXSourceRange extent = clang_getTokenExtent(parser->clang, tokens[k]);
        Token token = {.begin = offset_of(clang_getRangeStart(extent)),
                       .end = offset_of(clang_getRangeEnd(extent))};
        starts_line = starts_line || ends_line(text, previous_end, token.begin);
        previous_end = token.end;
        if (clang_getTokenKind(tokens[k]) == CXToken_Comment)
            continue;
        token.text = spelling(parser, tokens[k]);
        if (starts_line)
            directive = words_contain("# %: ?\?=", token.text) ? (int)file->tokens.count : -1;
        starts_line = false;
        token.directive = directive;
        PUSH(parser->scratch, file->tokens, token);
    }
    clang_disposeTokens(parser->clang, tokens, count);
    mark_skipped(parser, file);
    return file;
}

int tokens_find(const File *file, unsigned offset)
{
    size_t low = 0, high = file->tokens.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->tokens.at[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return (int)low;
}

const char *tokens_text(const File *file, int index)
{
    return index >= 0 && (size_t)index < file->tokens.count ? file->tokens.at[index].text : "";
}

/* Whether the tokens from `index` on are `words`, which are separated by spaces. */
bool tokens_are(const File *file, int index, const char *words)
{
    for (; *words; index++) {
        const char *text = tokens_text(file, index);
        size_t length = strcspn(words, " ");
        if (strncmp(text, words, length) != 0 || text[length] != '\0')
            return false;
        words += length + (words[length] == ' ');
    }
    return true;
}

/* The bracket that matches the one at `open`, or -1. */
int tokens_closing(const File *file, int open)
{
    int depth = 0;
    for (int at = open; (size_t)at < file->tokens.count; at++) {
        depth += words_contain("( [ {", tokens_text(file, at));
        depth -= words_contain(") ] }", tokens_text(file, at));
        if (depth <= 0)
            return at > open ? at : -1;
    }
    return -1;
}

/* One past the last token of the directive. */
int tokens_directive_end(const File *file, int hash)
{
    int end = hash;
    while ((size_t)end < file->tokens.count && file->tokens.at[end].directive == hash)
        end++;
    return end;
}

/* Finds where the token at `location` is written, which may be in a macro's definition. Returns
 * NULL if that is in no file. */
File *tokens_spelled_at(Parser *parser, CXSourceLocation location, int *index)
{
    CXFile handle;
    unsigned offset;

    clang_getSpellingLocation(location, &handle, NULL, NULL, &offset);
    if (!handle)
        return NULL;
    File *file = tokens_read(parser, tokens_file(parser, handle));
    *index = tokens_find(file, offset);
    return file;
}
